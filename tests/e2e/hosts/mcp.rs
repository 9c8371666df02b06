//! `ht mcp`, as a client sees it.

use std::process::Child;

use super::*;

pub struct Client {
    child: Child,
    wire: Connection,
    instructions: String,
}

impl Client {
    pub fn start(tau: &Sandbox, command: &str) -> Self {
        let (wire, child) = Connection::to_command(tau.command(command));
        let mut client = Self { child, wire, instructions: String::new() };
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
        client.instructions = text(&client.ask("initialize", hello)["result"]["instructions"]);
        client.send(json!({"method": "notifications/initialized"}));
        client
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.wire.write(format!("{message}\n"));
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"id": 0, "method": method, "params": params}));
        std::iter::repeat_with(|| self.wire.receive()).find(|reply| reply["id"] == 0).unwrap()
    }

    pub fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({"name": name, "arguments": arguments}))
    }

    fn tools(&mut self) -> Vec<String> {
        column(&self.ask("tools/list", json!({}))["result"]["tools"], "name")
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

const IN_PANE: &str = "env HT_SURFACE=surface:1 ht mcp";

#[test]
fn it_serves_the_tools_that_pi_gets() {
    let tau = Sandbox::new();
    tau.write(".config/tau/config.toml", "[bridge.tools]\nplan = false\n");
    tau.start();
    let manifest: Value =
        serde_json::from_str(tau.sh("HT_SURFACE=surface:1 ht bridge </dev/null").ok().lines().next().unwrap()).unwrap();
    let mut client = Client::start(&tau, IN_PANE);
    let tools = client.tools();
    assert_eq!(tools, column(&manifest["tools"], "name"));
    assert!(tools.contains(&"ht_notify".into()) && !tools.contains(&"ht_plan_set".into()), "{tools:?}");
    assert!(client.instructions.contains("surface:1") && !client.instructions.contains("ht_plan_set"));

    assert!(client.instructions.len() <= 2048 && client.instructions.contains("If one is refused"));

    assert_eq!(client.call("ht_notify", json!({"title": "Built"}))["result"]["isError"], false);
    assert_eq!(column(&tau.get("sidebar.get")["notifications"], "title"), ["Built"]);
    let wrong = client.call("ht_notify", json!({"titel": "x"}))["result"].take();
    assert!(wrong["isError"] == true && text(&wrong["content"][0]["text"]).contains("titel"), "{wrong}");
    assert_eq!(client.call("ht_plan_set", json!({}))["error"]["code"], -32602);
    assert_eq!(client.ask("tools/list", json!({"cursor": "2"}))["error"]["code"], -32602);

    assert_eq!(Client::start(&tau, "ht mcp").tools(), [""; 0]);
}

#[test]
fn a_waiting_call_holds_up_no_other_and_is_withdrawn_by_cancelling_or_leaving() {
    let tau = Sandbox::started();
    tau.mkdir("build");
    let mut client = Client::start(&tau, IN_PANE);
    let risky = json!({"name": "ht_run_in_split", "arguments": {"command": "rm -rf build"}});
    client.send(json!({"id": 7, "method": "tools/call", "params": risky}));
    assert_eq!(tau.wait_for_questions(1)[0]["body"], "rm -rf build");
    assert_eq!(client.call("ht_notify", json!({"title": "Meanwhile"}))["result"]["isError"], false);
    client.send(json!({"method": "notifications/cancelled", "params": {"requestId": 7}}));
    tau.wait_for_questions(0);

    client.send(json!({"id": 8, "method": "tools/call", "params": risky}));
    tau.wait_for_questions(1);
    client.wire.finish_writing();
    tau.wait_for_questions(0);
    assert!(client.child.wait().unwrap().success());
    assert!(tau.home.join("build").exists() && tau.surfaces().len() == 1);
}

#[test]
fn a_request_that_rust_cannot_read_is_still_answered() {
    let tau = Sandbox::started();
    let mut client = Client::start(&tau, IN_PANE);
    let mut notify = |title: &[u8]| {
        let start =
            br#"{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"ht_notify","arguments":{"title":"#;
        client.wire.write([start, title, b"}}}\n"].concat());
        client.wire.line()
    };
    notify(br#""cut \ud83d""#);
    notify(b"\"caf\xe9\"");
    assert_eq!(column(&tau.get("notification.list"), "title"), ["cut \u{fffd}", "caf\u{fffd}"]);
    assert!(notify(&[b"0", &b" ".repeat(16 << 20)[..]].concat()).contains("limit of 16 MiB"));
    assert!(notify(b"1e999").contains("number out of range"));
    assert!(notify(&[[b'['; 200], [b']'; 200]].concat()).contains("recursion limit"));
}

#[test]
fn a_client_drives_a_shell_and_waits_for_its_news() {
    let tau = Sandbox::started();
    let mut client = Client::start(&tau, IN_PANE);
    let said = |reply: Value| text(&reply["result"]["content"][0]["text"]);
    let mut shell = |arguments: Value| said(client.call("interactive_shell", arguments));
    let command = "stty -echo; echo ready; read line; echo got $line; exit 3";
    let started = shell(json!({"action": "start", "name": "it", "command": command, "mode": "dispatch", "cwd": null}));
    assert!(started.ends_with("Use the action wait to hear its news."), "{started}");
    until(|| tau.ht("shell query it"), |output| output == "ready");
    assert!(shell(json!({"sessionId": "it"})).ends_with("\n\nready"));
    assert!(shell(json!({"action": "wait", "sessionId": "it", "timeout": 1})).contains("is still running"));
    assert!(shell(json!({"action": "send", "sessionId": "it", "inputKeys": ["nope"]})).contains("nothing was sent"));

    let wait = json!({"name": "interactive_shell", "arguments": {"action": "wait", "sessionId": "it"}});
    client.send(json!({"id": 7, "method": "tools/call", "params": wait}));
    until(|| column(&tau.get("service.list"), "calls"), |calls| calls.contains(&"1".into()));
    tau.ht("shell send it x --submit");
    let end = said(client.wire.receive());
    assert_eq!(end, "Session it has exited with status 3.\n\nready\ngot x");
    let refused = client.call("interactive_shell", json!({"action": "kill", "sessionId": "other"}));
    assert_eq!(refused["result"]["isError"], true);
}
