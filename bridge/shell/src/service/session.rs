//! One session: what is known of it, and how it ends.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tau_agent::Cancel;
use tau_protocol::methods::shell::ShellReply;
use tau_protocol::methods::surface::{Close, Exit, Spawned};
use tau_protocol::now_ms;
use tau_protocol::{SurfaceId, WorkspaceId};
use tau_service::Link;

use super::notices::Mailbox;
use super::output::Reader;
use super::saved::Stamp;
use super::transcript::Follower;
use crate::monitor::Watch;
use crate::name_of;
use crate::plan::Plan;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Exited,
    TimedOut,
    Killed,
    AutoCloseQuiet,
    AgentSettled,
    StreamEnded,
    ScriptFailed,
    Stopped,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Ending {
    pub reason: Reason,
    /// Anything more that there is to say.
    pub remark: String,
    pub snapshot: Option<PathBuf>,
}

/// The part of a session that goes to disk. It holds no output.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub id: String,
    pub plan: Plan,
    pub pane: Option<Spawned>,
    pub workspace: Option<WorkspaceId>,
    pub is_shown: bool,
    pub is_taken_over: bool,
    pub started_at: u64,
    pub exit: Option<Exit>,
    pub ending: Option<Ending>,
}

pub struct Session {
    pub record: Record,
    pub link: Link,
    pub began: Instant,
    /// The last output or input.
    pub active_at: Instant,
    pub queried_at: Option<Instant>,
    /// When the output of an ended session goes.
    pub expires_at: Option<Instant>,
    /// It has expired or was dismissed, and stays only until its owner has been told.
    pub is_gone: bool,
    pub reader: Reader,
    pub updates: Updates,
    pub mailbox: Mailbox,
    /// That of its poll and its detector, while it runs.
    pub env: Option<BTreeMap<String, String>>,
    /// What was last saved, and when new events may next be.
    pub saved: Option<(Stamp, Instant)>,
    /// The last of a monitor's events that is saved in its archive.
    pub archived: u64,
    /// The command gate's record of the unsubmitted line; null if that is unknown.
    pub typing: Value,
    pub follower: Option<Follower>,
    pub watch: Option<Watch>,
    /// A monitor's stream has ended so, and its detector is still at work.
    pub closing: Option<Reason>,
    /// Stops a monitor's sources.
    pub cancel: Cancel,
    pub file_watcher: Option<notify::RecommendedWatcher>,
}

/// What a hands-free agent has been told.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Updates {
    /// When output first came that it has not seen.
    #[serde(skip)]
    pub unseen_since: Option<Instant>,
    pub last_text: String,
    pub spent_chars: usize,
}

impl Session {
    pub fn new(record: Record, link: Link) -> Result<Self> {
        let (now, age) = (Instant::now(), Duration::from_millis(now_ms().saturating_sub(record.started_at)));
        Ok(Self {
            link,
            began: now.checked_sub(age).unwrap_or(now),
            active_at: now,
            queried_at: None,
            expires_at: None,
            is_gone: false,
            reader: Reader::default(),
            updates: Updates::default(),
            mailbox: Mailbox::default(),
            env: None,
            saved: None,
            archived: 0,
            typing: Value::Null,
            follower: record.plan.transcripts.clone().map(Follower::new),
            watch: record.plan.monitor.as_ref().map(|monitor| Watch::new(&record.id, monitor)).transpose()?,
            closing: None,
            cancel: Cancel::default(),
            file_watcher: None,
            record,
        })
    }

    pub fn surface(&self) -> Option<SurfaceId> {
        self.record.pane.as_ref().map(|pane| pane.id)
    }

    pub fn is_running(&self) -> bool {
        self.record.ending.is_none()
    }

    pub fn status(&self) -> String {
        match &self.record.ending {
            Some(ending) => name_of(ending.reason),
            None if self.record.is_taken_over => "user-takeover".into(),
            None => "running".into(),
        }
    }

    pub fn exit_code(&self) -> Option<i32> {
        let reason = self.record.ending.as_ref()?.reason;
        let is_its_own = matches!(reason, Reason::Exited | Reason::StreamEnded | Reason::ScriptFailed);
        self.record.exit.filter(|_| is_its_own)?.status()
    }

