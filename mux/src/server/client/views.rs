//! What the borders, the bar and the sidebar say, taken from the model.

use ratatui::layout::Rect;
use tau_protocol::SurfaceId;
use tau_protocol::methods::agent::AgentState;

use crate::chrome::bar::{Bar, Mode, Tab};
use crate::chrome::borders::{Borders, PaneTitle};
use crate::chrome::text::truncate;
use crate::chrome::{Badge, KeyHint, Tone};
use crate::keeper::describe;
use crate::server::Server;
use crate::server::connection::ConnectionId;
use crate::server::model::Workspace;

/// The actions that the bar offers after the prefix, each in a word.
const PREFIX_HINTS: [(&str, &str); 7] = [
    ("show-keys", "keys"),
    ("split-right", "split"),
    ("split-down", "below"),
    ("new-workspace", "new"),
    ("zoom", "zoom"),
    ("palette", "find"),
    ("detach", "detach"),
];

/// The most of a border that a hint takes.
const NOTE_WIDTH: u16 = 48;

impl Server {
    pub fn borders_view(&self, workspace: &Workspace, area: Rect) -> Borders {
        let arrangement = workspace.arrange(area);
        let numbered = workspace.shown().into_iter().zip(1..).filter(|&(id, _)| arrangement.content(id).is_some());
        let hidden = workspace.recent.len() - arrangement.contents().count();
        let titles = numbered.map(|(id, number)| PaneTitle {
            surface: id,
            number,
            title: self.title(id).to_owned(),
            note: id.to_string(),
            badges: self.pane_badges(id, workspace, hidden),
            focused: workspace.focus() == id,
        });
        Borders { titles: titles.collect(), arrangement }
    }

    fn pane_badges(&self, id: SurfaceId, workspace: &Workspace, hidden: usize) -> Vec<Badge> {
        let alone = match hidden {
            0 => None,
            _ if workspace.zoomed => Some(Badge::new("zoomed", Tone::Info)),
            _ if id == workspace.last_tile() => Some(Badge::new(format!("{hidden} hidden"), Tone::Warn)),
            _ => None,
        };
        let note = self.model.surface(id).ok().and_then(|surface| surface.note.as_deref());
        let note = note.map(|note| Badge::new(truncate(note, NOTE_WIDTH), Tone::Info));
        let is_blocked = self.agent_state(id) == Some(AgentState::Blocked);
        let asks = self.questions.asked_by(id).filter(|_| !is_blocked).map(|_| Badge::new("asks", Tone::Warn));
        note.into_iter()
            .chain(asks)
            .chain(alone)
            .chain(self.synchronized_badge(id))
            .chain(self.agent_badge(id))
            .chain(self.scrollback_badges(id))
            .chain(self.exit_badge(id))
            .collect()
    }

    pub(super) fn exit_badge(&self, id: SurfaceId) -> Option<Badge> {
        let exit = self.model.surface(id).ok()?.exit?;
        Some(Badge::new(describe(exit), if exit.code == Some(0) { Tone::Ok } else { Tone::Error }))
    }

    /// The bar lists the workspaces when the sidebar does not.
    pub(super) fn bar_view(&self, id: ConnectionId, with_tabs: bool) -> Bar {
        let (Some(client), Some(view)) = (self.clients.get(&id), self.view(id)) else { return Bar::default() };
        let keymap = &self.settings.keymap;
        let tabs = self.model.workspaces.iter().zip(1..).filter(|_| with_tabs).map(|(workspace, number)| Tab {
            workspace: workspace.id,
            number,
            name: self.workspace_name(workspace),
            current: workspace.id == view.workspace,
            mark: self.workspace_mark(workspace),
        });
        let hints = PREFIX_HINTS
            .iter()
            .filter_map(|&(action, label)| Some(KeyHint::new(keymap.key_after_prefix(action)?, label)));
        let greets = client.state.keys.is_newcomer && self.model.surfaces.len() == 1;
        let greeting = greets.then(|| Badge::new(keymap.greeting(), Tone::Accent));
        let others = self.clients.len() - 1;
        Bar {
            tabs: tabs.collect(),
            mode: client
                .state
                .keys
                .after_prefix
                .then(|| Mode { name: "PREFIX".into(), hints: hints.collect() })
                .or_else(|| self.sidebar_mode(id))
                .or_else(|| self.scrollback_mode(id)),
            message: client.message.as_ref().map(|(badge, _)| badge.clone()).or(greeting),
            badges: self
                .inbox_badge()
                .into_iter()
                .chain(self.waiting_badge())
                .chain(self.typing_badge(id))
                .chain(self.config_badge())
                .chain((others > 0).then(|| Badge::new(format!("{} attached", others + 1), Tone::Muted)))
                .chain(if with_tabs { self.folded_badges(id) } else { Vec::new() })
                .collect(),
            hint: keymap.usual_keys("show-keys").map(|keys| KeyHint::new(keys, "keys")),
        }
    }
}
