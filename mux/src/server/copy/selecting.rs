//! Making a selection with the mouse, and copying a selection or a command's output.

use std::sync::Arc;
use std::time::Duration;

use tau_panes::scrollback::{Sheet, Unit};
use tau_protocol::SurfaceId;

use crate::chrome::Tone;
use crate::server::Server;
use crate::server::connection::ConnectionId;
use crate::server::dispatch::Result;

/// Up to this many lines are copied at once, so that a paste right after it finds them. More go to a worker.
const QUICK_LINES: usize = 200;
/// How long a selection shows after the mouse has copied it.
const FLASH: Duration = Duration::from_millis(350);

impl Server {
    /// Puts the cursor on a cell of the pane's view, and with a `unit` starts a selection there.
    pub fn point_at(&mut self, id: SurfaceId, (col, row): (u16, u16), unit: Option<Unit>) -> Result<()> {
        let scrollback = self.freeze(id)?;
        let viewer = &mut scrollback.viewer;
        viewer.move_to(viewer.point_at(col.into(), row.into()));
        (viewer.selection, viewer.hints, scrollback.flash) = (None, None, None);
        unit.inspect(|&unit| viewer.select(unit));
        self.thaw_if_idle(id);
        Ok(())
    }

    /// Scrolls, and brings the selection's end to a cell of the view. Says whether the view moved.
    pub fn extend_selection(&mut self, id: SurfaceId, (col, row): (u16, u16), scroll: isize) -> Result<bool> {
        let viewer = &mut self.freeze(id)?.viewer;
        let top = viewer.top();
        viewer.scroll(scroll);
        viewer.move_to(viewer.point_at(col.into(), row.into()));
        Ok(viewer.top() != top)
    }

    pub fn finish_selection(&mut self, client: ConnectionId, id: SurfaceId) -> Result<()> {
        self.copy_selection(client, id, false)?;
        let end = self.reactor.after(FLASH, move |server| {
            if let Ok(scrollback) = server.freeze(id) {
                (scrollback.viewer.selection, scrollback.flash) = (None, None);
                server.thaw_if_idle(id);
            }
        });
        self.freeze(id)?.flash = Some(end);
        Ok(())
    }

    /// With `appends`, the text goes on a new line after the last copy.
    pub(super) fn copy_selection(&mut self, client: ConnectionId, id: SurfaceId, appends: bool) -> Result<()> {
        let viewer = &self.freeze(id)?.viewer;
        let (Some(selection), sheet, cursor) = (viewer.selection, viewer.sheet(), viewer.cursor()) else {
            return Ok(());
        };
        let keep = move |server: &mut Server, text: String| {
            let earlier = server.copying.clipboard.copies.front().filter(|_| appends);
            server.copy(client, earlier.map(|earlier| format!("{earlier}\n")).unwrap_or_default() + &text);
        };
        if selection.anchor.line.abs_diff(cursor.line) < QUICK_LINES {
            let text = selection.text(sheet, cursor);
            keep(self, text);
        } else {
            let (capture, cols) = (Arc::clone(sheet.capture()), sheet.cols());
            self.reactor.offload(move || selection.text(&Sheet::new(capture, cols), cursor), keep).detach();
        }
        Ok(())
    }

    pub fn copy_last_output(&mut self, client: ConnectionId, id: SurfaceId) -> Result<()> {
        let terminal = &self.pane(id)?.terminal;
        let (capture, cols) = (Arc::new(terminal.capture()), terminal.size().cols.into());
        let keep = move |server: &mut Server, output: Option<String>| match output {
            Some(text) if text.is_empty() => {
                server.show_message(client, Tone::Info, "the last command printed nothing")
            }
            Some(text) => server.copy(client, text),
            None => server.show_message(client, Tone::Warn, "this shell has marked no command's output (OSC 133)"),
        };
        self.reactor.offload(move || Sheet::new(capture, cols).last_output(), keep).detach();
        Ok(())
    }
}
