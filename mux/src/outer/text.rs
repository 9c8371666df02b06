//! Keeps text from panes, agents and scripts from acting as anything but text on the outer terminal.

/// Controls, and the invisible characters that reorder or break the text around them.
pub fn is_control(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// At most `limit` characters, with line breaks and tabs as spaces and no other controls.
pub(super) fn plain(text: &str, limit: usize) -> String {
    let spaced = text.chars().map(|character| if matches!(character, '\n' | '\t') { ' ' } else { character });
    spaced.filter(|character| !is_control(*character)).take(limit).collect()
}
