//! Scrolling back, copy mode, searching and the clipboard.
//!
//! A pane that is scrolled back shows a capture of itself, while its program runs on. Whatever may cross a whole
//! history is done by a worker.

mod clipboard;
mod commands;
mod desktop;
mod editor;
mod everywhere;
mod history;
mod keys;
mod reading;
mod search;
mod selecting;
mod shown;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use tau_panes::input::{Key, KeyCode, KeyEvent, KeyKind};
use tau_panes::scrollback::{Sheet, Viewer};
use tau_protocol::SurfaceId;

use super::Server;
use super::connection::ConnectionId;
use super::dispatch::Result;
use super::reactor::Job;
use crate::chrome::Tone;
pub use desktop::Desktop;
pub use history::CarriedSearch;
pub use reading::CarriedReading;

/// The most keys that wait for a search to end.
const MAX_WAITING_KEYS: usize = 4096;

/// What all panes share.
#[derive(Default)]
pub struct Copying {
    pub clipboard: clipboard::Clipboard,
    last_search: Option<search::Query>,
    searches: history::Searches,
    readings: reading::Readings,
}

/// The state of a pane that shows a capture.
pub struct Scrollback {
    viewer: Viewer,
    /// It has a cursor and takes every key. Otherwise it is only scrolled, and typing ends that.
    is_copy_mode: bool,
    captured: Instant,
    shown: shown::Shown,
    pending: commands::Pending,
    /// The last search found nothing.
    missed: bool,
    task: Option<Task>,
    /// Keys that came during the task, and start from where it ends.
    waiting: VecDeque<(ConnectionId, KeyEvent)>,
    /// Ends the showing of what the mouse has copied.
    flash: Option<Job>,
}

/// Work on another thread, which is told to stop when this is dropped.
struct Task {
    _job: Job,
    _wanted: Arc<()>,
}

