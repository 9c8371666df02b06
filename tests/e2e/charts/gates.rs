//! Who may answer a gate, and which answers count.

use super::{Project, RUNS};
use crate::hosts::mcp::Client;
use crate::support::*;

const PICKY: &str = r#"import { chart, final, tsImport, user, z } from "@surprisal/hyperchart";
export default chart({ kind: "chart", id: "picky", args: { tone: { default: "dry" } }, initial: "ask", states: {
  ask: { kind: "state", action: user({ prompt: "How many?", options: ["OK"], reply: z.object({ n: z.number() }) }),
    validate: tsImport("./even.mjs", "even"), retries: 5, transitions: { OK: "end" } },
  end: final(),
} });
"#;
const EVEN: &str = "export const even = (event) => event.output.n % 2 === 0 || { ok: false, reason: 'It is odd' };";

fn picky() -> Project {
    let tau = Project::new(Sandbox::new());
    tau.write(".pi/hypercharts/picky.chart.mjs", PICKY);
    tau.write(".pi/hypercharts/even.mjs", EVEN);
    tau.start();
    tau
}

#[test]
#[ignore = "needs Node and the engine"]
fn no_rewind_brings_back_an_old_answer() {
    let tau = picky();
    tau.run(r#"ht chart run picky.chart.mjs --args '{"tome": "x"}'"#)
        .fails_with(r#"no argument "tome". It takes tone"#);
    assert_eq!(tau.chart("run picky.chart.mjs --run-dir r --wait")["gate"]["seqId"], 2);
    tau.run("ht chart respond r main 2 OK").fails_with("its fields are: n");
    tau.chart(r#"respond r main 2 OK --output '{"n": 1}'"#);
    until(|| tau.get("agent.ask_pending").to_string(), |asked| asked.contains("not accepted: It is odd"));
    tau.chart("stop r");

    // This branch has no answer to the gate's start, only to its validator's refusal.
    tau.chart("fork r b --from 4");
    assert_eq!(tau.chart("resume r --branch b --wait")["gate"]["seqId"], 4);
    tau.chart(r#"respond r b 4 OK --output '{"n": 2}'"#);
    tau.ends("r", "complete");
    let rewound = tau.chart("rewind r --branch b --seq 4 --mode after");
    assert_eq!((&rewound["headSeqId"], &rewound["asksAgain"]), (&json!(1), &json!(["ask"])));

    let moved = json!({"kind": "branch", "op": "move", "branchId": "b", "headSeqId": 4, "committedAt": 1});
    tau.write(&format!("{RUNS}/r/log.jsonl"), format!("{}{moved}\n", tau.log("r")));
    tau.run("ht chart resume r --branch b").fails_with("rewind r --branch b --seq 2");
    // main's own request for record 4 is still there, and this history has gone past it.
    tau.chart("rewind r --branch main --seq 5 --mode after");
    assert_eq!(tau.chart("status r")["gates"], json!([]));
}

#[test]
#[ignore = "needs Node and the engine"]
fn an_agent_on_mcp_answers_only_the_gates_of_its_own_runs() {
    let tau = picky();
    tau.write(".tau/safety.toml", "deny = ['ht chart run release']");
    let mut client = Client::start(&tau, "env HT_SURFACE=surface:1 ht mcp");
    let mut call = |arguments| text(&client.call("hyperchart", arguments)["result"]["content"][0]["text"]);
    let answer = |run| json!({"action": "respond", "runId": run, "branchId": "main", "seqId": 2, "event": "OK", "output": {"n": 2}});
    assert!(call(json!({"action": "list"})).contains(r#""name":"fix-loop""#));
    let denied = call(json!({"action": "run", "chartPath": "release"}));
    assert!(denied.contains("ht chart run release") && tau.chart("runs")["total"] == 0, "{denied}");

    tau.chart("run picky.chart.mjs --run-dir users --wait");
    assert!(call(answer("users")).contains("belongs to another session"));
    tau.sh("CLAUDECODE=1 ht chart respond users main 2 OK").fails_with("belongs to another session");
    assert_eq!(tau.run("ht safety check -- ht chart respond users main 2 OK").status, Some(3));

    let waited = call(json!({"action": "run", "chartPath": "picky.chart.mjs", "runDir": "own", "wait": true}));
    let waited: Value = serde_json::from_str(&waited).expect(&waited);
    assert_eq!((&waited["gate"]["runId"], &waited["gate"]["allowedEvents"]), (&json!("own"), &json!(["OK"])));
    assert!(call(answer("own")).contains(r#""idempotent":false"#));
    tau.ends("own", "complete");
    assert_eq!(tau.chart("status users")["gates"][0]["seqId"], 2);
}
