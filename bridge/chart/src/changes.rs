//! Waiting for runs to change on disk, whichever host runs them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use crate::files::entries;
use crate::run::{LOG, META, SEAT, STATUS};

/// A step is a burst of writes, and a chart of instant steps is one long burst.
const SETTLE: Duration = Duration::from_millis(10);
/// A killed runner writes nothing, so a live run is looked at as often as it beats.
const HEARTBEAT: Duration = Duration::from_secs(2);

pub struct Changes {
    watcher: RecommendedWatcher,
    roots: BTreeSet<PathBuf>,
    sender: Sender<Option<PathBuf>>,
    receiver: Receiver<Option<PathBuf>>,
    /// Short after a record, since a gate's files follow it in a folder that is not watched.
    pause: Duration,
}

#[derive(Clone)]
pub struct Waker(Sender<Option<PathBuf>>);

impl Waker {
    pub fn wake(&self) {
        let _ = self.0.send(None);
    }
}

impl Changes {
    pub fn new() -> Result<Self> {
        let (sender, receiver) = mpsc::channel();
        let reporter = sender.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let paths = event.into_iter().filter(|event| !event.kind.is_access()).flat_map(|event| event.paths);
            paths.for_each(|path| drop(reporter.send(Some(path))));
        });
        let watcher = watcher.context("cannot watch for changes to runs")?;
        Ok(Self { watcher, roots: BTreeSet::new(), sender, receiver, pause: SETTLE })
    }

    pub fn waker(&self) -> Waker {
        Waker(self.sender.clone())
    }

    /// Watches every run in this folder, now and later, and returns those that there are.
    pub fn add_root(&mut self, root: &Path) -> Result<Vec<PathBuf>> {
        fs::create_dir_all(root)?;
        self.add_run(root)?;
        self.roots.insert(root.to_owned());
        let runs = entries(root).into_iter();
        Ok(runs.filter(|run| run.is_dir() && self.add_run(run).is_ok()).collect())
    }

    pub fn add_run(&mut self, run: &Path) -> Result<()> {
        self.watcher.watch(run, RecursiveMode::NonRecursive).with_context(|| format!("cannot watch {}", run.display()))
    }

    /// Returns the runs that changed, or none if woken. With `any_live` it also returns now and then by itself.
    pub fn wait(&mut self, any_live: bool) -> BTreeSet<PathBuf> {
        loop {
            let first = if any_live { self.receiver.recv_timeout(self.pause).ok() } else { self.receiver.recv().ok() };
            let Some(first) = first else {
                self.pause = HEARTBEAT.min(self.pause * 2);
                return BTreeSet::new();
            };
            thread::sleep(SETTLE);
            let heard: Vec<Option<PathBuf>> = [first].into_iter().chain(self.receiver.try_iter()).collect();
            let woken = heard.contains(&None);
            let changed: BTreeSet<PathBuf> = heard.into_iter().flatten().filter_map(|path| self.run_of(path)).collect();
            if woken || !changed.is_empty() {
                return changed;
            }
        }
    }

    fn run_of(&mut self, path: PathBuf) -> Option<PathBuf> {
        let folder = path.parent()?;
        if self.roots.contains(folder) {
            // It may be gone already, which is a change too.
            let _ = self.add_run(&path);
            return Some(path);
        }
        if path.ends_with(LOG) {
            self.pause = SETTLE;
        }
        [LOG, STATUS, META, SEAT].iter().any(|name| path.ends_with(name)).then(|| folder.to_owned())
    }
}
