//! The saved layout, and the start after a reboot or `tau stop`.

use std::fs;

use crate::support::*;

/// An agent that announces how to resume it, as pi does, and shows how it was started.
pub const AGENT: &str = r#"
encode() { printf %s "$1" | base64 -w0; }
signed="pid=$$:time=1:argv=$(encode agent),$(encode --session),$(encode "$2"):cwd=$(encode "$PWD")"
mac=$(printf %s "$signed:$OSC7577_TOKEN" | sha256sum | cut -c1-64)
printf '\033]7577;%s:mac=%s\033\\agent %s in %s %s\n' "$signed" "$mac" "$*" "${PWD##*/}" "$MODE"
trap 'exit 1' HUP
read x"#;

/// Every program gets SIGHUP, and soon afterwards tau gets SIGTERM.
fn shut_down(tau: &Sandbox) {
    let (server, keeper) = (tau.server_pid(), tau.keeper_pid());
    for pid in process::children(keeper).into_iter().filter(|&pid| pid != server) {
        process::children(pid).into_iter().chain([pid]).for_each(|pid| process::signal(pid, Signal::HUP));
    }
    input_gap(300);
    [server, keeper].into_iter().for_each(|pid| process::signal(pid, Signal::TERM));
    tau.wait_until_stopped();
}

fn cut_the_power(tau: &Sandbox) {
    process::kill_tree(tau.keeper_pid());
    tau.wait_until_stopped();
}

fn wait_until_saved(tau: &Sandbox, text: &str) {
    let path = tau.state_dir().join("state.json");
    until(|| fs::read_to_string(&path).unwrap_or_default(), |saved| saved.contains(text));
}

#[test]
fn workspaces_splits_names_and_directories_return() {
    for ending in [Sandbox::stop, shut_down, cut_the_power] {
        let tau = Sandbox::started();
        let panes = [tau.focused().ready(), tau.split("right --ratio 0.3"), tau.split("up"), tau.workspace("--name b")];
        for (pane, directory) in panes.iter().zip(["one", "two words", "日本", "four"]) {
            let directory = tau.mkdir(directory);
            pane.enter(&format!("cd '{directory}'"));
            until_eq(|| text(&pane.info()["cwd"]), directory);
        }
        panes[1].ht("focus-surface");
        panes[2].ht("rename-surface 'last change'");
        wait_until_saved(&tau, "last change");
        let describe =
            || (tau.get("workspace.list"), tau.get("workspace.current"), column(&tau.get("surface.list"), "cwd"));
        let before = describe();

        ending(&tau);
        tau.sh("cd /; tau start").ok();
        panes.iter().for_each(|pane| drop(pane.wait_for(PROMPT)));
        assert_eq!((describe(), text(&panes[2].info()["title"])), (before, "last change".into()));
        assert!(!panes.contains(&tau.split("down")));
    }
}

#[test]
fn a_command_is_shown_and_waits_for_enter() {
    for ending in [Sandbox::stop, shut_down] {
        let tau = Sandbox::started();
        tau.script("deploy", "echo \"$1\" >>ran; echo deploying; read x");
        let (typed, skipped) = (tau.focused().ready(), tau.workspace(""));
        typed.enter("deploy 'typed; x'");
        skipped.enter("deploy skipped");
        let spawned = tau.pane(tau.ht("spawn -- deploy spawned"));
        let panes = [&typed, &skipped, &spawned];
        for pane in panes {
            pane.wait_for("deploying");
            until_eq(|| pane.info()["title"].clone(), "deploy");
        }
        fs::remove_file(tau.path("ran")).unwrap();

        // The question outlasts a second restart.
        for _ in 0..2 {
            ending(&tau);
            tau.start();
            panes.iter().for_each(|pane| assert!(pane.wait_for("Enter").lines.concat().contains("deploy")));
        }
        assert_eq!(tau.read("ran"), "");
        // sh does not say what was typed, so there Enter runs nothing.
        for (pane, key) in [(&typed, "ctrl+r"), (&spawned, "enter")] {
            pane.ht(&format!("send-key {key}"));
            pane.wait_for("deploying");
        }
        skipped.ht("send-key enter");
        skipped.wait_for(PROMPT);
        assert_eq!(tau.read("ran"), "typed; x\nspawned\n");
        typed.ht("send-key enter");
        typed.wait_for(PROMPT);
    }
}

#[test]
fn the_pane_that_stopped_tau_is_a_shell_again() {
    let tau = Sandbox::started();
    tau.script("deploy", "echo deploying; read x");
    let (stopping, busy) = (tau.focused().ready(), tau.workspace("").ready());
    busy.enter("deploy");
    busy.wait_for("deploying");
    stopping.enter("tau stop");
    tau.wait_until_stopped();
    tau.start();
    busy.wait_for("this pane was running");
    assert!(!stopping.wait_for(PROMPT).contains("stop"));
}

