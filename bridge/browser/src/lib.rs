//! Browser panes. The service drives one headless Chromium, with a page for each pane; the viewer runs in the pane and
//! reaches the service over the public socket, as `ht browser` and the agent tools do.

mod actions;
mod address;
mod browser;
mod chromium;
mod console;
mod cookies;
mod devtools;
mod files;
mod history;
mod keys;
mod methods;
mod page;
mod reading;
mod rest;
mod script;
mod tools;
mod view;

pub use methods::serve;
pub use tools::feature;
pub use view::view;

/// A member that the DevTools protocol gives as a string; empty if it is absent.
fn string(value: &serde_json::Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &serde_json::Value) -> &[serde_json::Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
