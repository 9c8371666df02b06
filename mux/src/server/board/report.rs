//! `sidebar.get`: the board as data.

use tau_protocol::WorkspaceId;
use tau_protocol::methods::sidebar::{SidebarContents, SurfaceRow, WorkspaceCard};

use crate::server::Server;
use crate::server::dispatch::Result;
use crate::server::model::Workspace;

impl Server {
    pub fn describe_sidebar(&self, only: Option<WorkspaceId>) -> Result<SidebarContents> {
        only.map(|id| self.model.workspace(id)).transpose()?;
        let is_wanted = |id: Option<WorkspaceId>| only.is_none() || only == id;
        let workspaces = self.model.workspaces.iter().filter(|workspace| is_wanted(Some(workspace.id)));
        Ok(SidebarContents {
            workspaces: workspaces.map(|workspace| self.describe_card(workspace)).collect(),
            notifications: self.notifications().filter(|found| is_wanted(self.source_of(found))).cloned().collect(),
        })
    }

    fn describe_card(&self, workspace: &Workspace) -> WorkspaceCard {
        let id = workspace.id;
        let surfaces = Vec::from_iter(self.model.surfaces_in(id).map(|id| SurfaceRow {
            id,
            title: self.title(id).to_owned(),
            focused: workspace.focus() == id,
            background: self.model.surfaces[&id].background,
            unread: self.unread_from(id),
            agent_state: self.agent_state(id),
            progress: self.surface_progress(id).cloned(),
        }));
        let progress = self.workspace_progress(id).or(surfaces.iter().find_map(|row| row.progress.as_ref())).cloned();
        WorkspaceCard {
            id,
            name: self.workspace_name(workspace),
            active: self.model.active == Some(id),
            cwd: self.model.surfaces[&workspace.focus()].cwd.clone(),
            branch: self.branch_of(workspace.focus()).map(str::to_owned),
            ports: self.ports_in(id),
            unread: self.unread_in(id),
            surfaces,
            pills: self.pills_in(id).into_iter().cloned().collect(),
            progress,
            plans: self.plans_in(id).into_iter().cloned().collect(),
            widgets: self.widgets_in(id).cloned().collect(),
            log: self.log_of(id).cloned().collect(),
        }
    }
}
