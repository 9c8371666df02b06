//! Dialogs over a client's screen. While one is open, it gets that client's keys.

use serde::{Deserialize, Serialize};
use tau_panes::Size;
use tau_panes::input::{Key, MouseEvent};
use tau_themes::Theme;

pub use crate::chrome::dialog::Outcome;
use crate::chrome::dialog::{Dialog, Drawn};
use crate::server::Server;
use crate::server::actions::{Action, Target};
use crate::server::connection::ConnectionId;
use crate::server::dispatch::Result;

/// A dialog together with what its answer does. `Done` carries the result of doing it.
pub trait Overlay {
    fn on_key(&mut self, server: &mut Server, key: &Key) -> Outcome<Result<()>>;

    fn on_paste(&mut self, _server: &mut Server, _text: &str) {}

    fn on_mouse(&mut self, server: &mut Server, event: &MouseEvent, screen: Size) -> Outcome<Result<()>>;

    fn render(&self, theme: &Theme, screen: Size) -> Vec<Drawn>;

    /// For the overlay that moves about the sidebar, which draws it.
    fn sidebar_cursor(&self) -> Option<&crate::chrome::sidebar::Target> {
        None
    }
}

/// How the open overlay came to be as it is. An overlay holds closures, so an upgrade carries this and replays it.
#[derive(Serialize, Deserialize)]
pub struct OverlayHistory {
    action: String,
    target: Target,
    typed: Vec<Typed>,
}

#[derive(Serialize, Deserialize)]
enum Typed {
    Key(Key),
    Paste(String),
}

struct Asking<D, F> {
    dialog: D,
    then: F,
}

impl<D: Dialog, F: FnMut(&mut Server, D::Value) -> Result<()>> Overlay for Asking<D, F> {
    fn on_key(&mut self, server: &mut Server, key: &Key) -> Outcome<Result<()>> {
        self.dialog.on_key(key).map(|value| (self.then)(server, value))
    }

    fn on_paste(&mut self, _: &mut Server, text: &str) {
        self.dialog.on_paste(text);
    }

    fn on_mouse(&mut self, server: &mut Server, event: &MouseEvent, screen: Size) -> Outcome<Result<()>> {
        self.dialog.on_mouse(event, screen).map(|value| (self.then)(server, value))
    }

    fn render(&self, theme: &Theme, screen: Size) -> Vec<Drawn> {
        vec![self.dialog.render(theme, screen)]
    }
}

impl Server {
    /// Opens a dialog on the client, and runs `then` with its answer.
    pub fn ask<D: Dialog + 'static>(
        &mut self,
        id: ConnectionId,
        dialog: D,
        then: impl FnMut(&mut Server, D::Value) -> Result<()> + 'static,
    ) {
        self.open_overlay(id, Asking { dialog, then });
    }

    pub fn open_overlay(&mut self, id: ConnectionId, overlay: impl Overlay + 'static) {
        if let Some(client) = self.clients.get_mut(&id) {
            self.questions.forget_dialog(id);
            client.overlay = Some(Box::new(overlay));
            client.state.overlay_history = None;
            client.frames.answer_user();
        }
    }

    /// Call after an action has run, in case it opened an overlay.
    pub fn credit_overlay_to(&mut self, action: &Action, target: Target) {
        if let Some(client) =
            target.client.and_then(|id| self.clients.get_mut(&id)).filter(|found| found.overlay.is_some())
        {
            let opened = || OverlayHistory { action: action.name.to_owned(), target, typed: Vec::new() };
            client.state.overlay_history.get_or_insert_with(opened);
        }
    }

    /// Brings back the overlay that was open before an upgrade.
    pub fn reopen_overlay(&mut self, id: ConnectionId) -> Option<()> {
        let OverlayHistory { action, target, typed } = self.clients.get_mut(&id)?.state.overlay_history.take()?;
        self.run_action(Action::named(&action).ok()?, target).ok()?;
        let mut replay = |typed| match typed {
            Typed::Key(key) => self.key_in_overlay(id, &key),
            Typed::Paste(text) => self.paste_in_overlay(id, &text),
        };
        typed.into_iter().try_for_each(&mut replay).ok()
    }

    fn note_typed(&mut self, id: ConnectionId, typed: Typed) {
        if let Some(history) = self.clients.get_mut(&id).and_then(|client| client.state.overlay_history.as_mut()) {
            history.typed.push(typed);
        }
    }

    pub fn close_overlay(&mut self, id: ConnectionId) {
        if let Some(client) = self.clients.get_mut(&id) {
            (client.overlay, client.state.overlay_history) = (None, None);
            client.frames.answer_user();
        }
    }

    /// Keeps each view's `in_dialog` true to its client.
    pub fn note_dialogs(&mut self) {
        for client in self.clients.values() {
            let (pid, in_dialog) = (client.state.pid, client.overlay.is_some());
            if self.model.views.get(&pid).is_some_and(|view| view.in_dialog != in_dialog) {
                self.model.views.entry(pid).and_modify(|view| view.in_dialog = in_dialog);
            }
        }
    }

    pub fn has_overlay(&self, id: ConnectionId) -> bool {
        self.clients.get(&id).is_some_and(|client| client.overlay.is_some())
    }

    pub fn key_in_overlay(&mut self, id: ConnectionId, key: &Key) -> Result<()> {
        self.note_typed(id, Typed::Key(*key));
        self.with_overlay(id, |overlay, server, _| overlay.on_key(server, key))
    }

    pub(super) fn mouse_in_overlay(&mut self, id: ConnectionId, event: &MouseEvent) -> Result<()> {
        self.with_overlay(id, |overlay, server, screen| overlay.on_mouse(server, event, screen))
    }

    pub(super) fn paste_in_overlay(&mut self, id: ConnectionId, text: &str) -> Result<()> {
        self.note_typed(id, Typed::Paste(text.to_owned()));
        self.with_overlay(id, |overlay, server, _| {
            overlay.on_paste(server, text);
            Outcome::Open
        })
    }

    /// The overlay is out of its place meanwhile, so that its answer can open another.
    fn with_overlay(
        &mut self,
        id: ConnectionId,
        feed: impl FnOnce(&mut dyn Overlay, &mut Server, Size) -> Outcome<Result<()>>,
    ) -> Result<()> {
        let Some(client) = self.clients.get_mut(&id) else { return Ok(()) };
        let (Some(mut overlay), screen) = (client.overlay.take(), client.state.size) else { return Ok(()) };
        client.frames.answer_user();
        let history = client.state.overlay_history.take();
        match feed(&mut *overlay, self, screen) {
            Outcome::Open => {
                if let Some(client) = self.clients.get_mut(&id).filter(|client| client.overlay.is_none()) {
                    (client.overlay, client.state.overlay_history) = (Some(overlay), history);
                }
            }
            Outcome::Cancelled => {}
            Outcome::Done(result) => return result,
        }
        Ok(())
    }
}