impl Server {
    /// `work` gets a way to ask whether it is still wanted.
    fn start_task<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Fn() -> bool) -> T + Send + 'static,
        done: impl FnOnce(&mut Server, T) + 'static,
    ) -> Task {
        let wanted = Arc::new(());
        let watched = Arc::downgrade(&wanted);
        Task { _job: self.reactor.offload(move || work(&|| watched.strong_count() > 0), done), _wanted: wanted }
    }

    pub fn is_scrolled(&self, id: SurfaceId) -> bool {
        self.panes.get(&id).is_some_and(|pane| pane.scrollback.is_some())
    }

    /// The pane's scrollback, for changing it. A live pane is captured first.
    fn freeze(&mut self, id: SurfaceId) -> Result<&mut Scrollback> {
        self.show_scrollback(id);
        let pane = self.pane_mut(id)?;
        let scrollback = pane.scrollback.get_or_insert_with(|| {
            Box::new(Scrollback {
                viewer: Viewer::new(pane.terminal.capture(), pane.terminal.size()),
                is_copy_mode: false,
                captured: Instant::now(),
                shown: Default::default(),
                pending: Default::default(),
                missed: false,
                task: None,
                waiting: VecDeque::new(),
                flash: None,
            })
        });
        scrollback.viewer.resize(pane.terminal.size());
        Ok(scrollback)
    }

    /// Shows the live screen again.
    pub fn thaw(&mut self, id: SurfaceId) {
        if self.panes.get_mut(&id).and_then(|pane| pane.scrollback.take()).is_some() {
            self.show_scrollback(id);
        }
    }

    /// A pane that was only scrolled is live again once there is nothing left to hold it for.
    fn thaw_if_idle(&mut self, id: SurfaceId) {
        let is_idle = |Scrollback { viewer, is_copy_mode, .. }: &Scrollback| {
            !is_copy_mode && viewer.selection.is_none() && viewer.hints.is_none() && viewer.is_at_bottom()
        };
        if self.panes.get(&id).and_then(|pane| pane.scrollback.as_deref()).is_some_and(is_idle) {
            self.thaw(id);
        }
    }

    pub fn enter_copy_mode(&mut self, id: SurfaceId) -> Result<()> {
        self.freeze(id)?.is_copy_mode = true;
        Ok(())
    }

    pub fn scroll(&mut self, id: SurfaceId, rows: isize) -> Result<()> {
        if rows < 0 || self.is_scrolled(id) {
            let viewer = &mut self.freeze(id)?.viewer;
            viewer.hints = None;
            viewer.scroll(rows);
            self.thaw_if_idle(id);
        }
        Ok(())
    }

    pub fn quick_select(&mut self, client: ConnectionId, id: SurfaceId) -> Result<()> {
        let viewer = &mut self.freeze(id)?.viewer;
        viewer.hints = Some(viewer.find_hints()).filter(|hints| !hints.all.is_empty());
        if viewer.hints.is_none() {
            self.show_message(client, Tone::Info, "no URL, path or hash is in view");
            self.thaw_if_idle(id);
        }
        Ok(())
    }

    /// A key that the user typed at a pane, which its program gets unless the pane is scrolled back.
    pub fn key_at_focus(&mut self, client: ConnectionId, event: &KeyEvent) -> Result<()> {
        let focus = self.workspace_of(client).map(|workspace| workspace.focus());
        if let Some(id) = focus.filter(|&id| self.is_scrolled(id))
            && self.key_in_scrollback(client, id, event)?
        {
            return Ok(());
        }
        self.type_for(client, |server, pane| {
            if event.kind != KeyKind::Release && !event.key.is_modifier() {
                server.report_typing(pane);
            }
            server.press_keys(pane, [event])
        })
    }

    /// Says whether the key was used up.
    fn key_in_scrollback(&mut self, client: ConnectionId, id: SurfaceId, event: &KeyEvent) -> Result<bool> {
        if event.kind == KeyKind::Release || event.key.is_modifier() {
            return Ok(true);
        }
        let (scrollback, key) = (self.freeze(id)?, event.key);
        let page = scrollback.viewer.height().saturating_sub(2).max(1) as isize;
        if scrollback.task.is_some() && key != Key::ctrl('c') {
            scrollback.waiting.truncate(MAX_WAITING_KEYS);
            scrollback.waiting.push_back((client, event.clone()));
        } else if scrollback.viewer.hints.is_some() {
            self.key_in_hints(client, id, key)?;
        } else if scrollback.is_copy_mode {
            self.key_in_copy_mode(client, id, key)?;
        } else if let KeyCode::PageUp | KeyCode::PageDown = key.code {
            self.scroll(id, if key.code == KeyCode::PageUp { -page } else { page })?;
        } else {
            // An Escape that only meant "back" must not interrupt an agent.
            self.thaw(id);
            return Ok(key.code == KeyCode::Escape);
        }
        Ok(true)
    }

    /// A letter goes towards a label, and a capital pastes the text too. Any other key ends the labels.
    fn key_in_hints(&mut self, client: ConnectionId, id: SurfaceId, key: Key) -> Result<()> {
        let hints = &mut self.freeze(id)?.viewer.hints;
        let letter = key.typed().filter(char::is_ascii_alphabetic);
        let chosen = letter.and_then(|letter| hints.as_mut()?.press(letter.to_ascii_lowercase()));
        if letter.is_none() || chosen.is_some() {
            *hints = None;
            self.thaw_if_idle(id);
        }
        let Some(text) = chosen else { return Ok(()) };
        self.copy(client, text);
        if letter.is_some_and(|letter| letter.is_ascii_uppercase()) { self.paste_last_copy(id) } else { Ok(()) }
    }

    /// Runs `work` on the pane's capture in place of any earlier work, and holds the pane's keys until it is done.
    fn work_on<T: Send + 'static>(
        &mut self,
        id: SurfaceId,
        work: impl FnOnce(&Sheet, &dyn Fn() -> bool) -> T + Send + 'static,
        done: impl FnOnce(&mut Scrollback, T) + 'static,
    ) -> Result<()> {
        let sheet = self.freeze(id)?.viewer.sheet();
        let (capture, cols) = (Arc::clone(sheet.capture()), sheet.cols());
        let finish = move |server: &mut Server, result| {
            let Ok(scrollback) = server.freeze(id) else { return };
            scrollback.task = None;
            done(scrollback, result);
            let waiting = std::mem::take(&mut scrollback.waiting);
            server.retake_keys(id, waiting);
        };
        let task = self.start_task(move |wanted| work(&Sheet::new(capture, cols), wanted), finish);
        self.freeze(id)?.task = Some(task);
        Ok(())
    }

    /// One of the keys may open the search line or leave copy mode. None answers a dialog that opened by other means.
    fn retake_keys(&mut self, id: SurfaceId, keys: VecDeque<(ConnectionId, KeyEvent)>) {
        let others: Vec<_> = self.client_ids().into_iter().filter(|&client| self.has_overlay(client)).collect();
        for (client, event) in keys {
            let is_used = if self.has_overlay(client) && !others.contains(&client) {
                self.key_in_overlay(client, &event.key).map(|()| true)
            } else if self.is_scrolled(id) {
                self.key_in_scrollback(client, id, &event)
            } else {
                Ok(false)
            };
            let outcome = is_used.and_then(|is_used| if is_used { Ok(()) } else { self.press_keys(id, [&event]) });
            self.tell_failure(client, outcome);
        }
    }

    fn tell_failure(&mut self, client: ConnectionId, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.show_message(client, Tone::Error, &error.message);
        }
    }
}
