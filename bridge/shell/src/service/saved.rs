//! What the next process of the service goes on from.
//!
//! The server keeps each session whole, in memory, since output and environments may not go to disk. A file has the
//! records alone, so that an agent still learns what became of its sessions after tau was stopped.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tau_agent::lock;
use tau_protocol::methods::output::Subscribe;
use tau_protocol::methods::service::{Keep, Kept};
use tau_service::Link;

use super::notices::Mailbox;
use super::session::{Reason, Record, Session, Updates};
use super::{Hub, State};
use crate::monitor::{Event, Log};

/// After a save, a monitor's new events wait this many times as long as it took, so that a flood costs little.
const REST_FACTOR: u32 = 20;
const MAX_REST: Duration = Duration::from_millis(50);
/// With this many, a monitor's events are archived under a key of their own, so that a new one costs a small save.
const MAX_RECENT_EVENTS: u64 = 20;
const ARCHIVE_SUFFIX: &str = "/events";
/// Fits a request even if all of it needs escaping.
const PART_BYTES: usize = 256 << 10;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Whole<'a> {
    record: Cow<'a, Record>,
    is_gone: bool,
    mailbox: Cow<'a, Mailbox>,
    updates: Cow<'a, Updates>,
    log: Option<Cow<'a, Log>>,
    /// The events after this one are not in the archive.
    archived: u64,
    recent: Vec<Cow<'a, Event>>,
    env: Option<Cow<'a, BTreeMap<String, String>>>,
}

/// Differs after every change to a session that is worth saving.
#[derive(PartialEq)]
pub struct Stamp {
    record: String,
    is_gone: bool,
    mailbox: (u64, usize),
    log: u64,
}

/// For transcripts and snapshots.
pub fn folder(socket: &Path) -> PathBuf {
    tau_protocol::state_dir(socket).join("shells")
}

/// It exists only while there are sessions.
pub fn path(socket: &Path) -> PathBuf {
    folder(socket).with_extension("json")
}

fn write(path: &Path, text: &str) -> io::Result<()> {
    tau_protocol::files::replace(path, 0o600, |mut file| file.write_all(text.as_bytes()))
}

impl Session {
    fn log_version(&self) -> u64 {
        self.watch.as_ref().map_or(0, |watch| watch.log.version)
    }

    pub fn save_due(&self) -> Option<Instant> {
        self.saved.as_ref().filter(|(stamp, _)| stamp.log != self.log_version()).map(|&(_, rested_at)| rested_at)
    }

    /// Has the server keep it, if it has changed. Gives its record.
    fn save(&mut self) -> String {
        let record = serde_json::to_string(&self.record).unwrap_or_default();
        let (is_gone, mailbox, log) = (self.is_gone, self.mailbox.version(), self.log_version());
        let stamp = Stamp { record: record.clone(), is_gone, mailbox, log };
        if self.saved.as_ref().is_none_or(|(saved, _)| *saved != stamp) {
            let began = Instant::now();
            let log = self.watch.as_ref().map(|watch| &watch.log);
            if let Some(log) = log.filter(|log| log.count - self.archived > MAX_RECENT_EVENTS) {
                keep(&self.link, &archive_key(&self.record), serde_json::to_string(&log.events).ok().as_deref());
                self.archived = log.count;
            }
            let recent = log.iter().flat_map(|log| &log.events).filter(|event| event.event_id > self.archived);
            let whole = Whole {
                record: Cow::Borrowed(&self.record),
                is_gone,
                mailbox: Cow::Borrowed(&self.mailbox),
                updates: Cow::Borrowed(&self.updates),
                log: log.map(Cow::Borrowed),
                archived: self.archived,
                recent: recent.map(Cow::Borrowed).collect(),
                env: self.env.as_ref().map(Cow::Borrowed),
            };
            keep(&self.link, &self.record.id, serde_json::to_string(&whole).ok().as_deref());
            self.saved = Some((stamp, Instant::now() + MAX_REST.min(began.elapsed() * REST_FACTOR)));
        }
        record
    }
}

fn archive_key(record: &Record) -> String {
    record.id.clone() + ARCHIVE_SUFFIX
}

fn keep(link: &Link, key: &str, mut value: Option<&str>) {
    loop {
        let parts = value.map(|text| text.split_at(text.floor_char_boundary(PART_BYTES)));
        value = parts.map(|(_, rest)| rest).filter(|rest| !rest.is_empty());
        let part = Keep { key: key.to_owned(), value: parts.map(|(part, _)| part.to_owned()), more: value.is_some() };
        match link.call(&part) {
            Ok(_) if part.more => {}
            Ok(_) => return,
            Err(error) => return eprintln!("cannot save {key}: {error}"),
        }
    }
}

