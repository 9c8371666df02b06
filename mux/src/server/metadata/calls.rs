//! The methods that look at processes, and those that act on what is found.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Signal as Raw, kill_process};
use serde::{Deserialize, Serialize};
use tau_protocol::methods::process::*;
use tau_protocol::methods::sidebar::Get;
use tau_protocol::now_ms;
use tau_protocol::{RpcError, SurfaceId};

use super::{git, manifest, tree};
use crate::platform;
use crate::server::Server;
use crate::server::connection::ConnectionId;
use crate::server::dispatch::{Answer, Call, Result, Start};
use crate::server::surfaces::Program;

/// Calls that may wait for a worker at once.
const MAX_ASKED: usize = 1024;
/// How often `surface.wait_ready` looks for a shell's first output.
const READY_CHECK: Duration = Duration::from_millis(5);

/// A call that is not yet answered. It has changed nothing, so after an upgrade it starts again.
#[derive(Clone, Serialize, Deserialize)]
pub struct Asked {
    call: Call,
    what: What,
}

#[derive(Clone, Serialize, Deserialize)]
enum What {
    Sidebar(Get),
    Pane(SurfaceId, Purpose),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Purpose {
    Report { project: bool },
    Open,
    Kill { port: u16, signal: Signal },
}

impl Start for Get {
    fn start(self, server: &mut Server, call: &Call) -> Result<()> {
        server.look(call, What::Sidebar(self))
    }
}

impl Start for GetMetadata {
    fn start(self, server: &mut Server, call: &Call) -> Result<()> {
        let id = server.own_surface(call, self.surface_id)?;
        server.look(call, What::Pane(id, Purpose::Report { project: self.project }))
    }
}

impl Start for WaitReady {
    fn start(self, server: &mut Server, call: &Call) -> Result<()> {
        let id = server.own_surface(call, self.surface_id)?;
        // Callers give up at the very time that they name, so the answer must leave before it.
        let patience = Duration::from_millis(self.timeout_ms.unwrap_or(2000).clamp(1, 30_000)) * 4 / 5;
        server.await_prompt(call.clone(), id, Instant::now() + patience)
    }
}

impl Start for OpenPort {
    fn start(self, server: &mut Server, call: &Call) -> Result<()> {
        let id = server.own_surface(call, self.surface_id)?;
        let Some(port) = self.port else { return server.look(call, What::Pane(id, Purpose::Open)) };
        let opened = server.open_port(port);
        server.reply(call, opened);
        Ok(())
    }
}

impl Start for KillPort {
    fn start(self, server: &mut Server, call: &Call) -> Result<()> {
        let id = server.own_surface(call, self.surface_id)?;
        server.look(call, What::Pane(id, Purpose::Kill { port: self.port, signal: self.signal }))
    }
}

impl Answer for KillPid {
    fn answer(self, server: &mut Server, _: &Call) -> Result<Signalled> {
        let outside = || RpcError::not_found(format!("no pane has a process {}", self.pid));
        server.surface_of_process(self.pid).ok_or_else(outside)?;
        send_signal(self.pid, None, self.signal)
    }
}

impl Answer for RunScript {
    fn answer(self, server: &mut Server, call: &Call) -> Result<ScriptStarted> {
        if self.command.trim().is_empty() {
            return Err(RpcError::invalid_params("command: must not be empty"));
        }
        let workspace = server.model.workspace(server.own_workspace(call, self.workspace_id, None)?)?;
        let (tile, side) = (workspace.last_tile(), workspace.roomiest_side(workspace.last_tile()));
        let script_key =
            self.script_key.unwrap_or_else(|| self.command[..self.command.floor_char_boundary(256)].into());
        let argv = vec![server.settings.shell.to_string_lossy().into_owned(), "-lc".into(), self.command];
        let name = Some(script_key.clone());
        let program = Program { argv, cwd: self.cwd.into(), keep: true, name, ..Program::default() };
        Ok(ScriptStarted { ok: true, script_key, surface_id: server.split(tile, side, None, program)? })
    }
}

fn send_signal(pid: u32, port: Option<u16>, signal: Signal) -> Result<Signalled> {
    let raw = match signal {
        Signal::Term => Raw::TERM,
        Signal::Int => Raw::INT,
        Signal::Kill => Raw::KILL,
        Signal::Hup => Raw::HUP,
        Signal::Quit => Raw::QUIT,
    };
    let sent = platform::pid(pid).ok_or(rustix::io::Errno::SRCH).and_then(|pid| kill_process(pid, raw));
    sent.map_err(|error| RpcError::refused(format!("cannot signal process {pid}: {error}")))?;
    Ok(Signalled { pid, port, signal })
}

/// On a worker.
fn examine(pid: u32, foreground_pid: u32, cwd: String, project: bool) -> Option<Metadata> {
    let processes = tree::trees(&[pid]).pop().filter(|tree| !tree.is_empty())?;
    let directory = Some(std::path::Path::new(&cwd)).filter(|_| project);
    let git = directory.and_then(git::status).transpose();
    Some(Metadata {
        pid,
        foreground_pid,
        tree: processes.iter().map(tree::describe).collect(),
        listening_ports: platform::listening_ports(&Vec::from_iter(processes.iter().map(|process| process.pid))),
        git_error: git.as_ref().err().map(|error| format!("{error:#}")),
        git: git.unwrap_or_default(),
        package_json: directory.and_then(manifest::package_json),
        cargo_toml: directory.and_then(manifest::cargo_toml),
        updated_at: now_ms(),
        cwd,
    })
}

impl Server {
    /// Gives a call the number under which it waits.
    fn admit_look(&mut self) -> Result<u64> {
        if self.surveyor.asked.len() >= MAX_ASKED {
            return Err(RpcError::limit(format!("at most {MAX_ASKED} calls can wait for metadata")));
        }
        Ok(self.next_serial())
    }

