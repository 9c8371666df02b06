//! Widgets, and how long each lives.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use tau_protocol::methods::plan::Removed;
use tau_protocol::methods::widget::{Lifetime, List, Remove, Widget};
use tau_protocol::{Done, Event, WorkspaceId};

use super::{check_count, check_fraction, check_id, check_name};
use crate::platform;
use crate::server::Server;
use crate::server::connection::ConnectionId;
use crate::server::dispatch::{Answer, Call, Result};
use crate::server::reactor::Flow;

const MAX_WIDGETS: usize = 256;
const MAX_ROWS: usize = 500;
const MAX_ACTIONS: usize = 16;

#[derive(Serialize, Deserialize)]
pub struct Published {
    /// Its `workspace_id` is where it shows now.
    widget: Widget,
    /// It moves with its surface.
    follows: bool,
    /// `None` after a crash, until the publisher sets it again.
    connection: Option<ConnectionId>,
    pid: u32,
}

fn check(widget: &mut Widget) -> Result<()> {
    check_id("id", &widget.id)?;
    check_name("title", &widget.title)?;
    check_name("note", &widget.note)?;
    widget.progress = widget.progress.map(|value| check_fraction("progress", value)).transpose()?;
    check_count("rows", widget.rows.len(), MAX_ROWS)?;
    for row in &widget.rows {
        let texts = [Some(&row.title), row.id.as_ref(), row.note.as_ref(), row.action.as_ref()];
        texts.into_iter().try_for_each(|text| check_name("a row's text", text))?;
    }
    check_count("actions", widget.actions.len(), MAX_ACTIONS)?;
    widget.actions.iter().try_for_each(|action| {
        check_id("an action's id", &action.id)?;
        check_name("an action's label", &action.label)
    })
}

impl Answer for Widget {
    fn answer(mut self, server: &mut Server, call: &Call) -> Result<Done> {
        check(&mut self)?;
        let old = server.board.widgets.get(&self.id);
        check_count("widgets", server.board.widgets.len() + usize::from(old.is_none()), MAX_WIDGETS)?;
        let old = old.map(|old| (old.widget.surface_id, old.widget.workspace_id, old.follows));
        let place = server.place(call, self.workspace_id, self.surface_id);
        let follows;
        (self.surface_id, self.workspace_id, follows) = match (place, old) {
            // From outside any pane, an update does not chase the active workspace.
            (Ok((place, _)), Some(old)) if place.surface.is_none() && self.workspace_id.is_none() => old,
            (Ok((place, home)), _) => (place.surface, Some(home), place.workspace.is_none()),
            // One that outlives its pane can be updated after that has gone.
            (Err(_), Some(old)) if self.lifetime != Lifetime::Surface => old,
            (Err(error), _) => return Err(error),
        };
        server.emit(Event::WidgetChanged { widget_id: self.id.clone(), surface_id: self.surface_id });
        let (connection, pid) = (Some(call.connection), server.peer_pid(call));
        server.board.widgets.insert(self.id.clone(), Published { widget: self, follows, connection, pid });
        Ok(Done)
    }
}

impl Answer for Remove {
    fn answer(self, server: &mut Server, _: &Call) -> Result<Removed> {
        Ok(Removed { removed: server.remove_widget(self.id) })
    }
}

impl Answer for List {
    fn answer(self, server: &mut Server, _: &Call) -> Result<Vec<Widget>> {
        let widgets = &server.board.widgets;
        Ok(widgets.oldest_first(widgets.range(..)).into_iter().map(|found| found.widget.clone()).collect())
    }
}

impl Server {
    pub fn widget(&self, id: &str) -> Option<&Widget> {
        self.board.widgets.get(id).map(|found| &found.widget)
    }

    /// Oldest first.
    pub fn widgets_in(&self, workspace: WorkspaceId) -> impl Iterator<Item = &Widget> {
        let here = self.board.widgets.range(..).filter(|(_, found)| found.widget.workspace_id == Some(workspace));
        self.board.widgets.oldest_first(here).into_iter().map(|found| &found.widget)
    }

    /// Says whether there was one.
    pub fn remove_widget(&mut self, widget_id: String) -> bool {
        let Some(Published { widget, .. }) = self.board.widgets.remove(&widget_id) else { return false };
        self.emit(Event::WidgetRemoved { widget_id, surface_id: widget.surface_id });
        true
    }

    fn remove_widgets_where(&mut self, lifetime: Lifetime, is_over: impl Fn(&Server, &Published) -> bool) {
        for id in self.board.widgets.keys_where(|_, found| found.widget.lifetime == lifetime && is_over(self, found)) {
            self.remove_widget(id);
        }
    }

    pub(super) fn remove_widgets_of(&mut self, connection: ConnectionId) {
        self.remove_widgets_where(Lifetime::Connection, |_, found| found.connection == Some(connection));
    }

    /// The workspace that it should show in, if that is still there.
    fn home_of(&self, Published { widget, follows, .. }: &Published) -> Option<WorkspaceId> {
        let surface = widget.surface_id.filter(|_| *follows).and_then(|id| self.model.surfaces.get(&id));
        let home = surface.map(|surface| surface.workspace).or(widget.workspace_id);
        home.filter(|&id| self.model.workspace(id).is_ok())
    }

    pub(super) fn prune_widgets(&mut self) {
        self.remove_widgets_where(Lifetime::Surface, |server, found| {
            found.widget.surface_id.is_some_and(|id| !server.model.surfaces.contains_key(&id))
                || server.home_of(found).is_none()
        });
        let home = |server: &Server, found: &Published| server.home_of(found).or(server.model.active);
        for id in self.board.widgets.keys_where(|_, found| found.widget.workspace_id != home(self, found)) {
            let moved_to = self.board.widgets.get(&id).and_then(|found| home(self, found));
            if let Some(found) = self.board.widgets.get_mut(&id) {
                found.widget.workspace_id = moved_to;
            }
        }
    }

    /// A crash cuts every connection. What lived with one stays until its publisher sets it again, or ends.
    pub(in crate::server) fn await_publishers(&mut self, has_crashed: bool) {
        for id in self.board.widgets.keys_where(|_, found| found.widget.lifetime == Lifetime::Connection) {
            let Some(found) = self.board.widgets.get_mut(&id) else { continue };
            found.connection.take_if(|_| has_crashed);
            let (None, pid) = (found.connection, found.pid) else { continue };
            let ended = move |server: &mut Server| {
                let is_its = |_: &Server, found: &Published| found.connection.is_none() && found.pid == pid;
                server.remove_widgets_where(Lifetime::Connection, is_its);
                server.board.publisher_watches.remove(&pid);
                Flow::Stop
            };
            match platform::watch_exit(pid).and_then(|watch| self.reactor.on_readable(Rc::new(watch), ended)) {
                Ok(job) => drop(self.board.publisher_watches.insert(pid, job)),
                Err(_) => drop(self.remove_widget(id)),
            }
        }
    }
}
