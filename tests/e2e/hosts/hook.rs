//! Hook events from a script that stands in for the agent.

use std::cell::Cell;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use super::*;

/// Runs the shell lines that are typed at it, as an agent runs its hooks.
struct StandIn<'a> {
    tau: &'a Sandbox,
    name: &'static str,
    pane: Pane<'a>,
    sent: Cell<usize>,
}

impl<'a> StandIn<'a> {
    fn start(tau: &'a Sandbox, name: &'static str, options: &str) -> Self {
        tau.script(name, "echo listening; while read -r line; do eval \"$line\"; done");
        let pane = tau.focused().ready();
        pane.enter(&format!("{name} {options}"));
        pane.wait_for_line("listening");
        Self { tau, name, pane, sent: Cell::new(0) }
    }

    fn begin_as(&self, command: &str, name: &str, mut event: Value) {
        self.sent.set(self.sent.get() + 1);
        (event["hook_event_name"], event["session_id"], event["cwd"]) =
            (name.into(), "s-1".into(), self.tau.path("").into());
        self.tau.write("event", event.to_string());
        self.pane.enter(&format!("{command} <event >answer; echo $? >ended{}", self.sent.get()));
    }

    fn begin(&self, name: &str, event: Value) {
        self.begin_as(&format!("ht hook {}", self.name), name, event);
    }

    /// What the hook has decided; null for nothing.
    #[track_caller]
    fn finish(&self) -> Value {
        assert_eq!(until(|| self.tau.read(&format!("ended{}", self.sent.get())), |status| !status.is_empty()), "0\n");
        let answer = self.tau.read("answer");
        if answer.is_empty() {
            Value::Null
        } else {
            serde_json::from_str::<Value>(&answer).unwrap()["hookSpecificOutput"].take()
        }
    }

    #[track_caller]
    fn tell(&self, name: &str, event: Value) -> Value {
        self.begin(name, event);
        self.finish()
    }
}

fn bash(command: &str) -> Value {
    json!({"tool_name": "Bash", "tool_input": {"command": command}})
}

#[track_caller]
fn is_denied(answer: &Value, cause: &str) {
    assert!(
        answer["permissionDecision"] == "deny" && text(&answer["permissionDecisionReason"]).contains(cause),
        "{answer}"
    );
}

#[test]
fn a_turn_shows_as_pills_and_states_that_go_with_it() {
    let tau = Sandbox::started();
    let agent = StandIn::start(&tau, "claude", "");
    agent.tell("SessionStart", json!({"source": "startup"}));
    assert_eq!(state(&agent.pane), "idle");
    agent.tell("UserPromptSubmit", json!({"prompt": "\nFix \u{1b}it\nand more"}));
    assert_eq!(agent.tell("PreToolUse", bash("grep sudo README")), Value::Null);
    assert_eq!(pills(&tau), ["surface:1 Claude=Fix it", "surface:1 claude_tool=Bash grep sudo README"]);
    agent.tell("PostToolUseFailure", json!({"tool_name": "Bash", "error": "Exit code 2"}));
    agent.tell("PreCompact", json!({}));
    assert_eq!(pills(&tau), ["surface:1 Claude=Fix it", "surface:1 claude_compact=Compacting…"]);
    assert_eq!(state(&agent.pane), "working");
    assert_eq!(
        column(&tau.get("sidebar.get")["workspaces"][0]["log"], "message"),
        ["$ grep sudo README", "Bash: Exit code 2"]
    );

    let reply = json!({"message": {"usage": {"input_tokens": 40, "cache_read_input_tokens": 300}}});
    let transcript = tau.write("transcript", format!("{}\n{reply}\n{{\"usage\": torn", "x".repeat(300_000)));
    agent.tell("Stop", json!({"transcript_path": transcript, "context_window": {"context_window_size": 1000}}));
    assert_eq!((state(&agent.pane), pills(&tau)), ("done".into(), vec!["surface:1 ctx=Claude · 34%".to_owned()]));

    agent.tell("UserPromptSubmit", json!({"prompt": "Again"}));
    agent.pane.enter("kill -9 $$");
    until_eq(|| pills(&tau), [""; 0]);
}

