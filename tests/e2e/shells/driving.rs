//! Reading, typing, the modes, and the user's keys.

use super::call_line;
use crate::support::*;

#[test]
fn a_session_is_typed_into_read_moved_and_ended() {
    let tau = Sandbox::started();
    let id = tau.ht("shell start --mode hands-free -- 'stty raw -echo; echo ready; exec cat -v'");
    assert!(id.split('-').count() == 2 && id.chars().all(|c| c == '-' || c.is_ascii_lowercase()), "{id}");
    tau.shell_shows(&id, "ready");
    tau.run(&format!("ht shell send {id} lost --key nope")).fails_with("nothing was sent");
    tau.run(&format!("ht shell send {id} lost --hex 0xg1")).fails_with("nothing was sent");
    tau.ht(&format!("shell send {id} --submit --key C-a --key kp5 --paste paste text --hex 0x41 --hex 4243"));
    assert!(!tau.shell_shows(&id, "ABCtextpaste^A5^M").contains("lost"));

    let details = tau.shell_json(&format!("background {id}"));
    let pane = tau.pane(text(&details["surfaceId"]));
    assert_eq!(pane.info()["background"], true);
    assert_eq!(tau.shell_json(&format!("attach {id} --mode interactive"))["mode"], "interactive");
    assert!(pane.info()["floating"] == true && tau.focused() != pane);
    assert_eq!(
        tau.get("widget.list")[0]["rows"][0]["title"],
        format!("stty raw -echo; echo ready; exec cat -v · {id}")
    );

    let pid = pane.pid();
    assert_eq!(tau.shell_json(&format!("kill {id}"))["completionReason"], "killed");
    process::wait_for_end(pid);
    tau.shell_shows(&id, "ABC");
    tau.run(&format!("ht shell send {id} x")).fails_with("was killed");
    tau.ht(&format!("shell dismiss {id}"));
    assert_eq!((tau.surfaces().len(), tau.get("widget.list")), (1, json!([])));
    tau.run(&format!("ht shell query {id}")).fails_with("there is no session");
}

#[test]
fn queries_are_bounded_and_page_through_all_output() {
    let tau = Sandbox::started();
    assert_eq!(tau.ht("shell start --name 'My Log' -- 'seq 300; printf last; exit 3'"), "my-log");
    let end = tau.shell_end("my-log");
    assert_eq!((&end["completionReason"], &end["exitCode"]), (&json!("exited"), &json!(3)));
    assert!(text(&end["output"]).ends_with("300\nlast"), "{end}");
    let query = |options: &str| tau.ht(&format!("shell query my-log {options}"));
    assert_eq!([query("").lines().count(), query("--lines 999").lines().count()], [20, 200]);
    assert_eq!(
        [query("--max-chars 6"), query("--offset 9 --lines 2"), query("--offset 999")],
        ["0\nlast", "10\n11", ""]
    );
    assert_eq!([query("--incremental --lines 2"), query("--incremental --max-chars 4")], ["1\n2", "3\n4"]);
    assert_eq!([query("--drain --max-chars 4"), query("--drain --max-chars 3")], ["1\n2", "\n3"]);
    assert_eq!(tau.ht("shell start --name my-log -- cat"), "my-log-2");
    let listed = tau.ht("shell");
    assert!(listed.starts_with("my-log    exited 3          interactive  background  seq 300;"), "{listed}");
    assert!(listed.ends_with("\nmy-log-2  running           interactive  shown       cat"), "{listed}");
}

#[test]
fn a_models_second_query_waits_until_the_session_ends() {
    let tau = Sandbox::started();
    tau.ht("shell start --name it -- 'read line; echo got $line'");
    let query = json!({"action": "query", "sessionId": "it", "outputLines": null, "command": null});
    assert_eq!(tau.shell_tool(query.clone()).json()["status"], "running");
    let held = tau.launch(&call_line(query));
    assert_eq!(tau.run("ht shell wait it --timeout-ms 300").status, Some(2));
    tau.ht("shell send it x --submit");
    assert_eq!(held.finish().json()["output"], "x\ngot x");
}

#[test]
fn quiet_closes_a_dispatch_after_its_grace_and_the_output_expires() {
    let tau = Sandbox::started();
    tau.write(".config/tau/config.toml", "[interactive_shell]\nkeep_output_ms = 2500\n");
    tau.ht("shell start --name graced --mode dispatch --background --quiet-ms 1 --grace-ms 600000 -- cat");
    let start = json!({
        "action": "start", "name": "quiet", "command": "trap '' HUP TERM; echo working; exec sleep 600",
        "mode": "dispatch", "handsFree": {"quietThreshold": 600_000, "gracePeriod": 0},
        "handoffSnapshot": {"enabled": true},
    });
    let pid = tau.shell_tool(start).json()["pid"].as_u64().unwrap() as u32;
    tau.shell_shows("quiet", "working");
    tau.write(".config/tau/config.toml", "");
    let mut waiting = tau.connect();
    waiting.begin(1, "shell.wait", json!({"session_id": "quiet"}));
    tau.ht("shell configure quiet --quiet-ms 200");
    let end = waiting.receive()["result"][0]["details"].take();
    assert_eq!((text(&end["completionReason"]), text(&end["output"])), ("auto-close-quiet".into(), "working".into()));
    assert_eq!(tau.read(&text(&end["snapshotPath"])), "working\n");
    until_eq(|| tau.shell_ids(), ["graced"]);
    process::wait_for_end(pid);
    assert_eq!(tau.shell_json("query graced")["status"], "running");
    tau.ht("shell start --name slow --timeout-ms 50 -- cat");
    assert_eq!(tau.shell_end("slow")["completionReason"], "timed-out");
}

