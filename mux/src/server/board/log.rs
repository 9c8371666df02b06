//! Each workspace's activity log.

use tau_protocol::methods::sidebar::{Log, LogEntry};
use tau_protocol::now_ms;
use tau_protocol::{Done, Event, WorkspaceId};

use super::{MAX_TEXT_BYTES, check_length, check_name};
use crate::server::Server;
use crate::server::dispatch::{Answer, Call, Result};

const MAX_ENTRIES: usize = 200;

impl Answer for Log {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        let Self { workspace_id, surface_id, message, level, source } = self;
        check_length("message", &message, MAX_TEXT_BYTES)?;
        check_name("level", &level)?;
        check_name("source", &source)?;
        let (place, workspace_id) = server.place(call, workspace_id, surface_id)?;
        let level = level.unwrap_or_else(|| "info".into());
        let entry = LogEntry { message, level, source, surface_id: place.surface, time: now_ms() };
        server.emit(Event::Log { workspace_id, entry: entry.clone() });
        let log = &mut server.board.log;
        log.insert((workspace_id, log.next_number()), entry);
        log.surplus((workspace_id, 0), |(id, _)| *id == workspace_id, MAX_ENTRIES).map(|oldest| log.remove(&oldest));
        Ok(Done)
    }
}

impl Server {
    /// Oldest first.
    pub fn log_of(&self, id: WorkspaceId) -> impl DoubleEndedIterator<Item = &LogEntry> {
        self.board.log.range((id, 0)..=(id, u64::MAX)).map(|(_, entry)| entry)
    }

    pub fn clear_log(&mut self, workspace: WorkspaceId) {
        for key in self.board.log.keys_where(|(id, _), _| *id == workspace) {
            self.board.log.remove(&key);
        }
    }

    pub(super) fn prune_log(&mut self) {
        // From one workspace's run of keys to the next, without reading the entries between.
        let mut from = (WorkspaceId(0), 0);
        loop {
            let Some((&key @ (id, _), _)) = self.board.log.range(from..).next() else { return };
            match self.model.workspace(id) {
                Ok(_) => from = (id, u64::MAX),
                Err(_) => drop(self.board.log.remove(&key)),
            }
        }
    }
}
