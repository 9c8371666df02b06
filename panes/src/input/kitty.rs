//! Keys in the kitty keyboard protocol, under any of its five flags.

use super::encode::put;
use super::key::{Key, KeyCode, KeyEvent, KeyKind, Modifiers, with_shift, without_shift};
use super::key_codes::{KITTY_BEGIN, LETTERS, TILDES, is_kitty_keypad, kitty_number, sequence_of};

const DISAMBIGUATE: u8 = 1;
const EVENT_KINDS: u8 = 1 << 1;
const ALTERNATE_KEYS: u8 = 1 << 2;
const ALL_KEYS: u8 = 1 << 3;
const TEXT: u8 = 1 << 4;

/// Appends the key's sequence and returns true, or returns false where the flags leave the key as xterm sends it.
pub fn encode(event: &KeyEvent, flags: u8, out: &mut Vec<u8>) -> bool {
    let has = |flag: u8| flags & flag != 0;
    if !has(DISAMBIGUATE | EVENT_KINDS | ALL_KEYS) || event.kind == KeyKind::Release && !has(EVENT_KINDS) {
        return false;
    }
    let Key { code, modifiers } = event.key;
    let kind = if has(EVENT_KINDS) { event.kind } else { KeyKind::Press };
    let text = match kind {
        KeyKind::Release => None,
        _ => event.text.clone().or_else(|| event.key.typed().map(String::from)),
    };
    let keypad = event.number.filter(|&number| is_kitty_keypad(number) && has(DISAMBIGUATE | ALL_KEYS));
    if !has(ALL_KEYS) {
        if let Some(text) = &text {
            out.extend_from_slice(text.as_bytes());
            return true;
        }
        let is_control = matches!(code, KeyCode::Enter | KeyCode::Tab | KeyCode::Backspace);
        // These three stay as they were, so that `reset` can be typed after a program crashed.
        let stays = is_control && (modifiers.is_empty() || kind == KeyKind::Release) && keypad.is_none();
        let is_old_form = matches!(code, KeyCode::Char(_) | KeyCode::Escape) && kind == KeyKind::Press;
        if stays || event.key.is_modifier() || is_old_form && !has(DISAMBIGUATE) {
            return false;
        }
    }

    let mut held = event.held | modifiers.bits();
    let mut shifted = event.shifted;
    let (number, last) = match (keypad, code) {
        (Some(KITTY_BEGIN), _) => (1, b'E'),
        (Some(number), _) => (number, b'u'),
        (_, KeyCode::Char(c)) => {
            // Only a terminal that speaks this protocol tells which key made a character. Others get the US layout.
            let number = event.number.filter(|&number| !is_kitty_keypad(number)).map_or(without_shift(c), |number| {
                let key = char::from_u32(number).unwrap_or(c);
                if key.is_uppercase() { without_shift(key) } else { key }
            });
            if event.number.is_none() && number != c {
                held |= Modifiers::SHIFT.bits();
            }
            if held & Modifiers::SHIFT.bits() != 0 {
                shifted = shifted.or(Some(with_shift(number)).filter(|&shifted| shifted != number));
            }
            (number.into(), b'u')
        }
        (_, KeyCode::Unknown) => (0, b'u'),
        // `CSI R` would read as a cursor report.
        (_, KeyCode::F(3)) => (13, b'~'),
        _ => {
            let letter = || sequence_of(LETTERS, code).map(|letter| (1, letter));
            let tilde = || sequence_of(TILDES, code).map(|number| (number, b'~'));
            let Some(form) = kitty_number(code).map(|number| (number, b'u')).or_else(letter).or_else(tilde) else {
                return false;
            };
            form
        }
    };

    let digits = |c: char| u32::from(c).to_string();
    let key_field = match (has(ALTERNATE_KEYS) && last == b'u', shifted.map(digits), event.base.map(digits)) {
        (true, shifted, Some(base)) => format!("{number}:{}:{base}", shifted.unwrap_or_default()),
        (true, Some(shifted), None) => format!("{number}:{shifted}"),
        _ => number.to_string(),
    };
    let param = u16::from(held) + 1;
    let modifier_field = match kind {
        KeyKind::Press if held == 0 => String::new(),
        KeyKind::Press => param.to_string(),
        KeyKind::Repeat => format!("{param}:2"),
        KeyKind::Release => format!("{param}:3"),
    };
    let text_field = text.filter(|_| has(TEXT)).unwrap_or_default().chars().map(digits).collect::<Vec<_>>().join(":");
    let fields = [key_field, modifier_field, text_field].join(";");
    let fields = fields.trim_end_matches(';');
    put(out, format_args!("\x1b[{}{}", if fields == "1" { "" } else { fields }, char::from(last)));
    true
}
