//! The questions that tau asks the outer terminal, and what it makes of the answers. They go out in rounds, each
//! ended by DA1, which every terminal answers. A round is sent only once the terminal is known not to print it.

use serde::{Deserialize, Serialize};
use tau_panes::Rgb;
use tau_panes::input::{ModeState, Reply};
use tau_themes::Depth;

use super::{Outer, Tolerance, identity};

const SIDE_MARGINS: u16 = 69;
const SYNCHRONIZED_OUTPUT: u16 = 2026;
const GRAPHEMES: u16 = 2027;
const SCHEME_REPORTS: u16 = 2031;
/// In the answer to DA1: the level from which a terminal parses intermediate bytes, and the mark of OSC 52.
const VT220: u16 = 62;
const CLIPBOARD_FEATURE: u16 = 52;
/// The image that the graphics query names.
const PROBE_IMAGE: u32 = 31;
/// XTGETTCAP for `RGB`, `Smulx` and `Ms`, one at a time, as xterm stops at the first that it lacks.
const ASK_TERMINFO: &[u8] = b"\x1bP+q524742\x1b\\\x1bP+q536d756c78\x1b\\\x1bP+q4d73\x1b\\";
const ASK_CELL_PIXELS: &[u8] = b"\x1b[16t";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Probe {
    open_rounds: u8,
    asked_modes: bool,
    asked_strings: bool,
}

impl Outer {
    /// Whether answers are still expected. A terminal that answers nothing stays so.
    pub fn probing(&self) -> bool {
        self.probe.open_rounds > 0
    }

    pub(super) fn ask(&mut self, out: &mut Vec<u8>) {
        self.probe = Probe::default();
        if self.tolerance > Tolerance::Basic {
            out.extend_from_slice(b"\x1b[>0q\x1b[?u");
            out.extend_from_slice(ASK_CELL_PIXELS);
        }
        if self.tolerance == Tolerance::Full {
            self.ask_modes(out);
        } else {
            self.ask_colors(out);
        }
        self.end_round(out);
    }

    /// Call when the window was resized, as a change of font size looks the same.
    pub fn ask_cell_pixels(&self, out: &mut Vec<u8>) {
        if self.cell_pixels.is_some() {
            out.extend_from_slice(ASK_CELL_PIXELS);
        }
    }

    fn ask_modes(&mut self, out: &mut Vec<u8>) {
        self.probe.asked_modes = true;
        for mode in [SYNCHRONIZED_OUTPUT, GRAPHEMES, SCHEME_REPORTS, SIDE_MARGINS] {
            out.extend_from_slice(format!("\x1b[?{mode}$p").as_bytes());
        }
        self.ask_colors(out);
    }

    fn ask_colors(&self, out: &mut Vec<u8>) {
        if self.tolerance > Tolerance::Console {
            out.extend_from_slice(b"\x1b]10;?\x07\x1b]11;?\x07");
        }
        if self.tolerance == Tolerance::Full {
            for index in 0..self.colors.palette.len() {
                out.extend_from_slice(format!("\x1b]4;{index};?\x07").as_bytes());
            }
        }
    }

    fn end_round(&mut self, out: &mut Vec<u8>) {
        out.extend_from_slice(b"\x1b[c");
        self.probe.open_rounds = self.probe.open_rounds.saturating_add(1);
    }

    /// The terminal has shown that it skips what it does not know.
    fn trust(&mut self, out: &mut Vec<u8>) {
        if self.tolerance == Tolerance::Unproven {
            self.tolerance = Tolerance::Full;
            self.capabilities.drawing.cursor_shapes = true;
            if !self.probe.asked_modes {
                self.ask_modes(out);
                self.end_round(out);
            }
        }
    }

