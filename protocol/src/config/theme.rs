//! `[theme]`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The colours of the sidebar, bar, borders and dialogs. Panes keep the terminal's own.
/// A theme is a built-in one, or the file `themes/NAME.toml` beside the configuration.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Theme {
    /// The theme for every terminal. When empty, it is `tau` on a dark one and `tau-light` on a light one.
    pub name: String,
    /// The theme for a terminal with a dark background, in place of `name`.
    pub dark: String,
    /// The theme for a terminal with a light background, in place of `name`.
    pub light: String,
}
