//! What the server reports about the sessions' panes.

use std::time::Instant;

use tau_protocol::methods::agent::AgentState;
use tau_protocol::methods::events::Subscribe;
use tau_protocol::methods::output::Output;
use tau_protocol::methods::surface::{self, SurfaceInfo};
use tau_protocol::{Event, EventKind};

use super::Hub;
use super::session::{Reason, Session};

impl Hub {
    pub(super) fn subscribe(&self) {
        use EventKind::*;
        let kinds = vec![SurfaceExited, SurfaceClosed, SurfaceMoved, SurfaceGesture, AgentState, WidgetAction];
        self.link.call(&Subscribe { kinds, surface_id: None }).expect("a service can subscribe");
    }

    pub(super) fn hear(&self, event: Event) {
        let mut state = self.lock();
        if let Event::WidgetAction { widget_id, action, row_id, .. } = &event {
            state.choose(widget_id, action, row_id.as_deref());
            return self.settle(&mut state);
        }
        let Some(session) = event.surface_id().and_then(|id| state.on_surface(id)) else { return };
        match event {
            // Its last output is still to come.
            Event::SurfaceExited { exit, .. } => session.record.exit = Some(exit),
            Event::SurfaceClosed { .. } => (session.record.pane, session.record.is_shown) = (None, false),
            Event::SurfaceMoved { .. } => session.locate(),
            Event::SurfaceGesture { gesture, .. } => session.take_gesture(gesture),
            Event::AgentState { state, .. } => session.follower.iter_mut().for_each(|follower| {
                follower.is_working = matches!(state, AgentState::Working | AgentState::Blocked);
                follower.look_soon();
            }),
            _ => {}
        }
        self.settle(&mut state);
    }

    pub(super) fn read(&self, output: &Output) {
        let mut state = self.lock();
        let alarm = state.alarm;
        let Some(session) = state.on_surface(output.surface_id) else { return };
        let (was_running, had_news) = (session.is_running(), session.has_news());
        session.take_output(output);
        let is_sooner = session.next_deadline().is_some_and(|at| alarm.is_none_or(|alarm| at < alarm));
        // A flood wakes nobody.
        if was_running != session.is_running() {
            self.settle(&mut state);
        } else if is_sooner || had_news != session.has_news() {
            self.changed.notify_all();
        }
    }
}

impl Session {
    fn take_output(&mut self, Output { text, missed, ended, .. }: &Output) {
        self.reader.push(text, *missed);
        if !self.is_running() {
            return;
        }
        self.active_at = Instant::now();
        self.updates.unseen_since.get_or_insert(self.active_at);
        self.follower.iter_mut().for_each(|follower| follower.look_soon());
        if let Some(watch) = &mut self.watch {
            if *missed > 0 {
                watch.log.missed_bytes += missed;
                watch.feed("\n");
            }
            watch.feed(text);
        }
        if *ended {
            self.end_with_its_program();
        }
        self.end_if_done();
    }

    fn end_with_its_program(&mut self) {
        self.follower.iter_mut().for_each(|follower| follower.is_working = false);
        self.read_transcript();
        self.watch.iter_mut().for_each(|watch| watch.feed("\n"));
        match self.record.exit {
            None => self.end(Reason::Killed, "its pane was closed"),
            Some(_) if self.watch.is_none() => self.end(Reason::Exited, ""),
            Some(exit) if exit.status().unwrap_or(0) == 0 => self.closing = Some(Reason::StreamEnded),
            Some(_) => self.closing = Some(Reason::ScriptFailed),
        }
    }

    /// Ends a monitor that has had all its events, or that has no more to judge.
    pub fn end_if_done(&mut self) {
        let Some(log) = self.watch.as_ref().map(|watch| &watch.log) else { return };
        if log.is_full() {
            self.end(Reason::Stopped, "it has had as many events as it was meant to");
        } else if let Some(reason) = self.closing.filter(|_| log.undecided.is_empty()) {
            self.end(reason, "");
        }
    }

    pub fn find_pane(&self) -> Option<SurfaceInfo> {
        let pane = self.record.pane.as_ref()?;
        self.link.call(&surface::List {}).ok()?.into_iter().find(|info| (info.id, info.pid) == (pane.id, pane.pid))
    }

    /// Learns where its pane is, since the user can move that.
    pub fn locate(&mut self) {
        let Some(info) = self.find_pane() else { return };
        self.record.workspace = Some(info.workspace_id);
        if !info.background {
            self.record.is_shown = true;
        } else if self.record.is_shown {
            self.note_hidden();
            self.keep_output();
        }
    }
}
