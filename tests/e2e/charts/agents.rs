//! Real pi, as a chart's agent and as its user.

use super::Project;
use crate::chromium::Chromium;
use crate::support::model::{Model, Reply, Turn};
use crate::support::*;

const PROBE: &str = "export default (pi: any) =>
  pi.registerTool({ name: 'probe', label: 'p', description: 'p', parameters: { type: 'object' }, execute() {} });";

fn finish(summary: Value) -> Reply {
    Reply::Call("finish", json!({"event": "FIXED", "output": {"summary": summary}}))
}

/// Round 1 breaks the schema and then the validator. Round 2 works until it is told something.
fn fixer(turn: &Turn) -> Reply {
    match turn.prompt() {
        prompt if prompt.starts_with("Round 1") && turn.tool_results.is_empty() => finish(json!({"not": "text"})),
        prompt if prompt.starts_with("Round 1") => finish(json!("short")),
        prompt if prompt.contains("Say what you changed") => finish(json!("Mended the parser")),
        "Hold on" => Reply::Text("Holding".into()),
        prompt if prompt.starts_with("Use") => finish(json!(prompt)),
        _ => Reply::Shell("sleep 0.5".into()),
    }
}

#[test]
#[ignore = "needs pi, the engine and Chromium"]
fn an_agent_is_validated_watched_taken_over_and_steered_from_the_inspector() {
    let (model, mut tau) = (Model::start(fixer), Sandbox::new());
    tau.use_bridged_pi(&model);
    let tau = Project::new(tau);
    tau.edit("fix-loop/agents/fixer.md", "tools: read, edit", "role: mender\ntoolset: shell");
    tau.write(
        ".pi/agent/hypercharts/settings.json",
        r#"{"roles": {"mender": "mock/m1"}, "toolsets": {"shell": ["bash", "probe"]}}"#,
    );
    tau.write(".pi/hypercharts/settings.json", r#"{"pi": {"roles": {"mender": "mock/m2"}}}"#);
    tau.write(".pi/hypercharts/fix-loop/extensions/probe/index.ts", PROBE);
    let terminal = tau.attach_sized(160, 45);
    let mut events = tau.events();
    let run = tau.start_run(r#"fix-loop --args '{"bug": "the parser"}'"#);
    for prompt in ["Round 1", "Your result was rejected", "Round 2"] {
        until(|| model.turns().iter().any(|turn| turn.prompt().starts_with(prompt)), |asked| *asked);
    }
    let first = &model.turns()[0].body;
    let system = text(&first["messages"][0]["content"]);
    assert!(
        system.contains("smallest change") && system.contains("The project: /") && system.contains("workspaces/main")
    );
    assert!(first["model"] == "m2" && first["tools"].to_string().contains("probe"), "{first}");
    assert!(!tau.log(&run).contains(r#"{"not""#) && tau.log(&run).contains("Mended the parser"));

    let step = || tau.get("widget.list")[0]["rows"][1].take();
    until(step, |row| row["surface_id"].is_string());
    let is_step = |line: &String| line.split([' ', ':']).any(|word| word == "fix");
    let screen = terminal.wait_until(|screen| screen.lines.iter().any(is_step));
    let row = screen.lines.iter().position(is_step).unwrap() + 1;
    terminal.send(format!("\x1b[<0;10;{row}M\x1b[<0;10;{row}m"));
    terminal.wait_for("sleep 0.5");
    terminal.enter("Hold on");
    until(step, |row| row["state"] == "blocked");

    let mut browser = Chromium::start();
    let url = text(&tau.chart(&format!("view {run} --no-open"))["url"]);
    assert!(url.starts_with("http://127.0.0.1:"));
    browser.open(&url);
    browser.wait(r#"$('.react-flow__node[data-id="fix"]')"#);
    browser.wait("document.body.innerText.includes('workspaces/main')");
    browser.eval(r#"$('.react-flow__node[data-id="fix"]').click()"#);
    browser.wait("document.body.innerText.includes('View session')");
    browser.eval("press('View session')");
    browser.wait("$('textarea') && document.body.innerText.includes('Holding')");
    browser.eval("$('textarea').focus()");
    browser.call("Input.insertText", json!({"text": "Use the other lexer"}));
    browser.eval("$('textarea').form.requestSubmit()");
    tau.ends(&run, "complete");
    assert!(tau.log(&run).contains("Use the other lexer"));
    until(|| tau.surfaces().len(), |count| *count == 1);
    assert_eq!(events.event("notification.created")["notification"]["title"], "fix-loop complete");
    assert!(!model.turns().iter().any(Turn::is_aside));
}

#[test]
#[ignore = "needs pi and the engine"]
fn an_agent_step_outlives_the_server_and_a_stop() {
    let (model, mut tau) = (Model::start(fixer), Sandbox::new());
    tau.use_pi(&model);
    let tau = Project::new(tau);
    tau.edit("fix-loop/chart.ts", "Round ${visit()}:", "Please");
    tau.edit("fix-loop/chart.ts", "-ge 2", "-ge 1");
    tau.edit("fix-loop/agents/fixer.md", "read, edit", "\n  - bash # and no other");
    tau.start();
    let run = tau.start_run(r#"fix-loop --args '{"bug": "it"}'"#);
    let has_prompts = |count| until(|| model.turns().iter().any(|turn| turn.prompts.len() == count), |has| *has);
    until(|| model.turns().len(), |count| *count > 1);
    tau.stop();
    has_prompts(2);
    tau.chart(&format!("stop {run}"));
    tau.chart(&format!("resume {run}"));
    has_prompts(3);
    tau.run(&format!("ht chart steer {run} main test Hello")).fails_with("Agents work on: [fix]");
    tau.chart(&format!("steer {run} main fix Use what you have"));
    tau.ends(&run, "complete");
    let tools =
        Vec::from_iter(model.turns()[0].body["tools"].as_array().unwrap().iter().map(|tool| tool["function"].clone()));
    assert_eq!(column(&json!(tools), "name"), ["bash", "finish"]);

    // The step is made anew, with the task as it is now and none of the old conversation.
    tau.edit("fix-loop/chart.ts", "Please", "Use less to");
    tau.chart(&format!("rewind {run} --branch main --state fix --start"));
    tau.ends(&run, "complete");
    let prompts = model.turns().pop().unwrap().prompts;
    assert!(prompts.len() == 1 && prompts[0].starts_with("Use less to"), "{prompts:?}");
}

fn operator(turn: &Turn) -> Reply {
    // Only a gate ends this work.
    if turn.prompt() == "Release" && !turn.is_aside() && !turn.tool_results.is_empty() {
        return Reply::Shell("sleep 0.2".into());
    }
    if turn.is_aside() || !turn.tool_results.is_empty() || turn.prompt().contains("end your turn") {
        return Reply::Text("Noted".into());
    }
    let conversation = turn.prompts.join("\n");
    let run = conversation.split('"').find(|word| word.starts_with("release-"));
    match turn.prompts.iter().rfind(|prompt| !prompt.contains("is open")).unwrap().as_str() {
        "Release" => Reply::Call("hyperchart", json!({"action": "run", "chartPath": "release"})),
        "Ship it" => {
            let output = json!({"note": "Said so"});
            let answer = json!({
                "action": "respond", "runId": run, "branchId": "main", "seqId": 15, "event": "SHIP", "output": output,
            });
            Reply::Call("hyperchart", answer)
        }
        _ => Reply::Text("Heard".into()),
    }
}

#[test]
#[ignore = "needs pi and the engine"]
fn a_session_hears_its_gate_before_any_notice_and_each_once_across_a_restart() {
    let (model, mut tau) = (Model::start(operator), Sandbox::new());
    tau.use_bridged_pi(&model);
    let tau = Project::new(tau);
    tau.write(".pi/hypercharts/fix-loop/extensions/probe/index.ts", PROBE);
    tau.start();
    let terminal = tau.open_pi("--approve");
    terminal.enter("Release");
    terminal.wait_for("Noted");
    terminal.wait_for("Hyperchart asks");
    terminal.wait_for("· 67% ·");
    let asked = model.turns().into_iter().find(|turn| !turn.is_aside()).unwrap();
    assert!(asked.body["messages"].to_string().contains("skills/hyperchart/SKILL.md"));
    assert!(asked.body["tools"].to_string().contains(r#""probe""#));
    terminal.slash("/hyperchart run hello --wait");
    terminal.wait_for(" complete");
    let run = text(&tau.chart("runs")["runs"][1]["runId"]);
    tau.sh(&format!("PI_SESSION_ID=other ht chart respond {run} main 15 SHIP")).fails_with("another session");
    terminal.slash("/hyperchart");
    terminal.wait_for("at a gate");
    terminal.send("\x1b");
    terminal.wait_for_no("at a gate");
    let notices = || {
        let prompts = model.turns().into_iter().rfind(|turn| !turn.is_aside()).unwrap().prompts;
        prompts.iter().filter(|prompt| prompt.starts_with("The Hyperchart run")).count()
    };
    assert_eq!(notices(), 0);

    terminal.send("\x04");
    // pi leaves its last picture on the screen.
    terminal.wait_for("To resume this session");
    tau.focused().enter("clear; pi --approve --continue");
    terminal.wait_for_no("To resume this session");
    terminal.wait_for("· 67% ·");
    terminal.enter("Ship it");
    tau.ends(&run, "complete");
    until_eq(notices, 2);
    terminal.wait_for_no("· 67% ·");
}
