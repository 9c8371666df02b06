//! A paste on its way into a pane, which nothing inside it can end early.

use serde::{Deserialize, Serialize};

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

/// Passes bytes on unchanged, except that a closing bracket among them becomes plain text.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PasteWriter {
    /// Fixed at the start, so that a program that changes mode midway still sees the paste end.
    bracketed: bool,
    /// The last bytes received, if they may begin a closing bracket.
    held: Vec<u8>,
}

impl PasteWriter {
    pub fn start(modes: &InputModes, out: &mut Vec<u8>) -> Self {
        if modes.bracketed_paste {
            out.extend_from_slice(PASTE_START);
        }
        Self { bracketed: modes.bracketed_paste, ..Self::default() }
    }

    pub fn chunk(&mut self, bytes: &[u8], out: &mut Vec<u8>) {
        if !self.bracketed {
            return out.extend_from_slice(bytes);
        }
        let joined = (!self.held.is_empty()).then(|| [&self.held, bytes].concat());
        let data = joined.as_deref().unwrap_or(bytes);
        let (data, held) = data.split_at(data.len() - partial_end(data));
        self.held = held.to_vec();
        let mut from = 0;
        for at in memchr::memmem::find_iter(data, PASTE_END) {
            out.extend_from_slice(&data[from..at]);
            out.extend_from_slice(VISIBLE_ESC.as_bytes());
            from = at + 1;
        }
        out.extend_from_slice(&data[from..]);
    }

    pub fn end(self, out: &mut Vec<u8>) {
        if self.bracketed {
            out.extend_from_slice(&self.held);
            out.extend_from_slice(PASTE_END);
        }
    }
}
