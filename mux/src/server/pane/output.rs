//! Reading a pane's output, and acting on what it says.

use std::os::fd::AsFd;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::time::{Duration, Instant};

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use tau_panes::{Event as Said, MarkKind};
use tau_protocol::{Event, SurfaceId};

use super::resume;
use crate::chrome::Tone;
use crate::server::client::REST;
use crate::server::reactor::Flow;
use crate::server::{Server, agents, shells};
use crate::signals::wait_readable;

/// How often a busy pane is looked at, and how long it must be silent to count as quiet.
const TICK: Duration = Duration::from_millis(250);
/// For this long after a key, output is taken for its answer.
const ANSWER_TIME: Duration = Duration::from_millis(100);
/// A read shorter than this has emptied the PTY, which saves asking again.
const SHORT_READ: usize = 512;
/// More reads than a PTY can hold, so draining ends even if something left behind keeps writing.
const DRAIN_READS: usize = 512;
/// How long after a PTY closes its program's exit is expected.
const EXIT_GRACE: Duration = Duration::from_millis(100);

impl Server {
    pub fn watch_pane(&mut self, id: SurfaceId) {
        let Some(pane) = self.panes.get_mut(&id) else { return };
        pane.reading = None;
        let read = move |server: &mut Server| match server.read_pane(id) {
            Ok(length) if length >= SHORT_READ => Flow::More,
            Err(Errno::INTR) => Flow::More,
            Ok(1..) | Err(Errno::AGAIN) => server.linger(id),
            _ => server.pty_closed(id),
        };
        match self.reactor.on_readable(Rc::clone(&pane.pty), read) {
            Ok(job) => pane.reading = Some(job),
            Err(error) => self.report_trouble("panes", Tone::Error, format!("cannot read {id}: {error}")),
        }
    }

    /// Draws the answer to a key once it rests. The loop's timers count in milliseconds, which is too coarse for that.
    fn linger(&mut self, id: SurfaceId) -> Flow {
        let Some(pane) = self.panes.get_mut(&id).filter(|pane| pane.has_undrawn_answer) else { return Flow::Drained };
        if let Ok([true]) =
            wait_readable([Some(pane.pty.as_fd())], Some(REST.saturating_sub(pane.last_output.elapsed())))
        {
            return Flow::More;
        }
        pane.has_undrawn_answer = false;
        self.pane_changed(id, true);
        Flow::Drained
    }

    /// A program that closes its terminal and lives on may open it again, so we hold it open and go on reading.
    fn pty_closed(&mut self, id: SurfaceId) -> Flow {
        let reopen = move |server: &mut Server| {
            let running = server.model.surface(id).is_ok_and(|surface| surface.exit.is_none());
            let Some(pane) = server.panes.get_mut(&id).filter(|pane| running && pane.slave.is_none()) else { return };
            let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
            pane.slave =
                rustix::pty::ptsname(&pane.pty, []).and_then(|name| rustix::fs::open(name, flags, Mode::empty())).ok();
            if pane.slave.is_some() {
                server.watch_pane(id);
            }
        };
        if let Some(pane) = self.panes.get_mut(&id) {
            pane.reading = Some(self.reactor.after(EXIT_GRACE, reopen));
        }
        Flow::Stop
    }

    /// Parses all that a program wrote before it ended.
    pub fn drain_pane(&mut self, id: SurfaceId) {
        (0..DRAIN_READS).all(|_| matches!(self.read_pane(id), Ok(1..) | Err(Errno::INTR)));
    }

    fn read_pane(&mut self, id: SurfaceId) -> rustix::io::Result<usize> {
        if self.panes.get(&id).is_some_and(|pane| pane.memory.is_full()) {
            self.checkpoint(id);
        }
        let pane = self.panes.get_mut(&id).ok_or(Errno::BADF)?;
        let length = pane.memory.read_from(&pane.pty)?;
        if let Some(capture) = self.runs.capture(id) {
            capture.feed(pane.memory.unparsed());
        }
        self.feeds.hold(id, true, pane.memory.unparsed());
        self.parse_pane(id);
        self.check_run(id);
        self.check_waits(id, length < SHORT_READ);
        Ok(length)
    }

