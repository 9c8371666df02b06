//! A multiplexer with a scratch home and socket. Every pane prints [`READY`] and runs `sh` without a prompt.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use crate::figures::timed;
use crate::peer::{self, Lines, Peer};
use crate::viewer::Viewer;

pub const SIZE: (u16, u16) = (100, 50);
pub const READY: &str = "ready!";

pub struct Session {
    pub peer: Peer,
    home: TempDir,
}

impl Session {
    pub fn start(peer: Peer, size: (u16, u16)) -> (Self, Viewer) {
        let session = Self { peer, home: tempfile::Builder::new().prefix("tau-bench").tempdir_in("/tmp").unwrap() };
        let (path, config) = peer.config();
        session.write(path, config);
        session.write("pane", &format!("#!/bin/sh\ncd; echo '{READY}'; PS1= exec sh\n"));
        fs::set_permissions(session.path("pane"), PermissionsExt::from_mode(0o755)).unwrap();
        let mut viewer = Viewer::open(session.command(peer.pick(peer::START)), size);
        viewer.until(|screen| screen.contains(READY));
        viewer.settle();
        (session, viewer)
    }

    pub fn attach(&self, size: (u16, u16)) -> Viewer {
        Viewer::open(self.command(self.peer.pick(peer::ATTACH)), size)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn write(&self, name: &str, contents: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// The line is split as a shell would, but no shell runs it.
    pub fn command(&self, line: &str) -> Command {
        let (words, home) = (shlex::split(line).unwrap(), self.home.path());
        let is_ours = matches!(words[0].as_str(), "tau" | "ht");
        let mut command = Command::new(if is_ours { peer::binaries().join(&words[0]) } else { on_path(&words[0]) });
        command.args(&words[1..]).current_dir(home).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.envs(["HOME", "TMUX_TMPDIR", "ZELLIJ_SOCKET_DIR", "TMPDIR"].map(|name| (name, home)));
        command.env("HT_SOCKET_PATH", home.join("socket")).env("SHELL", home.join("pane"));
        command.envs([("TERM", "xterm-256color"), ("LANG", "C.UTF-8"), ("EDITOR", "vi")]);
        command
    }

    /// From the command's start to its successful end.
    pub fn run(&self, line: &str) -> Duration {
        let mut command = self.command(line);
        timed(|| assert!(command.stdout(Stdio::null()).status().unwrap().success(), "{line} failed"))
    }

    pub fn run_its(&self, lines: Lines) -> Duration {
        self.run(self.peer.pick(lines))
    }
}

/// Found beforehand, so that no peer pays for the search.
fn on_path(program: &str) -> PathBuf {
    let folders = std::env::var_os("PATH").unwrap();
    let mut places = std::env::split_paths(&folders).map(|folder| folder.join(program));
    places.find(|path| path.is_file()).unwrap_or_else(|| panic!("{program} is not on the PATH"))
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.command(self.peer.pick(peer::STOP)).output();
    }
}
