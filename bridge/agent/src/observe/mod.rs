//! What pi is doing, shown in the sidebar and in pi itself.

pub mod indicator;
