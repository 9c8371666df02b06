//! `ht transcript`, and the key that opens it beside pi.

use crate::support::model::{Model, Reply};
use crate::support::*;

fn prompt(id: &str, parent: Option<&str>, text: &str) -> String {
    let message = json!({"role": "user", "content": text});
    format!("{}\n", json!({"type": "message", "id": id, "parentId": parent, "message": message}))
}

fn session(tau: &Sandbox) -> String {
    format!("{}\n{}", json!({"type": "session", "version": 3, "id": "s1", "cwd": tau.home}), prompt("a", None, "Hello"))
}

#[test]
fn json_and_export_need_no_server_and_never_write_to_a_session() {
    let tau = Sandbox::new();
    let file = tau.write("talk.jsonl", session(&tau));
    assert_eq!(tau.run(&format!("ht transcript json {file}")).json()["entries"][0]["text"], "Hello");
    tau.ht(&format!("transcript export {file} --output {}", tau.path("talk.html")));
    assert!(tau.read("talk.html").contains("<p>Hello</p>"));
    tau.run(&format!("ht transcript export {file} --output {file}")).fails_with("it is a pi session");
    assert_eq!(tau.read("talk.jsonl"), session(&tau));
    tau.run(&format!("ht transcript json {}", tau.path("talk.html"))).fails_with("is not a pi session");
    tau.run(&format!("ht transcript view {file}")).fails_with("needs a terminal");
    tau.run("ht transcript json").fails_with("pi has no session for");

    // A chosen folder holds the sessions of every directory.
    tau.write("all/other.jsonl", format!("{}\n", json!({"type": "session", "id": "s2", "cwd": "/"})));
    tau.run("ht transcript json --session-dir all").fails_with("pi has no session for");
    tau.write("all/own.jsonl", session(&tau));
    assert_eq!(tau.run("ht transcript json --session-dir all").json()["id"], "s1");
    assert_eq!(tau.run("ht transcript json s2 --session-dir all").json()["id"], "s2");
}

#[test]
fn the_key_opens_the_panes_session_and_follows_it() {
    let tau = Sandbox::new();
    let terminal = tau.attach_sized(160, 30);
    terminal.prefix("v");
    terminal.wait_for("no pi session");
    tau.write("kept/now_s1.jsonl", session(&tau));
    let resume = ["pi", "--session-dir", &tau.path("kept"), "--session", "s1"];
    tau.focused().ready().call("agent.report", json!({"agent": "pi", "resume": resume}));
    terminal.prefix("v");
    terminal.wait_for("Hello");
    tau.write("kept/now_s1.jsonl", session(&tau) + &prompt("b", Some("a"), "And again"));
    terminal.wait_for("And again");
    terminal.send("q");
    until_eq(|| tau.surfaces().len(), 1);
}

#[test]
#[ignore = "needs pi"]
fn the_viewer_streams_from_pi_resets_it_and_forks_it() {
    let model = Model::start(|turn| match (turn.prompt(), turn.tool_results.len()) {
        _ if turn.is_aside() => Reply::Text("Label".into()),
        ("second", 0) => Reply::Shell("echo part$((1+1)); until [ -e go ]; do sleep 0.05; done".into()),
        (prompt, _) => Reply::Text(format!("Answer to {prompt}")),
    });
    let (tau, terminal) = Sandbox::with_pi(&model);
    let pi = tau.focused();
    let ask = |pane: &Pane, prompt: &str| tau.ht(&format!("agent prompt --surface {pane} --wait {prompt}"));
    let history = || model.turns().iter().rfind(|turn| !turn.is_aside()).unwrap().prompts.clone();
    ask(&pi, "first");
    terminal.prefix("v");
    until_eq(|| tau.surfaces().len(), 2);
    let viewer = tau.focused();
    viewer.wait_until(|screen| screen.contains("Answer to first") && screen.contains("idle"));

    tau.ht(&format!("agent prompt --surface {pi} second"));
    viewer.wait_for("1 running");
    terminal.send("\rj\rR");
    viewer.wait_until(|screen| screen.contains("│ part2") && screen.contains("Not while pi is running"));
    tau.write("go", "");
    let screen = viewer.wait_until(|screen| screen.contains("Answer to second") && screen.contains("idle"));
    assert_eq!(screen.lines.iter().filter(|line| line.contains("Answer to") || line.contains("│ part2")).count(), 3);

    terminal.send("/Answer to first\rRy");
    viewer.wait_until(|screen| screen.contains("Reset.") && !screen.contains("second"));
    ask(&pi, "third");
    assert_eq!(history(), ["first", "third"]);
    assert_eq!(tau.run("ht transcript json").json()["branches"][1]["title"], "second");

    viewer.wait_for("Answer to third");
    terminal.send("/Answer to first\rF");
    until_eq(|| tau.surfaces().len(), 3);
    let fork = tau.focused();
    fork.wait_for("Answer to first");
    ask(&fork, "fourth");
    assert_eq!(history(), ["first", "fourth"]);
}
