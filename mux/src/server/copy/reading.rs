//! `surface.read_text`. A long history is turned into text by a worker, so that other panes do not stall.

use std::collections::BTreeMap;

use tau_panes::ReadOptions;
use tau_protocol::methods::surface::ReadText;

use crate::server::Server;
use crate::server::dispatch::{Call, Result, Start};

/// About two milliseconds of work.
const QUICK_LINES: usize = 2000;
/// Each may hold a whole history as text. Further ones are answered on the loop, which holds their callers back.
const MAX_READINGS: usize = 16;

/// A call that an upgrade found unanswered, and starts again.
pub type CarriedReading = (Call, ReadText);

/// Those that a worker has, by serial.
pub type Readings = BTreeMap<u64, CarriedReading>;

impl Start for ReadText {
    fn start(self, server: &mut Server, call: &Call) -> Result<()> {
        let Self { surface_id, lines, scrollback, join, ansi } = self;
        let (id, options) = (server.focused_surface(call, surface_id)?, ReadOptions { lines, scrollback, join, ansi });
        let (terminal, has_room) = (&server.pane(id)?.terminal, server.copying.readings.len() < MAX_READINGS);
        let Some(reading) = has_room.then(|| terminal.long_reading(options, QUICK_LINES)).flatten() else {
            let text = terminal.read_text(options);
            server.reply(call, Ok(text));
            return Ok(());
        };
        let serial = server.next_serial();
        server.copying.readings.insert(serial, (call.clone(), Self { surface_id: Some(id), ..self }));
        let asked = call.clone();
        let read = move || asked.reply_line(&Ok(reading.text()));
        let answer = move |server: &mut Server, line| {
            if let Some((call, _)) = server.copying.readings.remove(&serial) {
                server.reply_with(&call, |out| if out.is_empty() { *out = line } else { out.extend(line) });
            }
        };
        server.reactor.offload(read, answer).detach();
        Ok(())
    }
}

impl Server {
    pub fn carry_readings(&self) -> Vec<&CarriedReading> {
        self.copying.readings.values().collect()
    }

    pub fn resume_reading(&mut self, (call, read): CarriedReading) {
        if let Err(error) = read.start(self, &call) {
            self.reply::<()>(&call, Err(error));
        }
    }
}
