//! The one way that text gets into a buffer: made visible, measured as panes measure it, and clipped.
//!
//! A row is a `Rect` that shrinks as things are taken from either end, so nothing is written twice.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::text;

/// Marks the current item of a list, whatever the colours.
pub(super) const CURRENT_MARKER: &str = "▌";

pub(super) struct Canvas {
    buffer: Buffer,
}

impl Canvas {
    pub fn new(area: Rect, ground: Style) -> Self {
        let mut buffer = Buffer::empty(area);
        buffer.set_style(area, ground);
        Self { buffer }
    }

    pub fn finish(self) -> Buffer {
        self.buffer
    }

    /// Repeats one of the chrome's own narrow glyphs.
    pub fn fill(&mut self, area: Rect, glyph: &str, style: Style) {
        let area = area.intersection(self.buffer.area);
        for y in area.top()..area.bottom() {
            for x in area.left()..area.right() {
                self.put(x, y, glyph, style);
            }
        }
    }

    pub fn put(&mut self, x: u16, y: u16, glyph: &str, style: Style) {
        if let Some(cell) = self.buffer.cell_mut((x, y)) {
            cell.set_symbol(glyph).set_style(style);
        }
    }

    /// Writes at the left of the row and takes those cells from it.
    pub fn write(&mut self, row: &mut Rect, text: &str, style: Style) {
        for (grapheme, width) in text::cells(&text::truncate(text, row.width)) {
            let cells = skip(row, width);
            if !cells.is_empty() {
                self.fill(cells, " ", style);
                self.put(cells.x, cells.y, grapheme, style);
            }
        }
    }

    /// Writes at the right of the row and takes those cells from it.
    pub fn write_right(&mut self, row: &mut Rect, text: &str, style: Style) {
        self.write(&mut skip_right(row, text::width(text)), text, style);
    }

    /// A rounded outline along the inside of the area.
    pub fn outline(&mut self, area: Rect, style: Style) {
        if area.width < 2 || area.height < 2 {
            return;
        }
        let (right, bottom) = (area.right() - 1, area.bottom() - 1);
        for y in [area.y, bottom] {
            self.fill(Rect { y, height: 1, ..area }, "─", style);
        }
        for (x, upper, lower) in [(area.x, "╭", "╰"), (right, "╮", "╯")] {
            self.fill(Rect { x, width: 1, ..area }, "│", style);
            self.put(x, area.y, upper, style);
            self.put(x, bottom, lower, style);
        }
    }
}

/// Takes up to `columns` from the left of the area.
pub(super) fn skip(area: &mut Rect, columns: u16) -> Rect {
    let taken = Rect { width: columns.min(area.width), ..*area };
    *area = Rect { x: taken.right(), width: area.width - taken.width, ..*area };
    taken
}

/// Takes up to `columns` from the right of the area.
pub(super) fn skip_right(area: &mut Rect, columns: u16) -> Rect {
    let width = columns.min(area.width);
    area.width -= width;
    Rect { x: area.right(), width, ..*area }
}

/// Takes up to `rows` from the top of the area.
pub(super) fn skip_rows(area: &mut Rect, rows: u16) -> Rect {
    let taken = Rect { height: rows.min(area.height), ..*area };
    *area = Rect { y: taken.bottom(), height: area.height - taken.height, ..*area };
    taken
}

/// The area's rows from the top.
pub(super) fn rows(area: Rect) -> impl Iterator<Item = Rect> {
    (area.top()..area.bottom()).map(move |y| Rect { y, height: 1, ..area })
}

/// The area less a margin at its left and right, and another at its top and bottom.
pub(super) fn inset(mut area: Rect, columns: u16, rows: u16) -> Rect {
    skip(&mut area, columns);
    skip_right(&mut area, columns);
    skip_rows(&mut area, rows);
    Rect { height: area.height.saturating_sub(rows), ..area }
}

/// A number of cells, which no screen has more of than this type holds.
pub(super) fn count(cells: usize) -> u16 {
    u16::try_from(cells).unwrap_or(u16::MAX)
}
