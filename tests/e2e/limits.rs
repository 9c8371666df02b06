//! The limits of docs/limits.md that refuse: what just fits is taken, and one more is told the limit.

use crate::support::*;

fn letters(count: usize) -> String {
    "x".repeat(count)
}

fn entries(count: usize) -> Value {
    (0..count).map(|id| json!({"id": id.to_string()})).collect()
}

/// The error of a call, if it has one at once. A call that waits is left waiting.
fn refusal(wire: &mut Connection, method: &str, params: Value) -> Option<String> {
    wire.request(1, method, params);
    wire.request(2, "system.ping", json!({}));
    let replies = std::iter::repeat_with(|| wire.receive()).take_while(|reply| reply["id"] != 2);
    replies.filter_map(|reply| reply["error"]["message"].as_str().map(str::to_owned)).last()
}

/// A method, its limit, how an error names that, and params of some size.
type Case = (&'static str, usize, &'static str, fn(usize) -> Value);

#[test]
fn texts_and_lists_are_taken_up_to_their_limits() {
    let cases: &[Case] = &[
        ("workspace.rename", 1024, "1024 bytes", |n| json!({"workspace_id": "ws:1", "name": letters(n)})),
        ("surface.rename", 1024, "1024 bytes", |n| json!({"name": letters(n)})),
        ("surface.note", 1024, "1024 bytes", |n| json!({"text": letters(n)})),
        ("surface.resize", 2000, "2000x2000", |n| json!({"surface_id": "surface:2", "cols": n, "rows": 1})),
        ("history.search", 4096, "4096 bytes", |n| json!({"text": letters(n)})),
        ("surface.wait", 4096, "4096 bytes", |n| json!({"text": letters(n)})),
        ("surface.wait", 4096, "4096 bytes", |n| json!({"regex": letters(n)})),
        ("sidebar.set_status", 1024, "1024 bytes", |n| json!({"key": letters(n), "value": ""})),
        ("sidebar.set_status", 16 << 10, "16384 bytes", |n| json!({"key": "k", "value": letters(n)})),
        ("sidebar.set_progress", 1024, "1024 bytes", |n| json!({"value": 1, "label": letters(n)})),
        ("sidebar.log", 16 << 10, "16384 bytes", |n| json!({"message": letters(n)})),
        ("notification.create", 16 << 10, "16384 bytes", |n| json!({"body": letters(n)})),
        ("plan.set", 200, "200", |n| json!({"steps": entries(n)})),
        ("widget.set", 500, "500", |n| json!({"id": "w", "rows": entries(n)})),
        ("widget.set", 16, "16", |n| json!({"id": "w", "actions": entries(n)})),
        ("agent.ask_user", 4096, "4096 bytes", |n| json!({"kind": "text", "title": letters(n)})),
        ("agent.ask_user", 256 << 10, "256 KiB", |n| json!({"kind": "text", "title": "t", "body": letters(n)})),
        ("agent.ask_user", 100, "100 choices", |n| json!({"kind": "choice", "title": "t", "choices": entries(n)})),
        ("agent.report", 4096, "4096 bytes", |n| json!({"pills": [letters(n - 1)]})),
        ("agent.report", 64 << 10, "64 KiB", |n| json!({"resume": [letters(n - 1)]})),
        ("surface.run", 64 << 10, "64 KiB", |n| json!({"surface_id": "surface:2", "command": letters(n)})),
    ];
    let tau = Sandbox::started();
    tau.spawn("--background", "exec cat");
    for &(method, limit, named, params) in cases {
        let fitting = refusal(&mut tau.connect(), method, params(limit));
        assert!(!fitting.as_ref().is_some_and(|error| error.contains(named)), "{method}: {fitting:?}");
        let over = refusal(&mut tau.connect(), method, params(limit + 1));
        assert!(over.as_ref().is_some_and(|error| error.contains(named)), "{method}: {over:?}");
    }
}

#[test]
fn things_that_pile_up_stop_at_their_limits() {
    let cases: &[Case] = &[
        ("widget.set", 256, "256", |n| json!({"id": n.to_string()})),
        ("surface.wait", 256, "256", |_| json!({"exit": true})),
        ("agent.ask_user", 256, "256", |_| json!({"kind": "yesno", "title": "t"})),
    ];
    let tau = Sandbox::started();
    for &(method, limit, named, params) in cases {
        let mut wire = tau.connect();
        (0..limit).for_each(|n| assert_eq!(refusal(&mut wire, method, params(n)), None, "{method} {n}"));
        assert!(refusal(&mut wire, method, params(limit)).unwrap().contains(named), "{method}");
    }
    let mut subscribers = [(); 33].map(|()| tau.connect());
    let refusals = subscribers.iter_mut().map(|wire| refusal(wire, "surface.subscribe_output", json!({})));
    assert_eq!(
        refusals.enumerate().find(|(_, error)| error.as_ref().is_some_and(|it| it.contains("32"))).unwrap().0,
        32
    );
}

#[test]
fn a_batch_is_bounded_in_requests_and_in_answers() {
    let tau = Sandbox::started();
    let batch =
        |method: &str, count| json!(vec![json!({"jsonrpc": "2.0", "id": 1, "method": method}); count]).to_string();
    let mut wire = tau.connect();
    assert_eq!(wire.exchange(batch("system.ping", 1000)).as_array().unwrap().len(), 1000);
    assert!(text(&wire.exchange(batch("system.ping", 1001))["error"]["message"]).contains("1000"));

    (0..64).for_each(|_| drop(wire.call("notification.create", json!({"body": letters(16 << 10)}))));
    wire.write(batch("notification.list", 1000) + "\n");
    let answers = wire.line();
    assert!(answers.len() < 18 << 20 && answers[answers.len() - 200..].contains("limit of 16 MiB"));
}

#[test]
fn slips_in_what_is_posted_are_named_and_nothing_is_posted() {
    let tau = Sandbox::started();
    for (line, cause) in [
        (r#"widget set w '{"titel": "CI"}'"#, "`titel`; did you mean `title`"),
        (r#"widget set w '{"rows": [{"title": "a", "status": "done"}]}'"#, "`status`"),
        (r#"widget set w '{"rows": [["a"]]}'"#, "must be an object"),
        (r#"widget set w '{"title": 3}'"#, "title: invalid type"),
        ("log done --level eror", "info, success, warn or error"),
        ("log ' '", "empty"),
        ("notify", "a title or a body"),
        ("notify --title one two three", "\"three\" is left over"),
    ] {
        tau.run(&format!("ht {line}")).fails_with(cause);
    }
    let sidebar = tau.get("sidebar.get");
    let card = &sidebar["workspaces"][0];
    assert_eq!([&sidebar["notifications"], &card["widgets"], &card["log"]], [&json!([]); 3]);
    tau.ht(r#"widget set w '{"workspace": "ws:1", "under_pane": false, "title": null, "rows": [{"surface": "surface:1"}]}'"#);
}

#[test]
fn half_an_emoji_in_a_request_costs_only_itself() {
    let tau = Sandbox::started();
    tau.connect().exchange(r#"{"method":"notification.create","params":{"title":"\ud83d\ude00 \\ud83d \ud83d"}}"#);
    assert_eq!(column(&tau.get("notification.list"), "title"), ["😀 \\ud83d \u{fffd}"]);
}
