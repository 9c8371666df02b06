//! What is checked and approved before a launch, agents, worktrees and settings.

use std::path::Path;

use super::call_line;
use crate::support::*;

const GLOBAL: &str = ".pi/agent/interactive-shell.json";
const PROJECT: &str = ".pi/interactive-shell.json";

#[test]
fn a_mistake_is_named_and_nothing_starts() {
    let tau = Sandbox::started();
    let trigger = |kind: &str, pattern: &str, threshold: Value| {
        let trigger = json!({"id": "t", "kind": kind, "pattern": pattern, "threshold": threshold});
        json!({"mode": "monitor", "monitor": {"triggers": [trigger]}})
    };
    let second_group = json!({"captureGroup": 2, "op": "gt", "value": 0});
    for (mut arguments, cause) in [
        (json!({"spawn": {"agent": "pi"}}), "not both"),
        (json!({"command": ""}), "command: it is empty"),
        (json!({"command": null, "spawn": {"agent": "codx"}}), "did you mean `codex`"),
        (json!({"command": null, "spawn": {"agent": "cursor", "worktree": true}}), "cannot run agent"),
        (json!({"command": null, "spawn": {}, "mode": "dispatch"}), "spawn.prompt"),
        (json!({"sessionId": "x"}), "sessionId: it does not go with"),
        (json!({"comand": "x"}), "unknown field"),
        (json!({"cwd": "missing"}), "not a directory"),
        (json!({"timeout": 0}), "above 0"),
        (json!({"background": true}), "hands-free or dispatch"),
        (json!({"mode": "monitor"}), "go together"),
        (trigger("regex", "(", Value::Null), "triggers[0]: pattern"),
        (trigger("literal", "", Value::Null), "pattern: it is empty"),
        (trigger("literal", "x", second_group.clone()), "go together"),
        (trigger("numeric", "(x)", second_group), "captureGroup"),
    ] {
        arguments["action"] = json!("start");
        arguments.as_object_mut().unwrap().entry("command").or_insert(json!("touch ran"));
        tau.shell_tool(arguments).fails_with(cause);
    }
    for (line, cause) in [
        ("start", "<COMMAND>"),
        ("start --poll 300 -- x", "--literal"),
        ("send x", "--submit"),
        ("configure x", "--quiet-ms"),
    ] {
        tau.run(&format!("ht shell {line}")).fails_with(cause);
    }
    assert_eq!((tau.shell_ids().len(), tau.surfaces().len()), (0, 1));
    tau.shell_tool(json!({"action": "start", "command": "true", "spawn": {"agent": "", "prompt": null}})).ok();
}

