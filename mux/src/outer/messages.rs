//! What tau hands the outer terminal for the desktop: notifications, the clipboard and the bell.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::text::plain;
use super::{NotificationSequence, Outer, Tolerance};

/// At four bytes a character, within the 2,048 bytes that kitty takes in one piece.
const MAX_NOTIFICATION_CHARS: usize = 500;

impl Outer {
    /// Returns false, having written nothing, if the terminal has no way to notify.
    pub fn notification(&self, title: &str, body: &str, out: &mut Vec<u8>) -> bool {
        let Some(sequence) = self.capabilities.notifications else { return false };
        let [title, body] = [title, body].map(|text| self.text(text, MAX_NOTIFICATION_CHARS));
        // A semicolon would end the field, and `9;4;…` is a progress report.
        let field = |text: &str| text.replace(';', ",");
        let message = match sequence {
            NotificationSequence::Osc9 if title.is_empty() || body.is_empty() => {
                format!("\x1b]9;{}{}\x07", field(&title), field(&body))
            }
            NotificationSequence::Osc9 => format!("\x1b]9;{}: {}\x07", field(&title), field(&body)),
            NotificationSequence::Osc777 => format!("\x1b]777;notify;{};{}\x07", field(&title), field(&body)),
            NotificationSequence::Osc99 => {
                let id = format!("tau{:x}", BuildHasherDefault::<DefaultHasher>::default().hash_one((&title, &body)));
                format!("\x1b]99;i={id}:d=0;{title}\x1b\\\x1b]99;i={id}:p=body;{body}\x1b\\")
            }
        };
        out.extend_from_slice(message.as_bytes());
        true
    }

    /// Sends OSC 52 to any terminal that might take it. Returns whether this one is known to.
    pub fn clipboard(&self, base64: &str, out: &mut Vec<u8>) -> bool {
        // Anything else could end the sequence, or ask to read the clipboard.
        let valid = base64.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'='));
        if !valid || self.tolerance <= Tolerance::Basic {
            return false;
        }
        for part in ["\x1b]52;c;", base64, "\x07"] {
            out.extend_from_slice(part.as_bytes());
        }
        self.capabilities.clipboard
    }

    pub fn bell(&self, out: &mut Vec<u8>) {
        out.push(b'\x07');
    }

    /// Text for a string sequence. Without UTF-8, the bytes of other characters could be C1 controls.
    pub(super) fn text(&self, text: &str, limit: usize) -> String {
        let text = plain(text, limit);
        if self.capabilities.drawing.utf8 { text } else { text.replace(|character: char| !character.is_ascii(), "?") }
    }
}
