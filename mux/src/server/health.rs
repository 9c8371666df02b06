//! What has gone wrong with tau itself, for the user and for `system.health`.

use std::collections::BTreeMap;

use tau_protocol::methods::system::{Health, HealthEntry, HealthReport, Severity};
use tau_protocol::now_ms;

use super::Server;
use super::connection::ConnectionId;
use super::dispatch::{Answer, Call, Result};
use crate::chrome::Tone;
use crate::log::log;

/// The parts that are always reported, with what they say while all is well.
const PARTS: [(&str, &str); 3] =
    [("keeper", "holds every pane"), ("screens", "survive a crash"), ("state", "is saved for the next start")];

#[derive(Default)]
pub struct Troubles {
    entries: BTreeMap<String, HealthEntry>,
    /// The latest trouble, if no client was there to see it.
    unseen: Option<(Tone, String)>,
}

impl Server {
    /// Logs a trouble with one part and tells the user, unless it is the one already reported.
    pub fn report_trouble(&mut self, part: &str, tone: Tone, message: impl Into<String>) {
        let message = message.into();
        if self.health.entries.get(part).is_some_and(|entry| entry.message == message) {
            return;
        }
        log!("{message}");
        self.tell_everyone(tone, message.clone());
        let severity = if tone == Tone::Error { Severity::Error } else { Severity::Degraded };
        self.health
            .entries
            .insert(part.into(), HealthEntry { id: part.into(), severity, message, updated_at: now_ms() });
    }

    /// Tells every client, or else the next one to attach.
    pub fn tell_everyone(&mut self, tone: Tone, message: String) {
        for client in self.client_ids() {
            self.show_message(client, tone, &message);
        }
        self.health.unseen = self.clients.is_empty().then_some((tone, message));
    }

    pub fn clear_trouble(&mut self, part: &str) {
        if let Some(entry) = self.health.entries.remove(part) {
            self.health.unseen.take_if(|(_, message)| *message == entry.message);
        }
    }

    pub fn has_trouble(&self, part: &str) -> bool {
        self.health.entries.contains_key(part)
    }

    pub fn show_unseen_trouble(&mut self, client: ConnectionId) {
        if let Some((tone, message)) = self.health.unseen.take() {
            self.show_message(client, tone, &message);
        }
    }
}

impl Answer for Health {
    fn answer(self, server: &mut Server, _: &Call) -> Result<HealthReport> {
        let troubles = &server.health.entries;
        let well = PARTS.iter().filter(|(part, _)| !troubles.contains_key(*part)).map(|&(part, message)| HealthEntry {
            id: part.into(),
            severity: Severity::Ok,
            message: message.into(),
            updated_at: now_ms(),
        });
        Ok(HealthReport { ok: troubles.is_empty(), entries: troubles.values().cloned().chain(well).collect() })
    }
}
