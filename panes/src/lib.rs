//! The terminal emulator. Bytes go in; state and replies come out. It does no I/O and reads no clock.

mod cell;
mod charset;
mod event;
pub mod graphics;
mod grid;
pub mod history;
mod host;
pub mod input;
mod input_modes;
mod interner;
mod pen;
mod row;
mod scan;
pub mod scrollback;
mod sgr_writer;
mod size;
mod style;
mod tables;
mod terminal;
mod unicode;
mod utf8;

pub use cell::{Cell, CellFlags, StyleId};
pub use event::{Directory, Event, MarkPosition, Oversized};
pub use host::{ColorOverrides, ColorSlot, Host};
pub use input_modes::{InputModes, MouseEncoding, MouseTracking};
pub use row::{Mark, MarkKind, Row};
pub use sgr_writer::write_sgr;
pub use size::Size;
pub use style::{Attributes, Color, Rgb, Style, Underline};
pub use tables::{Link, Tables};
pub use terminal::{Cursor, MAX_DIMENSION, ReadOptions, Reading, SnapshotError, Terminal};
pub use unicode::width;
