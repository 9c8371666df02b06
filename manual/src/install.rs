//! The `man` and `completions` commands that both programs have. Each returns what to print.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use clap::{Args, Command, ValueEnum};
use tau_protocol::config::suggest;
use tau_protocol::paths::xdg_home;

use crate::Page;

fn data_home() -> PathBuf {
    xdg_home("XDG_DATA_HOME", ".local/share")
}

fn install(path: &Path, text: &str) -> io::Result<String> {
    let written = fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| fs::write(path, text));
    written.map_err(|error| io::Error::other(format!("cannot write {}: {error}", path.display())))?;
    Ok(format!("wrote {}\n", path.display()))
}

#[derive(Args)]
pub struct Man {
    /// The page to print, if not the program's own
    #[arg(conflicts_with = "install")]
    page: Option<String>,
    /// Write the pages where man looks: by default to share/man beside the program's bin folder
    #[arg(long, value_name = "DIR")]
    install: Option<Option<PathBuf>>,
}

impl Man {
    /// The program's own page comes first.
    pub fn run(self, pages: &[Page]) -> io::Result<String> {
        if let Some(root) = self.install {
            let root = root.unwrap_or_else(man_root);
            let write = |page: &Page| install(&root.join(page.folder()).join(page.file_name()), &page.render());
            return pages.iter().map(write).collect();
        }
        let Some(name) = self.page else { return Ok(pages[0].render()) };
        let advice = suggest(&name, pages.iter().map(|page| &*page.name));
        let page = pages.iter().find(|page| page.name == name);
        page.map(Page::render).ok_or_else(|| io::Error::other(format!("there is no page {name:?}{advice}")))
    }
}

/// For each `bin` in `PATH`, man searches the `share/man` beside it.
fn man_root() -> PathBuf {
    let program = env::current_exe().unwrap_or_default();
    let prefix = program.parent().filter(|folder| folder.ends_with("bin")).and_then(Path::parent);
    prefix.map_or_else(data_home, |prefix| prefix.join("share")).join("man")
}

#[derive(Clone, Copy, ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
}

#[derive(Args)]
pub struct Completions {
    /// The shell
    shell: Shell,
    /// Write them to the shell's folder for your own completions
    #[arg(long)]
    install: bool,
}

impl Completions {
    pub fn run(self, mut command: Command) -> io::Result<String> {
        use clap_complete::{generate, shells};
        let (name, mut script) = (command.get_name().to_owned(), Vec::new());
        let (path, advice) = match self.shell {
            Shell::Bash => {
                generate(shells::Bash, &mut command, &name, &mut script);
                (data_home().join("bash-completion/completions").join(&name), String::new())
            }
            Shell::Zsh => {
                generate(shells::Zsh, &mut command, &name, &mut script);
                let folder = data_home().join("zsh/site-functions");
                let advice = format!("in ~/.zshrc, before compinit, have: fpath+=({folder:?})\n");
                (folder.join(format!("_{name}")), advice)
            }
            Shell::Fish => {
                generate(shells::Fish, &mut command, &name, &mut script);
                (xdg_home("XDG_CONFIG_HOME", ".config").join(format!("fish/completions/{name}.fish")), String::new())
            }
        };
        let script = String::from_utf8_lossy(&script).into_owned();
        if self.install { Ok(install(&path, &script)? + &advice) } else { Ok(script) }
    }
}
