//! `/btw`: side conversations in their own panes, and the handoffs that come back from them.
//!
//! All that matters is in pi's session files, and each is written only by the pi that has it open. [`Side`] and
//! [`Parent`] work out the next step from those files whenever they are woken, so a kill costs only time, and an event
//! is never more than a hint. They reach pi and tau through [`Host`].

pub mod entries;
mod host;
mod launch;
mod parent;
mod pi;
mod progress;
mod roster;
mod side;
mod sidebar;

pub use host::{Current, Host, Opening, Pane, Panes, Start};
pub use parent::{Checked, Parent};
pub use pi::feature;
pub use side::Side;
