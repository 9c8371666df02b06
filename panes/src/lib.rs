//! The terminal emulator. Bytes go in; state and replies come out. It does no I/O and reads no clock.

pub mod input;
mod input_modes;
mod size;
mod style;

pub use input_modes::{InputModes, MouseEncoding, MouseTracking};
pub use size::Size;
pub use style::{Attributes, Color, Rgb, Style, Underline};
