//! How a workspace's panes share its area. Pure: the caller supplies the area with each question.

mod arrangement;
mod border;
mod float;
mod preset;
#[cfg(test)]
mod tests;
mod tree;

pub use arrangement::{Arrangement, Fraction, Tile};
pub use border::Border;
pub use float::{Float, Framed};
pub use tau_protocol::Preset;
pub use tree::{Axis, NoRoom, Tree};
