//! Where the service keeps things, for the owner only.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tau_protocol::paths;

/// A file of all the user's servers.
pub fn shared(name: &str) -> PathBuf {
    paths::state_root().join(".telegram").join(name)
}

/// A file of the server that started this service.
pub fn own(name: &str) -> PathBuf {
    paths::state_dir(&paths::socket_path(None)).join("telegram").join(name)
}

/// Makes the folder of a file, and gives it.
pub fn folder_for(path: &Path) -> io::Result<&Path> {
    let folder = path.parent().unwrap_or(path);
    paths::private_directory(folder).map(|()| folder)
}

pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(folder_for(path)?)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_data()?;
    draft.persist(path).map(drop).map_err(|error| error.error)
}
