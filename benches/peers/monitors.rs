//! Monitors: how soon a trigger fires, and what ten of them cost a flood.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::connection::{Connection, request};
use crate::figures::{Figures, percentile};
use crate::peer::Peer;
use crate::session::{SIZE, Session};
use crate::{Scenario, text};

pub const SCENARIO: Scenario =
    Scenario { name: "A monitor with ten triggers, on 29 MB", size: 100_000, peers: &[], run };

const FLOOD: &str = "read go; cat ~/log ~/log ~/log ~/log";
/// The last fires once a flood, near its end.
const TRIGGERS: [(&str, &str); 10] = [
    ("literal", "FAIL"),
    ("literal", "panicked at"),
    ("literal", "Traceback"),
    ("literal", "ready in"),
    ("regex", r"/\berror(\[E\d+\])?:/i"),
    ("regex", r"\d+ (passed|failed)"),
    ("regex", r"https?://localhost:\d+"),
    ("regex", r"^\s*at .*:\d+$"),
    ("numeric", r"took (\d+) ms"),
    ("regex", "^={10,}"),
];

fn run(figures: &mut Figures, peer: Peer, lines: usize) {
    let (session, mut viewer) = Session::start(peer, SIZE);
    session.write("log", &(text::log(lines) + "==========\n"));
    viewer.watching(|| {
        figures.spread("From sending a line to the notice of its trigger", &latencies(&session));
        figures.number("A flood's throughput until all is matched, against a plain pane's", throughput(&session));
    });
}

/// Gives the session's details.
fn start(session: &Session, command: &str) -> Value {
    let triggers = TRIGGERS.map(|(kind, pattern)| {
        let threshold = (kind == "numeric").then(|| json!({"captureGroup": 1, "op": "gt", "value": 500}));
        json!({"id": pattern, "kind": kind, "pattern": pattern, "threshold": threshold})
    });
    let call = json!({"action": "start", "command": command, "mode": "monitor", "monitor": {"triggers": triggers}});
    let output = session.command("ht shell --json call").arg(call.to_string()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn latencies(session: &Session) -> Vec<Duration> {
    let (monitor, mut connection) = (start(session, "exec cat >/dev/null"), Connection::open(session));
    let sample = |number: usize| {
        std::thread::sleep(Duration::from_millis(number as u64 % 8));
        let wait = request("shell.wait", json!({"session_id": monitor["sessionId"]}));
        let line = json!({"surface_id": monitor["surfaceId"], "text": format!("FAIL {number}\r")});
        let began = Instant::now();
        connection.exchange(&(wait + &request("surface.send_text", line)), 2);
        began.elapsed()
    };
    (0..300).map(sample).collect()
}

fn throughput(session: &Session) -> f64 {
    let mut connection = Connection::open(session);
    let mut flood = |is_monitored: bool| {
        let monitor = is_monitored.then(|| start(session, FLOOD));
        let id = monitor.as_ref().map_or_else(|| connection.spawn(FLOOD), |monitor| monitor["surfaceId"].clone());
        connection.call("surface.resize", json!({"surface_id": id, "cols": 200, "rows": 50}));
        std::thread::sleep(Duration::from_millis(100));
        let began = Instant::now();
        connection.call("surface.send_text", json!({"surface_id": id, "text": "\r"}));
        connection.call("surface.wait", json!({"surface_id": id, "exit": true}));
        while let Some(monitor) = &monitor {
            let notices = connection.call("shell.wait", json!({"session_id": monitor["sessionId"]}));
            if let Some(last) = notices.as_array().unwrap().iter().find(|notice| notice["last"] == true) {
                assert!(last["details"]["eventCount"] == 1 && last["details"]["missedBytes"] == 0, "{last}");
                break;
            }
        }
        let time = began.elapsed();
        connection.call("surface.close", json!({"surface_id": id}));
        time
    };
    let (plain, monitored): (Vec<_>, Vec<_>) = (0..7).map(|_| (flood(false), flood(true))).unzip();
    percentile(plain, 50).div_duration_f64(percentile(monitored, 50))
}
