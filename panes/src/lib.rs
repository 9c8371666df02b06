//! The terminal emulator. Bytes go in; state and replies come out. It does no I/O and reads no clock.

mod cell;
pub mod history;
pub mod input;
mod input_modes;
#[allow(dead_code)]
mod interner;
#[allow(dead_code)]
mod pen;
mod row;
mod sgr_writer;
mod size;
mod style;
#[allow(dead_code)]
mod tables;
mod unicode;

pub use cell::{Cell, CellFlags, StyleId};
pub use input_modes::{InputModes, MouseEncoding, MouseTracking};
pub use row::{Mark, MarkKind, Row};
pub use sgr_writer::write_sgr;
pub use size::Size;
pub use style::{Attributes, Color, Rgb, Style, Underline};
pub use tables::{Link, Tables};
pub use unicode::width;
