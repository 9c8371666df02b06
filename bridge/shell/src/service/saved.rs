//! The list of sessions on disk, from which the next process of the service takes up their panes.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tau_agent::lock;
use tau_protocol::methods::output::Subscribe;

use super::session::{Reason, Record, Session};
use super::{Hub, State};
use crate::monitor::Runner;
use crate::request::Strategy;

/// For transcripts and snapshots.
pub fn folder(socket: &Path) -> PathBuf {
    tau_protocol::state_dir(socket).join("shells")
}

/// It exists only while there are sessions.
pub fn path(socket: &Path) -> PathBuf {
    folder(socket).with_extension("json")
}

fn write(path: &Path, text: &str) -> io::Result<()> {
    let fresh = path.with_extension("new");
    fs::File::options().write(true).create(true).truncate(true).mode(0o600).open(&fresh)?.write_all(text.as_bytes())?;
    fs::rename(fresh, path)
}

impl State {
    pub(super) fn save(&mut self) {
        let records = Vec::from_iter(self.listed().map(|session| &session.record));
        let text = if self.sessions.is_empty() { Ok(String::new()) } else { serde_json::to_string(&records) };
        let Some(text) = text.ok().filter(|text| *text != self.saved) else { return };
        let path = path(&tau_protocol::socket_path(None));
        match if text.is_empty() { fs::remove_file(&path) } else { write(&path, &text) } {
            Err(error) if !text.is_empty() => eprintln!("cannot write {}: {error}", path.display()),
            _ => self.saved = text,
        }
    }
}

impl Hub {
    pub(super) fn restore(self: &Arc<Self>) {
        let mut state = lock(&self.state);
        state.saved = fs::read_to_string(path(&tau_protocol::socket_path(None))).unwrap_or_default();
        for record in serde_json::from_str::<Vec<Record>>(&state.saved).unwrap_or_default() {
            let Ok(mut session) = Session::new(record, self.link.clone()) else { continue };
            let pane = session.find_pane();
            let lost_its_pane = session.record.pane.take_if(|_| pane.is_none()).is_some();
            session.record.exit = pane.and_then(|pane| pane.exit).or(session.record.exit);
            session.record.is_shown &= !lost_its_pane;
            session.locate();
            session.keep_output();
            if session.is_running() {
                self.resume(&mut session, lost_its_pane);
            } else if lost_its_pane {
                continue;
            }
            state.sessions.push(session);
        }
        self.settle(&mut state);
    }

    fn resume(self: &Arc<Self>, session: &mut Session, lost_its_pane: bool) {
        let plan = &session.record.plan;
        // An environment may hold secrets, so it is not saved, and commands are not run without it.
        let runs_commands =
            plan.monitor.as_ref().is_some_and(|it| it.detector.is_some() || it.strategy() == Strategy::PollDiff);
        let (shell, cwd) = (plan.shell.clone(), plan.cwd.clone());
        let runner = Runner { shell, cwd, env: BTreeMap::new(), cancel: session.cancel.clone() };
        if lost_its_pane || runs_commands {
            session.end(Reason::Killed, "tau was restarted; start it again if it is still needed");
        } else if let Err(error) = self.start_monitor(session, runner) {
            session.end(Reason::ScriptFailed, &format!("{error:#}"));
        } else if let Some(id) = session.surface() {
            // If the program has ended meanwhile, the last piece of its output says so.
            let _ = self.link.call(&Subscribe { surface_id: Some(id), raw: false });
        }
    }
}
