//! What a restored pane runs first: it shows the command that was running there, and waits for Enter.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use crossterm::terminal;
use signal_hook::consts::{SIGINT, SIGQUIT};

use crate::chrome::text::visible;

#[derive(clap::Args)]
pub struct Rerun {
    /// Do not ask: the command resumes an agent
    #[arg(long)]
    now: bool,
    /// Where the command runs, if not here
    #[arg(long)]
    cwd: Option<PathBuf>,
    /// The shell that takes over if the command is skipped
    #[arg(long)]
    shell: PathBuf,
    /// The command ran in that shell, so the shell also takes over after it
    #[arg(long)]
    job: bool,
    #[arg(last = true, required = true)]
    argv: Vec<String>,
}

impl Rerun {
    pub fn run(self) -> Result<ExitCode> {
        let line = shlex::try_join(self.argv.iter().map(String::as_str))?;
        if self.now || ask(&line, self.job)? {
            let mut command = Command::new(&self.argv[0]);
            command.args(&self.argv[1..]);
            if self.job {
                command = self.through_shell(command);
            }
            if let Some(cwd) = self.cwd.as_ref().filter(|cwd| cwd.is_dir()) {
                command.current_dir(cwd);
            }
            let outcome = if self.job { wait_for(command) } else { Err(command.exec()) };
            if let Err(error) = outcome {
                println!("cannot run {}: {error}", visible(&self.argv[0]));
            }
        }
        Err(login_shell(&self.shell).exec()).with_context(|| format!("cannot run {}", self.shell.display()))
    }

    /// A job was started with what the shell's start-up files set, such as `PATH` and an agent's keys.
    fn through_shell(&self, direct: Command) -> Command {
        let script = match self.shell.file_name().and_then(|name| name.to_str()) {
            Some("bash" | "zsh" | "sh" | "dash" | "ksh") => [r#""$@"; exit"#, "sh"].as_slice(),
            Some("fish") => &["$argv", "--"],
            _ => return direct,
        };
        let mut command = login_shell(&self.shell);
        command.args(["-i", "-c"]).args(script).args(&self.argv);
        command
    }
}

fn login_shell(shell: &Path) -> Command {
    let (mut command, mut name) = (Command::new(shell), OsString::from("-"));
    name.push(shell.file_name().unwrap_or_default());
    command.arg0(name);
    command
}

fn wait_for(mut command: Command) -> io::Result<()> {
    // Ctrl+C is for the job; we stay to start the shell.
    let _ignored = crate::signals::Signals::new(&[SIGINT, SIGQUIT])?;
    command.status().map(drop)
}

fn ask(line: &str, is_job: bool) -> Result<bool> {
    print!("\x1b[2mThis pane was running\x1b[m\n\n  \x1b[1m{}\x1b[m\n\n", visible(line));
    if is_job {
        print!("\x1b[2mThat is the program alone, without any pipe,\nredirection or variable typed with it.\x1b[m\n\n");
    }
    print!("\x1b[2mPress\x1b[m Enter \x1b[2mto run it again,\nor\x1b[m Esc \x1b[2mfor a shell.\x1b[m");
    terminal::enable_raw_mode()?;
    io::stdout().flush()?;
    let answer = loop {
        let mut keys = [0; 64];
        let length = rustix::io::read(io::stdin(), &mut keys)?;
        match keys[..length] {
            [b'\r' | b'\n', ..] => break true,
            [] | [0x1b] | [0x03 | 0x04, ..] => break false,
            _ => {}
        }
    };
    terminal::disable_raw_mode()?;
    print!("\r\x1b[A\x1b[J");
    io::stdout().flush()?;
    Ok(answer)
}
