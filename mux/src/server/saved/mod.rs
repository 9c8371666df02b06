//! The layout on disk, for the next start after a reboot or `tau stop`.
//!
//! A reboot ends the panes' programs a moment before it ends us. So when programs begin to end, the layout from just
//! before is what gets saved, until enough time has passed to show that the machine is staying up.

mod file;
mod history;
mod restore;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tau_protocol::SurfaceId;

use super::Server;
use super::lifetime::Stop;
use super::reactor::Job;
use crate::chrome::Tone;
pub use file::{decode as decode_state, replace};

/// How long after a program's end a reboot's SIGTERM may still come.
pub const SHUTDOWN_WINDOW: Duration = Duration::from_secs(2);
/// Programs that keep ending for longer than this are no shutdown.
const LONGEST_SHUTDOWN: Duration = Duration::from_secs(20);
/// Changes are gathered for this long, so that a burst costs one write.
const SAVE_DELAY: Duration = Duration::from_millis(200);
/// Nothing tells us when a disk has room again, so a failed save is tried after pauses that double up to this.
const LONGEST_RETRY: Duration = Duration::from_secs(20);
/// The serial of the save at a stop, after which no worker writes.
const LAST_SAVE: u64 = u64::MAX;

#[derive(Default)]
pub struct Saver {
    timer: Option<Job>,
    /// After a failed save: the pause before the next try, and its timer.
    retry: Option<(Duration, Job)>,
    /// What was last given to be written.
    written: Vec<u8>,
    losses: Option<Losses>,
    /// The serial of the latest write. Holding it orders the worker's writes and the last one.
    disk: Arc<Mutex<u64>>,
    /// Panes whose history on disk is out of date, and the timer that will write it.
    unsaved_history: BTreeSet<SurfaceId>,
    history_timer: Option<Job>,
}

struct Losses {
    before: Vec<u8>,
    first: Instant,
    latest: Instant,
}

impl Server {
    fn state_directory(&self) -> PathBuf {
        tau_protocol::state_dir(&self.estate.socket)
    }

    fn encode_state(&self) -> Vec<u8> {
        file::encode(&self.model, self.estate.last_surface)
    }

    /// Call before taking from the model something that a shutdown would also take.
    pub fn about_to_lose(&mut self) {
        let (now, ongoing) = (Instant::now(), self.is_losing());
        match &mut self.saver.losses {
            Some(losses) if ongoing => losses.latest = now,
            _ => self.saver.losses = Some(Losses { before: self.encode_state(), first: now, latest: now }),
        }
    }

    /// Somebody is at work, so the machine is not going down.
    pub fn forget_losses(&mut self) {
        self.saver.losses = None;
    }

    pub fn is_losing(&self) -> bool {
        let recent =
            |losses: &Losses| losses.latest.elapsed() < SHUTDOWN_WINDOW && losses.first.elapsed() < LONGEST_SHUTDOWN;
        self.saver.losses.as_ref().is_some_and(recent)
    }

    fn state_to_save(&self) -> Vec<u8> {
        let before = self.saver.losses.as_ref().filter(|_| self.is_losing());
        before.map_or_else(|| self.encode_state(), |losses| losses.before.clone())
    }

    pub fn save_soon(&mut self) {
        self.saver.timer.get_or_insert_with(|| self.reactor.after(SAVE_DELAY, Server::save));
    }

    fn save(&mut self) {
        let state = self.state_to_save();
        self.saver.timer = self.is_losing().then(|| self.reactor.after(SHUTDOWN_WINDOW / 2, Server::save));
        if state == self.saver.written {
            return;
        }
        self.saver.written = state.clone();
        let (directory, disk, serial) = (self.state_directory(), Arc::clone(&self.saver.disk), self.next_serial());
        let write = move || match disk.lock() {
            Ok(mut latest) if *latest < serial => {
                *latest = serial;
                file::write(&directory, &state)
            }
            _ => Ok(()),
        };
        self.reactor.offload(write, Server::note_saved).detach();
    }

    fn note_saved(&mut self, outcome: std::io::Result<()>) {
        let Err(error) = outcome else {
            self.saver.retry = None;
            return self.clear_trouble("state");
        };
        self.saver.written.clear();
        self.report_unsaved(&error);
        let pause = self.saver.retry.as_ref().map_or(SAVE_DELAY, |(last, _)| (*last * 2).min(LONGEST_RETRY));
        self.saver.retry = Some((pause, self.reactor.after(pause, Server::save_soon)));
    }

    fn report_unsaved(&mut self, error: &std::io::Error) {
        self.report_trouble("state", Tone::Warn, format!("cannot save the layout for the next start: {error}"));
    }

    /// The last save, made on the loop since nothing else is left to do.
    pub fn save_for_good(&mut self, reason: Stop) -> std::io::Result<()> {
        for id in self.panes.keys().copied().collect::<Vec<_>>() {
            self.inspect_pane(id);
        }
        if reason == Stop::Asked {
            self.forget_losses();
        }
        let (directory, disk) = (self.state_directory(), Arc::clone(&self.saver.disk));
        let _ = disk.lock().map(|mut latest| *latest = LAST_SAVE);
        let outcome = match reason {
            Stop::Empty => file::clear(&directory).and_then(|()| history::clear(&directory)),
            _ => file::write(&directory, &self.state_to_save()).and_then(|()| self.save_all_history()),
        };
        outcome.inspect_err(|error| self.report_unsaved(error))
    }
}