    /// One sentence on where it stands.
    pub fn headline(&self) -> String {
        let Record { id, plan, ending, is_taken_over, .. } = &self.record;
        let Some(Ending { reason, remark, .. }) = ending else {
            let driver = if *is_taken_over { ", and the user has taken over" } else { "" };
            return format!("Session {id} is running ({}){driver}.", name_of(plan.mode));
        };
        let how = match reason {
            Reason::Exited | Reason::StreamEnded => "has exited",
            Reason::TimedOut => "was killed at its timeout",
            Reason::Killed => "was killed",
            Reason::AutoCloseQuiet => "was closed because it fell quiet, which says nothing about its success",
            Reason::AgentSettled => "has finished its turn, and was closed",
            Reason::ScriptFailed => "has failed",
            Reason::Stopped => "was stopped",
        };
        let status = self.exit_code().map(|code| format!(" with status {code}")).unwrap_or_default();
        let remark = if remark.is_empty() { String::new() } else { format!(": {remark}") };
        let word = Some(name_of(reason)).filter(|word| !how.contains(word.as_str()));
        let word = word.map(|word| format!(" ({word})")).unwrap_or_default();
        format!("Session {id} {how}{status}{word}{remark}.")
    }

    /// Its details, and `more`. What does not apply is left out.
    pub fn details(&self, more: Value) -> Value {
        let Record { id, plan, ending, is_shown, started_at, .. } = &self.record;
        let log = self.watch.as_ref().map(|watch| &watch.log);
        let mut details = json!({
            "sessionId": id,
            "status": self.status(),
            "mode": plan.mode,
            "command": plan.command,
            "reason": plan.label,
            "cwd": plan.cwd,
            "surfaceId": self.surface(),
            "pid": self.record.pane.as_ref().map(|pane| pane.pid),
            "background": !is_shown,
            "startedAt": started_at,
            "completionReason": ending.as_ref().map(|ending| ending.reason),
            "exitCode": self.exit_code(),
            "snapshotPath": ending.as_ref().map(|ending| &ending.snapshot),
            "worktreePath": plan.worktree,
            "transcriptPath": self.follower.as_ref().map(Follower::path),
            "strategy": plan.monitor.as_ref().map(|monitor| monitor.strategy()),
            "eventCount": log.map(|log| log.count),
            "droppedMatches": log.map(|log| log.dropped),
            "missedBytes": log.map(|log| log.missed_bytes),
        });
        if let (Value::Object(details), Value::Object(more)) = (&mut details, more) {
            details.extend(more);
            details.retain(|_, value| !value.is_null());
        }
        details
    }

    pub fn reply(&self, text: impl Into<String>) -> ShellReply {
        ShellReply { text: text.into(), details: self.details(json!({})) }
    }

    /// Ends its program if that runs, takes its pane off the screen, and leaves a notice.
    pub fn end(&mut self, reason: Reason, remark: &str) {
        if !self.is_running() {
            return;
        }
        let reason = if self.watch.is_some() && reason == Reason::Killed { Reason::Stopped } else { reason };
        self.record.ending = Some(Ending { reason, remark: remark.to_owned(), snapshot: self.write_snapshot() });
        (self.record.is_taken_over, self.env) = (false, None);
        self.cancel.cancel();
        self.watch.iter_mut().for_each(Watch::stop);
        // Its thread may be waiting for our lock.
        if let Some(watcher) = self.file_watcher.take() {
            std::thread::spawn(move || drop(watcher));
        }
        self.announce_end();
        self.terminate();
        let _ = self.hide();
        self.keep_output();
        self.draw_note();
    }

    pub fn keep_output(&mut self) {
        self.expires_at = Some(Instant::now() + Duration::from_millis(self.record.plan.settings.keep_output_ms));
    }

    /// Ends it, and gives up its output.
    pub fn dismiss(&mut self) {
        self.end(Reason::Killed, "it was dismissed");
        if let Some(pane) = self.record.pane.take() {
            let _ = self.link.call(&Close { surface_id: Some(pane.id) });
        }
        (self.is_gone, self.reader, self.follower) = (true, Reader::default(), None);
    }
}
