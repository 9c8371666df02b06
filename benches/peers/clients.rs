//! Many terminals on one workspace.

use std::{io, thread};

use crate::figures::Figures;
use crate::peer::Peer;
use crate::session::{READY, SIZE, Session};
use crate::{Scenario, text};

pub const SCENARIO: Scenario = Scenario { name: "Ten clients", size: 10, peers: &[Peer::Tmux, Peer::Zellij], run };

fn run(figures: &mut Figures, peer: Peer, clients: usize) {
    let (session, first) = Session::start(peer, SIZE);
    session.write("log", &text::log(100_000));
    let mut viewers = vec![first];
    for _ in 1..clients {
        viewers.push(session.attach(SIZE));
        viewers.last_mut().unwrap().until(|screen| screen.contains(READY));
        viewers.iter_mut().for_each(|viewer| viewer.settle());
    }
    let mut last = viewers.pop().unwrap();
    for mut terminal in viewers.iter().map(|viewer| viewer.master.try_clone().unwrap()) {
        // It ends when the viewer is dropped.
        thread::spawn(move || io::copy(&mut terminal, &mut io::sink()));
    }
    figures.spread("Key: echo on the newest", &last.echoes(200));
    figures.median("Print 7 MB", |_| last.run("cat log"));
}
