//! The sidebar's row for each side session.

use tau_agent::Result;
use tau_protocol::methods::agent::AgentState;
use tau_protocol::methods::widget::{RowState, WidgetRow};

use crate::roster::Member;
use crate::{Host, Parent};

/// The newest ones show. `/btw merge` knows them all.
const MAX_ROWS: usize = 50;

impl Parent {
    /// Choosing a row goes to its pane. One with no pane has an action, and its id is the session's.
    pub fn rows(&self, host: &dyn Host) -> Result<Vec<WidgetRow>> {
        let mut rows: Vec<WidgetRow> = self.members(host)?.into_iter().filter_map(row).collect();
        Ok(rows.split_off(rows.len().saturating_sub(MAX_ROWS)))
    }
}

fn row(member: Member) -> Option<WidgetRow> {
    let (state, note) = state(&member)?;
    Some(WidgetRow {
        id: Some(member.id),
        title: member.label,
        state: Some(state),
        note: Some(note.to_owned()),
        surface_id: member.pane.map(|pane| pane.surface),
        action: member.pane.is_none().then(|| "open".to_owned()),
        ..WidgetRow::default()
    })
}

/// `None` once it is merged and closed.
fn state(member: &Member) -> Option<(RowState, &'static str)> {
    let progress = &member.progress;
    if member.pending.iter().any(|pending| !pending.is_deferred) {
        return Some((RowState::Done, "handoff"));
    }
    let is_merged = progress.has_merged && !progress.has_new_work && !progress.is_merging();
    Some(match member.pane.map(|pane| pane.state) {
        Some(Some(AgentState::Blocked)) => (RowState::Blocked, "blocked"),
        Some(_) if progress.is_merging() => (RowState::Active, "merging"),
        Some(Some(AgentState::Working)) if progress.has_started => (RowState::Active, "working"),
        _ if !member.pending.is_empty() => (RowState::Waiting, "deferred"),
        Some(_) if !progress.has_started => (RowState::Active, "starting"),
        Some(Some(AgentState::Failed)) => (RowState::Err, "failed"),
        Some(_) if is_merged => (RowState::Done, "merged"),
        Some(_) if progress.has_new_answer => (RowState::Done, "done"),
        Some(_) => (RowState::Waiting, "idle"),
        None if is_merged => return None,
        None if member.is_unconfirmed() => (RowState::Err, "unconfirmed"),
        None if progress.is_merging() => (RowState::Err, "interrupted"),
        None => (RowState::Skipped, "closed"),
    })
}
