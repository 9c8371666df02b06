//! `surface.run`: waits for an empty prompt, types the command between two markers, and answers with its output.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tau_panes::{MarkKind, Terminal};
use tau_protocol::methods::run::{Ran, RunLine};
use tau_protocol::{RpcError, SurfaceId};

use super::capture::{Capture, MAX_OUTPUT_BYTES};
use super::dialect::Dialect;
use crate::platform;
use crate::server::Server;
use crate::server::connection::ConnectionId;
use crate::server::dispatch::{Call, Result, Start};
use crate::server::pane::{Pane, is_rerun, resume};
use crate::server::reactor::Job;

const MAX_COMMAND_BYTES: usize = 64 << 10;
const LOOK_EVERY: Duration = Duration::from_millis(2);
/// How long a busy pane is given, in case its prompt is just being drawn.
const GRACE: Duration = Duration::from_millis(500);
/// How long a shell has to run its start-up files, to prompt again after our last command, or to begin the next.
const SLOW_SHELL: Duration = Duration::from_secs(15);
/// How long somebody else's input may take to have an effect.
const INPUT_SETTLES: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Runs {
    running: BTreeMap<SurfaceId, Run>,
    /// When we typed the last command that has ended in each pane.
    finished: BTreeMap<SurfaceId, Option<Instant>>,
}

struct Run {
    carried: CarriedRun,
    began: Instant,
    typed: Option<Instant>,
    next_look: Option<Job>,
    _timeout: Option<Job>,
}

/// A run as an upgrade carries it.
#[derive(Clone, Serialize, Deserialize)]
pub struct CarriedRun {
    call: Call,
    params: RunLine,
    /// The shell's process and its output, once the line is typed.
    shell: Option<(u32, Capture)>,
}

impl Start for RunLine {
    fn start(self, server: &mut Server, call: &Call) -> Result<()> {
        let id = self.surface_id;
        if self.command.len() > MAX_COMMAND_BYTES {
            return Err(RpcError::limit(format!("a command has at most {} KiB", MAX_COMMAND_BYTES >> 10)));
        }
        if self.command.trim().is_empty() || self.command.contains('\0') {
            return Err(RpcError::invalid_params("command: it is empty, or has a NUL"));
        }
        if server.model.surface(id)?.exit.is_some() {
            return Err(RpcError::refused(format!("the program in {id} has ended")));
        }
        if server.runs.running.contains_key(&id) {
            return Err(RpcError::refused(format!("{id} is busy with another script's command")));
        }
        server.resume_run(CarriedRun { call: call.clone(), params: self, shell: None });
        Ok(())
    }
}

/// The latest prompt mark at or above the cursor, with its row and column.
pub(super) fn last_mark(terminal: &Terminal) -> Option<(MarkKind, u16, u32)> {
    let mut rows = (0..=terminal.cursor().row).rev();
    rows.find_map(|y| terminal.row(y).marks().last().map(|mark| (mark.kind, y, mark.col)))
}

fn has_draft(pane: &Pane) -> bool {
    let (terminal, cursor) = (&pane.terminal, pane.terminal.cursor());
    let row = terminal.row(cursor.row);
    let is_at_cursor =
        |mark: &tau_panes::Mark| mark.kind == MarkKind::CommandStart && mark.col == u32::from(cursor.col);
    if row.marks().iter().any(is_at_cursor) {
        // A prompt on the right is further off.
        return row.cells().iter().skip(cursor.col.into()).take(4).any(|cell| cell.character() != Some(' '));
    }
    pane.has_open_line || matches!(last_mark(terminal), Some((MarkKind::CommandStart, ..)))
}

