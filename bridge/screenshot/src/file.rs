//! Where a picture goes. It appears whole or not at all, for its owner only, and replaces nothing but a PNG.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tau_protocol::paths::expand_home;
use tau_protocol::{RpcError, now_ms};
use tau_service::Result;
use tempfile::NamedTempFile;

const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

pub enum Destination {
    Folder(PathBuf),
    File(PathBuf),
}

fn cannot_write(path: &Path, cause: impl std::fmt::Display) -> RpcError {
    RpcError::invalid_params(format!("cannot write {}: {cause}", path.display()))
}

pub fn destination(output: Option<&str>, cwd: Option<&Path>) -> Result<Destination> {
    let Some(output) = output.filter(|output| !output.is_empty()) else {
        return Ok(Destination::Folder(std::env::temp_dir()));
    };
    let path = cwd.unwrap_or(Path::new("")).join(expand_home(output));
    if path.is_relative() {
        return Err(cannot_write(&path, "the caller's directory is unknown, so the path must be absolute"));
    }
    // A link is followed, not replaced.
    let path = match path.canonicalize() {
        Ok(real) => real,
        Err(_) if output.ends_with('/') => return Err(cannot_write(&path, "there is no such folder")),
        Err(_) => return Ok(Destination::File(path.components().collect())),
    };
    if path.is_dir() {
        return Ok(Destination::Folder(path));
    }
    match is_replaceable(&path) {
        Ok(true) => Ok(Destination::File(path)),
        Ok(false) => Err(cannot_write(&path, "it exists, and is not a PNG")),
        Err(error) => Err(cannot_write(&path, error)),
    }
}

/// An empty file is, as `mktemp` makes one.
fn is_replaceable(path: &Path) -> io::Result<bool> {
    if !fs::metadata(path)?.is_file() {
        return Ok(false);
    }
    let mut start = Vec::new();
    File::open(path)?.take(PNG_SIGNATURE.len() as u64).read_to_end(&mut start)?;
    Ok(start.is_empty() || start == PNG_SIGNATURE)
}

impl Destination {
    /// Returns the file's path. In a folder, its name tells the `subject` and the time.
    pub fn save(&self, subject: &str, write: impl FnOnce(&File) -> io::Result<()>) -> Result<String> {
        let (Self::Folder(path) | Self::File(path)) = self;
        let saved = self.try_save(subject, write).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => cannot_write(path, "there is no such folder"),
            io::ErrorKind::Other => cannot_write(path, error),
            // The error's own text would name our temporary file.
            kind => cannot_write(path, kind),
        })?;
        Ok(saved.display().to_string())
    }

    fn try_save(&self, subject: &str, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<PathBuf> {
        let mut draft = NamedTempFile::new_in(match self {
            Self::Folder(folder) => folder,
            Self::File(path) => path.parent().unwrap_or(path),
        })?;
        write(draft.as_file())?;
        let folder = match self {
            Self::File(path) => return Ok(draft.persist(path).map(|_| path.clone())?),
            Self::Folder(folder) => folder,
        };
        let mut time = now_ms();
        loop {
            let path = folder.join(format!("ht-screenshot-{subject}-{time}.png"));
            match draft.persist_noclobber(&path) {
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => draft = taken.file,
                saved => return Ok(saved.map(|_| path)?),
            }
            time += 1;
        }
    }
}
