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

/// Makes the folder of a file.
pub fn folder_for(path: &Path) -> io::Result<()> {
    paths::private_directory(path.parent().unwrap_or(path))
}

pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    folder_for(path)?;
    tau_protocol::files::put(path, 0o600, |mut file| file.write_all(bytes).and_then(|()| file.sync_data()))
}
