//! Runs that the engine wrote, read in Rust and held against what the engine says of them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, fs};

use serde_json::{Value, json};
use tau_chart::run::{Branch, Graph, Record, Run, Walk};

fn samples() -> PathBuf {
    Path::new(&env::var("TAU_SAMPLES").expect("run this test through .ci/second-tier")).join("hypercharts")
}

fn read(path: PathBuf) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// A copy of each sample run, live if it was, with its chart.
fn each_sample(mut test: impl FnMut(&Run, Graph)) {
    let copy = tempfile::tempdir().unwrap();
    assert!(Command::new("cp").arg("-R").arg(samples().join("runs")).arg(copy.path()).status().unwrap().success());
    let dirs = Vec::from_iter(fs::read_dir(copy.path().join("runs")).unwrap().map(|entry| entry.unwrap().path()));
    assert_eq!(dirs.len(), 8);
    for dir in dirs {
        let mut status = read(dir.join("status.json"));
        status["pid"] = std::process::id().into();
        status["heartbeatAt"] = (SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as u64).into();
        fs::write(dir.join("status.json"), status.to_string()).unwrap();
        let run = Run::open(&dir).unwrap().unwrap();
        test(&run, serde_json::from_value(read(samples().join(format!("ast/{}.json", run.meta.chart_id)))).unwrap());
    }
}

#[test]
#[ignore = "needs the samples"]
fn status_gates_progress_and_states_equal_the_expected_ones() {
    each_sample(|run, graph| {
        let branches = run.branches(&run.log().unwrap(), Some(&graph));
        let seen = branches.iter().map(|branch| {
            let mut seen = branch.to_json();
            seen.as_object_mut().unwrap().retain(|name, _| name != "active" && name != "branchStatus");
            (branch.id.clone(), seen)
        });
        assert_eq!(Value::from_iter(seen), read(samples().join(format!("expected/{}.json", run.id))), "{}", run.id);
        if run.id == "release-forked" {
            assert_eq!(Vec::from_iter(branches.iter().map(|branch| branch.own_status)), ["completed", "failed"]);
        }
    });
}

const ENGINE_PROGRESS: &str = r#"
    import { readFileSync } from "node:fs";
    import { hyperchartRunFromRunDir } from "@surprisal/hyperchart/inspect";
    import { summarizeHyperchartProgress } from "@surprisal/hyperchart/host";
    const [ast, ...dirs] = process.argv.slice(1);
    const runs = dirs.map((dir) => hyperchartRunFromRunDir(dir, { ast: JSON.parse(readFileSync(ast, "utf8")) }));
    console.log(JSON.stringify((await Promise.all(runs)).map(summarizeHyperchartProgress)));
"#;

