//! All that is drawn and is not a pane. Pure: a view and a theme go in, cells come out.
//!
//! Every rectangle and position, including each buffer's own area, is in the coordinates of the client's screen.

pub mod bar;
pub mod borders;
mod canvas;
pub mod dialog;
mod label;
mod markdown;
mod regions;
pub mod sidebar;
mod style;
#[cfg(test)]
mod tests;
pub mod text;

pub use label::{Badge, KeyHint, Mark};
pub use regions::{Regions, SidebarMode};
pub use style::Tone;
