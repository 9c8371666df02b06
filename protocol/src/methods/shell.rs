//! Methods of the service that supervises shells. Its requests pass through unread, which keeps their code out of
//! the server.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Done;

/// Starts a supervised shell that `ht shell start` or an agent's tool has planned and had approved.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Start {
    /// Private to one release of `ht`.
    pub plan: Value,
    pub env: BTreeMap<String, String>,
}
method!(Start, "shell.start", changes -> ShellReply, by "shell");

/// Carries out an action of `interactive_shell` other than `start` and `wait`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Act {
    /// The tool's arguments, as in [shells](shells.md).
    pub request: Value,
    /// The agent that asks; absent for a script.
    pub owner: Option<String>,
    /// Hold a query back until its interval has passed.
    pub paced: bool,
    /// Give an attached pane the focus.
    pub focus: bool,
    /// For `send`: send nothing, and give what the command gate needs to know.
    pub rehearse: bool,
    /// For `send`: the gate's record of the line that is left unsubmitted.
    pub typing: Value,
}
method!(Act, "shell.act", changes -> ShellReply, by "shell");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ShellReply {
    pub text: String,
    pub details: Value,
}

/// Waits for an owner's notices, and takes them. Of another's session it gives only the end.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Wait {
    /// Absent for a script.
    pub owner: Option<String>,
    /// By default all of the owner's sessions, whose monitors are then rationed.
    pub session_id: Option<String>,
    /// Leave them there, until `shell.acknowledge`.
    pub peek: bool,
    /// Return an empty list after this long; by default never.
    pub timeout_ms: Option<u64>,
}
method!(Wait, "shell.wait", changes -> Vec<ShellNotice>, by "shell");

/// Takes notices that have been delivered. Those that are gone already are skipped.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Acknowledge {
    pub ids: Vec<String>,
}
method!(Acknowledge, "shell.acknowledge", changes -> Done, by "shell");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ShellNotice {
    /// Empty for the end of a session that has nothing more to tell this caller.
    #[serde(default)]
    pub id: String,
    pub kind: ShellNoticeKind,
    pub text: String,
    pub details: Value,
    /// The session has ended, and nothing follows.
    pub last: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ShellNoticeKind {
    /// The session has ended, or the user has sent its output.
    Transfer,
    /// It shows something new, or somebody else has control.
    Update,
    /// A spawned pi has finished a turn.
    Settled,
    /// Triggers have fired.
    MonitorEvent,
    /// A monitor has ended.
    MonitorLifecycle,
}

/// What the user did in a pane that another program supervises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Gesture {
    Typed,
    SendOutput,
    ReturnControl,
}
