//! Panes' history on disk, for users who turn that on: a file of text and colours for each pane.

use std::fs;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use tau_panes::ReadOptions;
use tau_protocol::SurfaceId;

use super::disk::Change;
use crate::chrome::Tone;
use crate::server::Server;

/// What a power cut can cost. An orderly shutdown costs nothing.
const SAVE_DELAY: Duration = Duration::from_secs(30);
/// The running saves hold only this much, so that they never stall the loop. The last one holds everything.
const RUNNING_LINES: usize = 2000;

impl Server {
    pub(super) fn history_folder(&self) -> PathBuf {
        self.state_directory().join("history")
    }

    fn history_path(&self, id: SurfaceId) -> PathBuf {
        self.history_folder().join(id.0.to_string())
    }

    /// Saves the pane's last `lines`, or all. The file of a pane that has gone is removed.
    fn save_history(&self, id: SurfaceId, lines: Option<usize>) -> Change {
        let options = ReadOptions { lines, scrollback: true, join: true, ansi: true };
        match self.panes.get(&id) {
            Some(pane) => self.saver.disk.write(self.history_path(id), pane.terminal.read_text(options).into()),
            None => self.saver.disk.remove(self.history_path(id)),
        }
    }

    pub fn history_changed(&mut self, id: SurfaceId) {
        if self.settings.history_on_disk {
            self.saver.unsaved_history.insert(id);
            self.saver.history_timer.get_or_insert_with(|| self.reactor.after(SAVE_DELAY, Server::save_next_history));
        }
    }

    /// Turning it on saves what the panes hold already, and turning it off removes what was saved.
    pub fn history_setting_changed(&mut self) {
        (self.saver.unsaved_history, self.saver.history_timer) = Default::default();
        self.clear_trouble("history");
        self.panes.keys().copied().collect::<Vec<_>>().into_iter().for_each(|id| self.history_changed(id));
        if !self.settings.history_on_disk {
            self.reactor.offload(self.saver.disk.remove(self.history_folder()), |_, _| {}).detach();
        }
    }

    pub fn erase_saved_history(&mut self, id: SurfaceId) -> io::Result<()> {
        self.history_changed(id);
        self.saver.disk.remove(self.history_path(id))()
    }

    fn save_next_history(&mut self) {
        let Some(id) = self.saver.unsaved_history.pop_first() else {
            self.saver.history_timer = None;
            return;
        };
        let write = self.save_history(id, Some(RUNNING_LINES));
        self.saver.history_timer = Some(self.reactor.offload(write, move |server, outcome| {
            let Err(error) = outcome else {
                server.clear_trouble("history");
                return server.save_next_history();
            };
            server.report_trouble("history", Tone::Warn, format!("cannot save history for the next start: {error}"));
            server.saver.history_timer = None;
            server.history_changed(id);
        }));
    }

    /// Call before a pane goes. If the machine may be going down, its history is saved whole.
    pub fn history_ending(&mut self, id: SurfaceId) {
        if self.settings.history_on_disk && self.is_losing() {
            let _ = self.save_history(id, None)();
        }
        self.history_changed(id);
    }

    pub(super) fn save_all_history(&self) -> io::Result<()> {
        if !self.settings.history_on_disk {
            return self.saver.disk.remove(self.history_folder())();
        }
        // In a shutdown, panes that have just gone are still in the saved layout.
        if !self.is_losing() {
            self.remove_history_of_closed_panes();
        }
        self.panes.keys().try_for_each(|&id| self.save_history(id, None)())
    }

    fn remove_history_of_closed_panes(&self) {
        for file in fs::read_dir(self.history_folder()).into_iter().flatten().flatten() {
            let id = file.file_name().to_str().and_then(|name| name.parse().ok()).map(SurfaceId);
            if id.is_none_or(|id| !self.panes.contains_key(&id)) {
                let _ = self.saver.disk.remove(file.path())();
            }
        }
    }

    /// Call before the pane's first output is read.
    pub(super) fn restore_history(&mut self, id: SurfaceId) {
        let text = self.settings.history_on_disk.then(|| fs::read_to_string(self.history_path(id)).ok()).flatten();
        let (Some(text), Some(pane)) = (text, self.panes.get_mut(&id)) else { return };
        pane.terminal.feed(text.replace('\n', "\r\n").as_bytes());
        pane.terminal.feed(b"\x1b[m\r\n");
        pane.terminal.take_replies();
        pane.terminal.take_events();
        self.checkpoint(id);
    }
}
