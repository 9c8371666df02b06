//! A multiplexer with a scratch home and socket, attached to a terminal that we read.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, poll};
use tau_panes::history::History;
use tau_panes::{ReadOptions, Size, Terminal};
use tempfile::TempDir;

use crate::pty;

pub const COLS: u16 = 100;
const ROWS: u16 = 50;
const PATIENCE: Duration = Duration::from_secs(60);
/// Longer than either one goes on working after it has drawn.
const QUIET: Duration = Duration::from_millis(300);
/// Follows the first pane's output.
const READY: &str = "all printed";
/// tmux counts rows where tau counts lines, and would take keys that come together for a paste.
const TMUX_CONFIG: &str = "set -g history-limit 400000\nset -g assume-paste-time 0\n";

#[derive(Clone, Copy, PartialEq)]
pub enum Multiplexer {
    Tau,
    Tmux,
}

impl Multiplexer {
    fn command(self, home: &Path) -> Command {
        match self {
            Self::Tau => at_home(Command::new(binary("tau")), home),
            Self::Tmux => {
                let mut tmux = Command::new(std::env::var_os("TMUX_PROGRAM").unwrap_or("tmux".into()));
                tmux.args(["-S", "socket", "-f", "tmux.conf"]);
                at_home(tmux, home)
            }
        }
    }
}

fn binary(name: &str) -> PathBuf {
    let built = || Path::new(env!("CARGO_BIN_EXE_tau")).with_file_name(name);
    std::env::var_os("TAU_BINARIES").map_or_else(built, |folder| Path::new(&folder).join(name))
}

fn at_home(mut command: Command, home: &Path) -> Command {
    command.current_dir(home).env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
    command.env("HOME", home).env("HT_SOCKET_PATH", home.join("socket")).env("SHELL", home.join("pane"));
    command.envs([("TERM", "xterm-256color"), ("LANG", "C.UTF-8"), ("EDITOR", "vi")]);
    command
}

pub struct Session {
    multiplexer: Multiplexer,
    home: TempDir,
    client: Child,
    master: File,
    _slave: File,
    screen: Terminal,
}

impl Session {
    pub fn start(multiplexer: Multiplexer, output: &str) -> Self {
        let home = tempfile::Builder::new().prefix("tau-bench").tempdir_in("/tmp").unwrap();
        let pane = home.path().join("pane");
        fs::write(home.path().join("output"), format!("{output}{READY}\n")).unwrap();
        fs::write(home.path().join("tmux.conf"), TMUX_CONFIG).unwrap();
        fs::write(&pane, "#!/bin/sh\ncd; test -e output && cat output && rm output\nexec cat\n").unwrap();
        fs::set_permissions(&pane, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        let (client, master, _slave) = pty::spawn(multiplexer.command(home.path()), (COLS, ROWS));
        let screen = Terminal::new(Size::new(COLS, ROWS), History::in_memory());
        let mut session = Self { multiplexer, home, client, master, _slave, screen };
        session.until(|screen| screen.contains(READY));
        session.settle();
        session
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    /// `tau` or `ht`, set up to talk to this session.
    pub fn command(&self, program: &str) -> Command {
        at_home(Command::new(binary(program)), self.home.path())
    }

    /// Returns when it began.
    pub fn send(&mut self, keys: &str) -> Instant {
        let began = Instant::now();
        self.master.write_all(keys.as_bytes()).unwrap();
        began
    }

    /// Returns when it began. The screen is blank until it is drawn again.
    pub fn resize(&mut self, cols: u16) -> Instant {
        self.screen.feed(b"\x1b[2J");
        self.screen.resize(Size::new(cols, ROWS));
        let began = Instant::now();
        pty::resize(&self.master, cols, ROWS);
        began
    }

    /// When the next output came, if it did in time.
    fn read(&mut self, within: Duration) -> Option<Instant> {
        let (timeout, mut buffer) = (within.try_into().unwrap(), [0; 64 << 10]);
        (poll(&mut [PollFd::new(&self.master, PollFlags::IN)], Some(&timeout)).unwrap() > 0).then_some(())?;
        let (length, arrived) = (self.master.read(&mut buffer).unwrap(), Instant::now());
        self.screen.feed(&buffer[..length]);
        self.master.write_all(&self.screen.take_replies()).unwrap();
        Some(arrived)
    }

    /// When the output came that made the screen right. It must not be right yet.
    pub fn until(&mut self, is_right: impl Fn(&str) -> bool) -> Instant {
        let (began, mut arrived) = (Instant::now(), None);
        loop {
            let screen = self.screen.read_text(ReadOptions::default());
            if is_right(&screen) {
                return arrived.expect("the screen was right before anything was drawn");
            }
            assert!(began.elapsed() < PATIENCE, "the screen is still:\n{screen}");
            arrived = self.read(QUIET);
        }
    }

    pub fn settle(&mut self) {
        while self.read(QUIET).is_some() {}
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let stop = if self.multiplexer == Multiplexer::Tau { "stop" } else { "kill-server" };
        let _ = self.multiplexer.command(self.home.path()).arg(stop).output();
        let _ = self.client.kill();
        let _ = self.client.wait();
    }
}
