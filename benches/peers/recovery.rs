//! Replacing the server under panes with a long history each.

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::connection::Connection;
use crate::figures::Figures;
use crate::peer::Peer;
use crate::session::{SIZE, Session};
use crate::{Scenario, text};

pub const SCENARIO: Scenario = Scenario { name: "Recovering 20 panes of 100,000 lines", size: 20, peers: &[], run };

fn run(figures: &mut Figures, peer: Peer, panes: usize) {
    let (session, mut viewer) = Session::start(peer, SIZE);
    session.write("log", &text::log(100_000));
    let mut connection = Connection::open(&session);
    for _ in 0..panes {
        let id = connection.spawn("cat ~/log; echo filled; exec cat");
        connection.call("surface.wait", json!({"surface_id": id, "regex": "^filled"}));
    }
    viewer.watching(|| {
        figures.median("From `kill -9` to the end of `ht ping`", |_| {
            let pid = Connection::open(&session).call("system.status", json!({}))["server_pid"].as_i64().unwrap();
            kill_process(Pid::from_raw(pid as i32).unwrap(), Signal::KILL).unwrap();
            session.run("ht ping")
        });
        figures.median("`tau upgrade`", |_| session.run("tau upgrade"));
    });
}
