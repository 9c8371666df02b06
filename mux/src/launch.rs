//! Finding the server, and starting it if there is none.

use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use tau_panes::Size;
use tau_protocol::ClientError;
use tau_protocol::client::connect_stream;

use crate::keeper::estate::{Estate, FileName};
use crate::keeper::socket;
use crate::platform;

/// How long another `tau` may take to start or stop the server while we wait for it.
const PATIENCE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(2);

/// Connects to the server at `path`. One that has to be started makes its first workspace for a terminal of `size`.
pub fn connect_or_start(path: &Path, size: Option<Size>) -> Result<UnixStream> {
    let (began, mut nudged) = (Instant::now(), false);
    loop {
        match connect_stream(path) {
            Err(ClientError::NoServer(_)) => {}
            outcome => return Ok(outcome?),
        }
        if let Some(lock) = socket::lock(path)? {
            // Calls wait in the socket's queue, so there is no need to wait for the server.
            let listener = socket::listen(path)?;
            let estate = Estate { socket: path.to_owned(), first_size: size, ..Estate::default() };
            let files = [(FileName::Lock, lock.as_fd()), (FileName::Listener, listener.as_fd())];
            estate.bequeath(&std::env::current_exe()?, "keeper", files)?.spawn().context("cannot start the keeper")?;
            return connect_stream(path).ok().with_context(|| crate::log::why_gone(path));
        }
        if began.elapsed() > PATIENCE {
            bail!("a server holds {} but does not listen on its socket", socket::beside(path, "lock").display());
        }
        if began.elapsed() > PATIENCE / 20 && !std::mem::replace(&mut nudged, true) {
            ask_for_socket(path);
        }
        std::thread::sleep(PAUSE);
    }
}

/// Tells a keeper that cannot watch its socket that the socket is gone.
fn ask_for_socket(path: &Path) -> Option<()> {
    let pid = std::fs::read_to_string(socket::beside(path, "lock")).ok()?.trim().parse().ok()?;
    platform::process(pid).filter(|process| process.name.starts_with("tau"))?;
    rustix::process::kill_process(platform::pid(pid)?, rustix::process::Signal::USR1).ok()
}

/// Waits until the keeper with this pid has let go of the socket.
pub fn wait_until_stopped(keeper_pid: u32) -> Result<()> {
    let Ok(exit) = platform::watch_exit(keeper_pid) else { return Ok(()) };
    match crate::signals::wait_readable([Some(exit.as_fd())], Some(PATIENCE))? {
        [true] => Ok(()),
        [false] => bail!("the keeper (pid {keeper_pid}) has not stopped after {PATIENCE:?}"),
    }
}
