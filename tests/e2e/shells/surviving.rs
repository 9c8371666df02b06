//! What outlives a kill of the server, the service or the bridge.

use crate::support::*;

fn lines(tau: &Sandbox, id: &str) -> Vec<String> {
    column(&tau.shell_json(&format!("monitor-events {id}"))["events"], "lineOrDiff")
}

#[test]
fn sessions_events_and_notices_outlive_the_server_and_the_service() {
    let tau = Sandbox::started();
    tau.ht("shell start --name it --mode hands-free -- 'read line; echo got $line'");
    tau.ht("shell start --name over --literal last -- echo last");
    let triggers = json!([{"id": "t", "kind": "literal", "pattern": "hit"}]);
    let monitor = json!({"triggers": triggers, "throttle": {"dedupeExactLine": false}});
    let start =
        json!({"action": "start", "name": "log", "command": "cat >/dev/null", "mode": "monitor", "monitor": monitor});
    let log = tau.pane(text(&tau.shell_tool(start).json()["surfaceId"]));
    log.enter("hit 1");
    assert!(tau.ht("shell wait log").ends_with("#1 [t] hit 1"));
    log.enter("hit 2");
    until_eq(|| lines(&tau, "log"), ["hit 1", "hit 2"]);
    until_eq(|| tau.shell_json("monitor-status over")["status"].take(), "stream-ended");

    // The next server has no service until this one has gone, and the pane prints meanwhile.
    let service = tau.service_pid("shell");
    process::freeze(service);
    tau.crash();
    log.enter("hit 3");
    log.wait_for("hit 3");
    process::kill(service);
    until_eq(|| lines(&tau, "log"), ["hit 1", "hit 2", "hit 3"]);
    tau.ht("services stop shell");
    until_eq(|| column(&tau.get("service.list"), "state").iter().all(|state| state == "stopped"), true);
    log.enter("hit 4");
    tau.upgrade();
    until_eq(|| lines(&tau, "log"), ["hit 1", "hit 2", "hit 3", "hit 4"]);
    assert_eq!(column(&tau.shell_notices("log")[0]["details"]["events"], "eventId"), ["2", "3", "4"]);
    assert_eq!(column(&tau.shell_notices("over").into(), "kind"), ["monitor-event", "monitor-lifecycle"]);

    let waiting = tau.launch("ht shell wait it --end");
    until(|| column(&tau.get("service.list"), "calls"), |calls| calls.contains(&"1".into()));
    tau.crash();
    tau.ht("shell send it x --submit");
    assert!(waiting.finish().ok().ends_with("x\ngot x"));
    tau.ht("shell dismiss --all");
    tau.crash();
    assert_eq!((tau.shell_ids().len(), tau.surfaces().len()), (0, 1));
    assert_eq!(tau.connect().error("service.kept", json!({}))["code"], -32005);
}

#[test]
fn polls_and_detectors_go_on_with_an_environment_that_is_never_on_disk() {
    let tau = Sandbox::started();
    tau.script("probe", "echo >> runs; seq 100000; sed \"s/$/ $WORD/\" health");
    tau.script("judge", "echo >> judged; until [ -e go ]; do sleep 0.05; done; [ -n \"$WORD\" ] || echo false");
    tau.write("health", "down old\n");
    tau.run("env WORD=sesame ht shell start --name poll --literal down --poll 250 -- probe").ok();
    tau.run("env WORD=sesame ht shell start --name log --regex 'n[0-9]' --detector judge -- 'seq -f n%g 2; cat'").ok();
    until(|| (tau.read("runs").len(), tau.read("judged").len()), |&(runs, judged)| runs > 1 && judged > 0);
    assert_eq!(tau.shell_ids(), ["poll", "log"]);

    let service = tau.service_pid("shell");
    process::freeze(service);
    tau.write("health", "down old\ndown new\n");
    tau.crash();
    process::kill(service);
    tau.write("go", "");
    until_eq(|| lines(&tau, "poll"), ["down new sesame"]);
    until_eq(|| lines(&tau, "log"), ["n1", "n2"]);
    assert_eq!(tau.sh(&format!("grep -r sesame {}", tau.state_dir().display())).status, Some(1));

    tau.stop();
    tau.start();
    assert!(tau.ht("shell wait poll").contains("tau was restarted"));
}

/// Stands in for an idle pi whose session has the notices `had`. The bridge is killed as it sends the first other one.
fn first_message(tau: &Sandbox, had: &[&Value], request: Option<Value>) -> Value {
    let (mut pi, mut bridge) = Connection::to_command(tau.command("env HT_SURFACE=surface:1 ht bridge"));
    let session = json!({"ctx.cwd": tau.home, "ctx.sessionManager.getSessionId()": "s"});
    let start = json!({"kind": "event", "name": "session_start", "data": session});
    [start].into_iter().chain(request).for_each(|line| pi.write(format!("{line}\n")));
    let message = loop {
        let mut line = pi.receive();
        let value = match line["call"]["path"].as_str() {
            Some("pi.sendMessage") => break line["call"]["args"][0].take(),
            Some("ctx.hasUI" | "ctx.isIdle()") => json!(true),
            Some(_) if line.to_string().contains("noticeId") => {
                had.iter().map(|it| json!([it["details"]["noticeId"]])).collect()
            }
            Some(_) => json!([]),
            None => continue,
        };
        if line["id"].is_u64() {
            pi.write(format!("{}\n", json!({"kind": "result", "id": line["id"], "value": value})));
        }
    };
    bridge.kill().unwrap();
    bridge.wait().unwrap();
    message
}

#[test]
fn a_notice_is_neither_lost_nor_doubled_when_the_bridge_dies_delivering_it() {
    let tau = Sandbox::started();
    let monitor = json!({"triggers": [{"id": "t", "literal": "hit"}]});
    let start = json!({"name": "it", "command": "echo hit; cat", "mode": "monitor", "monitor": monitor});
    let request = json!({"kind": "request", "id": 1, "target": "tool", "index": "interactive_shell", "data": start});
    let first = first_message(&tau, &[], Some(request));
    assert_eq!(first["content"], "Monitor it has fired:\n#1 [t] hit");
    assert_eq!(first_message(&tau, &[], None), first);
    tau.ht("shell kill it");
    assert_eq!(first_message(&tau, &[&first], None)["customType"], "interactive-shell-monitor-lifecycle");
}
