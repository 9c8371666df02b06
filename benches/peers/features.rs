//! What only tau has, by command, socket, MCP and pi's bridge, with a full sidebar and a long history in the pane.

use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::connection::{Connection, request};
use crate::figures::{Figures, percentile, timed};
use crate::peer::Peer;
use crate::session::Session;
use crate::viewer::Viewer;
use crate::{Scenario, agents, text};

pub const SCENARIO: Scenario =
    Scenario { name: "tau's own features, with 30 pills and 30,000 lines", size: 30, peers: &[], run };

const VERBS: &[&str] = &[
    "ping",
    "tree",
    "sidebar --json",
    "set-status build passing",
    "set-progress 0.5",
    "log message",
    "notify --title done",
    "metadata",
    "wait --text ended-",
    "read-cells",
    "screenshot -o pane.png",
    "screenshot window -o window.png",
    "save-layout --force",
    "agent status",
    "shell list",
    "safety check -- 'cargo test 2>&1 | tail'",
];

fn run(figures: &mut Figures, peer: Peer, pills: usize) {
    let (session, mut viewer) = Session::start(peer, (200, 50));
    session.write("log", &text::log(pills * 1000));
    viewer.run("cat log");
    let mut connection = Connection::open(&session);
    viewer.watching(|| {
        (0..pills - 1).for_each(|number| drop(connection.exchange(&pill(number, 0), 1)));
        for verb in VERBS {
            let name = verb.split(" -").next().unwrap();
            figures.median(&format!("`ht {name}`"), |_| session.run(&format!("ht {verb}")));
        }
        figures.median("Socket: set a pill", |number| timed(|| drop(connection.exchange(&pill(0, number), 1))));
        waits(figures, &mut connection);
        agents::measure(figures, &session);
        follow(figures, &session, &mut connection);
    });
    pill_flood(figures, &mut viewer, &mut connection);
    let dialogs = [("the palette", ":", "Find"), ("the notifications", "N", "Notifications")];
    for (name, key, title) in dialogs {
        figures.median(&format!("Key: open {name}"), |_| {
            let time = viewer.press(&format!("\x02{key}"), |screen| screen.contains(&format!("─ {title}")));
            viewer.press("\x1b", |screen| !screen.contains(&format!("─ {title}")));
            time
        });
    }
}

fn pill(key: usize, value: usize) -> String {
    request("sidebar.set_status", json!({"key": format!("k{key}"), "value": value.to_string()}))
}

fn waits(figures: &mut Figures, connection: &mut Connection) {
    let id = connection.spawn("exec cat >/dev/null");
    let sample = |number: usize| {
        let text = format!("word{number}");
        let wait = request("surface.wait", json!({"surface_id": id, "text": text, "new": true}));
        let send = request("surface.send_text", json!({"surface_id": id, "text": text + "\r"}));
        timed(|| drop(connection.exchange(&(wait + &send), 2)))
    };
    figures.spread("Socket: send text and wait for its echo", &(0..500).map(sample).collect::<Vec<_>>());
}

fn follow(figures: &mut Figures, session: &Session, connection: &mut Connection) {
    let mut flood = |is_followed: bool| {
        let id = connection.spawn("read go; for turn in 1 2 3 4 5 6; do cat ~/log; done");
        let mut follow = session.command(&format!("ht follow --surface {}", id.as_str().unwrap()));
        let follower = is_followed.then(|| follow.stdout(Stdio::null()).spawn().unwrap());
        std::thread::sleep(Duration::from_millis(50));
        let time = timed(|| {
            connection.call("surface.send_text", json!({"surface_id": id, "text": "\r"}));
            connection.call("surface.wait", json!({"surface_id": id, "exit": true}));
            follower.map(|mut follower| follower.wait().unwrap());
        });
        connection.call("surface.close", json!({"surface_id": id}));
        time
    };
    let (plain, followed): (Vec<_>, Vec<_>) = (0..7).map(|_| (flood(false), flood(true))).unzip();
    let ratio = percentile(plain, 50).div_duration_f64(percentile(followed, 50));
    figures.number("A flood's throughput with `ht follow`, against none", ratio);
}

fn pill_flood(figures: &mut Figures, viewer: &mut Viewer, connection: &mut Connection) {
    const TOGETHER: usize = 500;
    let batch = |batch: usize| (0..TOGETHER).map(|number| pill(number % 2, batch * TOGETHER + number)).collect();
    let (batches, is_done): (Vec<String>, _) = ((0..7).map(batch).collect(), AtomicBool::new(false));
    std::thread::scope(|scope| {
        let setting = scope.spawn(|| {
            let (began, unfinished) =
                (Instant::now(), batches.iter().cycle().take_while(|_| !is_done.load(Ordering::Relaxed)));
            let sent = unfinished.map(|batch| connection.exchange(batch, TOGETHER)).count() * TOGETHER;
            sent as f64 / began.elapsed().as_secs_f64()
        });
        let echoes = viewer.echoes(200);
        is_done.store(true, Ordering::Relaxed);
        figures.number("Socket: pipelined pill updates a second", setting.join().unwrap());
        figures.spread("Echo beside them", &echoes);
    });
}
