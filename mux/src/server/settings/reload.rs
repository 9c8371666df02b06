//! Following the configuration on disk. A file with a mistake changes nothing.

use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use serde_json::Value;
use tau_panes::history::HistoryLimits;
use tau_protocol::config::{Config, FileError, TomlFile};
use tau_protocol::methods::config::{Get, Reload};
use tau_protocol::{Done, RpcError};

use super::{Settings, themes};
use crate::chrome::{Badge, Tone};
use crate::keeper::estate::FileName;
use crate::path_watch::PathWatch;
use crate::server::Server;
use crate::server::dispatch::{self, Answer, Call};
use crate::server::reactor::{Flow, Job};

/// An editor saves in several steps, between which the file may be empty or missing.
const SETTLING: Duration = Duration::from_millis(50);
/// The name of the trouble in `system.health`.
const PART: &str = "config";

#[derive(Default)]
pub struct Reloader {
    watch: Option<(Rc<PathWatch>, Job)>,
    settling: Option<Job>,
}

/// A copy of the last file that had no mistake, for a server that starts while the real one has.
fn last_good_path(socket: &Path) -> PathBuf {
    tau_protocol::state_dir(socket).join("last-good-config.toml")
}

impl Settings {
    /// The best settings that can be had. [`Server::follow_config`] reports what is wrong.
    pub fn at_start(socket: &Path) -> Self {
        let mut file = TomlFile { path: Config::path(), text: String::new() };
        if let Ok(read) = TomlFile::read_optional(&file.path) {
            match Self::of(&read) {
                Ok(settings) => return settings,
                Err(_) => file = read,
            }
        }
        if let Ok(last_good) = TomlFile::read(&last_good_path(socket)) {
            file.text = last_good.text;
        }
        Self::salvage(&file).0
    }
}

impl Server {
    /// Starts to watch the files, once the first panes and frames are out of the way.
    pub fn follow_config(&mut self, inherited: Option<OwnedFd>) {
        self.reloader.settling = Some(self.reactor.soon(|server| {
            let is_held = inherited.is_some();
            let watching = PathWatch::new(inherited).map(Rc::new).and_then(|watch| {
                if let Some(heirloom) = watch.heirloom().filter(|_| !is_held) {
                    let _ = server.keeper.hold(FileName::Watch, heirloom);
                }
                Ok((Rc::clone(&watch), server.reactor.on_readable(watch, Server::config_files_stirred)?))
            });
            server.reloader.watch = watching.inspect_err(|error| server.cannot_watch(error)).ok();
            let _ = server.reload_config();
        }));
    }

    /// Stays in the bar after the message about a mistake has gone.
    pub fn config_badge(&self) -> Option<Badge> {
        self.has_trouble(PART).then(|| Badge::new("bad config", Tone::Error))
    }

    fn cannot_watch(&self, error: &std::io::Error) {
        crate::log::log!("cannot watch the configuration ({error}); after a change, run `tau config reload`");
    }

    fn config_files_stirred(&mut self) -> Flow {
        if self.reloader.watch.as_ref().is_some_and(|(watch, _)| watch.take_changes()) {
            self.reloader.settling = Some(self.reactor.after(SETTLING, Server::reload_if_settled));
        }
        Flow::Drained
    }

    /// A save that has only begun raises no event, and has left the file empty.
    fn reload_if_settled(&mut self) {
        let read = self.read_settings();
        let written = std::fs::metadata(Config::path()).and_then(|file| file.modified());
        if written.is_ok_and(|written| written.elapsed().is_ok_and(|age| age < SETTLING / 2)) {
            self.reloader.settling = Some(self.reactor.after(SETTLING, Server::reload_if_settled));
        } else {
            let _ = self.take_settings(read);
        }
    }

