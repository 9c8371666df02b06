//! A page that nobody sees or drives is not drawn, so that its animations cost nothing. Its scripts run on.

use std::time::Duration;

use serde_json::json;

use crate::page::{Page, State};

/// Long enough for what a call set moving to end, and for a script's next call to come.
const DELAY: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Attention {
    is_visible: bool,
    pub is_resting: bool,
    calls_begun: u64,
    calls_ended: u64,
}

impl State {
    fn may_rest(&self) -> bool {
        let Attention { is_visible, is_resting, calls_begun, calls_ended } = self.attention;
        !is_visible && !is_resting && calls_begun == calls_ended
    }

    fn rest(&mut self, is_resting: bool) {
        if std::mem::replace(&mut self.attention.is_resting, is_resting) == is_resting {
            return;
        }
        let Some(tab) = &self.tab else { return };
        let bounds = json!({"windowState": if is_resting { "minimized" } else { "normal" }});
        tab.devtools.post("", "Browser.setWindowBounds", json!({"windowId": tab.window, "bounds": bounds}));
        match self.viewport {
            Some(_) if is_resting => tab.post("Page.stopScreencast", json!({})),
            Some(_) => tab.show(self.viewport.as_ref()),
            None => {}
        }
    }
}

impl Page {
    pub fn set_visible(&self, is_visible: bool) {
        self.change_unseen(|state| {
            state.attention.is_visible = is_visible;
            state.rest(state.attention.is_resting && !is_visible);
        });
    }

    /// Runs `work` with the page awake.
    pub fn awake<T>(&self, work: impl FnOnce() -> T) -> T {
        self.change_unseen(|state| {
            state.attention.calls_begun += 1;
            state.rest(false);
        });
        let result = work();
        self.change_unseen(|state| state.attention.calls_ended += 1);
        result
    }

    /// Returns when the page is closed.
    pub fn rest_while_unused(&self) {
        while !self.state().is_closed {
            let calls = self.wait(Duration::MAX, State::may_rest).attention.calls_begun;
            let is_disturbed = |state: &State| !state.may_rest() || state.attention.calls_begun != calls;
            let mut state = self.wait(DELAY, is_disturbed);
            if !is_disturbed(&state) {
                state.rest(true);
            }
        }
    }
}