#[test]
#[ignore = "needs the samples and the engine"]
fn progress_equals_the_engines_at_every_step() {
    let programs = PathBuf::from(env::var("TAU_PROGRAMS").unwrap());
    let mut compared = 0;
    each_sample(|run, graph| {
        if !["release-forked", "fix-loop-complete"].contains(&&*run.id) {
            return;
        }
        let log = fs::read_to_string(run.dir.join("log.jsonl")).unwrap();
        let lines = Vec::from_iter(log.split_inclusive('\n'));
        // A run rests after an invoke, and between the results of steps that run side by side.
        let ends = (2..lines.len()).filter(|&end| lines[end].contains(r#""kind":"complete""#));
        let dirs = Vec::from_iter(ends.map(|end| {
            let dir = run.dir.join(end.to_string());
            fs::create_dir(&dir).unwrap();
            let mut status = read(run.dir.join("status.json"));
            (status["state"], status["branchIds"]) = (json!("running"), json!(["main"]));
            fs::write(dir.join("status.json"), status.to_string()).unwrap();
            fs::copy(run.dir.join("meta.json"), dir.join("meta.json")).unwrap();
            fs::write(dir.join("log.jsonl"), lines[..end].concat()).unwrap();
            dir
        }));
        let ours = Vec::from_iter(dirs.iter().map(|dir| {
            let run = Run::open(dir).unwrap().unwrap();
            json!(run.branch(&run.log().unwrap(), Some(&graph), "main").unwrap().progress)
        }));
        let mut node = Command::new(programs.join("node"));
        node.current_dir(programs.join("../chart")).env_clear().args(["--input-type=module", "-e", ENGINE_PROGRESS]);
        let printed = node.arg(samples().join(format!("ast/{}.json", run.meta.chart_id))).args(&dirs).output().unwrap();
        let mut engines: Vec<Value> = serde_json::from_slice(&printed.stdout).expect("the engine failed");
        // The engine goes by the last launch, and so misses that `main` has ended where a fork follows it.
        let ended = ours.iter().position(|progress| progress["total"] == 1).unwrap_or(ours.len());
        engines.truncate(ended);
        assert_eq!(ours[..ended], engines, "{}", run.id);
        compared += ended;
    });
    assert!(compared >= 12, "{compared}");
}

#[test]
fn a_deadline_and_an_outer_transition_end_the_steps_that_they_pass_over() {
    let graph = json!({"initial": "slow", "states": {
        "slow": {"kind": "state", "after": {"target": "both"}},
        "both": {"kind": "parallel", "regions": ["a", "b"],
            "transitions": {"ABORT": {"target": "none"}}, "onDone": "end"},
        "both.a": {"kind": "region", "initial": "work"}, "both.a.work": {"kind": "state"},
        "both.b": {"kind": "region", "initial": "work"}, "both.b.work": {"kind": "state"},
        "none": {"kind": "map", "initial": "one", "onDone": "end"}, "none.one": {"kind": "state"},
        "end": {"kind": "final", "outcome": "complete"},
    }});
    let act = |kind, state| {
        let uid = json!({"state": state, "action": "script"});
        json!({"type": "state_action", "kind": kind, "actionUid": uid, "event": {"type": "ABORT"}})
    };
    let records = [
        act("invoke", "slow"),
        act("timer_fired", "slow"),
        act("invoke", "both.a.work"),
        act("invoke", "both.b.work"),
        act("complete", "both.a.work"),
        act("complete", "both.b.work"),
        json!({"type": "spawned", "path": "none", "instances": {}}),
    ]
    .map(|record| serde_json::from_value::<Record>(record).unwrap());
    let walk = Walk::new(&serde_json::from_value(graph).unwrap(), &Vec::from_iter(&records));
    let marks = json!(Vec::from_iter(walk.visits.iter().map(|visit| visit.mark)));
    assert_eq!((marks, walk.succeeded), (json!(["cancelled", "done", "cancelled"]), Some(true)));
}

/// The branch `main` of a live run whose log has these records.
fn live_branch(graph: Option<Value>, records: &[Value]) -> Branch {
    let dir = tempfile::tempdir().unwrap();
    let mut records = records.to_vec();
    for (record, seq) in records.iter_mut().zip(1..) {
        (record["seqId"], record["parentId"], record["timestamp"]) = (json!(seq), json!(seq - 1), json!(seq));
    }
    let line = json!({"branchId": "main", "headSeqId": records.len(), "records": records});
    let status = json!({"state": "running", "branchIds": ["main"], "heartbeatAt": u64::MAX});
    let meta = json!({"chartPath": "c", "workDir": "/", "chartId": "c"});
    for (name, value) in [("log.jsonl", line), ("status.json", status), ("meta.json", meta)] {
        fs::write(dir.path().join(name), format!("{value}\n")).unwrap();
    }
    let run = Run::open(dir.path()).unwrap().unwrap();
    run.branch(&run.log().unwrap(), graph.map(|graph| serde_json::from_value(graph).unwrap()).as_ref(), "main").unwrap()
}

fn action(kind: &str, state: &str) -> Value {
    let uid = json!({"state": state, "action": "agent"});
    json!({"type": "state_action", "kind": kind, "actionUid": uid, "event": {"type": "OK"}})
}

#[test]
fn a_step_whose_result_was_refused_is_at_work_also_without_the_chart() {
    let records = ["invoke", "complete", "validated"].map(|kind| action(kind, "fix"));
    assert_eq!(live_branch(None, &records).active(), ["fix"]);
}

#[test]
fn actors_add_to_the_percentage_and_a_chart_waits_for_them() {
    let graph = json!({"initial": "first", "states": {
        "first": {"kind": "state", "transitions": {"OK": {"target": "ask"}}},
        "ask": {"kind": "call", "target": "tell"}, "tell": {"kind": "send", "target": "end"},
        "end": {"kind": "final", "outcome": "complete"},
    }});
    let sent = |state| json!({"type": "actor_messages_enqueued", "source": {"producerState": state}});
    let records = [
        action("invoke", "first"),
        action("complete", "first"),
        sent("ask"),
        action("invoke", "@pool.$worker-0.read"),
        action("complete", "@pool.$worker-0.read"),
        json!({"type": "actor_call_resolved", "callerState": "ask"}),
        sent("tell"),
        action("invoke", "@pool.$worker-1.read"),
        action("complete", "@pool.$worker-1.read"),
    ];
    let seen = [4, 5, 8, 9].map(|count| {
        let branch = live_branch(Some(graph.clone()), &records[..count]);
        format!("{} {}", branch.own_status, branch.percentage())
    });
    assert_eq!(seen, ["running 33%", "running 50%", "running 67%", "completed 100%"]);
}
