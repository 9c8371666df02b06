//! The event stream.

use tau_protocol::methods::events::Subscribe;
use tau_protocol::{Done, Event, wire};

use super::Server;
use super::dispatch::{Answer, Call, Result};

impl Answer for Subscribe {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        self.surface_id.map(|id| server.model.surface(id)).transpose()?;
        server.connections.entry(call.connection).and_modify(|connection| connection.state.subscription = Some(self));
        Ok(Done)
    }
}

impl Server {
    pub fn has_subscriber(&self, event: &Event) -> bool {
        self.connections.values().filter_map(|found| found.state.subscription.as_ref()).any(|wish| wish.wants(event))
    }

    pub fn emit(&mut self, event: Event) {
        for (&id, connection) in &mut self.connections {
            let state = &mut connection.state;
            if !state.subscription.as_ref().is_some_and(|subscription| subscription.wants(&event)) {
                continue;
            }
            if state.is_behind() {
                let reason = "the subscriber fell more than 1 MiB behind, and was dropped".to_owned();
                wire::write_event(&mut state.outbox.bytes, &Event::Dropped { reason });
                (state.subscription, state.finished) = (None, true);
            } else {
                wire::write_event(&mut state.outbox.bytes, &event);
            }
            self.unflushed.insert(id);
        }
    }
}
