//! What a session has to tell its owner. Notices wait here, merged, until they have been delivered.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tau_protocol::methods::shell::{Acknowledge, ShellNotice, ShellNoticeKind as Kind, Wait};
use tau_protocol::{Done, now_ms};
use tau_service::Call;

use super::output::Bounds;
use super::session::Session;
use super::{Hub, Look};
use crate::request::Mode;

const PREVIEW: Bounds = Bounds { lines: 30, chars: 2000 };
const DISPATCH_PREVIEW: Bounds = Bounds { lines: 50, chars: 5000 };
const UPDATE_LINES: usize = 50;
const UPDATE_CHARS: usize = 1500;
const ALL_UPDATES_CHARS: usize = 100_000;
const EVENTS_IN_A_NOTICE: usize = 10;
/// For an owner that has gone.
const MAX_WAITING: usize = 20;

#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Mailbox {
    /// Tells its ids from those of an earlier session of the same name, or from before tau was stopped.
    opened_at: u64,
    last_number: u64,
    pub notices: Vec<ShellNotice>,
}

impl Default for Mailbox {
    fn default() -> Self {
        Self { opened_at: now_ms(), last_number: 0, notices: Vec::new() }
    }
}

impl Mailbox {
    /// Differs after every change.
    pub fn version(&self) -> (u64, usize) {
        (self.last_number, self.notices.len())
    }
}

/// Whether it only shows output, which a later look at the session supersedes.
fn is_progress(notice: &ShellNotice) -> bool {
    notice.kind == Kind::Update && notice.details.get("output").is_some()
}

impl Session {
    fn notice(&self, kind: Kind, text: String, more: Value) -> ShellNotice {
        ShellNotice { id: String::new(), kind, text, details: self.details(more), last: false }
    }

    /// How the ids of its notices begin. A number follows, or `e` and the id of the last event that one tells of.
    fn id_prefix(&self) -> String {
        format!("{}/{}/", self.record.id, self.mailbox.opened_at)
    }

    pub fn announce(&mut self, kind: Kind, text: String, more: Value) {
        self.leave(self.notice(kind, text, more));
    }

    fn leave(&mut self, notice: ShellNotice) {
        self.mailbox.notices.retain(|waiting| !is_progress(waiting));
        if self.mailbox.notices.len() == MAX_WAITING {
            self.mailbox.notices.remove(0);
        }
        self.mailbox.last_number += 1;
        let id = format!("{}{}", self.id_prefix(), self.mailbox.last_number);
        self.mailbox.notices.push(ShellNotice { id, ..notice });
    }

    pub fn announce_end(&mut self) {
        self.leave(self.last_notice());
    }

    pub fn last_notice(&self) -> ShellNotice {
        let (plan, mut text) = (&self.record.plan, self.headline());
        let details = self.details(json!({}));
        for (member, label) in [
            ("worktreePath", "worktree stays at"),
            ("transcriptPath", "transcript is"),
            ("snapshotPath", "last lines are in"),
        ] {
            text.extend(details[member].as_str().map(|path| format!("\nIts {label} {path}")));
        }
        text.extend(self.watch.as_ref().map(|_| format!("\n{}", self.tally())));
        let bounds = if plan.mode == Mode::Dispatch { DISPATCH_PREVIEW } else { PREVIEW };
        // A monitor's output is news only if it failed, and a pi's closing message says more than its screen.
        let wanted = match details["completionReason"].as_str() {
            Some("script-failed") => true,
            reason => self.watch.is_none() && reason != Some("agent-settled"),
        };
        let output = (plan.preview.enabled.unwrap_or(wanted))
            .then(|| self.tail(bounds.asked(plan.preview.lines, plan.preview.max_chars)));
        text.extend(output.iter().filter(|output| !output.is_empty()).map(|output| format!("\n\n{output}")));
        let kind = if self.watch.is_some() { Kind::MonitorLifecycle } else { Kind::Transfer };
        ShellNotice { last: true, ..self.notice(kind, text, json!({"output": output})) }
    }

    /// A monitor's count of events, and of what it could not look at.
    pub fn tally(&self) -> String {
        let Some(log) = self.watch.as_ref().map(|watch| &watch.log) else { return String::new() };
        let mut text = format!("Events: {}.", log.count);
        if log.dropped > 0 {
            text += &format!(" Matches that came too fast for the detector: {}.", log.dropped);
        }
        if log.missed_bytes > 0 {
            text += &format!(" Bytes that came too fast to match: {}.", log.missed_bytes);
        }
        text
    }

