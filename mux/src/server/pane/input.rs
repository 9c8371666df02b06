//! Writing to a pane's program.

use std::time::Instant;

use tau_panes::input::{KeyEvent, PasteWriter, encode_key};
use tau_protocol::{RpcError, SurfaceId};

use super::ECHO_READS;
use crate::server::Server;
use crate::server::dispatch::Result;

/// The most input that may wait for a program that is not reading.
pub const MAX_INPUT_BYTES: usize = 64 << 20;
/// A program that asks questions and never reads the answers gets no more of them past this.
const MAX_UNREAD_REPLY_BYTES: usize = 1 << 20;

impl Server {
    /// Input from a person or a script.
    pub fn type_into(&mut self, id: SurfaceId, bytes: &[u8]) -> Result<()> {
        if self.model.surface(id)?.exit.is_some() {
            return Err(RpcError::invalid_params(format!("the program in {id} has ended")));
        }
        let pane = self.pane_mut(id)?;
        (pane.last_input, pane.echo_reads) = (Some(Instant::now()), ECHO_READS);
        self.write_to_pane(id, bytes)
    }

    /// Presses the keys as the program has asked to get them.
    pub fn press_keys<'a>(&mut self, id: SurfaceId, keys: impl IntoIterator<Item = &'a KeyEvent>) -> Result<()> {
        let (modes, mut bytes) = (self.pane(id)?.terminal.input_modes(), Vec::new());
        keys.into_iter().for_each(|key| encode_key(key, &modes, &mut bytes));
        self.type_into(id, &bytes)
    }

    /// Queues a whole paste at once, so that nothing lands between its brackets.
    pub fn paste_into(&mut self, id: SurfaceId, text: &[u8]) -> Result<()> {
        let mut bytes = Vec::with_capacity(text.len() + 16);
        let mut paste = PasteWriter::start(&self.pane(id)?.terminal.input_modes(), &mut bytes);
        paste.chunk(text, &mut bytes);
        paste.end(&mut bytes);
        self.type_into(id, &bytes)
    }

    pub fn write_to_pane(&mut self, id: SurfaceId, bytes: &[u8]) -> Result<()> {
        let input = &mut self.pane_mut(id)?.input;
        if input.unsent().len() + bytes.len() > MAX_INPUT_BYTES {
            return Err(RpcError::limit(format!("at most {} MiB of input can wait for {id}", MAX_INPUT_BYTES >> 20)));
        }
        input.bytes.extend_from_slice(bytes);
        if !input.is_blocked() {
            self.flush_pane(id);
        }
        Ok(())
    }

    /// Sends the emulator's answers to the program's queries.
    pub fn send_replies(&mut self, id: SurfaceId) {
        let Some(pane) = self.panes.get_mut(&id) else { return };
        let replies = pane.terminal.take_replies();
        let behind_a_paste = pane.last_input.is_some_and(|at| at.elapsed().as_secs() < 60);
        if !replies.is_empty() && (behind_a_paste || pane.input.unsent().len() < MAX_UNREAD_REPLY_BYTES) {
            let _ = self.write_to_pane(id, &replies);
        }
    }

    pub fn flush_pane(&mut self, id: SurfaceId) {
        if let Some(pane) = self.panes.get_mut(&id) {
            pane.input.flush(&pane.pty, &self.reactor, move |server| server.flush_pane(id));
        }
    }
}
