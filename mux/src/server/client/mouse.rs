//! The mouse.

use ratatui::layout::Position;
use tau_panes::input::{MouseEvent, encode_mouse};

use crate::server::Server;
use crate::server::connection::ConnectionId;
use crate::server::dispatch::Result;

impl Server {
    pub(super) fn take_mouse(&mut self, id: ConnectionId, event: &MouseEvent) -> Result<()> {
        if self.has_overlay(id) {
            return self.mouse_in_overlay(id, event);
        }
        let (Some(client), Some(workspace)) = (self.clients.get(&id), self.workspace_of(id)) else { return Ok(()) };
        let on_banner =
            client.scene.banner.view.as_ref().is_some_and(|banner| {
                banner.area(client.scene.banner.area).contains(Position::new(event.col, event.row))
            });
        if on_banner && event.kind == tau_panes::input::MouseKind::Press {
            return self.open_inbox(id);
        }
        let (focus, pointer) = (workspace.focus(), Position::new(event.col, event.row));
        let Some(area) = client.scene.place_of(focus).filter(|area| area.contains(pointer)) else { return Ok(()) };
        let (inside, mut bytes) =
            (MouseEvent { col: event.col - area.x, row: event.row - area.y, ..*event }, Vec::new());
        encode_mouse(&inside, &self.pane(focus)?.terminal.input_modes(), self.model.host.cell_pixels, &mut bytes);
        self.type_into(focus, &bytes)
    }
}
