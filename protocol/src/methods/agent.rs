//! Methods that tell, and ask, what the agents in panes are doing.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};

use crate::SurfaceId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum AgentState {
    /// In the middle of a turn.
    Working,
    /// A dialog waits for the user.
    Blocked,
    /// A turn has ended, and the user has not looked yet.
    Done,
    /// Waiting for a prompt.
    #[default]
    Idle,
    /// A turn ended in an error, or the agent died in the middle of one.
    #[serde(alias = "error")]
    Failed,
}

impl fmt::Display for AgentState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl FromStr for AgentState {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::deserialize(StrDeserializer::new(text))
    }
}

/// What a blocked agent waits for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BlockedOn {
    /// An approval, which no other pane may give.
    #[default]
    Permission,
    Question,
}

/// Says what a pane's agent is doing. The process and the screen correct a report that has gone stale.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Report {
    /// By default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// Which agent it is, such as `pi`, `claude` or `codex`; by default what the pane's process shows.
    pub agent: Option<String>,
    /// The agent's process; by default the nearest agent among the caller's ancestors, else the pane's foreground job.
    pub pid: Option<u32>,
    /// By default unchanged.
    pub state: Option<AgentState>,
    /// Goes with `blocked`; by default `permission`.
    pub blocked_on: Option<BlockedOn>,
    /// What it waits for, or why it failed. Cut at 200 characters.
    pub message: Option<String>,
    /// The command that resumes this conversation after a reboot.
    pub resume: Option<Vec<String>>,
    /// Where `resume` runs, as an absolute path; by default the pane's directory.
    pub cwd: Option<String>,
    /// The conversation is over: forget its reports and its `resume`.
    pub ended: bool,
}
method!(Report, "agent.report", changes -> Reported);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reported {
    /// False if the report came from an agent that is not the pane's own, such as one which that agent started.
    pub accepted: bool,
}
