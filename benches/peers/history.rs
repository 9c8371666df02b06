//! Working in a pane with a long history.

use std::time::Duration;

use crate::figures::{Figures, percentile};
use crate::peer::{Lines, Peer};
use crate::session::{READY, SIZE, Session};
use crate::viewer::Viewer;
use crate::{Scenario, text};

pub const SCENARIO: Scenario =
    Scenario { name: "A history of a million lines", size: 1_000_000, peers: &[Peer::Tmux], run };

const NARROW: u16 = 70;
/// The last line is this wide, so that it wraps when narrow and only then.
const LAST_COLS: usize = 90;
const CALLS: [(&str, Lines); 2] = [
    (
        "Command: print it all",
        ["ht read-screen --scrollback --surface surface:1", "tmux capture-pane -p -S - -t %0", ""],
    ),
    ("Command: search it", ["ht search zeppelin|ready --regex", "", ""]),
];

fn run(figures: &mut Figures, peer: Peer, lines: usize) {
    let (session, mut viewer) = Session::start(peer, SIZE);
    session.write("log", &(text::log(lines) + &"=".repeat(LAST_COLS)));
    figures.once("Print it", viewer.run("cat log"));
    figures.median("Key: enter copy mode and jump to the top", |_| to_top(&mut viewer, "\x02[g"));
    // Both take the key after a search only when it has ended, so the jump marks that moment.
    figures.median("Key: search for a missing word", |_| {
        viewer.press("\x02[?", |screen| screen.contains("earch up"));
        to_top(&mut viewer, "zeppelin\rg")
    });
    figures.median("Resize the terminal", |number| {
        let cols = if number % 2 == 0 { NARROW } else { SIZE.0 };
        let (last_row, began) = ("=".repeat(LAST_COLS % usize::from(cols)), viewer.resize(cols));
        let time = viewer.until(|screen| screen.lines().any(|row| row == last_row)) - began;
        viewer.settle();
        time
    });
    viewer.press("\x02\"", |screen| screen.contains(READY));
    figures.median("Echo in another pane, after a resize", |number| {
        viewer.resize(NARROW + 1 + number as u16);
        let time = viewer.echo_pair()[0];
        viewer.settle();
        time
    });
    for (name, lines) in CALLS.into_iter().filter(|&(_, lines)| !peer.pick(lines).is_empty()) {
        let (time, echoes) = viewer.typing_during(|| percentile((0..3).map(|_| session.run_its(lines)), 50));
        figures.once(name, time);
        figures.once(&format!("{name}: worst echo meanwhile"), percentile(echoes, 100));
    }
}

/// Sends the keys, and leaves copy mode once they have brought the top into view.
fn to_top(viewer: &mut Viewer, keys: &str) -> Duration {
    let time = viewer.press(keys, |screen| screen.contains(READY));
    viewer.press("q", |screen| !screen.contains(READY));
    time
}
