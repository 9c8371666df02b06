//! A parent's threads, which sleep until tau or pi has news. One imports, and may sit in the chooser for long, so
//! another keeps the sidebar.

use std::collections::HashSet;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::Duration;

use tau_agent::{Context, Result, lock};
use tau_protocol::methods::events::Subscribe;
use tau_protocol::methods::notification;
use tau_protocol::methods::widget::{self, Lifetime, Widget, WidgetRow};
use tau_protocol::{Client, ClientError, Event, EventKind, SurfaceId};

use super::host::{PILL, widget_id};
use super::{State, report};
use crate::{Checked, Host};

/// pi has no event for some of the ways in which it becomes free, such as a cancelled branch summary.
const BUSY_RECHECK: Duration = Duration::from_secs(1);

/// Wakes the threads. Rings that come while one works count as one.
#[derive(Clone)]
pub struct Bell {
    importer: SyncSender<()>,
    sidebar: SyncSender<()>,
}

impl Bell {
    pub fn ring(&self) {
        let _ = self.importer.try_send(());
        let _ = self.sidebar.try_send(());
    }
}

pub fn start(context: &Context) -> Bell {
    let ((importer, imports), (sidebar, updates)) = (mpsc::sync_channel(1), mpsc::sync_channel(1));
    let (own, after_import) = (context.detached(), sidebar.clone());
    thread::spawn(move || import(&own, &imports, &after_import));
    let own = context.detached();
    thread::spawn(move || show(&own, &updates));
    let bell = Bell { importer, sidebar };
    let kinds = vec![
        EventKind::Status,
        EventKind::AgentState,
        EventKind::SurfaceExited,
        EventKind::SurfaceClosed,
        EventKind::WidgetAction,
    ];
    // Before the first look at the files, so that nothing falls between the two.
    match context.connect().and_then(|client| client.subscribe(Subscribe { kinds, surface_id: None })) {
        Ok(events) => {
            let (context, bell) = (context.detached(), bell.clone());
            // An event that a newer server has and this release cannot read is skipped.
            let events = events.take_while(|event| matches!(event, Ok(_) | Err(ClientError::Unreadable(_)))).flatten();
            thread::spawn(move || events.filter(|event| hear(&context, event)).for_each(|_| bell.ring()));
        }
        Err(error) => context.debug(error),
    }
    bell.ring();
    bell
}

/// Whether the event may mean that a side session has changed.
fn hear(context: &Context, event: &Event) -> bool {
    let state = context.state::<State>();
    match event {
        Event::Status { key, .. } => key == PILL,
        Event::AgentState { surface_id, .. } | Event::SurfaceClosed { surface_id, .. } => {
            Some(*surface_id) != context.surface
        }
        Event::SurfaceExited { surface_id, exit } => {
            // What pi printed has gone with the pane.
            if let Some((file, status @ 1..)) = lock(&state.opened).remove(surface_id).zip(exit.code) {
                let command = format!("pi --session {}", file.display());
                context.warn(&format!("The side session's pi ended with status {status}. It is kept: {command}"));
            }
            false
        }
        Event::WidgetAction { widget_id: chosen, row_id: Some(id), .. } if *chosen == own_widget(context) => {
            report(context, state.parent.reopen(context, id));
            true
        }
        Event::Dropped { .. } => true,
        _ => false,
    }
}

fn own_widget(context: &Context) -> String {
    widget_id(&context.session().id.unwrap_or_default())
}

fn import(context: &Context, rings: &Receiver<()>, sidebar: &SyncSender<()>) {
    let state = context.state::<State>();
    while rings.recv().is_ok() {
        while report(context, state.parent.check(context)) == Some(Checked::Waiting) {
            if rings.recv_timeout(BUSY_RECHECK) == Err(RecvTimeoutError::Disconnected) {
                return;
            }
        }
        let _ = sidebar.try_send(());
    }
}

fn show(context: &Context, rings: &Receiver<()>) {
    let state = context.state::<State>();
    // The widget lives as long as this connection, so even a killed bridge leaves none behind.
    let mut client = None;
    let mut published = Vec::new();
    for () in rings {
        let Ok(rows) = state.parent.rows(context) else { continue };
        // Only a change is published, so a widget that the user dismissed stays away until then.
        if rows != published {
            let panes = |rows: &[WidgetRow]| HashSet::from_iter(rows.iter().filter_map(|row| row.surface_id));
            dismiss_unread(context, &(&panes(&published) - &panes(&rows))).unwrap_or_else(|error| context.debug(error));
            // A kept connection may be to a server that has since been replaced.
            let mut send = || publish(context, &mut client, &rows);
            match send().or_else(|_| send()) {
                Ok(()) => published = rows,
                Err(error) => context.debug(error),
            }
        }
    }
}

/// A side session's row says what became of it, and a notification would lead to a pane that is gone.
fn dismiss_unread(context: &Context, left: &HashSet<SurfaceId>) -> Result<()> {
    if !left.is_empty() {
        let unread = context.call(&notification::List {})?.into_iter().filter(|it| !it.read);
        let stale = unread.filter(|it| it.surface_id.is_some_and(|id| left.contains(&id)));
        stale.for_each(|it| context.post(&notification::Dismiss { id: it.id }));
    }
    Ok(())
}

fn publish(context: &Context, client: &mut Option<Client>, rows: &[WidgetRow]) -> Result<()> {
    let client = match client {
        Some(client) => client,
        None => client.insert(context.connect()?),
    };
    let id = own_widget(context);
    if rows.is_empty() {
        client.call(&widget::Remove { id })?;
    } else {
        client.call(&Widget {
            id,
            surface_id: context.surface,
            under_pane: true,
            lifetime: Lifetime::Connection,
            title: "Side sessions".into(),
            rows: rows.to_vec(),
            ..Widget::default()
        })?;
    }
    Ok(())
}
