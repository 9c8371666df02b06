//! Keys as xterm sends them, with and without modifyOtherKeys, and the choice between that and the kitty protocol.

use std::fmt;
use std::io::Write;

use super::key::{Key, KeyCode, KeyEvent, KeyKind, Modifiers, with_shift};
use super::key_codes::{KEYPAD, LETTERS, TILDES, kitty_number, sequence_of};
use super::{ESC, kitty};
use crate::InputModes;

/// Appends the bytes that a pane in these modes expects for `event`, if any.
pub fn encode_key(event: &KeyEvent, modes: &InputModes, out: &mut Vec<u8>) {
    // Each of these bytes comes from several keys. Naming one would be a guess, and the program may know better.
    let is_ambiguous = matches!(event.raw[..], [0x08 | 0x1e | 0x1f]);
    if is_ambiguous || event.key.code == KeyCode::Unknown && event.text.is_none() {
        if event.kind != KeyKind::Release {
            out.extend_from_slice(&event.raw);
        }
    } else if !kitty::encode(event, modes.kitty_flags, out) && event.kind != KeyKind::Release {
        match event.text.as_ref().filter(|_| event.key.code == KeyCode::Unknown || event.key.modifiers.is_empty()) {
            Some(text) => out.extend_from_slice(text.as_bytes()),
            None => xterm(event.key, modes, out),
        }
    }
}

/// Reports a change of focus if the pane asked, and says whether it did.
pub fn encode_focus(focused: bool, modes: &InputModes, out: &mut Vec<u8>) -> bool {
    if modes.focus_reports {
        out.extend_from_slice(if focused { b"\x1b[I" } else { b"\x1b[O" });
    }
    modes.focus_reports
}

pub(super) fn put(out: &mut Vec<u8>, text: fmt::Arguments) {
    out.write_fmt(text).expect("a vector takes any write");
}

fn xterm(Key { code, modifiers }: Key, modes: &InputModes, out: &mut Vec<u8>) {
    // xterm has one bit for all modifiers beyond Shift, Alt and Ctrl.
    let bits = modifiers.bits() & 0b111 | u8::from(has_rare_modifier(modifiers)) << 3;
    let param = bits + 1;
    if let KeyCode::Keypad(c) = code {
        match sequence_of(KEYPAD, c).filter(|_| modes.application_keypad && bits == 0) {
            Some(letter) => out.extend_from_slice(&[ESC, b'O', letter]),
            None => xterm(Key::new(KeyCode::Char(c), modifiers), modes, out),
        }
    } else if let KeyCode::F(number @ 13..) = code {
        // In xterm's terminfo entry, F13 is Shift+F1 and F25 is Ctrl+F1.
        let extra = if number <= 24 { Modifiers::SHIFT } else { Modifiers::CTRL };
        xterm(Key::new(KeyCode::F((number - 1) % 12 + 1), modifiers | extra), modes, out);
    } else if let Some(letter) = sequence_of(LETTERS, code) {
        match bits {
            0 if modes.application_cursor || matches!(code, KeyCode::F(_)) => {
                out.extend_from_slice(&[ESC, b'O', letter]);
            }
            0 => out.extend_from_slice(&[ESC, b'[', letter]),
            _ => put(out, format_args!("\x1b[1;{param}{}", char::from(letter))),
        }
    } else if let Some(number) = sequence_of(TILDES, code) {
        match bits {
            0 => put(out, format_args!("\x1b[{number}~")),
            _ => put(out, format_args!("\x1b[{number};{param}~")),
        }
    } else if let Some(c) = character(code, modifiers) {
        if is_other_key(code, modifiers, modes.modify_other_keys) {
            put(out, format_args!("\x1b[27;{param};{}~", u32::from(c)));
        } else if !has_rare_modifier(modifiers) {
            // With one, the key is a shortcut that missed, such as Cmd+C, and is not to be typed.
            plain(c, modifiers, modes, out);
        }
    }
}

fn has_rare_modifier(modifiers: Modifiers) -> bool {
    modifiers.intersects(Modifiers::SUPER | Modifiers::HYPER | Modifiers::META)
}

fn character(code: KeyCode, modifiers: Modifiers) -> Option<char> {
    match code {
        KeyCode::Char(c) if modifiers.contains(Modifiers::SHIFT) => Some(with_shift(c)),
        KeyCode::Functional(_) => None,
        _ => char::from_u32(kitty_number(code)?),
    }
}

/// Whether modifyOtherKeys spells the key out. Level 1 leaves alone the chords that have a well-known form.
fn is_other_key(code: KeyCode, modifiers: Modifiers, level: u8) -> bool {
    if level == 0 || modifiers.is_empty() || (code, modifiers) == (KeyCode::Tab, Modifiers::SHIFT) {
        return false;
    }
    level > 1
        || match code {
            KeyCode::Enter | KeyCode::Tab => modifiers != Modifiers::ALT,
            KeyCode::Char(c) => modifiers.contains(Modifiers::CTRL) && control_byte(c).is_none(),
            _ => false,
        }
}

fn plain(c: char, modifiers: Modifiers, modes: &InputModes, out: &mut Vec<u8>) {
    if modifiers.contains(Modifiers::ALT) {
        out.push(ESC);
    }
    match (c, control_byte(c).filter(|_| modifiers.contains(Modifiers::CTRL))) {
        ('\t', _) if modifiers.contains(Modifiers::SHIFT) => out.extend_from_slice(b"\x1b[Z"),
        ('\r', _) if modes.newline => out.extend_from_slice(b"\r\n"),
        (_, Some(byte)) => out.push(byte),
        _ => out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
    }
}

fn control_byte(c: char) -> Option<u8> {
    Some(match c {
        ' ' | '2' => 0,
        '@'..='~' => c as u8 & 0x1f,
        '3'..='7' => c as u8 - b'3' + ESC,
        '/' | '-' => 0x1f,
        '8' | '?' => 0x7f,
        '\x7f' => 0x08,
        _ => return None,
    })
}
