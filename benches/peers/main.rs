//! Times tau beside tmux and Zellij as a user meets them: from a key or a call to the picture or reply that answers it.
//!
//! `cargo bench [-- WORD]` runs the scenarios whose name has `WORD`, at full size and at a tenth, and prints one table.
//! `$PEERS` chooses among `tmux,zellij`, which come from the `PATH`. `$TAU_BINARIES` names a folder with another
//! build of `tau` and `ht`.

mod agents;
mod clients;
mod connection;
mod features;
mod figures;
mod floods;
mod history;
mod monitors;
mod panes;
mod paste;
mod peer;
#[path = "../../tests/e2e/support/terminal/pty.rs"]
mod pty;
mod recovery;
mod screen;
mod session;
mod text;
mod viewer;

use figures::Figures;
use peer::Peer;

pub struct Scenario {
    name: &'static str,
    size: usize,
    /// Those beside tau that have the feature, and can finish at this size.
    peers: &'static [Peer],
    run: fn(&mut Figures, Peer, usize),
}

const SCENARIOS: &[Scenario] = &[
    panes::FEW,
    panes::MANY,
    floods::HIDDEN,
    floods::SHOWN,
    history::SCENARIO,
    screen::SCENARIO,
    clients::SCENARIO,
    paste::SCENARIO,
    features::SCENARIO,
    monitors::SCENARIO,
    recovery::SCENARIO,
];

fn main() {
    let word = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let chosen = std::env::var("PEERS").unwrap_or("tmux,zellij".into());
    println!("| Milliseconds, unless stated | tau at a tenth | tau | tmux | Zellij |\n|---|--:|--:|--:|--:|");
    for scenario in SCENARIOS.iter().filter(|scenario| scenario.name.contains(&word)) {
        let measure = |peer: Peer, size: usize| {
            let mut figures = Figures::default();
            if peer == Peer::Tau || (scenario.peers.contains(&peer) && chosen.contains(peer.name())) {
                (scenario.run)(&mut figures, peer, size);
            }
            figures
        };
        let tenth = measure(Peer::Tau, scenario.size.div_ceil(10));
        let [tau, tmux, zellij] = [Peer::Tau, Peer::Tmux, Peer::Zellij].map(|peer| measure(peer, scenario.size));
        println!("| **{}** | | | | |", scenario.name);
        for name in tau.names() {
            println!("| {name} | {} |", [&tenth, &tau, &tmux, &zellij].map(|figures| figures.show(name)).join(" | "));
        }
    }
}
