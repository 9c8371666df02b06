//! Telling the user of a new notification: a toast on each terminal, and the desktop of the one used last.

use std::time::Duration;

use tau_protocol::NotificationId;
use tau_protocol::methods::notification::Notification;

use crate::chrome::dialog::Toast;
use crate::server::Server;
use crate::server::client::Client;
use crate::server::connection::ConnectionId;

const MAX_TOASTS: usize = 3;

impl Server {
    pub fn announce(&mut self, notification: &Notification) {
        let (id, settings) = (notification.id, &self.settings.config.notifications);
        let time = Duration::from_secs(settings.toast_seconds.into());
        for (&client, Client { sidebar, .. }) in self.clients.iter_mut().filter(|_| !time.is_zero()) {
            let end = self.reactor.after(time, move |server| server.end_toasts(client, |toast| toast == id));
            sidebar.toasts.insert(0, (id, end));
            sidebar.toasts.truncate(MAX_TOASTS);
        }
        let Some(client) = self.latest_client.filter(|_| settings.desktop) else { return };
        let Some(Client { state, frames, .. }) = self.clients.get_mut(&client) else { return };
        if state.outbox.is_blocked() || !self.board.desktop_allowance.take() {
            return;
        }
        // A terminal with no way to notify still makes its window ask for attention at a bell.
        if !state.outer.notification(notification.headline(), notification.rest(), &mut state.outbox.bytes)
            && !notification.read
        {
            frames.ring();
        }
        self.flush_client(client);
    }

    pub(super) fn end_toasts(&mut self, client: ConnectionId, is_over: impl Fn(NotificationId) -> bool) {
        if let Some(Client { sidebar, frames, .. }) = self.clients.get_mut(&client) {
            sidebar.toasts.retain(|&(id, _)| !is_over(id));
            frames.chrome_changed();
        }
    }

    pub(in crate::server::client) fn toasts_view(&self, client: ConnectionId) -> Vec<Toast> {
        let toasts = self.clients.get(&client).into_iter().flat_map(|client| &client.sidebar.toasts);
        (toasts.filter_map(|(id, _)| self.notifications().rfind(|found| found.id == *id)))
            .map(|found| Toast::new(found, self.source_name(found)))
            .collect()
    }

    /// Its workspace, and its subtitle or its pane.
    pub(super) fn source_name(&self, notification: &Notification) -> String {
        let workspace = self.source_of(notification).and_then(|id| self.model.workspace(id).ok());
        let pane = notification.surface_id.map(|id| self.title(id).to_owned());
        let parts = workspace.map(|found| self.workspace_name(found)).into_iter();
        let parts: Vec<_> =
            parts.chain(notification.subtitle.clone().or(pane)).filter(|part| !part.is_empty()).collect();
        if parts.is_empty() { "tau".into() } else { parts.join(" · ") }
    }
}
