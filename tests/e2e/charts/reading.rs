//! What works with no Node: finding charts, reading runs, and showing another host's.

use std::time::{SystemTime, UNIX_EPOCH};

use super::RUNS;
use crate::support::*;

fn record(seq: u64, parent: Option<u64>, kind: &str) -> String {
    let uid = json!({"state": "ask", "action": "user"});
    let record = json!({"type": "state_action", "kind": kind, "actionUid": uid, "seqId": seq, "parentId": parent});
    format!("{}\n", json!({"kind": "record_batch", "branchId": "main", "records": [record], "headSeqId": seq}))
}

fn set_status(tau: &Sandbox, run: &str, state: &str, pid: u32) {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as u64;
    let status =
        json!({"state": state, "branchIds": ["main"], "pid": pid, "heartbeatAt": now + 60_000, "startedAt": now});
    tau.write("status.new", status.to_string());
    std::fs::rename(tau.path("status.new"), tau.path(&format!("{RUNS}/{run}/status.json"))).unwrap();
}

/// A run that was rewound past its gate 1, and waits at gate 2.
fn gated_run(tau: &Sandbox, run: &str, pid: u32) {
    let write = |name: &str, contents: String| tau.write(&format!("{RUNS}/{run}/{name}"), contents);
    for seq in [1, 2] {
        let request = json!({
            "runId": run, "branchId": "main", "seqId": seq, "actionUid": {"state": "ask", "action": "user"},
            "prompt": format!("Go \x1b[31m{run} {seq}?"), "options": ["GO"], "events": ["NO", "GO", "FAILED"],
        });
        write(&format!("user-interactions/main/{seq}/request.json"), request.to_string());
    }
    write("log.jsonl", record(1, None, "invoke") + &record(2, None, "invoke"));
    write(
        "meta.json",
        json!({"chartPath": tau.path("gone.chart.ts"), "workDir": tau.home, "chartId": "ship"}).to_string(),
    );
    set_status(tau, run, "running", pid);
}

#[test]
fn charts_are_found_by_name_and_need_trust_and_node_to_load() {
    let tau = Sandbox::new();
    tau.script("node", "echo \"$1\" >> ~/node-ran; echo v20.11.0");
    let user = [".pi/agent/hypercharts/a.chart.ts", ".pi/agent/hypercharts/own/chart.ts"];
    for name in ["p/.pi/hypercharts/a/chart.ts", "p/.pi/hypercharts/a/x.chart.ts", "p/.hypercharts/b.chart.ts"]
        .iter()
        .chain(&user)
    {
        tau.write(name, "throw 1");
    }
    let inside = |line: &str| tau.sh(&format!("mkdir -p p/src; cd p/src; ht chart {line}"));
    let charts = inside("list --json").json()["charts"].take();
    assert_eq!(
        [column(&charts, "name"), column(&charts, "scope")],
        [["a", "b", "own"], ["project", "project", "user"]]
    );
    let refused = inside("run a");
    assert!(refused.status == Some(3) && refused.stderr.contains("ht trust"), "{}", refused.stderr);
    // The link leads to the user's own chart, and the guards and extensions beside it are the project's.
    tau.sh("mkdir p/.hypercharts/c; ln -s ~/.pi/agent/hypercharts/own/chart.ts p/.hypercharts/c/").ok();
    let linked = inside("run c");
    assert!(linked.status == Some(3) && linked.stderr.trim().ends_with("/p`"), "{}", linked.stderr);
    inside("inspect nothing").fails_with("ht chart list");
    assert_eq!(tau.read("node-ran"), "");
    inside("run own").fails_with("Node 22.19 or later, and this is v20.11.0");
}

#[test]
fn a_dead_runner_and_a_torn_log_are_named_and_the_log_is_left_alone() {
    let tau = Sandbox::new();
    let ended = tau.sh("echo $$").ok().parse().unwrap();
    gated_run(&tau, "r", ended);
    let status = tau.run("ht chart status r --json").json();
    assert_eq!((&status["state"], &status["branches"]["main"]["openGates"]), (&json!("dead"), &json!([2])));
    assert!(text(&status["error"]).contains("ht chart resume r"));
    assert!(!tau.ht("chart status r").contains('\x1b'));
    tau.run("ht chart respond r main 1 GO").fails_with("stale");
    tau.sh("mkdir other; cd other; ht chart stop r").fails_with("belongs to");
    tau.run("ht chart fork r .. --from 1").fails_with("cannot name a branch");

    let log = format!("{RUNS}/r/log.jsonl");
    let torn = tau.read(&log) + "{\"kind\":\"rec";
    tau.write(&log, &torn);
    assert!(tau.ht("chart status r").contains("`ht chart restart r`"));
    tau.run("ht chart resume r").fails_with("truncate -s");
    tau.run("ht chart fork r b --from 1").fails_with("torn");
    assert_eq!(tau.read(&log), torn);
    tau.write(&log, torn + "\n");
    tau.run("ht chart status r").fails_with("line 3");
    tau.run("ht chart delete r").fails_with("--yes");
    tau.ht("chart rm r --yes");
    assert_eq!(tau.run("ht chart runs --json").json()["total"], 0);
}

#[test]
fn another_hosts_runs_get_widgets_and_their_gates_come_one_at_a_time() {
    let tau = Sandbox::new();
    let runner = tau.launch("sleep 600");
    gated_run(&tau, "b", runner.pid());
    tau.start();
    let asked = || column(&tau.pending(), "title");
    until_eq(asked, ["ship: Go [31mb 2?"]);
    gated_run(&tau, "a", runner.pid());
    until_eq(|| column(&tau.get("widget.list"), "state"), ["blocked", "blocked"]);
    assert_eq!(asked(), ["ship: Go [31mb 2?"]);
    assert_eq!(column(&tau.pending()[0]["choices"], "id"), ["GO", "NO"]);
    tau.crash();
    until_eq(asked, ["ship: Go [31mb 2?"]);
    set_status(&tau, "b", "stopped", runner.pid());
    until_eq(asked, ["ship: Go [31ma 2?"]);
    drop(runner);
    until_eq(|| column(&tau.get("notification.list"), "title"), ["ship dead"]);
    assert_eq!(tau.get("widget.list"), json!([]));
}
