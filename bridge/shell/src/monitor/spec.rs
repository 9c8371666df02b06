//! What a monitor is asked to do.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::triggers::Triggers;
use crate::request::{objects, positive, words};

const MIN_POLL_MS: u64 = 250;

words! {
    pub enum Strategy { #[default] Stream, PollDiff, FileWatch }
    pub enum TriggerKind { #[default] Literal, Regex, Numeric }
    pub enum Comparison { Lt, Lte, Gt, #[default] Gte }
    pub enum FileEvent { Rename, #[default] Change }
}

objects! {
    /// start: what the mode monitor looks for.
    pub struct Monitor {
        /// stream (the default) matches the command's lines; poll-diff reruns it and matches the new ones;
        /// file-watch takes no command, and matches lines such as "change src/a.rs".
        pub strategy: Option<Strategy>,
        pub triggers: Vec<Trigger>,
        pub file_watch: Option<FileWatch>,
        pub poll: Option<Poll>,
        pub persistence: Option<Persistence>,
        pub throttle: Option<Throttle>,
        pub detector: Option<Detector>,
    }

    pub struct Trigger {
        pub id: String,
        pub kind: TriggerKind,
        /// A regular expression is bare or /…/flags.
        pub pattern: String,
        pub cooldown_ms: Option<u64>,
        /// For numeric, and only for that.
        pub threshold: Option<Threshold>,
    }

    pub struct Threshold {
        /// From 1.
        pub capture_group: usize,
        pub op: Comparison,
        pub value: f64,
    }

    pub struct FileWatch {
        pub path: String,
        pub recursive: Option<bool>,
        /// By default both. rename covers creating and removing.
        pub events: Option<Vec<FileEvent>>,
    }

    pub struct Poll {
        /// By default 5000, at least 250.
        pub interval_ms: Option<u64>,
    }

    pub struct Persistence {
        pub stop_after_first_event: Option<bool>,
        pub max_events: Option<u64>,
    }

    pub struct Throttle {
        /// A line fires a trigger only once. True by default.
        pub dedupe_exact_line: Option<bool>,
        pub cooldown_ms: Option<u64>,
    }

    pub struct Detector {
        /// Gets each event as JSON. It prints nothing or true to emit it, false not to, or {"emit":…} with overrides.
        pub detector_command: String,
        /// By default 3000.
        pub timeout_ms: Option<u64>,
    }
}

impl Monitor {
    pub(crate) fn strategy(&self) -> Strategy {
        self.strategy.unwrap_or_default()
    }

    pub(crate) fn max_events(&self) -> Option<u64> {
        let persistence = self.persistence.as_ref()?;
        if persistence.stop_after_first_event == Some(true) { Some(1) } else { persistence.max_events }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let watches = self.strategy() == Strategy::FileWatch;
        ensure!(watches == self.file_watch.is_some(), "monitor.fileWatch and the strategy file-watch go together");
        ensure!(self.poll.is_none() || self.strategy() == Strategy::PollDiff, "monitor.poll: it is for poll-diff only");
        let interval = self.poll.as_ref().and_then(|poll| poll.interval_ms);
        ensure!(interval.is_none_or(|ms| ms >= MIN_POLL_MS), "monitor.poll.intervalMs: it is at least {MIN_POLL_MS}");
        positive("monitor.persistence.maxEvents", self.persistence.as_ref().and_then(|it| it.max_events))?;
        if let Some(FileWatch { path, events, .. }) = &self.file_watch {
            ensure!(!path.is_empty(), "monitor.fileWatch.path: it is empty");
            ensure!(events.as_ref().is_none_or(|events| !events.is_empty()), "monitor.fileWatch.events: it is empty");
        }
        if let Some(Detector { detector_command, timeout_ms }) = &self.detector {
            ensure!(!detector_command.trim().is_empty(), "monitor.detector.detectorCommand: it is empty");
            positive("monitor.detector.timeoutMs", *timeout_ms)?;
        }
        Triggers::new(self).map(drop)
    }
}
