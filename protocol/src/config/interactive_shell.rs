//! `[interactive_shell]`

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Programs that agents and `ht shell` supervise. A session keeps the settings that it started with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct InteractiveShell {
    /// Give agents the tool, and pi `/spawn`, `/attach` and `/dismiss`.
    pub enabled: bool,
    /// Offer pi's model only `enable_interactive_shell` at first.
    pub defer: bool,
    /// Where a session floats.
    pub overlay_anchor: Anchor,
    /// The key in pi that goes to its newest session. Empty for none.
    pub focus_shortcut: String,
    /// The key in pi that spawns the default agent. Empty for none.
    pub spawn_shortcut: String,
    /// The agent that a spawn starts if it names none.
    pub default_agent: String,
    /// Arguments that a spawn adds to an agent's command, a list under each agent's name.
    pub default_args: BTreeMap<String, Vec<String>>,
    /// Give each spawned agent a git worktree.
    pub worktree: bool,
    /// An agent's query waits until this long after its last one.
    pub min_query_interval_seconds: u32,
    /// No output for this long counts as quiet.
    pub quiet_threshold_ms: u64,
    /// Quiet closes no session that is younger than this.
    pub grace_period_ms: u64,
    /// How long a quiet pi may stay in the middle of a turn.
    pub pi_settlement_max_wait_ms: u64,
    /// How long the output of a session that has ended is kept.
    pub keep_output_ms: u64,
}

impl Default for InteractiveShell {
    fn default() -> Self {
        Self {
            enabled: true,
            defer: false,
            overlay_anchor: Anchor::Center,
            focus_shortcut: "alt+shift+f".into(),
            spawn_shortcut: "alt+shift+p".into(),
            default_agent: "pi".into(),
            default_args: BTreeMap::new(),
            worktree: false,
            min_query_interval_seconds: 60,
            quiet_threshold_ms: 8_000,
            grace_period_ms: 15_000,
            pi_settlement_max_wait_ms: 1_800_000,
            keep_output_ms: 300_000,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Anchor {
    Center,
    TopLeft,
    TopCenter,
    TopRight,
    LeftCenter,
    RightCenter,
    BottomLeft,
    BottomCenter,
    BottomRight,
}
