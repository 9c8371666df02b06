//! How one server follows another: after a crash, or in an upgrade.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use rustix::process::{Signal, WaitOptions};
use tau_protocol::methods::surface::Exit;

use super::estate::{FileName, lend};
use super::link::{Link, Message, Request};
use super::{Keeper, describe};
use crate::log::{self, log};
use crate::platform;

/// A server that fails this soon after starting is taken to have failed on what it was given.
const PROBATION: Duration = Duration::from_secs(3);
/// After this many failures in a row, the next server leaves the saved screens alone.
pub const FAILURES_BEFORE_BLANK_SCREENS: u32 = 3;
/// After this many it leaves the saved layout alone too, and gives each pane a workspace.
pub const FAILURES_BEFORE_BLANK_LAYOUT: u32 = 6;
const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const LONGEST_BACKOFF: Duration = Duration::from_secs(5);
/// How long a new binary has to load everything, while the old server waits.
const TRIAL: Duration = Duration::from_secs(10);

pub struct Incumbent {
    pub link: Link,
    pub ready: bool,
    pub exit: Option<Exit>,
    started: Instant,
}

impl Incumbent {
    pub fn established(link: Link) -> Self {
        Self { link, ready: true, exit: None, started: Instant::now() }
    }
}

fn backoff(failures: u32) -> Duration {
    match failures.checked_sub(FAILURES_BEFORE_BLANK_SCREENS + 1) {
        Some(doublings) => (FIRST_BACKOFF * (1 << doublings.min(8))).min(LONGEST_BACKOFF),
        None => Duration::ZERO,
    }
}

impl Keeper {
    pub(super) fn start_server_if_due(&mut self) {
        if self.restart_at.take_if(|at| *at <= Instant::now()).is_none() {
            return;
        }
        match platform::executable(std::process::id()).and_then(|program| self.start_server(&program)) {
            Ok((pid, link)) => {
                self.estate.server_pid = pid;
                self.server = Some(Incumbent { ready: false, ..Incumbent::established(link) });
            }
            Err(error) => {
                log!("{}{error}", log::CANNOT_START);
                if self.estate.children.is_empty() {
                    return self.stop();
                }
                self.restart_at = Some(Instant::now() + LONGEST_BACKOFF);
            }
        }
    }

    fn start_server(&mut self, program: &Path) -> io::Result<(u32, Link)> {
        let (ours, theirs) = Link::pair()?;
        let files = lend(&self.files).chain([(FileName::Link, theirs.as_fd())]);
        let child = self.estate.bequeath(program, "server", files)?.spawn()?;
        self.estate.generation += 1;
        Ok((child.id(), ours))
    }

    /// The link has closed, so the server is gone or going.
    pub(super) fn bury_server(&mut self) {
        let Some(server) = self.server.take() else { return };
        self.drop_handover();
        if self.stopping {
            return;
        }
        let exit = server.exit.or_else(|| end(self.estate.server_pid));
        let killed = exit.is_none_or(|exit| exit.signal == Some(Signal::KILL.as_raw()));
        let own_fault = !server.ready || (!killed && server.started.elapsed() < PROBATION);
        self.estate.failures = if own_fault { self.estate.failures + 1 } else { 0 };
        if self.estate.children.is_empty() && self.estate.failures >= FAILURES_BEFORE_BLANK_SCREENS {
            log!("the server does not start, and there is no pane to keep");
            return self.stop();
        }
        let pause = backoff(self.estate.failures);
        log!("the server died ({}); starting another in {pause:?}", describe(exit.unwrap_or_default()));
        self.restart_at = Some(Instant::now() + pause);
    }

    /// The old server waits for our answer and touches nothing meanwhile, so it can carry on if the trial fails.
    pub(super) fn upgrade(&mut self, binary: &Path) {
        let trial = self.try_server(binary);
        self.drop_handover();
        let (pid, link) = match trial {
            Ok(successor) => successor,
            Err(error) => {
                log!("upgrade to {} failed: {error:#}", binary.display());
                return self.tell(&Message::Failed(format!("{error:#}")), None);
            }
        };
        self.tell(&Message::Done, None);
        if let Some(old) = self.server.replace(Incumbent::established(link)) {
            // Returns when the old server has exited: two must never read the same PTY.
            let _ = old.link.receive::<Request>();
        }
        (self.estate.server_pid, self.estate.failures) = (pid, 0);
        self.tell(&Message::Done, None);
        let error = self.become_keeper_of(pid);
        log!("the server was upgraded but the keeper was not: {error}");
    }

    fn try_server(&mut self, binary: &Path) -> Result<(u32, Link)> {
        let (pid, link) = self.start_server(binary).with_context(|| format!("cannot run {}", binary.display()))?;
        link.0.set_read_timeout(Some(TRIAL))?;
        match link.receive() {
            Ok((Request::Ready, _)) => {
                link.0.set_read_timeout(None)?;
                Ok((pid, link))
            }
            Ok((Request::Unfit(cause), _)) => {
                end(pid);
                Err(anyhow!("{} cannot take over: {cause}", binary.display()))
            }
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                end(pid);
                Err(anyhow!("{} did not take over within {TRIAL:?}", binary.display()))
            }
            _ => Err(anyhow!("{} failed to take over ({})", binary.display(), describe(end(pid).unwrap_or_default()))),
        }
    }

    /// Re-executes in place, as the program that the new server has just proved good, and keeps our children.
    fn become_keeper_of(&self, server_pid: u32) -> io::Error {
        let link = self.server.iter().map(|server| (FileName::Link, server.link.as_fd()));
        let program = platform::executable(server_pid);
        let command =
            program.and_then(|program| self.estate.bequeath(&program, "keeper", lend(&self.files).chain(link)));
        let error = command.map_or_else(|error| error, |mut command| command.exec());
        // `exec` failed after our files were made inheritable, and panes must not get them.
        for (_, file) in lend(&self.files).chain(self.server.iter().map(|server| (FileName::Link, server.link.as_fd())))
        {
            let _ = rustix::io::fcntl_setfd(file, rustix::io::FdFlags::CLOEXEC);
        }
        error
    }

    pub(super) fn drop_handover(&mut self) {
        self.files.retain(|name, _| !matches!(name, FileName::Handover | FileName::Carried(_)));
    }
}

/// Makes sure that a child has ended, and says how. Gives `None` for a process that is not our child.
fn end(pid: u32) -> Option<Exit> {
    let pid = platform::pid(pid)?;
    let wait = |options| rustix::io::retry_on_intr(|| rustix::process::waitpid(Some(pid), options)).ok();
    let (_, status) = wait(WaitOptions::NOHANG)?.or_else(|| {
        let _ = rustix::process::kill_process(pid, Signal::KILL);
        wait(WaitOptions::empty())?
    })?;
    Some(Exit { code: status.exit_status(), signal: status.terminating_signal() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn restarts_are_immediate_until_blank_screens_have_failed_too() {
        let pauses = [0, 3, 4, 5, 6, 40].map(|failures| backoff(failures).as_millis());
        assert_eq!(pauses, [0, 0, 100, 200, 400, 5000]);
    }
}
