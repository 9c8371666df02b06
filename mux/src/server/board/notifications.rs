//! Notifications, and when they count as read.

use std::collections::BTreeMap;

use tau_protocol::methods::notification::{Clear, Create, Dismiss, List, Notification};
use tau_protocol::now_ms;
use tau_protocol::{Done, Event, NotificationId, RpcError, SurfaceId, WorkspaceId};

use super::{MAX_NAME_BYTES, MAX_TEXT_BYTES, check_length, check_name};
use crate::server::Server;
use crate::server::dispatch::{Answer, Call, Result};

const MAX_NOTIFICATIONS: usize = 500;

/// The sidebar asks about every pane and workspace in each of its frames.
#[derive(Default)]
pub struct Unread {
    by_surface: BTreeMap<Option<SurfaceId>, usize>,
    by_workspace: BTreeMap<Option<WorkspaceId>, usize>,
}

impl Answer for Create {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        check_name("title", &self.title)?;
        check_name("subtitle", &self.subtitle)?;
        check_length("body", &self.body, MAX_TEXT_BYTES)?;
        let surface_id = match server.poster(call, self.surface_id) {
            // A job that outlived its pane still has something to say.
            Err(_) if self.surface_id.is_none() => None,
            found => found?,
        };
        server.post_notification(Create { surface_id, ..self });
        Ok(Done)
    }
}

impl Answer for List {
    fn answer(self, server: &mut Server, _: &Call) -> Result<Vec<Notification>> {
        Ok(server.notifications().cloned().collect())
    }
}

impl Answer for Clear {
    fn answer(self, server: &mut Server, _: &Call) -> Result<Done> {
        server.clear_notifications();
        Ok(Done)
    }
}

impl Answer for Dismiss {
    fn answer(self, server: &mut Server, _: &Call) -> Result<Done> {
        server.dismiss_notification(self.id).map(|()| Done)
    }
}

impl Server {
    /// Gives a toast, an unread mark and a desktop notification. Text past the limits is cut.
    pub fn notify(&mut self, surface_id: Option<SurfaceId>, title: &str, body: &str) -> NotificationId {
        let cut = |text: &str, limit| text[..text.floor_char_boundary(limit)].to_owned();
        let (title, body) = (cut(title, MAX_NAME_BYTES), cut(body, MAX_TEXT_BYTES));
        self.post_notification(Create { title, body, subtitle: None, surface_id });
        NotificationId(*self.board.last_notification)
    }

    fn post_notification(&mut self, Create { title, body, subtitle, surface_id }: Create) {
        *self.board.last_notification += 1;
        let notification = Notification {
            id: NotificationId(*self.board.last_notification),
            title,
            body,
            time: now_ms(),
            subtitle,
            surface_id,
            workspace_id: surface_id.and_then(|id| self.model.surfaces.get(&id)).map(|surface| surface.workspace),
            read: surface_id.is_some_and(|id| self.watched_surfaces().contains(&id)),
        };
        self.emit(Event::NotificationCreated { notification: notification.clone() });
        self.announce(&notification);
        self.board.notifications.insert(notification.id, notification);
        self.board.unread.take();
        surface_id.inspect(|&id| self.retract_plain_notice(id));
        let oldest = self.notifications().next().map(|oldest| oldest.id);
        if let Some(oldest) = oldest.filter(|_| self.board.notifications.len() > MAX_NOTIFICATIONS) {
            let _ = self.dismiss_notification(oldest);
        }
    }

    /// Oldest first.
    pub fn notifications(&self) -> impl DoubleEndedIterator<Item = &Notification> {
        self.board.notifications.range(..).map(|(_, notification)| notification)
    }

    /// Oldest first.
    pub fn unread(&self) -> impl DoubleEndedIterator<Item = &Notification> {
        self.notifications().filter(|notification| !notification.read)
    }

    /// The workspace that holds the notification's pane, or last did.
    pub fn source_of(&self, notification: &Notification) -> Option<WorkspaceId> {
        let surface = notification.surface_id.and_then(|id| self.model.surfaces.get(&id));
        surface.map(|surface| surface.workspace).or(notification.workspace_id)
    }

    pub fn unread_in(&self, workspace: WorkspaceId) -> usize {
        self.unread_counts().by_workspace.get(&Some(workspace)).copied().unwrap_or(0)
    }

    pub fn unread_from(&self, surface: SurfaceId) -> usize {
        self.unread_counts().by_surface.get(&Some(surface)).copied().unwrap_or(0)
    }

    fn unread_counts(&self) -> &Unread {
        self.board.unread.get_or_init(|| {
            let mut counts = Unread::default();
            for notification in self.unread() {
                *counts.by_surface.entry(notification.surface_id).or_default() += 1;
                *counts.by_workspace.entry(self.source_of(notification)).or_default() += 1;
            }
            counts
        })
    }

    pub fn dismiss_notification(&mut self, id: NotificationId) -> Result<()> {
        let removed = self.board.notifications.remove(&id);
        removed.ok_or_else(|| RpcError::not_found(format!("there is no notification {id}")))?;
        self.board.unread.take();
        self.emit(Event::NotificationRemoved { id });
        Ok(())
    }

    pub fn clear_notifications(&mut self) {
        for id in self.board.notifications.keys_where(|_, _| true) {
            let _ = self.dismiss_notification(id);
        }
    }

    pub fn mark_read(&mut self, is_seen: impl Fn(&Notification) -> bool) {
        for id in self.board.notifications.keys_where(|_, notification| !notification.read && is_seen(notification)) {
            self.board.notifications.get_mut(&id).into_iter().for_each(|notification| notification.read = true);
            self.board.unread.take();
            self.emit(Event::NotificationRead { id });
        }
    }

    /// The focused pane of each terminal that has the desktop's focus.
    pub fn watched_surfaces(&self) -> Vec<SurfaceId> {
        let attentive = self.clients.iter().filter(|(_, client)| client.state.has_focus);
        attentive.filter_map(|(&id, _)| self.workspace_of(id)).map(|workspace| workspace.focus()).collect()
    }

    pub fn read_watched_notifications(&mut self) {
        let watched = self.watched_surfaces();
        self.mark_read(|notification| notification.surface_id.is_some_and(|id| watched.contains(&id)));
    }
}
