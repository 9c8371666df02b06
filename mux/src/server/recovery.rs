//! A server's first moments: taking over from the one that crashed or was upgraded, or starting afresh.

use std::fs::File;

use anyhow::{Context, Result};
use tau_protocol::SurfaceId;

use super::journal::Journal;
use super::keeper::KeeperLink;
use super::model::{Surface, Workspace};
use super::pane::{Backlog, Pane};
use super::surfaces::Program;
use super::upgrade::Handover;
use super::{Server, model};
use crate::chrome::Tone;
use crate::keeper::estate::{FileName, Files};
use crate::keeper::link::Request;
use crate::keeper::{FAILURES_BEFORE_BLANK_LAYOUT, FAILURES_BEFORE_BLANK_SCREENS};
use crate::log::log;
use crate::platform;

/// Returns the journal, and the files that a replacement keeper would need.
pub fn open_journal(files: &mut Files, keeper: &mut KeeperLink) -> Result<(Journal, Files)> {
    let mut spare: Files = files.remove_entry(&FileName::Lock).into_iter().collect();
    let mut open = |index: u8| -> Result<File> {
        let name = FileName::Journal(index);
        let file = match files.remove(&name) {
            Some(file) => file.into(),
            None => {
                let file = platform::memory_file("tau-journal")?;
                keeper.hold(name, &file)?;
                file
            }
        };
        spare.insert(name, file.try_clone()?.into());
        Ok(file)
    };
    let journal = Journal::open([open(0)?, open(1)?]);
    Ok((journal, spare))
}

impl Server {
    pub(super) fn take_over(&mut self, mut files: Files) -> Result<()> {
        // Until the keeper has answered `Ready`, the old server of an upgrade may yet carry on, so nothing is written.
        let handover = files.remove(&FileName::Handover).map(|file| Handover::read(file.into())).transpose()?;
        self.load_journal()?;
        self.load_panes(&mut files, handover.is_some())?;
        self.watch_signals()?;
        self.keeper.ask(&Request::Ready, None)?;

        self.watch_keeper()?;
        self.listen(files.remove(&FileName::Listener).context("there is no socket")?);
        self.match_keeper();
        self.await_publishers(handover.is_none());
        let is_upgrade = handover.is_some();
        let watch = files.remove(&FileName::Watch);
        match handover {
            Some(handover) => self.resume_from(handover, files),
            None if self.estate.generation > 0 => {
                log!("recovered {} panes", self.panes.len());
                self.keep_output_for_lost_waits();
                self.keep_output_for_supervisor();
            }
            None => {
                log!("started, version {}", tau_protocol::VERSION);
                crate::cli::enlist(&self.estate.socket);
                self.follow_starters_ssh_agent();
            }
        }
        for id in self.panes.keys().copied().collect::<Vec<_>>() {
            self.resume_pane(id);
        }
        if self.model.last_workspace == 0 {
            self.open_first_panes()?;
        }
        self.follow_config(watch);
        if !is_upgrade {
            self.resume_services(None);
        }
        self.stop_if_empty(false);
        Ok(())
    }

    fn load_journal(&mut self) -> Result<()> {
        if self.estate.failures >= FAILURES_BEFORE_BLANK_LAYOUT {
            // Or crashing the server would apply a loosening that nobody approved.
            self.journal.forget_all_but(&super::settings::GUARDED);
            self.report_trouble("layout", Tone::Error, "the server kept failing, so each pane now has a workspace");
        }
        self.model = model::load(&self.journal).context("cannot read the layout")?;
        self.load_guarded_settings().context("cannot read the safety settings")?;
        self.agents.recorded = self.journal.load(super::agents::SECTION).context("cannot read the agents' states")?;
        self.board = super::board::Board::load(&self.journal).context("cannot read the sidebar")?;
        self.load_service_memory().context("cannot read what the services keep")?;
        Ok(())
    }

    /// An upgrade that would lose a screen fails instead.
    fn load_panes(&mut self, files: &mut Files, upgrading: bool) -> Result<()> {
        let blank = self.estate.failures >= FAILURES_BEFORE_BLANK_SCREENS;
        let mut lost = 0;
        for id in self.estate.children.keys().copied().collect::<Vec<_>>() {
            let Some(pty) = files.remove(&FileName::Pty(id)) else { continue };
            let memory = files.remove(&FileName::PaneMemory(id)).filter(|_| !blank);
            let mut pane = match memory.context("it was not kept").and_then(|memory| Pane::load_screen(memory.into())) {
                Ok((memory, terminal)) => Pane::new(pty, memory, terminal),
                Err(error) if upgrading => return Err(error.context(format!("cannot read the screen of {id}"))),
                // The crash came while it was being opened, so it never had a screen.
                Err(_) if !blank && !self.model.surfaces.contains_key(&id) => self.blank_pane(id, pty)?,
                Err(error) => {
                    log!("the screen of {id} is lost: {error:#}");
                    lost += 1;
                    let pane = self.blank_pane(id, pty)?;
                    pane.ask_to_redraw();
                    pane
                }
            };
            pane.backlog = files.remove(&FileName::PaneInput(id)).map(|file| Backlog::open(file.into()));
            self.panes.insert(id, pane);
        }
        if lost > 0 {
            self.report_trouble(
                "screens",
                Tone::Warn,
                format!("screens lost in a crash: {lost}; their programs still run"),
            );
        }
        Ok(())
    }

    /// The keeper acts before the model is recorded, so after a crash its list of panes is the right one.
    fn match_keeper(&mut self) {
        let gone = self.model.surfaces.keys().filter(|id| !self.panes.contains_key(id));
        for id in gone.copied().collect::<Vec<_>>() {
            self.remove_surface(id);
        }
        let strays = self.panes.keys().filter(|id| !self.model.surfaces.contains_key(id));
        for id in strays.copied().collect::<Vec<_>>() {
            self.adopt_stray(id);
        }
    }

    fn adopt_stray(&mut self, id: SurfaceId) {
        let (pid, workspace) = (self.estate.children[&id].pid, self.next_workspace_id());
        let program = Program::shell(&self.settings.shell, platform::directory_of(pid).unwrap_or_else(|| "/".into()));
        self.model.surfaces.insert(id, Surface::new(workspace, pid, &program, String::new()));
        let area = self.default_area();
        self.add_workspace(Workspace::new(workspace, None, id, area));
    }

    fn resume_pane(&mut self, id: SurfaceId) {
        self.watch_pane(id);
        self.flush_pane(id);
        self.parse_pane(id);
        match self.estate.children.get(&id).copied() {
            Some(child) if child.exit.is_some() => self.surface_exited(id, child.exit.unwrap_or_default()),
            Some(child) if child.orphaned => self.watch_orphan(id),
            _ => {}
        }
    }
}
