//! The board: all that clients and programs post for the user to see. `client/sidebar` shows it.

mod log;
mod notifications;
mod pills;
mod plans;
mod progress;
mod report;
mod sequences;
mod shelf;
mod widgets;

use std::cell::OnceCell;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tau_protocol::methods::notification::Notification;
use tau_protocol::methods::plan::Plan;
use tau_protocol::methods::sidebar::{LogEntry, Pill, Progress};
use tau_protocol::{NotificationId, RpcError, SurfaceId, WorkspaceId};

use super::Server;
use super::connection::ConnectionId;
use super::dispatch::{Call, Result};
use super::journal::{Journal, Recorded};
use super::model::Model;
use super::reactor::Job;
pub use shelf::Shelf;

/// The longest key, id, title, label or other name.
const MAX_NAME_BYTES: usize = 1024;
/// The longest value, message or body.
const MAX_TEXT_BYTES: usize = 16 * 1024;
/// The journal's section for the number of the latest notification.
const LAST_NOTIFICATION: &str = "last-notification";

#[derive(Default)]
pub struct Board {
    pills: Shelf<(Place, String), Pill>,
    /// A workspace's bar is at a place with no surface, and a pane's own at one with no workspace.
    progress: Shelf<Place, Progress>,
    log: Shelf<(WorkspaceId, u64), LogEntry>,
    plans: Shelf<(WorkspaceId, Option<String>), Plan>,
    widgets: Shelf<String, widgets::Published>,
    notifications: Shelf<NotificationId, Notification>,
    last_notification: Recorded<u64>,
    /// Counted again after a change to the notifications or the model.
    unread: OnceCell<notifications::Unread>,
    /// A script in a loop must not bury the desktop.
    pub desktop_allowance: sequences::Allowance<5>,
    speakers: BTreeMap<SurfaceId, sequences::Speaker>,
    /// The pane that each connection's process runs in, since finding it out costs more than a pill does.
    callers: BTreeMap<ConnectionId, Option<SurfaceId>>,
    /// Each surface's workspace when the board was last reconciled.
    homes: BTreeMap<SurfaceId, WorkspaceId>,
    /// By pid, the publishers that lost their connections in a crash.
    publisher_watches: BTreeMap<u32, Job>,
}

/// Whose something is, and where it shows. It lasts as long as both do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    /// `None` follows the surface wherever it is moved. It comes first, so that a workspace's places sort together.
    workspace: Option<WorkspaceId>,
    surface: Option<SurfaceId>,
}

impl Place {
    fn of_workspace(id: WorkspaceId) -> Self {
        Self { surface: None, workspace: Some(id) }
    }

    fn of_surface(id: SurfaceId) -> Self {
        Self { surface: Some(id), workspace: None }
    }

    /// The workspace that it shows in; `None` once that, or its surface, has gone.
    fn home(self, model: &Model) -> Option<WorkspaceId> {
        let surface = self.surface.map(|id| model.surfaces.get(&id).ok_or(())).transpose().ok()?;
        match self.workspace {
            Some(id) => model.workspaces.iter().any(|workspace| workspace.id == id).then_some(id),
            None => surface.map(|surface| surface.workspace),
        }
    }
}

impl Board {
    pub fn load(journal: &Journal) -> serde_json::Result<Self> {
        Ok(Self {
            pills: Shelf::load(journal, "pill/")?,
            progress: Shelf::load(journal, "progress/")?,
            log: Shelf::load(journal, "log/")?,
            plans: Shelf::load(journal, "plan/")?,
            widgets: Shelf::load(journal, "widget/")?,
            notifications: Shelf::load(journal, "notification/")?,
            last_notification: journal.load(LAST_NOTIFICATION)?,
            ..Self::default()
        })
    }

    /// Says whether anything had changed.
    fn stage(&mut self, journal: &mut Journal) -> bool {
        self.pills.stage(journal)
            | self.progress.stage(journal)
            | self.log.stage(journal)
            | self.plans.stage(journal)
            | self.widgets.stage(journal)
            | self.notifications.stage(journal)
            | journal.stage(LAST_NOTIFICATION, &mut self.last_notification)
    }
}

