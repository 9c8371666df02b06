//! `surface.wait`: calls that are answered when a pane prints something, falls silent or ends.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};
use tau_panes::{Cell, ReadOptions, Terminal};
use tau_protocol::methods::surface::{Exit, Wait, WaitCondition, Waited};
use tau_protocol::{Method, RpcError, SurfaceId};

use super::Server;
use super::connection::ConnectionId;
use super::dispatch::{Call, Result, Start};
use super::reactor::Job;

/// Each wait reads all of its pane's output, so their number bounds what a flood costs.
const MAX_WAITS_PER_SURFACE: usize = 256;
/// How much of an unfinished line is matched again with the next read.
const MAX_CARRY_BYTES: usize = 8 * 1024;
/// A pattern is compiled on the loop.
const MAX_PATTERN_BYTES: usize = 4096;
const MAX_REGEX_BYTES: usize = 1 << 20;
/// How long after a crash, and for how many bytes a pane, output is kept for callers that have yet to reconnect.
const RECONNECT_TIME: Duration = Duration::from_secs(5);
const MAX_MISSED_BYTES: usize = 256 * 1024;

#[derive(Default)]
pub struct Waits {
    /// By surface, then by serial.
    open: BTreeMap<SurfaceId, BTreeMap<u64, Waiting>>,
    /// What each pane has printed since the crash that cut its callers off.
    missed: BTreeMap<SurfaceId, String>,
}

struct Waiting {
    carried: CarriedWait,
    matcher: Option<Regex>,
    began: Instant,
    _timeout: Option<Job>,
    quiet_check: Option<Job>,
}

/// A wait as an upgrade carries it.
#[derive(Clone, Serialize, Deserialize)]
pub struct CarriedWait {
    call: Call,
    surface: SurfaceId,
    params: Wait,
    /// The end of the output so far, in which a match may have begun.
    carry: String,
}

fn matcher(condition: WaitCondition) -> Result<Option<Regex>> {
    let pattern = match condition {
        WaitCondition::Text("") => return Err(RpcError::invalid_params("text: there is nothing to wait for")),
        WaitCondition::Text(text) | WaitCondition::Regex(text) if text.len() > MAX_PATTERN_BYTES => {
            return Err(RpcError::limit(format!("a text or regex to wait for has at most {MAX_PATTERN_BYTES} bytes")));
        }
        WaitCondition::Text(text) => regex::escape(text),
        WaitCondition::Regex(pattern) => pattern.to_owned(),
        WaitCondition::Exit | WaitCondition::Quiet(_) => return Ok(None),
    };
    let built = RegexBuilder::new(&pattern).multi_line(true).size_limit(MAX_REGEX_BYTES).build();
    built.map(Some).map_err(|error| RpcError::invalid_params(format!("regex: {error}")))
}

/// The line of `text` in which the first match begins.
fn matching_line(matcher: &Regex, text: &str) -> Option<Waited> {
    let at = matcher.find(text)?.start();
    let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    Some(Waited { line: Some(text[start..].lines().next().unwrap_or_default().to_owned()), exit: None })
}

fn is_blank(cell: &Cell) -> bool {
    cell.character() == Some(' ')
}

/// The screen's lines. A prompt's trailing blanks are kept up to the cursor, so that `$ ` can be waited for.
fn screen_text(terminal: &Terminal) -> String {
    let mut text = terminal.read_text(ReadOptions { join: true, ..ReadOptions::default() });
    let cursor = terminal.cursor();
    let cells = terminal.row(cursor.row).cells();
    let is_last = (cursor.row + 1..terminal.size().rows).all(|row| terminal.row(row).cells().iter().all(is_blank));
    let written = cells.iter().rposition(|cell| !is_blank(cell)).map(|last| last + 1);
    if let Some(written) = written.filter(|_| is_last) {
        text.extend(std::iter::repeat_n(' ', usize::from(cursor.col).saturating_sub(written)));
    }
    text
}

impl Waiting {
    fn match_output(&mut self, output: &str) -> Option<Waited> {
        let (matcher, carry) = (self.matcher.as_ref().filter(|_| !output.is_empty())?, &mut self.carried.carry);
        carry.push_str(output);
        let found = matching_line(matcher, carry);
        // Text that has line breaks of its own may have begun that many lines back.
        let breaks = self.carried.params.text.as_ref().map_or(0, |text| text.matches('\n').count());
        let start = carry.rmatch_indices('\n').nth(breaks).map_or(0, |(newline, _)| newline + 1);
        carry.drain(..carry.ceil_char_boundary(start.max(carry.len().saturating_sub(MAX_CARRY_BYTES))));
        found
    }

