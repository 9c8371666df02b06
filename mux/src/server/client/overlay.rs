//! Dialogs over a client's screen. While one is open, it gets that client's keys.

use tau_panes::Size;
use tau_panes::input::{Key, MouseEvent};
use tau_themes::Theme;

pub use crate::chrome::dialog::Outcome;
use crate::chrome::dialog::{Dialog, Drawn};
use crate::server::Server;
use crate::server::connection::ConnectionId;
use crate::server::dispatch::Result;

/// A dialog together with what its answer does. `Done` carries the result of doing it.
pub trait Overlay {
    fn on_key(&mut self, server: &mut Server, key: &Key) -> Outcome<Result<()>>;

    fn on_paste(&mut self, _server: &mut Server, _text: &str) {}

    fn on_mouse(&mut self, server: &mut Server, event: &MouseEvent, screen: Size) -> Outcome<Result<()>>;

    fn render(&self, theme: &Theme, screen: Size) -> Vec<Drawn>;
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
            client.overlay = Some(Box::new(overlay));
            client.frames.answer_user();
        }
    }

    pub fn has_overlay(&self, id: ConnectionId) -> bool {
        self.clients.get(&id).is_some_and(|client| client.overlay.is_some())
    }

    pub(super) fn key_in_overlay(&mut self, id: ConnectionId, key: &Key) -> Result<()> {
        self.with_overlay(id, |overlay, server, _| overlay.on_key(server, key))
    }

    pub(super) fn mouse_in_overlay(&mut self, id: ConnectionId, event: &MouseEvent) -> Result<()> {
        self.with_overlay(id, |overlay, server, screen| overlay.on_mouse(server, event, screen))
    }

    pub(super) fn paste_in_overlay(&mut self, id: ConnectionId, text: &str) -> Result<()> {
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
        match feed(&mut *overlay, self, screen) {
            Outcome::Open => drop(self.clients.get_mut(&id).map(|client| client.overlay.get_or_insert(overlay))),
            Outcome::Cancelled => {}
            Outcome::Done(result) => return result,
        }
        Ok(())
    }
}