/// The shell, if it is at an empty prompt; else what is in the way.
fn waiting_shell(pane: &Pane) -> std::result::Result<(u32, Dialect), String> {
    let found = pane.foreground_pid().and_then(|pid| Some((pid, platform::process(pid)?.name)));
    let (pid, name) = found.ok_or("is busy")?;
    if is_rerun(pid, &name) {
        return Err("was restored, and offers the command that ran there; Esc there gives a shell".into());
    }
    let dialect =
        Dialect::of(&name).ok_or_else(|| format!("is busy with {name}, not at a bash, zsh or fish prompt"))?;
    // A line editor asks for bracketed paste, unless it is old. `read -n` and a script in raw mode do not.
    let runs_command = || {
        matches!(last_mark(&pane.terminal), Some((MarkKind::OutputStart, ..)))
            || platform::arguments_of(pid).unwrap_or_default().iter().skip(1).any(|word| word == "-c")
    };
    if !pane.reads_keys() || (!pane.terminal.input_modes().bracketed_paste && runs_command()) {
        return Err(format!("is busy: its {name} is running a command"));
    }
    if has_draft(pane) {
        return Err("has text typed at its prompt; Ctrl+C there clears it".into());
    }
    Ok((pid, dialect))
}

impl Server {
    pub fn resume_run(&mut self, carried: CarriedRun) {
        let id = carried.params.surface_id;
        let timeout = carried
            .params
            .timeout_ms
            .map(|ms| self.reactor.after(Duration::from_millis(ms), move |server| server.time_run_out(id)));
        let run = Run { carried, began: Instant::now(), typed: None, next_look: None, _timeout: timeout };
        self.runs.running.insert(id, run);
        if let Err(error) = self.type_run(id) {
            self.finish_run(id, Err(error));
        }
    }

    fn type_run(&mut self, id: SurfaceId) -> Result<()> {
        let Some(run) = self.runs.running.get_mut(&id).filter(|run| run.carried.shell.is_none()) else { return Ok(()) };
        let Some(pane) = self.panes.get(&id) else { return Ok(()) };
        let was_ours = self.runs.finished.get(&id) == Some(&pane.last_input);
        let is_unsettled = !was_ours && pane.last_input.is_some_and(|at| at.elapsed() < INPUT_SETTLES);
        let surface = self.model.surface(id)?;
        let is_starting = pane.last_input.is_none()
            && platform::process(surface.pid).is_none_or(|found| !is_rerun(surface.pid, &found.name))
            && Dialect::of(&surface.argv[0]).is_some()
            && !surface.argv.iter().any(|word| word == "-c")
            && !matches!(last_mark(&pane.terminal), Some((MarkKind::OutputStart | MarkKind::CommandStart, ..)));
        let limit = if was_ours || is_starting { SLOW_SHELL } else { GRACE };
        let (pid, dialect) = match if is_unsettled { Err("is being typed into".into()) } else { waiting_shell(pane) } {
            Ok(shell) => shell,
            Err(why) if run.began.elapsed() > limit => return Err(RpcError::refused(format!("{id} {why}"))),
            Err(_) => {
                run.next_look = Some(self.reactor.after(LOOK_EVERY, move |server| {
                    if let Err(error) = server.type_run(id) {
                        server.finish_run(id, Err(error));
                    }
                }));
                return Ok(());
            }
        };
        let token = format!("t{:.8}", resume::new_token());
        let line = dialect.line(&run.carried.params.command, &token);
        run.carried.shell = Some((pid, Capture::new(token)));
        run.next_look = Some(self.reactor.after(SLOW_SHELL, move |server| {
            if server.runs.capture(id).is_some_and(|capture| !capture.has_begun) {
                let error = format!("the command was typed, but the shell in {id} has not begun it");
                server.finish_run(id, Err(RpcError::refused(error)));
            }
        }));
        self.paste_into(id, line.as_bytes())?;
        self.press_enter(id)?;
        let typed = self.pane(id)?.last_input;
        self.runs.running.entry(id).and_modify(|run| run.typed = typed);
        Ok(())
    }

