//! Ports, progress, plans, widgets, the log and notifications as rows.

use std::ops::Range;

use tau_protocol::WorkspaceId;
use tau_protocol::methods::notification::Notification;
use tau_protocol::methods::plan::{Plan, StepState};
use tau_protocol::methods::sidebar::{LogEntry, Progress, ProgressState};
use tau_protocol::methods::widget::{RowState, Widget, WidgetRow};

use super::row::{INDENT, Meter};
use super::value::{Clock, duration, tone_of_word};
use super::{Row, Target};
use crate::chrome::{Badge, Tone};

/// Deeper rows are drawn at this depth, which still leaves them some room.
const MAX_DEPTH: u8 = 4;

/// How much of its lists a card shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// For a workspace that is not the current one: what is going on now.
    Brief,
    Normal,
    /// While the keys go to the sidebar, so that everything can be reached.
    Whole,
}

/// Rows being gathered for a card.
pub struct Rows {
    pub rows: Vec<Row>,
    pub detail: Detail,
    /// The columns that a row has.
    pub width: u16,
    pub clock: Clock,
    /// Some row shows a time that counts.
    pub is_counting: bool,
}

/// What a row is known by while its widget is replaced under the cursor.
pub fn row_key(index: usize, row: &WidgetRow) -> String {
    row.id.as_ref().map_or_else(|| index.to_string(), |id| format!("={id}"))
}

fn state_tone(state: RowState) -> Tone {
    match state {
        RowState::Waiting | RowState::Skipped => Tone::Faint,
        RowState::Active => Tone::Accent,
        RowState::Blocked => Tone::Warn,
        RowState::Done => Tone::Ok,
        RowState::Err => Tone::Error,
    }
}

fn is_live(state: Option<RowState>) -> bool {
    matches!(state, Some(RowState::Active | RowState::Blocked))
}

fn state_row(title: &str, state: Option<RowState>) -> Row {
    let row =
        Row::detail(title, if is_live(state) || state == Some(RowState::Err) { Tone::Plain } else { Tone::Muted });
    Row { glyph: state.map(|state| Badge::new(state.glyph(), state_tone(state))), ..row }
}

fn heading(title: &str, note: Option<Badge>, target: Target) -> Row {
    Row { bold: true, right: note, ..Row::detail(title, Tone::Muted) }.leading_to(target)
}

fn percent(fraction: f64) -> String {
    // Only what is finished says 100.
    format!("{}%", (fraction * 100.0 + 1e-6) as u8)
}

impl Rows {
    fn limit(&self, brief: usize, normal: usize) -> usize {
        match self.detail {
            Detail::Brief => brief,
            Detail::Normal => normal,
            Detail::Whole => usize::MAX,
        }
    }

    /// The stretch of a list that shows: around what most needs the user, else what runs, else what comes next.
    fn window(states: &[Option<RowState>], limit: usize) -> Range<usize> {
        let wanted = [RowState::Blocked, RowState::Active, RowState::Err, RowState::Waiting];
        let focus = wanted.iter().find_map(|&wanted| states.iter().position(|&state| state == Some(wanted)));
        let length = limit.min(states.len());
        let start = focus.unwrap_or(0).saturating_sub(length / 3).min(states.len() - length);
        start..start + length
    }

    fn note_hidden(&mut self, hidden: usize) {
        if hidden > 0 && self.detail == Detail::Normal {
            self.rows.push(Row::detail(&format!("{hidden} more"), Tone::Faint).with_glyph("⋮", Tone::Faint));
        }
    }

    pub fn ports(&mut self, workspace: WorkspaceId, ports: &[u16]) {
        // The cursor needs a row for each.
        for group in ports.chunks(if self.detail == Detail::Whole { 1 } else { ports.len().max(1) }) {
            let text = Vec::from_iter(group.iter().map(|port| format!(":{port}"))).join(" ");
            let target = (group.len() == 1).then(|| Target::Port(workspace, group[0]));
            self.rows.push(Row { target, ..Row::detail(&text, Tone::Info) });
        }
    }

    pub fn progress_badge(progress: &Progress) -> Badge {
        let tone = match progress.state {
            ProgressState::Normal => Tone::Accent,
            ProgressState::Paused => Tone::Warn,
            ProgressState::Error => Tone::Error,
        };
        let amount = progress.value.map_or("busy".into(), percent);
        Badge::new(tone.glyph().map_or_else(|| amount.clone(), |glyph| format!("{glyph} {amount}")), tone)
    }

    pub fn progress(&mut self, progress: &Progress, is_nested: bool, target: Option<Target>) {
        let badge = Self::progress_badge(progress);
        let label = Row { target, ..Row::detail(progress.label.as_deref().unwrap_or_default(), Tone::Muted) };
        let mut bar = Row {
            indent: if is_nested { 2 * INDENT } else { INDENT },
            meter: Some((Meter::fill(progress.value.unwrap_or(0.0)), badge.tone)),
            right: Some(badge),
            ..label.clone()
        };
        if crate::chrome::text::width(&label.text) > self.width.saturating_sub(14) && !label.text.is_empty() {
            bar.text.clear();
            self.rows.push(label);
        }
        self.rows.push(bar);
    }

