//! The socket's two dialects, and requests that are wrong.

use crate::support::*;

const PING: &str = r#"{"jsonrpc":"2.0","id":7,"method":"system.ping"}"#;

#[test]
fn each_request_is_answered_in_its_own_dialect() {
    let tau = Sandbox::started();
    let mut wire = tau.connect();
    assert_eq!(wire.exchange(PING), json!({"jsonrpc": "2.0", "id": 7, "result": "PONG"}));
    assert_eq!(
        wire.exchange(r#"{"id":"1","method":"system.ping","__token":"x"}"#),
        json!({"id": "1", "result": "PONG"})
    );
    assert_eq!(wire.exchange(r#"{"method":"system.ping"}"#)["id"], 0);
    assert!(wire.exchange(r#"{"id":1,"method":"no.such"}"#)["error"].as_str().unwrap().contains("no.such"));
    assert_eq!(wire.error("no.such", json!({}))["code"], -32601);

    tau.ht("rename-workspace 日本");
    wire.write("{\"id\":1,\"method\":\"workspace.list\"}\n");
    assert!(wire.line().contains(r"\u65e5\u672c"));
}

#[test]
fn notifications_are_run_and_never_answered() {
    let tau = Sandbox::started();
    let mut wire = tau.connect();
    wire.write("{\"jsonrpc\":\"2.0\",\"method\":\"workspace.rename\",\"params\":{\"title\":\"quiet\"}}\n\r\n");
    wire.write("{\"jsonrpc\":\"2.0\",\"method\":\"no.such\"}\n[{\"jsonrpc\":\"2.0\",\"method\":\"system.ping\"}]\n");
    assert_eq!(wire.call("workspace.current", json!({}))["name"], "quiet");
}

#[test]
fn a_batch_is_answered_as_one_even_if_a_member_waits() {
    let tau = Sandbox::started();
    let (program, mut wire) = (tau.hidden_puppet(), tau.connect());
    let wait =
        json!({"jsonrpc": "2.0", "id": 8, "method": "surface.wait", "params": {"surface": program.id, "text": "go"}});
    wire.write(format!("[{wait},{PING},3]\n"));
    assert_eq!(wire.call("system.ping", json!({})), "PONG");
    program.print("go\r\n");
    let mut ids = column(&wire.receive(), "id");
    ids.sort();
    assert_eq!(ids, ["7", "8", "null"]);
}

#[test]
fn requests_start_in_order_however_they_are_cut() {
    let tau = Sandbox::started();
    let (program, mut wire) = (tau.hidden_puppet(), tau.connect());
    let words = numbered("é", 500);
    let request = |word| {
        format!(
            "{}\n",
            json!({"id": word, "method": "surface.send_text", "params": {"surface": program.id, "text": word}})
        )
    };
    let requests: String = words.iter().map(request).collect();
    let (slow, fast) = requests.as_bytes().split_at(300);
    slow.chunks(1).chain([fast]).for_each(|piece| wire.write(piece));
    wire.finish_writing();
    words.iter().for_each(|word| assert_eq!(wire.receive()["id"], *word));
    assert_eq!(wire.line(), "");
    program.reads(&words.concat());
}

#[test]
fn a_caller_that_leaves_at_once_is_still_obeyed() {
    let tau = Sandbox::started();
    tau.connect().write(r#"{"method":"workspace.rename","params":{"name":"no newline"}}"#);
    until_eq(|| tau.get("workspace.current")["name"].clone(), "no newline");
}

#[test]
fn malformed_requests_are_named_and_the_connection_goes_on() {
    let tau = Sandbox::started();
    let mut wire = tau.connect();
    let nested = format!(r#"{{"jsonrpc":"2.0","id":1,"method":"surface.focus","params":{}"#, "[".repeat(100_000));
    let cases: [(&[u8], i32, &str); 8] = [
        (br#"{"jsonrpc":"2.0","id":1,"#, -32700, "JSON"),
        (b"{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"\xff\"}", -32700, "JSON"),
        (nested.as_bytes(), -32700, "JSON"),
        (b"[]", -32600, "empty"),
        (br#"{"jsonrpc":"2.0","id":1}"#, -32600, "method"),
        (br#"{"jsonrpc":"2.0","id":1,"method":"surface.focus"}"#, -32602, "surface_id"),
        (br#"{"jsonrpc":"2.0","id":1,"method":"surface.split","params":{"direction":"sideways"}}"#, -32602, "sideways"),
        (br#"{"jsonrpc":"2.0","id":1,"method":"surface.read_text","params":{"lines":-1}}"#, -32602, "lines"),
    ];
    for (line, code, cause) in cases {
        let error = &wire.exchange(line)["error"];
        assert!(error["code"] == code && text(&error["message"]).contains(cause), "{error}");
    }
    assert!(wire.exchange("hello")["error"].is_string());
    assert_eq!(wire.call("surface.list", json!({})).as_array().unwrap().len(), 1);
}

#[test]
fn params_that_make_no_sense_are_refused_and_change_nothing() {
    let tau = Sandbox::started();
    let (shell, hidden) = (tau.focused().ready(), tau.hidden_puppet());
    let before = (tau.surfaces(), tau.get("pane.list"), hidden.size());
    let cases = [
        ("surface.split", json!({"ratio": 1.5}), "ratio"),
        ("surface.split", json!({"cwd": "relative"}), "relative"),
        ("surface.split", json!({"surface": hidden.id}), "background"),
        ("surface.spawn", json!({"argv": []}), "no program"),
        ("surface.spawn", json!({"argv": ["echo", "a\0b"]}), "nul"),
        ("surface.spawn", json!({"argv": ["cat"], "placement": "background", "size": {"cols": 0, "rows": 5}}), "0x5"),
        ("surface.resize", json!({"surface": hidden.id, "cols": 65535, "rows": 65535}), "2000x2000"),
        ("surface.resize", json!({"surface": hidden.id, "cols": 0, "rows": 0}), "0x0"),
        ("surface.resize", json!({"surface": shell.id, "cols": 10, "rows": 10}), "background"),
        ("surface.swap", json!({"other": hidden.id}), "background"),
        ("surface.send_text", json!({}), "text"),
        ("surface.send_text", json!({"base64": "!"}), "base64"),
        ("surface.send_key", json!({}), "key"),
        ("surface.wait", json!({}), "exit"),
        ("surface.wait", json!({"exit": true, "text": "x"}), "one"),
        ("surface.wait", json!({"regex": "("}), "regex"),
        ("client.attach", json!({"version": env!("CARGO_PKG_VERSION")}), "terminal"),
    ];
    for (method, params, cause) in cases {
        let error = tau.connect().error(method, params.clone());
        assert!(error["code"] != -32603 && text(&error["message"]).contains(cause), "{method} {params}: {error}");
    }
    assert_eq!((tau.surfaces(), tau.get("pane.list"), hidden.size()), before);
}

#[test]
fn an_oversized_request_is_refused_before_it_ends_and_is_not_held() {
    let tau = Sandbox::started();
    let (mut wire, megabyte) = (tau.connect(), "x".repeat(1 << 20));
    let memory = process::megabytes(tau.server_pid());
    wire.write(format!(r#"{{"jsonrpc":"2.0","id":1,"method":"system.ping","padding":"{megabyte}"#));
    assert_eq!(wire.receive()["error"]["code"], -32007);
    (0..64).for_each(|_| wire.write(&megabyte));
    assert!(process::megabytes(tau.server_pid()) < memory + 16);
    assert_eq!(wire.exchange(format!("\"}}\n{PING}"))["result"], "PONG");
}

#[test]
fn a_caller_that_reads_no_answers_holds_up_nobody() {
    let tau = Sandbox::started();
    let pane = tau.spawn("--background --keep", "seq 100000 120000");
    pane.ht("wait --exit");
    let (memory, mut greedy) = (process::megabytes(tau.server_pid()), tau.connect());
    let read = json!({"method": "surface.read_text", "params": {"surface": pane.id, "scrollback": true}});
    greedy.write(format!("{read}\n").repeat(300));
    let silent: Vec<Connection> = (0..100).map(|_| tau.connect()).collect();
    (0..100).for_each(|_| assert_eq!(tau.get("system.ping"), "PONG"));
    assert!(process::megabytes(tau.server_pid()) < memory + 16);
    (0..20).for_each(|_| assert!(greedy.line().contains("120000")));
    drop(silent);
}

#[test]
fn connections_leave_no_descriptor_behind() {
    let tau = Sandbox::started();
    let (shell, server) = (tau.focused().ready(), tau.server_pid());
    let open = process::descriptors(server).len();
    for _ in 0..20 {
        tau.connect().begin(1, "surface.wait", json!({"surface": shell.id, "text": "never"}));
        drop(tau.events());
        tau.connect().write("{\"half\":");
    }
    until(|| process::descriptors(server), |now| now.len() <= open);
}

#[test]
fn every_listed_method_is_served() {
    let tau = Sandbox::started();
    let methods = tau.get("system.capabilities")["methods"].take();
    assert!(methods.as_array().unwrap().len() > 30);
    for method in methods.as_array().unwrap() {
        // Params of the wrong type show that the method is there without running it.
        assert_eq!(tau.connect().error(&text(method), json!("wrong"))["code"], -32602, "{method}");
    }
}
