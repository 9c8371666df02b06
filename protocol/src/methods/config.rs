//! Methods on the settings of a running server.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Done;

/// Gives the settings in force, in the shape of config.toml. They differ from the file while that has a mistake or
/// waits for an approval.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Get {}
method!(Get, "config.get", reads -> serde_json::Value);

/// Reads config.toml and the themes again, as saving one does. A mistake in them is the error.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Reload {}
method!(Reload, "config.reload", changes -> Done);