    /// Such as `2/5`.
    pub fn plan_badge(plan: &Plan) -> Badge {
        let count = |state| plan.steps.iter().filter(|step| step.state == state).count();
        let tone = match count(StepState::Done) {
            _ if count(StepState::Err) > 0 => Tone::Error,
            done if done == plan.steps.len() => Tone::Ok,
            _ => Tone::Muted,
        };
        Badge::new(format!("{}/{}", count(StepState::Done), plan.steps.len()), tone)
    }

    pub fn plan(&mut self, plan: &Plan) {
        let agent = plan.agent_id.as_deref().map(|agent| agent.trim_start_matches("status:"));
        let title =
            agent.and_then(|agent| agent.split(':').next()).map_or("Plan".into(), |name| format!("Plan · {name}"));
        let (badge, target) = (Self::plan_badge(plan), Target::Plan(plan.workspace_id, plan.agent_id.clone()));
        let brief = usize::from(badge.tone != Tone::Ok);
        self.rows.push(heading(&title, Some(badge), target));
        let states = Vec::from_iter(plan.steps.iter().map(|step| Some(step.state.into())));
        // Steps lead nowhere, so the cursor could not scroll through more. The heading opens them all.
        let shown = Self::window(&states, self.limit(brief, 8).min(12));
        self.rows.extend(shown.clone().map(|index| state_row(&plan.steps[index].title, states[index])));
        self.note_hidden(states.len() - shown.len());
    }

    pub fn widget(&mut self, widget: &Widget) {
        let title = if widget.title.is_empty() { &widget.id } else { &widget.title };
        let note = widget.note.as_deref().map(|note| Badge::new(note, Tone::Muted));
        let glyph = state_row("", widget.state).glyph;
        self.rows.push(Row { glyph, ..heading(title, note, Target::Widget(widget.id.clone())) });
        if let Some(fraction) = widget.progress {
            let meter = Some((Meter::fill(fraction), widget.state.map_or(Tone::Accent, state_tone)));
            let right = Some(Badge::new(percent(fraction), Tone::Muted));
            self.rows.push(Row { meter, right, ..Row::detail("", Tone::Muted) });
        }
        let states = Vec::from_iter(widget.rows.iter().map(|row| row.state));
        let brief = if states.iter().any(|&state| is_live(state) || state == Some(RowState::Err)) { 2 } else { 0 };
        let shown = Self::window(&states, self.limit(brief, 10));
        for index in shown.clone() {
            let row = self.widget_row(&widget.rows[index]);
            self.rows.push(row.leading_to(Target::WidgetRow(widget.id.clone(), row_key(index, &widget.rows[index]))));
        }
        self.note_hidden(states.len() - shown.len());
        for action in widget.actions.iter().take(self.limit(0, usize::MAX)) {
            let label = if action.label.is_empty() { &action.id } else { &action.label };
            let target = Target::WidgetAction(widget.id.clone(), action.id.clone());
            self.rows.push(Row::detail(label, Tone::Info).with_glyph("↳", Tone::Faint).leading_to(target));
        }
    }

    pub fn nested_widget(&mut self, widget: &Widget) {
        let first = self.rows.len();
        self.widget(widget);
        self.rows[first..].iter_mut().for_each(|row| row.indent += INDENT);
    }

    fn widget_row(&mut self, row: &WidgetRow) -> Row {
        let counts = is_live(row.state) && row.started_at.is_some() && row.ended_at.is_none();
        self.is_counting |= counts;
        let times = row.started_at.zip(row.ended_at.or(counts.then_some(self.clock.now_ms)));
        let elapsed = times.map(|(start, end)| duration(end.saturating_sub(start) / 1000));
        let note = Vec::from_iter(row.note.clone().into_iter().chain(elapsed)).join(" ");
        Row {
            indent: INDENT + u16::from(row.depth.min(MAX_DEPTH)) * 2,
            right: (!note.is_empty()).then(|| Badge::new(note, Tone::Faint)),
            ..state_row(&row.title, row.state)
        }
    }

    pub fn log<'a>(&mut self, workspace: WorkspaceId, newest_first: impl Iterator<Item = &'a LogEntry>) {
        let latest: Vec<_> = newest_first.take(self.limit(0, 3).min(3)).collect();
        self.rows.extend(latest.iter().rev().map(|entry| {
            let tone = tone_of_word(&entry.level).filter(|tone| tone.glyph().is_some());
            Row::detail(&entry.message, tone.unwrap_or(Tone::Faint))
                .with_glyph(tone.and_then(Tone::glyph).unwrap_or("│"), tone.unwrap_or(Tone::Faint))
                .leading_to(Target::Log(workspace))
        }));
    }

    /// Those that are unread, or with [`Detail::Whole`] the latest.
    pub fn notifications<'a>(&mut self, newest_first: impl Iterator<Item = &'a Notification>, unread: usize) {
        let listed = newest_first.filter(|notification| self.detail == Detail::Whole || !notification.read);
        let listed = Vec::from_iter(listed.take(self.limit(3, 3).min(5)).map(|notification| {
            let (glyph, tone) = if notification.read { ("·", Tone::Muted) } else { ("•", Tone::Plain) };
            Row { indent: 0, ..Row::detail(notification.headline(), tone) }
                .with_glyph(glyph, if notification.read { Tone::Faint } else { Tone::Info })
                .leading_to(Target::Notification(notification.id))
        }));
        if !listed.is_empty() {
            let count = (unread > 0).then(|| Badge::new(unread.to_string(), Tone::Info));
            self.rows.push(Row { indent: 0, ..heading("Notifications", count, Target::Notifications) });
            self.rows.extend(listed);
        }
    }
}
