//! Reading the CSI and SS3 sequences that terminals send for keys.

use super::key::{Key, KeyCode, KeyEvent, KeyKind, Modifiers, letter_cases, only};
use super::key_codes::{KEYPAD, LETTERS, TILDES, code_of, from_kitty_number};
use super::params::Params;

const CAPS_LOCK: u8 = 1 << 6;

/// Where the Latin alphabets end. A chord with a later character is looked up by its place on the keyboard.
const LAST_LATIN: char = '\u{24f}';

pub fn from_csi(params: Params, last: u8) -> Option<KeyEvent> {
    if params.0 == "[" {
        // The Linux console.
        return matches!(last, b'A'..=b'E').then(|| Key::from(KeyCode::F(last - b'A' + 1)).into());
    }
    if !params.is_plain() {
        return None;
    }
    let held = held_bits(params.get(1));
    let modifiers = Modifiers::from_bits_truncate(held);
    let kind = match params.part(1, 1) {
        Some(2) => KeyKind::Repeat,
        Some(3) => KeyKind::Release,
        _ => KeyKind::Press,
    };
    let tilde = || code_of(TILDES, params.get(0)?);
    let key = match last {
        b'u' => return Some(KeyEvent { kind, ..from_kitty(params, held)? }),
        b'~' if params.get(0) == Some(27) => produced(from_kitty_number(params.get(2)?)?, modifiers),
        b'~' => Key::new(tilde().unwrap_or(KeyCode::Unknown), modifiers),
        b'Z' => Key::new(KeyCode::Tab, modifiers | Modifiers::SHIFT),
        // rxvt has these four ways to show a modifier.
        b'$' => Key::new(tilde()?, Modifiers::SHIFT),
        b'^' => Key::new(tilde()?, Modifiers::CTRL),
        b'@' => Key::new(tilde()?, Modifiers::CTRL | Modifiers::SHIFT),
        b'a'..=b'd' if params.0.is_empty() => Key::new(code_of(LETTERS, last.to_ascii_uppercase())?, Modifiers::SHIFT),
        _ if params.get(0).unwrap_or(1) == 1 => Key::new(code_of(LETTERS, last)?, modifiers),
        _ => return None,
    };
    Some(KeyEvent { kind, held, ..key.into() })
}

pub fn from_ss3(params: Params, last: u8) -> Option<Key> {
    let modifiers = Modifiers::from_bits_truncate(held_bits(params.get(1).or(params.get(0))));
    if matches!(last, b'a'..=b'd') {
        return Some(Key::new(code_of(LETTERS, last.to_ascii_uppercase())?, Modifiers::CTRL));
    }
    let code = code_of(LETTERS, last).or_else(|| code_of(KEYPAD, last).map(KeyCode::Keypad))?;
    Some(Key::new(code, modifiers))
}

fn held_bits(param: Option<u32>) -> u8 {
    param.unwrap_or(1).saturating_sub(1) as u8
}

/// The key for a character to which the user's own layout has already applied Shift.
fn produced(code: KeyCode, mut modifiers: Modifiers) -> Key {
    match code {
        KeyCode::Char('\x08') => return Key::new(KeyCode::Backspace, modifiers),
        KeyCode::Char(c) => match letter_cases(c) {
            // A capital without Shift comes from Caps Lock, which changes no chord.
            Some((lower, _)) if modifiers.is_chord() => return Key::new(KeyCode::Char(lower), modifiers),
            None if c > ' ' && c != '\x7f' => modifiers.remove(Modifiers::SHIFT),
            _ => {}
        },
        _ => {}
    }
    Key::new(code, modifiers)
}

fn from_kitty(params: Params, held: u8) -> Option<KeyEvent> {
    let number = params.get(0)?;
    let modifiers = Modifiers::from_bits_truncate(held);
    let alternate = |part| params.part(0, part).and_then(char::from_u32).filter(|c| !c.is_control());
    let shifted = alternate(1).filter(|_| modifiers.contains(Modifiers::SHIFT));
    let base = alternate(2);
    let text: String = params.parts(2).filter_map(char::from_u32).filter(|c| !c.is_control()).collect();
    let key = match from_kitty_number(number)? {
        // Text that came from no key, as from an input method.
        KeyCode::Char('\0') if !text.is_empty() => only(text.chars()).map_or(KeyCode::Unknown.into(), Key::from),
        KeyCode::Char(c) if c > ' ' && c != '\x7f' => {
            let typed = only(text.chars()).filter(|_| !modifiers.is_chord());
            match (typed, base, shifted) {
                (Some(typed), ..) => typed.into(),
                (_, Some(base), _) if modifiers.is_chord() && c > LAST_LATIN => {
                    Key::new(KeyCode::Char(base), modifiers)
                }
                _ if held & CAPS_LOCK != 0 && !modifiers.is_chord() && letter_cases(c).is_some() => {
                    Key::new(KeyCode::Char(c), modifiers ^ Modifiers::SHIFT)
                }
                (_, _, Some(shifted)) => produced(KeyCode::Char(shifted), modifiers),
                _ => Key::new(KeyCode::Char(c), modifiers),
            }
        }
        code => produced(code, modifiers),
    };
    let text = (!text.is_empty()).then_some(text);
    Some(KeyEvent { number: Some(number), shifted, base, held, text, ..key.into() })
}
