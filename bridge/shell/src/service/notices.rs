//! What a session has to tell its owner. Notices wait here, merged, until the owner can take them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};
use tau_protocol::methods::shell::{ShellNotice, ShellNoticeKind as Kind, Wait};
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

/// Whether it only shows output, which a later look at the session supersedes.
fn is_progress(notice: &ShellNotice) -> bool {
    notice.kind == Kind::Update && notice.details.get("output").is_some()
}

impl Session {
    fn notice(&self, kind: Kind, text: String, more: Value) -> ShellNotice {
        ShellNotice { kind, text, details: self.details(more), last: false }
    }

    pub fn announce(&mut self, kind: Kind, text: String, more: Value) {
        self.leave(self.notice(kind, text, more));
    }

    fn leave(&mut self, notice: ShellNotice) {
        self.notices.retain(|waiting| !is_progress(waiting));
        if self.notices.len() == MAX_WAITING {
            self.notices.remove(0);
        }
        self.notices.push(notice);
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
        self.notices.retain(|notice| !is_progress(notice) && !notice.last);
    }

    pub fn has_news(&self) -> bool {
        !self.notices.is_empty() || self.watch.as_ref().is_some_and(|watch| watch.log.has_news())
    }

    /// When an owner that is woken may next hear of it.
    fn news_at(&self, now: Instant) -> Option<Instant> {
        let paused = self.watch.as_ref().and_then(|watch| watch.log.paused_until()).filter(|_| self.notices.is_empty());
        self.has_news().then(|| paused.unwrap_or(now))
    }

    fn take_notices(&mut self) -> Vec<ShellNotice> {
        let log = self.watch.as_mut().map(|watch| &mut watch.log).filter(|log| log.has_news());
        let fired = log.map(|log| log.take_news(EVENTS_IN_A_NOTICE)).map(|(count, events)| {
            let mut text = format!("Monitor {} has fired:", self.record.id);
            if count > events.len() as u64 {
                text += &format!(" {count} events, of which these are the last; monitor_events has more.");
            }
            text.extend(events.iter().map(|event| format!("\n{event}")));
            self.notice(Kind::MonitorEvent, text, json!({"events": events, "newEvents": count}))
        });
        fired.into_iter().chain(self.notices.drain(..)).collect()
    }
}

impl Hub {
    pub(super) fn wait(self: &Arc<Self>, wait: &Wait, call: &Call) -> Result<Vec<ShellNotice>> {
        let deadline = wait.timeout_ms.map(|ms| Instant::now() + Duration::from_millis(ms));
        let take = |session: &mut Session| if wait.peek { Vec::new() } else { session.take_notices() };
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
