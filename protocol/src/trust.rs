//! The directories whose project files may start programs.
//!
//! Each has a file of its own that holds its path, so that two writers need no lock.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use crate::paths::{private_directory, stable_hash, state_root};

fn folder() -> PathBuf {
    state_root().join(".trusted")
}

fn record_of(directory: &Path) -> PathBuf {
    folder().join(format!("{:016x}", stable_hash(directory.as_os_str().as_bytes())))
}

/// The trusted directory that covers this one. Trust reaches into subfolders but not into another Git repository,
/// so that what is cloned into a trusted folder is not trusted with it.
pub fn trusted_root(directory: &Path) -> Option<PathBuf> {
    for folder in directory.canonicalize().ok()?.ancestors() {
        if fs::read(record_of(folder)).is_ok_and(|path| path == folder.as_os_str().as_bytes()) {
            return Some(folder.to_owned());
        }
        if folder.join(".git").symlink_metadata().is_ok() {
            break;
        }
    }
    None
}

pub fn is_trusted(directory: &Path) -> bool {
    trusted_root(directory).is_some()
}

/// `directory` is canonical, and the user has approved it.
pub fn grant(directory: &Path) -> io::Result<()> {
    private_directory(&folder())?;
    crate::files::replace(&record_of(directory), 0o600, |mut file| file.write_all(directory.as_os_str().as_bytes()))
}

/// Takes a directory as [`trusted_root`] or [`all`] gives it.
pub fn revoke(directory: &Path) -> io::Result<()> {
    fs::remove_file(record_of(directory))
}

pub fn all() -> Vec<PathBuf> {
    let records = fs::read_dir(folder()).into_iter().flatten().flatten();
    let mut all =
        Vec::from_iter(records.filter_map(|file| Some(OsString::from_vec(fs::read(file.path()).ok()?).into())));
    all.sort();
    all
}
