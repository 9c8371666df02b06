//! The attach client: it lends its terminal to the server, sleeps, and puts the terminal right on every way out.

pub mod notice;
mod relay;
pub mod remote;

use std::io::{self, IsTerminal, Read, Write};
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use crossterm::terminal;
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGSTOP, SIGTERM, SIGTSTP, SIGWINCH};
use tau_panes::Size;
use tau_protocol::client::connect_stream;
use tau_protocol::methods::client::{Attach, Resize};
use tau_protocol::process::environment;
use tau_protocol::wire::{self, Message};
use tau_protocol::{ErrorCode, Method, RpcError, VERSION};

use crate::signals::{Signals, wait_readable};
use crate::{descriptors, launch};
use notice::Notice;
use relay::Relay;

/// How long a server may take to answer, which covers an upgrade and a keeper that is backing off.
const ATTACH_TIMEOUT: Duration = Duration::from_secs(15);
/// How long the server gets to let go of the terminal before it is restored all the same.
const LETTING_GO: Duration = Duration::from_millis(500);

/// Why one connection to the server ended.
enum Ending {
    Exit(String),
    Signal(i32),
    Suspend,
    /// The server was replaced, or we were stopped and continued: attach again.
    Lost,
    Refused(RpcError),
}

/// The terminal in raw mode. Dropping it undoes whatever the server has set.
pub struct RawTerminal {
    pub restore: String,
}

impl RawTerminal {
    /// In the background, the kernel stops us here until we have the terminal.
    pub fn enter() -> Result<Self> {
        terminal::enable_raw_mode().context("cannot put the terminal in raw mode")?;
        Ok(Self { restore: String::new() })
    }
}

impl Drop for RawTerminal {
    fn drop(&mut self) {
        let _ = io::stdout().write_all(self.restore.as_bytes()).and_then(|()| io::stdout().flush());
        let _ = terminal::disable_raw_mode();
    }
}

pub fn run(socket: &Path) -> Result<ExitCode> {
    require_terminal()?;
    let mut signals = Signals::new(&[SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH])?;
    let Resize { cols, rows, .. } = measure();
    let start = || launch::connect_or_start(socket, Some(Size::new(cols, rows)));
    let mut stream = start()?;
    let mut terminal = RawTerminal::enter()?;
    let mut relayed = std::env::var_os("TAU_RELAY").is_some();
    let mut restarted = false;
    loop {
        match Session::run(stream, &mut signals, &mut terminal, relayed)? {
            Ending::Exit(message) => {
                drop(terminal);
                let _ = writeln!(io::stdout(), "[{message}]");
                return Ok(ExitCode::SUCCESS);
            }
            Ending::Signal(signal) => return Ok(ExitCode::from(128 + signal as u8)),
            Ending::Suspend => {
                drop(terminal);
                signal_hook::low_level::raise(SIGSTOP)?;
                terminal = RawTerminal::enter()?;
            }
            // We came just as the server was stopping.
            Ending::Lost if terminal.restore.is_empty() && !std::mem::replace(&mut restarted, true) => {
                stream = start()?;
                continue;
            }
            // A shell that had the terminal meanwhile has set its own modes.
            Ending::Lost => terminal::disable_raw_mode().and_then(|()| terminal::enable_raw_mode())?,
            Ending::Refused(error) if error.code == ErrorCode::InvalidParams && !relayed => relayed = true,
            Ending::Refused(error) => return Err(error.into()),
        }
        stream = connect_stream(socket).ok().with_context(|| crate::log::why_gone(socket))?;
    }
}

fn require_terminal() -> Result<()> {
    let hint = "to start a server without one, run `tau start`";
    ensure!(io::stdin().is_terminal() && io::stdout().is_terminal(), "tau needs a terminal; {hint}");
    ensure!(std::env::var_os("TERM").is_none_or(|name| name != "dumb"), "tau cannot draw on TERM=dumb; {hint}");
    Ok(())
}

fn measure() -> Resize {
    match terminal::window_size() {
        Ok(size) if size.columns > 0 && size.rows > 0 => Resize {
            cols: size.columns,
            rows: size.rows,
            cell_width: size.width / size.columns,
            cell_height: size.height / size.rows,
        },
        // A serial line has no size.
        _ => Resize { cols: 80, rows: 24, ..Resize::default() },
    }
}

