//! What choosing or dismissing something in the sidebar does, by key or by click.

use tau_protocol::methods::widget::Widget;
use tau_protocol::{Event, NotificationId, RpcError, SurfaceId, WorkspaceId};

use super::view::clock;
use crate::chrome::dialog::{Item, Pager, Picker};
use crate::chrome::sidebar::{Target, row_key};
use crate::server::Server;
use crate::server::connection::ConnectionId;
use crate::server::dispatch::Result;

fn gone() -> RpcError {
    RpcError::not_found("that is no longer in the sidebar")
}

impl Server {
    pub fn activate_sidebar_target(&mut self, client: ConnectionId, target: Target) -> Result<()> {
        match target {
            Target::Workspace(id) | Target::Progress(id) => self.select_workspace(id, Some(client)),
            Target::Surface(id) => self.reveal(client, id),
            Target::Port(_, port) => self.open_port(port).map(drop),
            Target::Pill(workspace, surface, key) => {
                let mut pills = self.pills_in(workspace).into_iter();
                let pill = pills.find(|pill| pill.surface_id == surface && pill.key == key).ok_or_else(gone)?;
                self.page(client, key, pill.value.clone())
            }
            Target::Plan(workspace, agent) => {
                let plan = self.plans_in(workspace).into_iter().find(|plan| plan.agent_id == agent).ok_or_else(gone)?;
                let steps = plan.steps.iter().map(|step| format!("{} {}\n", step.state.glyph(), step.title));
                self.page(client, "Plan", steps.collect())
            }
            Target::Widget(id) => self.choose_widget(client, self.widget(&id).ok_or_else(gone)?.clone()),
            Target::WidgetRow(id, key) => {
                let widget = self.widget(&id).ok_or_else(gone)?.clone();
                let mut rows = widget.rows.iter().enumerate();
                match rows.find(|&(index, row)| row_key(index, row) == key).ok_or_else(gone)?.1 {
                    row if row.action.is_none() && row.surface_id.is_none() => self.choose_widget(client, widget),
                    row => self.act(client, &widget, row.action.clone(), row.id.clone(), row.surface_id),
                }
            }
            Target::WidgetAction(id, action) => {
                let widget = self.widget(&id).ok_or_else(gone)?.clone();
                let surface = widget.actions.iter().find(|found| found.id == action).ok_or_else(gone)?.surface_id;
                self.act(client, &widget, Some(action), None, surface)
            }
            Target::Log(workspace) => self.show_activity(client, workspace),
            Target::Notification(id) => self.follow_notification(client, id),
            Target::Notifications => self.list_notifications(client),
        }
    }

    pub(super) fn dismiss_sidebar_target(&mut self, target: Target) -> Result<()> {
        match target {
            Target::Pill(workspace, surface, key) => self.remove_pills(workspace, Some(surface), &key),
            Target::Progress(workspace) => self.clear_workspace_progress(workspace),
            Target::Plan(workspace, agent) => drop(self.remove_plan((workspace, agent))),
            Target::Widget(id) => drop(self.remove_widget(id)),
            Target::Log(workspace) => self.clear_log(workspace),
            Target::Notification(id) => self.dismiss_notification(id)?,
            Target::Notifications => self.clear_notifications(),
            _ => return Err(RpcError::refused("that cannot be dismissed")),
        }
        Ok(())
    }

    /// Goes to a surface. One in the background comes out as a float.
    pub fn reveal(&mut self, client: ConnectionId, id: SurfaceId) -> Result<()> {
        let surface = self.model.surface(id)?;
        if surface.background {
            self.place_floating(id, surface.workspace, None)?;
        }
        self.go_to_surface(id, Some(client))
    }

    fn page(&mut self, client: ConnectionId, title: impl Into<String>, text: String) -> Result<()> {
        self.ask(client, Pager::new(title, text), |_, ()| Ok(()));
        Ok(())
    }

    /// Shows all of a widget, uncut.
    fn choose_widget(&mut self, client: ConnectionId, widget: Widget) -> Result<()> {
        let rows = widget.rows.iter().map(|row| {
            let (indent, glyph) = ("  ".repeat(row.depth.into()), row.state.map_or(" ", |state| state.glyph()));
            format!("{indent}{glyph} {}  {}\n", row.title, row.note.as_deref().unwrap_or_default())
        });
        let text = widget.note.iter().map(|note| format!("{note}\n")).chain(rows).collect();
        self.page(client, widget.title, text)
    }

    fn act(
        &mut self,
        client: ConnectionId,
        widget: &Widget,
        action: Option<String>,
        row_id: Option<String>,
        surface: Option<SurfaceId>,
    ) -> Result<()> {
        if let Some(action) = action {
            let event =
                Event::WidgetAction { widget_id: widget.id.clone(), action, row_id, surface_id: widget.surface_id };
            if surface.is_none() && !self.has_subscriber(&event) {
                return Err(RpcError::not_found("nothing is listening for this widget's actions"));
            }
            self.emit(event);
        }
        surface.map_or(Ok(()), |id| self.reveal(client, id))
    }

    pub fn show_activity(&mut self, client: ConnectionId, workspace: WorkspaceId) -> Result<()> {
        let lines = self.log_of(workspace).rev().map(|entry| {
            let source = entry.source.as_ref().map(|source| format!("{source}: ")).unwrap_or_default();
            format!("{} {:5} {source}{}\n", clock().time_of_day(entry.time), entry.level, entry.message)
        });
        match lines.collect::<String>() {
            text if text.is_empty() => Err(RpcError::not_found("nothing has been logged in this workspace")),
            text => self.page(client, "Activity, newest first", text),
        }
    }

    /// Goes to its pane, or shows all of it if it has none.
    pub fn follow_notification(&mut self, client: ConnectionId, id: NotificationId) -> Result<()> {
        let notification = self.notifications().find(|found| found.id == id).ok_or_else(gone)?.clone();
        self.mark_read(|found| found.id == id);
        self.end_toasts(client, |toast| toast == id);
        match notification.surface_id.filter(|surface| self.model.surfaces.contains_key(surface)) {
            Some(surface) => self.reveal(client, surface),
            None => self.page(client, "Notification", format!("{}\n{}", notification.title, notification.body)),
        }
    }

    /// To see them listed is to have read them.
    pub fn list_notifications(&mut self, client: ConnectionId) -> Result<()> {
        let items = Vec::from_iter(self.notifications().rev().map(|found| {
            let label = format!("{} {}", if found.read { ' ' } else { '•' }, found.headline());
            let detail = format!("{} · {}", found.rest(), self.source_name(found));
            let detail = detail.trim_start_matches([' ', '·']);
            Item::new(label, found.id)
                .with_detail(&detail[..detail.floor_char_boundary(256)])
                .with_key(&clock().time_of_day(found.time)[..5])
        }));
        if items.is_empty() {
            return Err(RpcError::not_found("there are no notifications"));
        }
        self.mark_read(|_| true);
        self.end_toasts(client, |_| true);
        self.ask(client, Picker::new("Notifications", items), move |server, id| server.follow_notification(client, id));
        Ok(())
    }
}
