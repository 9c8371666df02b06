//! Many panes that print as fast as they can, while the user types in another.

use std::fs::{self, File};
use std::time::Duration;

use crate::figures::{Figures, timed};
use crate::peer::Peer;
use crate::session::{READY, Session};
use crate::viewer::Viewer;
use crate::{Scenario, text};

pub const HIDDEN: Scenario = Scenario {
    name: "16 floods in other workspaces",
    size: 16,
    peers: &[Peer::Tmux, Peer::Zellij],
    run: |figures, peer, floods| run(figures, peer, floods, |viewer| _ = viewer.press("\x02c", is_new)),
};
pub const SHOWN: Scenario = Scenario {
    name: "16 floods on the screen",
    size: 16,
    peers: &[Peer::Tmux],
    run: |figures, peer, floods| run(figures, peer, floods, tile),
};

const LINES: usize = 70_000;
/// It waits for the lock, so that all start together, and adds a byte to `done`.
const FLOOD: &str = "echo waiting; flock -s gate cat log; echo >>done\r";

fn is_new(screen: &str) -> bool {
    screen.contains(READY) && !screen.contains("waiting")
}

fn tile(viewer: &mut Viewer) {
    for keys in ["\x02%", "\x02\x1b5"] {
        viewer.send(keys);
        viewer.settle();
    }
}

fn run(figures: &mut Figures, peer: Peer, floods: usize, add_pane: fn(&mut Viewer)) {
    let (session, mut viewer) = Session::start(peer, (200, 50));
    session.write("log", &text::log(LINES));
    session.write("done", "");
    let gate = File::create(session.path("gate")).unwrap();
    gate.lock().unwrap();
    for _ in 0..floods {
        viewer.send(FLOOD);
        viewer.settle();
        add_pane(&mut viewer);
    }
    let (time, echoes) = viewer.typing_during(|| {
        timed(|| {
            gate.unlock().unwrap();
            while fs::metadata(session.path("done")).unwrap().len() < floods as u64 {
                std::thread::sleep(Duration::from_millis(2));
            }
        })
    });
    figures.once("Print 5 MB in each", time);
    figures.spread("Echo meanwhile", &echoes);
}
