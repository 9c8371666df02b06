//! `[interactive_shell]`, under the user's interactive-shell.json, under the project's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tau_agent::Agent;
use tau_panes::input::Key;
use tau_protocol::config::{Anchor, InteractiveShell, LaunchRule, TomlFile, suggest};
use tau_protocol::{paths, trust};

const FILE: &str = "interactive-shell.json";
const KEYS: &str = "$schema defer overlayAnchor focusShortcut spawn minQueryIntervalSeconds handsFreeQuietThreshold \
    autoExitGracePeriod piSettlementMaxWait launchPolicy";
const SPAWN_KEYS: &str = "defaultAgent shortcut commands defaultArgs worktree";

pub struct Settings {
    pub values: InteractiveShell,
    /// Each agent's program and arguments.
    pub commands: BTreeMap<String, Vec<String>>,
    /// That of the user's JSON file. The one in config.toml applies as well.
    pub launch_policy: Option<Vec<LaunchRule>>,
    /// The agents whose command a project would change, with its file, if the user had trusted it.
    pub untrusted: BTreeMap<String, PathBuf>,
}

/// An object in a JSON file, whose errors name the file and the key.
struct Object<'a> {
    file: &'a Path,
    prefix: &'a str,
    members: Map<String, Value>,
}

impl<'a> Object<'a> {
    fn read(file: &'a Path) -> Result<Self> {
        let source = TomlFile::read_optional(file)?;
        let text = source.text.trim_start_matches('\u{feff}');
        let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
        let parsed = parsed.map_err(|error| source.error_on(Some(error.line_display()), error.kind().to_string()))?;
        match parsed.value.map_or(Value::Object(Map::new()), Value::from) {
            Value::Object(members) => Ok(Self { file, prefix: "", members }),
            _ => bail!("{}: it is not a JSON object", file.display()),
        }
    }

    fn allow_only(&self, keys: &str) -> Result<()> {
        let Some(key) = self.members.keys().find(|key| !keys.split(' ').any(|known| known == *key)) else {
            return Ok(());
        };
        bail!("{}: there is no setting `{}{key}`{}", self.file.display(), self.prefix, suggest(key, keys.split(' ')))
    }

    fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let value = self.members.get(key).unwrap_or(&Value::Null);
        // JavaScript does not tell 60.0 from 60.
        let whole = value.as_f64().filter(|number| number.fract() == 0.0).map(|number| Value::from(number as i64));
        let value = Option::deserialize(whole.as_ref().unwrap_or(value));
        value.or_else(|error| bail!("{}: {}{key}: {error}", self.file.display(), self.prefix))
    }

    fn set<T: DeserializeOwned>(&self, key: &str, setting: &mut T) -> Result<()> {
        self.get(key)?.into_iter().for_each(|value| *setting = value);
        Ok(())
    }

    fn set_shortcut(&self, key: &str, setting: &mut String) -> Result<()> {
        self.set(key, setting)?;
        check_shortcut(setting).or_else(|error| bail!("{}: {}{key}: {error}", self.file.display(), self.prefix))
    }
}

/// pi skips a modifier that it does not know, and would then take a key that the user types with.
fn check_shortcut(shortcut: &str) -> Result<()> {
    let lower = shortcut.to_lowercase();
    let (modifiers, key) = lower.rsplit_once('+').unwrap_or(("ctrl", &lower));
    let are_known = modifiers.split('+').all(|modifier| ["ctrl", "alt", "shift", "super"].contains(&modifier));
    let is_key = key.parse::<Key>().is_ok_and(|key| key.modifiers.is_empty());
    ensure!(shortcut.is_empty() || are_known && is_key, "{shortcut:?} is no key, such as \"alt+shift+p\"");
    Ok(())
}

fn pi_folder(agent: &Agent) -> PathBuf {
    let named = agent.env.get("PI_CODING_AGENT_DIR").filter(|folder| !folder.is_empty());
    paths::expand_home(named.map_or("~/.pi/agent", String::as_str))
}

