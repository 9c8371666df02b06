//! What programs post by escape sequence: the bell, OSC 9, 99 and 777 notifications, and OSC 9;4 progress.

use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use tau_protocol::SurfaceId;
use tau_protocol::methods::agent::AgentState;
use tau_protocol::methods::sidebar::{Progress, ProgressState};

use super::{MAX_TEXT_BYTES, Place};
use crate::server::Server;

const BELL_TITLE: &str = "Bell";
/// How many of a pane's OSC 99 notifications may be arriving in pieces at once.
const MAX_DRAFTS: usize = 8;

/// Lets `N` things through each second.
#[derive(Default)]
pub struct Allowance<const N: u8> {
    since: Option<Instant>,
    used: u8,
}

impl<const N: u8> Allowance<N> {
    pub fn take(&mut self) -> bool {
        if self.since.is_none_or(|since| since.elapsed() >= Duration::from_secs(1)) {
            (self.since, self.used) = (Some(Instant::now()), 0);
        }
        self.used = self.used.saturating_add(1);
        self.used <= N
    }
}

#[derive(Default)]
pub struct Speaker {
    /// A file that is printed by mistake must not push out everyone else's notifications.
    allowance: Allowance<20>,
    bells: Allowance<20>,
    drafts: Vec<Draft>,
}

#[derive(Default)]
struct Draft {
    id: String,
    title: Vec<u8>,
    body: Vec<u8>,
}

impl Speaker {
    /// Takes a piece of kitty's `metadata;payload`, and gives the title and the body once they are whole.
    fn read_piece(&mut self, payload: &str) -> Option<[String; 2]> {
        let (metadata, text) = payload.split_once(';').unwrap_or((payload, ""));
        let get = |key: &str| metadata.split(':').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='));
        let (id, part) = (get("i").unwrap_or_default(), get("p").unwrap_or("title"));
        if matches!(part, "?" | "close" | "alive") {
            return None;
        }
        let mut draft = match self.drafts.iter().position(|draft| draft.id == id) {
            Some(index) => self.drafts.remove(index),
            None => Draft { id: id.to_owned(), ..Draft::default() },
        };
        if let Some(field) =
            [("title", &mut draft.title), ("body", &mut draft.body)].into_iter().find(|(name, _)| *name == part)
        {
            let decoded = (get("e") == Some("1")).then(|| BASE64_STANDARD_NO_PAD.decode(text.trim_end_matches('=')));
            field.1.extend(decoded.map_or_else(|| text.into(), Result::unwrap_or_default));
            field.1.truncate(MAX_TEXT_BYTES);
        }
        if get("d") == Some("0") {
            self.drafts.insert(0, draft);
            self.drafts.truncate(MAX_DRAFTS);
            return None;
        }
        Some([draft.title, draft.body].map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }
}

impl Server {
    pub fn hear_notification(&mut self, id: SurfaceId, code: u32, payload: &str) {
        let (first, rest) = payload.split_once(';').unwrap_or((payload, ""));
        let speaker = self.board.speakers.entry(id).or_default();
        let said = match (code, first) {
            (9, "4") => return self.hear_progress(id, rest),
            // ConEmu's other commands, such as the directory that some prompts report.
            (9, _) if first.parse().is_ok_and(|command: u8| (1..=12).contains(&command)) => None,
            (9, _) => Some([payload, ""].map(str::to_owned)),
            (777, "notify") => Some(<[&str; 2]>::from(rest.split_once(';').unwrap_or((rest, ""))).map(str::to_owned)),
            (99, _) => speaker.read_piece(payload),
            _ => None,
        };
        if let Some([title, body]) = said.filter(|[title, body]| !(title.is_empty() && body.is_empty()))
            && speaker.allowance.take()
        {
            self.notify(Some(id), &title, &body);
        }
    }

    /// `state;percent`.
    fn hear_progress(&mut self, id: SurfaceId, report: &str) {
        let mut fields = report.split(';');
        let state = fields.next().unwrap_or_default();
        let given = fields.next().and_then(|percent| percent.parse::<f64>().ok()).filter(|percent| percent.is_finite());
        let given = given.map(|percent| (percent / 100.0).clamp(0.0, 1.0));
        let latest = given.or_else(|| self.surface_progress(id)?.value);
        let (state, value) = match state {
            "" | "0" => return self.clear_surface_progress(id),
            "1" => (ProgressState::Normal, given.or(Some(0.0))),
            "2" => (ProgressState::Error, latest),
            "3" => (ProgressState::Normal, None),
            "4" => (ProgressState::Paused, latest),
            _ => return,
        };
        self.set_progress(Place::of_surface(id), Some(Progress { value, label: None, state, surface_id: Some(id) }));
    }

    /// In the pane that the user is looking at, a bell is only a sound. Elsewhere it notifies, once until that is read.
    pub fn hear_bell(&mut self, id: SurfaceId) {
        if !self.board.speakers.entry(id).or_default().bells.take() {
            return;
        }
        // An agent rings as its turn ends or blocks, which has a notification of its own.
        if self.settings.config.notifications.bell
            && self.agent_state(id) != Some(AgentState::Working)
            && !self.watched_surfaces().contains(&id)
            && self.unread_from(id) == 0
        {
            self.notify(Some(id), BELL_TITLE, &format!("in {}", self.title(id)));
        }
    }
}