#[test]
fn the_gate_only_ever_denies() {
    let tau = Sandbox::started();
    let agent = StandIn::start(&tau, "codex", "");
    agent.begin("PreToolUse", bash("rm -rf build"));
    let asked = tau.wait_for_questions(1)[0].take();
    assert_eq!(
        [&asked["body"], &asked["surface_id"], &asked["kind"]],
        ["rm -rf build", "surface:1", "confirm-command"]
    );
    assert_eq!(state(&agent.pane), "blocked");
    tau.crash();
    let asked = tau.wait_for_questions(1)[0].take();
    assert_eq!(agent.pane.call("agent.status", json!({}))[0]["message"], "Codex wants to run a command");
    tau.call("agent.ask_cancel", json!({"request_id": asked["request_id"]}));
    is_denied(&agent.finish(), "the user refused it");
    assert_eq!((state(&agent.pane), pills(&tau)), ("working".into(), vec![]));

    agent.begin("PreToolUse", bash("rm -rf build"));
    tau.answer("run-always");
    assert_eq!(agent.finish(), Value::Null);
    assert_eq!(agent.tell("PreToolUse", bash("rm -rf build")), Value::Null);
    let patch = json!({"tool_name": "apply_patch", "tool_input": {"command": "+sudo rm -rf ("}});
    assert_eq!(agent.tell("PreToolUse", patch), Value::Null);
}

#[test]
fn the_deadline_denies_even_if_the_server_is_stuck() {
    let tau = Sandbox::started();
    let agent = StandIn::start(&tau, "claude", "");
    agent.begin_as("ht hook claude --deadline 1", "PreToolUse", bash("rm -rf build"));
    is_denied(&agent.finish(), "in time");
    tau.wait_for_questions(0);

    let server = tau.server_pid();
    process::freeze(server);
    let outcome = tau.sh("HT_SURFACE=surface:1 ht hook claude --deadline 1 <event");
    process::signal(server, Signal::CONT);
    is_denied(&outcome.json()["hookSpecificOutput"], "could not judge it in time");
}

#[test]
fn inside_tau_a_missing_server_or_hook_blocks_and_outside_nothing_does() {
    let tau = Sandbox::new();
    let event =
        |command| json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}});
    tau.write("risky", event("rm -rf build").to_string());
    tau.write("plain", event("ls").to_string());
    is_denied(&tau.sh("HT_SURFACE=surface:1 ht hook codex <risky").json()["hookSpecificOutput"], "could not ask");
    assert_eq!(tau.sh("HT_SURFACE=surface:1 ht hook codex <plain").ok(), "");
    assert_eq!(tau.sh("ht hook codex <risky").ok(), "");
    tau.sh("echo '{' | ht hook codex").fails_with("no hook event");

    tau.ht("setup claude");
    let settings: Value = serde_json::from_str(&tau.read(".claude/settings.json")).unwrap();
    let installed = text(&settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]);
    tau.write("moved", installed.replacen(&built("ht"), "./gone", 1));
    assert_eq!(tau.sh("HT_SURFACE=surface:1 sh moved <plain").status, Some(2));
    assert_eq!(tau.sh("sh moved <plain").status, Some(0));
}

#[test]
fn a_loosening_that_waits_for_approval_does_not_apply() {
    let tau = Sandbox::started();
    let agent = StandIn::start(&tau, "claude", "");
    tau.write(".config/tau/config.toml", "[safety]\nmode = 'off'\n");
    tau.wait_for_questions(1);
    agent.begin("PreToolUse", bash("rm -rf build"));
    assert_eq!(tau.wait_for_questions(2)[1]["body"], "rm -rf build");
}

