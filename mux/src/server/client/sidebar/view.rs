//! What the sidebar says, and what the bar says for it while it is folded.

use std::path::Path;
use std::time::Duration;

use ratatui::layout::Rect;
use tau_protocol::methods::plan::StepState;
use tau_protocol::methods::widget::{RowState, Widget};
use tau_protocol::now_ms;
use tau_protocol::{SurfaceId, WorkspaceId};

use crate::chrome::sidebar::{Card, Clock, Detail, Row, Rows, Sidebar, Target, text_width};
use crate::chrome::{Badge, Mark, Tone, text};
use crate::server::Server;
use crate::server::connection::ConnectionId;
use crate::server::model::Workspace;

/// Its width when it is folded, and lies over the panes to take the keys.
const UNFOLDED_WIDTH: u16 = 32;
/// The most of the bar that one thing from the sidebar takes.
const BADGE_WIDTH: u16 = 28;

pub(super) fn clock() -> Clock {
    Clock { now_ms: now_ms(), utc_offset: tau_protocol::utc_offset }
}

impl Server {
    /// The client's sidebar and its place, which is empty while it is folded.
    pub(in crate::server::client) fn sidebar_view(&self, id: ConnectionId) -> (Sidebar, Rect) {
        self.sidebar_with(id, self.sidebar_cursor(id).cloned())
    }

    pub(super) fn sidebar_with(&self, id: ConnectionId, cursor: Option<Target>) -> (Sidebar, Rect) {
        let Some(area) = self.regions(id).and_then(|regions| {
            let unfolded = Rect { width: UNFOLDED_WIDTH.min(regions.panes.width), ..regions.panes };
            regions.sidebar.or(cursor.as_ref().map(|_| unfolded))
        }) else {
            return Default::default();
        };
        let (width, clock) = (text_width(area.width), clock());
        let mut rows = Rows { rows: Vec::new(), detail: Detail::Whole, width, clock, is_counting: false };
        let current = self.view(id).map(|view| view.workspace);
        let cards = Vec::from_iter(self.model.workspaces.iter().zip(1..).map(|(workspace, number)| {
            let is_current = current == Some(workspace.id);
            if cursor.is_none() {
                rows.detail = if is_current { Detail::Normal } else { Detail::Brief };
            }
            let name = self.workspace_name(workspace);
            let mut card = Card::new(workspace.id, number, &name, is_current, self.workspace_mark(workspace));
            self.list_workspace(workspace, &mut rows);
            card.rows.append(&mut rows.rows);
            card
        }));
        rows.notifications(self.notifications().rev(), self.unread().count());
        let server = self.estate.socket.file_name().filter(|&name| name != "default").unwrap_or_default();
        let note = server.to_string_lossy().into_owned();
        (Sidebar { note, cards, footer: rows.rows, cursor, is_counting: rows.is_counting }, area)
    }

    fn list_workspace(&self, workspace: &Workspace, rows: &mut Rows) {
        let (id, focus) = (workspace.id, workspace.focus());
        rows.rows.push(Row::directory(Path::new(&self.model.surfaces[&focus].cwd), std::env::home_dir().as_deref()));
        let branch = self.branch_of(focus).map(|branch| Row::detail(branch, Tone::Muted).with_glyph("⎇", Tone::Faint));
        rows.rows.extend(branch);
        rows.ports(id, &self.ports_in(id));

        let mut pills = self.pills_in(id);
        pills.retain(|pill| self.plan_of_pill(id, &pill.key).is_none());
        let is_posting = |surface| pills.iter().any(|pill| pill.surface_id == Some(surface));
        let listed = self.listed_surfaces(workspace, is_posting);
        for &surface in &listed {
            let row = Row::pane(surface, self.title(surface), surface == focus);
            rows.rows.push(Row { right: self.pane_row_badge(surface), ..row });
            self.surface_progress(surface).inspect(|progress| rows.progress(progress, true, None));
            for pill in pills.iter().filter(|pill| pill.surface_id == Some(surface)) {
                rows.pill(id, pill, true);
            }
            let nested = self.widgets_in(id).filter(|widget| widget.under_pane && widget.surface_id == Some(surface));
            nested.for_each(|widget| rows.nested_widget(widget));
        }
        for pill in pills.iter().filter(|pill| pill.surface_id.is_none_or(|owner| !listed.contains(&owner))) {
            rows.pill(id, pill, false);
        }
        self.workspace_progress(id).inspect(|progress| rows.progress(progress, false, Some(Target::Progress(id))));
        self.plans_in(id).into_iter().for_each(|plan| rows.plan(plan));
        let is_nested = |widget: &Widget| widget.under_pane && widget.surface_id.is_some_and(|id| listed.contains(&id));
        self.widgets_in(id).filter(|widget| !is_nested(widget)).for_each(|widget| rows.widget(widget));
        rows.log(id, self.log_of(id).rev());
    }

