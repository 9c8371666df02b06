//! The multiplexers, and each one's words for the same thing. All three take tmux's keys.

use std::path::{Path, PathBuf};

/// tmux counts rows where tau counts lines, and would take keys that come together for a paste.
const TMUX_CONFIG: &str = "set -g history-limit 4000000\nset -g assume-paste-time 0\nset -g escape-time 0\n";
const ZELLIJ_CONFIG: &str = "show_startup_tips false\nshow_release_notes false\nsession_serialization false\n";
const TAU_CONFIG: &str = "[history]\nlines = 1100000\nmegabytes = 64\n";

#[derive(Clone, Copy, PartialEq)]
pub enum Peer {
    Tau,
    Tmux,
    Zellij,
}

/// A shell's command line for each of tau, tmux and Zellij. An empty one is a feature that it lacks.
pub type Lines = [&'static str; 3];

pub const START: Lines = ["tau", "tmux new", "zellij -s bench"];
pub const ATTACH: Lines = ["tau", "tmux attach", "zellij attach bench"];
pub const STOP: Lines = ["tau stop", "tmux kill-server", "zellij kill-session bench"];
pub const NEW_WORKSPACE: Lines = ["ht new-workspace", "tmux new-window", "zellij action new-tab"];

impl Peer {
    pub fn name(self) -> &'static str {
        self.pick(["tau", "tmux", "zellij"])
    }

    pub fn pick(self, lines: Lines) -> &'static str {
        lines[self as usize]
    }

    /// The path under the home directory, and the contents.
    pub fn config(self) -> (&'static str, &'static str) {
        let path = self.pick([".config/tau/config.toml", ".config/tmux/tmux.conf", ".config/zellij/config.kdl"]);
        (path, self.pick([TAU_CONFIG, TMUX_CONFIG, ZELLIJ_CONFIG]))
    }
}

/// The folder with the `tau` and `ht` to measure.
pub fn binaries() -> PathBuf {
    let built = || Path::new(env!("CARGO_BIN_EXE_tau")).with_file_name("");
    std::env::var_os("TAU_BINARIES").map_or_else(built, PathBuf::from)
}