fn request<M: Method>(id: Option<u64>, params: &M) -> Vec<u8> {
    let mut line = Vec::new();
    wire::write_request(&mut line, id, params);
    line
}

struct Session<'a> {
    stream: UnixStream,
    terminal: &'a mut RawTerminal,
    inbox: Vec<u8>,
    /// Set until the server has accepted us.
    deadline: Option<Instant>,
}

impl Session<'_> {
    fn run(stream: UnixStream, signals: &mut Signals, terminal: &mut RawTerminal, relayed: bool) -> Result<Ending> {
        let Resize { cols, rows, cell_width, cell_height } = measure();
        let (env, cwd) = (environment(), std::env::current_dir().ok().and_then(|cwd| cwd.to_str().map(str::to_owned)));
        let (version, pid) = (VERSION.to_owned(), std::process::id());
        let line = request(Some(1), &Attach { version, pid, cols, rows, cell_width, cell_height, env, cwd, relayed });

        let (mut relay, far_end) = relayed.then(Relay::start).transpose()?.unzip();
        let stdin = io::stdin();
        if descriptors::send(&stream, &line, Some(far_end.as_ref().map_or(stdin.as_fd(), AsFd::as_fd))).is_err() {
            return Ok(Ending::Lost);
        }
        drop(far_end);
        let mut session =
            Session { stream, terminal, inbox: Vec::new(), deadline: Some(Instant::now() + ATTACH_TIMEOUT) };
        let ending = session.sleep(signals, &mut relay);
        session.leave();
        ending
    }

    fn sleep(&mut self, signals: &mut Signals, relay: &mut Option<Relay>) -> Result<Ending> {
        let stdin = io::stdin();
        loop {
            let timeout = self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            if timeout == Some(Duration::ZERO) {
                bail!("the server has not answered for {ATTACH_TIMEOUT:?}; `ht logs` may say why");
            }
            let watched = [Some(signals.as_fd()), Some(self.stream.as_fd()), relay.as_ref().map(|_| stdin.as_fd())];
            let [_, told, typed] = wait_readable(watched, timeout)?;
            for signal in signals.take() {
                match signal {
                    SIGWINCH => drop(self.stream.write_all(&request(None, &measure()))),
                    SIGTSTP => return Ok(Ending::Suspend),
                    SIGCONT => return Ok(Ending::Lost),
                    signal => return Ok(Ending::Signal(signal)),
                }
            }
            if typed && relay.as_mut().is_some_and(|relay| !relay.forward_input()) {
                return Ok(Ending::Signal(SIGHUP));
            }
            if told && let Some(ending) = self.listen() {
                return Ok(ending);
            }
        }
    }

    fn listen(&mut self) -> Option<Ending> {
        let mut buffer = [0; 4096];
        match self.stream.read(&mut buffer) {
            Ok(0) | Err(_) => return Some(Ending::Lost),
            Ok(length) => self.inbox.extend_from_slice(&buffer[..length]),
        }
        while let Some(end) = memchr::memchr(b'\n', &self.inbox) {
            let line: Vec<u8> = self.inbox.drain(..=end).collect();
            match serde_json::from_slice(&line) {
                Ok(Notice::Restore { sequence }) => self.terminal.restore = sequence,
                Ok(Notice::Exit { message }) => return Some(Ending::Exit(message)),
                Ok(Notice::Suspend {}) => return Some(Ending::Suspend),
                Ok(Notice::Background {}) => return Some(Ending::Lost),
                Err(_) => match serde_json::from_slice(&line) {
                    Ok(Message { error: Some(error), .. }) => return Some(Ending::Refused(error)),
                    _ => self.deadline = None,
                },
            }
        }
        None
    }

    /// Waits for the server to close its end, after which it writes nothing more to the terminal.
    fn leave(&mut self) {
        let _ = self.stream.shutdown(Shutdown::Write).and_then(|()| self.stream.set_read_timeout(Some(LETTING_GO)));
        while !matches!(self.listen(), Some(Ending::Lost)) {}
    }
}
