//! The one method of the service that shows workflow runs. The server only forwards it.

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

/// Whether there have ever been runs, so that one may be live when the server starts.
pub fn has_runs() -> bool {
    paths::pi_dir().join("hypercharts/runs").is_dir()
}
