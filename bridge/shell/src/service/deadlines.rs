//! What a session does when time passes. One that waits for nothing has no deadline.

use std::time::{Duration, Instant};

use serde_json::json;
use tau_protocol::methods::shell::ShellNoticeKind;

use super::session::{Reason, Session};
use super::transcript::{Follower, Turn};
use crate::request::{Mode, UpdateMode};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Due {
    OpenLine,
    Transcript,
    Timeout,
    Quiet,
    Update,
    Expiry,
    Save,
}

impl Session {
    fn next_due(&self) -> Option<(Instant, Due)> {
        let plan = &self.record.plan;
        if !self.is_running() {
            return self.expires_at.filter(|_| !self.is_gone && !self.record.is_shown).map(|at| (at, Due::Expiry));
        }
        // Nothing is closed under the user's hands.
        let is_free = !self.record.is_taken_over;
        let quiet_at = self.active_at + plan.quiet_threshold();
        let turn = self.follower.as_ref().map_or(Turn::Unknown, |follower| follower.turn);
        let closes_at = match turn {
            Turn::InProgress => quiet_at + Duration::from_millis(plan.settings.pi_settlement_max_wait_ms),
            _ => quiet_at,
        };
        let update_at = self.updates.unseen_since.map(|since| match plan.hands_free.update_mode.unwrap_or_default() {
            UpdateMode::OnQuiet => quiet_at.min(since + plan.update_interval()),
            UpdateMode::Interval => since + plan.update_interval(),
        });
        let deadlines = [
            (self.watch.as_ref().and_then(|watch| watch.open_line_due), Due::OpenLine),
            (self.save_due(), Due::Save),
            (self.follower.as_ref().and_then(|follower| follower.due), Due::Transcript),
            (plan.timeout.filter(|_| is_free).map(|ms| self.began + Duration::from_millis(ms)), Due::Timeout),
            ((is_free && plan.closes_on_quiet()).then(|| closes_at.max(self.began + plan.grace_period())), Due::Quiet),
            (update_at.filter(|_| is_free && plan.mode == Mode::HandsFree && turn == Turn::Unknown), Due::Update),
        ];
        deadlines.into_iter().filter_map(|(at, due)| Some((at?, due))).min()
    }

    pub fn next_deadline(&self) -> Option<Instant> {
        self.next_due().map(|(at, _)| at)
    }

    /// Does the first thing that is due, and says whether there was one.
    pub fn meet_deadline(&mut self, now: Instant) -> bool {
        let Some((_, due)) = self.next_due().filter(|&(at, _)| at <= now) else { return false };
        match due {
            Due::OpenLine => {
                self.watch.iter_mut().for_each(|watch| watch.match_open_line());
                self.end_if_done();
            }
            Due::Transcript => self.read_transcript(),
            Due::Timeout => self.end(Reason::TimedOut, ""),
            Due::Quiet => {
                // A turn may have begun with nothing printed.
                self.read_transcript();
                if self.next_due().is_some_and(|(at, due)| due == Due::Quiet && at <= now) {
                    self.end(Reason::AutoCloseQuiet, "");
                }
            }
            Due::Update => self.announce_progress(),
            Due::Expiry => self.dismiss(),
            // The clock saves after every deadline.
            Due::Save => {}
        }
        true
    }

    /// Announces a spawned pi's new answer, which also ends a dispatch.
    pub fn read_transcript(&mut self) {
        let Some(answer) = self.follower.as_mut().and_then(Follower::look) else { return };
        if self.record.plan.known_answer.replace(answer.id.clone()) == Some(answer.id) {
            return;
        }
        let text = format!("The agent in session {} has finished a turn:\n\n{}", self.record.id, answer.text);
        self.announce(
            ShellNoticeKind::Settled,
            text,
            json!({"message": answer.text, "stopReason": answer.stop_reason}),
        );
        if self.record.plan.mode == Mode::Dispatch && !self.record.is_taken_over && self.record.exit.is_none() {
            self.end(Reason::AgentSettled, "");
        }
    }
}
