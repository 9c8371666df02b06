//! Copies: getting them to the user's clipboard, keeping the latest, and pasting those.

use std::collections::VecDeque;
use std::io;

use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine};
use tau_protocol::{RpcError, SurfaceId};

use super::Desktop;
use crate::chrome::Tone;
use crate::chrome::dialog::{Item, Picker};
use crate::server::Server;
use crate::server::connection::ConnectionId;
use crate::server::dispatch::Result;
use crate::server::reactor::Job;

/// As many as tmux keeps.
const MAX_COPIES: usize = 50;
/// For all but the newest, which is always kept.
const MAX_OLDER_BYTES: usize = 16 << 20;
/// Terminals that limit OSC 52 start at about this much base64, and drop more without a word.
const SURE_BYTES: usize = 100_000;
/// How much of a copy is listed.
const LABEL_BYTES: usize = 200;

#[derive(Default)]
pub struct Clipboard {
    /// Newest first.
    pub copies: VecDeque<String>,
    /// One tool runs at a time, so that the last copy is the one that stays.
    tool: Option<Job>,
    next: Option<Delivery>,
}

/// A copy on its way to a clipboard tool.
struct Delivery {
    client: ConnectionId,
    desktop: Desktop,
    tools: Vec<Vec<String>>,
    text: String,
    /// What the user is told if no tool is installed.
    doubt: Option<String>,
}

fn amount(text: &str) -> String {
    let (count, unit) = match text.lines().count() {
        0 | 1 => (text.chars().count(), "character"),
        lines => (lines, "line"),
    };
    format!("{count} {unit}{}", if count == 1 { "" } else { "s" })
}

impl Server {
    /// Something that the user has copied.
    pub(super) fn copy(&mut self, client: ConnectionId, text: String) {
        if !text.is_empty() {
            self.show_message(client, Tone::Ok, &format!("copied {}", amount(&text)));
            self.deliver(client, &BASE64_STANDARD.encode(&text), &text);
            self.keep_copy(text);
        }
    }

    /// A program's OSC 52 write, which goes to the terminal that was used last.
    pub fn copy_from_pane(&mut self, id: SurfaceId, base64: &str) {
        let Ok(bytes) = BASE64_STANDARD_NO_PAD.decode(base64.trim_end_matches('=')) else {
            return self
                .tell_everyone(Tone::Warn, format!("a clipboard write from {id} was not base64, and was dropped"));
        };
        let text = String::from_utf8_lossy(&bytes).into_owned();
        match self.latest_client {
            Some(client) => self.deliver(client, base64, &text),
            None => self.tell_everyone(Tone::Info, format!("{id} copied while detached: {}", self.paste_hint())),
        }
        self.keep_copy(text);
    }

    fn paste_hint(&self) -> String {
        let keys = self.settings.keymap.usual_keys("paste");
        format!("{} pastes it", keys.as_deref().unwrap_or("the action `paste`"))
    }

    fn keep_copy(&mut self, text: String) {
        let copies = &mut self.copying.clipboard.copies;
        let mut older = 0;
        copies.truncate(MAX_COPIES - 1);
        copies.retain(|copy| {
            older += copy.len();
            *copy != text && older <= MAX_OLDER_BYTES
        });
        if !text.is_empty() {
            copies.push_front(text);
        }
    }

    /// By OSC 52, and by a tool too unless the terminal is known to take that.
    fn deliver(&mut self, id: ConnectionId, base64: &str, text: &str) {
        let (hint, command) = (self.paste_hint(), self.settings.config.copy.command.clone());
        let Some(client) = self.clients.get_mut(&id) else { return };
        let (desktop, sent) = (client.state.desktop.clone(), client.send_clipboard(base64));
        self.flush_client(id);
        let doubt = match sent {
            Some(true) if command.is_empty() => return,
            _ if !command.is_empty() => Some(format!("copy.command: there is no program {:?}", command[0])),
            None => Some(format!("the copy cannot reach your clipboard; {hint}")),
            Some(_) if base64.len() > SURE_BYTES => Some(format!("this terminal may drop so long a copy; {hint}")),
            Some(_) => None,
        };
        let tools = if command.is_empty() { desktop.clipboard_tools() } else { vec![command] };
        self.copying.clipboard.next = Some(Delivery { client: id, desktop, tools, text: text.to_owned(), doubt });
        if self.copying.clipboard.tool.is_none() {
            self.run_next_tool();
        }
    }

    fn run_next_tool(&mut self) {
        let clipboard = &mut self.copying.clipboard;
        clipboard.tool = clipboard.next.take().map(|Delivery { client, desktop, tools, text, doubt }| {
            let report = move |server: &mut Server, outcome: io::Result<()>| {
                let warning = outcome.err().and_then(|error| match error.kind() {
                    io::ErrorKind::NotFound => doubt,
                    _ => Some(format!("the clipboard tool failed: {error}")),
                });
                warning.inspect(|warning| server.show_message(client, Tone::Warn, warning));
                server.run_next_tool();
            };
            self.reactor.offload(move || desktop.hand_over(&tools, text.as_bytes()), report)
        });
    }

    fn check_reader(&self) -> Result<()> {
        if self.is_serving_a_pane() { Err(RpcError::refused("a pane cannot read what was copied")) } else { Ok(()) }
    }

    pub fn paste_last_copy(&mut self, id: SurfaceId) -> Result<()> {
        self.check_reader()?;
        let text = self.copying.clipboard.copies.front().ok_or_else(nothing_copied)?.clone();
        self.paste_text(id, &text)
    }

    /// Line breaks become Enter, as terminals paste them.
    fn paste_text(&mut self, id: SurfaceId, text: &str) -> Result<()> {
        self.thaw(id);
        self.paste_into(id, text.replace("\r\n", "\r").replace('\n', "\r"))
    }

    pub fn choose_copy(&mut self, client: ConnectionId, id: SurfaceId) -> Result<()> {
        self.check_reader()?;
        let copies = self.copying.clipboard.copies.clone();
        if copies.is_empty() {
            return Err(nothing_copied());
        }
        let items = copies.iter().enumerate().map(|(age, text)| {
            Item::new(text[..text.floor_char_boundary(LABEL_BYTES)].trim(), age).with_key(amount(text))
        });
        self.ask(client, Picker::new("Paste", items.collect()), move |server, age| server.paste_text(id, &copies[age]));
        Ok(())
    }
}

fn nothing_copied() -> RpcError {
    RpcError::not_found("nothing has been copied yet")
}
