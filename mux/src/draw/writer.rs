//! The outer terminal's cursor and pen as we last left them, and the shortest sequences that change them.

use tau_panes::{Attributes, Cell, Color, Style, StyleId, Tables, Underline, write_sgr};

use super::compose::BLANK;

/// Attributes that show on a space.
const INKED: Attributes = Attributes::REVERSE.union(Attributes::STRIKE).union(Attributes::OVERLINE);

#[derive(Default)]
pub(super) struct Writer {
    /// `None` where unknown, as the column is after the last one or after a glyph of doubtful width.
    pub col: Option<usize>,
    pub row: Option<usize>,
    style: Style,
    /// The pen's number in the screen's tables, if known.
    id: Option<StyleId>,
    linked: bool,
}

impl Writer {
    pub fn forget_position(&mut self) {
        (self.col, self.row) = (None, None);
    }

    /// Numbers mean nothing beyond the frame, and a link must not reach text that others write.
    pub fn end_frame(&mut self, out: &mut Vec<u8>) {
        self.close_link(out);
        self.id = None;
    }

    fn close_link(&mut self, out: &mut Vec<u8>) {
        if std::mem::take(&mut self.linked) {
            out.extend_from_slice(b"\x1b]8;;\x1b\\");
        }
    }

    #[inline]
    pub fn has_pen(&self, id: StyleId) -> bool {
        self.id == Some(id)
    }

    pub fn set_pen(&mut self, id: StyleId, tables: &Tables, out: &mut Vec<u8>) {
        if self.has_pen(id) {
            return;
        }
        let style = tables.style(id);
        write_sgr(&self.style, &style, out);
        match tables.link(id) {
            Some(link) if self.linked && self.id.and_then(|old| tables.link(old)) == Some(link) => {}
            Some(link) => {
                for part in ["\x1b]8;id=", &link.id, ";", &link.uri, "\x1b\\"] {
                    out.extend_from_slice(part.as_bytes());
                }
                self.linked = true;
            }
            None => self.close_link(out),
        }
        (self.style, self.id) = (style, Some(id));
    }

    /// Sets a pen that draws spaces as this one does. Between two coloured words, the present one usually will.
    pub fn set_pen_for_spaces(&mut self, id: StyleId, tables: &Tables, out: &mut Vec<u8>) {
        let present = self.space_background();
        if present.is_none() || present != erased_background(id, tables) {
            self.set_pen(id, tables, out);
        }
    }

    /// Moves to a cell of `line`. Its cells before `col` are already right, so reprinting them is one way to move.
    pub fn move_along(&mut self, line: &[Cell], col: usize, row: usize, out: &mut Vec<u8>) {
        if let (Some(from), true) = (self.col, self.row == Some(row))
            && let Some(between) = line.get(from..col).filter(|between| between.len() < "\x1b[2C".len())
            && between.iter().all(|&cell| self.would_print(cell))
        {
            out.extend(between.iter().map(|cell| cell.glyph() as u8));
            self.col = Some(col);
        } else {
            self.move_to(col, row, out);
        }
    }

    /// Whether one byte in the present pen gives this cell.
    fn would_print(&self, cell: Cell) -> bool {
        cell.is_ascii() && self.has_pen(cell.style())
            || cell == BLANK && self.space_background() == Some(Color::Default)
    }

    /// The colour that a space would show now, if that is all it would show.
    fn space_background(&self) -> Option<Color> {
        bare_background(&self.style).filter(|_| !self.linked)
    }

    pub fn move_to(&mut self, col: usize, row: usize, out: &mut Vec<u8>) {
        let absolute = 3 + if row > 0 { digits(row + 1) } else { 0 } + if col > 0 { 1 + digits(col + 1) } else { 0 };
        let across = match self.col {
            Some(from) if from == col => Step::Repeat(0, 0),
            _ if col == 0 => Step::Repeat(b'\r', 1),
            Some(from) if from < col => Step::Csi(col - from, b'C'),
            Some(from) if from - col < 4 => Step::Repeat(b'\x08', from - col),
            Some(from) if digits(from - col) < digits(col + 1) => Step::Csi(from - col, b'D'),
            _ => Step::Csi(col + 1, b'G'),
        };
        let down = self.row.map(|from| match row.checked_sub(from) {
            Some(0) => Step::Repeat(0, 0),
            // Only in the first column is a line feed the same with and without newline translation.
            Some(rows @ 1..4) if col == 0 => Step::Repeat(b'\n', rows),
            Some(rows) => Step::Csi(rows, b'B'),
            None => Step::Csi(from - row, b'A'),
        });
        match down.filter(|down| across.len() + down.len() < absolute) {
            Some(down) => [across, down].into_iter().for_each(|step| step.write(out)),
            None if col == 0 => csi(row + 1, b'H', out),
            None => csi_pair(row + 1, col + 1, b'H', out),
        }
        (self.col, self.row) = (Some(col), Some(row));
    }
}

/// The colour that spaces of this style show, if erasing with it looks the same as printing them.
pub(super) fn erased_background(id: StyleId, tables: &Tables) -> Option<Color> {
    match id {
        StyleId::DEFAULT => Some(Color::Default),
        _ => bare_background(&tables.style(id)).filter(|_| tables.link(id).is_none()),
    }
}

fn bare_background(style: &Style) -> Option<Color> {
    (style.underline == Underline::None && !style.attributes.intersects(INKED)).then_some(style.background)
}

#[derive(Clone, Copy)]
enum Step {
    Repeat(u8, usize),
    Csi(usize, u8),
}

impl Step {
    fn len(self) -> usize {
        match self {
            Self::Repeat(_, times) => times,
            Self::Csi(1, _) => 3,
            Self::Csi(count, _) => 3 + digits(count),
        }
    }

    fn write(self, out: &mut Vec<u8>) {
        match self {
            Self::Repeat(byte, times) => out.extend(std::iter::repeat_n(byte, times)),
            Self::Csi(count, action) => csi(count, action, out),
        }
    }
}

/// A sequence with one parameter, whose default is 1.
pub(super) fn csi(parameter: usize, action: u8, out: &mut Vec<u8>) {
    out.extend_from_slice(b"\x1b[");
    if parameter != 1 {
        number(parameter, out);
    }
    out.push(action);
}

pub(super) fn csi_pair(first: usize, second: usize, action: u8, out: &mut Vec<u8>) {
    out.extend_from_slice(b"\x1b[");
    if first != 1 {
        number(first, out);
    }
    out.push(b';');
    number(second, out);
    out.push(action);
}

pub(super) fn number(value: usize, out: &mut Vec<u8>) {
    if value >= 10 {
        number(value / 10, out);
    }
    out.push(b'0' + (value % 10) as u8);
}

fn digits(value: usize) -> usize {
    value.checked_ilog10().unwrap_or(0) as usize + 1
}
