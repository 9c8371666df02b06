//! The user's one configuration file.
//!
//! To add a section, give it a file here and a field in [`Config`]. Its struct takes
//! `#[serde(default, deny_unknown_fields)]`, and its doc comments become the schema and the reference.

mod agents;
mod bridge;
mod browser;
mod copy;
mod file;
mod history;
mod interactive_shell;
mod keys;
mod mouse;
mod notifications;
mod plugins;
mod safety;
mod shell;
mod sidebar;
mod suggest;
mod telegram;
mod theme;

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use agents::{Agent, AgentRule};
pub use bridge::{Bridge, BridgeLabel, BridgeScanner, BridgeTicker, BridgeTools, TickerFormat};
pub use browser::Browser;
pub use copy::{CopyKeys, Copying};
pub use file::{FileError, TomlFile, names_in};
pub use history::History;
pub use interactive_shell::{Anchor, InteractiveShell};
pub use keys::Keys;
pub use mouse::Mouse;
pub use notifications::Notifications;
pub use plugins::Plugin;
pub use safety::{LaunchDecision, LaunchRule, Safety, SafetyMode};
pub use shell::Shell;
pub use sidebar::{Sidebar, SidebarShown};
pub use suggest::suggest;
pub use telegram::Telegram;
pub use theme::Theme;

/// The settings of tau. Every one is optional.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub keys: Keys,
    pub shell: Shell,
    pub history: History,
    pub copy: Copying,
    pub mouse: Mouse,
    pub theme: Theme,
    pub sidebar: Sidebar,
    pub notifications: Notifications,
    pub safety: Safety,
    /// Agents of your own, and more rules for the built-in ones, a table each: `[agents.NAME]`.
    pub agents: BTreeMap<String, Agent>,
    pub bridge: Bridge,
    pub interactive_shell: InteractiveShell,
    pub browser: Browser,
    pub telegram: Telegram,
    /// Services of your own, a table each: `[plugins.NAME]`.
    #[serde(deserialize_with = "plugins::checked")]
    pub plugins: BTreeMap<String, Plugin>,
}

impl Config {
    /// `$XDG_CONFIG_HOME/tau/config.toml`.
    pub fn path() -> PathBuf {
        crate::config_dir().join("config.toml")
    }

    /// Reads the user's file. Without one, every setting has its default.
    pub fn load() -> Result<Self, FileError> {
        TomlFile::read_optional(&Self::path())?.parse()
    }

    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("settings hold only what TOML can")
    }

    pub fn schema() -> Value {
        file::schema_of::<Self>()
    }
}
