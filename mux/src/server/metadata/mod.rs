//! What runs in the panes, what it listens on and which repository it is in. All looking is done on a worker.
//!
//! Calls look afresh. The sidebar has a survey, which is repeated after activity and never while the panes are idle.

mod calls;
mod git;
mod manifest;
mod tree;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use tau_protocol::{Event, EventKind, SurfaceId, WorkspaceId};

use super::Server;
use super::pane::program_of;
use super::reactor::Job;
use crate::platform;
pub use calls::Asked;

/// The least time between surveys, for each so many panes. A survey reads all their processes.
const INTERVAL: Duration = Duration::from_secs(1);
const PANES_PER_INTERVAL: u32 = 100;

#[derive(Default)]
pub struct Surveyor {
    findings: BTreeMap<SurfaceId, Findings>,
    /// No pane has had output since the last survey.
    is_fresh: bool,
    /// A program has started, and may listen a little later without a word.
    needs_second_look: bool,
    last: Option<Instant>,
    /// The next survey's timer, and then its worker.
    job: Option<Job>,
    /// Calls that wait for a worker.
    asked: BTreeMap<u64, (Asked, Job)>,
}

#[derive(Default, PartialEq)]
struct Findings {
    branch: Option<String>,
    ports: Vec<u16>,
}

/// A pane, as a worker needs it.
struct Subject {
    id: SurfaceId,
    pid: u32,
    cwd: PathBuf,
}

/// Leaves out the ports of programs with the names of `agents`: Codex listens for its own ends.
fn survey(subjects: &[Subject], agents: &[String]) -> BTreeMap<SurfaceId, Findings> {
    let trees = tree::trees(&Vec::from_iter(subjects.iter().map(|subject| subject.pid)));
    let mut listening = platform::listening_ports(&Vec::from_iter(trees.iter().flatten().map(|found| found.pid)));
    listening.retain(|port| program_of(port.pid).is_none_or(|program| !agents.contains(&program)));
    let findings = subjects.iter().zip(trees).map(|(subject, tree)| {
        let own = listening.iter().filter(|port| tree.iter().any(|process| process.pid == port.pid));
        let ports: BTreeSet<_> = own.map(|found| found.port).collect();
        (subject.id, Findings { branch: git::branch(&subject.cwd), ports: ports.into_iter().collect() })
    });
    findings.collect()
}

impl Server {
    pub fn branch_of(&self, id: SurfaceId) -> Option<&str> {
        self.surveyor.findings.get(&id)?.branch.as_deref()
    }

    pub fn ports_in(&self, workspace: WorkspaceId) -> Vec<u16> {
        let running = self.model.surfaces_in(workspace).filter(|id| self.model.surfaces[id].exit.is_none());
        let ports = running.filter_map(|id| self.surveyor.findings.get(&id)).flat_map(|found| &found.ports);
        BTreeSet::from_iter(ports.copied()).into_iter().collect()
    }

    /// A pane has had output.
    pub fn note_activity(&mut self) {
        self.surveyor.is_fresh = false;
        let mut wishes = self.connections.values().filter_map(|found| found.state.subscription.as_ref());
        let is_subscribed =
            wishes.any(|wish| wish.kinds.is_empty() || wish.kinds.contains(&EventKind::SurfaceMetadata));
        if is_subscribed || self.clients.keys().any(|&id| self.regions(id).is_some_and(|found| found.sidebar.is_some()))
        {
            self.survey_if_stale();
        }
    }

    /// A pane's foreground program has changed.
    pub fn note_new_program(&mut self, id: SurfaceId, has_job_ended: bool) {
        if has_job_ended {
            self.clear_surface_progress(id);
        } else {
            self.surveyor.needs_second_look = true;
        }
    }

    pub fn survey_if_stale(&mut self) {
        let Surveyor { is_fresh: false, job: job @ None, last, .. } = &mut self.surveyor else { return };
        let interval = INTERVAL * (self.panes.len() as u32).div_ceil(PANES_PER_INTERVAL);
        *job = Some(self.reactor.at(last.map_or_else(Instant::now, |last| last + interval), |server| {
            let survey = server.prepare_survey();
            let surveyor = &mut server.surveyor;
            surveyor.is_fresh = !std::mem::take(&mut surveyor.needs_second_look);
            surveyor.last = Some(Instant::now());
            let done = |server: &mut Server, findings| {
                server.surveyor.job = None;
                server.take_findings(findings);
                server.survey_if_stale();
            };
            surveyor.job = Some(server.reactor.offload(survey, done));
        }));
    }

    /// The work for a worker.
    fn prepare_survey(&self) -> impl FnOnce() -> BTreeMap<SurfaceId, Findings> + use<> {
        let running = self.model.surfaces.iter().filter(|(_, surface)| surface.exit.is_none());
        let subjects =
            Vec::from_iter(running.map(|(&id, it)| Subject { id, pid: it.pid, cwd: it.cwd.as_str().into() }));
        let agents = self.settings.agents.aliases();
        move || survey(&subjects, &agents)
    }

    fn take_findings(&mut self, findings: BTreeMap<SurfaceId, Findings>) {
        let old = std::mem::take(&mut self.surveyor.findings);
        for (&surface_id, found) in &findings {
            if found != old.get(&surface_id).unwrap_or(&Findings::default()) {
                self.emit(Event::SurfaceMetadata {
                    surface_id,
                    branch: found.branch.clone(),
                    ports: found.ports.clone(),
                });
                self.chrome_changed();
            }
        }
        self.surveyor.findings = findings;
    }
}
