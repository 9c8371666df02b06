//! `ht bridge` with the test in the extension's place, which needs no pi.

use std::process::Child;

use super::assert_has;
use crate::support::*;

struct Extension {
    child: Child,
    wire: Connection,
    manifest: Value,
}

impl Extension {
    fn start(tau: &Sandbox, variables: &str) -> Self {
        let command = tau.command(&format!("env HT_SURFACE=surface:1 {variables} ht bridge"));
        let (mut wire, child) = Connection::to_command(command);
        Self { child, manifest: wire.receive(), wire }
    }

    /// Has the gate, which is the first hook, judge a command.
    fn submit(&mut self, command: &str) {
        let data = json!({"toolName": "bash", "input.command": command});
        let request = json!({"kind": "request", "id": 1, "target": "hook", "index": 0, "data": data});
        self.wire.write(format!("{request}\n"));
    }

    /// Why the command is blocked, or `null`.
    fn verdict(&mut self, command: &str) -> String {
        self.submit(command);
        let result = self.wire.receive();
        assert!(result["kind"] == "result" && result["error"].is_null(), "{result}");
        text(&result["value"]["reason"])
    }
}

impl Drop for Extension {
    fn drop(&mut self) {
        self.wire.finish_writing();
        self.child.wait().unwrap();
    }
}

#[test]
fn tools_follow_their_switches_and_have_plain_schemas() {
    let tau = Sandbox::new();
    let tools = |variables| column(&Extension::start(&tau, variables).manifest["tools"], "name");
    let all = Extension::start(&tau, "").manifest["tools"].to_string();
    for unportable in ["$ref", "\"null\"", "\"format\":\""] {
        assert!(!all.contains(unportable), "{unportable} is in {all}");
    }
    let without = tools("PI_HT_BRIDGE_TOOL_PLAN=0");
    assert!(all.contains("ht_plan_set") && without.contains(&"ht_notify".into()));
    assert!(!without.iter().any(|name| name.starts_with("ht_plan")));
    assert_eq!(tools("PI_HT_BRIDGE_TOOLS=false"), [""; 0]);
    tau.write(".config/tau/config.toml", "[bridge]\nenabled = false\n");
    assert_eq!(tools(""), [""; 0]);
    assert_eq!(column(&Extension::start(&tau, "").manifest["hooks"], "event"), ["tool_call"]);
}

#[test]
fn the_gate_follows_the_server_the_project_and_the_environment() {
    let tau = Sandbox::new();
    tau.write(".config/tau/config.toml", "[safety]\ndeny = ['npm publish']\napproval_timeout_ms = 1\n");
    tau.start();
    let mut pi = Extension::start(&tau, "");
    assert_eq!(pi.verdict("ls"), "null");
    assert_has(&pi.verdict("npm publish"), "deny list");
    assert_has(&pi.verdict("rm -rf x"), "in time");
    assert_has(&pi.verdict(&format!("rm -rf {}", "x".repeat(300_000))), "too long to show");
    assert_has(&Extension::start(&tau, "PI_HT_BRIDGE_BASH_SAFETY=confirmAll").verdict("ls"), "in time");
    assert_eq!(Extension::start(&tau, "PI_HT_BRIDGE_BASH_SAFETY=off").verdict("rm -rf x"), "null");

    tau.write(".tau/safety.toml", "deny = ['make deploy']");
    assert_has(&pi.verdict("make deploy"), "deny list");
    tau.write(".tau/safety.toml", "deny = [");
    assert_has(&pi.verdict("make deploy"), "rules are unreadable");
    tau.write(".tau/safety.toml", "");

    // Loosening waits for an approval, also for an agent that starts after the file has changed.
    tau.write(".config/tau/config.toml", "[safety]\nmode = 'off'\napproval_timeout_ms = 1\n");
    until(|| column(&tau.pending(), "title"), |titles| !titles.is_empty());
    assert_has(&Extension::start(&tau, "").verdict("rm -rf x"), "in time");
}

#[test]
fn a_running_agent_is_bound_by_a_stricter_file() {
    let tau = Sandbox::started();
    let mut pi = Extension::start(&tau, "");
    assert_eq!(pi.verdict("make deploy"), "null");
    tau.write(".config/tau/config.toml", "[safety]\ndeny = ['make deploy']\n");
    tau.get("config.reload");
    assert_has(&pi.verdict("make deploy"), "deny list");
}

#[test]
fn a_question_goes_with_its_agent() {
    let tau = Sandbox::started();
    let pending = || column(&tau.pending(), "timeout_ms");
    let mut pi = Extension::start(&tau, "");
    pi.submit("sudo true");
    until_eq(pending, ["null"]);
    drop(pi);
    until_eq(pending, [""; 0]);
}

#[test]
fn a_bridge_with_other_switches_never_runs_another_tool() {
    let tau = Sandbox::started();
    let mut pi = Extension::start(&tau, "PI_HT_BRIDGE_TOOL_PLAN=0");
    let mut call = |name: &str, data: Value| {
        let request = json!({"kind": "request", "id": 1, "target": "tool", "index": name, "data": data});
        pi.wire.write(format!("{request}\n"));
        pi.wire.line()
    };
    assert_has(&call("ht_plan_complete", json!({})), "switched off");
    call("ht_notify", json!({"title": "By name", "body": "b"}));
    assert_eq!(column(&tau.get("sidebar.get")["notifications"], "title"), ["By name"]);
}
