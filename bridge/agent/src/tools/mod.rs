//! The built-in tools, other than those for plans.

pub mod ask;
pub mod notify;
pub mod panes;
pub mod screenshot;
