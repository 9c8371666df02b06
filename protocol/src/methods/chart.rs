//! The one method of the service that shows workflow runs. The server only forwards it.

use std::env;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Done, paths};

/// Shows the live runs in a folder as widgets, and their gates as questions, until the server stops.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Follow {
    /// An absolute path.
    pub runs: String,
}
method!(Follow, "chart.follow", changes -> Done, by "chart");

/// pi's own folder, under which runs are kept.
pub fn pi_dir() -> PathBuf {
    let named = env::var("PI_CODING_AGENT_DIR").ok().filter(|path| !path.is_empty());
    paths::expand_home(named.as_deref().unwrap_or("~/.pi/agent"))
}

/// Whether there have ever been runs, so that one may be live when the server starts.
pub fn has_runs() -> bool {
    pi_dir().join("hypercharts/runs").is_dir()
}