impl State {
    pub(super) fn save(&mut self, link: &Link) {
        let keys = self.sessions.iter().flat_map(|it| [it.record.id.clone(), archive_key(&it.record)]).collect();
        std::mem::replace(&mut self.saved_keys, keys)
            .difference(&self.saved_keys)
            .for_each(|key| keep(link, key, None));
        let saved = self.sessions.iter_mut().map(|session| (session.save(), session.is_gone));
        let records = Vec::from_iter(saved.filter(|(_, is_gone)| !is_gone).map(|(record, _)| record));
        let text = if self.sessions.is_empty() { String::new() } else { format!("[{}]", records.join(",")) };
        if text == self.saved_file {
            return;
        }
        let path = path(&tau_protocol::socket_path(None));
        match if text.is_empty() { fs::remove_file(&path) } else { write(&path, &text) } {
            Err(error) if !text.is_empty() => eprintln!("cannot write {}: {error}", path.display()),
            _ => self.saved_file = text,
        }
    }
}

impl Hub {
    pub(super) fn restore(self: &Arc<Self>) {
        let mut state = lock(&self.state);
        let kept = self.link.call(&Kept {}).expect("a service can read what it has kept");
        state.saved_file = fs::read_to_string(path(&tau_protocol::socket_path(None))).unwrap_or_default();
        let records = serde_json::from_str::<Vec<Record>>(&state.saved_file).unwrap_or_default();
        let sessions = kept.iter().filter(|(key, _)| !key.ends_with(ARCHIVE_SUFFIX));
        let mut all = Vec::from_iter(sessions.filter_map(|(_, text)| serde_json::from_str::<Whole>(text).ok()));
        let only_on_disk = records.into_iter().filter(|record| !kept.contains_key(&record.id));
        all.extend(only_on_disk.map(|record| Whole { record: Cow::Owned(record), ..Whole::default() }));
        all.sort_by_key(|whole| whole.record.started_at);
        state.sessions = all.into_iter().filter_map(|whole| self.resume(whole, &kept)).collect();
        state.saved_keys = kept.into_keys().collect();
        self.settle(&mut state);
    }

    fn resume(self: &Arc<Self>, whole: Whole, kept: &BTreeMap<String, String>) -> Option<Session> {
        let mut session = Session::new(whole.record.into_owned(), self.link.clone()).ok()?;
        (session.mailbox, session.updates) = (whole.mailbox.into_owned(), whole.updates.into_owned());
        // An update may have been due. One that shows nothing new is left out.
        session.updates.unseen_since = Some(Instant::now());
        (session.is_gone, session.env) = (whole.is_gone, whole.env.map(Cow::into_owned));
        if let Some((watch, log)) = session.watch.as_mut().zip(whole.log) {
            let archive = kept.get(&archive_key(&session.record)).and_then(|text| serde_json::from_str(text).ok());
            let mut events: Vec<Event> = archive.unwrap_or_default();
            // The archive is written first, and so may be ahead.
            events.retain(|event| event.event_id <= whole.archived);
            watch.resume(log.into_owned(), events.into_iter().chain(whole.recent.into_iter().map(Cow::into_owned)));
            session.archived = whole.archived;
        }
        let pane = session.find_pane();
        let lost_its_pane = session.record.pane.take_if(|_| pane.is_none()).is_some();
        session.record.exit = pane.and_then(|pane| pane.exit).or(session.record.exit);
        session.record.is_shown &= !lost_its_pane;
        session.locate();
        session.keep_output();
        if let Some(id) = session.surface() {
            // What it has printed meanwhile comes first. If it has ended, the last piece says so.
            let _ = self.link.call(&Subscribe { surface_id: Some(id), raw: false });
        }
        if !session.is_running() {
            session.is_gone |= lost_its_pane;
            // The last process may have gone before the kill was due.
            session.terminate();
        } else if lost_its_pane || session.record.plan.runs_commands() && session.env.is_none() {
            session.end(Reason::Killed, "tau was restarted; start it again if it is still needed");
        } else if let Err(error) = self.start_monitor(&mut session) {
            session.end(Reason::ScriptFailed, &format!("{error:#}"));
        }
        Some(session)
    }
}
