//! Triggers on streams, polls and files.

use crate::support::*;

fn start(tau: &Sandbox, command: impl Into<Value>, monitor: Value) -> String {
    let start = json!({"action": "start", "mode": "monitor", "command": command.into(), "monitor": monitor});
    text(&tau.shell_tool(start).json()["sessionId"])
}

fn events(tau: &Sandbox, arguments: &str, member: &str) -> Vec<String> {
    column(&tau.shell_json(&format!("monitor-events {arguments}"))["events"], member)
}

#[test]
fn matches_are_found_at_the_first_and_last_byte_across_reads_and_colours() {
    let tau = Sandbox::started();
    let threshold = json!({"captureGroup": 1, "op": "gte", "value": 10});
    let triggers = json!([
        {"id": "fail", "kind": "literal", "pattern": "FAIL", "threshold": null},
        {"id": "ask", "kind": "regex", "pattern": "/^go\\? /i"},
        {"id": "price", "kind": "numeric", "pattern": "/price=([\\d.]+)/", "threshold": threshold},
    ]);
    let script = r"stty -echo; printf 'FAIL 1\nFAIL 1\nGo? \033[31mFA'; read x; printf '\033[1mIL\033[m 2\nprice=9.5\nprice=10'; exit 4";
    let id = start(&tau, script, json!({"triggers": triggers}));
    until_eq(|| events(&tau, &id, "triggerId"), ["fail", "ask"]);
    tau.ht(&format!("shell send {id} --submit"));
    let end = tau.shell_end(&id);
    assert_eq!((&end["completionReason"], &end["exitCode"]), (&json!("script-failed"), &json!(4)));
    assert_eq!(events(&tau, &id, "lineOrDiff"), ["FAIL 1", "Go? FA", "Go? FAIL 2", "price=10"]);
    for (options, expected) in
        [("--trigger fail", ["1", "3"]), ("--since 2", ["3", "4"]), ("--limit 2 --offset 1", ["2", "3"])]
    {
        assert_eq!(events(&tau, &format!("{id} {options}"), "eventId"), expected);
    }
    assert_eq!(tau.shell_json(&format!("monitor-status {id}"))["triggerIds"], json!(["fail", "ask", "price"]));
}

#[test]
fn a_flood_of_matches_is_one_short_notice_and_limits_stop_it() {
    let tau = Sandbox::started();
    let id = tau.ht("shell start --regex '\\d' -- 'seq 20000; read x; echo 0; cat'");
    until_eq(|| tau.shell_json(&format!("monitor-status {id}"))["eventCount"].take(), 20_000);
    let notices = tau.call("shell.wait", json!({}));
    assert_eq!(column(&notices, "kind"), ["monitor-event"]);
    assert!(text(&notices[0]["text"]).len() < 500 && notices[0]["details"]["newEvents"] == 20_000, "{notices}");
    assert_eq!(events(&tau, &format!("{id} --limit 999"), "eventId").len(), 200);
    tau.ht(&format!("shell send {id} --submit"));
    assert_eq!(tau.call("shell.wait", json!({}))[0]["details"]["newEvents"], 1);
    let kept = events(&tau, &format!("{id} --limit 999"), "lineOrDiff");
    tau.crash();
    assert_eq!(events(&tau, &format!("{id} --limit 999"), "lineOrDiff"), kept);

    let id = tau.ht("shell start --regex '\\d' --max-events 3 -- 'seq 100; cat'");
    let end = tau.shell_end(&id);
    assert_eq!((&end["completionReason"], &end["eventCount"]), (&json!("stopped"), &json!(3)));
    process::wait_for_end(end["pid"].as_u64().unwrap() as u32);
    let end = tau.shell_end(&tau.ht("shell start --regex '\\d' --cooldown-ms 600000 -- seq 100"));
    assert_eq!((&end["completionReason"], &end["eventCount"]), (&json!("stream-ended"), &json!(1)));
}

#[test]
fn a_detector_refuses_or_rewrites_and_a_broken_one_hides_nothing() {
    let tau = Sandbox::started();
    let cases = r#"*n1*) echo false;; *n2*) echo '{"emit":true,"lineOrDiff":"new"}';; *n3*) exit 1;; *n4*) echo '{"emit":false}';;"#;
    tau.script("judge", &format!("case $(grep -o '\"lineOrDiff\":\"n.') in {cases} esac"));
    let id = tau.ht("shell start --literal n --detector judge -- seq -f n%g 5");
    assert_eq!(tau.shell_end(&id)["completionReason"], "stream-ended");
    assert_eq!(events(&tau, &id, "lineOrDiff"), ["new", "n3", "n5"]);
    let triggers = json!([{"id": "t", "kind": "literal", "pattern": "n"}]);
    let id = start(
        &tau,
        "echo n",
        json!({"triggers": triggers, "detector": {"detectorCommand": "sleep 600", "timeoutMs": 50}}),
    );
    assert!(tau.ht(&format!("shell wait {id}")).contains("the detector did not end within 50 ms"));
}

#[test]
fn a_poll_matches_new_lines_each_time_they_come_back() {
    let tau = Sandbox::started();
    tau.script(
        "probe",
        r"echo >> runs; echo 'old down'; [ $(($(wc -l < runs) % 2)) = 1 ] || printf '\033[31mdo\033[mwn\n'; false",
    );
    let id = tau.ht("shell start --literal down --poll 250 --max-events 2 -- probe");
    tau.shell_end(&id);
    assert_eq!(events(&tau, &id, "lineOrDiff"), ["down", "down"]);
    let id = tau.ht("shell start --literal x --poll 250 -- no-such-program");
    assert_eq!(tau.shell_end(&id)["completionReason"], "script-failed");
    tau.run("ht shell start --literal x --poll 249 -- true").fails_with("at least 250");
}

#[test]
fn files_are_watched_in_a_tree_and_through_an_editors_rename() {
    let tau = Sandbox::started();
    tau.write("up/deep/one.txt", "");
    let files = json!({"path": "./up", "recursive": true, "events": ["rename"]});
    let triggers = json!([{"id": "pdf", "kind": "regex", "pattern": "/\\.pdf$/i"}]);
    let tree = start(&tau, Value::Null, json!({"strategy": "file-watch", "fileWatch": files, "triggers": triggers}));
    let file = tau.ht("shell start --watch up/deep/one.txt --regex .");
    tau.sh("cd up/deep; echo x > a.PDF; echo x > new; mv new one.txt").ok();
    for (id, line) in [(&tree, "rename deep/a.PDF"), (&file, "rename one.txt")] {
        assert_eq!(tau.shell_notices(id)[0]["details"]["events"][0]["lineOrDiff"], line);
    }
    tau.sh("mkdir -p away/far; echo x > away/far/b.pdf; mv away up").ok();
    until(
        || tau.shell_tool(json!({"action": "monitor_events", "sessionId": tree})).ok(),
        |events| events.contains("away/far/b.pdf"),
    );
    assert_eq!(tau.shell_json(&format!("kill {tree}"))["completionReason"], "stopped");
    std::fs::remove_dir_all(tau.path("up")).unwrap();
    assert_eq!(tau.shell_end(&file)["completionReason"], "script-failed");
    tau.run("ht shell start --watch up --regex .").fails_with("there is no");
}
