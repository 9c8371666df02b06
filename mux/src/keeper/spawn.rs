//! Starting a program on a new PTY.

use std::ffi::OsString;
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail, ensure};
use portable_pty::PtySize;
use rustix::fs::{Mode, OFlags};
use rustix::termios::{InputModes, OptionalActions};
use tau_protocol::SurfaceId;

use super::link::Launch;

const PTY_LIMIT: &str = if cfg!(target_os = "macos") { "kern.tty.ptmx_max" } else { "kernel.pty.max" };

/// Returns the child's pid and the PTY's master.
pub fn spawn(launch: &Launch, id: SurfaceId, file_limit: Option<u64>) -> Result<(u32, OwnedFd)> {
    let Some((program, arguments)) = launch.argv.split_first() else { bail!("no program was given") };
    let (name, cwd) = (Path::new(program), &launch.cwd);
    let directory = cwd.metadata().map_err(|error| anyhow!("cannot start in {}: {error}", cwd.display()))?;
    ensure!(directory.is_dir(), "cannot start in {}: it is not a directory", cwd.display());
    let (master, slave) = open_pty(launch).map_err(|error| anyhow!("cannot open a terminal (PTY): {error}"))?;

    // Not portable-pty's own spawn, which reports success when `exec` fails.
    let mut command = Command::new(program);
    command.args(arguments).current_dir(cwd).env_clear().envs(launch.env.iter().map(|(key, value)| (key, value)));
    command.env("HT_SURFACE", id.to_string()).env("PWD", cwd);
    command.stdin(slave.try_clone()?).stdout(slave.try_clone()?).stderr(slave);
    if launch.login {
        command.arg0(login_name(name));
    }
    // SAFETY: `enter_session` makes system calls only, and allocates nothing.
    unsafe { command.pre_exec(move || enter_session(file_limit)) };
    match command.spawn() {
        Ok(child) => Ok((child.id(), master)),
        Err(error) if error.kind() == io::ErrorKind::NotFound && name.is_absolute() && name.exists() => {
            bail!("cannot run {}: its interpreter was not found", name.display())
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => bail!("cannot run {}: not found", name.display()),
        Err(error) => bail!("cannot run {}: {error}", name.display()),
    }
}

/// The name by which a shell knows that it is a login shell.
pub fn login_name(shell: &Path) -> OsString {
    OsString::from_iter(["-".as_ref(), shell.file_name().unwrap_or_default()])
}

fn open_pty(launch: &Launch) -> Result<(OwnedFd, OwnedFd)> {
    let size = PtySize {
        rows: launch.size.rows,
        cols: launch.size.cols,
        pixel_width: launch.size.cols.saturating_mul(launch.cell_pixels.0),
        pixel_height: launch.size.rows.saturating_mul(launch.cell_pixels.1),
    };
    // Its error is only text, and the system's own words for this one are about a disk.
    let pair = portable_pty::native_pty_system().openpty(size).map_err(|_| match io::Error::last_os_error() {
        error if matches!(error.raw_os_error(), Some(libc::ENOSPC | libc::ENXIO)) => {
            anyhow!("the system's limit on terminals is reached; close some, or raise {PTY_LIMIT}")
        }
        error => error.into(),
    })?;
    let raw = pair.master.as_raw_fd().context("it has no descriptor")?;
    // SAFETY: `pair` keeps the descriptor open until this function returns.
    let master = unsafe { BorrowedFd::borrow_raw(raw) }.try_clone_to_owned()?;
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let slave = rustix::fs::open(pair.master.tty_name().context("it has no name")?, flags, Mode::empty())?;
    rustix::io::ioctl_fionbio(&master, true)?;

    // Without this, Backspace at a plain `read` erases one byte of a character.
    let mut modes = rustix::termios::tcgetattr(&slave)?;
    modes.input_modes |= InputModes::IUTF8;
    rustix::termios::tcsetattr(&slave, OptionalActions::Now, &modes)?;
    Ok((master, slave))
}

/// Runs in the child: takes the PTY as controlling terminal and undoes what the keeper inherited or changed.
fn enter_session(file_limit: Option<u64>) -> io::Result<()> {
    rustix::process::setsid()?;
    rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?;
    crate::descriptors::restore_limit(file_limit);
    // SAFETY: both calls are async-signal-safe, and an all-zero set is the empty set.
    unsafe {
        for signal in 1..32 {
            libc::signal(signal, libc::SIG_DFL);
        }
        libc::sigprocmask(libc::SIG_SETMASK, &std::mem::zeroed(), std::ptr::null_mut());
    }
    Ok(())
}
