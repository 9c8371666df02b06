//! Methods that run what keys are bound to.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Done, SurfaceId};

/// Lists the actions.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct List {}
method!(List, "action.list", reads -> Vec<ActionInfo>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ActionInfo {
    pub name: String,
    pub summary: String,
    /// The keys bound to it.
    pub keys: Vec<String>,
}

/// Runs an action, as its key would.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    pub name: String,
    /// The surface to act on; by default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
}
method!(Run, "action.run", changes -> Done);
