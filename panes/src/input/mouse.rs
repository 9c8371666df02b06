//! Mouse events, and the five ways in which terminals report them.

use serde::{Deserialize, Serialize};

use super::encode::put;
use super::key::Modifiers;
use super::key_codes::{code_of, sequence_of};
use super::params::Params;
use crate::{InputModes, MouseEncoding, MouseTracking};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum MouseKind {
    Press,
    Release,
    Drag,
    Move,
    Wheel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum MouseButton {
    Left,
    Middle,
    Right,
    /// For a move, and for a release in the old encodings, which do not say what was released.
    None,
    WheelUp,
    WheelDown,
    WheelLeft,
    WheelRight,
    Back,
    Forward,
    Tenth,
    Eleventh,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MouseEvent {
    pub kind: MouseKind,
    pub button: MouseButton,
    /// Counts from 0, as does `row`.
    pub col: u16,
    pub row: u16,
    pub modifiers: Modifiers,
}

const BUTTONS: &[(MouseButton, u32)] = &[
    (MouseButton::Left, 0),
    (MouseButton::Middle, 1),
    (MouseButton::Right, 2),
    (MouseButton::None, NO_BUTTON),
    (MouseButton::WheelUp, 64),
    (MouseButton::WheelDown, 65),
    (MouseButton::WheelLeft, 66),
    (MouseButton::WheelRight, 67),
    (MouseButton::Back, 128),
    (MouseButton::Forward, 129),
    (MouseButton::Tenth, 130),
    (MouseButton::Eleventh, 131),
];
const NO_BUTTON: u32 = 3;
const MODIFIER_SHIFT: u32 = 2;
const MODIFIER_BITS: u32 = 0b111 << MODIFIER_SHIFT;
const MOTION: u32 = 32;
const WHEEL: u32 = 64;
/// The old encodings add this to every number to make it printable.
const OFFSET: u32 = 32;
/// Mode 1005 stops at two-byte characters.
const MAX_UTF8_VALUE: u32 = 0x7ff;

impl MouseEvent {
    pub(super) fn from_x10(code: u8, col: u8, row: u8) -> Option<Self> {
        // xterm sends 0 for a position that does not fit.
        let position = |byte: u8| u32::from(byte.wrapping_sub(OFFSET as u8));
        Self::from_report(u32::from(code).checked_sub(OFFSET)?, position(col), position(row), false)
    }

    pub(super) fn from_csi(params: Params, last: u8) -> Option<Self> {
        let (params, offset) = params.0.strip_prefix('<').map_or((params, OFFSET), |sgr| (Params(sgr), 0));
        Self::from_report(params.get(0)?.checked_sub(offset)?, params.get(1)?, params.get(2)?, last == b'm')
    }

    fn from_report(code: u32, col: u32, row: u32, released: bool) -> Option<Self> {
        let button = code_of(BUTTONS, code & !(MODIFIER_BITS | MOTION))?;
        let kind = match (button == MouseButton::None, code & MOTION != 0) {
            _ if code & WHEEL != 0 && released => return None,
            _ if code & WHEEL != 0 => MouseKind::Wheel,
            (true, true) => MouseKind::Move,
            _ if released => MouseKind::Release,
            (true, false) => MouseKind::Release,
            (false, true) => MouseKind::Drag,
            (false, false) => MouseKind::Press,
        };
        let cell = |position: u32| u16::try_from(position.saturating_sub(1)).unwrap_or(u16::MAX);
        let modifiers = Modifiers::from_bits_truncate(((code & MODIFIER_BITS) >> MODIFIER_SHIFT) as u8);
        Some(Self { kind, button, col: cell(col), row: cell(row), modifiers })
    }
}

/// Reports `event` if the pane tracks its kind and its encoding can hold the position, and says whether it did.
/// `cell_pixels` is a cell's width and height.
pub fn encode_mouse(event: &MouseEvent, modes: &InputModes, cell_pixels: (u16, u16), out: &mut Vec<u8>) -> bool {
    let (needs, motion) = match event.kind {
        MouseKind::Press => (MouseTracking::Presses, 0),
        MouseKind::Release | MouseKind::Wheel => (MouseTracking::Clicks, 0),
        MouseKind::Drag => (MouseTracking::Drags, MOTION),
        MouseKind::Move => (MouseTracking::Motion, MOTION),
    };
    if modes.mouse_tracking < needs {
        return false;
    }
    let released = event.kind == MouseKind::Release;
    let names_release = matches!(modes.mouse_encoding, MouseEncoding::Sgr | MouseEncoding::SgrPixels);
    let button = match (released, names_release, event.button) {
        (true, false, _) => NO_BUTTON,
        (true, true, MouseButton::None) => 0,
        (.., button) => sequence_of(BUTTONS, button).unwrap_or(NO_BUTTON),
    };
    let modifiers = if modes.mouse_tracking == MouseTracking::Presses { 0 } else { event.modifiers.bits() };
    let code = button | motion | (u32::from(modifiers) << MODIFIER_SHIFT) & MODIFIER_BITS;
    let (width, height) = if modes.mouse_encoding == MouseEncoding::SgrPixels { cell_pixels } else { (1, 1) };
    let centre = |cell: u16, pixels: u16| u32::from(cell) * u32::from(pixels.max(1)) + u32::from(pixels / 2) + 1;
    let (x, y) = (centre(event.col, width), centre(event.row, height));
    match modes.mouse_encoding {
        MouseEncoding::Sgr | MouseEncoding::SgrPixels => {
            put(out, format_args!("\x1b[<{code};{x};{y}{}", if released { 'm' } else { 'M' }));
        }
        MouseEncoding::Urxvt => put(out, format_args!("\x1b[{};{x};{y}M", code + OFFSET)),
        encoding => {
            let limit = if encoding == MouseEncoding::Utf8 { MAX_UTF8_VALUE } else { u8::MAX.into() };
            // A release out of range is moved into it, or the program would think the button still down.
            if x.max(y) + OFFSET > limit && !released {
                return false;
            }
            out.extend_from_slice(b"\x1b[M");
            for value in [code, x, y].map(|value| (value + OFFSET).min(limit)) {
                match char::from_u32(value).filter(|_| encoding == MouseEncoding::Utf8) {
                    Some(c) => put(out, format_args!("{c}")),
                    None => out.push(value as u8),
                }
            }
        }
    }
    true
}
