//! The compositor: layers go in, and the fewest bytes that bring one outer terminal up to date come out. No I/O.

mod compose;
mod gallery;
mod glyph;
mod layer;
mod picture;
mod placement;
mod repaint;
mod screen;
mod scroll;
mod sprite;
mod still;
mod writer;

pub use layer::{Content, Cursor, Highlight, Layer};
pub use screen::Screen;
pub use sprite::Sprite;
pub use still::read_rows;
