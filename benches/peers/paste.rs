//! A very long paste, into a program that takes it raw and bracketed.

use std::fs::File;
use std::io::Write;
use std::time::{Duration, Instant};

use crate::figures::{Figures, percentile};
use crate::peer::Peer;
use crate::session::{SIZE, Session};
use crate::viewer::Viewer;
use crate::{Scenario, text};

pub const SCENARIO: Scenario = Scenario { name: "A paste of 10 MB", size: 10_000_000, peers: &[Peer::Tmux], run };

const BRACKETS: (&str, &str) = ("\x1b[200~", "\x1b[201~");

fn run(figures: &mut Figures, peer: Peer, bytes: usize) {
    let (session, mut viewer) = Session::start(peer, SIZE);
    let pasted = &text::log(bytes / 60).replace('\x1b', "^").replace('\n', "\r")[..bytes];
    session.write("pasted", pasted);
    let (bracketed, terminal) = ([BRACKETS.0, pasted, BRACKETS.1].concat(), viewer.master.try_clone().unwrap());
    let by_terminal = || (&terminal).write_all(bracketed.as_bytes()).unwrap();
    let by_command = || {
        let line = peer.pick(["ht send --paste -", "tmux load-buffer - ; paste-buffer -pd", ""]);
        let pasted = File::open(session.path("pasted")).unwrap();
        assert!(session.command(line).stdin(pasted).output().unwrap().status.success());
    };
    let ways: [(&str, &(dyn Fn() + Sync)); 2] = [("From the terminal", &by_terminal), ("From a command", &by_command)];
    for (name, paste) in ways {
        figures.once(name, percentile((0..3).map(|_| until_taken(&mut viewer, bracketed.len(), paste)), 50));
    }
}

fn until_taken(viewer: &mut Viewer, bytes: usize, paste: &(dyn Fn() + Sync)) -> Duration {
    let program = format!("stty raw -echo; printf '\\033[?2004h\\033[2J%s' open ed; head -c {bytes} >/dev/null");
    let after = "stty sane; printf '\\033[?2004l\\033[2J%s\\n' taken$?";
    viewer.press(&format!("{program}; {after}\r"), |screen| screen.trim_start().lines().any(|row| row.trim() == "ed"));
    let began = Instant::now();
    std::thread::scope(|scope| {
        scope.spawn(paste);
        viewer.until(|screen| screen.contains("taken0")) - began
    })
}
