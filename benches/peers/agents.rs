//! An agent's tools, through `ht mcp` and through the `ht bridge` that pi's extension talks to.

use std::time::Instant;

use serde_json::{Value, json};

use crate::connection::Connection;
use crate::figures::{Figures, timed};
use crate::session::Session;

struct Way {
    name: &'static str,
    command: &'static str,
    greet: fn(&mut Connection) -> Value,
    call: fn(&mut Connection, &str, Value) -> Value,
}

const MCP: Way = Way {
    name: "MCP",
    command: "ht mcp",
    greet: |server| {
        let client = json!({"name": "bench", "version": "1"});
        server.call("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}))
    },
    call: |server, tool, arguments| server.call("tools/call", json!({"name": tool, "arguments": arguments})),
};

const PI: Way = Way { name: "pi's bridge", command: "ht bridge", greet: Connection::receive, call: call_as_pi };

fn call_as_pi(bridge: &mut Connection, tool: &str, arguments: Value) -> Value {
    bridge.send(&json!({"kind": "request", "id": 1, "target": "tool", "index": tool, "data": arguments}));
    loop {
        let mut message = bridge.receive();
        if message["kind"] == "result" {
            assert!(message["error"].is_null(), "{tool}: {message}");
            return message["value"].take();
        }
        if message["kind"] == "call" && message["id"].is_number() {
            bridge.send(&json!({"kind": "result", "id": message["id"], "value": null}));
        }
    }
}

pub fn measure(figures: &mut Figures, session: &Session) {
    for way in [MCP, PI] {
        let start = || {
            let (mut connection, server) = Connection::to_command(session, way.command);
            (way.greet)(&mut connection);
            (connection, server)
        };
        figures.median(&format!("{}: start", way.name), |_| {
            let began = Instant::now();
            let ((connection, mut server), time) = (start(), began.elapsed());
            drop(connection);
            server.wait().unwrap();
            time
        });
        let (mut connection, mut server) = start();
        tools(figures, way.name, |tool, arguments| (way.call)(&mut connection, tool, arguments));
        drop(connection);
        server.wait().unwrap();
    }
}

fn tools(figures: &mut Figures, way: &str, mut call: impl FnMut(&str, Value) -> Value) {
    let started = call("ht_run_in_split", json!({"command": "tail -n 50 log; cat"})).to_string();
    let id = started.split(['"', ' ', '.', ',']).find(|word| word.starts_with("surface:")).unwrap();
    let calls = [
        ("ht_pane_read", json!({"surfaceId": id})),
        ("ht_pane_send", json!({"surfaceId": id, "text": "word"})),
        ("ht_notify", json!({"title": "done"})),
        ("ht_screenshot", json!({})),
    ];
    for (tool, arguments) in calls {
        figures.median(&format!("{way}: `{tool}`"), |_| timed(|| drop(call(tool, arguments.clone()))));
    }
    call("ht_pane_close", json!({"surfaceId": id}));
}
