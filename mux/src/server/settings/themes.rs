//! Finding a theme by its name: the user's own file, else a built-in one.

use std::path::{Path, PathBuf};

use tau_protocol::config::{self, FileError, TomlFile, suggest};
use tau_themes::Theme;

/// Where the user's theme of this name would be, for the configuration at `config`.
pub fn path(config: &Path, name: &str) -> PathBuf {
    config.with_file_name("themes").join(format!("{name}.toml"))
}

/// The built-in themes, then the user's.
pub fn names(config: &Path) -> Vec<String> {
    let mut own = config::names_in(&config.with_file_name("themes"));
    own.retain(|name| !Theme::names().any(|builtin| builtin == name));
    Theme::names().map(str::to_owned).chain(own).collect()
}

pub fn read(path: &Path) -> Result<Theme, FileError> {
    let file = TomlFile::read(path)?;
    Theme::parse(&file.text).map_err(|error| file.error_on(Some(error.line), error.message))
}

/// `None` if there is no theme of this name.
pub fn named(config: &Path, name: &str) -> Option<Result<Theme, FileError>> {
    let own = path(config, name);
    if own.exists() { Some(read(&own)) } else { Theme::builtin(name).map(Ok) }
}

pub fn unknown(config: &Path, name: &str) -> String {
    format!("there is no theme {name:?}{}", suggest(name, names(config).iter().map(String::as_str)))
}

/// The key that chooses the theme for a dark or a light terminal, and the name that it gives.
pub(super) fn choice(section: &config::Theme, dark: bool) -> (&'static str, &str) {
    let (own, usual) = if dark { (("dark", &*section.dark), "tau") } else { (("light", &*section.light), "tau-light") };
    [own, ("name", &section.name)].into_iter().find(|(_, name)| !name.is_empty()).unwrap_or((own.0, usual))
}

pub(super) fn chosen(section: &config::Theme, dark: bool, file: &TomlFile) -> Result<Theme, FileError> {
    let (key, name) = choice(section, dark);
    named(&file.path, name).unwrap_or_else(|| Err(file.error_at(&["theme", key], unknown(&file.path, name))))
}
