//! Commands here are only ever judged, never run.

mod corpus;
mod limits;
mod settings;
mod shells;
