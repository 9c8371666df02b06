//! What τ-mux's own `ht` and ht-bridge send, with a new connection for each call, and what they expect back.

use crate::sidebar::card;
use crate::support::*;

/// Neither sends `jsonrpc`. `ht` has the id `"1"` and ht-bridge `1`, and later releases add a token.
fn exchange(tau: &Sandbox, id: Value, method: &str, params: Value) -> Value {
    let reply =
        tau.connect().exchange(json!({"id": id, "method": method, "params": params, "__token": "t"}).to_string());
    assert_eq!(reply["id"], id);
    reply
}

fn result(reply: Value) -> Value {
    assert!(reply.get("error").is_none(), "{reply}");
    reply["result"].clone()
}

fn has_members(object: &Value, members: &str) {
    for member in members.split(' ') {
        assert!(object.get(member).is_some(), "no {member} in {object}");
    }
}

#[test]
fn a_turn_of_ht_bridge() {
    let tau = Sandbox::started();
    let call = |method, params| result(exchange(&tau, json!(1), method, params));
    let identity = call("system.identify", json!({}));
    has_members(&identity["metadata"], "cwd fg");
    let (surface, workspace) = (&identity["surfaceId"], &identity["workspaceId"]);
    let agent = format!("pi:{}", text(surface));

    for (method, params) in [
        ("sidebar.set_status", json!({"key": "Pi", "value": "Thinking…", "icon": "bolt", "color": "#a6e3a1"})),
        ("sidebar.set_status", json!({"key": "pi_tool", "value": "bash ls", "icon": "tool", "color": "#fab387"})),
        ("sidebar.log", json!({"message": "$ ls", "level": "info", "source": "pi", "surface_id": surface})),
        ("sidebar.clear_status", json!({"key": "pi_tool"})),
        ("sidebar.set_status", json!({"key": "ctx", "value": "Pi · 34% · $0.012", "icon": "chart"})),
        ("sidebar.clear_status", json!({"key": "Pi"})),
        ("notification.create", json!({"title": "Agent End : Done", "body": "ls\nTook 4.2s", "subtitle": "pi agent"})),
    ] {
        assert_eq!(call(method, params), "OK");
    }
    assert_eq!([column(&card(&tau)["pills"], "key"), column(&card(&tau)["log"], "source")], [["ctx"], ["pi"]]);

    let steps = json!([{"id": "a", "title": "old"}, {"id": 7}, {"id": "b", "state": "?"}, {"id": "a", "title": " Read ", "state": "active"}]);
    let plan = call("plan.set", json!({"surface_id": surface, "agent_id": agent, "steps": steps}));
    assert_eq!(
        (&plan["workspaceId"], text(&plan["agentId"]), plan["updatedAt"].is_u64()),
        (workspace, agent.clone(), true)
    );
    assert_eq!(
        plan["steps"],
        json!([{"id": "a", "title": "Read", "state": "active"}, {"id": "b", "title": "b", "state": "waiting"}])
    );
    let update = |step, state| json!({"surface_id": surface, "agent_id": agent, "step_id": step, "state": state});
    assert_eq!(column(&call("plan.update", update("b", "err"))["steps"], "state"), ["active", "err"]);
    assert_eq!(call("plan.update", update("none", "done")), Value::Null);
    assert!(exchange(&tau, json!(1), "plan.update", update("a", "soon"))["error"].is_string());
    let own = json!({"surface_id": surface, "agent_id": agent});
    assert_eq!(column(&call("plan.complete", own.clone())["steps"], "state"), ["done"; 2]);
    assert_eq!(
        [(); 2].map(|()| call("plan.clear", own.clone())),
        [json!({"removed": true}), json!({"removed": false})]
    );

    let split =
        call("surface.split", json!({"surface_id": surface, "direction": "right", "cwd": tau.path(""), "ratio": 0.4}));
    let ready = call("surface.wait_ready", json!({"surface_id": split["id"], "timeout_ms": 5000}));
    has_members(&ready, "pid foregroundPid cwd tree listeningPorts git packageJson cargoToml updatedAt");
    has_members(&ready["tree"][0], "pid ppid command cpu rssKb");
    call("surface.send_text", json!({"surface_id": split["id"], "text": "echo $((6*7))\r"}));
    tau.pane(text(&split["id"])).wait_for("42");
}

#[test]
fn the_calls_of_its_ht() {
    let tau = Sandbox::started();
    let call = |method, params| result(exchange(&tau, json!("1"), method, params));
    assert_eq!(call("system.ping", json!({})), "PONG");
    has_members(&call("system.health", json!({}))["entries"][0], "id severity message updatedAt");
    has_members(&call("system.identify", json!({})), "focused_surface active_workspace socket_path log_path");
    assert_eq!(call("sidebar.set_progress", json!({"workspace": "ws:1", "value": 0.5, "label": "half"})), "OK");
    assert_eq!(card(&tau)["progress"]["label"], "half");
    assert_eq!(call("sidebar.clear_progress", json!({"surface": "surface:1"})), "OK");
    assert_eq!(card(&tau)["progress"], Value::Null);

    call("sidebar.set_status", json!({"workspace_id": "ws:1", "key": "plan_array", "value": r#"[{"id":"a"}]"#}));
    assert_eq!(column(&call("plan.list", json!({"workspace_id": "ws:9"}))["plans"], "agentId"), ["status:plan_array"]);

    for _ in 0..2 {
        call("notification.create", json!({}));
    }
    has_members(&call("notification.list", json!({}))[0], "id title body time");
    call("notification.dismiss", json!({"id": "notif:1"}));
    assert_eq!(column(&call("notification.list", json!({})), "id"), ["notif:2"]);
    call("notification.clear", json!({}));
    assert_eq!(call("notification.list", json!({})), json!([]));

    assert_eq!(call("surface.metadata", json!({"surface_id": "surface:1"}))["pid"], tau.focused().pid());
    assert_eq!(call("script.run", json!({"cwd": "/", "command": "true", "script_key": "k"}))["scriptKey"], "k");
    assert_eq!(exchange(&tau, json!("1"), "panel.list", json!({}))["error"], "Unknown method: panel.list");
}

#[test]
fn our_ht_prints_as_its_does() {
    let tau = Sandbox::started();
    tau.run("ht plan update zz --state done").fails_with("no plan here has a step");
    for (line, printed) in [
        ("plan", "(no plans)"),
        ("plan complete", "(no plan)"),
        (r#"plan set --json '[{"id":"a","title":"Read"}]' --agent pi"#, "ws:1  pi\n  ○  a        Read"),
        ("plan --agent pi update a --state done --workspace ws:1", "ws:1  pi\n  ✓  a        Read"),
        ("plan clear --agent pi", "ok (plan removed)"),
        ("plan clear", "(no plan to clear)"),
        ("set-status offset -5 --icon bolt", "OK"),
        ("list-notifications", "(none)"),
        ("git", "(not a git repo)"),
    ] {
        assert_eq!(tau.ht(line), printed, "{line}");
    }
    assert!(tau.ht("metadata").starts_with(&format!("pid:       {}\nfg pid:    ", tau.focused().pid())));
    assert!(tau.ht("health").starts_with("✓ OK · "));
    assert!(tau.ht("doctor").contains("socket_reachable:  true"));
}
