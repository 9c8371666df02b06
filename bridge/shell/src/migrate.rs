//! Reads calls in the form that `interactive_shell` had before `action`, which models still know.

use anyhow::{Result, bail, ensure};
use serde_json::{Map, Value, json};

type Members = Map<String, Value>;

/// Gives a call in today's form. One that could mean two things is an error.
pub fn migrate(mut call: Value) -> Result<Value> {
    let Value::Object(members) = &mut call else { return Ok(call) };
    members.retain(|_, value| !value.is_null());
    if !members.contains_key("action") {
        let action = take_action(members)?;
        members.insert("action".into(), json!(action));
    }
    let triggers = call.pointer_mut("/monitor/triggers").and_then(Value::as_array_mut);
    for (index, trigger) in triggers.into_iter().flatten().filter_map(Value::as_object_mut).enumerate() {
        migrate_trigger(trigger).map_err(|error| error.context(format!("monitor.triggers[{index}]")))?;
    }
    Ok(call)
}

/// Removes the members that chose the action. One that is false or empty chose nothing.
fn take_action(call: &mut Members) -> Result<&'static str> {
    let has_session = ["sessionId", "monitorSessionId"].iter().any(|name| call.contains_key(*name));
    let mut chosen = Vec::new();
    for (name, action) in [
        ("kill", Some("kill")),
        ("attach", Some("attach")),
        ("listBackground", Some("list")),
        ("dismissBackground", Some("dismiss")),
        ("monitorStatus", Some("monitor_status")),
        ("monitorEvents", Some("monitor_events")),
        ("monitorSessionId", None),
        ("background", Some("background")),
    ] {
        // Without a session, it is an option of the start.
        if name == "background" && !has_session {
            continue;
        }
        let Some(value) = call.remove(name).filter(|value| *value != false && *value != "") else { continue };
        match (name, &value) {
            ("attach" | "dismissBackground" | "monitorSessionId", Value::String(_)) => {
                let named = call.entry("sessionId").or_insert(value.clone());
                ensure!(*named == value, "{name} and sessionId name different sessions");
            }
            ("dismissBackground", Value::Bool(_)) => drop(call.insert("all".into(), value)),
            (_, Value::Bool(_)) if name != "attach" => {}
            _ => bail!("{name}: {value} does not fit; give action and sessionId"),
        }
        chosen.extend(action);
    }
    for (names, action) in [
        ("command spawn monitor", "start"),
        ("input inputKeys inputHex inputPaste submit", "send"),
        ("settings", "configure"),
    ] {
        if names.split(' ').any(|name| call.get(name).is_some_and(|value| *value != false)) {
            chosen.push(action);
        }
    }
    call.retain(|name, value| *value != false || !["submit", "drain", "incremental"].contains(&name.as_str()));
    match chosen[..] {
        [only] => Ok(only),
        [] if has_session => Ok("query"),
        [] => bail!("action: it is missing"),
        _ => {
            bail!("action: it is missing, and the other fields ask for {}; make a call for each", chosen.join(" and "))
        }
    }
}

fn migrate_trigger(trigger: &mut Members) -> Result<()> {
    let mut take = |kind| Some((kind, trigger.remove(kind).filter(|pattern| !pattern.is_null() && *pattern != "")?));
    let (kind, pattern) = match (take("literal"), take("regex")) {
        (None, None) => return Ok(()),
        (Some(_), Some(_)) => bail!("it has both literal and regex; give kind and pattern"),
        (Some(only), None) | (None, Some(only)) => only,
    };
    let has = |name: &str| trigger.get(name).is_some_and(|value| !value.is_null());
    ensure!(!has("kind") && !has("pattern"), "{kind}: leave it out, and give kind and pattern alone");
    let kind = if kind == "regex" && has("threshold") { "numeric" } else { kind };
    trigger.extend([("kind".into(), json!(kind)), ("pattern".into(), pattern)]);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::request::Request;

    fn read(call: Value) -> Result<Request> {
        let request: Request = serde_json::from_value(migrate(call)?)?;
        request.check().map(|()| request)
    }

    fn monitor(trigger: Value) -> Value {
        json!({"command": "x", "mode": "monitor", "monitor": {"triggers": [trigger]}})
    }

    #[test]
    fn an_unambiguous_call_gets_its_action() {
        let on = |action: &str| json!({"action": action, "sessionId": "a"});
        for (old, new) in [
            (json!({"sessionId": "a", "kill": false, "submit": false, "background": false, "attach": ""}), on("query")),
            (json!({"sessionId": "a", "kill": true, "action": null}), on("kill")),
            (json!({"sessionId": "a", "background": true}), on("background")),
            (json!({"attach": "a"}), on("attach")),
            (json!({"dismissBackground": "a"}), on("dismiss")),
            (json!({"monitorStatus": true, "monitorSessionId": "a"}), on("monitor_status")),
            (json!({"monitorEvents": true, "sessionId": "a"}), on("monitor_events")),
            (json!({"dismissBackground": true}), json!({"action": "dismiss", "all": true})),
            (json!({"listBackground": true}), json!({"action": "list"})),
            (json!({"sessionId": "a", "submit": true}), json!({"action": "send", "sessionId": "a", "submit": true})),
            (
                json!({"command": "x", "mode": "dispatch", "background": true}),
                json!({"action": "start", "command": "x", "mode": "dispatch", "background": true}),
            ),
        ] {
            assert_eq!(migrate(old).unwrap(), new);
        }
        let threshold = json!({"captureGroup": 1, "op": "gt", "value": 0});
        for (trigger, kind) in [
            (json!({"id": "t", "literal": "(p)", "regex": ""}), "literal"),
            (json!({"id": "t", "regex": "(p)", "threshold": null}), "regex"),
            (json!({"id": "t", "regex": "(p)", "threshold": threshold}), "numeric"),
        ] {
            let trigger = read(monitor(trigger)).unwrap().monitor.unwrap().triggers.remove(0);
            assert_eq!((crate::name_of(trigger.kind).as_str(), trigger.pattern.as_str()), (kind, "(p)"));
        }
    }

    #[test]
    fn a_doubtful_call_is_refused() {
        let dummy = json!({"captureGroup": 0, "op": "gt", "value": 0});
        for (call, cause) in [
            (json!({}), "action: it is missing"),
            (json!({"sessionId": "a", "kill": true, "input": "x"}), "kill and send"),
            (json!({"sessionId": "a", "command": "x"}), "sessionId: it does not go"),
            (json!({"sessionId": "a", "attach": "b"}), "different sessions"),
            (json!({"sessionId": "a", "dismissBackground": true}), "not both"),
            (json!({"sessionId": "a", "kill": "no"}), "does not fit"),
            (json!({"action": "query", "sessionId": "a", "kill": true}), "unknown field `kill`"),
            (monitor(json!({"id": "t", "literal": "a", "regex": "b"})), "both literal and regex"),
            (monitor(json!({"id": "t", "literal": "a", "kind": "regex"})), "leave it out"),
            (monitor(json!({"id": "t", "literal": "a", "threshold": dummy})), "go together"),
            (monitor(json!({"id": "t", "regex": "(a)", "threshold": dummy})), "captureGroup"),
        ] {
            let error = format!("{:#}", read(call).unwrap_err());
            assert!(error.contains(cause), "{error}");
        }
    }
}
