//! The modes by which a program chooses how its input is encoded.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct InputModes {
    pub application_cursor: bool,
    pub application_keypad: bool,
    /// LNM: Enter sends CR LF.
    pub newline: bool,
    pub bracketed_paste: bool,
    pub focus_reports: bool,
    /// The top of the active screen's kitty keyboard stack.
    pub kitty_flags: u8,
    /// xterm's modifyOtherKeys level, 0 to 2.
    pub modify_other_keys: u8,
    pub mouse_tracking: MouseTracking,
    pub mouse_encoding: MouseEncoding,
    /// Mode 1007: the wheel sends arrow keys on the alternate screen.
    pub alternate_scroll: bool,
}

/// Modes 9, 1000, 1002 and 1003, each reporting more than the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum MouseTracking {
    #[default]
    Off,
    Presses,
    Clicks,
    Drags,
    Motion,
}

/// No mode, or modes 1005, 1006, 1015 and 1016.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum MouseEncoding {
    #[default]
    X10,
    Utf8,
    Sgr,
    Urxvt,
    SgrPixels,
}
