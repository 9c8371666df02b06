//! `/btw` with real pi. bridge/btw/tests has the rules, and a kill at every step.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex};

use crate::support::model::{Model, Reply};
use crate::support::*;

const MAIN: &str = "surface:1";
const HANDOFF: &str = "This side session is ending";

/// The model does not answer prompts that begin with one of these.
type Holds = Arc<(Mutex<Vec<&'static str>>, Condvar)>;

struct Rig {
    terminal: Terminal,
    tau: Sandbox,
    model: Model,
    holds: Holds,
}

impl Rig {
    fn start(arguments: &str) -> Self {
        let holds = Holds::default();
        let held = holds.clone();
        let model = Model::start(move |turn| {
            let is_held = |holds: &mut Vec<&str>| holds.iter().any(|hold| turn.prompt().starts_with(hold));
            drop(held.1.wait_while(held.0.lock().unwrap(), |holds| is_held(holds)));
            let goal = turn.prompts.iter().rev().find(|prompt| !prompt.starts_with(HANDOFF)).unwrap();
            Reply::Text(format!("{} {goal}.", if turn.prompt().starts_with(HANDOFF) { "Summary of" } else { "Did" }))
        });
        let mut tau = Sandbox::new();
        tau.use_bridged_pi(&model);
        tau.write(".config/tau/config.toml", "[sidebar]\nwidth = 40\n[bridge.label]\nsummarize = false\n");
        tau.start();
        let terminal = tau.open_pi(arguments);
        terminal.resize(280, 50);
        Self { terminal, tau, model, holds }
    }

    fn hold(&self, prompts: &[&'static str]) {
        *self.holds.0.lock().unwrap() = prompts.to_vec();
        self.holds.1.notify_all();
    }

    /// Waits for the model's `count`th such request, and gives its body.
    #[track_caller]
    fn asked(&self, prompt: &str, count: usize) -> Value {
        let turns = || Vec::from_iter(self.model.turns().into_iter().filter(|turn| turn.prompt().starts_with(prompt)));
        until(|| (turns().len(), self.terminal.screen()), |(seen, _)| *seen >= count);
        turns().remove(count - 1).body
    }

    fn main(&self) -> Pane<'_> {
        self.tau.pane(MAIN)
    }

    #[track_caller]
    fn submit(&self, pane: &Pane, line: &str) {
        pane.call("surface.send_text", json!({"text": line, "paste": true}));
        pane.wait_for(line.trim_end());
        pane.ht("send-key enter");
    }

    fn rows(&self) -> Vec<Value> {
        self.tau.get("widget.list")[0]["rows"].as_array().cloned().unwrap_or_default()
    }

    /// Waits for these rows in the sidebar, and gives the last one's pane.
    #[track_caller]
    fn shows(&self, expected: &[&str]) -> Pane<'_> {
        let line = |row: &Value| format!("{}: {}", text(&row["title"]), text(&row["note"]));
        let look = || (self.rows(), self.terminal.screen());
        let (rows, _) = until(look, |(rows, _)| Vec::from_iter(rows.iter().map(line)) == expected);
        self.tau.pane(rows.last().map_or(MAIN.into(), |row| text(&row["surface_id"])))
    }

    fn main_file(&self) -> PathBuf {
        let folders = fs::read_dir(self.tau.path(".pi/agent/sessions")).unwrap().flatten();
        folders.flat_map(|folder| fs::read_dir(folder.path()).unwrap().flatten()).map(|file| file.path()).min().unwrap()
    }

    #[track_caller]
    fn has_imported(&self, goals: &[&str]) {
        let imports = || {
            let file = fs::read_to_string(self.main_file()).unwrap();
            let entries = file.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
            let imports = entries.filter(|entry| entry["customType"] == "split-merge-result");
            Vec::from_iter(imports.map(|entry| text(&entry["content"]).lines().last().unwrap().to_owned()))
        };
        let expected = Vec::from_iter(goals.iter().map(|goal| format!("Summary of {goal}.")));
        until(|| (imports(), self.terminal.screen()), |(imports, _)| *imports == expected);
    }

    fn main_pi(&self) -> u32 {
        process::children(self.main().pid())[0]
    }

    fn resume_main(&self) {
        // A killed pi leaves the terminal raw, and focus reports in the shell's line.
        let line = format!("\nstty sane; pi --session {}\n", self.main_file().display());
        self.main().call("surface.send_text", json!({"text": line}));
    }
}