    /// Takes one answer. Returns whether the capabilities, colours, cell size or restore sequence changed.
    pub fn on_reply(&mut self, reply: &Reply, out: &mut Vec<u8>) -> bool {
        let known = |outer: &Self| {
            (outer.capabilities.clone(), outer.colors.clone(), outer.cell_pixels, outer.modes.graphemes_found_on)
        };
        let before = known(self);
        match *reply {
            Reply::PrimaryAttributes(ref attributes) => {
                self.probe.open_rounds = self.probe.open_rounds.saturating_sub(1);
                if let [(VT220..), features @ ..] = &attributes[..] {
                    self.capabilities.clipboard |= features.contains(&CLIPBOARD_FEATURE);
                    self.trust(out);
                }
            }
            Reply::Version(ref answer) if self.tolerance > Tolerance::Basic => self.on_version(answer, out),
            Reply::KittyKeyboard(_) if self.tolerance > Tolerance::Basic => {
                self.capabilities.kitty_keyboard = true;
                self.set_keyboard(out);
                self.trust(out);
            }
            Reply::Mode { mode, state } if self.probe.asked_modes => self.on_mode(mode, state, out),
            Reply::Capability { ref name, value: Some(_) } => match name.as_str() {
                "RGB" => self.capabilities.drawing.depth = Depth::TrueColor,
                "Smulx" => self.capabilities.drawing.styled_underlines = true,
                "Ms" => self.capabilities.clipboard = true,
                _ => {}
            },
            Reply::Graphics { id: Some(PROBE_IMAGE), ref message } => {
                self.capabilities.kitty_graphics = message == "OK"
            }
            Reply::Foreground(color) => self.colors.foreground = Some(color),
            Reply::Background(color) => {
                (self.colors.background, self.colors.dark) = (Some(color), Some(is_dark(color)))
            }
            Reply::Palette { index: index @ 0..16, color } => self.colors.palette[usize::from(index)] = Some(color),
            Reply::ColorScheme { dark } => {
                // The report may tell of the desktop's scheme and not the terminal's, so a background outranks it.
                if self.colors.background.is_none() {
                    self.colors.dark = Some(dark);
                }
                self.ask_colors(out);
                self.end_round(out);
            }
            Reply::CellPixels { width: width @ 1.., height: height @ 1.. } => self.cell_pixels = Some((width, height)),
            _ => {}
        }
        known(self) != before
    }

    fn on_version(&mut self, answer: &str, out: &mut Vec<u8>) {
        identity::introduce(answer, &mut self.capabilities);
        self.trust(out);
        if !std::mem::replace(&mut self.probe.asked_strings, true) {
            out.extend_from_slice(ASK_TERMINFO);
            if identity::skips_apc(&self.capabilities) {
                // A server that died may have left an image half sent, of which the question would be taken as a part.
                out.extend_from_slice(b"\x1b_Gq=2,m=0\x1b\\");
                out.extend_from_slice(format!("\x1b_Gi={PROBE_IMAGE},s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\").as_bytes());
            }
            self.end_round(out);
        }
    }

    fn on_mode(&mut self, mode: u16, state: ModeState, out: &mut Vec<u8>) {
        let drawing = &mut self.capabilities.drawing;
        match mode {
            SYNCHRONIZED_OUTPUT => drawing.synchronized_output = state.is_supported(),
            SIDE_MARGINS => drawing.side_margins = matches!(state, ModeState::Set | ModeState::Reset),
            GRAPHEMES => {
                self.modes.graphemes_found_on |= !drawing.graphemes && state == ModeState::Set;
                drawing.graphemes = state.is_supported();
            }
            _ => {}
        }
        if matches!(mode, GRAPHEMES | SCHEME_REPORTS) && state == ModeState::Reset {
            out.extend_from_slice(format!("\x1b[?{mode}h").as_bytes());
        }
    }
}

fn is_dark(Rgb(red, green, blue): Rgb) -> bool {
    299 * u32::from(red) + 587 * u32::from(green) + 114 * u32::from(blue) < 128_000
}
