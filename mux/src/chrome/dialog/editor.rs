//! One line of text with readline's keys.

use std::cell::Cell;
use std::ops::Range;

use ratatui::layout::{Position, Rect};
use tau_themes::Theme;
use unicode_segmentation::UnicodeSegmentation;

use super::stroke::Stroke;
use crate::chrome::canvas::{Canvas, skip};
use crate::chrome::style::Tone;
use crate::chrome::text;

/// As long as a terminal's own line buffer. Every key redraws the line, so it cannot be endless.
const MAX_BYTES: usize = 4096;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Editor {
    text: String,
    /// A byte offset, between two graphemes.
    cursor: usize,
    killed: String,
    /// Whether the last edit was refused for its length.
    is_full: bool,
    /// The first byte in view, as drawing left it.
    offset: Cell<usize>,
}

impl Editor {
    pub fn new(text: &str) -> Self {
        let text = text::visible(text).into_owned();
        Self { cursor: text.len(), text, ..Self::default() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Says why the last edit was refused, if it was.
    pub fn complaint(&self) -> Option<String> {
        self.is_full.then(|| format!("too long: {MAX_BYTES} bytes at most"))
    }

    /// Joins the lines with spaces.
    pub fn paste(&mut self, pasted: &str) {
        let lines: Vec<&str> = pasted.split(['\r', '\n']).filter(|line| !line.is_empty()).collect();
        self.insert(&lines.join(" "));
    }

    pub fn on_stroke(&mut self, stroke: Stroke) {
        self.is_full = false;
        let (before, after) = self.text.split_at(self.cursor);
        let previous = self.cursor - before.graphemes(true).next_back().map_or(0, str::len);
        let next = self.cursor + after.graphemes(true).next().map_or(0, str::len);
        let is_word = |grapheme: &str| grapheme.starts_with(char::is_alphanumeric);
        let word_start = self.cursor - word_length(before.graphemes(true).rev(), is_word);
        let word_end = self.cursor + word_length(after.graphemes(true), is_word);
        let field_start = self.cursor - word_length(before.graphemes(true).rev(), |grapheme| grapheme != " ");
        match stroke {
            Stroke::Text(character) => self.insert(character.encode_utf8(&mut [0; 4])),
            Stroke::Left | Stroke::Ctrl('b') => self.cursor = previous,
            Stroke::Right | Stroke::Ctrl('f') => self.cursor = next,
            Stroke::WordLeft | Stroke::Alt('b') => self.cursor = word_start,
            Stroke::WordRight | Stroke::Alt('f') => self.cursor = word_end,
            Stroke::Home | Stroke::Ctrl('a') => self.cursor = 0,
            Stroke::End | Stroke::Ctrl('e') => self.cursor = self.text.len(),
            Stroke::Backspace | Stroke::Ctrl('h') => self.splice(previous..self.cursor, ""),
            Stroke::Delete | Stroke::Ctrl('d') => self.splice(self.cursor..next, ""),
            Stroke::WordBackspace => self.kill(word_start..self.cursor),
            Stroke::Alt('d') => self.kill(self.cursor..word_end),
            Stroke::Ctrl('w') => self.kill(field_start..self.cursor),
            Stroke::Ctrl('u') => self.kill(0..self.cursor),
            Stroke::Ctrl('k') => self.kill(self.cursor..self.text.len()),
            Stroke::Ctrl('y') => self.insert(&self.killed.clone()),
            _ => {}
        }
    }

    /// Draws a prompt sign and the part of the line around the cursor, and returns where the cursor is.
    pub fn draw(&self, canvas: &mut Canvas, theme: &Theme, mut row: Rect, placeholder: &str) -> Option<Position> {
        if row.width > 4 {
            canvas.write(&mut row, "› ", Tone::Accent.style(theme).bold());
        }
        if row.is_empty() {
            return None;
        }
        if self.text.is_empty() {
            canvas.write(&mut { row }, placeholder, Tone::Faint.style(theme));
        }
        // One cell is kept for the cursor, and one for the mark of a hidden start.
        let room = row.width.saturating_sub(2);
        let start_to_show = |end: usize| end - text::bytes_within(text::cells(&self.text[..end]).rev(), room);
        let wanted = self.text.floor_char_boundary(self.offset.get().min(self.cursor));
        let start = wanted.min(start_to_show(self.text.len())).max(start_to_show(self.cursor));
        self.offset.set(start);
        if start > 0 && row.width > 1 {
            canvas.write(&mut skip(&mut row, 1), "…", Tone::Faint.style(theme));
        }
        let cursor = Position::new(row.x + text::width(&self.text[start..self.cursor]), row.y);
        canvas.write(&mut row, &self.text[start..], Tone::Plain.style(theme));
        Some(cursor)
    }

    /// Takes all of the text or none, since half a command is another command.
    fn insert(&mut self, inserted: &str) {
        let inserted = text::visible(inserted);
        self.is_full = self.text.len() + inserted.len() > MAX_BYTES;
        if !self.is_full {
            self.splice(self.cursor..self.cursor, &inserted);
        }
    }

    fn kill(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            self.killed = self.text[range.clone()].to_owned();
            self.splice(range, "");
        }
    }

    fn splice(&mut self, range: Range<usize>, replacement: &str) {
        let end = range.start + replacement.len();
        self.text.replace_range(range, replacement);
        // An edit can join its neighbours into one grapheme.
        self.cursor =
            self.text.grapheme_indices(true).map(|(at, _)| at).find(|&at| at >= end).unwrap_or(self.text.len());
    }
}

/// The bytes up to the far end of the first word.
fn word_length<'a>(graphemes: impl Iterator<Item = &'a str>, is_word: impl Fn(&str) -> bool) -> usize {
    let mut has_begun = false;
    let word = graphemes.take_while(|grapheme| {
        has_begun |= is_word(grapheme);
        !has_begun || is_word(grapheme)
    });
    word.map(str::len).sum()
}
