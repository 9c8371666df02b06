//! Charts of scripts and gates, on the real engine.

use super::{Project, RUNS};
use crate::support::*;

#[test]
#[ignore = "needs Node and the engine"]
fn a_release_goes_through_a_gate_a_kill_a_rewind_and_a_fork() {
    let mut tau = Sandbox::new();
    tau.set_env("HYPERCHART_PG_DSN", "unusable");
    let tau = Project::new(tau);
    let terminal = tau.attach_sized(140, 40);
    let waited = tau.chart("run release --wait");
    assert_eq!((&waited["gate"]["seqId"], &waited["gate"]["prompt"]), (&json!(15), &json!("Ship version 1.0.0?")));
    let run = text(&waited["waitedRun"]["runId"]);
    terminal.wait_for("67%");
    let watcher = tau.spawn("--background --size 100x50 --keep", &format!("ht chart watch {run}"));
    watcher.wait_for("◆ approve");
    watcher.wait_for("PLANNED ⇒ checks");

    process::kill(tau.chart(&format!("status {run}"))["pid"].as_u64().unwrap() as u32);
    let killed = tau.ends(&run, "failed");
    assert!(text(&killed["error"]).contains("ht chart resume"));
    let main = &killed["branches"]["main"];
    assert_eq!((&main["branchStatus"], &main["progress"]["pct"]), (&json!("interrupted"), &json!(67)));
    until(|| tau.questions(), Vec::is_empty);
    assert_eq!(tau.chart(&format!("resume {run} --wait"))["gate"]["seqId"], 15);
    tau.run(&format!("ht chart respond {run} main 15 SHIP --output '{{\"note\":\"\"}}'")).fails_with("reply schema");
    terminal.wait_for("1 question");
    terminal.prefix("a");
    terminal.wait_for("Esc refuse");
    terminal.send("1");
    terminal.wait_for("SHIP › note");
    terminal.enter("By keys");
    until_eq(|| tau.questions(), ["Answer SHIP with this?"]);
    assert!(text(&tau.pending()[0]["body"]).contains(r#""note": "By keys""#));
    terminal.wait_for("Change it");
    terminal.send("1");
    tau.ends(&run, "complete");
    until(
        || column(&tau.get("notification.list"), "body"),
        |said| said.iter().any(|body| body == "Version 1.0.0 is out."),
    );
    let answer = |event| format!("respond {run} main 15 {event} --output '{{\"note\":\"By keys\"}}'");
    assert_eq!(tau.chart(&answer("SHIP"))["idempotent"], true);
    tau.run(&format!("ht chart {}", answer("DROP"))).fails_with("Conflicting");

    let finished = tau.log(&run);
    tau.chart(&format!("fork {run} second --from 15"));
    tau.run(&format!("ht chart resume {run}")).fails_with("main, second");
    assert_eq!(tau.chart(&format!("resume {run} --branch second --wait"))["gate"]["branchId"], "second");
    tau.chart(&format!("respond {run} second 15 DROP --output '{{\"note\":\"No\"}}'"));
    assert_eq!(tau.ends(&run, "failed")["branches"]["main"]["branchStatus"], "completed");
    let rewound = tau.chart(&format!("rewind {run} --branch main --seq 15 --mode after --start"));
    assert_eq!((&rewound["headSeqId"], &rewound["asksAgain"]), (&json!(14), &json!(["approve"])));
    until_eq(|| tau.questions(), ["release: Ship version 1.0.0?"]);
    tau.stop();
    assert_eq!(tau.chart("stop --all")["stopped"], json!([run]));
    assert!(tau.log(&run).starts_with(&finished));

    tau.sh("rm .pi/hypercharts/release.chart.ts").ok();
    tau.run(&format!("ht chart resume {run} --branch main")).fails_with("is gone");
    let torn = tau.log(&run) + "{\"kind";
    tau.write(&format!("{RUNS}/{run}/log.jsonl"), &torn);
    assert_eq!(tau.chart(&format!("run-inspect {run} --branch main"))["branchStatus"], "paused");
    assert_eq!(tau.log(&run), torn);
}

const SLOW: &str = r#"import { chart, final, script } from "@surprisal/hyperchart";
import { first } from "./lines.js";
export const slow = chart({ kind: "chart", id: "slow", initial: "read", states: {
  read: { kind: "state", action: script("sh", ["-c", first]), transitions: { READ: "nap" } },
  nap: { kind: "state", action: script("sh", ["-c", "test -e ~/go || { sleep 600 & echo $! > ~/nap; wait; }"]),
    transitions: { WOKE: "end" } },
  end: final(),
} });
"#;

#[test]
#[ignore = "needs Node and the engine"]
fn stops_edits_and_failures_each_say_how_to_go_on() {
    let tau = Project::new(Sandbox::new());
    tau.write(".pi/hypercharts/slow.chart.ts", SLOW);
    tau.write(".pi/hypercharts/lines.ts", "export const first: string = 'cat; echo kept >&2';");
    let run = tau.start_run("slow --export slow --run-dir ./elsewhere/mine");
    let napper = until(|| tau.read("nap"), |pid| pid.ends_with('\n')).trim().parse().unwrap();
    tau.chart(&format!("stop {run}"));
    process::wait_for_end(napper);
    assert!(tau.ends(&run, "stopped")["error"].is_null() && !tau.log(&run).contains("failure_intent"));
    assert!(tau.read(&format!("{RUNS}/{run}/tau-output.log")).contains("kept"));

    tau.write("go", "");
    tau.edit("lines.ts", ": string", ": number");
    tau.run(&format!("ht chart resume {run}")).fails_with("TS2322");
    tau.edit("lines.ts", ": number = 'cat;", ": string = 'true;");
    tau.run(&format!("ht chart resume {run}")).fails_with("--state read");
    assert_eq!(tau.chart(&format!("resume {run} --ignore-replay-warnings"))["repeats"], json!(["nap"]));
    tau.ends(&run, "complete");
    assert_eq!(tau.chart(&format!("restart {run} --wait"))["state"], "complete");

    let failed = tau.run("ht chart run broken-build --wait --run-dir broken");
    assert!(failed.status == Some(1) && failed.stdout.contains("--seq 3 --start"), "{}", failed.stderr);
    assert!(failed.stdout.contains("(exit status 3: undefined symbol: frob)"), "{}", failed.stdout);
    tau.run("ht chart status broken-build").fails_with("Its latest run is broken");
    tau.run("ht chart resume broken").fails_with("ht chart rewind broken --branch main --seq 3 --start");
    tau.write(".pi/agent/agents/fixer.md", "Another of that name");
    tau.edit("fix-loop/agents/fixer.md", "read, edit", "[read");
    assert!(text(&tau.chart("inspect fix-loop")["cannotRun"]).contains("fix-loop/agents/fixer.md cannot be read"));
    tau.sh("rm .pi/hypercharts/fix-loop/agents/fixer.md .pi/agent/agents/fixer.md").ok();
    tau.run("ht chart run fix-loop").fails_with("fix-loop/agents/fixer.md, and try again");
    assert_eq!(tau.chart("runs")["total"], 3);
}