    /// The watches are set before each file is read, so that no save falls between the two.
    fn read_settings(&self) -> Result<(Settings, TomlFile), FileError> {
        let path = Config::path();
        let watch = |config: &Config| {
            let themes = [true, false].map(|dark| themes::path(&path, themes::choice(&config.theme, dark).1));
            if let Some((watch, _)) = &self.reloader.watch {
                let paths = [&path].into_iter().chain(&themes).map(PathBuf::as_path);
                watch.follow(paths).unwrap_or_else(|error| self.cannot_watch(&error));
            }
        };
        watch(&self.settings.config);
        let file = TomlFile::read_optional(&path)?;
        let config: Config = file.parse()?;
        if config.theme != self.settings.config.theme {
            watch(&config);
        }
        Ok((Settings::of(&file)?, file))
    }

    /// Unlike a save, this asks again about a loosening that the user refused.
    pub fn reload_on_request(&mut self) -> dispatch::Result<()> {
        self.withdraw_loosening_questions();
        self.reload_config().map_err(|error| RpcError::invalid_params(error.to_string()))
    }

    fn reload_config(&mut self) -> Result<(), FileError> {
        self.take_settings(self.read_settings())
    }

    fn take_settings(&mut self, read: Result<(Settings, TomlFile), FileError>) -> Result<(), FileError> {
        let (mut settings, file) = read.inspect_err(|error| {
            // The bar is narrow, and the folder is always the same.
            let path = error.path.strip_prefix(tau_protocol::config_dir()).unwrap_or(&error.path).to_owned();
            self.report_trouble(PART, Tone::Error, FileError { path, ..error.clone() }.to_string());
        })?;
        self.hold_back_loosening(&mut settings.config);
        let old = &self.settings;
        let is_news =
            (&old.config, &old.theme, &old.light_theme) != (&settings.config, &settings.theme, &settings.light_theme);
        let was_broken = self.has_trouble(PART);
        self.clear_trouble(PART);
        self.keep_as_last_good(file.text);
        if is_news {
            self.apply_settings(settings);
        }
        if is_news || was_broken {
            self.client_ids().into_iter().for_each(|id| self.show_message(id, Tone::Ok, "settings reloaded"));
        }
        Ok(())
    }

    fn keep_as_last_good(&self, text: String) {
        let path = last_good_path(&self.estate.socket);
        if TomlFile::read_optional(&path).is_ok_and(|kept| kept.text == text) {
            return;
        }
        self.reactor.offload(self.saver.disk.write(path, text.into()), |_, _| {}).detach();
    }

    /// Every change of settings in a running server passes through here.
    fn apply_settings(&mut self, settings: Settings) {
        let old = std::mem::replace(&mut self.settings, settings);
        if old.history != self.settings.history {
            self.raise_history_limits();
        }
        if old.history_on_disk != self.settings.history_on_disk {
            self.history_setting_changed();
        }
        self.follow_service_settings();
        // The sidebar's width decides the panes' room. The client that was used last stays so.
        let others = self.client_ids().into_iter().filter(|&id| Some(id) != self.latest_client);
        others.chain(self.latest_client).collect::<Vec<_>>().into_iter().for_each(|id| self.claim(id));
        self.chrome_changed();
    }

    /// A lower limit is for new panes only, so that no edit of the file erases history.
    fn raise_history_limits(&mut self) {
        let wanted = self.settings.history;
        for id in self.panes.keys().copied().collect::<Vec<_>>() {
            let Some(history) = self.panes.get_mut(&id).map(|pane| pane.terminal.history_mut()) else { continue };
            let HistoryLimits { lines, bytes } = history.limits();
            history.set_limits(HistoryLimits { lines: lines.max(wanted.lines), bytes: bytes.max(wanted.bytes) });
            self.checkpoint(id);
        }
    }
}

impl Answer for Get {
    fn answer(self, server: &mut Server, _: &Call) -> dispatch::Result<Value> {
        serde_json::to_value(&server.settings.config).map_err(|error| RpcError::internal(error.to_string()))
    }
}

impl Answer for Reload {
    fn answer(self, server: &mut Server, _: &Call) -> dispatch::Result<Done> {
        server.reload_on_request().map(|()| Done)
    }
}
