//! `[interactive_shell]`, under the user's interactive-shell.json, under the project's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tau_agent::Agent;
use tau_protocol::config::{Anchor, InteractiveShell, LaunchRule, TomlFile, suggest};
use tau_protocol::{paths, trust};

const FILE: &str = "interactive-shell.json";
/// tau's own keys, in `[keys]`, take the place of `focusShortcut` and `spawn.shortcut`.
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
        let text = Some(source.text.trim_start_matches('\u{feff}')).filter(|text| !text.trim().is_empty());
        let members = serde_json::from_str(text.unwrap_or("{}"));
        let members =
            members.map_err(|error| source.error_on(Some(error.line()), format!("not a JSON object: {error}")))?;
        Ok(Self { file, prefix: "", members })
    }

    fn allow_only(&self, keys: &str) -> Result<()> {
        let Some(key) = self.members.keys().find(|key| !keys.split(' ').any(|known| known == *key)) else {
            return Ok(());
        };
        bail!("{}: there is no setting `{}{key}`{}", self.file.display(), self.prefix, suggest(key, keys.split(' ')))
    }

    fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let value = Option::deserialize(self.members.get(key).unwrap_or(&Value::Null));
        value.or_else(|error| bail!("{}: {}{key}: {error}", self.file.display(), self.prefix))
    }

    fn set<T: DeserializeOwned>(&self, key: &str, setting: &mut T) -> Result<()> {
        self.get(key)?.into_iter().for_each(|value| *setting = value);
        Ok(())
    }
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
        file.set("minQueryIntervalSeconds", &mut values.min_query_interval_seconds)?;
        file.set("handsFreeQuietThreshold", &mut values.quiet_threshold_ms)?;
        file.set("autoExitGracePeriod", &mut values.grace_period_ms)?;
        file.set("piSettlementMaxWait", &mut values.pi_settlement_max_wait_ms)?;

        let spawn = Object { file: file.file, prefix: "spawn.", members: file.get("spawn")?.unwrap_or_default() };
        spawn.allow_only(SPAWN_KEYS)?;
        spawn.set("defaultAgent", &mut values.default_agent)?;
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