#[test]
fn hands_free_updates_stop_at_their_budget() {
    let tau = Sandbox::started();
    let timing = json!({"quietThreshold": 20, "updateMaxChars": 5, "maxTotalChars": 8});
    let start = json!({"action": "start", "name": "it", "command": "cat >/dev/null", "mode": "hands-free", "handsFree": timing});
    tau.shell_tool(start).ok();
    for (typed, update) in [("abcdefg", "cdefg"), ("hijk", "ijk")] {
        tau.ht(&format!("shell send it {typed}"));
        let news = tau.shell_tool(json!({"action": "wait", "sessionId": "it"})).json();
        assert_eq!(news["notices"][0]["details"]["output"], update);
    }
    tau.ht("shell send it more");
    assert_eq!(
        tau.shell_tool(json!({"action": "wait", "sessionId": "it", "timeout": 200})).json()["notices"],
        json!([])
    );
}

#[test]
fn the_user_takes_over_hands_back_and_sends_output() {
    let tau = Sandbox::new();
    tau.write(".pi/agent/interactive-shell.json", r#"{"overlayAnchor": "bottom-right"}"#);
    let terminal = tau.attach_sized(140, 30);
    let pane = tau
        .pane(text(&tau.shell_json("start --name it --mode hands-free --quiet-ms 600000 --focus -- cat")["surfaceId"]));
    terminal.wait_for("Shells");
    let screen = terminal.wait_for("agent drives · ^B: ^T send, _ hide");
    assert!(screen.find("agent drives").unwrap().1 > 6, "{screen:?}");
    let next = || text(&tau.shell_notices("it")[0]["text"]);

    terminal.send("mine\r");
    assert!(next().contains("has taken over"));
    terminal.wait_for("^G hand back");
    assert_eq!(tau.run("ht shell send it theirs").status, Some(3));
    for request in [
        json!({"action": "kill", "sessionId": "it"}),
        json!({"action": "attach", "sessionId": "it", "mode": "interactive"}),
    ] {
        assert_eq!(tau.shell_tool(request).status, Some(3));
    }
    assert_eq!(pane.try_ht("action return-control").status, Some(3));
    terminal.prefix("\x07");
    assert!(next().contains("back to you"));
    tau.ht("shell send it theirs --submit");
    terminal.wait_for("theirs");

    terminal.prefix("\x14");
    assert!(next().contains("mine\nmine\ntheirs"));
    terminal.wait_for_no("theirs");
    tau.ht("shell attach it --focus");
    terminal.wait_for("theirs");
    terminal.prefix("_");
    until_eq(|| tau.shell_json("query it")["background"].take(), true);
    pane.ht("close-surface");
    let end = tau.shell_end("it");
    assert!(end["completionReason"] == "killed" && text(&end["output"]).contains("theirs"), "{end}");
}

#[test]
fn a_models_typing_is_gated_where_a_shell_reads_it() {
    let tau = Sandbox::started();
    let doomed = tau.mkdir("doomed");
    let send =
        |id: &str, input: &str, submit| json!({"action": "send", "sessionId": id, "input": input, "submit": submit});
    tau.script("wrapper", "sleep 600; exec sh");
    tau.ht("shell start --name slow -- wrapper");
    assert_eq!(tau.shell_asks(&call_line(send("slow", "rm -rf doomed", true)), "rm -rf doomed", false).status, Some(3));
    tau.script("editor", "stty raw; echo editing; exec cat");
    tau.ht("shell start --name text -- editor");
    tau.shell_shows("text", "editing");
    tau.shell_tool(send("text", "rm -rf doomed", true)).ok();
    tau.ht("shell start --name sh -- sh");
    tau.shell_tool(send("sh", "echo one$((1+1))", true)).ok();
    tau.shell_shows("sh", "one2");
    tau.shell_tool(send("sh", "rm -", false)).ok();
    assert_eq!(tau.shell_asks(&call_line(send("sh", "rf doomed", true)), "rm -rf doomed", false).status, Some(3));
    assert!(std::path::Path::new(&doomed).exists());
}

#[test]
fn sessions_that_are_ended_together_take_no_thread_each_and_all_get_killed() {
    let tau = Sandbox::started();
    let start = |_| {
        let started =
            tau.shell_json("start --mode hands-free --background -- 'trap \"\" HUP TERM; echo up; exec sleep 600'");
        tau.shell_shows(&text(&started["sessionId"]), "up");
        started["pid"].as_u64().unwrap() as u32
    };
    let pids = Vec::from_iter((0..8).map(start));
    tau.ht("shell dismiss --all");
    assert!(std::fs::read_dir(format!("/proc/{}/task", tau.service_pid("shell"))).unwrap().count() < pids.len());
    pids.into_iter().for_each(process::wait_for_end);
}
