//! The sidebar's keyboard mode.

use ratatui::layout::Position;
use tau_panes::Size;
use tau_panes::input::{Key, MouseEvent};
use tau_themes::Theme;

use crate::chrome::bar::Mode;
use crate::chrome::dialog::{Drawn, Pointer, Stroke};
use crate::chrome::sidebar::{self, Sidebar, Target};
use crate::chrome::{KeyHint, Tone};
use crate::server::Server;
use crate::server::client::{Outcome, Overlay};
use crate::server::connection::ConnectionId;
use crate::server::dispatch::Result;

const HINTS: [(&str, &str); 5] =
    [("↑↓", "move"), ("Enter", "open"), ("Esc", "leave"), ("x", "dismiss"), ("Tab", "next workspace")];
const PAGE: isize = 10;

#[derive(Clone)]
struct Browsing {
    client: ConnectionId,
    cursor: Target,
    /// Where the cursor was among the targets, for when its own has gone.
    index: usize,
}

impl Browsing {
    fn view(&self, server: &Server) -> Sidebar {
        server.sidebar_with(self.client, Some(self.cursor.clone())).0
    }

    /// Moves to the index that `choose` picks, given the targets and the cursor's place among them.
    fn move_to(&mut self, server: &Server, choose: impl FnOnce(&[&Target], usize) -> Option<usize>) {
        let view = self.view(server);
        let targets = view.targets();
        // A publisher may have given two rows one id.
        let is_in_place = targets.get(self.index) == Some(&&self.cursor);
        let found = targets.iter().position(|&target| *target == self.cursor).filter(|_| !is_in_place);
        let last = targets.len().saturating_sub(1);
        let from = found.unwrap_or(self.index).min(last);
        self.index = choose(&targets, from).unwrap_or(from).min(last);
        if let Some(&target) = targets.get(self.index) {
            self.cursor = target.clone();
        }
    }

    fn step(&mut self, server: &Server, steps: isize) {
        self.move_to(server, |_, from| Some(from.saturating_add_signed(steps)));
    }

    fn dismiss(&mut self, server: &mut Server) {
        let meant = self.cursor.clone();
        self.step(server, 0);
        // It went by itself, and its neighbour was not meant.
        if self.cursor != meant {
            return;
        }
        if let Err(error) = server.dismiss_sidebar_target(meant) {
            server.show_message(self.client, Tone::Muted, &error.message);
        }
        self.step(server, 0);
        // An upgrade replays the keys of an overlay, and this one must not act twice.
        server.open_overlay(self.client, self.clone());
    }
}

fn is_heading(target: &&Target) -> bool {
    matches!(target, Target::Workspace(_) | Target::Notifications)
}

impl Overlay for Browsing {
    fn on_key(&mut self, server: &mut Server, key: &Key) -> Outcome<Result<()>> {
        match Stroke::of(key) {
            _ if *key == server.settings.keymap.prefix => {
                server.press_prefix(self.client);
                return Outcome::Cancelled;
            }
            Stroke::Cancel | Stroke::Text('q') => return Outcome::Cancelled,
            Stroke::Enter | Stroke::Right | Stroke::Text('l' | ' ') => {
                return Outcome::Done(server.activate_sidebar_target(self.client, self.cursor.clone()));
            }
            Stroke::Text(digit @ '1'..='9') => {
                if let Some(workspace) = server.model.workspaces.get(digit as usize - '1' as usize) {
                    return Outcome::Done(server.select_workspace(workspace.id, Some(self.client)));
                }
            }
            Stroke::Down | Stroke::Text('j') | Stroke::Ctrl('n') => self.step(server, 1),
            Stroke::Up | Stroke::Text('k') | Stroke::Ctrl('p') => self.step(server, -1),
            Stroke::PageDown | Stroke::Ctrl('d') => self.step(server, PAGE),
            Stroke::PageUp | Stroke::Ctrl('u') => self.step(server, -PAGE),
            Stroke::Home | Stroke::Text('g') => self.step(server, isize::MIN),
            Stroke::End | Stroke::Text('G') => self.step(server, isize::MAX),
            Stroke::Tab | Stroke::Text('J') => self.move_to(server, |targets, from| {
                (from + 1..targets.len()).chain([0]).find(|&index| targets.get(index).is_some_and(is_heading))
            }),
            Stroke::BackTab | Stroke::Left | Stroke::Text('K' | 'h') => {
                self.move_to(server, |targets, from| targets[..from].iter().rposition(is_heading));
            }
            Stroke::Delete | Stroke::Text('x') => self.dismiss(server),
            _ => {}
        }
        Outcome::Open
    }

    fn on_mouse(&mut self, server: &mut Server, event: &MouseEvent, _: Size) -> Outcome<Result<()>> {
        match Pointer::of(event) {
            Pointer::Wheel(notches) => self.step(server, notches),
            Pointer::Click(position) => {
                let target = server.sidebar_target_at(self.client, position);
                return Outcome::Done(
                    target.map_or(Ok(()), |target| server.activate_sidebar_target(self.client, target)),
                );
            }
            Pointer::Other => {}
        }
        Outcome::Open
    }

    fn render(&self, _: &Theme, _: Size) -> Vec<Drawn> {
        Vec::new()
    }

    fn sidebar_cursor(&self) -> Option<&Target> {
        Some(&self.cursor)
    }
}

impl Server {
    /// Gives the client's keys to its sidebar.
    pub fn browse_sidebar(&mut self, client: ConnectionId, from: Target) {
        self.open_overlay(client, Browsing { client, cursor: from, index: 0 });
    }

    pub(super) fn sidebar_cursor(&self, id: ConnectionId) -> Option<&Target> {
        self.clients.get(&id)?.overlay.as_ref()?.sidebar_cursor()
    }

    pub(in crate::server::client) fn sidebar_mode(&self, id: ConnectionId) -> Option<Mode> {
        let hints = || HINTS.map(|(key, label)| KeyHint::new(key, label)).into();
        self.sidebar_cursor(id).map(|_| Mode { name: "SIDEBAR".into(), hints: hints() })
    }

    /// What the client's screen shows there, of its sidebar or its toasts.
    pub fn sidebar_target_at(&self, id: ConnectionId, position: Position) -> Option<Target> {
        let scene = &self.clients.get(&id)?.scene;
        let toast = crate::chrome::dialog::Toast::hit(&scene.toasts.view, scene.toasts.area, position);
        toast.map(Target::Notification).or_else(|| sidebar::hit(&scene.sidebar.view, scene.sidebar.area, position))
    }
}
