//! `tau doctor`: what is wrong with the terminal or the installation, and how to put it right.

use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;
use tau_panes::input::{Decoder, Input};
use tau_protocol::methods::{client, system};
use tau_protocol::{Client, ClientError, VERSION, paths};
use tau_themes::Depth;

use super::say;
use crate::attach::RawTerminal;
use crate::chrome::text::{visible, wrap};
use crate::outer::Outer;
use crate::signals::wait_readable;

/// Long enough for three rounds of questions over a slow link.
const PATIENCE: Duration = Duration::from_secs(2);
/// The columns for a finding's level and subject.
const MARGIN: u16 = 28;
const OTHER_TERMINAL: &str = "Ghostty, kitty and WezTerm have it";

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Ok,
    /// tau works without it.
    Lacks,
    Error,
}

#[derive(Serialize)]
struct Finding {
    subject: String,
    level: Level,
    detail: String,
    fix: Option<String>,
}

#[derive(Default)]
struct Findings(Vec<Finding>);

impl Findings {
    fn ok(&mut self, subject: &str, detail: impl Into<String>) {
        self.0.push(Finding { subject: subject.into(), level: Level::Ok, detail: detail.into(), fix: None });
    }

    fn fault(&mut self, level: Level, subject: &str, detail: impl Into<String>, fix: impl Into<String>) {
        self.0.push(Finding { subject: subject.into(), level, detail: detail.into(), fix: Some(fix.into()) });
    }

    fn feature(&mut self, subject: &str, has: bool, without: &str, fix: &str) {
        if has { self.ok(subject, "yes") } else { self.fault(Level::Lacks, subject, without, fix) }
    }

    fn terminal(&mut self, outer: &Outer) {
        let (can, drawing) = (outer.capabilities(), outer.capabilities().drawing);
        self.ok("terminal", format!("{} {}", can.name, can.version).trim_end());
        let in_tmux = |line: &str, otherwise: &str| match can.name.starts_with("tmux") {
            true => format!("add to ~/.tmux.conf: {line}"),
            false => otherwise.to_owned(),
        };
        self.feature("UTF-8", drawing.utf8, "borders are ASCII, and other characters show as ?", "export LANG=C.UTF-8");
        self.feature(
            "true colour",
            drawing.depth == Depth::TrueColor,
            "colours are rounded to the nearest that it has",
            "if the terminal has it, export COLORTERM=truecolor; SSH does not pass that on",
        );
        self.feature(
            "kitty keyboard",
            can.kitty_keyboard,
            "Shift+Enter may arrive as Enter",
            &in_tmux("set -s extended-keys on", "turn the kitty keyboard protocol on in the terminal's settings"),
        );
        let (unknown, try_it) = match can.name.starts_with("tmux") {
            true => (
                "tmux does not say whether it passes copies on",
                "unless `tmux show -s set-clipboard` says on, add to ~/.tmux.conf: set -s set-clipboard on",
            ),
            false => (
                "OSC 52 is not announced, so copying may not work over SSH",
                "if a copy does not arrive, let programs write the clipboard in the terminal's settings",
            ),
        };
        self.feature("clipboard", can.clipboard, unknown, try_it);
        let says_background = outer.colors().dark.is_some();
        let set_theme = "if it is light, set name = \"tau-light\" under [theme]";
        self.feature("light or dark", says_background, "the terminal does not say, so tau assumes dark", set_theme);
        self.feature("synchronized output", drawing.synchronized_output, "large updates may tear", OTHER_TERMINAL);
        self.feature("links", drawing.hyperlinks, "links show as plain text", OTHER_TERMINAL);
        self.feature("curly underlines", drawing.styled_underlines, "all underlines are plain", OTHER_TERMINAL);
        self.feature("images", can.kitty_graphics, "an image shows as a labelled box", OTHER_TERMINAL);
        self.feature("notifications", can.notifications.is_some(), "the terminal raises none", OTHER_TERMINAL);
    }

    fn server(&mut self, socket: &Path) -> Result<(), ClientError> {
        let mut client = Client::connect(socket)?;
        let status = client.call(&system::Status {})?;
        match status.version.as_str() {
            VERSION => self.ok("server", format!("{VERSION} at {}", status.socket_path)),
            other => self.fault(Level::Error, "server", format!("it is {other} and this is {VERSION}"), "tau upgrade"),
        }
        // The configuration has a finding of its own.
        let troubles = client.call(&system::Health {})?.entries.into_iter().filter(|entry| entry.id != "config");
        for trouble in troubles.filter(|entry| entry.severity != system::Severity::Ok) {
            let level = if trouble.severity == system::Severity::Error { Level::Error } else { Level::Lacks };
            self.fault(level, &trouble.id, trouble.message, format!("read {}", status.log_path));
        }
        Ok(())
    }

