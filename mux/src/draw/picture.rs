//! The parts of images that a layer shows, and the labelled box that stands in for one that cannot be shown.

use ratatui::layout::Rect;
use tau_panes::graphics::{Encoding, Lack, Placement};
use tau_panes::{Cell, StyleId};

use super::{Layer, glyph};

/// A rectangle of the screen that shows adjoining rows of one placement.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Picture {
    /// The layer's key.
    pub layer: u64,
    pub area: Rect,
    /// The placement's column and row at the area's corner.
    pub from: (u16, u16),
    pub placement: Placement,
    pub encoding: Encoding,
    pub lack: Option<Lack>,
    pub is_boxed: bool,
}

impl Picture {
    /// Adds the layer's pictures, cut to `area`, which is its own within the screen.
    pub fn find(layer: &Layer, area: Rect, found: &mut Vec<Self>) {
        let Some(graphics) = layer.terminal.map(|terminal| terminal.graphics()).filter(|all| !all.is_empty()) else {
            return;
        };
        let first = found.len();
        for y in area.top()..area.bottom() {
            let Some(row) = layer.content.row(layer.content_row(y)) else { break };
            for strip in graphics.strips(row, layer.content.tables()) {
                let Some(width @ 1..) = strip.cols.end.min(area.width).checked_sub(strip.cols.start) else { continue };
                let area = Rect::new(area.x + strip.cols.start, y, width, 1);
                let goes_on = |above: &&mut Self| {
                    above.placement.serial == strip.placement.serial
                        && Rect { y: above.area.bottom(), height: 1, ..above.area } == area
                        && (above.from.0, above.from.1 + above.area.height) == strip.from
                };
                match found[first..].iter_mut().rfind(goes_on) {
                    Some(above) => above.area.height += 1,
                    None => found.push(Self {
                        layer: layer.key,
                        area,
                        from: strip.from,
                        placement: strip.placement,
                        encoding: strip.encoding,
                        lack: strip.lack,
                        is_boxed: false,
                    }),
                }
            }
        }
    }

    /// The part inside `area`.
    pub fn cut(&self, area: Rect) -> Option<Self> {
        let area = self.area.intersection(area);
        let from = || (self.from.0 + area.x - self.area.x, self.from.1 + area.y - self.area.y);
        (!area.is_empty()).then(|| Self { area, from: from(), ..*self })
    }

    fn label(&self) -> String {
        let size = match self.encoding.pixels {
            (0, _) | (_, 0) => String::new(),
            (width, height) => format!(" {width}×{height}"),
        };
        let why = match self.lack {
            None => "",
            Some(Lack::Evicted) => ": no longer held",
            Some(Lack::TooLarge) => ": too large",
            Some(Lack::NotDirect) => ": sent as a file",
            Some(Lack::Damaged) => ": damaged",
        };
        format!(" image{size}{why} ")
    }

    /// Draws the box's part of the screen's row `y`, on cells that have no text. The label is on the first row that
    /// shows, so a box that is half scrolled away still has one.
    pub fn draw_box(&self, line: &mut [Cell], y: u16, utf8: bool) {
        if !(self.area.top()..self.area.bottom()).contains(&y) {
            return;
        }
        let (row, rows, cols) = (self.from.1 + y - self.area.y, self.placement.down.cells, self.placement.across.cells);
        let [left, middle, right] = match row {
            _ if rows == 1 => ['[', ' ', ']'],
            0 => ['┌', '─', '┐'],
            _ if row + 1 == rows => ['└', '─', '┘'],
            _ => ['│', ' ', '│'],
        };
        let label = if y == self.area.y { self.label() } else { String::new() };
        let mut label = if label.chars().count() + 2 > cols.into() { label.trim() } else { &label }.chars();
        for (cell, col) in line[self.area.left().into()..self.area.right().into()].iter_mut().zip(self.from.0..) {
            let drawn = match col {
                _ if cols == 1 => '□',
                0 => left,
                _ if col + 1 == cols => right,
                _ => label.next().unwrap_or(middle),
            };
            if cell.is_space() && drawn != ' ' {
                *cell = Cell::new(if utf8 { drawn } else { glyph::ascii(drawn) }, StyleId::DEFAULT);
            }
        }
    }
}
