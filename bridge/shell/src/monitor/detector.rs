//! The user's command that has the last word on each match.

use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::json;

use super::spec::Detector;
use super::{Event, Runner, clipped};

const TIMEOUT_MS: u64 = 3000;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Verdict {
    emit: Option<bool>,
    trigger_id: Option<String>,
    event_type: Option<String>,
    matched_text: Option<String>,
    line_or_diff: Option<String>,
}

/// Judges what is sent to it, one at a time, until the sender is dropped. `judged` gets `None` for a refusal.
pub fn start(detector: Detector, runner: Runner, judged: impl Fn(Option<Event>) + Send + 'static) -> Sender<Event> {
    let (sender, events) = mpsc::channel::<Event>();
    std::thread::spawn(move || {
        for event in events.iter().take_while(|_| !runner.cancel.is_cancelled()) {
            judged(match ask(&detector, &runner, &event) {
                Ok(verdict) => verdict.apply(event),
                // A broken detector must not hide what it was meant to find.
                Err(error) => Some(Event { detector_error: Some(error.to_string()), ..event }),
            });
        }
    });
    sender
}

fn ask(detector: &Detector, runner: &Runner, event: &Event) -> Result<Verdict> {
    let timeout = Duration::from_millis(detector.timeout_ms.unwrap_or(TIMEOUT_MS));
    let (status, output) = runner.run(&detector.detector_command, Some(&format!("{}\n", json!(event))), timeout)?;
    ensure!(status.success(), "ended with {status}");
    match output.trim() {
        "" | "true" => Ok(Verdict::default()),
        "false" => Ok(Verdict { emit: Some(false), ..Verdict::default() }),
        text => serde_json::from_str(text).map_err(|_| anyhow!("printed neither a boolean nor a JSON object")),
    }
}

impl Verdict {
    fn apply(self, event: Event) -> Option<Event> {
        let or = |new: Option<String>, old: String| new.map_or(old, |new| clipped(&new));
        (self.emit != Some(false)).then(|| Event {
            trigger_id: or(self.trigger_id, event.trigger_id),
            event_type: or(self.event_type, event.event_type),
            matched_text: or(self.matched_text, event.matched_text),
            line_or_diff: or(self.line_or_diff, event.line_or_diff),
            ..event
        })
    }
}
