//! Small JSON files, locks and digests.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

/// `None` if there is no such file.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let text = match fs::read_to_string(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
        text => text.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let value = serde_json::from_str(text.trim_start_matches('\u{feff}'));
    value.map(Some).with_context(|| format!("{} is not valid", path.display()))
}

/// For files that only save work or add detail.
pub fn read_if_sound<T: DeserializeOwned>(path: &Path) -> Option<T> {
    read(path).ok().flatten()
}

pub fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    replace(path, &serde_json::to_vec(value)?)
}

/// A reader sees the old file or the new one.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| tau_protocol::files::put(path, 0o600, |mut file| file.write_all(bytes)))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// A file to take a lock on.
pub fn lock_file(path: &Path) -> Result<File> {
    path.parent().map(fs::create_dir_all).transpose()?;
    File::options().create(true).append(true).open(path).with_context(|| format!("cannot open {}", path.display()))
}

/// Waits for the lock, which lasts as long as the result.
pub fn locked(path: &Path) -> Result<File> {
    let file = lock_file(path)?;
    file.lock()?;
    Ok(file)
}

pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// The entries of a folder in the order of their names; none if it cannot be read.
pub fn entries(folder: &Path) -> Vec<std::path::PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