impl Server {
    /// Stages what changed on the board, and has it drawn.
    pub(super) fn record_board(&mut self) {
        if self.board.stage(&mut self.journal) {
            self.chrome_changed();
        }
    }

    /// Takes down what belonged to surfaces and workspaces that have gone, and marks what the user now looks at.
    pub(super) fn reconcile_board(&mut self) {
        self.board.speakers.retain(|id, _| self.model.surfaces.contains_key(id));
        self.board.unread.take();
        self.follow_moved_surfaces();
        self.prune_pills();
        self.prune_progress();
        self.prune_log();
        self.prune_plans();
        self.prune_widgets();
        self.read_watched_notifications();
    }

    /// A pane's next update goes to the workspace that it is in by then, and must find its plan and its bar there.
    fn follow_moved_surfaces(&mut self) {
        let homes = self.model.surfaces.iter().map(|(&id, surface)| (id, surface.workspace)).collect();
        for (id, old) in std::mem::replace(&mut self.board.homes, homes) {
            if let Some(&home) = self.board.homes.get(&id).filter(|&&home| home != old) {
                self.move_plans(id, old, home);
                self.move_progress(id, old, home);
            }
        }
    }

    pub(super) fn board_connection_closed(&mut self, id: ConnectionId) {
        self.board.callers.remove(&id);
        self.remove_widgets_of(id);
    }

    /// The surface named, else the one that the caller runs in.
    fn poster(&mut self, call: &Call, named: Option<SurfaceId>) -> Result<Option<SurfaceId>> {
        let surface = named.or(call.claimed).or_else(|| match self.board.callers.get(&call.connection) {
            Some(&known) => known,
            None => {
                let found = self.caller(call);
                self.board.callers.insert(call.connection, found);
                found
            }
        });
        surface.map(|id| self.model.surface(id).map(|_| id)).transpose()
    }

    /// The place that a call means, and the workspace in which that shows now.
    fn place(
        &mut self,
        call: &Call,
        workspace: Option<WorkspaceId>,
        surface: Option<SurfaceId>,
    ) -> Result<(Place, WorkspaceId)> {
        let surface = match self.poster(call, surface) {
            // A process that outlived its pane can still post to a workspace that it names.
            Err(_) if surface.is_none() && workspace.is_some() => None,
            found => found?,
        };
        let own = surface.map(|id| self.model.surfaces[&id].workspace);
        let home = match workspace.or(own) {
            Some(id) => self.model.workspace(id)?.id,
            None => self.model.active_workspace()?.id,
        };
        Ok((Place { surface, workspace: Some(home).filter(|&home| Some(home) != own) }, home))
    }
}

fn check_length<'a>(member: &str, text: impl Into<Option<&'a String>>, limit: usize) -> Result<()> {
    match text.into() {
        Some(text) if text.len() > limit => Err(RpcError::limit(format!("{member}: at most {limit} bytes"))),
        _ => Ok(()),
    }
}

fn check_name<'a>(member: &str, name: impl Into<Option<&'a String>>) -> Result<()> {
    check_length(member, name, MAX_NAME_BYTES)
}

fn check_id(member: &str, id: &String) -> Result<()> {
    if id.is_empty() {
        return Err(RpcError::invalid_params(format!("{member}: must not be empty")));
    }
    check_name(member, id)
}

fn check_count(member: &str, count: usize, limit: usize) -> Result<()> {
    if count > limit { Err(RpcError::limit(format!("{member}: at most {limit}"))) } else { Ok(()) }
}

fn check_fraction(member: &str, value: f64) -> Result<f64> {
    /// Sums of fractions land a little outside.
    const ROUNDING: f64 = 1e-6;
    if !(-ROUNDING..=1.0 + ROUNDING).contains(&value) {
        return Err(RpcError::invalid_params(format!("{member}: {value} is not between 0 and 1")));
    }
    Ok(value.clamp(0.0, 1.0))
}
