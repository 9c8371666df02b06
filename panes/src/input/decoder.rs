//! The bytes of the outer terminal as keys, mouse reports, pastes and answers, however they were cut up on the way.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::frame::{Doubt, Frame, MAX_SEQUENCE, Token, csi_end, frame, string_end};
use super::key::{Key, KeyCode, KeyEvent, Modifiers};
use super::mouse::MouseEvent;
use super::params::Params;
use super::paste::{PASTE_END, PASTE_START, partial_end};
use super::reply::Reply;
use super::{ESC, key_sequences};

/// Escape interrupts an agent, so nobody may notice this wait.
const ESCAPE_WAIT: Duration = Duration::from_millis(10);
/// For bytes that are more likely an Alt chord than the start of a sequence.
const CHORD_WAIT: Duration = Duration::from_millis(50);
/// For bytes that are more likely the start of something, and yet may be a key. Outlasts one resent TCP segment.
const SPLIT_WAIT: Duration = Duration::from_millis(500);
/// For bytes that are no key. After it they are dropped, so that they cannot swallow later typing.
const SEQUENCE_WAIT: Duration = Duration::from_secs(5);
/// How long after a key was delivered it may still turn out to have been the start of a sequence.
const LATE_REST_WAIT: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    Key(KeyEvent),
    Mouse(MouseEvent),
    Focus(bool),
    PasteStart,
    /// The next bytes of a paste, which may end inside a character.
    Paste(Vec<u8>),
    PasteEnd,
    Reply(Reply),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum State {
    #[default]
    Keys,
    Paste,
    OversizedCsi,
    OversizedString,
}

/// Push what arrives. After each `push` and `expire`, ask for the `timeout`, and call `expire` if that much time
/// passes in silence.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Decoder {
    state: State,
    /// Bytes that are not yet a whole token: at most `MAX_SEQUENCE` and one ESC.
    pending: Vec<u8>,
    /// How much of `pending` was delivered as a key when its wait ran out. It is kept to recognise a late rest.
    delivered: usize,
    expects_replies: bool,
}

impl Decoder {
    pub fn new() -> Self {
        Self::default()
    }

    /// Says whether a query is unanswered. While one is, even a lone ESC waits for the rest of an answer.
    pub fn expect_replies(&mut self, expected: bool) {
        self.expects_replies = expected;
    }

    pub fn push(&mut self, bytes: &[u8], out: &mut Vec<Input>) {
        let mut pending = std::mem::take(&mut self.pending);
        pending.extend_from_slice(bytes);
        let mut rest = pending.as_slice();
        while !rest.is_empty() {
            let Some(used) = self.step(rest, out) else { break };
            rest = &rest[used..];
        }
        self.pending = rest.to_vec();
    }

    pub fn timeout(&self) -> Option<Duration> {
        let pending = self.pending.as_slice();
        Some(match self.state {
            // Ending a stalled paste would type the rest of it as keys, and so run it.
            State::Paste => return None,
            State::OversizedCsi | State::OversizedString => SEQUENCE_WAIT,
            State::Keys if pending.is_empty() => return None,
            State::Keys if pending.len() == self.delivered => LATE_REST_WAIT,
            State::Keys if self.delivered > 0 && pending.len() == self.delivered + 1 => ESCAPE_WAIT,
            State::Keys => match frame(pending) {
                Frame::Unfinished(Doubt::Sequence) => SEQUENCE_WAIT,
                Frame::Unfinished(Doubt::Character) => SPLIT_WAIT,
                Frame::Unfinished(_) if self.expects_replies || pending == b"\x1b[" => SPLIT_WAIT,
                Frame::Unfinished(Doubt::Introducer) => CHORD_WAIT,
                _ => ESCAPE_WAIT,
            },
        })
    }

    /// Settles what was waiting for more bytes.
    pub fn expire(&mut self, out: &mut Vec<Input>) {
        if self.state == State::Paste {
            return;
        }
        let pending = std::mem::take(&mut self.pending);
        let delivered = std::mem::take(&mut self.delivered);
        if std::mem::take(&mut self.state) != State::Keys || pending.len() <= delivered {
            return;
        }
        if delivered > 0 {
            if pending.len() == delivered + 1 {
                self.push(&pending[delivered..], out);
            }
            return;
        }
        match frame(&pending) {
            Frame::Unfinished(Doubt::Sequence) => {}
            Frame::Unfinished(Doubt::Character) => out.push(key_input(KeyCode::Unknown.into(), &pending)),
            Frame::Unfinished(Doubt::Introducer) if pending.len() > 2 => {
                out.push(key_input(Key::alt(pending[1].into()), &pending[..2]));
                self.push(&pending[2..], out);
            }
            Frame::Unfinished(_) => {
                let key = pending.get(1).map_or(KeyCode::Escape.into(), |&byte| Key::alt(byte.into()));
                out.push(key_input(key, &pending));
                self.delivered = pending.len();
                self.pending = pending;
            }
            // An Escape that waited to see whether it was the Alt of the next key.
            _ => {
                out.push(key_input(KeyCode::Escape.into(), &[ESC]));
                self.push(&pending[1..], out);
                if self.pending == [ESC] && !self.expects_replies {
                    self.expire(out);
                }
            }
        }
    }

