//! The `tau` command line.

mod config;
mod doctor;
mod list;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::{CommandFactory, Parser, Subcommand};
use tau_manual::{Completions, Man, Page};
use tau_protocol::methods::{system, workspace};
use tau_protocol::remote::Host;
use tau_protocol::{Client, ClientError, VERSION, paths};

use crate::{attach, keeper, launch, rerun, server};
pub use list::enlist;

const EXAMPLES: &str = "\
Examples:
  tau                 attach, starting the server if needed
  tau -L work         the same, for a second server called work
  tau --remote build  the same, on another machine
  tau status --json   the server's processes and totals
  tau list            every server that runs
  tau doctor          what this terminal lacks, and how to fix it

Inside, press Ctrl+B and then ? for the keys. Scripts drive tau with ht.";

/// A terminal multiplexer for people who work with coding agents.
///
/// With no command, tau attaches this terminal to the server, which it starts if needed.
#[derive(Parser)]
#[command(name = "tau", version, after_help = EXAMPLES)]
pub struct Cli {
    /// Use the server of this name instead of the default one
    #[arg(short = 'L', value_name = "NAME", global = true, value_parser = paths::server_name)]
    server: Option<String>,
    /// Do it on another machine, over SSH
    #[arg(long, value_name = "HOST", global = true)]
    remote: Option<Host>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Attach this terminal, as plain `tau` does
    #[command(visible_alias = "a")]
    Attach,
    /// Start the server without attaching
    Start,
    /// End every pane and the server; the next start restores the layout
    #[command(visible_alias = "kill-server")]
    Stop,
    /// Show whether the server runs, and what it holds
    Status {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Move the running server to this binary, keeping every pane
    Upgrade,
    /// List the servers that run
    #[command(visible_alias = "ls")]
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Check the terminal, the configuration and the server, and say how to fix what is missing
    Doctor {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Find, check and print the configuration and the themes
    #[command(subcommand, after_help = config::EXAMPLES)]
    Config(config::Command),
    /// Print or install the man pages tau and tau-config
    #[command(after_help = "Examples:\n  tau man --install\n  tau man tau-config | man -l -")]
    Man(Man),
    /// Print or install tau's completions for a shell
    #[command(after_help = "Examples:\n  tau completions fish --install\n  source <(tau completions bash)")]
    Completions(Completions),
    #[command(hide = true)]
    Rerun(rerun::Rerun),
}

pub fn main() -> ExitCode {
    // tau's own processes skip the parser: they start on every cold start and after every crash.
    let outcome = match std::env::args_os().nth(1).as_ref().and_then(|role| role.to_str()) {
        Some("keeper") => keeper::run().map(|()| ExitCode::SUCCESS),
        Some("server") => server::run().map(|()| ExitCode::SUCCESS),
        None => attach::run(&paths::socket_path(None)),
        Some(_) => match Cli::try_parse() {
            Ok(cli) => run(cli),
            Err(usage) => Ok(usage.print().map_or(ExitCode::FAILURE, |()| u8::from(usage.use_stderr()).into())),
        },
    };
    outcome.unwrap_or_else(|error| {
        crate::log::log!("{error:#}");
        let _ = writeln!(std::io::stderr(), "tau: {}", crate::chrome::text::visible(&format!("{error:#}")));
        ExitCode::FAILURE
    })
}

fn run(cli: Cli) -> Result<ExitCode> {
    match (&cli.remote, &cli.command) {
        (Some(host), None | Some(Command::Attach)) => return attach::remote::run(host, cli.server.as_deref()),
        (Some(host), _) => return Ok(host.run_own_command("tau", "--remote", false)?.into()),
        (None, _) => {}
    }
    let socket = paths::socket_path(cli.server.as_deref());
    match cli.command.unwrap_or(Command::Attach) {
        Command::Attach => return attach::run(&socket),
        Command::Rerun(rerun) => return rerun.run(),
        Command::Start => start(&socket)?,
        Command::Stop => stop(&socket)?,
        Command::Status { json } => status(&socket, json)?,
        Command::Upgrade => upgrade(&socket)?,
        Command::List { json } => list::run(json)?,
        Command::Doctor { json } => return doctor::run(&socket, json),
        Command::Config(command) => command.run(&socket)?,
        Command::Man(man) => say(man.run(&man_pages())?.trim_end()),
        Command::Completions(completions) => say(completions.run(public_commands())?.trim_end()),
    }
    Ok(ExitCode::SUCCESS)
}

/// Completions would offer the hidden commands too.
fn public_commands() -> clap::Command {
    let all = Cli::command();
    let public = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    clap::Command::new("tau").version(VERSION).args(all.get_arguments().cloned()).subcommands(public)
}

fn man_pages() -> [Page; 2] {
    [tau_manual::command_page(Cli::command()), tau_manual::settings_page()]
}

fn say(text: impl std::fmt::Display) {
    // A closed pipe is the reader's choice, not an error.
    if let Err(error) = writeln!(std::io::stdout(), "{text}")
        && error.kind() != std::io::ErrorKind::BrokenPipe
    {
        let _ = writeln!(std::io::stderr(), "tau: cannot write the output: {error}");
        std::process::exit(1);
    }
}

fn start(socket: &Path) -> Result<()> {
    let _first = launch::connect_or_start(socket, None)?;
    let explain = |error| match error {
        ClientError::NoServer(_) => anyhow::anyhow!(crate::log::why_gone(socket)),
        error => error.into(),
    };
    let mut client = Client::connect(socket).map_err(explain)?;
    let status = client.call(&system::Status {}).map_err(explain)?;
    if status.workspaces == 0 {
        let cwd = std::env::current_dir().ok().map(|cwd| cwd.to_string_lossy().into_owned());
        client.call(&workspace::Create { cwd, ..Default::default() })?;
    }
    Ok(())
}

fn stop(socket: &Path) -> Result<()> {
    let mut client = Client::connect(socket)?;
    let keeper_pid = client.call(&system::Status {})?.keeper_pid;
    let stopping = client.call(&system::Shutdown {});
    if matches!(stopping, Ok(_) | Err(ClientError::Rpc(_))) {
        launch::wait_until_stopped(keeper_pid)?;
    }
    Ok(stopping.map(drop)?)
}

fn status(socket: &Path, json: bool) -> Result<()> {
    let status = Client::connect(socket)?.call(&system::Status {})?;
    if json {
        say(serde_json::to_string_pretty(&status)?);
        return Ok(());
    }
    let system::ServerStatus { server_pid, keeper_pid, workspaces, surfaces, clients, version, .. } = &status;
    let uptime = humantime::format_duration(Duration::from_secs(status.uptime_ms / 1000));
    say(format_args!("tau {version}, running for {uptime}"));
    say(format_args!("workspaces  {workspaces}\npanes       {surfaces}\nattached    {clients}"));
    say(format_args!("server      pid {server_pid}\nkeeper      pid {keeper_pid}"));
    say(format_args!("socket      {}\nlog         {}", status.socket_path, status.log_path));
    if version != VERSION {
        say(format_args!("\nThis is tau {VERSION}. Run `tau upgrade` to move the server to it; no pane is lost."));
    }
    Ok(())
}

fn upgrade(socket: &Path) -> Result<()> {
    let binary = std::env::current_exe()?;
    ensure!(binary.exists(), "{} is gone", binary.display());
    let binary = binary.to_string_lossy().into_owned();
    let status = Client::connect(socket)?.call(&system::Upgrade { binary })?;
    say(format_args!("now running tau {} (panes kept: {})", status.version, status.surfaces));
    Ok(())
}
