//! The user's preferences, in the form that the server uses.

use std::path::PathBuf;

use tau_panes::history::HistoryLimits;
use tau_protocol::config::Config;
use tau_themes::Theme;

use super::actions::Keymap;

pub struct Settings {
    /// The file as it was written. Read a section from here each time it is needed, since a reload replaces it.
    pub config: Config,
    pub keymap: Keymap,
    pub theme: Theme,
    pub shell: PathBuf,
    pub history: HistoryLimits,
    /// Write each pane's history to the state directory, so that it returns after a reboot.
    pub history_on_disk: bool,
}

pub const FALLBACK_SHELL: &str = "/bin/sh";

impl Settings {
    pub fn load() -> Self {
        let config = Config::load().unwrap_or_default();
        let inherited = std::env::var_os("SHELL").unwrap_or_default();
        let shell = [config.shell.program.clone().into(), inherited].into_iter().find(|shell| !shell.is_empty());
        Self {
            keymap: Keymap::default(),
            theme: Theme::default(),
            shell: shell.map_or(FALLBACK_SHELL.into(), PathBuf::from),
            history: HistoryLimits {
                lines: config.history.lines as usize,
                bytes: usize::from(config.history.megabytes) << 20,
            },
            history_on_disk: config.history.on_disk,
            config,
        }
    }
}
