//! The server or the keeper is killed.

use std::fs;
use std::os::unix::fs::FileExt;

use crate::support::*;

/// Kills the server, and lets no other start until `meanwhile` has run.
fn during_a_gap<T>(tau: &Sandbox, meanwhile: impl FnOnce() -> T) -> T {
    let (server, keeper) = (tau.server_pid(), tau.keeper_pid());
    process::freeze(keeper);
    process::kill(server);
    let outcome = meanwhile();
    process::signal(keeper, Signal::CONT);
    outcome
}

fn replace_keeper(tau: &Sandbox) {
    let old = tau.keeper_pid();
    process::kill(old);
    until(|| tau.keeper_pid(), |&new| new != old);
}

#[test]
fn every_acknowledged_change_is_kept() {
    let tau = Sandbox::started();
    for round in 0..10 {
        let (server, mut wire) = (tau.server_pid(), tau.connect());
        let created = wire.call("workspace.create", json!({"name": format!("number {round}")}));
        process::kill(server);
        let current = tau.get("workspace.current");
        assert_eq!([&current["id"], &current["name"]], [&created["id"], &json!(format!("number {round}"))]);
        if round % 2 == 0 {
            let server = tau.server_pid();
            tau.call("workspace.close", json!({}));
            process::kill(server);
        }
    }
    assert_eq!(tau.surfaces().len(), 6);
}

#[test]
fn acknowledged_input_is_kept_but_for_a_write_in_flight() {
    let tau = Sandbox::started();
    let (program, words) = (tau.hidden_puppet(), numbered("word ", 20_000).concat());
    program.call("surface.send_text", json!({"text": words}));
    tau.crash();
    program.ht("send .");
    let read = program.read_through(".");
    let mut same = read.bytes().zip(words.bytes().chain(*b"."));
    let cut = same.position(|(read, sent)| read != sent).unwrap_or(read.len());
    assert!(
        format!("{words}.").ends_with(&read[cut..]) && (words.len() - 4096..=words.len() + 1).contains(&read.len())
    );
}

#[test]
fn calls_output_and_keys_from_the_gap_are_served_after_it() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    terminal.send("a");
    program.reads("a");
    let mut wire = during_a_gap(&tau, || {
        program.print("printed in the gap");
        terminal.send("typed in the gap");
        let mut wire = tau.connect();
        wire.request(1, "system.ping", json!({}));
        wire
    });
    assert_eq!(wire.receive()["result"], "PONG");
    terminal.wait_for("printed in the gap");
    program.reads("typed in the gap");
}

#[test]
fn an_exit_during_the_gap_is_reported_with_its_status() {
    let tau = Sandbox::started();
    let script = "mkfifo $HT_SURFACE; echo ready; read x <$HT_SURFACE; echo goodbye; exit 7";
    let panes = ["--background --keep", "--split down"].map(|options| tau.spawn(options, script));
    let pids = panes.each_ref().map(|pane| (pane.wait_for("ready"), pane.pid()).1);
    let waiter = tau.launch(&format!("ht wait --exit --surface {}", panes[1]));
    during_a_gap(&tau, || {
        panes.iter().for_each(|pane| drop(tau.write(&pane.id, "\n")));
        pids.into_iter().for_each(process::wait_for_end);
    });
    assert_eq!([panes[0].ht("wait --exit"), waiter.finish().ok()], ["7", "7"]);
    assert_eq!(panes[0].history(), ["ready", "goodbye"]);
    assert!(!tau.surfaces().contains(&panes[1].id));
}

#[test]
fn a_wait_that_was_cut_off_matches_what_was_printed_before_it_came_back() {
    let tau = Sandbox::started();
    let program = tau.hidden_puppet();
    program.show("DONE long ago\r\n");
    let waiter = tau.launch(&format!("ht wait --surface {} --new --text DONE", program.id));
    let is_connected = |open: &Vec<String>| open.iter().any(|file| file.starts_with("socket:"));
    until(|| process::descriptors(waiter.pid()), is_connected);
    let (server, pid) = (tau.server_pid(), waiter.pid());
    until_eq(|| process::is_asleep(pid), true);
    process::freeze(pid);
    tau.get("system.ping");
    process::kill(server);
    program.show(format!("DONE meanwhile{}", "\r\n".repeat(100)));
    assert_eq!(program.try_ht("wait --new --text DONE --timeout-ms 1").status, Some(2));
    process::signal(pid, Signal::CONT);
    assert_eq!(waiter.finish().ok(), "DONE meanwhile");
}

#[test]
fn a_kill_in_the_middle_of_changes_leaves_every_pane_in_a_layout() {
    let tau = Sandbox::started();
    let (first, mut random) = (tau.focused(), Random(3));
    for _ in 0..30 {
        let (server, mut wire) = (tau.server_pid(), tau.connect());
        let doomed = tau.surfaces().into_iter().filter(|id| *id != first.id).take(2);
        wire.request(1, "workspace.create", json!({}));
        wire.request(2, "surface.split", json!({}));
        doomed.for_each(|id| wire.request(3, "surface.close", json!({"surface": id})));
        if random.below(3) == 0 {
            wire.request(4, "system.upgrade", json!({"binary": built("tau")}));
        }
        input_gap(random.below(25));
        process::kill(server);

        let in_agreement = || {
            let (mut wire, mut placed) = (tau.connect(), Vec::new());
            for workspace in wire.call("system.tree", json!({})).as_array().unwrap() {
                placed.extend(column(&workspace["surfaces"], "pid"));
            }
            let status = wire.call("system.status", json!({}));
            placed.push(text(&status["server_pid"]));
            let mut running = process::children(status["keeper_pid"].as_u64().unwrap() as u32);
            running.retain(|&pid| process::is_alive(pid));
            let mut running: Vec<String> = running.iter().map(u32::to_string).collect();
            placed.sort();
            running.sort();
            (placed, running)
        };
        until(in_agreement, |(placed, running)| placed == running);
    }
    assert_eq!(tau.get("system.health")["ok"], true);
}

