//! The crates that add tools, slash commands and event handlers to agents.

use tau_agent::Feature;

pub const FEATURES: &[Feature] = &[
    // One line for each, such as `tau_shell::feature,`.
    tau_btw::feature,
];
