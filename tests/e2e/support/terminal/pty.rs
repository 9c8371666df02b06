//! Running a command on a new PTY.

use std::fs::File;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use rustix::fs::{Mode, OFlags};
use rustix::termios::Winsize;

fn open(path: impl rustix::path::Arg) -> File {
    rustix::fs::open(path, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty()).unwrap().into()
}

/// Returns the child, the master and the slave.
pub fn spawn(mut command: Command, (cols, rows): (u16, u16)) -> (Child, File, File) {
    let master = open("/dev/ptmx");
    rustix::pty::grantpt(&master).and_then(|()| rustix::pty::unlockpt(&master)).unwrap();
    let slave = open(rustix::pty::ptsname(&master, Vec::new()).unwrap());
    resize(&master, cols, rows);
    let [stdin, stdout, stderr] = [(); 3].map(|()| slave.try_clone().unwrap());
    let take_terminal = || {
        rustix::process::setsid()?;
        Ok(rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?)
    };
    // SAFETY: the closure makes two system calls, and allocates nothing.
    unsafe { command.stdin(stdin).stdout(stdout).stderr(stderr).pre_exec(take_terminal) };
    (command.spawn().unwrap(), master, slave)
}

pub fn resize(master: &File, cols: u16, rows: u16) {
    rustix::termios::tcsetwinsize(master, Winsize { ws_col: cols, ws_row: rows, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
}
