//! Reading back through a pane: scrolling, selecting and searching.
//!
//! All of it works on a [`Capture`], which later output cannot move and any thread can read. A [`Sheet`] wraps its
//! lines as they are needed, so nothing here costs more for a long history but a search that has to cross it.

mod capture;
mod hints;
mod marks;
mod motion;
mod picture;
mod search;
mod selection;
mod sheet;
mod viewer;

pub use capture::{Capture, Point, Way};
pub use hints::{Hint, Hints};
pub use motion::{Jump, Motion, WordEdge};
pub use picture::{Emphasis, Picture, Stretch};
pub use search::{Found, Hit, Pattern, Seek};
pub use selection::{Selection, Unit};
pub use sheet::Sheet;
pub use viewer::Viewer;
