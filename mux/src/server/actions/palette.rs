//! One fuzzy list of every workspace, pane and action, with a preview of the pane that is selected.

use std::path::{Path, PathBuf};

use tau_panes::input::{Key, MouseEvent};
use tau_panes::{ReadOptions, Size};
use tau_protocol::layout_file::{self, Location};
use tau_protocol::{SurfaceId, WorkspaceId};
use tau_themes::Theme;

use super::{Action, Target};
use crate::chrome::dialog::{Dialog, Drawn, Item, Picker};
use crate::chrome::text::shorten_home;
use crate::server::Server;
use crate::server::client::{Outcome, Overlay};
use crate::server::connection::ConnectionId;
use crate::server::dispatch::Result;

/// What people who come from tmux type after `:`, and the action that they mean.
const TMUX_COMMANDS: [(&str, &str); 15] = [
    ("split-window -h", "split-right"),
    ("split-window -v", "split-down"),
    ("kill-pane", "close-pane"),
    ("display-panes", "pane-numbers"),
    ("resize-pane -Z", "zoom"),
    ("new-window", "new-workspace"),
    ("next-window", "next-workspace"),
    ("previous-window", "previous-workspace"),
    ("last-window", "last-workspace"),
    ("rename-window", "rename-workspace"),
    ("move-window", "move-workspace"),
    ("kill-window", "close-workspace"),
    ("kill-server", "stop-server"),
    ("list-keys", "show-keys"),
    ("source-file", "reload-config"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Places,
    Everything,
}

#[derive(Clone)]
enum Choice {
    Workspace(WorkspaceId),
    Surface(SurfaceId),
    Action(&'static Action),
    /// One of the user's layouts, or the project's.
    Layout(Option<String>),
}

struct Palette {
    picker: Picker<Choice>,
    client: ConnectionId,
    /// Of the pane that had the focus.
    cwd: PathBuf,
}

pub fn open(server: &mut Server, at: Target, scope: Scope) -> Result<()> {
    server.inspect_busy_panes();
    let mut items = places(server);
    let current = items.iter().position(|item| matches!(item.value, Choice::Workspace(id) if id == at.workspace));
    let cwd = server.directory_of(at.surface);
    if scope == Scope::Everything {
        items.extend(Action::all().filter(|action| action.name != "palette").map(|action| {
            let keys = server.settings.keymap.usual_keys(action.name).unwrap_or_default();
            let in_tmux = TMUX_COMMANDS.iter().find(|(_, name)| *name == action.name);
            let detail = in_tmux.map_or(action.name.to_owned(), |(command, name)| format!("{name} ({command})"));
            Item::new(action.summary, Choice::Action(action)).with_detail(detail).with_key(keys)
        }));
        let has_own = Location::of(None, &cwd).path.exists();
        items.extend(has_own.then(|| Item::new("Open the project's layout", Choice::Layout(None))));
        let names = layout_file::names().into_iter();
        items.extend(names.map(|name| Item::new(format!("Open the layout {name}"), Choice::Layout(Some(name)))));
    }
    let picker = Picker::new(if scope == Scope::Places { "Go to" } else { "Find" }, items);
    let mut palette = Palette { picker, client: at.client()?, cwd };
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
            (server.workspace_name(workspace), server.settings.keymap.usual_keys(&format!("workspace-{number}")));
        let item = Item::new(format!("{number} {name}"), Choice::Workspace(workspace.id));
        items.push(item.with_detail(directory(workspace.focus())).with_key(key.unwrap_or_default()));
        items.extend(workspace.shown().into_iter().map(|id| {
            Item::new(format!("  {}", server.title(id)), Choice::Surface(id))
                .with_detail(format!("{name} · {} · {}", server.model.surfaces[&id].program, directory(id)))
                .with_key(id.to_string())
        }));
    }
    items
}

/// A line for each pane of a layout: where it opens and what it runs.
fn commands(part: &layout_file::Pane) -> Vec<String> {
    if !part.pane.is_empty() {
        return part.pane.iter().flat_map(commands).collect();
    }
    let cwd = shorten_home(Path::new(part.cwd.as_deref().unwrap_or_default()), std::env::home_dir().as_deref());
    vec![format!("{cwd} $ {}", part.command.as_deref().unwrap_or_default())]
}

impl Palette {
    fn preview(&mut self, server: &Server) {
        let screen = |id| server.pane(id).ok().map(|pane| pane.terminal.read_text(ReadOptions::default()));
        let text = self.picker.selected().and_then(|choice| match choice {
            Choice::Workspace(id) => screen(server.model.workspace(*id).ok()?.focus()),
            Choice::Surface(id) => screen(*id),
            Choice::Action(Action { name, summary, .. }) => {
                let keys = server.settings.keymap.keys_for(name).reduce(|all, keys| format!("{all}, {keys}"));
                Some(format!("{summary}\nKeys: {}\nFrom a script: ht action {name}", keys.as_deref().unwrap_or("none")))
            }
            Choice::Layout(name) => Some(match Location::of(name.as_deref(), &self.cwd).read() {
                Ok(layout) => layout.pane.iter().flat_map(commands).collect::<Vec<_>>().join("\n"),
                Err(error) => error.to_string(),
            }),
        });
        self.picker.set_preview(text.unwrap_or_default().trim_end().lines().map(str::to_owned).collect());
    }

    fn follow(&mut self, server: &mut Server, outcome: Outcome<Choice>) -> Outcome<Result<()>> {
        self.preview(server);
        outcome.map(|choice| match choice {
            Choice::Workspace(id) => server.select_workspace(id, Some(self.client)),
            Choice::Surface(id) => server.go_to_surface(id, Some(self.client)),
            Choice::Action(action) => server.run_action_for(self.client, action),
            Choice::Layout(name) => {
                let opened = server.open_layout(name.as_deref(), &self.cwd)?;
                server.select_workspace(opened.id, Some(self.client))
            }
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
