//! A running monitor: its triggers, and the events that they have raised.

mod detector;
mod runner;
pub mod sources;
pub mod spec;
mod triggers;

use std::collections::VecDeque;
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};

use anyhow::Result;
pub use detector::start as start_detector;
pub use runner::Runner;
use serde::Serialize;
use spec::{Monitor, Strategy};
use tau_agent::text::one_line;
use tau_protocol::now_ms;
use triggers::{Hit, Triggers};

const KEPT_EVENTS: usize = 200;
/// Of a line or a match, in an event.
const MAX_TEXT_BYTES: usize = 1000;
/// A line that stays unfinished this long is matched as it is.
const OPEN_LINE_PATIENCE: Duration = Duration::from_millis(100);
/// While matches keep coming, the pause between an agent's notices doubles from the first of these to the second.
const PAUSES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(60)];

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    pub session_id: String,
    pub event_id: u64,
    /// Milliseconds since 1970.
    pub timestamp: u64,
    pub strategy: Strategy,
    pub trigger_id: String,
    pub event_type: String,
    pub matched_text: String,
    pub line_or_diff: String,
    pub stream: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detector_error: Option<String>,
}

impl std::fmt::Display for Event {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let line = one_line(&self.line_or_diff, MAX_TEXT_BYTES);
        write!(formatter, "#{} [{}] {line}", self.event_id, self.trigger_id)?;
        self.detector_error.iter().try_for_each(|error| write!(formatter, " (unchecked: the detector {error})"))
    }
}

pub struct Watch {
    pub triggers: Triggers,
    pub log: Log,
    /// When to match the line that has not ended.
    pub open_line_due: Option<Instant>,
}

pub struct Log {
    session_id: String,
    strategy: Strategy,
    limit: Option<u64>,
    pub events: VecDeque<Event>,
    pub count: u64,
    /// The last event that a notice has told of.
    told: u64,
    /// When that was, and the pause that follows.
    last_notice: Option<(Instant, Duration)>,
    pub detector: Option<SyncSender<Event>>,
    /// Matches that the detector has yet to judge, and those that it had no room for.
    pub undecided: usize,
    pub dropped: u64,
    pub missed_bytes: u64,
}

impl Watch {
    pub fn new(session_id: &str, monitor: &Monitor) -> Result<Self> {
        let log = Log {
            session_id: session_id.to_owned(),
            strategy: monitor.strategy(),
            limit: monitor.max_events(),
            events: VecDeque::new(),
            count: 0,
            told: 0,
            last_notice: None,
            detector: None,
            undecided: 0,
            dropped: 0,
            missed_bytes: 0,
        };
        Ok(Self { triggers: Triggers::new(monitor)?, log, open_line_due: None })
    }

    pub fn feed(&mut self, text: &str) {
        let now = Instant::now();
        self.triggers.feed(text, now, &mut |hit| self.log.offer(&hit));
        // A line that keeps growing, as with dots for progress, is not put off for ever.
        let due = self.open_line_due.filter(|_| !text.contains(['\n', '\r'])).unwrap_or(now + OPEN_LINE_PATIENCE);
        self.open_line_due = self.triggers.has_open_line().then_some(due);
    }

    pub fn match_open_line(&mut self) {
        self.open_line_due = None;
        self.triggers.match_open_line(true, Instant::now(), &mut |hit| self.log.offer(&hit));
    }
}

/// The start of a text, short enough for an event.
fn clipped(text: &str) -> String {
    text[..text.floor_char_boundary(MAX_TEXT_BYTES)].to_owned()
}

impl Log {
    fn offer(&mut self, Hit { trigger, line, matched }: &Hit) {
        let skipped = if line.len() > MAX_TEXT_BYTES { matched.start.saturating_sub(MAX_TEXT_BYTES / 2) } else { 0 };
        let event = Event {
            session_id: self.session_id.clone(),
            event_id: self.count + 1 + self.undecided as u64,
            timestamp: now_ms(),
            strategy: self.strategy,
            trigger_id: (*trigger).to_owned(),
            event_type: (*trigger).to_owned(),
            matched_text: clipped(&line[matched.clone()]),
            line_or_diff: clipped(&line[line.floor_char_boundary(skipped)..]),
            stream: match self.strategy {
                Strategy::Stream => "pty",
                Strategy::PollDiff => "poll",
                Strategy::FileWatch => "file",
            },
            detector_error: None,
        };
        match &self.detector {
            None => self.record(event),
            Some(detector) if detector.try_send(event).is_ok() => self.undecided += 1,
            Some(_) => self.dropped += 1,
        }
    }

    pub fn record(&mut self, event: Event) {
        if self.is_full() {
            return;
        }
        self.count += 1;
        if self.events.len() == KEPT_EVENTS {
            // A noisy trigger gives up its own events before another's only one.
            let own = self.events.iter().position(|old| old.trigger_id == event.trigger_id);
            self.events.remove(own.unwrap_or(0));
        }
        self.events.push_back(Event { event_id: self.count, ..event });
    }

    pub fn is_full(&self) -> bool {
        self.limit.is_some_and(|limit| self.count >= limit)
    }

    pub fn has_news(&self) -> bool {
        self.count > self.told
    }

    /// The time before which an agent is not woken again.
    pub fn paused_until(&self) -> Option<Instant> {
        self.last_notice.map(|(at, pause)| at + pause)
    }

    /// How many events are new, and at most `most` of the latest.
    pub fn take_news(&mut self, most: usize) -> (u64, Vec<Event>) {
        let new = self.count - std::mem::replace(&mut self.told, self.count);
        let shown = self.events.len().min(most).min(new as usize);
        let [least, longest] = PAUSES;
        // Much news means a flood too, however long the agent's turn has kept it waiting.
        let busy = self.last_notice.filter(|&(at, pause)| at.elapsed() < pause * 2 || new > most as u64);
        self.last_notice = Some((Instant::now(), busy.map_or(least, |(_, pause)| longest.min(pause * 2))));
        (new, self.events.range(self.events.len() - shown..).cloned().collect())
    }
}
