//! `[bridge]`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What agents show in tau, and the tools that they get. An agent reads it when it starts, and pi also on `/reload`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Bridge {
    /// With false, the bridge does nothing but gate commands, which `safety.mode` turns off.
    pub enabled: bool,
    /// Notify when a run ends.
    pub notification: bool,
    /// Show the running tool as a pill.
    pub tool_badge: bool,
    /// Log tool calls, errors and turns in the sidebar.
    pub activity_log: bool,
    /// Whom the log names as the source of pi's lines.
    pub activity_log_source: String,
    /// Show a pill while pi compacts its context.
    pub compaction: bool,
    /// Show in pi's footer whether tau is there.
    pub indicator: bool,
    /// Offer a plan that pi writes as fenced JSON for review.
    pub plan_mirror: bool,
    /// Show the accepted plan again when a session is resumed or forked.
    pub plan_replay: bool,
    /// Tell the model about tau and its tools.
    pub primer: bool,
    /// Add `/ht-plan` and `/ht-ask` to pi.
    pub commands: bool,
    /// Put the permission prompts of Claude Code and Codex in the inbox.
    pub permission_prompts: bool,
    /// Write the bridge's own failures to bridge.log, in the server's state folder.
    pub debug: bool,
    pub label: BridgeLabel,
    pub ticker: BridgeTicker,
    pub scanner: BridgeScanner,
    pub tools: BridgeTools,
}

/// The pill that says what pi is working on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BridgeLabel {
    /// Show it.
    pub enabled: bool,
    /// Have a model write the label and the notification's title. Otherwise they are the prompt's first words.
    pub summarize: bool,
    /// Use the session's model for that. Otherwise `provider` and `model` name one.
    pub use_session_model: bool,
    /// The pinned model's provider.
    pub provider: String,
    /// The pinned model's id.
    pub model: String,
    /// The fewest words to ask for.
    pub min_words: u8,
    /// The most words to show.
    pub max_words: u8,
    /// The pill's key.
    pub key: String,
    /// The pill's icon.
    pub icon: String,
    /// The pill's colour.
    pub color: String,
}

/// The pill with pi's use of its context, and its cost.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BridgeTicker {
    /// Show it.
    pub enabled: bool,
    /// Include the session's cost.
    pub cost: bool,
    /// `verbose` adds the turn and the tokens.
    pub format: TickerFormat,
    /// The pill's key.
    pub key: String,
    /// The pill's icon.
    pub icon: String,
    /// The pill's colour.
    pub color: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TickerFormat {
    Compact,
    Verbose,
}

/// The sweeping light that takes the place of pi's spinner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BridgeScanner {
    /// Show it.
    pub enabled: bool,
    /// The time for one step, at least 16.
    #[schemars(range(min = 16))]
    pub interval_ms: u32,
    /// Its width in columns, from 3 to 32.
    #[schemars(range(min = 3, max = 32))]
    pub length: u8,
}

/// The tools that agents get.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BridgeTools {
    /// With false, none at all.
    pub enabled: bool,
    /// `ht_ask_user`.
    pub ask_user: bool,
    /// `ht_plan_set`, `ht_plan_update` and `ht_plan_complete`.
    pub plan: bool,
    /// `ht_browser_*`.
    pub browser: bool,
    /// `hyperchart`, with `/hyperchart` and its skill.
    pub chart: bool,
    /// `ht_notify`.
    pub notify: bool,
    /// `ht_screenshot`.
    pub screenshot: bool,
    /// `ht_run_in_split`, and `ht_pane_*` for the panes that it starts.
    pub run_in_split: bool,
}

impl Default for Bridge {
    fn default() -> Self {
        Self {
            enabled: true,
            notification: true,
            tool_badge: true,
            activity_log: true,
            activity_log_source: "pi".into(),
            compaction: true,
            indicator: true,
            plan_mirror: true,
            plan_replay: true,
            primer: true,
            commands: true,
            permission_prompts: true,
            debug: false,
            label: BridgeLabel::default(),
            ticker: BridgeTicker::default(),
            scanner: BridgeScanner::default(),
            tools: BridgeTools::default(),
        }
    }
}

impl Default for BridgeLabel {
    fn default() -> Self {
        Self {
            enabled: true,
            summarize: true,
            use_session_model: true,
            provider: "anthropic".into(),
            model: "claude-haiku-4-5".into(),
            min_words: 3,
            max_words: 5,
            key: "Pi".into(),
            icon: "bolt".into(),
            color: "#a6e3a1".into(),
        }
    }
}

impl Default for BridgeTicker {
    fn default() -> Self {
        let (key, icon, color) = ("ctx".into(), "chart".into(), "#89b4fa".into());
        Self { enabled: true, cost: true, format: TickerFormat::Compact, key, icon, color }
    }
}

impl Default for BridgeScanner {
    fn default() -> Self {
        Self { enabled: true, interval_ms: 80, length: 8 }
    }
}

impl Default for BridgeTools {
    fn default() -> Self {
        Self {
            enabled: true,
            ask_user: true,
            plan: true,
            browser: true,
            chart: true,
            notify: true,
            screenshot: true,
            run_in_split: true,
        }
    }
}
