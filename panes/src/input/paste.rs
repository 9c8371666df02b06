//! A paste on its way into a pane, which nothing inside it can end early.

use crate::InputModes;

pub const PASTE_START: &[u8] = b"\x1b[200~";
pub const PASTE_END: &[u8] = b"\x1b[201~";

/// How many bytes at the end of `bytes` may be the start of the closing bracket.
pub fn partial_end(bytes: &[u8]) -> usize {
    (1..PASTE_END.len()).rev().find(|&len| bytes.ends_with(&PASTE_END[..len])).unwrap_or(0)
}

/// Stands in for the ESC of a closing bracket inside a paste. Removing bytes instead could join their neighbours
/// into another bracket.
const VISIBLE_ESC: &str = "␛";

/// Makes `text` the paste that the program should get. A closing bracket inside it becomes plain text.
pub fn encode_paste(mut text: Vec<u8>, modes: &InputModes) -> Vec<u8> {
    if !modes.bracketed_paste {
        return text;
    }
    // Nearly every paste has none, and is spared a copy.
    if memchr::memmem::find(&text, PASTE_END).is_some() {
        let (mut plain, mut from) = (Vec::new(), 0);
        for at in memchr::memmem::find_iter(&text, PASTE_END) {
            plain.extend_from_slice(&text[from..at]);
            plain.extend_from_slice(VISIBLE_ESC.as_bytes());
            from = at + 1;
        }
        plain.extend_from_slice(&text[from..]);
        text = plain;
    }
    text.splice(..0, PASTE_START.iter().copied());
    text.extend_from_slice(PASTE_END);
    text
}
