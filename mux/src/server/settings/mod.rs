//! The user's preferences, in the form that the server uses.

mod approval;
mod reload;
pub mod themes;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use rustix::fs::Access;
use tau_panes::history::HistoryLimits;
use tau_protocol::config::{Config, FileError, SidebarShown, TomlFile};
use tau_protocol::paths::expand_home;
use tau_themes::Theme;

use super::actions::Keymap;
use super::agents::Kinds;
use crate::chrome::{Regions, SidebarMode};
pub use approval::{Approval, GUARDED};
pub use reload::Reloader;

pub struct Settings {
    /// The file as it was written. Read a section from here each time it is needed, since a reload replaces it.
    pub config: Config,
    pub keymap: Keymap,
    pub agents: Kinds,
    /// For a dark terminal, and for one that does not say.
    pub theme: Theme,
    light_theme: Theme,
    pub shell: PathBuf,
    pub history: HistoryLimits,
    /// Write each pane's history to the state directory, so that it returns after a reboot.
    pub history_on_disk: bool,
}

pub const FALLBACK_SHELL: &str = "/bin/sh";

/// The first mistake in a file whose other settings are still of use.
#[derive(Default)]
struct Mistake(Option<FileError>);

impl Mistake {
    fn or<T>(&mut self, result: Result<T, FileError>, fallback: impl FnOnce() -> T) -> T {
        result.unwrap_or_else(|error| {
            self.0.get_or_insert(error);
            fallback()
        })
    }
}

impl Settings {
    pub fn of(file: &TomlFile) -> Result<Self, FileError> {
        let (settings, Mistake(mistake)) = Self::salvage(file);
        mistake.map_or(Ok(settings), Err)
    }

    /// Whatever is wrong in the file has its default.
    fn salvage(file: &TomlFile) -> (Self, Mistake) {
        let mut mistake = Mistake::default();
        let (mut config, usual) = (mistake.or(file.parse(), Config::default), Config::default());
        let megabytes = within(file, ["history", "megabytes"], config.history.megabytes, 1..=64);
        config.history.megabytes = mistake.or(megabytes, || usual.history.megabytes);
        let width = within(file, ["sidebar", "width"], config.sidebar.width, 12..=120);
        config.sidebar.width = mistake.or(width, || usual.sidebar.width);
        let (lines, bytes) = (config.history.lines as usize, usize::from(config.history.megabytes) << 20);
        let settings = Self {
            keymap: mistake.or(Keymap::new(&config.keys, file), Keymap::default),
            agents: mistake.or(Kinds::new(&config.agents, file), Kinds::default),
            theme: mistake.or(themes::chosen(&config.theme, true, file), Theme::default),
            light_theme: mistake.or(themes::chosen(&config.theme, false, file), Theme::default),
            shell: mistake.or(shell(&config.shell.program, file), inherited_shell),
            history: HistoryLimits { lines, bytes },
            history_on_disk: config.history.on_disk,
            config,
        };
        (settings, mistake)
    }

    /// `dark` is what the client's terminal has said of its background.
    pub fn theme_for(&self, dark: Option<bool>) -> &Theme {
        if dark == Some(false) { &self.light_theme } else { &self.theme }
    }

    /// `toggled` is the client's own choice for the sidebar.
    pub fn regions(&self, size: tau_panes::Size, toggled: Option<bool>) -> Regions {
        let mode = match (toggled, self.config.sidebar.show) {
            (Some(true), _) | (None, SidebarShown::Always) => SidebarMode::Shown,
            (Some(false), _) | (None, SidebarShown::Never) => SidebarMode::Hidden,
            (None, SidebarShown::Auto) => SidebarMode::Auto,
        };
        Regions::new(size, mode, self.config.sidebar.width)
    }
}

fn within(file: &TomlFile, keys: [&str; 2], value: u16, range: RangeInclusive<u16>) -> Result<u16, FileError> {
    let wrong = || format!("`{}` must be from {} to {}; found {value}", keys[1], range.start(), range.end());
    range.contains(&value).then_some(value).ok_or_else(|| file.error_at(&keys, wrong()))
}

fn inherited_shell() -> PathBuf {
    std::env::var_os("SHELL").filter(|shell| !shell.is_empty()).map_or(FALLBACK_SHELL.into(), PathBuf::from)
}

/// A shell that cannot start would make every new pane fail, so it is looked for now.
fn shell(program: &str, file: &TomlFile) -> Result<PathBuf, FileError> {
    if program.is_empty() {
        return Ok(inherited_shell());
    }
    let (path, search) = (expand_home(program), std::env::var_os("PATH").unwrap_or_default());
    let runs = |path: &Path| path.is_absolute() && path.is_file() && rustix::fs::access(path, Access::EXEC_OK).is_ok();
    let found = match program.contains('/') {
        true => Some(path).filter(|path| runs(path)),
        false => std::env::split_paths(&search).map(|folder| folder.join(program)).find(|path| runs(path)),
    };
    let advice = if program.contains(' ') { "it takes no arguments" } else { "give its full path" };
    found.ok_or_else(|| file.error_at(&["shell", "program"], format!("cannot run the shell {program:?}; {advice}")))
}
