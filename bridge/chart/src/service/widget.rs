//! A live run, as a widget.

use std::path::Path;

use tau_agent::text::one_line;
use tau_protocol::methods::surface::SurfaceInfo;
use tau_protocol::methods::widget::{Lifetime, RowState, Widget, WidgetAction, WidgetRow};

use crate::run::{Branch, Gate, Run, SeatedStep};
use crate::watch::row_state;

/// A wide map would fill the sidebar.
const ROWS_PER_BRANCH: usize = 24;
const TITLE_CHARS: usize = 200;

/// The pane that started it, or else one in its directory.
pub fn home<'a>(run: &Run, socket: &Path, surfaces: &'a [SurfaceInfo]) -> Option<&'a SurfaceInfo> {
    let origin = run.seat().filter(|seat| seat.socket == socket).and_then(|seat| seat.surface);
    let found = surfaces.iter().find(|surface| Some(surface.id) == origin);
    found.or_else(|| surfaces.iter().find(|surface| Path::new(&surface.cwd) == run.meta.work_dir))
}

pub fn row_id(gate: &Gate) -> String {
    format!("{}/{}", gate.branch_id, gate.seq_id)
}

pub fn of(run: &Run, socket: &Path, surfaces: &[SurfaceInfo]) -> Widget {
    let mut steps = run.seat().filter(|seat| seat.socket == socket).map(|seat| seat.steps).unwrap_or_default();
    steps.retain(|step| surfaces.iter().any(|surface| Some(surface.id) == step.surface));
    let (branches, mut rows) = match run.live_branches() {
        Ok(branches) => (branches, Vec::new()),
        Err(error) => (Vec::new(), vec![row(&error.to_string(), RowState::Err)]),
    };
    for branch in &branches {
        let title =
            if branches.len() > 1 { format!("{} {}", branch.id, branch.percentage()) } else { branch.id.clone() };
        rows.push(WidgetRow { started_at: Some(run.status.started_at), ..row(&title, RowState::Active) });
        rows.extend(step_rows(branch, &steps).into_iter().map(|row| WidgetRow { depth: 1, ..row }));
    }
    let needs_user = rows.iter().any(|row| row.state == Some(RowState::Blocked));
    let least = branches.iter().filter_map(|branch| branch.progress).map(|progress| progress.pct).min();
    let action = |id: &str| WidgetAction { id: id.to_owned(), ..WidgetAction::default() };
    Widget {
        id: format!("chart:{}", run.id),
        workspace_id: home(run, socket, surfaces).map(|surface| surface.workspace_id),
        lifetime: Lifetime::Connection,
        title: one_line(&run.meta.chart_id, TITLE_CHARS),
        state: Some(if needs_user { RowState::Blocked } else { RowState::Active }),
        progress: least.map(|pct| pct as f64 / 100.0),
        rows,
        actions: ["watch", "inspect", "stop"].map(action).into(),
        ..Widget::default()
    }
}

fn row(title: &str, state: RowState) -> WidgetRow {
    WidgetRow { title: one_line(title, TITLE_CHARS), state: Some(state), ..WidgetRow::default() }
}

fn step_rows(branch: &Branch, steps: &[SeatedStep]) -> Vec<WidgetRow> {
    let mut rows = Vec::from_iter(branch.walk.open_visits().map(|visit| {
        let gate = branch.gates.iter().find(|gate| gate.action_uid.state == visit.state);
        let step = steps.iter().find(|step| step.branch == branch.id && step.state == visit.state);
        let state =
            if step.is_some_and(|step| step.held) { RowState::Blocked } else { row_state(visit.mark, gate.is_some()) };
        WidgetRow {
            id: gate.map(row_id),
            action: gate.map(|_| "answer".to_owned()),
            surface_id: step.and_then(|step| step.surface),
            started_at: Some(visit.started_at),
            ..row(&gate.map_or(visit.state.clone(), |gate| format!("{}: {}", visit.state, gate.prompt)), state)
        }
    }));
    if rows.len() > ROWS_PER_BRANCH {
        rows.sort_by_key(|row| row.state != Some(RowState::Blocked));
        let hidden = rows.split_off(ROWS_PER_BRANCH).len();
        rows.push(row(&format!("{hidden} more"), RowState::Waiting));
    }
    rows
}
