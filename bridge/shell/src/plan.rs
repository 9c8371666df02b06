//! A launch with everything decided and approved, as the caller hands it to the service.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tau_protocol::config::InteractiveShell;

use crate::request::{Handoff, HandsFree, Mode, Monitor, Strategy};

const UPDATE_INTERVAL_MS: u64 = 60_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    /// As the user would type it. Empty for a watch of files.
    pub command: String,
    pub argv: Vec<String>,
    /// Runs a detector.
    pub shell: String,
    pub cwd: PathBuf,
    pub mode: Mode,
    pub name: Option<String>,
    pub label: String,
    /// The agent that gets its notices; `None` for a script.
    pub owner: Option<String>,
    pub background: bool,
    pub focus: bool,
    pub timeout: Option<u64>,
    pub hands_free: HandsFree,
    pub monitor: Option<Monitor>,
    pub preview: Handoff,
    pub snapshot: Handoff,
    pub worktree: Option<String>,
    /// The folder in which a spawned pi writes its session.
    pub transcripts: Option<PathBuf>,
    /// The id of its last answer that needs no announcing.
    pub known_answer: Option<String>,
    pub settings: InteractiveShell,
}

impl Plan {
    pub fn quiet_threshold(&self) -> Duration {
        Duration::from_millis(self.hands_free.quiet_threshold.unwrap_or(self.settings.quiet_threshold_ms))
    }

    pub fn grace_period(&self) -> Duration {
        Duration::from_millis(self.hands_free.grace_period.unwrap_or(self.settings.grace_period_ms))
    }

    pub fn update_interval(&self) -> Duration {
        Duration::from_millis(self.hands_free.update_interval.unwrap_or(UPDATE_INTERVAL_MS))
    }

    pub fn is_agent_driven(&self) -> bool {
        matches!(self.mode, Mode::HandsFree | Mode::Dispatch)
    }

    /// Whether it has a poll or a detector, which the service runs itself.
    pub fn runs_commands(&self) -> bool {
        self.monitor.as_ref().is_some_and(|it| it.detector.is_some() || it.strategy() == Strategy::PollDiff)
    }

    pub fn closes_on_quiet(&self) -> bool {
        self.is_agent_driven() && self.hands_free.auto_exit_on_quiet.unwrap_or(self.mode == Mode::Dispatch)
    }
}