    /// The panes that have a place, then the background ones that have something to say.
    fn listed_surfaces(&self, workspace: &Workspace, is_posting: impl Fn(SurfaceId) -> bool) -> Vec<SurfaceId> {
        let shown = workspace.shown();
        let others = self.model.surfaces_in(workspace.id).filter(|&id| {
            !shown.contains(&id) && (is_posting(id) || self.unread_from(id) > 0 || self.surface_progress(id).is_some())
        });
        shown.iter().copied().chain(others).collect()
    }

    /// The slot at the right of a pane's row: its state, else its unread mark.
    fn pane_row_badge(&self, id: SurfaceId) -> Option<Badge> {
        let asks = self.questions.asked_by(id).map(|_| Badge::new("asks", Tone::Warn));
        let state = asks.or_else(|| self.agent_badge(id)).or_else(|| self.exit_badge(id));
        state.or_else(|| (self.unread_from(id) > 0).then(|| Badge::new("•", Tone::Info)))
    }

    pub(in crate::server::client) fn workspace_mark(&self, workspace: &Workspace) -> Mark {
        let asks = self.model.surfaces_in(workspace.id).any(|id| self.questions.asked_by(id).is_some());
        let needs_user = asks
            || self.widgets_in(workspace.id).any(|widget| {
                let mut states = widget.rows.iter().map(|row| row.state).chain([widget.state]);
                widget.state == Some(RowState::Err) || states.any(|state| state == Some(RowState::Blocked))
            });
        let own = match self.unread_in(workspace.id) {
            _ if workspace.alert || needs_user => Mark::Bell,
            0 => Mark::None,
            _ => Mark::Activity,
        };
        own.max(self.agents_mark(workspace.id))
    }

    /// What matters most of a folded sidebar, in up to half of the bar.
    pub(in crate::server::client) fn folded_badges(&self, id: ConnectionId) -> Vec<Badge> {
        // A mode's hints need the room.
        if self.sidebar_cursor(id).is_some() || self.clients.get(&id).is_some_and(|found| found.state.keys.after_prefix)
        {
            return Vec::new();
        }
        let (Some(workspace), Some(regions)) = (self.workspace_of(id), self.regions(id)) else { return Vec::new() };
        let unread = Some(self.unread().count()).filter(|&count| count > 0);
        let unread = unread.map(|count| Badge::new(format!("• {count} unread"), Tone::Info));
        let progress = self.surface_progress(workspace.focus()).or(self.workspace_progress(workspace.id));
        let progress = progress.map(|progress| labelled(progress.label.as_deref(), Rows::progress_badge(progress)));
        // The focused pane's pills come before the others.
        let mut pills = self.pills_in(workspace.id);
        pills.retain(|pill| self.plan_of_pill(workspace.id, &pill.key).is_none());
        pills.sort_by_key(|pill| pill.surface_id != Some(workspace.focus()));
        let pills = pills.into_iter().filter_map(|pill| Rows::pill_badge(pill, clock()));

        let mut room = regions.bar.width / 2;
        let badges = unread.into_iter().chain(progress).chain(self.work_badges(workspace.id)).chain(pills);
        let fitting = badges.map_while(|badge| {
            let text = text::truncate(&badge.text, BADGE_WIDTH);
            room = room.checked_sub(text::width(&text) + 2)?;
            Some(Badge::new(text, badge.tone))
        });
        fitting.collect()
    }

    /// Plans and widgets that are under way.
    fn work_badges(&self, id: WorkspaceId) -> impl Iterator<Item = Badge> {
        let plans = self.plans_in(id).into_iter().filter_map(|plan| {
            let step = |state| plan.steps.iter().find(|step| step.state == state);
            let step = [StepState::Active, StepState::Err, StepState::Waiting].into_iter().find_map(step)?;
            Some(labelled(Some(&step.title), Rows::plan_badge(plan)))
        });
        let widgets = self.widgets_in(id).filter_map(|widget| {
            let (state, tone) = match widget.state? {
                state @ RowState::Active => (state, Tone::Accent),
                state @ RowState::Blocked => (state, Tone::Warn),
                state @ RowState::Err => (state, Tone::Error),
                _ => return None,
            };
            Some(labelled(Some(&widget.title), Badge::new(state.glyph(), tone)))
        });
        plans.chain(widgets)
    }

    /// Call when a client's sidebar has been made: it keeps a time that counts, and the ports and branches, current.
    pub(in crate::server::client) fn sidebar_was_made(&mut self, id: ConnectionId, view: &Sidebar) {
        if !view.cards.is_empty() {
            self.survey_if_stale();
        }
        let Some(client) = self.clients.get_mut(&id) else { return };
        let redraw = move |server: &mut Server| {
            server.clients.entry(id).and_modify(|client| client.frames.chrome_changed());
        };
        let until_next = || Duration::from_millis(1000 - now_ms() % 1000);
        client.sidebar.next_second = view.is_counting.then(|| self.reactor.after(until_next(), redraw));
    }
}

fn labelled(label: Option<&str>, badge: Badge) -> Badge {
    Badge::new(format!("{} {}", badge.text, label.unwrap_or_default()).trim_end(), badge.tone)
}
