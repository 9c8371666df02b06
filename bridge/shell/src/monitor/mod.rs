//! A running monitor: its triggers, its detector, and the events that they have raised.

mod detector;
mod log;
mod runner;
pub mod sources;
pub mod spec;
mod triggers;

use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use anyhow::Result;
pub use detector::start as start_detector;
use log::clipped;
pub use log::{Event, Log};
pub use runner::Runner;
use spec::Monitor;
use tau_protocol::now_ms;
use triggers::Triggers;

/// A line that stays unfinished this long is matched as it is.
const OPEN_LINE_PATIENCE: Duration = Duration::from_millis(100);

pub struct Watch {
    pub triggers: Triggers,
    pub log: Log,
    /// When to match the line that has not ended.
    pub open_line_due: Option<Instant>,
    detector: Option<Sender<Event>>,
    /// The detector has the first of the undecided matches.
    is_judging: bool,
}

impl Event {
    fn raised_at(&self) -> Instant {
        let (now, age) = (Instant::now(), Duration::from_millis(now_ms().saturating_sub(self.timestamp)));
        now.checked_sub(age).unwrap_or(now)
    }
}

impl Watch {
    pub fn new(session_id: &str, monitor: &Monitor) -> Result<Self> {
        let (triggers, log) = (Triggers::new(monitor)?, Log::new(session_id, monitor));
        Ok(Self { triggers, log, open_line_due: None, detector: None, is_judging: false })
    }

    /// Goes on from the log of an earlier process.
    pub fn resume(&mut self, log: Log, events: impl IntoIterator<Item = Event>) {
        self.log = log;
        for event in events {
            self.triggers.remember(&event.trigger_id, &event.line_or_diff);
            self.triggers.start_cooldown(&event.trigger_id, event.raised_at());
            self.log.keep(event);
        }
    }

    pub fn feed(&mut self, text: &str) {
        let now = Instant::now();
        self.triggers.feed(text, now, &mut |hit| self.log.offer(&hit));
        // A line that keeps growing, as with dots for progress, is not put off for ever.
        let due = self.open_line_due.filter(|_| !text.contains(['\n', '\r'])).unwrap_or(now + OPEN_LINE_PATIENCE);
        self.open_line_due = self.triggers.has_open_line().then_some(due);
        self.consult_detector();
    }

    pub fn match_open_line(&mut self) {
        self.open_line_due = None;
        self.triggers.match_open_line(true, Instant::now(), &mut |hit| self.log.offer(&hit));
        self.consult_detector();
    }

    pub fn set_detector(&mut self, detector: Sender<Event>) {
        self.detector = Some(detector);
        self.consult_detector();
    }

    /// Lets go of what only a running monitor needs.
    pub fn stop(&mut self) {
        (self.detector, self.log.last_run) = (None, None);
        self.log.undecided.clear();
    }

    fn consult_detector(&mut self) {
        if let (Some(detector), Some(next), false) = (&self.detector, self.log.undecided.front(), self.is_judging) {
            self.is_judging = detector.send(Event { event_id: self.log.count + 1, ..next.event.clone() }).is_ok();
        }
    }

    /// Takes the detector's verdict. Only a match that it emits counts for the cooldown, or as a line that has fired.
    pub fn judge(&mut self, emitted: Option<Event>) {
        let Some(judged) = self.log.undecided.pop_front() else { return };
        let Event { trigger_id, timestamp, .. } = &judged.event;
        if let Some(event) = emitted {
            let cooldown = self.triggers.start_cooldown(trigger_id, event.raised_at());
            self.log.undecided.retain(|later| {
                let gap = Duration::from_millis(later.event.timestamp.saturating_sub(*timestamp));
                let is_silenced = later.event.trigger_id == *trigger_id && gap < cooldown;
                if is_silenced {
                    self.triggers.forget_line(trigger_id, later.line_hash);
                }
                !is_silenced
            });
            self.log.record(event);
        } else {
            self.triggers.forget_line(trigger_id, judged.line_hash);
        }
        (self.is_judging, self.log.version) = (false, self.log.version + 1);
        self.consult_detector();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn watch(mut monitor: Value) -> Watch {
        monitor["triggers"] = json!(["noise", "rare"].map(|id| json!({"id": id, "kind": "literal", "pattern": id})));
        Watch::new("it", &serde_json::from_value(monitor).unwrap()).unwrap()
    }

    fn lines<'a>(events: impl IntoIterator<Item = &'a Event>) -> Vec<&'a str> {
        events.into_iter().map(|event| event.line_or_diff.as_str()).collect()
    }

    fn noise(numbers: std::ops::Range<usize>) -> String {
        numbers.map(|number| format!("noise {number}\n")).collect()
    }

    #[test]
    fn a_rejected_match_starts_no_cooldown_and_is_no_repeat() {
        let mut watch = watch(json!({"throttle": {"cooldownMs": 600_000}, "detector": {"detectorCommand": "x"}}));
        let (sender, asked) = std::sync::mpsc::channel();
        watch.set_detector(sender);
        let judge = |watch: &mut Watch, emit: bool| {
            let event = asked.try_recv().unwrap();
            watch.judge(emit.then(|| event.clone()));
            (event.event_id, event.line_or_diff)
        };
        watch.feed("noise 1\n");
        assert_eq!(judge(&mut watch, false), (1, "noise 1".into()));
        watch.feed("noise 2\nnoise 1\nnoise 3\nrare\n");
        assert_eq!(judge(&mut watch, false), (1, "noise 2".into()));
        assert_eq!(judge(&mut watch, true), (1, "noise 1".into()));
        watch.feed("noise 4\n");
        assert_eq!(judge(&mut watch, true), (2, "rare".into()));
        assert!(asked.try_recv().is_err());
        assert_eq!(lines(&watch.log.events), ["noise 1", "rare"]);
    }

    #[test]
    fn a_noisy_trigger_pushes_out_no_event_of_a_rare_one() {
        let mut watch = watch(json!({}));
        watch.feed(&format!("rare 1\n{}rare 2\n{}", noise(0..500), noise(500..1000)));
        let kept = lines(&watch.log.events);
        assert_eq!((kept.len(), &kept[..3], kept[199]), (200, &["rare 1", "rare 2", "noise 802"][..], "noise 999"));
        let (count, shown) = watch.log.news(3);
        assert_eq!((count, lines(shown)), (1002, vec!["rare 2", "noise 998", "noise 999"]));
    }

    #[test]
    fn a_resumed_monitor_keeps_its_cooldowns_and_repeats_no_line() {
        for (monitor, expected) in [(json!({}), 2), (json!({"throttle": {"cooldownMs": 600_000}}), 1)] {
            let (mut first, mut second) = (watch(monitor.clone()), watch(monitor));
            first.feed("noise 1\n");
            second.resume(serde_json::from_value(json!(first.log)).unwrap(), first.log.events);
            second.feed("noise 1\nnoise 2\n");
            assert_eq!(second.log.count, expected);
        }
    }
}
