//! A parent's side sessions, as their files show them.

use std::collections::{HashMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use tau_agent::Result;
use tau_agent::text::one_line;
use tau_transcript::session::Session;

use crate::entries::{Deferral, Entry, Import, Marker, Split, UNCONFIRMED};
use crate::launch::LABEL_CHARS;
use crate::progress::{self, Handoff, Progress};
use crate::{Host, Pane};

pub struct Member {
    pub id: String,
    pub file: PathBuf,
    pub label: String,
    pub pane: Option<Pane>,
    pub progress: Progress,
    pub pending: Vec<Pending>,
}

/// A handoff that has not been imported.
pub struct Pending {
    pub handoff: Handoff,
    pub is_deferred: bool,
}

impl Member {
    /// It has neither a pane nor a message. One whose launch was in doubt is confirmed by either.
    pub fn is_unconfirmed(&self) -> bool {
        self.pane.is_none() && !self.progress.has_started
    }
}

/// What was last read from a file.
struct Reading {
    /// The file's length and time of change.
    stamp: (u64, i64, i64),
    id: String,
    progress: Progress,
    handoffs: Vec<Handoff>,
    /// Kept only while it has a pane, since each holds a copy of the whole conversation.
    session: Option<Session>,
}

#[derive(Default)]
pub struct Roster(HashMap<PathBuf, Reading>);

/// The side sessions that the host's session started, oldest first.
pub fn splits(host: &dyn Host) -> Result<Vec<Split>> {
    let mut splits = Split::all(host)?;
    if !splits.is_empty() {
        let id = host.current()?.id;
        let is_side = splits.iter().any(|split| split.parent_session_id.is_none()) && Marker::own(host)?.is_some();
        let mut seen = HashSet::new();
        splits.retain(|split| {
            split.parent_session_id.as_ref().map_or(!is_side, |parent| *parent == id)
                && seen.insert(split.session_file.clone())
        });
    }
    Ok(splits)
}

impl Roster {
    /// Those whose files were deleted are left out.
    pub fn members(&mut self, host: &dyn Host) -> Result<Vec<Member>> {
        let splits = splits(host)?;
        if splits.is_empty() {
            return Ok(Vec::new());
        }
        // Handoffs are imported even while tau is out of reach.
        let panes = host.panes().unwrap_or_default();
        let imported: HashSet<String> = Import::all(host)?.into_iter().map(|import| import.request_id).collect();
        let deferred: HashSet<String> = Deferral::all(host)?.into_iter().flat_map(|entry| entry.request_ids).collect();
        let member = |split: Split| {
            let reading = self.read(&split.session_file)?;
            let pane = panes.get(&reading.id).copied();
            reading.session.take_if(|_| pane.is_none());
            let pending = reading.handoffs.iter().filter(|handoff| !imported.contains(&handoff.request.request_id));
            let pending = pending.cloned().map(|handoff| {
                let is_deferred = deferred.contains(&handoff.request.request_id);
                Pending { handoff, is_deferred }
            });
            Some(Member {
                id: reading.id.clone(),
                file: split.session_file,
                label: one_line(split.label.trim_start_matches(UNCONFIRMED), LABEL_CHARS),
                pane,
                progress: reading.progress.clone(),
                pending: pending.collect(),
            })
        };
        Ok(splits.into_iter().filter_map(member).collect())
    }

    fn read(&mut self, file: &Path) -> Option<&mut Reading> {
        let metadata = file.metadata().ok()?;
        let stamp = (metadata.len(), metadata.mtime(), metadata.mtime_nsec());
        if self.0.get(file).is_none_or(|reading| reading.stamp != stamp) {
            let kept = self.0.remove(file).and_then(|reading| reading.session);
            let mut session = kept.or_else(|| Session::open_header(file).ok())?;
            session.follow().ok()?;
            let progress = Progress::of(&session, &session.records().last()?.id);
            let (id, handoffs) = (session.header().id.clone(), progress::handoffs(&session));
            self.0.insert(file.to_owned(), Reading { stamp, id, progress, handoffs, session: Some(session) });
        }
        self.0.get_mut(file)
    }
}
