//! A very long paste, into a program that takes it raw and bracketed.

use std::fs::File;
use std::io::Write;
use std::time::{Duration, Instant};

use crate::figures::{Figures, percentile};
use crate::peer::{Lines, Peer};
use crate::session::{READY, SIZE, Session};
use crate::viewer::Viewer;
use crate::{Scenario, text};

pub const SCENARIO: Scenario = Scenario { name: "A paste of 10 MB", size: 10_000_000, peers: &[Peer::Tmux], run };

const PASTE: Lines = ["ht send --surface surface:1 --paste -", "tmux load-buffer - ; paste-buffer -pd -t %0", ""];
const ROUNDS: usize = 5;

fn run(figures: &mut Figures, peer: Peer, bytes: usize) {
    let (session, mut viewer) = Session::start(peer, SIZE);
    let pasted = &text::log(bytes / 60).replace('\x1b', "^").replace('\n', "\r")[..bytes];
    session.write("pasted", pasted);
    let (bracketed, terminal) = (format!("\x1b[200~{pasted}\x1b[201~"), viewer.master.try_clone().unwrap());
    let take = format!("head -c {} >/dev/null", bracketed.len());
    let modes = r"stty raw -echo; printf '\033[?2004h\033[H\033[2J'";
    let program = format!("{modes}; n=0; while printf '\\r\\nopen%s' $n; do {take}; n=$((n+1)); done\r");
    viewer.press(&program, |screen| screen.contains("open0"));
    let by_terminal = || (&terminal).write_all(bracketed.as_bytes()).unwrap();
    let by_command = || {
        let pasted = File::open(session.path("pasted")).unwrap();
        assert!(session.command(peer.pick(PASTE)).stdin(pasted).output().unwrap().status.success());
    };
    figures.once("From the terminal", until_taken(&mut viewer, 1, by_terminal));
    let times = (0..ROUNDS).map(|round| until_taken(&mut viewer, 2 + round, by_command));
    figures.once("From a command", percentile(times, 50));
    viewer.press("\x02%", |screen| screen.contains(READY));
    let ((), echoes) = viewer.typing_during(by_command);
    figures.once("From a command: worst echo in another pane", percentile(echoes, 100));
}

fn until_taken(viewer: &mut Viewer, number: usize, paste: impl FnOnce() + Send) -> Duration {
    let began = Instant::now();
    std::thread::scope(|scope| {
        scope.spawn(paste);
        viewer.until(|screen| screen.contains(&format!("open{number}"))) - began
    })
}
