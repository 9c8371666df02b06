//! The `history.*` methods, and the search of many panes that one of them and a dialog share.

use std::collections::{BTreeMap, VecDeque};

use tau_panes::scrollback::{Hit, Pattern};
use tau_protocol::methods::history::{Clear, Match, Matches, Recover, Recovered, Search};
use tau_protocol::{Done, RpcError, SurfaceId};

use super::Task;
use crate::server::Server;
use crate::server::dispatch::{Answer, Call, Result, Start};

const DEFAULT_LIMIT: usize = 1000;
const MAX_PATTERN_BYTES: usize = 4096;

/// A call that an upgrade found unanswered, and starts again.
pub type CarriedSearch = (Call, Search);

#[derive(Default)]
pub struct Searches {
    /// The step that each search is at, by its serial, and the call that it answers if it does.
    running: BTreeMap<u64, (Task, Option<CarriedSearch>)>,
}

type Then = Box<dyn FnOnce(&mut Server, Swept)>;

/// One search. It captures a pane at a time, which bounds a turn of the loop.
struct Sweep {
    serial: u64,
    call: Option<CarriedSearch>,
    pattern: Pattern,
    reach: Reach,
    panes: VecDeque<SurfaceId>,
    swept: Swept,
    done: Then,
}

#[derive(Clone, Copy)]
pub struct Reach {
    /// The most lines from each pane.
    pub limit: usize,
    /// The lines on either side that come with each.
    pub context: usize,
}

#[derive(Default)]
pub struct Swept {
    /// For each pane, newest first.
    pub hits: Vec<(SurfaceId, Vec<Hit>)>,
    pub is_cut: bool,
}

impl Server {
    /// Returns the serial that [`Server::stop_sweep`] takes.
    pub(super) fn sweep(
        &mut self,
        call: Option<CarriedSearch>,
        pattern: Pattern,
        reach: Reach,
        panes: Vec<SurfaceId>,
        done: impl FnOnce(&mut Server, Swept) + 'static,
    ) -> u64 {
        let (serial, panes, swept) = (self.next_serial(), panes.into(), Swept::default());
        self.sweep_on(Sweep { serial, call, pattern, reach, panes, swept, done: Box::new(done) });
        serial
    }

    pub(super) fn stop_sweep(&mut self, serial: u64) {
        self.copying.searches.running.remove(&serial);
    }

    fn sweep_on(&mut self, mut sweep: Sweep) {
        let is_awaited = sweep.call.as_ref().is_none_or(|(call, _)| self.connections.contains_key(&call.connection));
        let mut panes = std::iter::from_fn(|| sweep.panes.pop_front()).filter(|_| is_awaited);
        let Some((id, capture)) = panes.find_map(|id| Some((id, self.panes.get(&id)?.terminal.capture()))) else {
            self.stop_sweep(sweep.serial);
            return (sweep.done)(self, sweep.swept);
        };
        let (serial, call, pattern) = (sweep.serial, sweep.call.clone(), sweep.pattern.clone());
        let Reach { limit, context } = sweep.reach;
        let find = move |wanted: &dyn Fn() -> bool| {
            capture.hits(&pattern, context, wanted).take(limit.saturating_add(1)).collect()
        };
        let task = self.start_task(find, move |server, mut hits: Vec<Hit>| {
            sweep.swept.is_cut |= hits.len() > limit;
            hits.truncate(limit);
            sweep.swept.hits.push((id, hits));
            server.sweep_on(sweep);
        });
        self.copying.searches.running.insert(serial, (task, call));
    }

    pub fn carry_searches(&self) -> Vec<&CarriedSearch> {
        self.copying.searches.running.values().filter_map(|(_, call)| call.as_ref()).collect()
    }

    pub fn resume_search(&mut self, (call, search): CarriedSearch) {
        if let Err(error) = search.start(self, &call) {
            self.reply::<()>(&call, Err(error));
        }
    }

    /// Erases the history from the pane, from its memory file and from the disk.
    pub fn clear_history(&mut self, id: SurfaceId) -> Result<()> {
        let terminal = &mut self.pane_mut(id)?.terminal;
        terminal.history_mut().clear();
        terminal.erase_unseen_images();
        self.thaw(id);
        self.compact(id);
        crate::platform::trim_heap();
        self.erase_saved_history(id)
            .map_err(|error| RpcError::internal(format!("cannot erase the saved copy: {error}")))
    }

    /// Returns the number of lines.
    pub fn recover_history(&mut self, id: SurfaceId) -> Result<usize> {
        let lines = self.pane_mut(id)?.terminal.history_mut().recover_erased();
        self.thaw(id);
        self.checkpoint(id);
        self.history_changed(id);
        Ok(lines)
    }
}

impl Start for Search {
    fn start(self, server: &mut Server, call: &Call) -> Result<()> {
        if !(1..=MAX_PATTERN_BYTES).contains(&self.text.len()) || self.text.contains('\n') {
            return Err(RpcError::invalid_params(format!("text: give one line of 1 to {MAX_PATTERN_BYTES} bytes")));
        }
        let compile = if self.regex { Pattern::regex } else { Pattern::literal };
        let pattern = compile(&self.text, self.ignore_case)
            .map_err(|error| RpcError::invalid_params(format!("text: {error}")))?;
        let panes = match self.surface_id {
            Some(id) => server.pane(id).map(|_| vec![id])?,
            None => server.panes.keys().copied().collect(),
        };
        let (reach, waiting) = (Reach { limit: self.limit.unwrap_or(DEFAULT_LIMIT), context: 0 }, call.clone());
        server.sweep(Some((call.clone(), self)), pattern, reach, panes, move |server, Swept { hits, is_cut }| {
            let matches = hits.into_iter().flat_map(|(surface_id, hits)| {
                hits.into_iter().rev().map(move |hit| Match { surface_id, line: hit.number, text: hit.text })
            });
            server.reply(&waiting, Ok(Matches { matches: matches.collect(), truncated: is_cut }));
        });
        Ok(())
    }
}

impl Answer for Clear {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        server.clear_history(server.own_surface(call, self.surface_id)?).map(|()| Done)
    }
}

impl Answer for Recover {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Recovered> {
        server.recover_history(server.own_surface(call, self.surface_id)?).map(|lines| Recovered { lines })
    }
}