#[test]
fn a_call_that_changes_something_is_never_repeated() {
    let tau = Sandbox::started();
    let server = tau.server_pid();
    // Standard input holds `ht` between the pieces of one text, with its connection open.
    let program = tau.hidden_puppet();
    tau.run("mkfifo text").ok();
    let sender = tau.launch(&format!("sh -c 'exec ht send --surface {} - <text'", program.id));
    let mut text = fs::File::options().write(true).open(tau.path("text")).unwrap();
    std::io::Write::write_all(&mut text, &[b'x'; 2 << 20]).unwrap();
    process::kill(server);
    drop(text);
    sender.finish().fails_with("may or may not");
    program.reads_nothing_more();
}

#[test]
fn a_crash_is_logged_and_pane_output_is_not() {
    let tau = Sandbox::started();
    tau.focused_puppet().show("private words");
    tau.crash();
    let log = tau.ht("logs");
    assert!(log.contains("SIGKILL") && !log.contains("private"), "{log}");
}

#[test]
fn the_log_is_capped() {
    let tau = Sandbox::started();
    let log = tau.state_dir().join("server.log");
    for _ in 0..3 {
        fs::write(&log, "old news\n".repeat(70_000)).unwrap();
        tau.crash();
    }
    let sizes = fs::read_dir(tau.state_dir()).unwrap().filter_map(|entry| Some(entry.ok()?.metadata().ok()?.len()));
    assert!(sizes.sum::<u64>() < 1 << 20);
    assert!(tau.ht("logs").contains("SIGKILL"));
}

#[test]
fn a_server_that_keeps_failing_drops_the_screens_and_then_backs_off() {
    let tau = Sandbox::started();
    let (shell, program) = (tau.focused().ready(), tau.puppet("--split down"));
    program.show("poison");
    let fail = || {
        let server = tau.server_pid();
        // To the keeper, any signal but SIGKILL looks like the server's own fault.
        process::signal(server, Signal::ALARM);
        process::wait_for_end(server);
    };
    until(|| (fail(), program.screen()).1, |screen| !screen.contains("poison"));
    assert!(tau.get("system.health").to_string().contains("screens lost"));
    assert_eq!(program.place(), [0, 50, 100, 50]);
    until(|| (fail(), tau.ht("logs")).1, |log| log.contains("in 400ms"));

    program.show("still here");
    program.wait_for("still here");
    shell.enter("echo $((6 * 7))");
    shell.wait_for("42");
}

#[test]
fn a_ruined_checkpoint_costs_the_screen_and_not_the_pane() {
    for (offset, length) in [(0, 1 << 20), (8, 64), (4096, 1 << 20)] {
        let tau = Sandbox::started();
        let (program, keeper) = (tau.focused_puppet(), tau.keeper_pid());
        program.show(numbered("line ", 9000).join("\r\n"));
        during_a_gap(&tau, || {
            let held = fs::read_dir(format!("/proc/{keeper}/fd")).unwrap().map(|entry| entry.unwrap().path());
            let is_screen = |path: &_| fs::read_link(path).unwrap().to_string_lossy().contains("tau-pane");
            let [screen] = &held.filter(is_screen).collect::<Vec<_>>()[..] else { panic!("expected one screen") };
            let file = fs::File::options().write(true).open(screen).unwrap();
            file.write_all_at(&Random(offset).bytes(length), offset).unwrap();
        });
        program.print("\x18\x1bcstill here");
        program.wait_for("still here");
    }
}

#[test]
fn a_killed_keeper_is_replaced_and_the_user_is_told() {
    let tau = Sandbox::started();
    let (terminal, older) = (tau.attach(), tau.spawn("--background --keep", "read x; exit 7"));
    let server = tau.server_pid();
    replace_keeper(&tau);
    terminal.wait_for("keeper");
    assert_eq!((tau.server_pid(), &tau.get("system.health")["ok"]), (server, &json!(false)));

    older.enter("");
    assert_eq!(older.ht("wait --exit"), "unknown");
    assert_eq!(tau.spawn("--background --keep", "exit 8").ht("wait --exit"), "8");
}

#[test]
fn a_replacement_keeper_does_all_that_the_first_did() {
    let tau = Sandbox::started();
    let (program, older) = (tau.focused_puppet(), tau.spawn("--background --keep", "read x"));
    program.show("from the start");
    for mishap in [Sandbox::crash, Sandbox::upgrade, |_: &Sandbox| ()] {
        replace_keeper(&tau);
        mishap(&tau);
        assert_eq!(program.history(), ["from the start"]);
    }
    older.enter("");
    assert_eq!(older.ht("wait --exit"), "unknown");
    let pids = [program.pid(), tau.server_pid(), tau.keeper_pid()];
    drop(program);
    tau.stop();
    pids.into_iter().for_each(process::wait_for_end);
}

#[test]
fn when_both_are_killed_the_terminal_is_given_back() {
    let tau = Sandbox::started();
    let mut terminal = tau.attach();
    let keeper = tau.keeper_pid();
    during_a_gap(&tau, || process::kill(keeper));
    assert_eq!(terminal.wait_for_exit(), Some(1));
    assert!(terminal.is_cooked() && terminal.modes() == TermMode::default() && terminal.screen().contains("gone"));
    tau.start();
}
