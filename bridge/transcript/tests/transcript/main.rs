//! The transcript, from a session file to the pane and the page.

mod chromium;
mod following;
mod messages;
mod page;
mod pane;
mod reading;
mod support;
mod system;
mod tools;
