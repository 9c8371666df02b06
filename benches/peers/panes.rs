//! The everyday keys and calls, among few panes and among many. Each pane has a workspace.

use serde_json::json;

use crate::Scenario;
use crate::connection::Connection;
use crate::figures::{Figures, percentile};
use crate::peer::{self, Lines, Peer};
use crate::session::{READY, Session};
use crate::viewer::Viewer;

pub const FEW: Scenario = Scenario { name: "20 panes", size: 20, peers: &[Peer::Tmux, Peer::Zellij], run };
pub const MANY: Scenario = Scenario { name: "500 panes", size: 500, peers: &[Peer::Tmux], run };

/// Wide enough for tau's sidebar.
const SIZE: (u16, u16) = (160, 50);
const CALLS: [(&str, Lines); 4] = [
    ("Command: list the panes", ["ht list-surfaces", "tmux list-panes -a", "zellij action query-tab-names"]),
    ("Command: read the screen", ["ht read-screen", "tmux capture-pane -p", "zellij action dump-screen dump"]),
    ("Command: send a key", ["ht send-key ctrl+u", "tmux send-keys C-u", "zellij action write 21"]),
    (
        "Command: rename a pane",
        ["ht rename-surface name", "tmux select-pane -T name", "zellij action rename-pane name"],
    ),
];
/// Only the last workspace shows it.
const MARK: &str = "ended-";

fn run(figures: &mut Figures, peer: Peer, panes: usize) {
    let (session, mut viewer) = Session::start(peer, SIZE);
    let opened = viewer.watching(|| percentile((1..panes).map(|_| session.run_its(peer::NEW_WORKSPACE)), 50));
    figures.once("Command: open a workspace", opened);
    viewer.run("true");
    keys(figures, &session, &mut viewer);
    for (name, lines) in CALLS {
        viewer.watching(|| figures.median(name, |_| session.run_its(lines)));
    }
    figures.median("Attach", |_| {
        let mut second = session.attach(SIZE);
        let time = second.until(|screen| screen.contains(READY)) - second.opened;
        second.settle();
        drop(second);
        viewer.settle();
        time
    });
    if peer == Peer::Tau {
        let mut connection = Connection::open(&session);
        viewer.watching(|| {
            figures.median("Socket: list the panes", |_| connection.time("surface.list", json!({})));
            figures.median("Socket: read the sidebar", |_| connection.time("sidebar.get", json!({})));
            figures.median("Socket: read the screen", |_| connection.time("surface.read_text", json!({})));
            figures.median("Socket: rename a pane", |n| {
                connection.time("surface.rename", json!({"title": n.to_string()}))
            });
        });
    }
}

fn keys(figures: &mut Figures, session: &Session, viewer: &mut Viewer) {
    let shown = |count: usize| move |screen: &str| screen.matches(READY).count() == count;
    figures.spread("Key: echo", &viewer.echoes(200));
    figures.median("Key: switch workspace", |_| {
        viewer.press("\x02p", |screen| !screen.contains(MARK));
        viewer.press("\x02n", |screen| screen.contains(MARK))
    });
    let (mut zooms, mut closes) = (Vec::new(), Vec::new());
    figures.median("Key: split", |_| {
        let time = viewer.press("\x02%", shown(2));
        viewer.press("\x02z", shown(1));
        zooms.push(viewer.press("\x02z", shown(2)));
        closes.push(viewer.press("\x04", shown(1)));
        time
    });
    figures.once("Key: leave a zoom", percentile(zooms, 50));
    figures.once("Key: end a pane's shell", percentile(closes, 50));
    figures.median("Resize the terminal", |number| {
        let began = viewer.resize(SIZE.0 - number as u16 % 2 - 1);
        let time = viewer.until(|screen| screen.contains(MARK)) - began;
        viewer.settle();
        time
    });
    let dialogs =
        [("Key: choose a pane", "\x02w", ["Go to", "(sort:", ""]), ("Key: help", "\x02?", ["Keys after", "C-b ", ""])];
    for (name, keys, titles) in dialogs {
        let title = session.peer.pick(titles);
        if !title.is_empty() {
            figures.median(name, |_| {
                let time = viewer.press(keys, |screen| screen.contains(title));
                viewer.press(session.peer.pick(["\x1b", "q", ""]), |screen| !screen.contains(title));
                time
            });
        }
    }
}
