//! Where each key or sequence from the outer terminal ends. What it means is for others to say.

use super::ESC;
use crate::utf8::first_character;

/// Far above any key or answer that tau asks for. A longer sequence is dropped.
pub const MAX_SEQUENCE: usize = 4096;

const BEL: u8 = 0x07;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frame {
    Whole(Token, usize),
    Unfinished(Doubt),
    /// A CSI sequence or a string that runs on past `MAX_SEQUENCE`.
    Oversized,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Char(char),
    /// ESC and a character.
    Alt(char),
    /// Bytes that are not UTF-8.
    Invalid,
    Csi,
    Ss3,
    /// OSC, DCS or APC, with its terminator.
    String,
    /// The start of a sequence that something else cut off.
    Broken,
}

/// What unfinished bytes may turn out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The Escape key, or the start of anything.
    Escape,
    /// An Alt chord, or the start of a sequence.
    Introducer,
    /// Part of a character, or text in another encoding.
    Character,
    /// Only ever part of a sequence.
    Sequence,
}

/// Finds the first token of `bytes`, which is not empty.
pub fn frame(bytes: &[u8]) -> Frame {
    let bytes = &bytes[..bytes.len().min(MAX_SEQUENCE)];
    let frame = match *bytes {
        [ESC] => Frame::Unfinished(Doubt::Escape),
        [ESC, ESC, ..] => Frame::Whole(Token::Char('\x1b'), 1),
        [ESC, b'[' | b'O' | b']' | b'P' | b'_'] => Frame::Unfinished(Doubt::Introducer),
        [ESC, b'[', ..] => csi(bytes),
        [ESC, b'O', ..] => ss3(bytes),
        [ESC, b']' | b'P' | b'_', ..] => string(bytes),
        [ESC, ..] => match character(&bytes[1..]) {
            Frame::Whole(Token::Char(c), len) => Frame::Whole(Token::Alt(c), len + 1),
            Frame::Whole(..) => Frame::Whole(Token::Char('\x1b'), 1),
            unfinished => unfinished,
        },
        _ => character(bytes),
    };
    if matches!(frame, Frame::Unfinished(_)) && bytes.len() == MAX_SEQUENCE { Frame::Oversized } else { frame }
}

fn character(bytes: &[u8]) -> Frame {
    match first_character(bytes) {
        Some((character, len)) => Frame::Whole(character.map_or(Token::Invalid, Token::Char), len),
        None => Frame::Unfinished(Doubt::Character),
    }
}

/// The introducer was an Alt chord after all.
fn alt_chord(bytes: &[u8]) -> Frame {
    Frame::Whole(Token::Alt(bytes[1].into()), 2)
}

fn csi(bytes: &[u8]) -> Frame {
    let fixed =
        |len| if bytes.len() >= len { Frame::Whole(Token::Csi, len) } else { Frame::Unfinished(Doubt::Sequence) };
    match bytes[2..] {
        // An X10 mouse report carries three raw bytes.
        [b'M', ..] => return fixed(6),
        // F1 to F5 on the Linux console.
        [b'['] | [b'[', b'A'..=b'E', ..] => return fixed(4),
        [b'A'..=b'F' | b'H' | b'I' | b'O'..=b'S' | b'Z' | b'a'..=b'd', ..] => return fixed(3),
        [b'0'..=b'9' | b';'..=b'?', ..] => {}
        _ => return alt_chord(bytes),
    }
    let digits = bytes[2..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    if digits > 0 && bytes.get(2 + digits) == Some(&b'$') {
        // rxvt ends shifted keys with what is otherwise an intermediate byte.
        return fixed(3 + digits);
    }
    match csi_end(&bytes[2..]) {
        Some((token, len)) => Frame::Whole(token, 2 + len),
        None => Frame::Unfinished(Doubt::Sequence),
    }
}

/// How the rest of a CSI sequence ends, and after how many bytes.
pub fn csi_end(rest: &[u8]) -> Option<(Token, usize)> {
    let end = rest.iter().position(|byte| !matches!(byte, 0x20..=0x3f))?;
    Some(if matches!(rest[end], 0x40..=0x7e) { (Token::Csi, end + 1) } else { (Token::Broken, end) })
}

fn ss3(bytes: &[u8]) -> Frame {
    // Older terminals put a modifier here, `1;16` at the longest.
    let end = 2 + bytes[2..].iter().take(4).take_while(|byte| matches!(byte, b'0'..=b'9' | b';')).count();
    match bytes.get(end) {
        None => Frame::Unfinished(Doubt::Introducer),
        Some(b'A'..=b'F' | b'H' | b'M' | b'P'..=b'S' | b'X' | b'a'..=b'd' | b'j'..=b'y') => {
            Frame::Whole(Token::Ss3, end + 1)
        }
        Some(_) => alt_chord(bytes),
    }
}

fn string(bytes: &[u8]) -> Frame {
    // Terminals open their answers in few ways, and Alt chords followed by typing hardly ever look like them.
    let is_answer = matches!(
        bytes[1..],
        [b']', b'0'..=b'9']
            | [b']', b'0'..=b'9', b'0'..=b'9' | b';' | BEL | ESC, ..]
            | [b'P', b'0'..=b'9' | b'>' | b'!']
            | [b'P', b'0'..=b'9' | b'>' | b'!', b'0'..=b'9' | b';' | b'|' | b'$' | b'+' | b'!', ..]
            | [b'_', b'G']
            | [b'_', b'G', b';' | b'a'..=b'z' | b'I', ..]
    );
    if !is_answer {
        return alt_chord(bytes);
    }
    match string_end(&bytes[2..]) {
        Some((token, len)) => Frame::Whole(token, 2 + len),
        None => Frame::Unfinished(Doubt::Sequence),
    }
}

/// How the rest of a string ends, and after how many bytes. No answer holds a control character, so one cuts the
/// string off: Enter and Ctrl+C get through even if the terminator was lost.
pub fn string_end(rest: &[u8]) -> Option<(Token, usize)> {
    let end = rest.iter().position(|&byte| byte < 0x20)?;
    match rest[end..] {
        [BEL, ..] => Some((Token::String, end + 1)),
        [ESC, b'\\', ..] => Some((Token::String, end + 2)),
        [ESC] => None,
        _ => Some((Token::Broken, end)),
    }
}