    /// Takes one token from `bytes` and returns its length, or nothing if more must arrive first.
    fn step(&mut self, bytes: &[u8], out: &mut Vec<Input>) -> Option<usize> {
        match self.state {
            State::Keys if self.delivered > 0 => self.late_rest(bytes, out),
            State::Keys => self.token(bytes, out),
            State::Paste => self.paste(bytes, out),
            State::OversizedCsi | State::OversizedString => {
                let end = if self.state == State::OversizedCsi { csi_end(bytes) } else { string_end(bytes) };
                let Some((_, len)) = end else {
                    return Some(bytes.len() - usize::from(bytes.ends_with(&[ESC]))).filter(|&len| len > 0);
                };
                self.state = State::Keys;
                Some(len)
            }
        }
    }

    fn token(&mut self, bytes: &[u8], out: &mut Vec<Input>) -> Option<usize> {
        if let [ESC, ESC] | [ESC, ESC, b'[' | b'O', ..] = bytes {
            // rxvt and Terminal.app send Alt+Up as ESC and then Up. Before anything else, ESC is the Escape key.
            match frame(&bytes[1..]) {
                Frame::Unfinished(_) => return None,
                Frame::Whole(token @ (Token::Csi | Token::Ss3), len) if !bytes[..=len].contains(&b';') => {
                    if let Some(Input::Key(event)) = self.interpret(token, &bytes[1..=len])
                        && event.number.is_none()
                    {
                        out.push(key_input(
                            Key::new(event.key.code, event.key.modifiers | Modifiers::ALT),
                            &bytes[..=len],
                        ));
                        return Some(len + 1);
                    }
                }
                _ => {}
            }
        }
        match frame(bytes) {
            Frame::Unfinished(_) => None,
            Frame::Oversized => {
                self.state = if bytes[1] == b'[' { State::OversizedCsi } else { State::OversizedString };
                // The last byte may be half of the terminator.
                Some(MAX_SEQUENCE - 1)
            }
            Frame::Whole(token, len) => {
                let input = self.interpret(token, &bytes[..len]);
                if input == Some(Input::PasteStart) {
                    self.state = State::Paste;
                }
                out.extend(input);
                Some(len)
            }
        }
    }

    /// Tells the rest of a sequence from typing after a delivered key: a person's keys arrive one at a time.
    fn late_rest(&mut self, bytes: &[u8], out: &mut Vec<Input>) -> Option<usize> {
        let delivered = self.delivered.min(bytes.len());
        let is_rest = match frame(bytes) {
            Frame::Unfinished(Doubt::Escape | Doubt::Sequence) => return None,
            Frame::Unfinished(Doubt::Introducer) if bytes[1] != b'O' => return None,
            // `[c` and the like are commands in vim.
            Frame::Whole(Token::Csi, 3) => delivered == 1 && bytes[2].is_ascii_uppercase(),
            Frame::Whole(Token::Csi | Token::String, _) | Frame::Oversized => true,
            _ => false,
        };
        self.delivered = 0;
        if is_rest { self.token(bytes, out) } else { Some(delivered) }
    }

    fn paste(&mut self, bytes: &[u8], out: &mut Vec<Input>) -> Option<usize> {
        if bytes.starts_with(PASTE_END) {
            self.state = State::Keys;
            out.push(Input::PasteEnd);
            return Some(PASTE_END.len());
        }
        let len = memchr::memmem::find(bytes, PASTE_END).unwrap_or_else(|| bytes.len() - partial_end(bytes));
        (len > 0).then(|| {
            out.push(Input::Paste(bytes[..len].to_vec()));
            len
        })
    }

    fn interpret(&self, token: Token, raw: &[u8]) -> Option<Input> {
        let params = || Params(str::from_utf8(&raw[2..raw.len() - 1]).unwrap_or(""));
        let last = raw[raw.len() - 1];
        Some(match token {
            Token::Broken => return None,
            Token::Char(c) => key_input(c.into(), raw),
            Token::Alt(c) => key_input(Key::alt(c), raw),
            Token::Invalid => key_input(KeyCode::Unknown.into(), raw),
            Token::Ss3 => key_input(key_sequences::from_ss3(params(), last)?, raw),
            Token::String => Input::Reply(Reply::from_string(raw)),
            Token::Csi => match raw {
                PASTE_START => Input::PasteStart,
                PASTE_END => return None,
                b"\x1b[I" => Input::Focus(true),
                b"\x1b[O" => Input::Focus(false),
                &[ESC, b'[', b'M', code, col, row] => Input::Mouse(MouseEvent::from_x10(code, col, row)?),
                _ if matches!(last, b'M' | b'm') => Input::Mouse(MouseEvent::from_csi(params(), last)?),
                _ => {
                    // A cursor report for the first row looks just like a modified F3.
                    let is_report = self.expects_replies && last == b'R';
                    match key_sequences::from_csi(params(), last).filter(|_| !is_report) {
                        Some(event) => Input::Key(KeyEvent { raw: raw.to_vec(), ..event }),
                        None => Input::Reply(Reply::from_csi(params(), last, raw)),
                    }
                }
            },
        })
    }
}

fn key_input(key: Key, raw: &[u8]) -> Input {
    Input::Key(KeyEvent { raw: raw.to_vec(), ..key.into() })
}