#[test]
fn the_launch_policy_covers_every_command_and_adds_to_the_gate() {
    let tau = Sandbox::new();
    let rules = [("true", "allow"), ("rm -rf x", "allow"), ("false", "allow"), ("false", "deny")];
    let rules = rules.map(|(command, decision)| format!("{{ command = '{command}', decision = '{decision}' }}"));
    tau.write(".config/tau/config.toml", format!("[safety]\nlaunch_policy = [{}]\n", rules.join(", ")));
    tau.start();
    for denied in ["-- false", "--literal x --poll 250 -- false", "--literal x --detector false -- unlisted"] {
        let outcome = tau.run(&format!("ht shell start {denied}"));
        assert!(outcome.status == Some(3) && outcome.stderr.contains("denies \"false\""), "{}", outcome.stderr);
    }
    assert_eq!(tau.shell_asks("ht shell start -- 'true '", "true ", false).status, Some(3));
    let risky = call_line(json!({"action": "start", "command": "rm -rf x"}));
    assert_eq!(tau.shell_asks(&risky, "rm -rf x", false).status, Some(3));
    assert_eq!(tau.surfaces().len(), 1);
    tau.shell_asks("ht shell start -- echo", "echo", true).ok();
    tau.ht("shell start -- true");

    tau.write(GLOBAL, r#"{"launchPolicy": [{"command": "true", "decision": "deny"}]}"#);
    assert_eq!(tau.run("ht shell start -- true").status, Some(3));
    tau.write(GLOBAL, "");
    tau.write(".config/tau/config.toml", "");
    assert!(text(&tau.question()["body"]).contains("launch_policy = \"allow\" for \"false\""));
    assert_eq!(tau.run("ht shell start -- false").status, Some(3));
    tau.write(PROJECT, r#"{"launchPolicy": []}"#);
    tau.run("ht shell start -- true").fails_with("launchPolicy may be set only in");
}

#[test]
fn an_agents_command_comes_from_the_settings_and_a_projects_needs_trust() {
    let tau = Sandbox::started();
    tau.script("helper", r#"printf '<%s>' "$@""#);
    let spawn = |arguments: &str| text(&tau.shell_end(&tau.ht(&format!("shell spawn {arguments}")))["output"]);
    let config = "[agents.mine]\ncommand = ['helper', 'toml']\n[interactive_shell]\ndefault_agent = 'mine'\n";
    tau.write(".config/tau/config.toml", config);
    assert_eq!(spawn(""), "<toml>");
    let settings =
        json!({"spawn": {"commands": {"cursor": "helper"}, "defaultArgs": {"cursor": ["a b"]}}, "defer": null});
    tau.write(GLOBAL, format!("\u{feff}{settings}\r\n"));
    assert_eq!(spawn("-- cursor '--yolo $(id)'"), "<a b>< --yolo $(id)>");

    tau.write(PROJECT, "// Ours\n{\"minQueryIntervalSeconds\": 60.0, \"spawn\": {\"defaultAgent\": \"cursor\",},}");
    assert_eq!(spawn(""), "<a b>");

    tau.write(PROJECT, json!({"spawn": {"defaultArgs": {"cursor": ["project"]}}}).to_string());
    tau.run("ht shell spawn cursor").fails_with("not trusted");
    assert_eq!(spawn("mine"), "<toml>");
    tau.ht("trust");
    assert_eq!(spawn("cursor"), "<project>");
    for (file, cause) in [
        (r#"{"launchpolicy": []}"#, "`launchPolicy`"),
        ("{\n,}", "json:2"),
        (r#"{"defer": 1}"#, "defer: "),
        (r#"{"spawn": {"shortcut": "atl+p"}}"#, "spawn.shortcut: \"atl+p\" is no key"),
    ] {
        tau.write(GLOBAL, file);
        tau.run("ht shell spawn").fails_with(cause);
    }
}

#[test]
fn a_worktree_stays_unless_its_launch_failed_and_it_is_clean() {
    let tau = Sandbox::started();
    tau.sh("git init -q repo && cd repo && git -c user.name=t -c user.email=t@t commit -q --allow-empty -m first").ok();
    tau.script("codex", "echo work > made; git branch --show-current; pwd");
    tau.install(&tau.write("broken", "#!/no/such/interpreter\n"), "claude");
    let id = tau.ht("shell spawn codex --worktree --cwd repo");
    assert_eq!(tau.shell_end(&id)["output"], tau.path("repo-worktrees/codex-1"));
    tau.ht(&format!("shell dismiss {id}"));
    assert_eq!(tau.read("repo-worktrees/codex-1/made"), "work\n");

    tau.run("ht shell spawn claude --worktree --cwd repo").fails_with("cannot run claude");
    assert!(!Path::new(&tau.path("repo-worktrees/claude-1")).exists());
    tau.sh("mkdir -p repo/.git/hooks && cp bin/codex repo/.git/hooks/post-checkout").ok();
    tau.run("ht shell spawn claude --worktree --cwd repo").fails_with("worktree was left at");
    assert_eq!(tau.read("repo-worktrees/claude-1/made"), "work\n");
}

/// Writes a session file as pi does, and answers each line that is typed.
const FAKE_PI: &str = r#"file=$2/s.jsonl; echo '{"type":"session","id":"s","version":3}' > $file
say() { n=$((n+1)); echo '{"type":"message","id":"'$n'","message":{"role":"'$1'","stopReason":"stop","content":"'$2'"}}' >> $file; echo $1; }
while say user hello; read line; do say assistant "re:$line"; read line; done"#;

#[test]
fn a_spawned_pi_is_followed_through_its_transcript() {
    let tau = Sandbox::started();
    tau.script("pi", FAKE_PI);
    tau.ht("shell spawn pi task --name free --mode hands-free");
    for word in ["one", "two"] {
        tau.ht(&format!("shell send free {word} --submit"));
        assert_eq!(tau.shell_notices("free")[0]["details"]["message"], format!("re:{word}"));
        tau.ht("shell send free --submit");
    }
    tau.ht("shell spawn pi task --name once --mode dispatch --grace-ms 0 --quiet-ms 600000");
    tau.shell_shows("once", "user");
    tau.ht("shell configure once --quiet-ms 1");
    assert_eq!(tau.run("ht shell wait once --timeout-ms 200").status, Some(2));
    tau.ht("shell send once done --submit");
    let notices = Value::from(tau.shell_notices("once --end"));
    assert_eq!(column(&notices, "kind"), ["settled", "transfer"]);
    assert_eq!(notices[1]["details"]["completionReason"], "agent-settled");
    assert!(tau.ht("shell attach once").contains("s.jsonl"));
}
