//! A line for a search, on the bottom row, so that it hides none of what it finds.

use ratatui::layout::Rect;
use tau_panes::Size;
use tau_panes::input::Key;
use tau_themes::Theme;

use super::editor::Editor;
use super::stroke::Stroke;
use super::{Dialog, Drawn, Outcome};
use crate::chrome::canvas::{Canvas, skip};
use crate::chrome::style::{self, Tone};
use crate::chrome::text;

#[derive(Clone, Debug, PartialEq)]
pub struct SearchLine {
    title: String,
    editor: Editor,
}

impl SearchLine {
    pub fn new(title: &str) -> Self {
        Self { title: format!(" {title} "), editor: Editor::default() }
    }

    pub fn text(&self) -> &str {
        self.editor.text()
    }
}

impl Dialog for SearchLine {
    type Value = ();

    fn on_key(&mut self, key: &Key) -> Outcome<()> {
        match Stroke::of(key) {
            Stroke::Cancel => Outcome::Cancelled,
            Stroke::Enter => Outcome::Done(()),
            stroke => {
                self.editor.on_stroke(stroke);
                Outcome::Open
            }
        }
    }

    fn on_paste(&mut self, text: &str) {
        self.editor.paste(text);
    }

    fn render(&self, theme: &Theme, screen: Size) -> Drawn {
        let mut row = Rect::new(0, screen.rows.saturating_sub(1), screen.cols, screen.rows.min(1));
        let mut canvas = Canvas::new(row, style::ground(theme));
        if row.width > 2 * text::width(&self.title) {
            canvas.write(&mut row, &self.title, style::chip(theme));
            skip(&mut row, 1);
        }
        canvas.write_right(&mut row, &self.editor.complaint().unwrap_or_default(), Tone::Warn.style(theme));
        let cursor = self.editor.draw(&mut canvas, theme, row, "text or a regular expression");
        Drawn::new(canvas, cursor)
    }
}
