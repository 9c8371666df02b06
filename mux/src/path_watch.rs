//! Notices when a path comes to mean other contents: by a write, a rename, a changed link or a folder that appears.

use std::cell::RefCell;
use std::ffi::OsString;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::path::{Component, Path, PathBuf};

use crate::platform::EntryWatch;

/// As many as the kernel follows.
const MAX_LINKS: usize = 40;

pub struct PathWatch(RefCell<EntryWatch>);

impl PathWatch {
    /// `inherited` is the [`heirloom`](Self::heirloom) of an earlier process.
    pub fn new(inherited: Option<OwnedFd>) -> io::Result<Self> {
        EntryWatch::new(inherited).map(RefCell::new).map(Self)
    }

    pub fn heirloom(&self) -> Option<OwnedFd> {
        self.0.borrow().heirloom()
    }

    /// Replaces the paths that are watched. Call it again after each change, since links may lead elsewhere now.
    pub fn follow<'a>(&self, paths: impl Iterator<Item = &'a Path> + Clone) -> io::Result<()> {
        let look = || paths.clone().flat_map(deciding_entries).collect::<Vec<_>>();
        let mut entries = look();
        loop {
            let outcome = self.0.borrow_mut().set(&entries);
            // A folder that was made or removed meanwhile sent no event.
            let now = look();
            if now == entries {
                return outcome;
            }
            entries = now;
        }
    }

    /// Empties the descriptor, and says whether any of it concerned the paths.
    pub fn take_changes(&self) -> bool {
        self.0.borrow_mut().take_changes()
    }
}

impl AsRawFd for PathWatch {
    fn as_raw_fd(&self) -> RawFd {
        self.0.borrow().as_raw_fd()
    }
}

/// The folders, each with a name in it, that decide what an absolute path leads to: every link on the way, and then
/// the file or the first part that is missing.
fn deciding_entries(path: &Path) -> Vec<(PathBuf, OsString)> {
    let (mut entries, mut folder, mut rest) = (Vec::new(), PathBuf::new(), path.to_owned());
    while entries.len() < MAX_LINKS {
        let mut parts = rest.components();
        let Some(part) = parts.next() else { break };
        let (next, mut after) = (folder.join(part), parts.as_path().to_owned());
        match (part, next.read_link()) {
            (Component::Normal(name), Ok(target)) => {
                entries.push((folder.clone(), name.to_owned()));
                after = target.join(after);
            }
            (Component::Normal(name), _) if !next.is_dir() => {
                entries.push((folder, name.to_owned()));
                break;
            }
            _ => folder = next,
        }
        rest = after;
    }
    entries
}
