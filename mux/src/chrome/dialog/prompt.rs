//! Asks for one line of text.

use tau_panes::Size;
use tau_panes::input::Key;
use tau_themes::Theme;

use super::editor::Editor;
use super::frame::Frame;
use super::stroke::Stroke;
use super::{Dialog, Drawn, Outcome};
use crate::chrome::canvas::skip_rows;

const BODY: Size = Size::new(56, 3);

#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    title: String,
    placeholder: String,
    editor: Editor,
}

impl Prompt {
    pub fn new(title: impl Into<String>, initial: &str) -> Self {
        Self { title: title.into(), placeholder: String::new(), editor: Editor::new(initial) }
    }

    /// Dim text for while the line is empty, such as an example.
    pub fn with_placeholder(self, placeholder: impl Into<String>) -> Self {
        Self { placeholder: placeholder.into(), ..self }
    }
}

impl Dialog for Prompt {
    type Value = String;

    fn on_key(&mut self, key: &Key) -> Outcome<String> {
        match Stroke::of(key) {
            Stroke::Cancel => return Outcome::Cancelled,
            Stroke::Enter => return Outcome::Done(self.editor.text().to_owned()),
            stroke => self.editor.on_stroke(stroke),
        }
        Outcome::Open
    }

    fn on_paste(&mut self, text: &str) {
        self.editor.paste(text);
    }

    fn render(&self, theme: &Theme, screen: Size) -> Drawn {
        let frame = Frame::centred(screen, BODY);
        let note = self.editor.complaint().unwrap_or_default();
        let mut canvas = frame.draw(theme, &self.title, &note, &[("Enter", "accept"), ("Esc", "cancel")]);
        let cursor = self.editor.draw(&mut canvas, theme, skip_rows(&mut frame.padded_body(1), 1), &self.placeholder);
        Drawn::new(canvas, cursor)
    }
}
