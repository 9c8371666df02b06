//! The text of a message. Styles go beside it as entities and no parse mode is set, so nothing in it is ever markup.

use serde_json::{Value, json};
use tau_protocol::text::{code_point, visible};

/// Telegram's limit for a message.
pub const MAX_UNITS: usize = 4096;

/// Telegram counts in UTF-16.
pub fn units(text: &str) -> usize {
    text.encode_utf16().count()
}

/// At most `limit` units, ending in `…` if some are missing.
pub fn cut(text: &str, limit: usize) -> String {
    if units(text) <= limit {
        return text.to_owned();
    }
    let mut length = 1;
    let fits = |character: &char| {
        length += character.len_utf16();
        length <= limit
    };
    text.chars().take_while(fits).chain((limit > 0).then_some('…')).collect()
}

/// [`visible`], keeping the line breaks.
pub fn lines(text: &str) -> String {
    Vec::from_iter(text.split('\n').map(visible)).join("\n")
}

/// Like [`lines`], for what is to be approved: it also spells out whatever has no width or only looks like a space.
pub fn exact(text: &str) -> String {
    let is_unseen = |c: char| {
        c.is_whitespace() && !c.is_ascii()
            || matches!(c, '\u{ad}' | '\u{30a}' | '\u{333}' | '\u{33f}' | '\u{34f}' | '\u{115f}' | '\u{1160}')
            || matches!(c, '\u{200b}'..='\u{200d}' | '\u{2060}'..='\u{206f}' | '\u{2800}' | '\u{3164}')
            || matches!(c, '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}' | '\u{fe00}'..='\u{fe0f}')
            || matches!(c, '\u{feff}' | '\u{ffa0}' | '\u{e0000}'..='\u{e01ef}')
    };
    let mut shown = String::new();
    for character in lines(text).chars() {
        if is_unseen(character) { shown += &code_point(character) } else { shown.push(character) }
    }
    shown
}

#[derive(Clone, Copy)]
pub enum Style {
    Plain,
    Bold,
    Italic,
    Code,
}

#[derive(Default)]
pub struct Draft {
    pub text: String,
    entities: Vec<Value>,
    /// Something did not fit.
    pub is_cut: bool,
}

impl Draft {
    pub fn of(text: &str) -> Self {
        let mut draft = Self::default();
        draft.add(text, Style::Plain, MAX_UNITS);
        draft
    }

    /// Adds a line or a block, as far as the whole then stays within `limit`.
    pub fn add(&mut self, text: &str, style: Style, limit: usize) {
        if text.trim().is_empty() {
            return;
        }
        let separator = if self.text.is_empty() { "" } else { "\n" };
        let offset = units(&self.text) + separator.len();
        let shown = cut(text, limit.saturating_sub(offset));
        self.is_cut |= shown != text;
        if shown.is_empty() {
            return;
        }
        let kind = match style {
            Style::Plain => None,
            Style::Bold => Some("bold"),
            Style::Italic => Some("italic"),
            Style::Code => Some("pre"),
        };
        self.entities.extend(kind.map(|kind| json!({"type": kind, "offset": offset, "length": units(&shown)})));
        self.text.extend([separator, &shown]);
    }

    /// For `sendMessage` and `editMessageText`. A preview would have Telegram fetch a link in a command.
    pub fn params(&self, chat: i64) -> Value {
        let preview = json!({"is_disabled": true});
        json!({"chat_id": chat, "text": self.text, "entities": self.entities, "link_preview_options": preview})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_never_splits_a_surrogate_pair() {
        assert_eq!([0, 1, 2, 3, 4].map(|limit| cut("😀😀", limit)), ["", "…", "…", "😀…", "😀😀"]);
    }

    #[test]
    fn a_command_hides_nothing() {
        assert_eq!(exact("a\r\n\x1b\u{202e}b\u{200b}\u{a0}é"), "a^M\n^[<U+202E>b<U+200B><U+00A0>é");
        assert_eq!(exact("a\u{fe0f}\u{180b}"), "a<U+FE0F><U+180B>");
    }
}