#[test]
fn a_permission_prompt_is_an_approval() {
    let tau = Sandbox::started();
    let agent = StandIn::start(&tau, "codex", "");
    agent.tell("UserPromptSubmit", json!({"prompt": "Write"}));
    let write = json!({"tool_name": "Write", "tool_input": {"file_path": "a", "content": "1\nfile_path: b\u{202e}"}});
    for (choice, expected) in [("allow", json!("allow")), ("deny", json!("deny")), ("pane", Value::Null)] {
        agent.begin("PermissionRequest", write.clone());
        tau.wait_for_questions(1);
        assert_eq!(state(&agent.pane), "blocked");
        let asked = tau.answer(choice);
        assert_eq!(asked["body"], "content: 1\n    file_path: b\\u{202e}\nfile_path: a");
        assert_eq!(asked["approval"], true);
        assert_eq!(agent.finish()["decision"]["behavior"], expected);
        assert_eq!(state(&agent.pane), "working");
    }
    assert_eq!(agent.tell("PermissionRequest", json!({"tool_name": "AskUserQuestion"})), Value::Null);
    tau.write(".config/tau/config.toml", "[bridge]\npermission_prompts = false\n");
    assert_eq!(agent.tell("PermissionRequest", write), Value::Null);
}

#[test]
fn a_nested_agent_is_gated_and_shows_nothing() {
    let tau = Sandbox::started();
    let agent = StandIn::start(&tau, "claude", "");
    agent.tell("UserPromptSubmit", json!({"prompt": "Outer"}));
    tau.script("codex", "ht hook codex; exit");
    agent.begin_as("codex", "UserPromptSubmit", json!({"prompt": "Inner"}));
    agent.finish();
    agent.begin_as("codex", "Stop", json!({}));
    agent.finish();
    agent.begin_as("codex", "PreToolUse", bash("git push --force"));
    assert_eq!(tau.answer("run")["title"], "Codex wants to run a command");
    agent.finish();
    assert_eq!((state(&agent.pane), pills(&tau)), ("working".into(), vec!["surface:1 Claude=Outer".to_owned()]));
}

#[test]
fn a_reboot_resumes_with_the_options_and_without_the_prompt() {
    let tau = Sandbox::started();
    let agent = StandIn::start(&tau, "claude", "'first prompt' --model 'a b' --continue");
    agent.tell("UserPromptSubmit", json!({"prompt": "first prompt"}));
    agent.tell("SessionEnd", json!({"reason": "other"}));
    tau.stop();
    tau.script("claude", "printf '<%s>' \"$@\"; echo; read -r _");
    tau.start();
    agent.pane.wait_for_line("<--resume><s-1><--model><a b>");
}

