//! The log that the keeper and the server share. It holds what happened to tau, never what a pane printed.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use tau_protocol::paths::private_directory;

/// Past this size the log is moved aside, so that it and its predecessor stay within a megabyte.
const MAX_BYTES: u64 = 512 * 1024;

/// Starts the message that says why a server gave up.
pub const CANNOT_START: &str = "the server cannot start: ";

static LOG: OnceLock<(PathBuf, &str)> = OnceLock::new();

macro_rules! log {
    ($($argument:tt)*) => { $crate::log::write(format_args!($($argument)*)) };
}
pub(crate) use log;

pub fn path(socket: &Path) -> PathBuf {
    tau_protocol::paths::state_dir(socket).join("server.log")
}

/// Why the server at `socket` has just gone: the cause, if the log ends with one, or else where to look.
pub fn why_gone(socket: &Path) -> String {
    /// The cause is followed by the keeper's giving up.
    const LAST_LINES: usize = 2;
    let log = fs::read_to_string(path(socket)).unwrap_or_default();
    match log.lines().rev().take(LAST_LINES).find_map(|line| line.split_once(CANNOT_START)) {
        Some((_, cause)) => format!("{CANNOT_START}{cause}"),
        None => format!("the server is gone; see {}", path(socket).display()),
    }
}

/// Sends later messages, and panics, to the log of the server at `socket`.
pub fn open(socket: &Path, role: &'static str) {
    LOG.get_or_init(|| (path(socket), role));
    std::panic::set_hook(Box::new(|panic| log!("{panic}")));
}

pub fn write(message: std::fmt::Arguments) {
    if let Some((path, role)) = LOG.get() {
        let now = humantime::format_rfc3339_millis(std::time::SystemTime::now());
        let message = message.to_string().replace(char::is_control, " ");
        // A full disk costs the message and nothing else.
        let line = format!("{now} {role}[{}] {message}\n", std::process::id());
        let _ = open_for_appending(path).and_then(|mut file| file.write_all(line.as_bytes()));
    }
}

/// Also for a service's log.
pub fn open_for_appending(path: &Path) -> io::Result<File> {
    match fs::metadata(path) {
        Ok(file) if file.len() > MAX_BYTES => fs::rename(path, path.with_extension("log.old"))?,
        Ok(_) => {}
        Err(_) => private_directory(path.parent().unwrap_or(path))?,
    }
    File::options().append(true).create(true).mode(0o600).open(path)
}