    /// Debian has another program called ht.
    fn ht(&mut self) -> Result<()> {
        let ours = std::env::current_exe()?.with_file_name("ht");
        let search = std::env::var_os("PATH").unwrap_or_default();
        let found = std::env::split_paths(&search).map(|folder| folder.join("ht")).find(|path| path.is_file());
        let fix = format!("put {} early in PATH", ours.parent().unwrap_or(&ours).display());
        match found {
            Some(found) if found.canonicalize().ok() == ours.canonicalize().ok() => {
                self.ok("ht", found.to_string_lossy())
            }
            Some(other) => self.fault(Level::Lacks, "ht", format!("PATH finds another: {}", other.display()), fix),
            None => self.fault(Level::Lacks, "ht", "it is not in PATH", fix),
        }
        Ok(())
    }
}

/// Asks this terminal what an attaching client would.
fn probe() -> Result<Outer> {
    let mut outer = Outer::new(&tau_protocol::process::environment());
    let (mut terminal, mut decoder, mut out) = (RawTerminal::enter()?, Decoder::new(), Vec::new());
    outer.start(&mut out);
    decoder.expect_replies(true);
    let deadline = Instant::now() + PATIENCE;
    loop {
        terminal.restore = outer.restore_sequence();
        io::stdout().write_all(&std::mem::take(&mut out)).and_then(|()| io::stdout().flush())?;
        let left = deadline.saturating_duration_since(Instant::now());
        if !outer.probing() || left.is_zero() || wait_readable([Some(io::stdin().as_fd())], Some(left))? == [false] {
            return Ok(outer);
        }
        let (mut buffer, mut inputs) = ([0; 4096], Vec::new());
        let length = rustix::io::read(io::stdin(), &mut buffer)?;
        decoder.push(&buffer[..length], &mut inputs);
        for input in inputs {
            if let Input::Reply(reply) = input {
                outer.on_reply(&reply, &mut out);
            }
        }
    }
}

/// In a pane, or with the output redirected, the terminal that matters is the one attached to the server.
fn outer_terminal(socket: &Path) -> Result<Option<Outer>> {
    let can_ask = io::stdin().is_terminal() && io::stdout().is_terminal();
    if can_ask && paths::own_surface(socket).is_none() && std::env::var_os("TERM").is_none_or(|name| name != "dumb") {
        return probe().map(Some);
    }
    let attached = Client::connect(socket).and_then(|mut server| server.call_as(&client::Terminal {}));
    Ok(attached.ok().flatten())
}

pub fn run(socket: &Path, json: bool) -> Result<ExitCode> {
    let mut findings = Findings::default();
    match outer_terminal(socket)? {
        Some(outer) => findings.terminal(&outer),
        None => findings.fault(Level::Lacks, "terminal", "there is none to ask", "run this in one, with no pipe"),
    }
    match super::config::verdict(None) {
        Ok(verdict) => findings.ok("configuration", verdict),
        Err(error) => findings.fault(Level::Error, "configuration", error.to_string(), "correct the file and save it"),
    }
    match findings.server(socket) {
        Ok(()) => {}
        Err(ClientError::NoServer(_)) => findings.ok("server", "not running; `tau` starts it"),
        Err(error) => {
            let log = crate::log::path(socket);
            findings.fault(Level::Error, "server", error.to_string(), format!("read {}", log.display()))
        }
    }
    findings.ht()?;
    let Findings(findings) = findings;
    if json {
        say(serde_json::to_string_pretty(&findings)?);
    } else {
        findings.iter().for_each(print);
    }
    Ok(u8::from(findings.iter().any(|finding| finding.level == Level::Error)).into())
}

fn print(Finding { subject, level, detail, fix }: &Finding) {
    let level = match level {
        Level::Ok => "ok",
        Level::Lacks => "lacks",
        Level::Error => "ERROR",
    };
    let cols = crossterm::terminal::size().ok().filter(|_| io::stdout().is_terminal()).map(|(cols, _)| cols);
    let room = cols.filter(|&cols| cols >= 2 * MARGIN).map_or(u16::MAX, |cols| cols - MARGIN);
    let mut margin = format!("{level:5}  {subject}");
    let fix = fix.iter().flat_map(|fix| wrap(&format!("fix: {}", visible(fix)), room));
    for line in wrap(&visible(detail), room).into_iter().chain(fix) {
        say(format_args!("{:1$}{2}", std::mem::take(&mut margin), usize::from(MARGIN), line.trim_end()));
    }
}
