//! The user's shells: giving them prompt marks, knowing what was typed there, and running a script's command in one.

mod capture;
mod dialect;
mod first_command;
mod marks;
mod run;
mod typed;

pub use marks::add_marks;
pub use run::{CarriedRun, Runs};
pub use typed::{TYPED_OSC, Typed, forget_typed_line};
