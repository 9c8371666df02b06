//! pi's conversations: read from its session files, projected once, and shown in a pane or as a page.
//!
//! | Module | Turns | Into |
//! |---|---|---|
//! | [`session`] | A file | A tree of records |
//! | [`project`] | The records of a branch, and the [`live`] stream | [`entry`]s |
//! | [`present`] | An entry | A row of blocks, with its inspector |
//! | [`pane`], [`page`] | Rows | Cells; HTML |

pub mod entry;
pub mod fork;
mod highlight;
pub mod json;
pub mod library;
pub mod live;
mod markdown;
pub mod page;
pub mod pane;
mod parallel;
pub mod present;
pub mod project;
pub mod session;
mod text;
mod transcript;
mod watch;

pub use text::Text;
pub use transcript::{Branch, Transcript};
