//! The notice that a launch leaves when it ends, and the receipts of those who have heard it.

use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Run, State};
use crate::files::{self, digest};

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Notice {
    pub request_id: String,
    attempt_id: Option<String>,
    pub payload: Payload,
    #[serde(skip)]
    outbox: PathBuf,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Payload {
    pub outcome: State,
    prompt: String,
    #[serde(default)]
    pub artifacts: Vec<String>,
}

impl Run {
    /// Of the last launch, once its status agrees.
    pub fn notice(&self) -> Option<Notice> {
        let outbox = self.dir.join("terminal-notification");
        let notice: Notice = files::read_if_sound(&outbox.join("request.json"))?;
        let is_current = notice.payload.outcome == self.status.state && notice.attempt_id == self.status.attempt_id;
        is_current.then_some(Notice { outbox, ..notice })
    }
}

impl Notice {
    /// What the chart's final state has to say, without the engine's opening words for a model.
    pub fn message(&self) -> Option<&str> {
        Some(self.payload.prompt.split_once("Inspect the durable run at ")?.1.split_once("\n\n")?.1)
    }

    /// Where the engine keeps it, so that two hosts do not both tell one session.
    fn receipt(&self, host: &str, session: &str) -> PathBuf {
        let owner = digest(format!("{host}\0{session}"));
        self.outbox.join("receipts").join(digest(&self.request_id)).join(format!("{owner}.json"))
    }

    pub fn was_heard(&self, host: &str, session: &str) -> bool {
        files::read_if_sound::<Value>(&self.receipt(host, session)).is_some_and(|receipt| receipt["state"] != "claimed")
    }

    pub fn mark_heard(&self, host: &str, session: &str) -> Result<()> {
        let delivered_at = humantime::format_rfc3339_millis(std::time::SystemTime::now()).to_string();
        let receipt = json!({
            "version": 1, "requestId": self.request_id, "host": host, "sessionId": session, "state": "confirmed",
            "deliveredAt": delivered_at,
        });
        files::write(&self.receipt(host, session), &receipt)
    }
}
