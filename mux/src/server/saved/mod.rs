//! The layout on disk, for the next start after a reboot or `tau stop`.
//!
//! A reboot ends the panes' programs a moment before it ends us. So when programs begin to end, the layout from just
//! before is what gets saved, until enough time has passed to show that the machine is staying up.

mod disk;
mod file;
mod history;
mod restore;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use tau_protocol::SurfaceId;

use super::Server;
use super::lifetime::Stop;
use super::reactor::Job;
use crate::chrome::Tone;
pub use file::decode as decode_state;

/// How long after a program's end a reboot's SIGTERM may still come.
pub const SHUTDOWN_WINDOW: Duration = Duration::from_secs(2);
/// Programs that keep ending for longer than this are no shutdown.
const LONGEST_SHUTDOWN: Duration = Duration::from_secs(20);
/// Changes are gathered for this long, so that a burst costs one write.
const SAVE_DELAY: Duration = Duration::from_millis(200);
/// Nothing tells us when a disk has room again, so a failed save is tried after pauses that double up to this.
const LONGEST_RETRY: Duration = Duration::from_secs(20);

#[derive(Default)]
pub struct Saver {
    timer: Option<Job>,
    /// After a failed save: the pause before the next try, and its timer.
    retry: Option<(Duration, Job)>,
    /// What was last given to be written.
    written: Vec<u8>,
    losses: Option<Losses>,
    pub disk: disk::Disk,
    /// The file holds a layout that we could neither open nor move aside.
    must_not_write: bool,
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
        if state == self.saver.written || self.saver.must_not_write {
            return;
        }
        self.saver.written = state.clone();
        let write = self.saver.disk.write(self.state_directory().join(file::NAME), state);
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
            self.forget_stopping_jobs();
            self.forget_losses();
        }
        let (path, disk) = (self.state_directory().join(file::NAME), &self.saver.disk);
        let outcome = match reason {
            _ if self.saver.must_not_write => Ok(()),
            Stop::Empty => disk.remove(path)().and_then(|()| disk.remove(self.history_folder())()),
            _ => disk.write(path, self.state_to_save())().and_then(|()| self.save_all_history()),
        };
        outcome.inspect_err(|error| self.report_unsaved(error))
    }
}
