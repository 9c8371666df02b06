//! A very large terminal.

use crate::figures::Figures;
use crate::peer::Peer;
use crate::session::{READY, Session};
use crate::{Scenario, text};

pub const SCENARIO: Scenario =
    Scenario { name: "A screen of 400x120", size: 400 * 120, peers: &[Peer::Tmux, Peer::Zellij], run };

/// What the sidebar, borders and bars may take.
const CHROME: (u16, u16) = (26, 4);

fn run(figures: &mut Figures, peer: Peer, cells: usize) {
    let rows = (cells * 3 / 10).isqrt();
    let size = ((cells / rows) as u16, rows as u16);
    let (session, mut viewer) = Session::start(peer, size);
    let room = (size.0 - CHROME.0, size.1 - CHROME.1);
    session.write("log", &text::log(100_000));
    session.write("frames", &text::frames(100, room));
    session.write("frame", &text::frames(1, room));
    figures.median("Print 7 MB", |_| viewer.run("cat log"));
    figures.median("Show 100 full frames", |_| viewer.run("cat frames"));
    figures.median("Show one full frame", |_| {
        viewer.run("printf '\\033[2J'");
        viewer.run("cat frame")
    });
    figures.spread("Key: echo", &viewer.echoes(200));
    viewer.press("\x02c", |screen| screen.contains(READY));
    figures.median("Key: switch to a full workspace", |_| {
        let time = viewer.press("\x02p", |screen| screen.contains("ended-"));
        viewer.press("\x02n", |screen| screen.contains(READY));
        time
    });
}
