//! Methods that tell, and ask, what the agents in panes are doing.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use schemars::JsonSchema;
use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};

use crate::{Direction, Method, SurfaceId, WorkspaceId};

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
    /// Keys of the pane's pills that go when a turn ends, however it does. By default unchanged.
    pub turn_pills: Vec<String>,
    /// Keys of the pane's pills that go when the agent's process does. By default unchanged.
    pub pills: Vec<String>,
    /// The conversation is over: forget its reports and its `resume`.
    pub ended: bool,
}
method!(Report, "agent.report", changes -> Reported);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reported {
    /// False if the report came from an agent that is not the pane's own, such as one which that agent started.
    pub accepted: bool,
}

/// Where a state was learnt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// Only that the agent's process runs, or has ended.
    #[default]
    Process,
    /// A screen rule.
    Screen,
    /// `agent.report`.
    Report,
    /// The agent's own OSC 7501.
    Osc,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AgentInfo {
    pub surface_id: SurfaceId,
    pub workspace_id: WorkspaceId,
    pub agent: String,
    pub state: AgentState,
    /// Null unless it is blocked.
    pub blocked_on: Option<BlockedOn>,
    /// What it waits for, or why it failed.
    pub message: Option<String>,
    pub source: Source,
    /// When it entered this state, in milliseconds since 1970.
    pub since_ms: u64,
    /// How many turns it has begun.
    pub turn: u64,
    /// Null once its process has ended.
    pub pid: Option<u32>,
}

/// Lists the agents: first those that wait for the user, the longest wait first.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct List {
    /// Only this surface's; it is an error if there is none.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
}
method!(List, "agent.status", reads -> Vec<AgentInfo>);

/// Shows the evidence for a surface's state.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Explain {
    /// By default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
}
method!(Explain, "agent.explain", reads -> Explanation);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Explanation {
    /// Null if the surface has no agent.
    pub status: Option<AgentInfo>,
    /// The name of the program in the foreground.
    pub program: String,
    pub title: String,
    /// Whether the agent has sent OSC 7501.
    pub sends_osc: bool,
    /// Each of the agent's screen rules, in the order in which they are tried.
    pub rules: Vec<RuleResult>,
    /// What the input box holds; null if none is recognised.
    pub draft: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RuleResult {
    pub state: AgentState,
    pub screen: Option<String>,
    pub title: Option<String>,
    pub matches: bool,
}

/// Starts an agent in a new pane.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Launch {
    /// A built-in agent, or one from the configuration.
    pub agent: String,
    /// Added to its command.
    #[serde(default)]
    pub args: Vec<String>,
    /// An absolute path; by default the split pane's directory.
    pub cwd: Option<String>,
    /// The whole environment, which the server filters; by default that of a new shell.
    pub env: Option<BTreeMap<String, String>>,
    /// The pane to split; by default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// The side that the new pane takes.
    #[serde(default)]
    pub direction: Direction,
    /// Open a workspace of this name instead of splitting.
    pub workspace: Option<String>,
    /// Go to the new pane.
    #[serde(default)]
    pub focus: bool,
}
method!(Launch, "agent.start", changes -> AgentInfo);

/// Submits a prompt to an agent that is at rest with an empty input box, and answers once its turn has begun.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Prompt {
    #[serde(alias = "surface")]
    pub surface_id: SurfaceId,
    /// At most 1 MiB, with no control characters but tabs and line breaks.
    pub text: String,
}
method!(Prompt, "agent.prompt", changes -> Prompted);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Prompted {
    /// For `agent.wait`. Null after a command to the agent itself, such as `/clear`, that began no turn.
    pub turn: Option<u64>,
}

/// Waits until the agent is in one of `states`, or until `turn` has ended.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Wait {
    /// By default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// `idle` is also met by `done`, and `done` by a turn that ends while the user watches.
    pub states: Vec<AgentState>,
    /// The result's `state` then says how the turn ended: `done`, `failed`, or `idle` if it was interrupted.
    pub turn: Option<u64>,
    /// Fail with the timeout code after this long; by default never.
    pub timeout_ms: Option<u64>,
}

impl Method for Wait {
    const NAME: &'static str = "agent.wait";
    const READ_ONLY: bool = true;
    type Output = AgentInfo;

    fn resumed(&self, elapsed: Duration) -> Option<Self> {
        let left = self.timeout_ms?.saturating_sub(elapsed.as_millis() as u64);
        Some(Self { timeout_ms: Some(left.max(1)), ..self.clone() })
    }
}
