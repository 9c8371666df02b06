//! Gathers the payloads of control strings (OSC, DCS, APC, PM and SOS), each up to its limit.

use serde::{Deserialize, Serialize};

use super::Terminal;
use super::parser::{CAN, ESC, SUB, State};
use crate::event::{Event, Oversized};

/// 16 MiB of base64, which is 12 MiB of copied text, and the few bytes before it.
const MAX_CLIPBOARD_BYTES: usize = (16 << 20) + 32;
/// Room for a long command line in base64, as agents send to be resumed.
const MAX_OSC_BYTES: usize = 256 << 10;
/// Only short queries are answered.
const MAX_DCS_BYTES: usize = 4 << 10;
/// The kitty graphics protocol asks for chunks of 4 KiB; some programs send more.
const MAX_APC_BYTES: usize = 1 << 20;

const BEL: u8 = 0x07;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum StringKind {
    Osc,
    Dcs,
    Apc,
    Ignored,
    /// Ignored, but still ended by BEL.
    OversizedOsc,
}

impl StringKind {
    pub fn introduced_by(byte: u8) -> Option<Self> {
        match byte {
            b']' => Some(Self::Osc),
            b'P' => Some(Self::Dcs),
            b'_' => Some(Self::Apc),
            b'X' | b'^' => Some(Self::Ignored),
            _ => None,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct ControlString {
    kind: StringKind,
    payload: Vec<u8>,
    /// The last byte was ESC, which may be half of the terminator.
    after_escape: bool,
}

impl ControlString {
    pub fn new(kind: StringKind) -> Self {
        Self { kind, payload: Vec::new(), after_escape: false }
    }

    /// Past the limit, the rest of the string is skipped and the caller is told what it was.
    fn append(&mut self, bytes: &[u8]) -> Result<(), Oversized> {
        let is_clipboard = || self.payload.iter().chain(bytes).take(3).eq(b"52;");
        let (what, limit) = match self.kind {
            StringKind::Osc if is_clipboard() => (Oversized::Clipboard, MAX_CLIPBOARD_BYTES),
            StringKind::Osc => (Oversized::Osc, MAX_OSC_BYTES),
            StringKind::Dcs => (Oversized::Dcs, MAX_DCS_BYTES),
            StringKind::Apc => (Oversized::Apc, MAX_APC_BYTES),
            StringKind::Ignored | StringKind::OversizedOsc => return Ok(()),
        };
        if self.payload.len() + bytes.len() > limit {
            *self =
                Self::new(if self.kind == StringKind::Osc { StringKind::OversizedOsc } else { StringKind::Ignored });
            return Err(what);
        }
        self.payload.extend_from_slice(bytes);
        Ok(())
    }
}

impl Terminal {
    pub(super) fn continue_string(&mut self, bytes: &[u8]) -> usize {
        let State::String(string) = &mut self.parser.state else { return 0 };
        if string.after_escape {
            if bytes[0] != b'\\' {
                // Another sequence has begun, which cancels the string.
                self.parser.begin_sequence();
                return 0;
            }
            self.finish_string("\x1b\\");
            return 1;
        }
        let len = bytes.iter().position(|&byte| byte < b' ').unwrap_or(bytes.len());
        if let Err(what) = string.append(&bytes[..len]) {
            self.outbox.emit(Event::Oversized { what });
        }
        match bytes.get(len) {
            None => return len,
            Some(&ESC) => string.after_escape = true,
            Some(&BEL) if matches!(string.kind, StringKind::Osc | StringKind::OversizedOsc) => {
                self.finish_string("\x07");
            }
            Some(&(CAN | SUB)) => self.parser.state = State::Ground,
            Some(_) => {}
        }
        len + 1
    }

    fn finish_string(&mut self, terminator: &str) {
        let State::String(string) = std::mem::take(&mut self.parser.state) else { return };
        match string.kind {
            StringKind::Osc => self.operating_system_command(&string.payload, terminator),
            StringKind::Dcs => self.device_control(&string.payload),
            StringKind::Apc => self.application_command(&string.payload),
            StringKind::Ignored | StringKind::OversizedOsc => {}
        }
    }

    fn application_command(&mut self, payload: &[u8]) {
        if let Some(command) = payload.strip_prefix(b"G") {
            self.graphics_command(command);
        }
    }
}
