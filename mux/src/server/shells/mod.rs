//! The user's shells: giving them prompt marks, and running a script's command in one.

mod capture;
mod dialect;
mod first_command;
mod marks;
mod run;

pub use marks::add_marks;
pub use run::{CarriedRun, Runs};
