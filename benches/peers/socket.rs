//! Figures of tau alone, taken through its socket: recovery, waits, pills and subscribers.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::session::{Multiplexer, Session};

pub const NAME: &str = "Through the socket";

pub struct Connection(BufReader<UnixStream>);

pub fn request(method: &str, params: Value) -> String {
    format!("{}\n", json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
}

impl Connection {
    pub fn open(session: &Session) -> Self {
        Self(BufReader::new(UnixStream::connect(session.path("socket")).unwrap()))
    }

    /// Sends the requests together, and returns the last reply.
    pub fn exchange(&mut self, requests: &str, count: usize) -> String {
        self.0.get_mut().write_all(requests.as_bytes()).unwrap();
        let mut line = String::new();
        for _ in 0..count {
            line.clear();
            self.0.read_line(&mut line).unwrap();
            assert!(line.contains("\"result\""), "{line}");
        }
        line
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        serde_json::from_str::<Value>(&self.exchange(&request(method, params), 1)).unwrap()["result"].take()
    }

    pub fn spawn(&mut self, script: &str) -> Value {
        let size = json!({"cols": 200, "rows": 50});
        let params = json!({"argv": ["sh", "-c", script], "placement": "background", "size": size, "keep": true});
        self.call("surface.spawn", params)["id"].take()
    }
}

/// The median and the worst, in milliseconds.
pub fn spread(samples: impl Iterator<Item = Duration>) -> (f64, f64) {
    let mut samples: Vec<f64> = samples.map(|sample| sample.as_secs_f64() * 1000.0).collect();
    samples.sort_by(f64::total_cmp);
    (samples[samples.len() / 2], samples[samples.len() - 1])
}

pub fn report(name: &str, (median, worst): (f64, f64)) {
    println!("| {name} | {median:.2} ms, at worst {worst:.2} |");
}

pub fn run() {
    println!("| {NAME} | Median |\n|---|---|");
    let mut session = Session::start(Multiplexer::Tau, "");
    std::fs::write(session.path("log"), crate::history::log()).unwrap();
    waits(&session);
    pills(&mut session);
    subscribers(&session);
    recovery(&session);
}

fn waits(session: &Session) {
    let mut connection = Connection::open(session);
    let id = connection.spawn("exec cat >/dev/null");
    let sample = |number: usize| {
        let text = format!("word{number}");
        let wait = request("surface.wait", json!({"surface_id": id, "text": text, "new": true}));
        let send = request("surface.send_text", json!({"surface_id": id, "text": text + "\r"}));
        let began = Instant::now();
        connection.exchange(&(wait + &send), 2);
        began.elapsed()
    };
    report("From sending text to the end of a wait for its echo, of 500", spread((0..500).map(sample)));
}

fn echo(session: &mut Session) -> (f64, f64) {
    spread((0..200).map(|number| {
        std::thread::sleep(Duration::from_millis(3));
        let (key, shows) = if number % 2 == 0 { ("Ж", true) } else { ("\x15", false) };
        let began = session.send(key);
        session.until(|screen| screen.contains('Ж') == shows) - began
    }))
}

fn pills(session: &mut Session) {
    const TOGETHER: usize = 500;
    session.resize(160);
    session.settle();
    report("Echo, of 200", echo(session));
    let pill = |number: usize| {
        request("sidebar.set_status", json!({"key": format!("k{}", number % 8), "value": number.to_string()}))
    };
    let batches: Vec<String> =
        (0..7).map(|batch| (0..TOGETHER).map(|number| pill(batch * TOGETHER + number)).collect()).collect();
    let (mut connection, is_done) = (Connection::open(session), AtomicBool::new(false));
    std::thread::scope(|scope| {
        let setting = scope.spawn(|| {
            let (began, unfinished) =
                (Instant::now(), batches.iter().cycle().take_while(|_| !is_done.load(Ordering::Relaxed)));
            let sent = unfinished.map(|batch| connection.exchange(batch, TOGETHER)).count() * TOGETHER;
            sent as f64 / began.elapsed().as_secs_f64()
        });
        report("Echo beside pipelined pill updates", echo(session));
        is_done.store(true, Ordering::Relaxed);
        println!("| Those pill updates, on one connection | {:.0} a second |", setting.join().unwrap());
    });
}

fn subscribers(session: &Session) {
    let mut connection = Connection::open(session);
    let mut flood = |is_followed: bool| {
        let id = connection.spawn("read go; cat ~/log ~/log");
        let mut follow = session.command("ht");
        follow.args(["follow", "--surface", id.as_str().unwrap()]).stdout(Stdio::null());
        let follower = is_followed.then(|| follow.spawn().unwrap());
        std::thread::sleep(Duration::from_millis(100));
        let began = Instant::now();
        connection.call("surface.send_text", json!({"surface_id": id, "text": "\r"}));
        connection.call("surface.wait", json!({"surface_id": id, "exit": true}));
        follower.map(|mut follower| follower.wait().unwrap());
        let time = began.elapsed();
        connection.call("surface.close", json!({"surface_id": id}));
        time
    };
    let (plain, followed): (Vec<_>, Vec<_>) = (0..7).map(|_| (flood(false), flood(true))).unzip();
    let ratio = spread(plain.into_iter()).0 / spread(followed.into_iter()).0;
    println!("| A flood's throughput with `ht follow`, of 7 | {ratio:.2} of that without |");
}

fn recovery(session: &Session) {
    let mut connection = Connection::open(session);
    for _ in 0..20 {
        let id = connection.spawn("cat ~/log; echo filled; exec cat");
        connection.call("surface.wait", json!({"surface_id": id, "regex": "^filled"}));
    }
    let run = |program: &str, verb: &str| {
        let began = Instant::now();
        assert!(session.command(program).arg(verb).output().unwrap().status.success());
        began.elapsed()
    };
    let crash = |_| {
        let pid = Connection::open(session).call("system.status", json!({}))["server_pid"].as_i64().unwrap();
        let pid = rustix::process::Pid::from_raw(pid as i32).unwrap();
        rustix::process::kill_process(pid, rustix::process::Signal::KILL).unwrap();
        run("ht", "ping")
    };
    report("From `kill -9` to the end of `ht ping`, with 20 panes of 100,000 lines, of 9", spread((0..9).map(crash)));
    report("`tau upgrade` with those panes, of 9", spread((0..9).map(|_| run("tau", "upgrade"))));
}
