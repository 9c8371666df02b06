//! What arrives from a terminal, and where it goes: to a dialog, a key binding or the focused pane.

use std::time::{Duration, Instant};

use rustix::io::Errno;
use serde::{Deserialize, Serialize};
use tau_panes::input::{Input, KeyCode, KeyEvent, KeyKind, Reply};

use super::Client;
use crate::attach::notice::Notice;
use crate::chrome::Tone;
use crate::server::Server;
use crate::server::actions::Action;
use crate::server::connection::ConnectionId;
use crate::server::dispatch::Result;
use crate::server::pane::MAX_INPUT_BYTES;
use crate::server::reactor::{Flow, Job};

/// How long after a repeating action its key works again without the prefix, as in tmux.
const REPEAT_TIME: Duration = Duration::from_millis(500);
const READ_BYTES: usize = 4096;
/// A read shorter than this has emptied the terminal.
const SHORT_READ: usize = 256;

#[derive(Default, Serialize, Deserialize)]
pub struct Keys {
    pub after_prefix: bool,
    #[serde(skip)]
    repeat_until: Option<Instant>,
    /// Keys that went to the pane and are still down. Only their releases are the pane's.
    held_by_pane: Vec<KeyCode>,
    /// Runs from the prefix until the next key, or until it is time to show the keys.
    #[serde(skip)]
    pause: Option<Job>,
    #[serde(skip)]
    is_pause_over: bool,
    /// This is the user's first start, and they have not pressed the prefix yet.
    #[serde(default)]
    pub is_newcomer: bool,
}

impl Keys {
    pub fn has_paused(&self) -> bool {
        self.after_prefix && self.is_pause_over
    }
}

/// Whom a key is for.
enum Route {
    Pane,
    Overlay,
    Action(&'static Action),
    Nobody,
}

impl Server {
    pub(super) fn read_client(&mut self, id: ConnectionId) -> Flow {
        let Some(client) = self.clients.get_mut(&id) else { return Flow::Stop };
        if !client.tty.is_ours() {
            self.release_client(id, &Notice::Background {});
            return Flow::Stop;
        }
        let (mut buffer, mut inputs) = ([0; READ_BYTES], Vec::new());
        let length = match rustix::io::read(client.tty.descriptor(), &mut buffer) {
            Ok(length @ 1..) => length,
            Err(Errno::AGAIN) => return Flow::Drained,
            Err(Errno::INTR) => return Flow::More,
            _ => {
                self.release_client(id, &Notice::Exit { message: "the terminal has gone".into() });
                return Flow::Stop;
            }
        };
        client.state.decoder.push(&buffer[..length], &mut inputs);
        self.take_inputs(id, inputs);
        if length < SHORT_READ { Flow::Drained } else { Flow::More }
    }

    fn take_inputs(&mut self, id: ConnectionId, inputs: Vec<Input>) {
        for input in inputs {
            if let Err(error) = self.take_input(id, input) {
                self.show_message(id, Tone::Error, &error.message);
            }
            self.reconcile();
        }
        self.await_more_input(id);
    }

    pub(super) fn await_more_input(&mut self, id: ConnectionId) {
        let Some(client) = self.clients.get_mut(&id) else { return };
        let expire = move |server: &mut Server| {
            let mut inputs = Vec::new();
            server.clients.entry(id).and_modify(|client| client.state.decoder.expire(&mut inputs));
            server.take_inputs(id, inputs);
        };
        client.input_timeout = client.state.decoder.timeout().map(|timeout| self.reactor.after(timeout, expire));
    }

    fn take_input(&mut self, id: ConnectionId, input: Input) -> Result<()> {
        let Some(Client { state, .. }) = self.clients.get_mut(&id) else { return Ok(()) };
        match input {
            Input::Key(event) => return self.take_key(id, &event),
            Input::Mouse(event) => return self.take_mouse(id, &event),
            Input::Reply(reply) => self.take_reply(id, &reply),
            Input::Focus(has_focus) => {
                state.has_focus = has_focus;
                self.report_focus();
                self.read_watched_notifications();
            }
            Input::PasteStart => state.paste.clear(),
            // What is kept of a longer paste is enough to have it refused.
            Input::Paste(_) if state.paste.len() > MAX_INPUT_BYTES => {}
            Input::Paste(bytes) => state.paste.extend_from_slice(&bytes),
            Input::PasteEnd => {
                let text = std::mem::take(&mut state.paste);
                return self.take_paste(id, &text);
            }
        }
        Ok(())
    }