    fn match_screen(&self, screen: &mut Option<String>, terminal: &Terminal) -> Option<Waited> {
        let matcher = self.matcher.as_ref().filter(|_| !self.carried.params.new)?;
        matching_line(matcher, screen.get_or_insert_with(|| screen_text(terminal)))
    }
}

impl Start for Wait {
    fn start(self, server: &mut Server, call: &Call) -> Result<()> {
        let gone = server.model.exits.iter().find(|(id, _)| self.exit && Some(*id) == self.surface_id);
        if let Some(&(_, exit)) = gone.filter(|_| self.condition().is_ok()) {
            server.reply(call, Ok(Waited { line: None, exit: Some(exit) }));
            return Ok(());
        }
        let surface = server.own_surface(call, self.surface_id);
        let missed = self.surface_id.or(surface.as_ref().ok().copied()).and_then(|id| server.waits.missed.get(&id));
        if let Some(missed) = missed.filter(|_| self.resumed)
            && let Some(waited) = matcher(self.condition()?)?.and_then(|matcher| matching_line(&matcher, missed))
        {
            server.reply(call, Ok(waited));
            return Ok(());
        }
        let surface = surface?;
        let terminal = &server.pane(surface)?.terminal;
        let begun = (!self.new && terminal.cursor().col > 0).then(|| screen_text(terminal));
        let carry = begun.and_then(|screen| screen.lines().next_back().map(str::to_owned)).unwrap_or_default();
        server.begin_wait(CarriedWait { call: call.clone(), surface, params: self, carry })
    }
}

impl Server {
    fn begin_wait(&mut self, carried: CarriedWait) -> Result<()> {
        let (id, serial, params) = (carried.surface, self.next_serial(), carried.params.clone());
        let matcher = matcher(params.condition()?)?;
        if self.waits.open.get(&id).is_some_and(|waits| waits.len() >= MAX_WAITS_PER_SURFACE) {
            return Err(RpcError::limit(format!("at most {MAX_WAITS_PER_SURFACE} calls can wait on one surface")));
        }
        if matcher.is_some() {
            self.pane_mut(id)?.terminal.set_tap(true);
        }
        let timeout = params.timeout_ms.map(|ms| {
            let error = RpcError::timeout(format!("timed out after {ms} ms waiting on {id}"));
            self.reactor.after(Duration::from_millis(ms), move |server| server.finish_wait(id, serial, Err(error)))
        });
        let waiting = Waiting { carried, matcher, began: Instant::now(), _timeout: timeout, quiet_check: None };
        self.waits.open.entry(id).or_default().insert(serial, waiting);
        if let Some(ms) = params.quiet_ms {
            self.check_quiet(id, serial, Duration::from_millis(ms));
        }
        self.check_waits(id, true);
        if self.model.surface(id).is_ok_and(|surface| surface.exit.is_some()) {
            self.end_waits(id);
        }
        Ok(())
    }

    fn finish_wait(&mut self, id: SurfaceId, serial: u64, result: Result<Waited>) {
        let Some(waits) = self.waits.open.get_mut(&id) else { return };
        let finished = waits.remove(&serial);
        if waits.is_empty() {
            self.waits.open.remove(&id);
            self.release_tap(id);
        }
        if let Some(waiting) = finished {
            self.reply(&waiting.carried.call, result);
        }
    }

    /// Stops keeping the pane's printed text, unless somebody still wants it.
    pub fn release_tap(&mut self, id: SurfaceId) {
        if !self.waits.open.contains_key(&id) && !self.waits.missed.contains_key(&id) && !self.feeds.wants_text(id) {
            self.panes.entry(id).and_modify(|pane| pane.terminal.set_tap(false));
        }
    }

    /// Call after a crash, before any output is read.
    pub fn keep_output_for_lost_waits(&mut self) {
        for (&id, pane) in &mut self.panes {
            pane.terminal.set_tap(true);
            self.waits.missed.insert(id, String::new());
        }
        let forget = |server: &mut Server| {
            std::mem::take(&mut server.waits.missed).into_keys().for_each(|id| server.release_tap(id));
        };
        self.reactor.after(RECONNECT_TIME, forget).detach();
    }