#[test]
fn enter_does_not_run_a_command_in_another_directory() {
    let tau = Sandbox::started();
    tau.script("clean", "touch cleaned; echo cleaning; read x");
    let pane = tau.pane(tau.ht(&format!("spawn --cwd {} -- clean", tau.mkdir("build"))));
    pane.wait_for("cleaning");
    tau.stop();
    fs::remove_dir_all(tau.path("build")).unwrap();
    tau.start();
    pane.wait_for("Ctrl+R");
    pane.ht("send-key enter");
    pane.wait_for(PROMPT);
    assert!(!fs::exists(tau.path("cleaned")).unwrap());
}

#[test]
fn a_command_runs_again_where_it_began_and_once_skipped_is_forgotten() {
    let tau = Sandbox::started();
    tau.script("build", "echo $PWD >>~/ran; cd /; echo building; read x");
    let pane = tau.pane(tau.ht(&format!("spawn --cwd {} -- build", tau.mkdir("project"))));
    let restart = || [Sandbox::stop, Sandbox::start].iter().for_each(|step| step(&tau));
    for (key, result) in [("enter", "building"), ("escape", PROMPT)] {
        until_eq(|| pane.info()["cwd"].clone(), "/");
        restart();
        pane.wait_for("to run it again");
        pane.ht(&format!("send-key {key}"));
        pane.wait_for(result);
    }
    assert_eq!(tau.read("ran"), format!("{}\n", tau.path("project")).repeat(2));
    restart();
    assert!(!pane.wait_until(|screen| screen.contains(PROMPT) || screen.contains("Enter")).contains("build"));
}

#[test]
fn a_restored_pane_has_no_supervisor_so_its_agent_calls_for_the_user() {
    let tau = Sandbox::started();
    let spawn = json!({"argv": ["cat"], "placement": "float", "supervise": true, "attended": true});
    let pane = tau.pane(text(&tau.call("surface.spawn", spawn)["id"]));
    tau.stop();
    tau.start();
    for state in ["working", "done"] {
        pane.call("agent.report", json!({"agent": "pi", "state": state}));
    }
    assert_eq!(column(&tau.get("notification.list"), "title"), ["pi is done"]);
}

#[test]
fn each_agent_resumes_its_own_conversation_unasked() {
    for ending in [Sandbox::stop, shut_down] {
        let tau = Sandbox::started();
        tau.script("agent", AGENT);
        let (typed, quit) = (tau.focused().ready(), tau.workspace(""));
        typed.enter(&format!("cd {}; agent --new first", tau.mkdir("a")));
        let spawned = tau.pane(tau.ht(&format!("spawn --split down --cwd {} -- agent --new second", tau.mkdir("b"))));
        quit.enter("agent --new third");
        quit.wait_for("agent --new third in");
        quit.enter("");
        let quit = quit.ready();
        until_eq(|| quit.info()["title"].clone(), "sh");
        typed.wait_for("first in a");
        spawned.wait_for("second in b");
        tau.workspace("");

        for _ in 0..2 {
            ending(&tau);
            tau.start();
            typed.wait_for("agent --session first in a");
            spawned.wait_for("agent --session second in b");
            assert_eq!(quit.wait_for(PROMPT).last_line(), PROMPT);
            assert!(!quit.screen().contains("agent"));
        }
    }
}

#[test]
fn printed_text_cannot_plant_a_command() {
    let tau = Sandbox::started();
    tau.script("agent", AGENT);
    let pane = tau.pane(tau.ht("spawn -- env OSC7577_TOKEN=guessed agent --new planted"));
    pane.wait_for("planted in");
    tau.stop();
    tau.start();
    assert!(!pane.wait_for("Enter").contains("--session"));
}

#[test]
fn pane_output_stays_off_the_disk() {
    let tau = Sandbox::started();
    tau.focused().ready().enter("echo secret-$((6 * 7))");
    tau.focused().wait_for("secret-42");
    tau.upgrade();
    tau.stop();
    assert_eq!(tau.run("grep -r secret ..").status, Some(1));
}

