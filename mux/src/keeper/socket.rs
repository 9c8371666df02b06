//! The listening socket, and the lock beside it that says whose it is.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use interprocess::local_socket::{GenericFilePath, ListenerNonblockingMode, ListenerOptions, ToFsName};
use interprocess::os::unix::uds_local_socket::Listener;
use rustix::fs::Mode;
use tau_protocol::paths::private_directory;

/// A file that belongs with the socket, such as `default.lock`.
pub fn beside(socket: &Path, suffix: &str) -> PathBuf {
    socket.with_added_extension(suffix)
}

/// Takes the right to the socket, or returns `None` if another keeper has it.
pub fn lock(socket: &Path) -> Result<Option<File>> {
    let directory = socket.parent().context("the socket's path has no directory")?;
    private_directory(directory).with_context(|| format!("cannot create {}", directory.display()))?;
    check_directory(directory)?;
    let path = beside(socket, "lock");
    let file = File::options().write(true).create(true).mode(0o600).custom_flags(libc::O_NOFOLLOW).open(&path);
    let file = file.with_context(|| format!("cannot open {}", path.display()))?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(fs::TryLockError::WouldBlock) => Ok(None),
        Err(fs::TryLockError::Error(error)) => Err(error).with_context(|| format!("cannot lock {}", path.display())),
    }
}

/// Whoever owns the directory could swap the socket for one of their own.
fn check_directory(directory: &Path) -> Result<()> {
    let found = fs::metadata(directory)?;
    let owners = [0, rustix::process::geteuid().as_raw()];
    ensure!(owners.contains(&found.uid()), "{} belongs to another user", directory.display());
    let open_to_all = found.mode() & 0o002 != 0 && found.mode() & 0o1000 == 0;
    ensure!(!open_to_all, "anyone can write to {}; run `chmod 700` on it", directory.display());
    Ok(())
}

/// Notes the keeper's pid in the lock, for a `tau` that finds the socket gone.
pub fn sign(lock: &OwnedFd) -> io::Result<()> {
    let mut file = File::from(lock.try_clone()?);
    file.set_len(0)?;
    io::Seek::rewind(&mut file)?;
    writeln!(file, "{}", std::process::id())
}

/// Listens at `socket`, replacing a stale one. The caller holds the lock.
pub fn listen(socket: &Path) -> Result<OwnedFd> {
    if let Ok(found) = fs::symlink_metadata(socket) {
        ensure!(found.file_type().is_socket(), "{} exists and is not a socket", socket.display());
        match UnixStream::connect(socket) {
            Err(error) if error.kind() == io::ErrorKind::ConnectionRefused => fs::remove_file(socket)?,
            _ => bail!("another program is listening on {}", socket.display()),
        }
    }
    let options = ListenerOptions::new().name(socket.to_fs_name::<GenericFilePath>()?).reclaim_name(false);
    let mask = rustix::process::umask(Mode::from_raw_mode(0o177));
    let listener = options.nonblocking(ListenerNonblockingMode::Accept).create_sync_as::<Listener>();
    rustix::process::umask(mask);
    let listener = listener.with_context(|| format!("cannot listen on {}", socket.display()))?;
    fs::set_permissions(socket, fs::Permissions::from_mode(0o600))?;
    Ok(listener.into())
}