#[test]
#[ignore = "second tier"]
fn side_sessions_run_beside_the_main_agent_and_hand_back() {
    let rig = Rig::start("--model m2 --thinking high --tools read");
    let (tau, main) = (&rig.tau, rig.main());
    // A `pi` in front of the real one notes its command lines.
    let real = fs::read_link(tau.path("bin/pi")).unwrap();
    fs::remove_file(tau.path("bin/pi")).unwrap();
    tau.script("pi", &format!("echo \"$@\" >> ~/arguments; exec {} \"$@\"", real.display()));

    rig.submit(&main, "hello");
    main.wait_for("Did hello.");
    rig.submit(&main, r#"/ht-plan set [{"id":"1","title":"Build","state":"active"}]"#);
    main.wait_for("1  Build");
    rig.hold(&["long job", "alpha"]);
    rig.submit(&main, "long job");
    rig.asked("long job", 1);
    rig.submit(&main, "/btw alpha");
    let alpha = rig.shows(&["alpha: working"]);
    assert_eq!(column(&tau.get("plan.list")["plans"], "agentId"), [format!("pi:{MAIN}")]);
    assert_eq!((alpha.place(), tau.focused()), ([50, 0, 50, 100], tau.pane(&alpha.id)));
    let request = rig.asked("alpha", 1);
    assert!(request.to_string().contains("Did hello.") && !request.to_string().contains("long job"));
    assert_eq!((&request["model"], &request["reasoning_effort"]), (&json!("m2"), &json!("high")));
    assert_eq!(request["tools"].as_array().unwrap().len(), 1);
    assert!(
        tau.read("arguments").ends_with(".jsonl --tools read /btw --launch\n")
            && !tau.read("arguments").contains("alpha")
    );
    let screen = rig.terminal.wait_for("Side sessions");
    let in_sidebar =
        |text: &str| screen.lines.iter().position(|line| String::from_iter(line.chars().take(40)).contains(text));
    assert!(in_sidebar("Side sessions").unwrap() < in_sidebar("btw: alpha").unwrap(), "{screen:?}");

    rig.submit(&alpha, "/btw merge be brief");
    rig.shows(&["alpha: merging"]);
    rig.hold(&["long job"]);
    rig.shows(&["alpha: handoff"]);
    until_eq(|| tau.surfaces(), [MAIN]);
    assert!(rig.asked(HANDOFF, 1).to_string().contains("be brief"));
    rig.has_imported(&[]);

    // A second one, from an earlier message. Two handoffs then open the chooser.
    rig.submit(&main, "/btw ");
    main.wait_for("2. hello");
    main.ht("send-key down enter");
    let again = rig.shows(&["alpha: handoff", "hello: done"]);
    assert!(!rig.asked("hello", 2).to_string().contains("Did hello."));
    rig.submit(&again, "/btw merge");
    rig.shows(&["alpha: handoff", "hello: handoff"]);
    rig.hold(&[]);
    main.wait_for("Import which handoff?");
    main.ht("send-key down enter");
    rig.has_imported(&["hello"]);
    rig.shows(&["alpha: deferred"]);
    rig.submit(&main, "/btw merge now compare");
    let context = rig.asked("now compare", 1).to_string();
    assert!(context.contains("Summary of alpha.") && !context.contains("Did alpha."));
    rig.has_imported(&["hello", "alpha"]);
    rig.shows(&[]);

    // Closed, and reopened by a click in the sidebar.
    rig.submit(&main, "/btw gamma");
    let gamma = rig.shows(&["gamma: done"]);
    main.ht("focus-surface");
    gamma.call("notification.create", json!({"title": "Unseen"}));
    gamma.ht("close-surface");
    rig.shows(&["gamma: closed"]);
    let screen = rig.terminal.wait_for("closed");
    let (column, row) = screen.find("closed").unwrap();
    rig.terminal.send(format!("\x1b[<0;{0};{1}M\x1b[<0;{0};{1}m", column + 1, row + 1));
    let gamma = rig.shows(&["gamma: done"]);
    gamma.wait_for("Did gamma.");
    gamma.ht("wait --state idle,done");
    assert_eq!(rig.model.turns().iter().filter(|turn| turn.prompt() == "gamma").count(), 1);
    rig.submit(&main, "/btw merge and then");
    assert!(rig.asked("and then", 1).to_string().contains("Summary of gamma."));
    rig.has_imported(&["hello", "alpha", "gamma"]);
    until_eq(|| tau.surfaces(), [MAIN]);
    let is_left_behind = |it: &Value| it["read"] == false && it["surface_id"] != MAIN;
    until(|| tau.get("notification.list"), |all| !all.as_array().unwrap().iter().any(is_left_behind));
}

#[test]
#[ignore = "second tier"]
fn kills_of_either_pi_the_bridges_and_the_server_lose_no_handoff_and_double_none() {
    let rig = Rig::start("");
    let (tau, main) = (&rig.tau, rig.main());

    // Before the first message. Both bridges and the server die while the handoff is being written.
    rig.hold(&[HANDOFF]);
    rig.submit(&main, "/btw alpha");
    let alpha = rig.shows(&["alpha: done"]);
    let bystander = tau.split(&format!("down --surface {alpha}"));
    rig.submit(&alpha, "/btw merge");
    rig.asked(HANDOFF, 1);
    process::kill(process::bridge_of(alpha.pid()));
    process::kill(process::bridge_of(rig.main_pi()));
    tau.crash();
    rig.hold(&[]);
    rig.has_imported(&["alpha"]);
    until(|| tau.surfaces(), |surfaces| surfaces.len() == 2);
    assert_eq!(tau.focused(), main);
    bystander.ht("close-surface");

    // The side's pi dies in mid-handoff, and the main one before the handoff is recorded.
    rig.hold(&[HANDOFF]);
    rig.submit(&main, "/btw beta");
    let beta = rig.shows(&["beta: done"]);
    rig.submit(&beta, "/btw merge");
    rig.asked(HANDOFF, 2);
    process::kill(beta.pid());
    rig.shows(&["beta: interrupted"]);
    rig.submit(&main, "/btw merge carry on");
    rig.asked(HANDOFF, 3);
    process::kill(rig.main_pi());
    rig.shows(&[]);
    rig.hold(&[]);
    until_eq(|| tau.surfaces(), [MAIN]);
    rig.has_imported(&["alpha"]);
    rig.resume_main();
    rig.has_imported(&["alpha", "beta"]);
    main.wait_for("Summary of beta.");
    main.wait_for("Did carry on.");

    // A launch that certainly fails, and one whose pi never gets going.
    let (link, real) = (tau.path("bin/pi"), fs::read_link(tau.path("bin/pi")).unwrap());
    fs::remove_file(&link).unwrap();
    rig.submit(&main, "/btw lost");
    main.wait_for("could not be opened");
    tau.script("pi", "exit 7");
    rig.submit(&main, "/btw gamma");
    main.wait_for("ended with status 7");
    rig.shows(&["gamma: unconfirmed"]);
    fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink(real, link).unwrap();
    rig.submit(&main, "/btw merge");
    main.wait_for("[unconfirmed] gamma");
    main.ht("send-key enter");
    let gamma = rig.shows(&["gamma: done"]);

    // The main bridge is told of the handoff, and dies before it can act.
    let bridge = process::bridge_of(rig.main_pi());
    process::freeze(bridge);
    rig.submit(&gamma, "/btw merge");
    until_eq(|| tau.surfaces(), [MAIN]);
    process::kill(bridge);
    rig.has_imported(&["alpha", "beta", "gamma"]);

    // The server dies in mid-launch. Then the side's pi dies with its handoff written and not recorded.
    let server = tau.server_pid();
    main.call("surface.send_text", json!({"text": "/btw delta", "paste": true}));
    main.wait_for("/btw delta");
    let bridge = process::bridge_of(rig.main_pi());
    process::freeze(bridge);
    main.ht("send-key enter");
    main.wait_until(|screen| !screen.contains("/btw delta"));
    process::freeze(server);
    process::signal(bridge, Signal::CONT);
    until_eq(|| fs::read_to_string(rig.main_file()).unwrap().contains("delta"), true);
    process::kill(server);
    let delta = rig.shows(&["delta: done"]);
    rig.hold(&[HANDOFF]);
    rig.submit(&delta, "/btw merge");
    rig.asked(HANDOFF, 5);
    let bridge = process::bridge_of(delta.pid());
    process::freeze(bridge);
    rig.hold(&[]);
    delta.wait_for("Summary of delta.");
    until_eq(|| tau.call("agent.status", json!({"surface_id": delta.id}))[0]["state"] == "working", false);
    process::kill_tree(delta.pid());
    rig.shows(&["delta: interrupted"]);
    rig.submit(&main, "/btw merge");
    rig.has_imported(&["alpha", "beta", "gamma", "delta"]);
    rig.submit(&main, "/btw merge");
    main.wait_for("No handoff is waiting");
    rig.has_imported(&["alpha", "beta", "gamma", "delta"]);
    assert_eq!(rig.model.turns().iter().filter(|turn| turn.prompt().starts_with(HANDOFF)).count(), 5);
}
