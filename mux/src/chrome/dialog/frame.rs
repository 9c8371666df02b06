//! The box that every dialog stands in.

use ratatui::layout::Rect;
use tau_panes::Size;
use tau_themes::Theme;

use crate::chrome::canvas::{Canvas, inset, skip_right};
use crate::chrome::label::{KeyHint, write_hints};
use crate::chrome::style::{self, Tone};
use crate::chrome::text;

/// The outline and padding at each side.
const SIDE: u16 = 2;
/// Below this size the outline would crowd out the body, so there is none.
const OUTLINED_FROM: Size = Size::new(16, 3);
/// From this size on, a dialog leaves a margin in which the panes show.
const MARGIN_FROM: Size = Size::new(60, 16);

#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub area: Rect,
    pub body: Rect,
}

impl Frame {
    /// The largest body that the screen has room for.
    pub fn room(screen: Size) -> Size {
        let body = Self::centred(screen, Size::new(u16::MAX, u16::MAX)).body;
        Size::new(body.width, body.height)
    }

    /// Around a body of that size, or as much of it as fits. It sits a little above the middle, where the eye rests.
    pub fn centred(screen: Size, body: Size) -> Self {
        let (columns, rows) = (u16::from(screen.cols >= MARGIN_FROM.cols), u16::from(screen.rows >= MARGIN_FROM.rows));
        let room = inset(Rect::new(0, 0, screen.cols, screen.rows), 2 * columns, rows);
        let width = body.cols.saturating_add(2 * SIDE).max(OUTLINED_FROM.cols).min(room.width);
        let height = body.rows.saturating_add(2).max(OUTLINED_FROM.rows).min(room.height);
        Self::filling(Rect::new(room.x + (room.width - width) / 2, room.y + (room.height - height) / 3, width, height))
    }

    pub fn filling(area: Rect) -> Self {
        let is_outlined = area.width >= OUTLINED_FROM.cols && area.height >= OUTLINED_FROM.rows;
        Self { area, body: if is_outlined { inset(area, SIDE, 1) } else { area } }
    }

    /// The body less a blank row above and below, if that leaves `rows`.
    pub fn padded_body(&self, rows: u16) -> Rect {
        inset(self.body, 0, u16::from(self.body.height >= rows.saturating_add(2)))
    }

    /// The empty box, with the title and a note in its top edge and the keys in its bottom edge.
    pub fn draw(&self, theme: &Theme, title: &str, note: &str, keys: &[(&str, &str)]) -> Canvas {
        let mut canvas = Canvas::new(self.area, style::panel(theme));
        if self.body == self.area {
            return canvas;
        }
        canvas.outline(self.area, Tone::Faint.style(theme));
        let mut top = Rect { y: self.area.y, height: 1, ..self.body };
        let bottom = Rect { y: self.body.bottom(), ..top };
        if !title.is_empty() {
            let title = format!(" {} ", text::truncate(title, top.width - 2));
            canvas.write(&mut top, &title, Tone::Accent.style(theme).bold());
        }
        if !note.is_empty() && text::width(note) < top.width.saturating_sub(2) {
            canvas.write_right(&mut top, &format!(" {note} "), Tone::Muted.style(theme));
        }
        let hints: Vec<KeyHint> = keys.iter().map(|&(key, label)| KeyHint::new(key, label)).collect();
        write_hints(&mut canvas, bottom, &hints, theme);
        canvas
    }

    /// A line across the body at that row, joined to the outline.
    pub fn rule(&self, canvas: &mut Canvas, theme: &Theme, row: Rect) {
        let mut line = Rect { y: row.y, height: row.height, ..self.area };
        canvas.fill(line, "─", Tone::Faint.style(theme));
        if self.body != self.area {
            canvas.fill(Rect { width: 1, ..line }, "├", Tone::Faint.style(theme));
            canvas.fill(skip_right(&mut line, 1), "┤", Tone::Faint.style(theme));
        }
    }

    /// The right edge beside those rows, where a scroll bar goes. Empty if there is no outline.
    pub fn edge_beside(&self, rows: Rect) -> Rect {
        skip_right(&mut Rect { y: rows.y, height: rows.height, ..self.area }, u16::from(self.body != self.area))
    }
}
