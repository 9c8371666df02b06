//! Every feature, round after round, while the memory and descriptors of tau's processes are watched.
//!
//! `TAU_ENDURANCE_MINUTES=20` gives the long run. It prints what the processes hold as it goes.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::support::*;

const QUICK_ROUNDS: u32 = 8;
/// What the allocator and a history between two checkpoints can differ by.
const SLACK_KILOBYTES: u64 = 2048;
const IMAGE: &str = "\x1b_Ga=T,q=2,i=1,f=24,s=1,v=1,c=4,r=2;QUFB\x1b\\";

/// By process: kilobytes, and descriptors.
type Holdings = BTreeMap<String, (u64, usize)>;

fn holdings(wire: &mut Connection) -> Holdings {
    let (status, services) = (wire.call("system.status", json!({})), wire.call("service.list", json!({})));
    let own = ["server", "keeper"].map(|name| (name.to_owned(), &status[format!("{name}_pid")]));
    let services = services.as_array().unwrap().iter().map(|service| (text(&service["name"]), &service["pid"]));
    let measure = |(name, pid): (String, &Value)| {
        let pid = pid.as_u64()? as u32;
        // The keeper holds the same files.
        let files = if name == "server" { process::memory_file_kilobytes(pid) } else { 0 };
        Some((format!("{name} {pid}"), (process::kilobytes(pid) + files, process::descriptors(pid).len())))
    };
    own.into_iter().chain(services).filter_map(measure).collect()
}

fn use_panes_and_terminals(tau: &Sandbox, round: u32) {
    let shell = tau.workspace("");
    let mut terminal = tau.attach_with(TerminalOptions { size: (120, 30), kitty_graphics: true, ..Default::default() });
    let flood = tau.spawn("--split right --keep", &format!("seq 5000; printf '{IMAGE}'"));
    tau.spawn("--float", "exec cat").ht("background-surface");
    terminal.resize(90 + round as u16 % 60, 20 + round as u16 % 15);
    flood.ht("wait --exit");
    shell.ht("focus-surface");
    terminal.enter(&format!("seq 300; echo needle-$(({round}))"));
    shell.wait_for_line(&format!("needle-{round}"));
    terminal.prefix("[?needle\rVy");
    until(|| terminal.has_received("\x1b]52;"), |&has_copied| has_copied);
    shell.ht(&format!("screenshot --output {}", tau.path("picture.png")));
    shell.call("surface.metadata", json!({}));
    post(&shell, round);
    if round.is_multiple_of(2) {
        terminal.detach();
    }
    for id in &tau.surfaces()[1..] {
        tau.pane(id).call("surface.close", json!({}));
    }
}

fn post(pane: &Pane, round: u32) {
    let name = format!("round {round}");
    pane.call("sidebar.set_status", json!({"key": name, "value": round}));
    pane.call("sidebar.set_progress", json!({"value": 0.5, "label": name}));
    pane.call("sidebar.log", json!({"message": name}));
    pane.call("notification.create", json!({"title": name}));
    pane.call("plan.set", json!({"agent_id": name, "steps": [{"id": "a", "state": "active"}]}));
    pane.call("widget.set", json!({"id": name, "lifetime": "connection", "rows": [{"state": "active"}]}));
}

/// Some calls are answered, some time out, and some lose their caller.
fn use_calls(tau: &Sandbox, program: &Puppet, round: u32) {
    let [mut events, mut follower, mut waiter, mut leaver] =
        [tau.events(), tau.connect(), tau.connect(), tau.connect()];
    let question = json!({"kind": "yesno", "title": "Go on?", "surface_id": program.id});
    follower.call("surface.subscribe_output", json!({"surface_id": program.id}));
    waiter.begin(1, "surface.wait", json!({"surface_id": program.id, "text": format!("end {round}.")}));
    leaver.begin(1, "surface.wait", json!({"surface_id": program.id, "regex": "nev+er"}));
    let line = |n| {
        format!("\x1b[38;2;{};{};0m\x1b]8;;file:///{round}/{n}\x07{round} 界 {n}\x1b]8;;\x07\r\n", round % 256, n % 256)
    };
    program.show((0..1000).map(line).collect::<String>() + &format!("{IMAGE}\x1b]2;{round}\x07end {round}.\r\n"));
    assert!(waiter.receive()["result"].is_object());
    waiter.error("surface.wait", json!({"surface_id": program.id, "exit": true, "timeout_ms": 1}));
    assert_eq!(
        tau.call("history.search", json!({"text": format!("end {round}.")}))["matches"][0]["surface_id"],
        program.id
    );
    program.history();

    waiter.begin(2, "agent.ask_user", question.clone());
    tau.answer("yes");
    assert_eq!(waiter.receive()["result"]["value"], "yes");
    leaver.begin(2, "agent.ask_user", question);
    post(program, round);
    events.event("notification.created");
}

fn use_supervised_shell(tau: &Sandbox) {
    let id = tau.ht("shell start --literal 999 -- 'seq 1000; cat'");
    tau.ht(&format!("shell wait {id}"));
    tau.ht(&format!("shell query {id}"));
    tau.ht(&format!("shell dismiss {id}"));
}

#[test]
fn memory_and_descriptors_stay_flat() {
    let minutes = std::env::var("TAU_ENDURANCE_MINUTES").map_or(0, |minutes| minutes.parse().unwrap());
    let tau = Sandbox::new();
    // A history that is soon full, as every list must be before growth means a leak.
    tau.write(".config/tau/config.toml", "copy.keys = 'vi'\nhistory.lines = 2000\n");
    tau.start();
    let (program, _watcher, mut wire) = (tau.focused_puppet(), tau.attach_sized(120, 30), tau.connect());
    for _ in 0..500 {
        wire.call("notification.create", json!({"title": "earlier"}));
        wire.call("sidebar.log", json!({"message": "earlier"}));
    }
    let (began, length) = (Instant::now(), Duration::from_secs(60) * minutes);
    let mut settled = None;
    for round in (1..).take_while(|&round| round <= QUICK_ROUNDS || began.elapsed() < length) {
        use_panes_and_terminals(&tau, round);
        use_calls(&tau, &program, round);
        use_supervised_shell(&tau);
        if minutes > 0 {
            input_gap(500);
            println!("{} s, round {round}: {:?}", began.elapsed().as_secs(), holdings(&mut wire));
        }
        if settled.is_none() && round >= QUICK_ROUNDS / 2 && began.elapsed() >= length / 10 {
            settled = Some(holdings(&mut wire));
        }
    }
    let settled = settled.unwrap();
    let is_flat = |(name, &(kilobytes, descriptors)): (&String, &(u64, usize))| {
        settled.get(name).is_some_and(|then| kilobytes <= then.0 + SLACK_KILOBYTES && descriptors <= then.1)
    };
    until(|| (&settled, holdings(&mut wire)), |(_, now)| now.len() == 4 && now.iter().all(is_flat));
}
