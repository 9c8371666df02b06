//! The whole of a message that the bar had to cut. It stands at the top of the panes and takes no keys.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use tau_themes::Theme;

use super::frame::Frame;
use crate::chrome::canvas::{count, rows};
use crate::chrome::{Badge, text};

const COLS: u16 = 100;
const MAX_BYTES: usize = 2048;

#[derive(Clone, Debug, PartialEq)]
pub struct LongMessage(pub Badge);

impl LongMessage {
    fn lines(&self, room: Rect) -> Vec<String> {
        let start = &self.0.text[..self.0.text.floor_char_boundary(MAX_BYTES)];
        text::wrap(start, COLS.min(room.width).saturating_sub(4).max(1))
    }

    pub fn area(&self, room: Rect) -> Rect {
        let (width, height) = (COLS.min(room.width), count(self.lines(room).len() + 2).min(room.height));
        Rect::new(room.x + (room.width - width) / 2, room.y, width, height)
    }

    pub fn render(&self, theme: &Theme, room: Rect) -> (Rect, Buffer) {
        let frame = Frame::filling(self.area(room));
        let mut canvas = frame.draw(theme, "", "", &[]);
        for (mut row, line) in rows(frame.body).zip(self.lines(room)) {
            canvas.write(&mut row, &line, self.0.tone.style(theme));
        }
        (frame.area, canvas.finish())
    }
}
