//! `tau --remote`: attaching on another machine, and again after the link drops.
//!
//! The remote server talks to our terminal itself, through `ssh`, so it is probed and drawn like any other.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::process::{ExitCode, Stdio};
use std::time::Duration;

use anyhow::{Result, bail};
use rustix::termios::QueueSelector;
use tau_protocol::VERSION;
use tau_protocol::remote::{Host, Input, exit_status, no_ssh};

use crate::chrome::text::visible;
use crate::outer::Outer;
use crate::signals::wait_readable;

/// Names one run of `tau --remote`, so that the server drops what its lost link left attached.
pub const LINK_VARIABLE: &str = "TAU_LINK";
/// What the server learns about a terminal from the environment, and `ssh` does not pass on.
const TERMINAL_VARIABLES: [&str; 7] =
    ["COLORTERM", "NO_COLOR", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TMUX", "VTE_VERSION", "WT_SESSION"];
const READING_TIME: Duration = Duration::from_secs(5);
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(4);

pub fn run(host: &Host, server: Option<&str>) -> Result<ExitCode> {
    super::require_terminal()?;
    let link = format!(
        "{LINK_VARIABLE}={}-{}",
        std::process::id(),
        humantime::format_rfc3339_nanos(std::time::SystemTime::now())
    );
    let described = TERMINAL_VARIABLES.iter().filter_map(|name| Some(format!("{name}={}", std::env::var(name).ok()?)));
    let named = server.into_iter().flat_map(|name| ["-L".to_owned(), name.to_owned()]);
    let words: Vec<OsString> = described.chain([link, "tau".to_owned()]).chain(named).map(Into::into).collect();
    match connect(host)? {
        Err(cause) => bail!("cannot reach {host}: {cause}"),
        Ok(Some(mismatch)) => warn(&mismatch)?,
        Ok(None) => {}
    }
    loop {
        let ssh = host.command(&words, Input::Terminal)?.status().map_err(no_ssh)?;
        if let Some(status) = exit_status(ssh) {
            return Ok(status.into());
        }
        // Nobody there is left to undo the modes that the server set.
        print!("{}", Outer::new(&tau_protocol::process::environment()).restore_sequence());
        if ssh.code().is_none() {
            return Ok(ExitCode::FAILURE);
        }
        reconnect(host)?;
    }
}

/// Opens the shared connection, and gives what is said there if tau is of another version, or else `ssh`'s words for
/// why it failed. A password prompt still reaches the terminal.
fn connect(host: &Host) -> Result<Result<Option<String>, String>> {
    let ask = ["tau", "--version"].map(OsString::from);
    let said = host.command(&ask, Input::Ours)?.stdin(Stdio::null()).output().map_err(no_ssh)?;
    let last_line = |text| String::from_utf8_lossy(text).lines().last().map(|line| visible(line).into_owned());
    let (version, complaint) = (last_line(&said.stdout), last_line(&said.stderr));
    Ok(match exit_status(said.status) {
        Some(status) => Ok(complaint.filter(|_| status == 0 && version != Some(format!("tau {VERSION}")))),
        None => Err(complaint.unwrap_or_else(|| "the link was lost".to_owned())),
    })
}

/// The first frame would hide it at once.
fn warn(warning: &str) -> Result<()> {
    println!("{warning}\n[attaching in {} seconds, or at Enter]", READING_TIME.as_secs());
    wait_readable([Some(io::stdin().as_fd())], Some(READING_TIME))?;
    drop_typed_keys()
}

/// What was typed while no pane showed must not reach one.
fn drop_typed_keys() -> Result<()> {
    Ok(rustix::termios::tcflush(io::stdin(), QueueSelector::IFlush)?)
}

fn reconnect(host: &Host) -> Result<()> {
    println!("[the link to {host} was lost; your panes run on there. Reconnecting; Ctrl+C gives up]");
    let (mut pause, mut shown) = (FIRST_PAUSE, String::new());
    loop {
        std::thread::sleep(pause);
        match connect(host)? {
            Ok(_) => return drop_typed_keys(),
            // Trying again and again would get the address banned.
            Err(cause) if cause.contains("Permission denied") || cause.contains("Host key") => {
                bail!("cannot reach {host}: {cause}")
            }
            Err(cause) if cause != shown => {
                writeln!(io::stdout(), "{cause}")?;
                shown = cause;
            }
            Err(_) => {}
        }
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}
