//! Anyone's text, made safe to show.

use std::borrow::Cow;

/// Spells out what would steer the terminal or reorder the line: `^[` for ESC, `<U+202E>` for a bidirectional
/// override. Tabs and line breaks become spaces.
pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(is_control) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\t' | '\n' => shown.push(' '),
            _ if character.is_ascii_control() => shown.extend(['^', char::from(character as u8 ^ 0x40)]),
            _ if is_control(character) => shown.push_str(&code_point(character)),
            _ => shown.push(character),
        }
    }
    Cow::Owned(shown)
}

pub fn code_point(character: char) -> String {
    format!("<U+{:04X}>", u32::from(character))
}

/// Controls, and the invisible characters that reorder or break the text around them.
#[inline]
pub fn is_control(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