    /// Silence counts from the call, so that output which it is meant to follow has time to begin.
    fn check_quiet(&mut self, id: SurfaceId, serial: u64, quiet: Duration) {
        let waiting = self.waits.open.get_mut(&id).and_then(|waits| waits.get_mut(&serial));
        let (Some(waiting), Some(pane)) = (waiting, self.panes.get(&id)) else { return };
        match quiet.saturating_sub(pane.last_output.max(waiting.began).elapsed()) {
            Duration::ZERO => self.finish_wait(id, serial, Ok(Waited::default())),
            left => {
                waiting.quiet_check =
                    Some(self.reactor.after(left, move |server| server.check_quiet(id, serial, quiet)))
            }
        }
    }

    /// Matches new output, and with `at_rest` the screen too, where text may have been assembled out of order.
    pub fn check_waits(&mut self, id: SurfaceId, at_rest: bool) {
        let text = self.share_tap(id);
        let mut open = self.waits.open.get(&id).into_iter().flat_map(BTreeMap::values);
        let is_wanted = open.any(|waiting| waiting.matcher.is_some()) || self.waits.missed.contains_key(&id);
        let Some(pane) = self.panes.get_mut(&id).filter(|_| is_wanted) else { return };
        let (output, mut screen) = (text.replace("\r\n", "\n").replace('\r', "\n"), None);
        if let Some(missed) = self.waits.missed.get_mut(&id).filter(|missed| missed.len() < MAX_MISSED_BYTES) {
            missed.push_str(&output);
        }
        let Some(waits) = self.waits.open.get_mut(&id) else { return };
        let found = waits.iter_mut().filter_map(|(&serial, waiting)| {
            let on_screen =
                |waiting: &Waiting, screen| at_rest.then(|| waiting.match_screen(screen, &pane.terminal)).flatten();
            Some((serial, waiting.match_output(&output).or_else(|| on_screen(waiting, &mut screen))?))
        });
        for (serial, waited) in found.collect::<Vec<_>>() {
            self.finish_wait(id, serial, Ok(waited));
        }
    }

    /// Answers every wait on a surface whose program has ended or that was closed.
    pub fn end_waits(&mut self, id: SurfaceId) {
        self.check_waits(id, true);
        let exit: Option<Exit> = self.model.surface(id).ok().and_then(|surface| surface.exit);
        let waits = self.waits.open.get(&id).into_iter().flatten();
        for (serial, wants_text) in
            waits.map(|(&serial, waiting)| (serial, waiting.matcher.is_some())).collect::<Vec<_>>()
        {
            let result = match exit {
                Some(_) if !wants_text => Ok(Waited { line: None, exit }),
                Some(exit) => {
                    Err(RpcError::not_found(format!("{id} {} before it printed that", crate::keeper::describe(exit))))
                }
                None => Err(RpcError::not_found(format!("{id} was closed"))),
            };
            self.finish_wait(id, serial, result);
        }
    }

    fn waits_where(&self, wanted: impl Fn(&Call) -> bool) -> Vec<(SurfaceId, u64)> {
        let all = self
            .waits
            .open
            .iter()
            .flat_map(|(&id, waits)| waits.iter().map(move |(&serial, waiting)| (id, serial, waiting)));
        all.filter(|(.., waiting)| wanted(&waiting.carried.call)).map(|(id, serial, _)| (id, serial)).collect()
    }

    pub fn abandon_waits(&mut self, connection: ConnectionId) {
        for (id, serial) in self.waits_where(|call| call.connection == connection) {
            self.finish_wait(id, serial, Ok(Waited::default()));
        }
    }

    pub fn cancel_waits(&mut self) {
        for (id, serial) in self.waits_where(|_| true) {
            self.finish_wait(id, serial, Err(RpcError::cancelled("the server is stopping")));
        }
    }

    pub fn carry_waits(&self) -> Vec<CarriedWait> {
        let carry = |Waiting { carried, began, .. }: &Waiting| {
            let params = carried.params.resumed(began.elapsed()).unwrap_or_else(|| carried.params.clone());
            CarriedWait { params, ..carried.clone() }
        };
        self.waits.open.values().flat_map(BTreeMap::values).map(carry).collect()
    }

    pub fn resume_wait(&mut self, carried: CarriedWait) {
        let call = carried.call.clone();
        if let Err(error) = self.begin_wait(carried) {
            self.reply::<()>(&call, Err(error));
        }
    }
}