    fn time_run_out(&mut self, id: SurfaceId) {
        let busy = || RpcError::refused(format!("{id} was busy until the time ran out; nothing was typed"));
        let status = self.runs.capture(id).map(|_| None).ok_or_else(busy);
        self.finish_run(id, status);
    }

    /// Answers with this status, or `None` for a timeout.
    fn finish_run(&mut self, id: SurfaceId, status: Result<Option<i32>>) {
        let Some(Run { carried, typed, .. }) = self.runs.running.remove(&id) else { return };
        let capture = carried.shell.map(|(_, capture)| capture).unwrap_or_default();
        if capture.status.is_some() {
            self.runs.finished.insert(id, typed);
        }
        let result = status.and_then(|status| {
            if capture.has_overflowed {
                let (limit, status) =
                    (MAX_OUTPUT_BYTES >> 20, status.map_or("none yet".into(), |code| code.to_string()));
                return Err(RpcError::limit(format!("the output is over {limit} MiB (status: {status}); redirect it")));
            }
            Ok(Ran::new(capture.output(carried.params.ansi), status))
        });
        self.reply(&carried.call, result);
    }

    /// Answers if the command has ended.
    pub fn check_run(&mut self, id: SurfaceId) {
        if let Some(status) = self.runs.capture(id).and_then(|capture| capture.status) {
            self.finish_run(id, Ok(Some(status)));
        }
    }

    /// A shell abandons the rest of a line on Ctrl+C, and with it the end marker.
    pub fn check_abandoned_run(&mut self, id: SurfaceId) {
        let (Some(run), Some(pane)) = (self.runs.running.get_mut(&id), self.panes.get(&id)) else { return };
        let Some((shell, capture)) = run.carried.shell.as_mut().filter(|(_, capture)| capture.has_begun) else {
            return;
        };
        let is_marked = matches!(last_mark(&pane.terminal), Some((MarkKind::CommandStart, ..)));
        let is_editing = pane.reads_keys() && (is_marked || pane.terminal.input_modes().bracketed_paste);
        if is_editing && pane.last_output.elapsed() > INPUT_SETTLES && pane.foreground_pid() == Some(*shell) {
            capture.end_at_prompt();
            let error = RpcError::cancelled(format!("the shell in {id} went back to its prompt without a status"));
            let status = capture.status.ok_or(error).map(Some);
            self.finish_run(id, status);
        }
    }

    /// The surface has been closed, or its shell has ended, which is the status of a command such as `exit 3`.
    pub fn end_run(&mut self, id: SurfaceId) {
        let status = self.model.surface(id).ok().and_then(|surface| surface.exit?.status());
        let status = status.filter(|_| self.runs.capture(id).is_some_and(|capture| capture.has_begun));
        self.finish_run(id, status.map(Some).ok_or_else(|| RpcError::not_found(format!("{id} was closed"))));
        self.runs.finished.remove(&id);
    }

    /// Those of one connection, or all. Their commands run on.
    pub fn cancel_runs(&mut self, connection: Option<ConnectionId>) {
        let wanted =
            self.runs.running.iter().filter(|(_, run)| connection.is_none_or(|id| run.carried.call.connection == id));
        for id in wanted.map(|(&id, _)| id).collect::<Vec<_>>() {
            self.finish_run(id, Err(RpcError::cancelled("the server is stopping")));
        }
    }
}

impl Runs {
    /// Where a pane's output goes while a command runs there.
    pub fn capture(&mut self, id: SurfaceId) -> Option<&mut Capture> {
        self.running.get_mut(&id)?.carried.shell.as_mut().map(|(_, capture)| capture)
    }

    pub fn carry(&self) -> Vec<CarriedRun> {
        let carry = |run: &Run| {
            let mut carried = run.carried.clone();
            let elapsed = run.began.elapsed().as_millis() as u64;
            carried.params.timeout_ms = carried.params.timeout_ms.map(|ms| ms.saturating_sub(elapsed));
            carried
        };
        self.running.values().map(carry).collect()
    }
}
