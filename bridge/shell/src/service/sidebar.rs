//! The widget that lists a workspace's sessions.

use std::collections::BTreeMap;

use tau_agent::text::one_line;
use tau_protocol::methods::widget::{Lifetime, Remove, RowState, Widget, WidgetAction, WidgetRow};
use tau_protocol::methods::workspace;
use tau_service::Link;

use super::State;
use super::session::{Reason, Session};
use crate::request::Mode;

const ATTACH: &str = "attach";
const CLEAR: &str = "clear";

/// Leaves a narrow sidebar room for the title.
fn short_name(mode: Mode) -> &'static str {
    match mode {
        Mode::Interactive => "you",
        Mode::HandsFree => "agent",
        Mode::Dispatch => "task",
        Mode::Monitor => "watch",
    }
}

impl Session {
    fn widget_id(&self) -> String {
        self.record.workspace.map_or("shells".into(), |workspace| format!("shells:{workspace}"))
    }

    fn row(&self) -> WidgetRow {
        let (state, note) = match (self.record.ending.as_ref().map(|ending| ending.reason), self.exit_code()) {
            (None, _) if self.record.is_taken_over => (RowState::Active, "you".into()),
            (None, _) => (RowState::Active, short_name(self.record.plan.mode).into()),
            (_, Some(code @ 1..)) => (RowState::Err, format!("exit {code}")),
            (Some(Reason::ScriptFailed | Reason::TimedOut), _) => (RowState::Err, self.status()),
            (Some(Reason::AutoCloseQuiet), _) => (RowState::Skipped, "quiet".into()),
            (Some(Reason::Killed | Reason::Stopped), _) => (RowState::Skipped, self.status()),
            _ => (RowState::Done, "done".into()),
        };
        let (id, label) = (&self.record.id, one_line(&self.record.plan.label, 60));
        WidgetRow {
            id: Some(self.record.id.clone()),
            // Only the start may fit, and an id says nothing unless somebody chose it.
            title: if self.record.plan.name.is_some() {
                format!("{id} · {label}")
            } else {
                format!("{label} · {id}")
            },
            state: Some(state),
            note: Some(note),
            action: self.surface().map(|_| ATTACH.into()),
            ..WidgetRow::default()
        }
    }
}

impl State {
    /// Sets the widgets that have changed.
    pub(super) fn publish(&mut self, link: &Link) {
        let mut widgets = BTreeMap::new();
        for session in self.listed() {
            let widget = widgets.entry(session.widget_id()).or_insert_with(|| Widget {
                id: session.widget_id(),
                workspace_id: session.record.workspace,
                lifetime: Lifetime::Connection,
                title: "Shells".into(),
                ..Widget::default()
            });
            widget.rows.push(session.row());
            if !session.is_running() {
                widget.actions =
                    vec![WidgetAction { id: CLEAR.into(), label: "Dismiss ended".into(), surface_id: None }];
            }
        }
        for id in self.widgets.keys().filter(|id| !widgets.contains_key(*id)) {
            let _ = link.call(&Remove { id: id.clone() });
        }
        for widget in widgets.values().filter(|widget| self.widgets.get(&widget.id) != Some(widget)) {
            // Its workspace may have closed.
            let _ = link.call(widget).or_else(|_| link.call(&Widget { workspace_id: None, ..widget.clone() }));
        }
        self.widgets = widgets;
    }

    /// The user has chosen a row or a button.
    pub(super) fn choose(&mut self, widget_id: &str, action: &str, row: Option<&str>) {
        for session in self.sessions.iter_mut().filter(|session| session.widget_id() == widget_id) {
            if action == CLEAR && !session.is_running() {
                session.dismiss();
            } else if action == ATTACH && row == Some(&session.record.id) {
                let here =
                    session.link.call(&workspace::Current {}).ok().and_then(|current| current?.focused_surface_id);
                let _ = session.show(here, true);
            }
        }
    }
}
