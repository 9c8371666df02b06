//! The notice that a question waits. It stands at the top of the panes and takes no keys.

use ratatui::layout::Rect;
use tau_protocol::methods::question::Question;
use tau_themes::Theme;

use super::Drawn;
use super::frame::Frame;
use crate::chrome::canvas::{count, rows};
use crate::chrome::style::Tone;
use crate::chrome::text;

const COLS: u16 = 56;

#[derive(Clone, Debug, PartialEq)]
pub struct Banner {
    asker: String,
    /// The title, and the start of the body.
    lines: Vec<String>,
    waiting: usize,
    /// What opens the question.
    key: String,
}

impl Banner {
    pub fn new(question: &Question, waiting: usize, key: String) -> Self {
        let is_news = |line: &&str| !line.trim().is_empty() && !question.asked.title.ends_with(&format!(": {line}"));
        let first_line = question.asked.body.iter().flat_map(|body| body.lines()).find(is_news);
        let lines = [&*question.asked.title].into_iter().chain(first_line);
        let start = |line: &str| text::truncate(&line[..line.floor_char_boundary(1024)], COLS).into_owned();
        Self { asker: question.asker.clone(), lines: lines.map(start).collect(), waiting, key }
    }

    pub fn area(&self, panes: Rect) -> Rect {
        let (width, height) = (COLS.min(panes.width), count(2 + self.lines.len()).min(panes.height / 2));
        Rect::new(panes.x + (panes.width - width) / 2, panes.y + u16::from(panes.height > 8), width, height)
    }

    pub fn render(&self, theme: &Theme, panes: Rect) -> Drawn {
        let frame = Frame::filling(self.area(panes));
        let note = if self.waiting > 1 { format!("1 of {}", self.waiting) } else { String::new() };
        let mut canvas = frame.draw(theme, &format!("? {}", self.asker), &note, &[(&self.key, "answer")]);
        let styles = [Tone::Warn.style(theme).bold(), Tone::Plain.style(theme)];
        for ((mut row, line), style) in rows(frame.body).zip(&self.lines).zip(styles) {
            canvas.write(&mut row, line, style);
        }
        Drawn::new(canvas, None)
    }
}
