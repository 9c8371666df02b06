//! The crates that add tools, slash commands and event handlers to agents.

use tau_agent::Feature;

pub const FEATURES: &[Feature] = &[tau_browser::feature, tau_btw::feature, tau_chart::feature, tau_shell::feature];
