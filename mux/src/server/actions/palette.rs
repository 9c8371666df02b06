//! One fuzzy list of every workspace, pane and action, with a preview of the pane that is selected.

use std::path::Path;

use tau_panes::input::{Key, MouseEvent};
use tau_panes::{ReadOptions, Size};
use tau_protocol::{SurfaceId, WorkspaceId};
use tau_themes::Theme;

use super::{Action, Target};
use crate::chrome::dialog::{Dialog, Drawn, Item, Picker};
use crate::chrome::text::shorten_home;
use crate::server::Server;
use crate::server::client::{Outcome, Overlay};
use crate::server::connection::ConnectionId;
use crate::server::dispatch::Result;

const PREVIEW_LINES: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Places,
    Everything,
}

#[derive(Clone, Copy)]
enum Choice {
    Workspace(WorkspaceId),
    Surface(SurfaceId),
    Action(&'static Action),
}

struct Palette {
    picker: Picker<Choice>,
    client: ConnectionId,
}

pub fn open(server: &mut Server, at: Target, scope: Scope) -> Result<()> {
    server.inspect_busy_panes();
    let mut items = places(server);
    let current = items.iter().position(|item| matches!(item.value, Choice::Workspace(id) if id == at.workspace));
    if scope == Scope::Everything {
        items.extend(Action::all().map(|action| {
            let keys = server.settings.keymap.keys_for(action.name).next().unwrap_or_default();
            Item::new(action.summary, Choice::Action(action)).with_detail(action.name).with_key(keys)
        }));
    }
    let picker = Picker::new(if scope == Scope::Places { "Go to" } else { "Find" }, items);
    let mut palette = Palette { picker, client: at.client()? };
    palette.picker.select(current.unwrap_or_default());
    palette.preview(server);
    server.open_overlay(palette.client, palette);
    Ok(())
}

fn places(server: &Server) -> Vec<Item<Choice>> {
    let (mut items, home) = (Vec::new(), std::env::home_dir());
    let directory = |id: SurfaceId| shorten_home(Path::new(&server.model.surfaces[&id].cwd), home.as_deref());
    for (workspace, number) in server.model.workspaces.iter().zip(1..) {
        let (name, key) =
            (server.workspace_name(workspace), server.settings.keymap.keys_for(&format!("workspace-{number}")).next());
        let item = Item::new(format!("{number} {name}"), Choice::Workspace(workspace.id));
        items.push(item.with_detail(directory(workspace.focus())).with_key(key.unwrap_or_default()));
        items.extend(workspace.shown().into_iter().map(|id| {
            Item::new(format!("  {}", server.title(id)), Choice::Surface(id))
                .with_detail(directory(id))
                .with_key(id.to_string())
        }));
    }
    items
}

impl Palette {
    fn preview(&mut self, server: &Server) {
        let surface = match self.picker.selected() {
            Some(&Choice::Workspace(id)) => server.model.workspace(id).ok().map(|workspace| workspace.focus()),
            Some(&Choice::Surface(id)) => Some(id),
            _ => None,
        };
        let options = ReadOptions { lines: Some(PREVIEW_LINES), ..ReadOptions::default() };
        let text = surface.and_then(|id| server.pane(id).ok()).map(|pane| pane.terminal.read_text(options));
        self.picker.set_preview(text.unwrap_or_default().lines().map(str::to_owned).collect());
    }

    fn follow(&mut self, server: &mut Server, outcome: Outcome<Choice>) -> Outcome<Result<()>> {
        self.preview(server);
        outcome.map(|choice| match choice {
            Choice::Workspace(id) => server.select_workspace(id, Some(self.client)),
            Choice::Surface(id) => server.go_to_surface(id, Some(self.client)),
            Choice::Action(action) => server.run_action_for(self.client, action),
        })
    }
}

impl Overlay for Palette {
    fn on_key(&mut self, server: &mut Server, key: &Key) -> Outcome<Result<()>> {
        let outcome = self.picker.on_key(key);
        self.follow(server, outcome)
    }

    fn on_paste(&mut self, server: &mut Server, text: &str) {
        self.picker.on_paste(text);
        self.preview(server);
    }

    fn on_mouse(&mut self, server: &mut Server, event: &MouseEvent, screen: Size) -> Outcome<Result<()>> {
        let outcome = self.picker.on_mouse(event, screen);
        self.follow(server, outcome)
    }

    fn render(&self, theme: &Theme, screen: Size) -> Vec<Drawn> {
        vec![self.picker.render(theme, screen)]
    }
}
