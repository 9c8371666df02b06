//! No risky command runs unasked, whatever dies.

use std::os::unix::fs::PermissionsExt;

use super::{Rig, assert_has};
use crate::support::*;

impl Rig {
    /// Has pi try to remove a new directory.
    fn remove(&self) {
        self.tau.write("victim/file", "precious");
        self.bash("rm -r -f victim");
    }

    #[track_caller]
    fn was_blocked(&self, why: &str) {
        assert_has(&self.result(), why);
        assert_eq!(self.tau.read("victim/file"), "precious");
    }

    #[track_caller]
    fn has_run(&self) {
        let result = self.result();
        assert!(!self.tau.home.join("victim").exists(), "{result}");
    }

    fn audit(&self) -> Vec<String> {
        let log = std::fs::read_to_string(self.tau.state_dir().join("audit.jsonl")).unwrap_or_default();
        log.lines().map(|line| text(&serde_json::from_str::<Value>(line).unwrap()["decision"])).collect()
    }
}

#[test]
#[ignore = "second tier"]
fn a_risky_command_waits_for_the_user_through_a_crash_of_the_server_or_the_bridge() {
    let rig = Rig::start(|_| {});
    assert_has(&rig.call("bash", json!({"command": "echo sudo rm -rf"})), "sudo rm -rf");

    rig.remove();
    rig.answer(&["Pi wants to run a command", "$ rm -r -f victim", "recursively"], "\x1b");
    rig.was_blocked("the user refused it");
    rig.remove();
    rig.answer(&[], "yr");
    rig.has_run();

    rig.remove();
    rig.questions(1);
    rig.terminal.send("\x1b");
    rig.questions(0);
    rig.settle();
    assert_eq!(rig.tau.read("victim/file"), "precious");

    for keys in ["n", "yr"] {
        rig.remove();
        rig.questions(1);
        rig.tau.crash();
        assert_eq!(rig.tau.read("victim/file"), "precious");
        rig.terminal.wait_for("1 question");
        rig.answer(&["$ rm -r -f victim"], keys);
        if keys == "n" { rig.was_blocked("refused") } else { rig.has_run() }
    }

    for keys in ["\r", "\x1b[B\r"] {
        rig.remove();
        rig.questions(1);
        process::kill(rig.bridge_pid());
        rig.terminal.wait_for("Run this command unchecked?");
        rig.questions(0);
        rig.terminal.send(keys);
        if keys == "\r" { rig.was_blocked("bridge is not running") } else { rig.has_run() }
    }

    rig.remove();
    rig.answer(&[], "ya");
    rig.has_run();
    rig.remove();
    rig.has_run();
    rig.bash("rm -r -f victim other");
    rig.answer(&[], "n");
    rig.result();

    let decisions = "refused approved withdrawn refused approved approved-for-session remembered refused";
    assert_eq!(rig.audit().join(" "), decisions);
    let log = std::fs::metadata(rig.tau.state_dir().join("audit.jsonl")).unwrap();
    assert_eq!(log.permissions().mode() & 0o777, 0o600);
}

#[test]
#[ignore = "second tier"]
fn with_tau_gone_pi_asks_by_itself_or_blocks() {
    // A pi in a pane would end with tau, so this one only believes that it is in one.
    let open = |tau: &mut Sandbox| {
        let options = TerminalOptions { command: "env HT_SURFACE=surface:1 pi", size: (120, 40), ..Default::default() };
        let terminal = tau.terminal(options);
        terminal.wait_for("● τ-mux ws:1 surface:1");
        terminal
    };
    let rig = Rig::start_with(|_| {}, open);
    rig.remove();
    rig.questions(1);
    let (keeper, server) = (rig.tau.keeper_pid(), rig.tau.server_pid());
    process::freeze(server);
    process::kill(keeper);
    process::kill(server);
    rig.terminal.wait_for("tau is unreachable");
    rig.terminal.send("\r");
    rig.was_blocked("the user refused it");
    rig.terminal.wait_for("● τ-mux (offline)");
    rig.remove();
    rig.terminal.wait_for("tau is unreachable");
    rig.terminal.send("\x1b[B\r");
    rig.has_run();

    let headless = |why| {
        rig.tau.write("victim/file", "precious");
        rig.tau.write("prompts/headless", json!(["bash", {"command": "rm -rf victim"}]).to_string());
        assert_eq!(rig.tau.run("env HT_SURFACE=surface:1 pi -p headless").ok(), "Understood.");
        assert_has(&rig.model.turns().into_iter().rfind(|turn| !turn.is_aside()).unwrap().tool_results[0], why);
        assert_eq!(rig.tau.read("victim/file"), "precious");
    };
    headless("tau could not ask the user");
    let extension = ".pi/agent/extensions/tau.ts";
    rig.tau.write(extension, rig.tau.read(extension).replace("const HT = \"", "const HT = \"/missing"));
    headless("bridge is not running");
}
