//! Real pi, with a scripted model, drives real programs and another pi.

use crate::support::model::{Model, Reply, Turn};
use crate::support::*;

const TOOL: &str = "interactive_shell";

/// Each prompt, or notice, has a list of calls. After them the model repeats its last result.
fn script(turn: &Turn) -> Reply {
    let start =
        |name: &str, command: &str| json!({"action": "start", "name": name, "command": command, "mode": "hands-free"});
    let send = |id: &str, input: &str| json!({"action": "send", "sessionId": id, "input": input, "submit": true});
    let calls = match turn.prompt() {
        _ if turn.is_aside() => return Reply::Text("Label".into()),
        "enable it" if turn.tool_results.is_empty() => return Reply::Call("enable_interactive_shell", json!({})),
        "child task" => return Reply::Text(format!("The child has seen {} prompts.", turn.prompts.len())),
        "open both" => vec![start("repl", "python3 -q"), start("vim", "vim -u NONE -n notes.txt")],
        "edit" => vec![
            json!({"action": "send", "sessionId": "vim", "input": "iwritten by pi", "inputKeys": ["escape"]}),
            send("vim", ":wq"),
        ],
        "compute" => vec![send("repl", "print(6 * 7)")],
        "look" => {
            vec![json!({"sessionId": "repl", "kill": true, "input": "x"}), json!({"sessionId": "repl", "kill": false})]
        }
        "delegate" => {
            vec![json!({"action": "start", "name": "child", "spawn": {"prompt": "child task"}, "mode": "dispatch"})]
        }
        _ => Vec::new(),
    };
    match calls.into_iter().nth(turn.tool_results.len()) {
        Some(arguments) => Reply::Call(TOOL, arguments),
        None => Reply::Text(format!("Finished step {}.", turn.prompts.len())),
    }
}

/// Waits for a request that has this text in a prompt or a result.
#[track_caller]
fn hears(model: &Model, terminal: &Terminal, wanted: &str) {
    let find = || {
        let has = |turn: &Turn| turn.prompts.iter().chain(&turn.tool_results).any(|text| text.contains(wanted));
        let turns = Vec::from_iter(model.turns().into_iter().filter(|turn| !turn.is_aside()));
        (
            turns.iter().any(has),
            turns.last().map(|turn| (turn.prompts.clone(), turn.tool_results.clone())),
            terminal.screen(),
        )
    };
    until(find, |(found, ..)| *found);
}

#[test]
#[ignore = "needs pi, vim and Python"]
fn pi_drives_vim_and_python_and_dispatches_another_pi() {
    let (model, mut tau) = (Model::start(script), Sandbox::new());
    tau.use_bridged_pi(&model);
    ["vim", "python3"].into_iter().for_each(|name| tau.use_program(name));
    tau.write(
        ".pi/agent/interactive-shell.json",
        r#"{"defer": true, "handsFreeQuietThreshold": 600000, "focusShortcut": "F6"}"#,
    );
    tau.start();
    let terminal = tau.open_pi("");
    let parent = tau.focused();
    let prompt = |text: &str, result: &str| {
        parent.ht("wait --state idle,done");
        terminal.enter(text);
        hears(&model, &terminal, result);
    };
    prompt("enable it", "is available now");
    let offered = Vec::from_iter(
        model
            .turns()
            .iter()
            .filter(|turn| !turn.is_aside())
            .map(|turn| turn.body["tools"].as_array().unwrap().iter().any(|tool| tool["function"]["name"] == TOOL)),
    );
    assert_eq!(offered[..2], [false, true]);

    prompt("open both", "Started session vim");
    tau.shell_shows("vim", "notes.txt");
    prompt("edit", "Session vim has exited with status 0");
    assert_eq!(tau.read("notes.txt"), "written by pi\n");
    tau.shell_shows("repl", ">>>");
    prompt("compute", "Sent to session repl");
    tau.shell_shows("repl", "42");
    prompt("look", "print(6 * 7)\n42");
    hears(&model, &terminal, "the other fields ask for kill and send");

    prompt("delegate", "Started session child");
    hears(&model, &terminal, "has finished a turn:\n\nThe child has seen 1 prompts.");
    hears(&model, &terminal, "(agent-settled)");
    until_eq(|| column(&tau.get("agent.status"), "surface_id"), [parent.id.as_str()]);

    parent.ht("wait --state idle,done");
    terminal.slash("/reload");
    parent.wait_for("Reloaded");
    tau.ht("shell send repl 'raise SystemExit(5)' --submit");
    hears(&model, &terminal, "Session repl has exited with status 5");

    terminal.slash("/spawn pi fork \"child task\" --hands-free");
    let fork = until(|| tau.shell_ids(), |ids| ids.len() == 4).pop().unwrap();
    hears(&model, &terminal, &format!("session {fork} has finished a turn:\n\nThe child has seen"));
    assert!(model.turns().iter().any(|turn| turn.prompt() == "child task" && turn.prompts[0] == "enable it"));
    terminal.slash(&format!("/dismiss {fork}"));
    until_eq(|| tau.shell_ids(), ["repl", "vim", "child"]);
    terminal.slash("/attach child");
    let child = until(|| tau.focused(), |focused| *focused != parent);

    parent.ht("focus-surface");
    terminal.send("\x1b[17~");
    until_eq(|| tau.focused(), child);
    parent.ht("focus-surface");
    terminal.send("\x1b[112;4u");
    until(|| tau.shell_ids(), |ids| ids.len() == 4);
}

#[test]
#[ignore = "needs pi"]
fn a_responses_api_is_told_whether_the_tool_is_strict() {
    let (model, mut tau) = (Model::start(|_| Reply::Text("Fine.".into())), Sandbox::new());
    tau.use_bridged_pi(&model);
    let compat = |id: &str, is_able: bool| json!({"id": id, "compat": {"supportsStrictMode": is_able}});
    let models = json!([{"id": "m1"}, compat("able", true), compat("unable", false)]);
    let provider = json!({"baseUrl": model.url("/v1"), "api": "openai-responses", "apiKey": "x", "models": models});
    tau.write(".pi/agent/models.json", json!({"providers": {"mock": provider}}).to_string());
    tau.start();
    let expected = [("m1", json!([false, null])), ("able", json!([true, true])), ("unable", json!([null, null]))];
    let running =
        expected.clone().map(|(id, _)| tau.launch(&format!("env HT_SURFACE=surface:1 pi --model {id} -p hello")));
    running.into_iter().for_each(|pi| drop(pi.finish()));
    for (id, strict) in expected {
        let turn = model.turns().into_iter().find(|turn| turn.body["model"] == id && !turn.is_aside()).unwrap();
        let of = |name| {
            turn.body["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == name).unwrap()["strict"].clone()
        };
        assert_eq!(json!([of(TOOL), of("read")]), strict, "{id}");
    }
}
