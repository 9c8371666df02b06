//! `[agents.NAME]`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::methods::agent::{AgentState, BlockedOn};

/// How to recognise an agent and read its screen. Under a built-in agent's name, the lists add to its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Agent {
    /// Other names that its process or its reports go by.
    pub names: Vec<String>,
    /// What `ht agent start` runs; by default the agent's name.
    pub command: Vec<String>,
    /// Regular expressions for its input box, whose first group is the typed text.
    pub input: Vec<String>,
    /// What its screen looks like in each state.
    pub rules: Vec<AgentRule>,
}

/// It holds when each of its patterns matches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentRule {
    /// `blocked`, `working`, `failed` or `idle`.
    pub state: AgentState,
    /// What a blocked agent waits for.
    #[serde(default)]
    pub blocked_on: BlockedOn,
    /// A regular expression for the screen's text.
    pub screen: Option<String>,
    /// A regular expression for the title that the program has set.
    pub title: Option<String>,
}