    /// Tells a hands-free agent what the pane shows, if that is new to it.
    pub fn announce_progress(&mut self) {
        self.updates.unseen_since = None;
        let timing = &self.record.plan.hands_free;
        let left = timing.max_total_chars.unwrap_or(ALL_UPDATES_CHARS).saturating_sub(self.updates.spent_chars);
        let chars = timing.update_max_chars.unwrap_or(UPDATE_CHARS).min(left);
        let output = self.tail(Bounds { lines: UPDATE_LINES, chars });
        if output.is_empty() || output == self.updates.last_text {
            return;
        }
        let length = output.chars().count();
        let farewell =
            if length == left { "\n\nThat is all that updates may show. From now on, query it." } else { "" };
        let text = format!("{}\n\n{output}{farewell}", self.headline());
        self.announce(Kind::Update, text, json!({"output": output}));
        self.updates.spent_chars += length;
        self.updates.last_text = output;
    }

    /// The owner has looked for itself, so that there is no need to wake it for the same.
    pub fn note_seen(&mut self) {
        self.updates.unseen_since = None;
        self.mailbox.notices.retain(|notice| !is_progress(notice) && !notice.last);
    }

    pub fn has_news(&self) -> bool {
        !self.mailbox.notices.is_empty() || self.watch.as_ref().is_some_and(|watch| watch.log.has_news())
    }

    /// When an owner that is woken may next hear of it.
    fn news_at(&self, now: Instant) -> Option<Instant> {
        let paused =
            self.watch.as_ref().and_then(|watch| watch.log.paused_until()).filter(|_| self.mailbox.notices.is_empty());
        self.has_news().then(|| paused.unwrap_or(now))
    }

    fn news(&self) -> Vec<ShellNotice> {
        let fired = self.watch.as_ref().map(|watch| &watch.log).filter(|log| log.has_news()).map(|log| {
            let (count, events) = log.news(EVENTS_IN_A_NOTICE);
            let mut text = format!("Monitor {} has fired:", self.record.id);
            if count > events.len() as u64 {
                text += &format!(" {count} events, of which these are the latest; monitor_events has more.");
            }
            text.extend(events.iter().map(|event| format!("\n{event}")));
            let notice = self.notice(Kind::MonitorEvent, text, json!({"events": events, "newEvents": count}));
            ShellNotice { id: format!("{}e{}", self.id_prefix(), log.count), ..notice }
        });
        fired.into_iter().chain(self.mailbox.notices.iter().cloned()).collect()
    }

    fn acknowledge<'a>(&mut self, ids: impl Iterator<Item = &'a String>) {
        let prefix = self.id_prefix();
        for id in ids.filter(|id| id.starts_with(&prefix)) {
            self.mailbox.notices.retain(|notice| notice.id != *id);
            let event_id = id[prefix.len()..].strip_prefix('e').and_then(|digits| digits.parse().ok());
            if let Some((watch, event_id)) = self.watch.as_mut().zip(event_id) {
                watch.log.note_told(event_id, EVENTS_IN_A_NOTICE);
            }
        }
    }
}

impl Hub {
    pub(super) fn acknowledge(&self, Acknowledge { ids }: &Acknowledge) -> Done {
        let mut state = self.lock();
        state.sessions.iter_mut().for_each(|session| session.acknowledge(ids.iter()));
        self.settle(&mut state);
        Done
    }

    pub(super) fn wait(self: &Arc<Self>, wait: &Wait, call: &Call) -> Result<Vec<ShellNotice>> {
        let deadline = wait.timeout_ms.map(|ms| Instant::now() + Duration::from_millis(ms));
        let take = |session: &mut Session| {
            let notices = session.news();
            if !wait.peek {
                session.acknowledge(notices.iter().map(|notice| &notice.id));
            }
            notices
        };
        self.until(call, |state| {
            let (now, mut again) = (Instant::now(), deadline);
            let mut owned = Vec::from_iter(state.sessions.iter_mut().filter(|it| it.record.plan.owner == wait.owner));
            if let Some(id) = &wait.session_id {
                if let Some(session) = owned.into_iter().find(|it| it.record.id == *id && it.has_news()) {
                    return Ok(Look::Ready(take(session)));
                }
                let session = state.named(id)?;
                if !session.is_running() {
                    return Ok(Look::Ready(vec![session.last_notice()]));
                }
            } else {
                again = owned.iter().filter_map(|session| session.news_at(now)).chain(deadline).min();
                owned.retain(|session| session.news_at(now).is_some_and(|at| at <= now));
                if !owned.is_empty() {
                    return Ok(Look::Ready(owned.into_iter().flat_map(take).collect()));
                }
            }
            Ok(if deadline.is_some_and(|at| at <= now) { Look::Ready(Vec::new()) } else { Look::Again(again) })
        })
    }
}
