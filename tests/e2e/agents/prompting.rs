//! `ht agent prompt` and `ht agent start`, with the test as the agent.

use super::*;

fn resting(tau: &Sandbox) -> Puppet<'_> {
    let agent = tau.hidden_puppet();
    agent.show(frame("", "") + &osc("idle"));
    agent
}

fn prompt(tau: &Sandbox, agent: &Puppet, arguments: &str) -> Running {
    tau.launch(&format!("ht agent prompt --surface {agent} {arguments}"))
}

#[track_caller]
fn take_paste(agent: &Puppet, text: &str) {
    agent.reads(&format!("\x1b[200~{text}\x1b[201~"));
    agent.print(frame("", text));
}

#[test]
fn an_enter_that_is_swallowed_is_pressed_again_and_the_wait_ends_with_that_turn() {
    let tau = with_puppet_agents();
    let agent = resting(&tau);
    agent.show(osc("working") + &osc("done"));
    let mut call = prompt(&tau, &agent, "--wait 'add a test'");
    take_paste(&agent, "add a test");
    agent.reads("\r");
    agent.print(frame("", "add a test\r\n"));
    agent.reads("\r");
    agent.show(frame("✻ Pouncing…", "") + &osc("working"));
    agent.show(osc("blocked") + &osc("working"));
    tau.upgrade();
    assert!(call.is_running());
    agent.show(frame("", "") + &osc("done"));
    assert_eq!(call.finish().ok(), "done");
    agent.reads_nothing_more();
}

#[test]
fn the_exit_status_says_how_the_turn_ended() {
    let tau = with_puppet_agents();
    let agent = resting(&tau);
    for (end, printed, code) in [("error", "failed\n", 1), ("idle", "idle\n", 3), ("blocked", "blocked\n", 3)] {
        let call = prompt(&tau, &agent, "--wait --or-blocked go");
        take_paste(&agent, "go");
        agent.reads("\r");
        agent.show(frame("", "") + &osc("working") + &osc(end));
        let outcome = call.finish();
        assert_eq!((&*outcome.stdout, outcome.status), (printed, Some(code)));
    }
}

#[test]
fn a_turn_too_quick_to_be_reported_is_known_by_its_answer() {
    let tau = with_puppet_agents();
    let agent = resting(&tau);
    let call = prompt(&tau, &agent, "--wait go");
    take_paste(&agent, "go");
    agent.reads("\r");
    agent.show(frame("❯ go\r\n\r\n● Gone", ""));
    assert_eq!(call.finish().ok(), "done");
    assert_eq!(status(&agent)["turn"], 1);
}

#[test]
fn nothing_is_typed_over_a_draft_into_a_dialog_or_into_a_shell() {
    let tau = with_puppet_agents();
    let cases = [
        (frame("", "half a th"), "has a draft"),
        (DIALOG.to_owned(), "has a dialog open"),
        (osc("blocked"), "has a dialog open"),
        (frame("✻ Pouncing…", "") + &osc("working"), "is working"),
    ];
    let shell = tau.launch(&format!("ht agent prompt --surface {} go", tau.focused()));
    let calls = cases.map(|(screen, cause)| {
        let agent = resting(&tau);
        agent.show(screen);
        (prompt(&tau, &agent, "go"), agent, cause)
    });
    for (call, agent, cause) in calls {
        refused(call.finish(), cause);
        agent.reads_nothing_more();
    }
    shell.finish().fails_with("not a known agent");
    prompt(&tau, &resting(&tau), "'go\x1b[201~'").finish().fails_with("for a key");
}

#[test]
fn enter_is_withheld_if_a_dialog_or_other_input_comes_after_the_paste() {
    let tau = with_puppet_agents();
    let agent = resting(&tau);
    let call = prompt(&tau, &agent, "go");
    agent.read_through("\x1b[201~");
    agent.print(DIALOG);
    refused(call.finish(), "opened a dialog");
    agent.reads_nothing_more();

    let agent = resting(&tau);
    let call = prompt(&tau, &agent, "go");
    agent.read_through("\x1b[201~");
    agent.ht("send x");
    refused(call.finish(), "got other input");
    agent.reads("x");
    agent.reads_nothing_more();
}

#[test]
#[ignore = "second tier"]
fn a_worktree_comes_with_its_own_branch_and_workspace() {
    let tau = Sandbox::started();
    tau.script("claude", &format!("printf '{}'; read line", osc("idle").replace('\\', "\\\\")));
    tau.write("repo/src/file", "text");
    tau.sh("cd repo && git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm first")
        .ok();
    for branch in ["claude-1", "claude-2"] {
        let agent = tau.pane(tau.ht("agent start claude --cwd repo/src --worktree"));
        assert_eq!(agent.info()["cwd"], tau.path(&format!("repo-worktrees/{branch}/src")));
        assert_eq!(tau.run(&format!("git -C repo-worktrees/{branch} branch --show-current")).ok(), branch);
        assert_eq!(column(&tau.get("workspace.list"), "name").last().unwrap(), branch);
    }
    tau.run("ht agent start codex --cwd repo --worktree fix/login").fails_with("cannot run codex");
    assert_eq!(tau.run("git -C repo branch --list 'fix/*'").ok(), "");
    assert!(!tau.home.join("repo-worktrees/fix-login").exists());
    tau.run("ht agent start claude --cwd repo --worktree claude-1").fails_with("exists already");
    tau.run("ht agent start claude --worktree").fails_with("not a git repository");
    tau.run("ht agent start clod").fails_with("there are claude, codex");
}
