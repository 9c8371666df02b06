//! `tau config`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Subcommand;
use tau_protocol::Client;
use tau_protocol::config::{Config, FileError, TomlFile};
use tau_protocol::methods::config::Reload;

use super::say;
use crate::server::settings::{Settings, themes};

pub const EXAMPLES: &str = "\
Examples:
  $EDITOR \"$(tau config path)\"
  tau config check
  tau config theme nord > ~/.config/tau/themes/mine.toml";

#[derive(Subcommand)]
pub enum Command {
    /// Print where the file is, or would be
    Path,
    /// Report the first mistake in the file or its themes
    Check {
        /// Another file to check
        file: Option<PathBuf>,
    },
    /// Print every setting, with defaults for those that the file leaves out
    Show {
        /// Another file to read
        file: Option<PathBuf>,
    },
    /// Print the file's JSON Schema, for editors
    Schema,
    /// List the themes, or print one as a file to start from
    Theme {
        /// A name, or the path of a theme file
        theme: Option<String>,
    },
    /// Make the server read the file now, as saving it does
    Reload,
}

pub fn settings(file: Option<&Path>) -> Result<Settings, FileError> {
    Settings::of(&file.map_or_else(|| TomlFile::read_optional(&Config::path()), TomlFile::read)?)
}

impl Command {
    pub fn run(self, socket: &Path) -> Result<()> {
        let usual = Config::path();
        match self {
            Self::Path => say(usual.display()),
            Self::Check { file } => say(verdict(file.as_deref())?),
            Self::Show { file } => say(settings(file.as_deref())?.config.to_toml().trim_end()),
            Self::Schema => say(format_args!("{:#}", Config::schema())),
            Self::Theme { theme: None } => say(themes::names(&usual).join("\n")),
            Self::Theme { theme: Some(path) } if path.contains(['/', '.']) => say(themes::read(path.as_ref())?),
            Self::Theme { theme: Some(name) } => {
                say(themes::named(&usual, &name).with_context(|| themes::unknown(&usual, &name))??)
            }
            Self::Reload => drop(Client::connect(socket)?.call(&Reload {})?),
        }
        Ok(())
    }
}

pub fn verdict(file: Option<&Path>) -> Result<String, FileError> {
    settings(file)?;
    let path = file.map_or_else(Config::path, Path::to_owned);
    let verdict = if path.exists() { "has no mistakes" } else { "does not exist, so the defaults apply" };
    Ok(format!("{} {verdict}", path.display()))
}
