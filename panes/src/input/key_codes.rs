//! The letters and numbers that stand for keys in escape sequences, in tables that serve both directions.

use super::key::KeyCode::{self, *};

/// The kitty protocol numbers no more.
pub const LAST_F_KEY: u8 = 35;

/// `CSI 1 ; modifiers LETTER`, or `SS3 LETTER`.
pub const LETTERS: &[(KeyCode, u8)] = &[
    (Up, b'A'),
    (Down, b'B'),
    (Right, b'C'),
    (Left, b'D'),
    (Begin, b'E'),
    (End, b'F'),
    (Home, b'H'),
    (F(1), b'P'),
    (F(2), b'Q'),
    (F(3), b'R'),
    (F(4), b'S'),
];

/// `CSI NUMBER ; modifiers ~`. Keys that also have a letter come this way from rxvt, screen and the Linux console.
pub const TILDES: &[(KeyCode, u32)] = &[
    (Home, 1),
    (Insert, 2),
    (Delete, 3),
    (End, 4),
    (PageUp, 5),
    (PageDown, 6),
    (Home, 7),
    (End, 8),
    (F(1), 11),
    (F(2), 12),
    (F(3), 13),
    (F(4), 14),
    (F(5), 15),
    (F(6), 17),
    (F(7), 18),
    (F(8), 19),
    (F(9), 20),
    (F(10), 21),
    (F(11), 23),
    (F(12), 24),
    (F(13), 25),
    (F(14), 26),
    (F(15), 28),
    (Menu, 29),
    (F(17), 31),
    (F(18), 32),
    (F(19), 33),
    (F(20), 34),
    (Begin, 57427),
];

/// Each keypad key's character and its SS3 letter, in the order of their kitty numbers.
pub const KEYPAD: &[(char, u8)] = &[
    ('0', b'p'),
    ('1', b'q'),
    ('2', b'r'),
    ('3', b's'),
    ('4', b't'),
    ('5', b'u'),
    ('6', b'v'),
    ('7', b'w'),
    ('8', b'x'),
    ('9', b'y'),
    ('.', b'n'),
    ('/', b'o'),
    ('*', b'j'),
    ('-', b'm'),
    ('+', b'k'),
    ('\r', b'M'),
    ('=', b'X'),
    (',', b'l'),
];

/// The keypad without Num Lock, in the order of its kitty numbers.
const KEYPAD_NAVIGATION: &[KeyCode] = &[Left, Right, Up, Down, PageUp, PageDown, Home, End, Insert, Delete, Begin];

const KITTY_MENU: u32 = 57363;
const KITTY_F13: u32 = 57376;
const KITTY_KEYPAD: u32 = 57399;
const KITTY_KEYPAD_NAVIGATION: u32 = 57417;
pub const KITTY_BEGIN: u32 = 57427;

pub fn code_of<T: PartialEq<T> + Copy, K: Copy>(table: &[(K, T)], wanted: T) -> Option<K> {
    table.iter().find(|entry| entry.1 == wanted).map(|entry| entry.0)
}

pub fn sequence_of<T: Copy, K: PartialEq<K> + Copy>(table: &[(K, T)], wanted: K) -> Option<T> {
    table.iter().find(|entry| entry.0 == wanted).map(|entry| entry.1)
}

pub fn is_kitty_keypad(number: u32) -> bool {
    (KITTY_KEYPAD..=KITTY_BEGIN).contains(&number)
}

/// Keypad keys read as their twins on the main block, as they do on a terminal without the kitty protocol.
pub fn from_kitty_number(number: u32) -> Option<KeyCode> {
    Some(match number {
        KITTY_MENU => Menu,
        KITTY_F13..KITTY_KEYPAD => F(13 + (number - KITTY_F13) as u8),
        KITTY_KEYPAD..KITTY_KEYPAD_NAVIGATION => Char(KEYPAD[(number - KITTY_KEYPAD) as usize].0),
        KITTY_KEYPAD_NAVIGATION..=KITTY_BEGIN => KEYPAD_NAVIGATION[(number - KITTY_KEYPAD_NAVIGATION) as usize],
        0xe000..=0xf8ff => Functional(number),
        _ => Char(char::from_u32(number)?),
    })
}

/// The number of a key that is sent as `CSI NUMBER u`.
pub fn kitty_number(code: KeyCode) -> Option<u32> {
    Some(match code {
        Char(c) => c.into(),
        Enter => 13,
        Tab => 9,
        Escape => 27,
        Backspace => 127,
        Menu => KITTY_MENU,
        F(number @ 13..=LAST_F_KEY) => KITTY_F13 + u32::from(number - 13),
        Keypad(c) => KITTY_KEYPAD + KEYPAD.iter().position(|key| key.0 == c)? as u32,
        Functional(number) => number,
        _ => return None,
    })
}
