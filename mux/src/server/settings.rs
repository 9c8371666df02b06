//! The user's preferences, in the form that the server uses.

use std::path::PathBuf;

use tau_panes::history::HistoryLimits;
use tau_themes::Theme;

use super::actions::Keymap;

pub struct Settings {
    pub keymap: Keymap,
    pub theme: Theme,
    pub shell: PathBuf,
    pub history: HistoryLimits,
    /// Write each pane's history to the state directory, so that it returns after a reboot.
    pub history_on_disk: bool,
}

pub const FALLBACK_SHELL: &str = "/bin/sh";

impl Default for Settings {
    fn default() -> Self {
        let shell = std::env::var_os("SHELL").filter(|shell| !shell.is_empty());
        Self {
            keymap: Keymap::default(),
            theme: Theme::default(),
            shell: shell.map_or(FALLBACK_SHELL.into(), PathBuf::from),
            history: HistoryLimits::default(),
            history_on_disk: false,
        }
    }
}
