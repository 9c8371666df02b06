//! Reads config.toml, and lays τ-mux's environment variables over it.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tau_protocol::config::Config;
use tau_safety::Safety;

/// Each variable after `PI_HT_`, and the member of `[bridge]` that it sets.
const BRIDGE: &[(&str, &str)] = &[
    ("NOTIFY_ENABLED", "/enabled"),
    ("NOTIFY_DEBUG", "/debug"),
    ("BRIDGE_USE_SESSION_MODEL", "/label/use_session_model"),
    ("NOTIFY_PROVIDER", "/label/provider"),
    ("NOTIFY_MODEL", "/label/model"),
    ("NOTIFY_MIN_WORDS", "/label/min_words"),
    ("NOTIFY_MAX_WORDS", "/label/max_words"),
    ("NOTIFY_STATUS_KEY", "/label/key"),
    ("NOTIFY_STATUS_ICON", "/label/icon"),
    ("NOTIFY_STATUS_COLOR", "/label/color"),
    ("NOTIFY_TICKER_ENABLED", "/ticker/enabled"),
    ("NOTIFY_TICKER_KEY", "/ticker/key"),
    ("NOTIFY_TICKER_ICON", "/ticker/icon"),
    ("NOTIFY_TICKER_COLOR", "/ticker/color"),
    ("NOTIFY_TICKER_COST", "/ticker/cost"),
    ("NOTIFY_TICKER_FORMAT", "/ticker/format"),
    ("BRIDGE_TOOL_BADGE", "/tool_badge"),
    ("BRIDGE_PLAN_MIRROR", "/plan_mirror"),
    ("BRIDGE_ACTIVITY_LOG", "/activity_log"),
    ("BRIDGE_ACTIVITY_LOG_SOURCE", "/activity_log_source"),
    ("BRIDGE_TUI_HEARTBEAT", "/scanner/enabled"),
    ("BRIDGE_TUI_HEARTBEAT_INTERVAL_MS", "/scanner/interval_ms"),
    ("BRIDGE_TUI_HEARTBEAT_LENGTH", "/scanner/length"),
    ("BRIDGE_TUI_STATUS", "/indicator"),
    ("BRIDGE_TOOLS", "/tools/enabled"),
    ("BRIDGE_TOOL_ASK_USER", "/tools/ask_user"),
    ("BRIDGE_TOOL_PLAN", "/tools/plan"),
    ("BRIDGE_TOOL_BROWSER", "/tools/browser"),
    ("BRIDGE_TOOL_NOTIFY", "/tools/notify"),
    ("BRIDGE_TOOL_SCREENSHOT", "/tools/screenshot"),
    ("BRIDGE_TOOL_RUN_IN_SPLIT", "/tools/run_in_split"),
    ("BRIDGE_SYSTEM_PROMPT_PRIMER", "/primer"),
    ("BRIDGE_COMMANDS", "/commands"),
    ("BRIDGE_LIFECYCLE_COMPACTION", "/compaction"),
    ("BRIDGE_LIFECYCLE_RESUME", "/plan_replay"),
];

const SAFETY: &[(&str, &str)] =
    &[("BRIDGE_BASH_SAFETY", "/mode"), ("BRIDGE_BASH_SAFETY_TIMEOUT_MS", "/approval_timeout_ms")];

type Env = BTreeMap<String, String>;

/// The settings, and a message for each thing that could not be applied.
pub fn load(env: &Env) -> (Config, Vec<String>) {
    let mut problems = Vec::new();
    let mut config = Config::load().unwrap_or_else(|error| {
        problems.push(format!("the default settings apply, because of {error}"));
        Config::default()
    });
    problems.extend(apply(&mut config.bridge, BRIDGE, env));
    problems.extend(apply_to_safety(&mut Safety::default(), env));
    (config, problems)
}

pub fn apply_to_safety(safety: &mut Safety, env: &Env) -> Vec<String> {
    apply(safety, SAFETY, env)
}

fn apply<T: Serialize + DeserializeOwned>(section: &mut T, variables: &[(&str, &str)], env: &Env) -> Vec<String> {
    let mut problems = Vec::new();
    for (name, pointer) in variables {
        let name = format!("PI_HT_{name}");
        let Some(text) = env.get(&name).map(|text| text.trim()).filter(|text| !text.is_empty()) else { continue };
        let mut changed = json!(section);
        let member = changed.pointer_mut(pointer).expect("the table names only members that exist");
        *member = match member {
            Value::Bool(_) => json!(!["0", "false", "off", "no"].contains(&text.to_lowercase().as_str())),
            Value::Number(_) => text.parse::<u64>().map_or(json!(text), Value::from),
            _ => json!(text),
        };
        match serde_json::from_value(changed) {
            Ok(changed) => *section = changed,
            Err(error) => problems.push(format!("{name} is ignored: {error}")),
        }
    }
    problems
}

#[cfg(test)]
mod tests {
    use tau_protocol::config::Bridge;

    use super::*;

    fn env(name: &str, value: &str) -> Env {
        [(format!("PI_HT_{name}"), value.to_owned())].into()
    }

    #[test]
    fn every_variable_sets_its_member() {
        for (name, pointer) in BRIDGE {
            let (text, expected) = match json!(Bridge::default()).pointer(pointer).unwrap() {
                Value::Bool(true) => (" False ", json!(false)),
                Value::Bool(false) => ("1", json!(true)),
                Value::Number(_) => ("20", json!(20)),
                _ => ("verbose", json!("verbose")),
            };
            let mut bridge = Bridge::default();
            assert_eq!(apply(&mut bridge, BRIDGE, &env(name, text)), [""; 0]);
            assert_eq!(json!(bridge).pointer(pointer), Some(&expected), "{name}");
        }
    }

    #[test]
    fn a_misspelt_mode_is_reported_and_leaves_the_gate_on() {
        let mut safety = Safety::default();
        let problems = apply_to_safety(&mut safety, &env("BRIDGE_BASH_SAFETY", "of"));
        assert!(problems[0].starts_with("PI_HT_BRIDGE_BASH_SAFETY is ignored"), "{problems:?}");
        assert_eq!(safety, Safety::default());
    }
}
