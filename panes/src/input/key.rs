//! A key as a key map sees it, and all else that a terminal says about one stroke of it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum KeyCode {
    /// A printable character, the space included.
    Char(char),
    Enter,
    Tab,
    Backspace,
    Escape,
    Up,
    Down,
    Left,
    Right,
    Home,
    End,
    PageUp,
    PageDown,
    Insert,
    Delete,
    /// The keypad's 5 without Num Lock.
    Begin,
    Menu,
    /// F1 to F35.
    F(u8),
    /// One of `0-9 . / * - + = ,` on the keypad, or `'\r'` for its Enter.
    Keypad(char),
    /// A lock, media or modifier key, by its number in the kitty protocol.
    Functional(u32),
    /// Bytes that name no key; `KeyEvent::raw` holds them.
    Unknown,
}

bitflags::bitflags! {
    /// The bits are those of the kitty protocol, which extends xterm's.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
    pub struct Modifiers: u8 {
        const SHIFT = 1;
        const ALT = 1 << 1;
        const CTRL = 1 << 2;
        const SUPER = 1 << 3;
        const HYPER = 1 << 4;
        const META = 1 << 5;
    }
}

impl Modifiers {
    /// Whether these make a command of a key that would otherwise type text.
    pub fn is_chord(self) -> bool {
        !self.difference(Self::SHIFT).is_empty()
    }
}

/// Each key has one value, whichever protocol brought it. Shift is part of a typed character (`%`, `A`) and of a
/// symbol in a chord (Alt+`%`). A letter in a chord is lower case, with Shift beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key {
    pub code: KeyCode,
    pub modifiers: Modifiers,
}

impl Key {
    /// Brings a key to its one value. Shift with a symbol is read as on a US keyboard.
    pub fn new(code: KeyCode, mut modifiers: Modifiers) -> Self {
        let KeyCode::Char(mut c) = code else { return Self { code, modifiers } };
        if let Some(control) = Self::from_control(c) {
            return Self { code: control.code, modifiers: modifiers | control.modifiers };
        }
        let cases = letter_cases(c);
        if let Some((lower, _)) = cases.filter(|_| modifiers.is_chord()) {
            if c != lower {
                modifiers.insert(Modifiers::SHIFT);
            }
            c = lower;
        } else if c != ' ' && modifiers.contains(Modifiers::SHIFT) {
            modifiers.remove(Modifiers::SHIFT);
            c = with_shift(c);
        }
        Self { code: KeyCode::Char(c), modifiers }
    }

    pub fn ctrl(c: char) -> Self {
        Self::new(KeyCode::Char(c), Modifiers::CTRL)
    }

    pub fn alt(c: char) -> Self {
        Self::new(KeyCode::Char(c), Modifiers::ALT)
    }

    /// The character that this key types, unless it is a chord or types nothing.
    pub fn typed(self) -> Option<char> {
        match self.code {
            KeyCode::Char(c) | KeyCode::Keypad(c) if c != '\r' && !self.modifiers.is_chord() => Some(c),
            _ => None,
        }
    }

    /// Whether this is Shift, Ctrl, a lock or the like, pressed by itself.
    pub fn is_modifier(self) -> bool {
        matches!(self.code, KeyCode::Functional(57358..=57360 | 57441..=57454))
    }

    fn from_control(c: char) -> Option<Self> {
        let (code, modifiers) = match c {
            '\r' => (KeyCode::Enter, Modifiers::empty()),
            '\t' => (KeyCode::Tab, Modifiers::empty()),
            '\x1b' => (KeyCode::Escape, Modifiers::empty()),
            '\x7f' => (KeyCode::Backspace, Modifiers::empty()),
            '\0' => (KeyCode::Char(' '), Modifiers::CTRL),
            '\x01'..='\x1f' => (KeyCode::Char(char::from(c as u8 | 0x40).to_ascii_lowercase()), Modifiers::CTRL),
            _ => return None,
        };
        Some(Self { code, modifiers })
    }
}

impl From<KeyCode> for Key {
    fn from(code: KeyCode) -> Self {
        Self::new(code, Modifiers::empty())
    }
}

impl From<char> for Key {
    fn from(c: char) -> Self {
        KeyCode::Char(c).into()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum KeyKind {
    #[default]
    Press,
    Repeat,
    Release,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyEvent {
    pub key: Key,
    pub kind: KeyKind,
    /// The kitty protocol's number for the key, which tells the unshifted character and keypad keys apart.
    pub number: Option<u32>,
    /// What the key types with Shift. Known only while Shift is down.
    pub shifted: Option<char>,
    /// The key at the same place on a US keyboard.
    pub base: Option<char>,
    /// The kitty protocol's modifier bits as they came, with the locks and the Shift that `key` leaves out.
    pub held: u8,
    /// The text that the terminal sent along.
    pub text: Option<String>,
    /// The bytes that arrived. Empty for a key that no terminal sent.
    pub raw: Vec<u8>,
}

impl From<Key> for KeyEvent {
    fn from(key: Key) -> Self {
        Self {
            key,
            kind: KeyKind::Press,
            number: None,
            shifted: None,
            base: None,
            held: 0,
            text: None,
            raw: Vec::new(),
        }
    }
}

const US_PLAIN: &str = "`1234567890-=[]\\;',./";
const US_SHIFTED: &str = "~!@#$%^&*()_+{}|:\"<>?";

/// The lower and upper case of a letter that has exactly one of each.
pub(super) fn letter_cases(c: char) -> Option<(char, char)> {
    let lower = only(c.to_lowercase())?;
    let upper = only(lower.to_uppercase())?;
    (lower != upper && (c == lower || c == upper) && only(upper.to_lowercase()) == Some(lower))
        .then_some((lower, upper))
}

pub(super) fn only(mut chars: impl Iterator<Item = char>) -> Option<char> {
    chars.next().filter(|_| chars.next().is_none())
}

pub(super) fn with_shift(c: char) -> char {
    letter_cases(c).map_or_else(|| translate(c, US_PLAIN, US_SHIFTED), |(_, upper)| upper)
}

pub(super) fn without_shift(c: char) -> char {
    letter_cases(c).map_or_else(|| translate(c, US_SHIFTED, US_PLAIN), |(lower, _)| lower)
}

fn translate(c: char, from: &str, to: &str) -> char {
    from.find(c).map_or(c, |index| char::from(to.as_bytes()[index]))
}
