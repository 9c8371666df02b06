//! What a restored pane runs first: it shows the command that was running there, and waits for a key.
//!
//! Enter runs a command only if it is the very one that ran, in the same directory.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use crossterm::terminal;
use signal_hook::consts::{SIGINT, SIGQUIT};

use crate::chrome::text::{shorten_home, visible, wrap};
use crate::keeper::login_name;
use crate::server::shells;

/// What the words after `--` are.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Known {
    /// The command that resumes an agent, which runs unasked
    Resume,
    /// The command that the pane was started with
    Command,
    /// The line that was typed into the shell
    Line,
    /// The arguments of one process of that line
    Arguments,
    /// Only the name of its program
    Name,
}

#[derive(clap::Args)]
pub struct Rerun {
    #[arg(long)]
    known: Known,
    /// Where the command ran
    #[arg(long)]
    cwd: PathBuf,
    /// The shell that takes over if the command is skipped
    #[arg(long)]
    shell: PathBuf,
    /// The folder for that shell's prompt marks
    #[arg(long)]
    marks: Option<PathBuf>,
    /// The command ran in that shell, so the shell also takes over after it
    #[arg(long)]
    job: bool,
    /// The assignments that were typed before it, as that shell reads them
    #[arg(long, default_value = "")]
    variables: String,
    #[arg(last = true, required = true)]
    argv: Vec<String>,
}

impl Rerun {
    pub fn run(self) -> Result<ExitCode> {
        if self.known == Known::Resume || self.offer()? {
            let mut command = self.command();
            if self.cwd.is_dir() {
                command.current_dir(&self.cwd);
            }
            let outcome = if self.job { wait_for(command) } else { Err(command.exec()) };
            if let Err(error) = outcome {
                println!("cannot run {}: {error}", visible(&self.argv[0]));
            }
        }
        // The new shell may not report its lines, and its jobs must not pass for the old one.
        print!("{}", shells::forget_typed_line());
        io::stdout().flush()?;
        let (mut argv, mut env) = (vec![self.shell.clone().into()], Vec::from_iter(std::env::vars_os()));
        self.marks.iter().for_each(|folder| shells::add_marks(&mut argv, &mut env, folder));
        let error = login_shell(&self.shell).args(&argv[1..]).env_clear().envs(env).exec();
        Err(error).with_context(|| format!("cannot run {}", self.shell.display()))
    }

    /// A job was started with what the shell's start-up files set, such as `PATH` and an agent's keys.
    fn command(&self) -> Command {
        let (mut in_shell, mut direct) = (login_shell(&self.shell), Command::new(&self.argv[0]));
        direct.args(&self.argv[1..]);
        in_shell.args(["-i", "-c"]);
        match self.shell.file_name().and_then(|name| name.to_str()).filter(|_| self.job) {
            _ if self.known == Known::Line => in_shell.arg(format!("{}\nexit", self.argv[0])),
            Some("bash" | "zsh" | "sh" | "dash" | "ksh") => {
                in_shell.args([&format!(r#"{}"$@"; exit"#, self.variables), "sh"]).args(&self.argv)
            }
            Some("fish") => in_shell.args([&format!("{}$argv", self.variables), "--"]).args(&self.argv),
            _ => return direct,
        };
        in_shell
    }

    /// Shows the command, and says whether the user wants it run.
    fn offer(&self) -> Result<bool> {
        let line = match self.known {
            Known::Line => self.argv[0].clone(),
            _ => shlex::try_join(self.argv.iter().map(String::as_str))?,
        };
        let cwd = shorten_home(&self.cwd, std::env::home_dir().as_deref());
        say(&format!("In {}, this pane was running", visible(&cwd)));
        println!("\n  \x1b[1m{}\x1b[m\n", visible(&line));
        if self.known == Known::Name {
            say("Its line was not saved.");
            return Ok(false);
        }
        let doubts = [
            (
                self.known == Known::Arguments,
                "That is the program alone, without any variable, pipe or redirection typed with it.",
            ),
            (!self.cwd.is_dir(), "That directory is gone, so it would run in another."),
        ];
        doubts.iter().filter(|(holds, _)| *holds).for_each(|(_, doubt)| say(doubt));
        let is_same = doubts.iter().all(|(holds, _)| !holds);
        if is_same {
            say("Variables that were set before it are gone.");
        }
        ask(is_same)
    }
}

/// Prints dim text, broken between words.
fn say(text: &str) {
    let cols = terminal::size().map_or(80, |(cols, _)| cols);
    wrap(text, cols).iter().for_each(|line| println!("\x1b[2m{line}\x1b[m"));
}

fn login_shell(shell: &Path) -> Command {
    let mut command = Command::new(shell);
    command.arg0(login_name(shell));
    command
}

fn wait_for(mut command: Command) -> io::Result<()> {
    // Ctrl+C is for the job; we stay to start the shell.
    let _ignored = crate::signals::Signals::new(&[SIGINT, SIGQUIT])?;
    command.status().map(drop)
}

/// What may differ takes a key that neither habit nor a line typed for the shell will press.
fn ask(is_same: bool) -> Result<bool> {
    let [(first, does), (second, or_does)] = match is_same {
        true => [("Enter", "to run it again"), ("Esc", "for a shell")],
        false => [("Enter", "for a shell"), ("Ctrl+R", "to run it like that")],
    };
    terminal::enable_raw_mode()?;
    print!("\r\n\x1b[2mPress\x1b[m {first} \x1b[2m{does},\r\nor\x1b[m {second} \x1b[2m{or_does}.\x1b[m");
    io::stdout().flush()?;
    let answer = loop {
        let mut keys = [0; 64];
        let length = rustix::io::read(io::stdin(), &mut keys)?;
        match keys[..length] {
            [b'\r' | b'\n', ..] => break is_same,
            [0x12] if !is_same => break true,
            [] | [0x1b] | [0x03 | 0x04, ..] => break false,
            _ => {}
        }
    };
    terminal::disable_raw_mode()?;
    print!("\r\x1b[A\x1b[J");
    io::stdout().flush()?;
    Ok(answer)
}
