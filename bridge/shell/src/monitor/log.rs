//! A monitor's events, and how far its owner has been told of them. All of it outlives the service.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tau_agent::text::one_line;
use tau_protocol::now_ms;

use super::spec::{Monitor, Strategy};
use super::triggers::{Hit, hash_of};

const KEPT_EVENTS: usize = 200;
/// More matches than this are not kept waiting for the detector.
const MAX_UNDECIDED: usize = 256;
/// Of a line or a match, in an event.
const MAX_TEXT_BYTES: usize = 1000;
/// While matches keep coming, the pause between an agent's notices doubles from the first of these to the second.
const PAUSES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(60)];

#[derive(Clone, Debug, Serialize, Deserialize)]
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
    pub stream: Stream,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detector_error: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stream {
    Pty,
    Poll,
    File,
}

impl std::fmt::Display for Event {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let line = one_line(&self.line_or_diff, MAX_TEXT_BYTES);
        write!(formatter, "#{} [{}] {line}", self.event_id, self.trigger_id)?;
        self.detector_error.iter().try_for_each(|error| write!(formatter, " (unchecked: the detector {error})"))
    }
}

/// A match that the detector has yet to judge.
#[derive(Clone, Serialize, Deserialize)]
pub struct Undecided {
    pub event: Event,
    pub line_hash: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Log {
    session_id: String,
    strategy: Strategy,
    limit: Option<u64>,
    has_detector: bool,
    /// They are saved apart from the rest.
    #[serde(skip)]
    pub events: VecDeque<Event>,
    /// How many of those each trigger has.
    #[serde(skip)]
    shares: BTreeMap<String, usize>,
    pub count: u64,
    /// The last event that a notice has told of.
    told: u64,
    /// When that was, and the pause that follows.
    #[serde(skip)]
    last_notice: Option<(Instant, Duration)>,
    pub undecided: VecDeque<Undecided>,
    /// Matches that the detector had no room for.
    pub dropped: u64,
    pub missed_bytes: u64,
    /// What a polled command printed last.
    pub last_run: Option<String>,
    /// Differs after every change that is worth saving.
    pub version: u64,
}

/// The start of a text, short enough for an event.
pub fn clipped(text: &str) -> String {
    text[..text.floor_char_boundary(MAX_TEXT_BYTES)].to_owned()
}

impl Log {
    pub fn new(session_id: &str, monitor: &Monitor) -> Self {
        Self {
            session_id: session_id.to_owned(),
            strategy: monitor.strategy(),
            limit: monitor.max_events(),
            has_detector: monitor.detector.is_some(),
            ..Self::default()
        }
    }

    pub(super) fn offer(&mut self, Hit { trigger, line, matched }: &Hit) {
        if self.undecided.len() == MAX_UNDECIDED {
            self.dropped += 1;
            return;
        }
        let skipped = if line.len() > MAX_TEXT_BYTES { matched.start.saturating_sub(MAX_TEXT_BYTES / 2) } else { 0 };
        let event = Event {
            session_id: self.session_id.clone(),
            event_id: 0,
            timestamp: now_ms(),
            strategy: self.strategy,
            trigger_id: (*trigger).to_owned(),
            event_type: (*trigger).to_owned(),
            matched_text: clipped(&line[matched.clone()]),
            line_or_diff: clipped(&line[line.floor_char_boundary(skipped)..]),
            stream: match self.strategy {
                Strategy::Stream => Stream::Pty,
                Strategy::PollDiff => Stream::Poll,
                Strategy::FileWatch => Stream::File,
            },
            detector_error: None,
        };
        self.version += 1;
        match self.has_detector {
            true => self.undecided.push_back(Undecided { event, line_hash: hash_of(line) }),
            false => self.record(event),
        }
    }

    pub(super) fn record(&mut self, event: Event) {
        if self.is_full() {
            return;
        }
        self.count += 1;
        self.keep(Event { event_id: self.count, ..event });
    }

    pub(super) fn keep(&mut self, event: Event) {
        *self.shares.entry(event.trigger_id.clone()).or_default() += 1;
        self.events.push_back(event);
        if self.events.len() > KEPT_EVENTS {
            self.evict();
        }
    }

    /// Drops the oldest event of the trigger that has the most, so that a noisy one pushes out no other's.
    fn evict(&mut self) {
        let most = self.shares.values().max().copied();
        let oldest = self.events.iter().position(|event| self.shares.get(&event.trigger_id).copied() == most);
        let gone = self.events.remove(oldest.unwrap_or(0)).map(|event| event.trigger_id).unwrap_or_default();
        self.shares.entry(gone).and_modify(|share| *share -= 1);
        self.shares.retain(|_, share| *share > 0);
    }

    pub fn note_run(&mut self, output: String) {
        (self.last_run, self.version) = (Some(output), self.version + 1);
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

    /// How many events are new, and at most `most` of them: each trigger's latest, and then the latest of the rest.
    pub fn news(&self, most: usize) -> (u64, Vec<&Event>) {
        let mut triggers = HashSet::new();
        let new = self.events.iter().rev().take_while(|event| event.event_id > self.told);
        let (mut shown, rest): (Vec<_>, Vec<_>) = new.partition(|event| triggers.insert(&event.trigger_id));
        shown.extend(rest);
        shown.truncate(most);
        shown.sort_by_key(|event| event.event_id);
        (self.count - self.told, shown)
    }

    /// The owner has had the events up to this one, in a notice that shows `most`.
    pub fn note_told(&mut self, event_id: u64, most: usize) {
        let new @ 1.. = event_id.min(self.count).saturating_sub(self.told) else { return };
        (self.told, self.version) = (self.told + new, self.version + 1);
        let [least, longest] = PAUSES;
        // Much news means a flood too, however long the agent's turn has kept it waiting.
        let busy = self.last_notice.filter(|&(at, pause)| at.elapsed() < pause * 2 || new > most as u64);
        self.last_notice = Some((Instant::now(), busy.map_or(least, |(_, pause)| longest.min(pause * 2))));
    }
}