    fn look(&mut self, call: &Call, what: What) -> Result<()> {
        let (serial, asked, call) =
            (self.admit_look()?, Asked { call: call.clone(), what: what.clone() }, call.clone());
        let job = match what {
            What::Sidebar(get) => {
                self.inspect_busy_panes();
                let done = move |server: &mut Server, findings| {
                    server.surveyor.asked.remove(&serial);
                    server.take_findings(findings);
                    server.reply(&call, server.describe_sidebar(get.workspace_id));
                };
                self.reactor.offload(self.prepare_survey(), done)
            }
            What::Pane(id, purpose) => {
                self.inspect_pane(id);
                let surface = self.model.surface(id)?;
                let (pid, cwd, is_running) = (surface.pid, surface.cwd.clone(), surface.exit.is_none());
                let foreground = self.pane(id)?.foreground_pid().unwrap_or(pid);
                let project = matches!(purpose, Purpose::Report { project: true });
                let done = move |server: &mut Server, metadata| {
                    server.surveyor.asked.remove(&serial);
                    server.conclude(&call, id, purpose, metadata);
                };
                self.reactor.offload(move || is_running.then(|| examine(pid, foreground, cwd, project))?, done)
            }
        };
        self.surveyor.asked.insert(serial, (asked, job));
        Ok(())
    }

    fn conclude(&mut self, call: &Call, id: SurfaceId, purpose: Purpose, metadata: Option<Metadata>) {
        let listening = metadata.as_ref().map_or(&[][..], |found| &found.listening_ports);
        match purpose {
            Purpose::Report { .. } => self.reply(call, Ok(metadata)),
            Purpose::Open => {
                let served = listening.iter().filter(|found| self.agent_of_process(found.pid).is_none());
                let mut ports = Vec::from_iter(served.map(|found| found.port));
                ports.dedup();
                let opened = match *ports {
                    [port] => self.open_port(port),
                    [] => Err(RpcError::not_found(format!("nothing in {id} listens on a port"))),
                    _ => Err(RpcError::invalid_params(format!("{id} listens on the ports {ports:?}: name one"))),
                };
                self.reply(call, opened);
            }
            Purpose::Kill { port, signal } => {
                // Workers inherit the socket, and their parent would only replace them.
                let listens = |pid: &u32| listening.iter().any(|found| (found.port, found.pid) == (port, *pid));
                let pid = metadata.iter().flat_map(|found| &found.tree).map(|process| process.pid).find(listens);
                let pid = pid.ok_or_else(|| RpcError::not_found(format!("nothing in {id} listens on port {port}")));
                self.reply(call, pid.and_then(|pid| send_signal(pid, Some(port), signal)));
                self.note_activity();
            }
        }
    }

    /// A shell that is still starting may throw away what is typed at it.
    fn await_prompt(&mut self, call: Call, id: SurfaceId, limit: Instant) -> Result<()> {
        let (what, surface) = (What::Pane(id, Purpose::Report { project: true }), self.model.surface(id)?);
        let is_starting = surface.shell
            && surface.exit.is_none()
            && self.pane(id)?.terminal.read_text(Default::default()).trim().is_empty();
        if !is_starting || Instant::now() >= limit {
            return self.look(&call, what);
        }
        let (serial, asked) = (self.admit_look()?, Asked { call: call.clone(), what });
        let again = move |server: &mut Server| {
            server.surveyor.asked.remove(&serial);
            if let Err(error) = server.await_prompt(call.clone(), id, limit) {
                server.reply::<()>(&call, Err(error));
            }
        };
        self.surveyor.asked.insert(serial, (asked, self.reactor.after(READY_CHECK, again)));
        Ok(())
    }

    pub fn open_port(&mut self, port: u16) -> Result<OpenedPort> {
        let (url, opener) = (format!("http://localhost:{port}"), platform::URL_OPENER);
        let mut command = Command::new(opener);
        command.arg(&url).env_clear().envs(self.pane_environment(None));
        let spawned = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let mut child =
            spawned.map_err(|error| RpcError::spawn_failed(format!("cannot run {opener} for {url}: {error}")))?;
        // Not a worker: the opener may stay for as long as the browser does.
        std::thread::spawn(move || child.wait());
        Ok(OpenedPort { url, port })
    }

    pub(in crate::server) fn abandon_looks(&mut self, connection: ConnectionId) {
        // A signal that was asked for is still sent.
        self.surveyor.asked.retain(|_, (asked, _)| {
            asked.call.connection != connection
                || matches!(asked.what, What::Pane(_, Purpose::Open | Purpose::Kill { .. }))
        });
    }

    pub(in crate::server) fn carry_looks(&self) -> Vec<&Asked> {
        self.surveyor.asked.values().map(|(asked, _)| asked).collect()
    }

    pub(in crate::server) fn resume_look(&mut self, Asked { call, what }: Asked) {
        if let Err(error) = self.look(&call, what) {
            self.reply::<()>(&call, Err(error));
        }
    }
}
