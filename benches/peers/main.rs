//! Times tau beside tmux as a user meets them: from a key on a terminal to the picture that answers it.
//!
//! `cargo bench --bench peers [-- WORD]` runs the groups whose name has `WORD`. `$TMUX_PROGRAM` names the tmux,
//! and `$TAU_BINARIES` a folder with another build of `tau` and `ht`.

mod history;
mod monitors;
#[path = "../../tests/e2e/support/terminal/pty.rs"]
mod pty;
mod session;
mod socket;

use std::time::Duration;

use session::{Multiplexer, Session};

/// Each figure is the median of this many.
const SAMPLES: usize = 7;

/// Rows that share a session, and run in order.
pub struct Group {
    name: &'static str,
    /// What the first pane prints. Every pane then runs `cat`.
    output: fn() -> String,
    rows: &'static [Row],
}

pub struct Row {
    name: &'static str,
    /// Takes the sample with this number.
    sample: fn(&mut Session, usize) -> Duration,
}

const GROUPS: &[Group] = &[history::GROUP];

fn measure(group: &Group, multiplexer: Multiplexer) -> Vec<f64> {
    let mut session = Session::start(multiplexer, &(group.output)());
    let median = |row: &Row| {
        let mut samples: Vec<Duration> = (0..SAMPLES).map(|number| (row.sample)(&mut session, number)).collect();
        samples.sort();
        samples[SAMPLES / 2].as_secs_f64() * 1000.0
    };
    group.rows.iter().map(median).collect()
}

fn main() {
    let word = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    for group in GROUPS.iter().filter(|group| group.name.contains(&word)) {
        let [tau, tmux] = [Multiplexer::Tau, Multiplexer::Tmux].map(|multiplexer| measure(group, multiplexer));
        println!("| {} | tau, ms | tmux, ms | Ratio |\n|---|--:|--:|--:|", group.name);
        for ((row, tau), tmux) in group.rows.iter().zip(tau).zip(tmux) {
            println!("| {} | {tau:.2} | {tmux:.2} | {:.1} |", row.name, tmux / tau);
        }
    }
    if monitors::NAME.contains(&word) {
        monitors::run();
    }
    if socket::NAME.contains(&word) {
        socket::run();
    }
}
