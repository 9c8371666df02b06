//! `[plugins.NAME]`

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use crate::methods::system::CapabilityList;
use crate::services::{BUILT_IN, CANCEL_METHOD, StartsWith};
use crate::wire::{EVENT_METHOD, OUTPUT_METHOD};

const MAX_PLUGINS: usize = 64;
const MAX_NAME_BYTES: usize = 64;

/// A program of your own that the server starts, restarts and forwards methods to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Plugin {
    /// The program and its arguments, run without a shell in the folder of config.toml. `~/` is your home.
    #[serde(deserialize_with = "command")]
    #[schemars(length(min = 1))]
    pub command: Vec<String>,
    /// The methods that it answers, such as `notes.add`.
    #[serde(default, deserialize_with = "methods")]
    pub methods: Vec<String>,
    /// Whether it starts on first `use` of a method or with the `server`. Without methods, it starts with the server.
    #[serde(default)]
    pub start: StartsWith,
    /// Variables to add to its environment.
    #[serde(default)]
    pub env: BTreeMap<String, String>,
}

fn command<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    const FORM: &str = r#"command is a list of the program and its arguments, as in ["python3", "notes.py"]"#;
    let words = Vec::<String>::deserialize(deserializer).ok();
    words.filter(|words| words.first().is_some_and(|program| !program.is_empty())).ok_or_else(|| Error::custom(FORM))
}

fn methods<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let (methods, ours) = (Vec::<String>::deserialize(deserializer)?, CapabilityList::all().methods);
    for method in &methods {
        if !method.split('.').all(is_name) {
            return Err(Error::custom(format!("{method:?} is not a method's name, which looks like notes.add")));
        }
        if ours.contains(method) || [EVENT_METHOD, OUTPUT_METHOD, CANCEL_METHOD].contains(&method.as_str()) {
            return Err(Error::custom(format!("{method} is one of tau's own methods")));
        }
    }
    Ok(methods)
}

/// A plugin's name is also that of its log file.
fn is_name(name: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

pub(super) fn checked<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, Plugin>, D::Error> {
    let plugins = BTreeMap::<String, Plugin>::deserialize(deserializer)?;
    if plugins.len() > MAX_PLUGINS {
        return Err(Error::custom(format!("there can be at most {MAX_PLUGINS} plugins")));
    }
    let mut taken = BTreeSet::new();
    for (name, plugin) in &plugins {
        if !is_name(name) {
            let rule = format!("has up to {MAX_NAME_BYTES} letters, digits, - and _");
            return Err(Error::custom(format!("{name:?} is not a plugin's name, which {rule}")));
        }
        if BUILT_IN.iter().any(|(built_in, _)| built_in == name) {
            return Err(Error::custom(format!("{name} is the name of a built-in service")));
        }
        if let Some(method) = plugin.methods.iter().find(|&method| !taken.insert(method)) {
            return Err(Error::custom(format!("the method {method} is listed again in the plugin {name}")));
        }
    }
    Ok(plugins)
}