    pub fn parse_pane(&mut self, id: SurfaceId) {
        while self.parse_some(id) {}
        let Some(pane) = self.panes.get_mut(&id) else { return };
        pane.last_output = Instant::now();
        pane.tick.get_or_insert_with(|| self.reactor.after(TICK, move |server| server.tick(id)));
        let is_echo = pane.echo_reads > 0 && !pane.terminal.synchronized();
        pane.echo_reads -= u8::from(is_echo);
        let is_answer = pane.last_input.is_some_and(|typed| pane.last_output.duration_since(typed) < ANSWER_TIME);
        pane.has_undrawn_answer = is_answer && !is_echo && pane.is_visible && !pane.terminal.synchronized();
        for said in pane.terminal.take_events() {
            self.hear_pane(id, said);
        }
        self.send_replies(id);
        self.pane_changed(id, is_echo);
    }

    /// Stops at the end of a frame that a client is waiting for, and draws it. Says whether it stopped so.
    fn parse_some(&mut self, id: SurfaceId) -> bool {
        let Some(pane) = self.panes.get_mut(&id) else { return false };
        let (bytes, terminal, awaited) = (pane.memory.unparsed(), &mut pane.terminal, pane.held_since.is_some());
        let length = bytes.len();
        let parsed = catch_unwind(AssertUnwindSafe(|| {
            if awaited {
                return terminal.feed_to_frame_end(bytes);
            }
            terminal.feed(bytes);
            length
        }));
        pane.memory.mark_parsed(*parsed.as_ref().unwrap_or(&length));
        if parsed.is_err() {
            pane.terminal.reset();
            self.checkpoint(id);
            self.report_trouble("emulator", Tone::Error, format!("a fault in the emulator reset {id}"));
            return false;
        }
        if !awaited || pane.terminal.synchronized() {
            return false;
        }
        pane.held_since = None;
        self.draw_pane_now(id);
        true
    }

    fn hear_pane(&mut self, id: SurfaceId, said: Said) {
        match said {
            Said::Title => {
                self.hear_title(id);
                self.emit(Event::SurfaceTitle { surface_id: id, title: self.title(id).to_owned() });
                self.chrome_changed();
            }
            Said::Directory(_) => self.inspect_pane(id),
            Said::Bell => self.ring(id),
            Said::Clipboard { payload, .. } => self.copy_from_pane(id, &payload),
            Said::Oversized { what } => {
                self.tell_everyone(Tone::Warn, format!("a {what} from {id} was too long, and was dropped"));
            }
            Said::Osc { code: code @ (9 | 99 | 777), payload } => self.hear_notification(id, code, &payload),
            Said::Osc { code: agents::OSC, payload } => self.hear_agent(id, &payload),
            Said::Mark { kind: MarkKind::PromptStart, .. } => self.hear_prompt(id),
            Said::Osc { code: resume::OSC, payload } => self.note_resume(id, &payload),
            Said::Osc { code: shells::TYPED_OSC, payload } => self.note_typed_line(id, &payload),
            Said::Mark { .. } | Said::Osc { .. } => {}
        }
    }

    fn ring(&mut self, id: SurfaceId) {
        self.emit(Event::Bell { surface_id: id });
        self.hear_bell(id);
        let Some(workspace) =
            self.model.surface(id).ok().filter(|surface| !surface.background).map(|found| found.workspace)
        else {
            return;
        };
        let seen =
            self.clients.keys().any(|&client| self.workspace_of(client).is_some_and(|shown| shown.id == workspace));
        if !seen && !self.has_agent_mark(id) && self.model.workspace(workspace).is_ok_and(|workspace| !workspace.alert)
        {
            let _ = self.model.workspace_mut(workspace).map(|workspace| workspace.alert = true);
        }
        self.clients.values_mut().for_each(|client| client.frames.ring());
    }

    /// Looks at a pane that has had output. Once it is quiet, it gives back memory and no timer runs for it.
    fn tick(&mut self, id: SurfaceId) {
        self.inspect_pane(id);
        self.look_at_agent(id);
        self.check_abandoned_run(id);
        self.type_first_command(id);
        self.check_waits(id, true);
        self.history_changed(id);
        self.note_activity();
        self.limit_images(id);
        if self.is_scrolled(id) {
            self.chrome_changed();
        }
        let Some(pane) = self.panes.get_mut(&id) else { return };
        let is_busy = pane.last_output.elapsed() < TICK;
        pane.tick = is_busy.then(|| self.reactor.after(TICK, move |server| server.tick(id)));
        if !is_busy && pane.memory.is_worth_a_checkpoint() {
            self.compact(id);
            crate::platform::trim_heap();
        }
    }
}
