//! Writing to a pane's program.

use std::io;
use std::time::Instant;

use tau_panes::input::{Key, KeyCode, KeyEvent, Modifiers, encode_key, encode_paste};
use tau_protocol::{RpcError, SurfaceId};

use super::{Backlog, ECHO_READS};
use crate::keeper::estate::FileName;
use crate::platform;
use crate::server::Server;
use crate::server::dispatch::Result;
use crate::server::outbox::write_what_fits;
use crate::server::reactor::Flow;

/// The most input that may wait for a program that is not reading.
pub const MAX_INPUT_BYTES: usize = 64 << 20;
/// A program that asks questions and never reads the answers gets no more of them past this.
const MAX_UNREAD_REPLY_BYTES: usize = 1 << 20;
/// Enter, and Ctrl+C, D, U and Z, after which a shell's line is empty.
const LINE_ENDINGS: &[u8] = b"\r\n\x03\x04\x15\x1a";
/// Ctrl+L.
const REDRAW_LINE: &[u8] = b"\x0c";

impl Server {
    /// Input from a person or a script.
    pub fn type_into(&mut self, id: SurfaceId, bytes: &[u8]) -> Result<()> {
        if self.model.surface(id)?.exit.is_some() {
            return Err(RpcError::invalid_params(format!("the program in {id} has ended")));
        }
        self.check_typist(id)?;
        let pane = self.pane_mut(id)?;
        if !bytes.is_empty() && bytes != REDRAW_LINE {
            pane.has_open_line = !pane.terminal.is_alternate() && !LINE_ENDINGS.contains(&bytes[bytes.len() - 1]);
        }
        (pane.last_input, pane.echo_reads) = (Some(Instant::now()), ECHO_READS);
        self.write_to_pane(id, bytes)
    }

    /// Presses the keys as the program has asked to get them.
    pub fn press_keys<'a>(&mut self, id: SurfaceId, keys: impl IntoIterator<Item = &'a KeyEvent>) -> Result<()> {
        let (modes, mut bytes) = (self.pane(id)?.terminal.input_modes(), Vec::new());
        keys.into_iter().for_each(|key| encode_key(key, &modes, &mut bytes));
        self.type_into(id, &bytes)
    }

    pub fn press_enter(&mut self, id: SurfaceId) -> Result<()> {
        self.press_keys(id, [&Key { code: KeyCode::Enter, modifiers: Modifiers::empty() }.into()])
    }

    /// Queues a whole paste at once, so that nothing lands between its brackets.
    pub fn paste_into(&mut self, id: SurfaceId, text: impl Into<Vec<u8>>) -> Result<()> {
        self.type_into(id, &encode_paste(text.into(), &self.pane(id)?.terminal.input_modes()))
    }

    pub fn write_to_pane(&mut self, id: SurfaceId, bytes: &[u8]) -> Result<()> {
        let pane = self.pane(id)?;
        if pane.unsent_input() + bytes.len() > MAX_INPUT_BYTES {
            return Err(RpcError::limit(format!("at most {} MiB of input can wait for {id}", MAX_INPUT_BYTES >> 20)));
        }
        // A write fails only once the program has closed its terminal, and then nobody is left to take the rest.
        let written =
            if pane.unsent_input() > 0 { 0 } else { write_what_fits(&pane.pty, bytes).unwrap_or(bytes.len()) };
        if written < bytes.len() {
            let kept = self.backlog(id).and_then(|backlog| backlog.push(&bytes[written..]));
            kept.map_err(|error| {
                RpcError::limit(format!("{id} took {written} bytes and the rest cannot wait: {error}"))
            })?;
            if self.pane(id)?.draining.is_none() {
                self.flush_pane(id);
            }
        }
        Ok(())
    }

    /// Made on first use, since most programs always keep up.
    fn backlog(&mut self, id: SurfaceId) -> io::Result<&mut Backlog> {
        match &mut self.panes.get_mut(&id).ok_or(io::ErrorKind::NotFound)?.backlog {
            Some(backlog) => Ok(backlog),
            missing => {
                let file = platform::memory_file("tau-input")?;
                self.keeper.hold(FileName::PaneInput(id), &file)?;
                Ok(missing.insert(Backlog::open(file)))
            }
        }
    }

    /// Sends the emulator's answers to the program's queries.
    pub fn send_replies(&mut self, id: SurfaceId) {
        let Some(pane) = self.panes.get_mut(&id) else { return };
        let replies = pane.terminal.take_replies();
        if pane.unsent_input() == 0 {
            pane.unread_replies = 0;
        }
        if !replies.is_empty() && pane.unread_replies < MAX_UNREAD_REPLY_BYTES {
            pane.unread_replies += replies.len();
            let _ = self.write_to_pane(id, &replies);
        }
    }

    pub fn flush_pane(&mut self, id: SurfaceId) {
        let Some(pane) = self.panes.get_mut(&id) else { return };
        let retry = move |server: &mut Server| {
            server.flush_pane(id);
            Flow::Drained
        };
        if pane.backlog.as_mut().is_some_and(|backlog| backlog.flush(&pane.pty)) {
            pane.draining.get_or_insert_with(|| self.reactor.on_writable(&pane.pty, retry));
        } else {
            pane.draining = None;
        }
    }
}