#[test]
fn an_odd_shell_call_is_judged_or_asked_about() {
    let tau = Sandbox::new();
    let hook = |tool: &str, input: &str| {
        tau.write(
            "event",
            format!(r#"{{"hook_event_name": "PreToolUse", "tool_name": "{tool}", "tool_input": {input}}}"#),
        );
        tau.sh("HT_SURFACE=surface:1 ht hook claude <event")
    };
    for input in [r#"{"cmd": "rm -r x"}"#, r#""rm -r x""#, r#"{"command": ["rm", ["-r"], "x"]}"#, "null"] {
        is_denied(&hook("Bash", input).json()["hookSpecificOutput"], "cannot find the command");
    }
    is_denied(&hook("Bash", r#"{"command": "rm -r \ud83d"}"#).json()["hookSpecificOutput"], "deletes recursively");
    assert_eq!(hook("Bash", r#"{"command": "echo \ud83d"}"#).ok(), "");
    assert_eq!(hook("Monitor", r#"{"ws": {}}"#).ok(), "");
}

#[test]
fn sessions_of_codexs_daemon_are_gated_without_a_server_while_their_pane_lives() {
    let tau = Sandbox::started();
    let file = tau.state_dir().join("codex-sessions.json");
    tau.stop();
    tau.script("codex", "ht hook codex <event; exit");
    let hook = |name: &str, session: &str| {
        let mut event = bash("rm -rf build");
        (event["hook_event_name"], event["session_id"]) = (name.into(), session.into());
        tau.write("event", event.to_string());
        tau.run("codex app-server --listen unix://").ok()
    };
    let seat = |pid: u32| {
        let seats = json!([{"session": "seated", "surface": "surface:1", "pid": pid, "turn": 1}]);
        std::fs::write(&file, seats.to_string()).unwrap();
    };
    for (pid, is_gated) in [(std::process::id(), true), (u32::MAX, false)] {
        seat(pid);
        for session in ["seated", "new"] {
            hook("UserPromptSubmit", session);
            assert_eq!(hook("PreToolUse", session).contains("deny"), is_gated, "{session} {pid}");
        }
    }
}

#[test]
fn a_command_in_another_directory_is_bound_by_the_sessions_project() {
    let tau = Sandbox::started();
    tau.write("project/.tau/safety.toml", "deny = ['git push']");
    let mut event = bash("git push");
    (event["hook_event_name"], event["cwd"]) = ("PreToolUse".into(), tau.path("").into());
    tau.write("event", event.to_string());
    for line in ["cd project; ht hook codex <../event", "CLAUDE_PROJECT_DIR=$PWD/project ht hook claude <event"] {
        is_denied(&tau.sh(&format!("export HT_SURFACE=surface:1; {line}")).json()["hookSpecificOutput"], "deny list");
    }
}

#[test]
fn an_interrupted_call_ends_the_turn_and_is_no_error() {
    let tau = Sandbox::started();
    let agent = StandIn::start(&tau, "claude", "");
    assert_eq!(agent.tell("PreToolUse", bash("sh")), Value::Null);
    agent.tell("PostToolUseFailure", json!({"tool_name": "Bash", "error": "Interrupted", "is_interrupt": true}));
    assert_ne!(state(&agent.pane), "working");
    assert_eq!(column(&tau.get("sidebar.get")["workspaces"][0]["log"], "message"), ["$ sh"]);
}

#[test]
fn codex_is_asked_before_it_starts_a_shell_to_type_into() {
    let tau = Sandbox::started();
    let agent = StandIn::start(&tau, "codex", "");
    agent.begin("PreToolUse", bash("sh"));
    assert!(tau.answer("run")["reasons"].to_string().contains("what the agent types into it"));
    assert_eq!(agent.finish(), Value::Null);
}

#[test]
fn claude_codes_own_events_show_what_they_mean() {
    let tau = Sandbox::started();
    let agent = StandIn::start(&tau, "claude", "");
    agent.tell("SessionStart", json!({"source": "startup"}));
    agent.tell("UserPromptSubmit", json!({"prompt": "Queued", "source": "poll_event"}));
    assert_eq!(state(&agent.pane), "idle");
    agent.tell("UserPromptSubmit", json!({"prompt": "<task-notification>", "source": "system"}));
    agent.tell("PreCompact", json!({"agent_id": "sub"}));
    agent.tell("PreToolUse", bash("make"));
    agent.tell("PermissionDenied", bash("make"));
    assert_eq!(pills(&tau), ["surface:1 Claude=Working"]);

    agent.begin_as("ht hook claude --deadline 1", "PreSkillShellCommand", bash("rm -r x"));
    let denial = agent.finish();
    is_denied(&denial, "in time");
    assert_eq!(denial["hookEventName"], "PreSkillShellCommand");
    agent.tell("StopFailure", json!({"error": "invalid_request", "error_details": "too long"}));
    let log = column(&tau.get("sidebar.get")["workspaces"][0]["log"], "message");
    assert_eq!([&log[1], log.last().unwrap()], ["not run: $ make", "turn failed: too long"]);
}

#[test]
fn a_setup_that_leaves_skills_ungated_is_completed_or_else_warned_of() {
    let tau = Sandbox::started();
    let (agent, settings) = (StandIn::start(&tau, "claude", ""), tau.path(".claude/settings.json"));
    let message = |event| (agent.tell(event, json!({})), tau.read("answer")).1;
    assert_eq!((message("SessionStart"), fs::exists(&settings).unwrap()), (String::new(), false));

    tau.ht("setup claude");
    for event in ["SessionStart", "UserPromptSubmit"] {
        ungate_skills(&tau);
        assert!(message(event).contains("added a hook"));
        assert_eq!(message(event), "");
        assert!(tau.ht("setup claude").starts_with("Nothing to change"));
    }

    ungate_skills(&tau);
    fs::set_permissions(&settings, Permissions::from_mode(0o400)).unwrap();
    let warning = message("SessionStart");
    assert!(warning.contains("NOT gated") && warning.contains("read-only"), "{warning}");
    assert_eq!(message("UserPromptSubmit"), "");
}
