//! What a button that is held down does as the mouse moves.

use std::time::Duration;

use ratatui::layout::{Position, Rect};
use tau_panes::input::{MouseEvent, MouseKind};
use tau_panes::scrollback::Unit;
use tau_protocol::{SurfaceId, WorkspaceId};

use crate::layout::Border;
use crate::server::Server;
use crate::server::connection::ConnectionId;
use crate::server::dispatch::Result;
use crate::server::reactor::Job;

/// How often a selection that is held outside its pane scrolls it.
const SCROLL_STEP: Duration = Duration::from_millis(40);
/// A frame around the least that a pane can be.
const SMALLEST_FRAME: (u16, u16) = (4, 3);

pub enum Grab {
    Program(SurfaceId),
    /// `area` is the room for panes on this client.
    Border {
        home: WorkspaceId,
        border: Border,
        area: Rect,
    },
    /// A float's frame, as it was at the press.
    Frame {
        pane: SurfaceId,
        frame: Rect,
        from: Position,
        edges: Edges,
    },
    /// Text that will be selected if the mouse moves.
    Text {
        pane: SurfaceId,
        cell: (u16, u16),
        unit: Unit,
    },
    Selection {
        pane: SurfaceId,
        scrolling: Option<Job>,
    },
}

/// The edges of a frame that follow the pointer: the near and the far one, across and down.
#[derive(Clone, Copy)]
pub struct Edges([(bool, bool); 2]);

impl Edges {
    /// The title moves them all. Elsewhere, a side or a corner moves itself.
    pub fn at(frame: Rect, at: Position) -> Self {
        let across = (at.x == frame.x, at.x + 1 == frame.right());
        let down = (at.y == frame.y, at.y + 1 == frame.bottom());
        Self(if down.0 && across == (false, false) { [(true, true); 2] } else { [across, down] })
    }

    fn dragged(self, frame: Rect, from: Position, to: Position, area: Rect) -> Rect {
        let (x, width) =
            dragged(self.0[0], [frame.x, frame.right()], [from.x, to.x], [area.x, area.right()], SMALLEST_FRAME.0);
        let (y, height) =
            dragged(self.0[1], [frame.y, frame.bottom()], [from.y, to.y], [area.y, area.bottom()], SMALLEST_FRAME.1);
        Rect { x, y, width, height }
    }
}

/// The start and length of a span, along one axis, after the pointer has moved those of its ends that follow it.
fn dragged(follows: (bool, bool), span: [u16; 2], pointer: [u16; 2], room: [u16; 2], least: u16) -> (u16, u16) {
    let [[start, end], [from, to], [low, high]] = [span, pointer, room].map(|pair| pair.map(i32::from));
    let slack = end - start - i32::from(least);
    let lowest = if follows.0 { low - start } else { -slack };
    let highest = if follows.1 { high - end } else { slack };
    let shift = (to - from).min(highest.max(0)).max(lowest.min(0));
    let (start, end) = (start + shift * i32::from(follows.0), end + shift * i32::from(follows.1));
    (start as u16, (end - start) as u16)
}

impl Server {
    pub(super) fn drag(&mut self, id: ConnectionId, mut grab: Grab, event: &MouseEvent) -> Result<()> {
        let (at, is_released) = (Position::new(event.col, event.row), event.kind == MouseKind::Release);
        if let Grab::Text { pane, cell, unit } = grab
            && (event.kind == MouseKind::Wheel || self.cell_in(id, pane, at) != Some((cell, 0)))
        {
            self.point_at(pane, cell, Some(unit))?;
            grab = Grab::Selection { pane, scrolling: None };
        }
        match &mut grab {
            Grab::Program(pane) => self.report_mouse(id, *pane, event)?,
            Grab::Border { home, border, area } => drop(self.model.workspace_mut(*home)?.tree.drag(border, at, *area)),
            Grab::Frame { pane, frame, from, edges } => {
                let Some(area) = self.regions(id).map(|regions| regions.panes) else { return Ok(()) };
                let wanted = edges.dragged(*frame, *from, at, area);
                self.change_float(*pane, |float, _| float.set_frame(wanted, area))?;
            }
            Grab::Text { .. } => {}
            // A key has ended it.
            Grab::Selection { pane, .. } if !self.is_scrolled(*pane) => return Ok(()),
            Grab::Selection { pane, .. } if is_released => {
                self.stretch_selection(id, *pane, at, Some(0))?;
                self.finish_selection(id, *pane)?;
            }
            Grab::Selection { pane, scrolling } => {
                let wheel = Some(self.wheel_rows(event)).filter(|&rows| rows != 0);
                *scrolling = self.stretch_selection(id, *pane, at, wheel)?;
            }
        }
        if !is_released {
            self.grab(id, grab);
        }
        Ok(())
    }

    /// Unless told how far to scroll, it goes as far as the pointer is outside the pane, and returns the next step.
    fn stretch_selection(
        &mut self,
        id: ConnectionId,
        pane: SurfaceId,
        at: Position,
        rows: Option<isize>,
    ) -> Result<Option<Job>> {
        let Some((cell, outside)) = self.cell_in(id, pane, at) else { return Ok(None) };
        let has_moved = self.extend_selection(pane, cell, rows.unwrap_or(outside))?;
        let again = move |server: &mut Server| {
            if server.is_scrolled(pane) {
                let scrolling = server.stretch_selection(id, pane, at, None).ok().flatten();
                server.grab(id, Grab::Selection { pane, scrolling });
            }
        };
        Ok((has_moved && rows.is_none()).then(|| self.reactor.after(SCROLL_STEP, again)))
    }
}
