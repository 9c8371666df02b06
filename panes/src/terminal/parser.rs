//! Divides output into text, controls, sequences and strings.
//!
//! Text, strings and plain control sequences are read here. Any other sequence is gathered and handed to vte
//! whole, so vte holds no state between calls and a snapshot can be taken at any byte.

use serde::{Deserialize, Serialize};

use super::Terminal;
use super::params::{Function, Params};
use super::strings::{ControlString, StringKind};
use crate::scan::PRINTABLE;
use crate::utf8::first_character;

pub(super) const ESC: u8 = 0x1b;
pub(super) const CAN: u8 = 0x18;
pub(super) const SUB: u8 = 0x1a;

/// Room for 32 parameters of any size. A longer sequence is ignored.
const MAX_SEQUENCE_BYTES: usize = 256;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Parser {
    pub state: State,
    /// The unfinished character or sequence.
    pending: Vec<u8>,
    /// A synchronized update has just ended.
    #[serde(skip)]
    pub frame_ended: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) enum State {
    #[default]
    Ground,
    Character,
    Sequence,
    String(ControlString),
}

impl Parser {
    pub fn begin_sequence(&mut self) {
        self.state = State::Sequence;
        self.pending.clear();
        self.pending.push(ESC);
    }

    pub fn is_sound(&self) -> bool {
        match self.state {
            State::Character => first_character(&self.pending).is_none(),
            State::Sequence => self.pending.first() == Some(&ESC),
            State::Ground | State::String(_) => true,
        }
    }
}

impl Terminal {
    /// Returns the bytes used: all of them, unless a synchronized update ends first.
    pub(super) fn parse(&mut self, bytes: &[u8]) -> usize {
        let mut rest = bytes;
        self.parser.frame_ended = false;
        while !rest.is_empty() && !self.parser.frame_ended {
            let used = match self.parser.state {
                State::Ground => self.parse_ground(rest),
                State::Character => self.continue_character(rest[0]),
                State::Sequence => self.continue_sequence(rest[0]),
                State::String(_) => self.continue_string(rest),
            };
            rest = &rest[used..];
        }
        bytes.len() - rest.len()
    }

    fn parse_ground(&mut self, bytes: &[u8]) -> usize {
        let mut params = Params::default();
        let mut rest = bytes;
        while let Some(&byte) = rest.first() {
            if PRINTABLE.contains(&byte) {
                rest = &rest[self.print_leading_ascii(rest)..];
            } else if byte == ESC {
                if let Some(used) = self.select_known_rendition(rest) {
                    rest = &rest[used..];
                } else if let [_, b'[', body @ ..] = rest
                    && let Some((function, used)) = params.read_plain(body)
                {
                    rest = &body[used..];
                    self.control_sequence(function, &params);
                    if self.parser.frame_ended {
                        break;
                    }
                } else {
                    self.parser.begin_sequence();
                    rest = &rest[1..];
                    break;
                }
            } else if let [b'\r', b'\n', after @ ..] = rest {
                self.carriage_return();
                self.line_feed();
                rest = after;
            } else if byte.is_ascii() {
                self.control(byte);
                rest = &rest[1..];
            } else if let used @ 1.. = self.print_leading_characters(rest) {
                rest = &rest[used..];
            } else if let Some((character, used)) = first_character(rest) {
                self.print(character.unwrap_or(char::REPLACEMENT_CHARACTER));
                rest = &rest[used..];
            } else {
                self.parser.state = State::Character;
                self.parser.pending = rest.to_vec();
                return bytes.len();
            }
        }
        bytes.len() - rest.len()
    }

    fn continue_character(&mut self, byte: u8) -> usize {
        let before = self.parser.pending.len();
        self.parser.pending.push(byte);
        let Some((character, used)) = first_character(&self.parser.pending) else { return 1 };
        self.parser.state = State::Ground;
        self.print(character.unwrap_or(char::REPLACEMENT_CHARACTER));
        used - before
    }

    fn continue_sequence(&mut self, byte: u8) -> usize {
        let parser = &mut self.parser;
        let is_first = parser.pending.len() == 1;
        let is_csi = parser.pending.get(1) == Some(&b'[');
        match byte {
            ESC => parser.begin_sequence(),
            CAN | SUB => parser.state = State::Ground,
            ..b' ' => self.control(byte),
            0x7f.. => {}
            _ if is_first && let Some(kind) = StringKind::introduced_by(byte) => {
                parser.state = State::String(ControlString::new(kind));
            }
            _ => {
                let is_last = if is_csi { byte >= b'@' } else { byte >= b'0' && !(is_first && byte == b'[') };
                let fits = parser.pending.len() < MAX_SEQUENCE_BYTES;
                if fits {
                    parser.pending.push(byte);
                }
                if is_last {
                    parser.state = State::Ground;
                }
                if is_last && fits {
                    let sequence = std::mem::take(&mut parser.pending);
                    vte::Parser::new().advance(&mut Dispatch(self), &sequence);
                    self.parser.pending = sequence;
                }
            }
        }
        1
    }
}

pub(super) struct Dispatch<'a>(pub &'a mut Terminal);

impl vte::Perform for Dispatch<'_> {
    fn csi_dispatch(&mut self, params: &vte::Params, intermediates: &[u8], ignore: bool, last: char) {
        let (marker, intermediate) = match *intermediates {
            _ if ignore => return,
            [] => (0, 0),
            [marker @ b'<'..=b'?'] => (marker, 0),
            [marker @ b'<'..=b'?', intermediate] => (marker, intermediate),
            [intermediate] => (0, intermediate),
            _ => return,
        };
        self.0.control_sequence(Function { marker, intermediate, last: last as u8 }, &Params::from_vte(params));
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], ignore: bool, last: u8) {
        if !ignore {
            self.0.escape_sequence(intermediates, last);
        }
    }
}
