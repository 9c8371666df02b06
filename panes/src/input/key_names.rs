//! Keys as people write them: `Ctrl+B`, `ctrl-b`, tmux's `C-b` and `^B`.

use std::fmt;
use std::str::FromStr;

use super::key::{Key, KeyCode, Modifiers, letter_cases, only};
use super::key_codes::{KEYPAD, LAST_F_KEY};

/// The first name of each key is the one shown.
const NAMES: &[(KeyCode, &[&str])] = &[
    (KeyCode::Enter, &["Enter", "Return", "CR"]),
    (KeyCode::Tab, &["Tab"]),
    (KeyCode::Backspace, &["Backspace", "BSpace", "BS"]),
    (KeyCode::Escape, &["Esc", "Escape"]),
    (KeyCode::Char(' '), &["Space"]),
    (KeyCode::Up, &["Up", "ArrowUp"]),
    (KeyCode::Down, &["Down", "ArrowDown"]),
    (KeyCode::Left, &["Left", "ArrowLeft"]),
    (KeyCode::Right, &["Right", "ArrowRight"]),
    (KeyCode::Home, &["Home"]),
    (KeyCode::End, &["End"]),
    (KeyCode::PageUp, &["PageUp", "PgUp", "PPage"]),
    (KeyCode::PageDown, &["PageDown", "PgDn", "NPage"]),
    (KeyCode::Insert, &["Insert", "Ins", "IC"]),
    (KeyCode::Delete, &["Delete", "Del", "DC"]),
    (KeyCode::Begin, &["Begin"]),
    (KeyCode::Menu, &["Menu"]),
    (KeyCode::Keypad('\r'), &["KPEnter"]),
];

const MODIFIER_NAMES: &[(Modifiers, &[&str])] = &[
    (Modifiers::CTRL, &["Ctrl", "Control", "C"]),
    (Modifiers::ALT, &["Alt", "Option", "Opt", "M"]),
    (Modifiers::SHIFT, &["Shift", "S"]),
    (Modifiers::SUPER, &["Super", "Cmd"]),
    (Modifiers::HYPER, &["Hyper"]),
    (Modifiers::META, &["Meta"]),
];

/// A name that is no key's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownKey(pub String);

impl fmt::Display for UnknownKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unknown key {:?}: use one character or a name such as Enter, PageUp, F5, Ctrl+C or M-Left", self.0)
    }
}

impl std::error::Error for UnknownKey {}

impl FromStr for Key {
    type Err = UnknownKey;

    fn from_str(name: &str) -> Result<Self, UnknownKey> {
        let mut rest = if name.trim().is_empty() { name } else { name.trim() };
        let mut modifiers = Modifiers::empty();
        // `Alt+B` names a key cap, while tmux's `M-B` names the character, and so includes Shift.
        let mut names_key_cap = false;
        loop {
            if let Some(after) = rest.strip_prefix('^').filter(|after| !after.is_empty()) {
                modifiers |= Modifiers::CTRL;
                rest = after;
            } else if let Some((word, after)) = rest.split_once(['+', '-'])
                && let Some(modifier) = look_up(MODIFIER_NAMES, word)
            {
                modifiers |= modifier;
                names_key_cap |= word.len() > 1;
                rest = after;
            } else {
                break;
            }
        }
        if rest.eq_ignore_ascii_case("BTab") || rest.eq_ignore_ascii_case("BackTab") {
            return Ok(Self::new(KeyCode::Tab, modifiers | Modifiers::SHIFT));
        }
        let code = match only(rest.chars()) {
            Some(c) if names_key_cap || modifiers.contains(Modifiers::CTRL) => {
                KeyCode::Char(letter_cases(c).map_or(c, |(lower, _)| lower))
            }
            Some(c) => KeyCode::Char(c),
            None => named_code(rest).ok_or_else(|| UnknownKey(name.to_owned()))?,
        };
        Ok(Self::new(code, modifiers))
    }
}

fn named_code(name: &str) -> Option<KeyCode> {
    let lower = name.to_ascii_lowercase();
    let keypad = || only(lower.strip_prefix("kp")?.chars()).filter(|&c| KEYPAD.iter().any(|key| key.0 == c));
    let function = || {
        let digits = lower.strip_prefix('f').filter(|digits| !digits.starts_with('+'))?;
        digits.parse().ok().filter(|number| (1..=LAST_F_KEY).contains(number))
    };
    look_up(NAMES, name).or_else(|| keypad().map(KeyCode::Keypad)).or_else(|| function().map(KeyCode::F))
}

fn look_up<T: Copy>(table: &[(T, &[&str])], word: &str) -> Option<T> {
    table.iter().find(|(_, names)| names.iter().any(|name| name.eq_ignore_ascii_case(word))).map(|entry| entry.0)
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut name = String::new();
        for (_, names) in MODIFIER_NAMES.iter().filter(|entry| self.modifiers.contains(entry.0)) {
            name.extend([names[0], "+"]);
        }
        match (NAMES.iter().find(|entry| entry.0 == self.code), self.code) {
            (Some((_, names)), _) => name += names[0],
            (_, KeyCode::Char(c)) if self.modifiers.is_chord() => name.push(letter_cases(c).map_or(c, |cases| cases.1)),
            (_, KeyCode::Char(c)) => name.push(c),
            (_, KeyCode::F(number)) => name += &format!("F{number}"),
            (_, KeyCode::Keypad(c)) => name += &format!("KP{c}"),
            (_, KeyCode::Functional(number)) => name += &format!("Key{number}"),
            _ => name += "Unknown",
        }
        f.pad(&name)
    }
}
