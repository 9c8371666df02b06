//! The user's own terminal: what it can do, what we have set on it, and how to give it back. No I/O: each method
//! appends to `out` what the terminal must be sent.

mod capabilities;
mod identity;
mod messages;
mod modes;
mod probe;
#[cfg(test)]
mod tests;
mod text;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use capabilities::{Capabilities, Drawing, HostColors, NotificationSequence, color_of};
use identity::Tolerance;
pub use modes::Wanted;
pub use text::is_control;

/// The ids that we give images on the terminal, away from those that the user's own programs are likely to have used.
pub const IMAGE_IDS: std::ops::RangeInclusive<u32> = 1_900_000_000..=1_999_999_999;
/// Deletes the images that show and, where the terminal knows ranges, all with those ids.
pub const DELETE_IMAGES: &str = "\x1b_Ga=d,q=2,d=A\x1b\\\x1b_Ga=d,q=2,d=R,x=1900000000,y=1999999999\x1b\\";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outer {
    capabilities: Capabilities,
    tolerance: Tolerance,
    colors: HostColors,
    cell_pixels: Option<(u16, u16)>,
    probe: probe::Probe,
    modes: modes::Modes,
}

impl Outer {
    /// Takes first guesses from the client's environment.
    pub fn new(env: &BTreeMap<String, String>) -> Self {
        let (capabilities, tolerance) = identity::guess(env);
        Self {
            capabilities,
            tolerance,
            colors: HostColors::default(),
            cell_pixels: None,
            probe: probe::Probe::default(),
            modes: modes::Modes::default(),
        }
    }

    /// Takes over the terminal and asks what it can do. Drawing need not wait for the answers. This is safe to repeat
    /// on a terminal that an earlier server left in any state, and the screen must be drawn afresh after it.
    pub fn start(&mut self, out: &mut Vec<u8>) {
        self.enter(out);
        self.ask(out);
    }

    pub fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    /// For a screen with no terminal to ask.
    pub fn assume_dark(&mut self, dark: bool) {
        self.colors.dark = Some(dark);
    }

    pub fn colors(&self) -> &HostColors {
        &self.colors
    }

    /// The width and height of one cell.
    pub fn cell_pixels(&self) -> Option<(u16, u16)> {
        self.cell_pixels
    }
}
