//! Keeps text from panes, agents and scripts from acting as anything but text on the outer terminal.

pub use tau_protocol::text::is_control;

/// At most `limit` characters, with line breaks and tabs as spaces and no other controls.
pub(super) fn plain(text: &str, limit: usize) -> String {
    let spaced = text.chars().map(|character| if matches!(character, '\n' | '\t') { ' ' } else { character });
    spaced.filter(|character| !is_control(*character)).take(limit).collect()
}
