//! Follows a spawned pi through its session file. pi draws after it writes, so its output says when to look.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tau_agent::pi::Pi;
use tau_transcript::session::{Record, Session};

/// How long after a sign of life the file is read.
const DELAY: Duration = Duration::from_millis(50);
const MAX_ANSWER_BYTES: usize = 20_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    /// There is no message to read.
    Unknown,
    InProgress,
    Settled,
}

pub struct Answer {
    pub id: String,
    pub text: String,
    pub stop_reason: String,
}

pub struct Follower {
    folder: PathBuf,
    session: Option<Session>,
    pub turn: Turn,
    pub due: Option<Instant>,
    /// By its own report, which alone tells a failed answer from one that is about to be retried.
    pub is_working: bool,
}

/// The answer in a message that ends a turn.
pub fn answer_in(record: &Record) -> Option<Answer> {
    let entry = (record.role == "assistant").then(|| record.value())?;
    let stop_reason = entry["message"]["stopReason"].as_str().filter(|&reason| reason != "toolUse")?.to_owned();
    let mut text = Pi::text_of(&entry["message"]["content"]);
    if text.len() > MAX_ANSWER_BYTES {
        text.truncate(text.floor_char_boundary(MAX_ANSWER_BYTES));
        text += "… (the rest is in its transcript)";
    }
    if stop_reason != "stop" {
        let cause = entry["message"]["errorMessage"].as_str().unwrap_or(&stop_reason);
        text += &format!("\n(It stopped early: {})", tau_agent::text::one_line(cause, 500));
    }
    Some(Answer { id: record.id.clone(), text: tau_agent::text::printable(text.trim()), stop_reason })
}

impl Follower {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, session: None, turn: Turn::Unknown, due: Some(Instant::now()), is_working: false }
    }

    pub fn path(&self) -> Option<&Path> {
        self.session.as_ref().map(Session::path)
    }

    pub fn look_soon(&mut self) {
        self.due.get_or_insert_with(|| Instant::now() + DELAY);
    }

    /// The answer that its last turn ended with, unless a turn is in progress.
    pub fn look(&mut self) -> Option<Answer> {
        (self.due, self.turn) = (None, Turn::Unknown);
        // `/new` begins another file.
        let files =
            self.folder.read_dir().ok()?.flatten().filter(|file| file.path().extension() == Some("jsonl".as_ref()));
        let (_, newest) = files.filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file.path()))).max()?;
        if self.path() != Some(&newest) {
            self.session = Session::open_header(newest).ok();
        }
        let session = self.session.as_mut()?;
        session.follow().ok()?;
        let is_in_turn = |record: &&Record| matches!(record.role.as_str(), "user" | "assistant" | "toolResult");
        let answer = answer_in(session.records().iter().rfind(is_in_turn)?);
        let answer = answer.filter(|answer| answer.stop_reason != "error" || !self.is_working);
        self.turn = if answer.is_some() { Turn::Settled } else { Turn::InProgress };
        answer
    }
}
