//! The modes that tau sets on the outer terminal, and the undoing of them.

use serde::{Deserialize, Serialize};
use tau_panes::MouseTracking;

use super::{Outer, Tolerance};

/// Kitty's flags for unambiguous keys and for alternate key codes, which bindings need on any layout.
const OWN_KITTY_FLAGS: u8 = 1 | 4;
const ALL_KITTY_FLAGS: u8 = 31;
/// More than a title bar shows.
const MAX_TITLE_CHARS: usize = 256;

const MOUSE_OFF: &str = "\x1b[?1003l\x1b[?1002l\x1b[?1000l\x1b[?1006l";
/// The alternate screen has a keyboard stack of its own, so popping more than we pushed harms nobody.
const POP_KITTY_FLAGS: &str = "\x1b[<u";
const OTHER_KEYS_OFF: &str = "\x1b[>4m";
const POP_TITLE: &str = "\x1b[23;2t";

/// What the focused pane and the chrome need from the terminal at present.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wanted {
    pub mouse: MouseTracking,
    pub kitty_flags: u8,
    pub application_keypad: bool,
    pub title: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Modes {
    wanted: Wanted,
    keyboard: Keyboard,
    /// Mode 2027 was on before we came, and stays on.
    pub graphemes_found_on: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Keyboard {
    #[default]
    Legacy,
    OtherKeys,
    Kitty(u8),
}

impl Outer {
    pub(super) fn enter(&mut self, out: &mut Vec<u8>) {
        out.extend_from_slice(b"\x1b[?1049h");
        out.extend_from_slice(self.reset().as_bytes());
        if self.tolerance > Tolerance::Console {
            // Popping first takes back the push of an earlier server.
            out.extend_from_slice(POP_TITLE.as_bytes());
            out.extend_from_slice(b"\x1b[22;2t\x1b[?1004h");
        }
        out.extend_from_slice(b"\x1b[?2004h");
        (self.modes.wanted, self.modes.keyboard) = Default::default();
        self.set_keyboard(out);
    }

    /// Turns off the modes that come and go, and whatever a frame that was cut short left open.
    fn reset(&self) -> String {
        let mut reset = String::from("\x1b[m\x1b[r\x1b>");
        if self.tolerance > Tolerance::Console {
            reset += MOUSE_OFF;
        }
        if self.tolerance > Tolerance::Basic {
            reset.extend(["\x1b]8;;\x1b\\\x1b[?69l\x1b[?2026l", POP_KITTY_FLAGS, OTHER_KEYS_OFF]);
        }
        reset
    }

    /// Undoes everything that was or may yet be set on this terminal. Answers to the probe can change it slightly,
    /// so whoever holds a copy should get a new one when [`on_reply`](Self::on_reply) reports a change.
    pub fn restore_sequence(&self) -> String {
        // kitty ends an image that was cut short only at a string terminator.
        let mut restore = String::from(if self.capabilities.kitty_graphics { "\x1b\\" } else { "" }) + &self.reset();
        if self.tolerance > Tolerance::Console {
            // A terminal with no title stack is left with its default title, not ours.
            restore.extend(["\x1b[?1004l\x1b]2;\x07", POP_TITLE]);
        }
        if self.tolerance > Tolerance::Basic {
            restore += "\x1b[?2031l";
            if !self.modes.graphemes_found_on {
                restore += "\x1b[?2027l";
            }
            if self.capabilities.drawing.cursor_shapes {
                restore += "\x1b[0 q";
            }
        }
        if self.capabilities.kitty_graphics {
            restore += super::DELETE_IMAGES;
        }
        // Clearing is for terminals that have no alternate screen.
        restore + "\x1b[?2004l\x1b[?7h\x1b[H\x1b[J\x1b[?1049l\x1b[?25h"
    }

    /// Writes only what differs from the last call.
    pub fn set_modes(&mut self, wanted: &Wanted, out: &mut Vec<u8>) {
        if *wanted == self.modes.wanted {
            return;
        }
        let old = std::mem::replace(&mut self.modes.wanted, wanted.clone());
        if wanted.application_keypad != old.application_keypad {
            out.extend_from_slice(if wanted.application_keypad { b"\x1b=" } else { b"\x1b>" });
        }
        if self.tolerance == Tolerance::Console {
            return;
        }
        let change = match (mouse_mode(old.mouse), mouse_mode(wanted.mouse)) {
            (None, Some(new)) => format!("\x1b[?1006h\x1b[?{new}h"),
            (Some(old), Some(new)) if old != new => format!("\x1b[?{old}l\x1b[?{new}h"),
            (Some(old), None) => format!("\x1b[?{old}l\x1b[?1006l"),
            _ => String::new(),
        };
        out.extend_from_slice(change.as_bytes());
        self.set_keyboard(out);
        if wanted.title != old.title {
            out.extend_from_slice(format!("\x1b]2;{}\x07", self.text(&wanted.title, MAX_TITLE_CHARS)).as_bytes());
        }
    }

    pub(super) fn set_keyboard(&mut self, out: &mut Vec<u8>) {
        let keyboard = match self.tolerance {
            Tolerance::Console | Tolerance::Basic => Keyboard::Legacy,
            _ if !self.capabilities.kitty_keyboard => Keyboard::OtherKeys,
            _ => Keyboard::Kitty((OWN_KITTY_FLAGS | self.modes.wanted.kitty_flags) & ALL_KITTY_FLAGS),
        };
        match std::mem::replace(&mut self.modes.keyboard, keyboard) {
            old if old == keyboard => return,
            Keyboard::Legacy => {}
            Keyboard::OtherKeys => out.extend_from_slice(OTHER_KEYS_OFF.as_bytes()),
            Keyboard::Kitty(_) => out.extend_from_slice(POP_KITTY_FLAGS.as_bytes()),
        }
        match keyboard {
            Keyboard::Legacy => {}
            Keyboard::OtherKeys => out.extend_from_slice(b"\x1b[>4;2m"),
            Keyboard::Kitty(flags) => out.extend_from_slice(format!("\x1b[>{flags}u").as_bytes()),
        }
    }
}

fn mouse_mode(tracking: MouseTracking) -> Option<u16> {
    match tracking {
        MouseTracking::Off => None,
        MouseTracking::Presses | MouseTracking::Clicks => Some(1000),
        MouseTracking::Drags => Some(1002),
        MouseTracking::Motion => Some(1003),
    }
}
