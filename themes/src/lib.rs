//! The palettes that colour tau's own chrome, and their reduction for terminals with few colours.
//! Panes keep the terminal's colours.

mod paint;
mod parse;
mod readable;
mod theme;

pub use paint::{Depth, Paint, contrast, to_16, to_256};
pub use parse::ThemeError;
pub use theme::Theme;