#[test]
fn history_on_disk_returns_if_asked_for_and_goes_with_its_pane() {
    for ending in [Sandbox::stop, shut_down] {
        let tau = Sandbox::new();
        tau.write(".config/tau/config.toml", "[history]\non_disk = true\n");
        tau.start();
        let (kept, closed) = (tau.focused().ready(), tau.split("down"));
        kept.enter("seq 5000");
        closed.enter("echo secret-$((6 * 7))");
        kept.wait_for_line("5000");
        closed.wait_for("secret-42");
        for _ in 0..2 {
            ending(&tau);
            tau.start();
            assert!(kept.history()[1..=5000] == numbered("", 5000));
            assert!(closed.history().contains(&"secret-42".to_owned()));
        }
        closed.ht("close-surface");
        tau.stop();
        assert_eq!(tau.run("grep -r secret state").status, Some(1));
    }
}

#[test]
fn closing_the_last_pane_clears_the_saved_state() {
    let endings: [fn(Pane); 3] =
        [|pane| drop(pane.ht("close-surface")), |pane| pane.enter("exit"), |pane| process::kill(pane.pid())];
    for ending in endings {
        let tau = Sandbox::started();
        tau.ht("rename-workspace remembered");
        wait_until_saved(&tau, "remembered");
        ending(tau.focused().ready());
        tau.wait_until_stopped();
        tau.start();
        assert_ne!(tau.get("workspace.current")["name"], "remembered");
    }
}

#[test]
fn a_pane_that_the_user_closed_stays_closed() {
    let tau = Sandbox::started();
    let (closed, exited) = (tau.split("right"), tau.split("down"));
    closed.ht("close-surface");
    exited.enter("exit");
    until_eq(|| tau.surfaces().len(), 1);
    tau.stop();
    tau.start();
    assert_eq!(tau.surfaces().len(), 1);
}

#[test]
fn a_pane_whose_directory_is_gone_opens_nearby() {
    let tau = Sandbox::started();
    tau.mkdir("project/build");
    let pane = tau.workspace("--cwd project/build");
    tau.stop();
    fs::remove_dir(tau.path("project/build")).unwrap();
    tau.start();
    assert_eq!(pane.ready().info()["cwd"], tau.path("project"));
}

/// The file is as a release wrote it, and never changes.
#[test]
fn a_state_file_of_format_1_opens() {
    let tau = Sandbox::started();
    let path = tau.state_dir().join("state.json");
    tau.stop();
    fs::write(path, include_str!("stored/state-1.json")).unwrap();
    tau.start();
    assert_eq!(column(&tau.get("workspace.list"), "name"), ["api", "notes"]);
    assert_eq!(tau.surfaces(), numbered("surface:", 5));
    assert_eq!(tau.pane("surface:3").info()["title"], "logs");
    tau.pane("surface:4").wait_for("cat -v");
}

#[test]
fn a_state_file_that_cannot_be_used_is_kept_aside_and_reported() {
    let tau = Sandbox::started();
    let directory = tau.state_dir();
    let path = directory.join("state.json");
    tau.stop();
    let good = fs::read_to_string(&path).unwrap();
    let cases = [
        (good.replace("\"format\": 1", "\"format\": 999"), "newer"),
        (good[..good.len() / 2].to_owned(), "EOF"),
        (String::new(), "EOF"),
        (good.replacen("surface:1", "surface:5", 1), "match"),
        (good.replace("\"last_surface\": 1", "\"last_surface\": 0"), "never given"),
        (good.replace("\"last_workspace\": 1", &format!("\"last_workspace\": {}", u64::MAX)), "out of range"),
        (good.replace("\"cols\": 80", "\"cols\": 65535"), "out of range"),
        (include_str!("stored/state-1.json").replacen("\"ratio\": 0.5", "\"ratio\": 5e300", 1), "out of range"),
    ];
    for (number, (contents, cause)) in (1..).zip(&cases) {
        assert_ne!(*contents, good);
        fs::write(&path, contents).unwrap();
        tau.attach_sized(200, 24).wait_until(|screen| screen.contains(cause) && screen.contains(PROMPT));
        assert!(tau.get("system.health").to_string().contains(&format!("state.json.kept-{number}")));
        tau.stop();
    }
    for (number, (contents, _)) in (1..).zip(cases) {
        assert_eq!(fs::read_to_string(directory.join(format!("state.json.kept-{number}"))).unwrap(), contents);
    }
}

#[test]
fn a_failing_save_costs_no_pane_and_is_tried_again() {
    let tau = Sandbox::new();
    // A file in the place of the folder stops even root from writing.
    tau.write("state", "");
    tau.start();
    let shell = tau.split("right");
    tau.ht("rename-workspace unsaved");
    until(|| tau.get("system.health"), |health| health.to_string().contains("cannot save"));
    tau.crash();
    shell.enter("echo $((6 * 7))");
    shell.wait_for("42");

    fs::remove_file(tau.path("state")).unwrap();
    wait_until_saved(&tau, "unsaved");
    until_eq(|| tau.get("system.health")["ok"].clone(), true);
}
