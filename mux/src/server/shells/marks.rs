//! Starts the user's shell so that it marks its prompts with OSC 133. Its own start-up files run as ever, unchanged.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tau_protocol::paths::{private_directory, state_dir};

use super::dialect::Dialect;
use crate::log::log;
use crate::server::Server;

const BASH: &str = include_str!("marks/marks.bash");
const ZSH: &str = include_str!("marks/marks.zsh");
const FISH: &str = include_str!("marks/marks.fish");

type Variables = Vec<(OsString, OsString)>;

fn install(folder: &Path, name: &str, script: &str) -> io::Result<PathBuf> {
    let path = folder.join(name);
    if !fs::read(&path).is_ok_and(|found| found == script.as_bytes()) {
        private_directory(folder)?;
        tau_protocol::files::replace(&path, 0o600, |mut file| file.write_all(script.as_bytes()))?;
    }
    Ok(path)
}

/// Sets a variable, leaving the user's value where the script finds it and puts it back.
fn borrow_variable(env: &mut Variables, name: &str, value: impl Into<OsString>) {
    if let Some((key, _)) = env.iter_mut().find(|(key, _)| key == name) {
        *key = format!("TAU_USER_{name}").into();
    }
    env.push((name.into(), value.into()));
}

/// For a login shell with no arguments. If its script cannot be written to `folder`, it starts without marks.
pub fn add_marks(argv: &mut Vec<OsString>, env: &mut Variables, folder: &Path) {
    let [program] = &argv[..] else { return };
    let added = match program.to_str().and_then(Dialect::with_marks) {
        // bash expands ENV.
        Some(Dialect::Bash) if folder.to_string_lossy().contains(['$', '`', '\\']) => return,
        Some(Dialect::Bash) => install(folder, "marks.bash", BASH).map(|script| {
            borrow_variable(env, "ENV", script);
            if !env.iter().any(|(key, _)| key == "HISTFILE") {
                env.push(("TAU_DEFAULT_HISTFILE".into(), "1".into()));
            }
            argv.push("--posix".into());
        }),
        Some(Dialect::Zsh) => install(folder, ".zshenv", ZSH).map(|_| borrow_variable(env, "ZDOTDIR", folder)),
        Some(Dialect::Fish) => install(folder, "marks.fish", FISH).map(|script| {
            env.push(("TAU_MARKS".into(), script.into()));
            argv.extend(["--init-command".into(), "source $TAU_MARKS".into()]);
        }),
        None => return,
    };
    match added {
        // Start-up files may reset PATH, as Debian's do, and then the script adds this.
        Ok(()) => {
            env.extend(std::env::current_exe().ok().and_then(|tau| Some(("TAU_BIN".into(), tau.parent()?.into()))))
        }
        Err(error) => {
            log!("a shell starts without prompt marks, since {} cannot be written: {error}", folder.display())
        }
    }
}

impl Server {
    /// Where the scripts go; `None` if marks are turned off.
    pub fn marks_folder(&self) -> Option<PathBuf> {
        self.settings.config.shell.marks.then(|| state_dir(&self.estate.socket).join("shell"))
    }
}