    fn take_reply(&mut self, id: ConnectionId, reply: &Reply) {
        let Some(Client { state, frames, .. }) = self.clients.get_mut(&id) else { return };
        let changed = state.outer.on_reply(reply, &mut state.outbox.bytes);
        state.decoder.expect_replies(state.outer.probing());
        if let Reply::Graphics { id: Some(image), message } = reply
            && message != "OK"
        {
            frames.refuse_image(*image);
        }
        frames.changed();
        if changed {
            frames.chrome_changed();
            self.send_restore(id);
            if self.latest_client == Some(id) {
                self.claim(id);
            }
        }
    }

    fn take_paste(&mut self, id: ConnectionId, text: &[u8]) -> Result<()> {
        self.claim(id);
        if self.has_overlay(id) {
            return self.paste_in_overlay(id, &String::from_utf8_lossy(text));
        }
        self.type_for(id, |server, pane| {
            server.thaw(pane);
            server.report_typing(pane);
            server.paste_into(pane, text)
        })
    }

    fn take_key(&mut self, id: ConnectionId, event: &KeyEvent) -> Result<()> {
        if event.kind != KeyKind::Release {
            self.claim(id);
        }
        match self.route(id, event) {
            Route::Pane => self.key_at_focus(id, event),
            Route::Overlay => self.key_in_overlay(id, &event.key),
            Route::Action(action) => self.run_action_for(id, action),
            Route::Nobody => Ok(()),
        }
    }

    /// Also for an overlay that gives way to the prefix.
    pub fn press_prefix(&mut self, id: ConnectionId) {
        let Some(keys) = self.clients.get_mut(&id).map(|client| &mut client.state.keys) else { return };
        (keys.after_prefix, keys.is_pause_over, keys.is_newcomer) = (true, false, false);
        let delay = Duration::from_millis(self.settings.config.keys.help_after_ms.into());
        keys.pause = (!delay.is_zero()).then(|| self.reactor.after(delay, move |server| server.end_pause(id)));
    }

    fn end_pause(&mut self, id: ConnectionId) {
        if let Some(Client { state, frames, .. }) = self.clients.get_mut(&id) {
            state.keys.is_pause_over = true;
            frames.answer_user();
        }
    }

    fn route(&mut self, id: ConnectionId, event: &KeyEvent) -> Route {
        let Some(Client { state, overlay, frames, .. }) = self.clients.get_mut(&id) else { return Route::Nobody };
        let (keys, keymap, key) = (&mut state.keys, &self.settings.keymap, event.key);
        let was_held =
            keys.held_by_pane.iter().position(|&code| code == key.code).map(|index| keys.held_by_pane.remove(index));
        if event.kind == KeyKind::Release {
            return if was_held.is_some() { Route::Pane } else { Route::Nobody };
        }
        if key.is_modifier() && (keys.after_prefix || overlay.is_some()) {
            return Route::Nobody;
        }
        let may_repeat = keys.repeat_until.take().is_some_and(|until| Instant::now() < until);
        let after_prefix = std::mem::take(&mut keys.after_prefix);
        keys.pause = None;
        let route = match keymap.after_prefix(key).filter(|action| after_prefix || (may_repeat && action.repeats)) {
            _ if overlay.is_some() => Route::Overlay,
            None if key == keymap.prefix && after_prefix => Route::Pane,
            _ if key == keymap.prefix && !after_prefix => {
                frames.answer_user();
                self.press_prefix(id);
                return Route::Nobody;
            }
            Some(action) => {
                keys.repeat_until = action.repeats.then(|| Instant::now() + REPEAT_TIME);
                Route::Action(action)
            }
            None if after_prefix => Route::Nobody,
            None => keymap.without_prefix(key).map_or(Route::Pane, Route::Action),
        };
        if matches!(route, Route::Pane) {
            keys.held_by_pane.truncate(15);
            keys.held_by_pane.insert(0, key.code);
        }
        if after_prefix || !matches!(route, Route::Pane) {
            frames.answer_user();
        }
        route
    }
}