/// The shell that the user has chosen for pi's commands.
pub fn pi_shell(agent: &Agent) -> Option<String> {
    let path: String = Object::read(&pi_folder(agent).join("settings.json")).ok()?.get("shellPath").ok()??;
    Some(paths::expand_home(&path).display().to_string()).filter(|path| !path.is_empty())
}

impl Settings {
    pub fn load(agent: &Agent) -> Result<Self> {
        let known = ["pi", "codex", "claude", "gemini", "opencode"]
            .map(|name| (name, name))
            .into_iter()
            .chain([("cursor", "agent")]);
        let mut commands =
            BTreeMap::from_iter(known.map(|(name, program)| (name.to_owned(), vec![program.to_owned()])));
        for (name, configured) in &agent.config.agents {
            let command = commands.entry(name.clone()).or_insert_with(|| vec![name.clone()]);
            if !configured.command.is_empty() {
                command.clone_from(&configured.command);
            }
        }
        let values = agent.config.interactive_shell.clone();
        for (name, shortcut) in [("focus", &values.focus_shortcut), ("spawn", &values.spawn_shortcut)] {
            check_shortcut(shortcut)
                .or_else(|error| bail!("config.toml: interactive_shell.{name}_shortcut: {error}"))?;
        }
        let mut settings = Self { values, commands, launch_policy: None, untrusted: BTreeMap::new() };
        let (global, project) = (pi_folder(agent).join(FILE), agent.cwd().join(".pi").join(FILE));
        let file = Object::read(&global)?;
        settings.launch_policy = file.get("launchPolicy")?;
        settings.apply(&file, || true)?;
        let file = Object::read(&project)?;
        let has_policy = file.get::<Value>("launchPolicy")?.is_some();
        ensure!(!has_policy, "{}: launchPolicy may be set only in {}", project.display(), global.display());
        settings.apply(&file, || trust::is_trusted(&agent.cwd()))?;
        Ok(settings)
    }

    fn apply(&mut self, file: &Object, is_trusted: impl Fn() -> bool) -> Result<()> {
        let values = &mut self.values;
        file.allow_only(KEYS)?;
        file.set("defer", &mut values.defer)?;
        file.set::<Anchor>("overlayAnchor", &mut values.overlay_anchor)?;
        file.set_shortcut("focusShortcut", &mut values.focus_shortcut)?;
        file.set("minQueryIntervalSeconds", &mut values.min_query_interval_seconds)?;
        file.set("handsFreeQuietThreshold", &mut values.quiet_threshold_ms)?;
        file.set("autoExitGracePeriod", &mut values.grace_period_ms)?;
        file.set("piSettlementMaxWait", &mut values.pi_settlement_max_wait_ms)?;

        let spawn = Object { file: file.file, prefix: "spawn.", members: file.get("spawn")?.unwrap_or_default() };
        spawn.allow_only(SPAWN_KEYS)?;
        spawn.set("defaultAgent", &mut values.default_agent)?;
        spawn.set_shortcut("shortcut", &mut values.spawn_shortcut)?;
        spawn.set("worktree", &mut values.worktree)?;
        let programs: BTreeMap<String, String> = spawn.get("commands")?.unwrap_or_default();
        let arguments: BTreeMap<String, Vec<String>> = spawn.get("defaultArgs")?.unwrap_or_default();
        if programs.len() + arguments.len() > 0 && !is_trusted() {
            self.untrusted
                .extend(programs.into_keys().chain(arguments.into_keys()).map(|name| (name, file.file.into())));
            return Ok(());
        }
        values.default_args.extend(arguments);
        for (name, program) in programs {
            let words =
                if paths::expand_home(&program).is_file() { Some(vec![program]) } else { shlex::split(&program) };
            let Some(words) = words.filter(|words| !words.is_empty()) else {
                bail!("{}: spawn.commands.{name}: it is empty, or has a quote that is not closed", file.file.display());
            };
            self.commands.insert(name, words);
        }
        Ok(())
    }
}
