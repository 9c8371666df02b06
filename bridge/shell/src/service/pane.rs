//! A session's pane: its place, its border, and who drives it.

use std::time::Instant;

use anyhow::Result;
use serde_json::{Value, json};
use tau_protocol::config::Anchor;
use tau_protocol::methods::shell::{Gesture, ShellNoticeKind};
use tau_protocol::methods::{action, arrange, surface};
use tau_protocol::{Placement, SurfaceId};

use super::output::Bounds;
use super::session::Session;
use crate::request::Mode;

const TRANSFER: Bounds = Bounds { lines: 200, chars: 20_000 };
/// The server keeps a float inside its workspace.
const FAR: u16 = 10_000;

impl Session {
    /// Floats it over the workspace of `beside`, unless it is on screen.
    pub fn show(&mut self, beside: Option<SurfaceId>, focus: bool) -> Result<()> {
        let Some(id) = self.surface() else { return Ok(()) };
        if !self.record.is_shown {
            let attach =
                arrange::Attach { surface_id: Some(id), placement: Placement::Float, beside, ..Default::default() };
            self.link.call(&attach)?;
            self.record.is_shown = true;
            self.anchor();
        }
        if focus {
            self.link.call(&surface::Focus { surface_id: id })?;
        }
        Ok(())
    }

    pub fn anchor(&self) {
        let (x, y) = match self.record.plan.settings.overlay_anchor {
            Anchor::Center => return,
            Anchor::TopLeft => (Some(0), Some(0)),
            Anchor::TopCenter => (None, Some(0)),
            Anchor::TopRight => (Some(FAR), Some(0)),
            Anchor::LeftCenter => (Some(0), None),
            Anchor::RightCenter => (Some(FAR), None),
            Anchor::BottomLeft => (Some(0), Some(FAR)),
            Anchor::BottomCenter => (None, Some(FAR)),
            Anchor::BottomRight => (Some(FAR), Some(FAR)),
        };
        let _ = self.link.call(&arrange::SetFloat { surface_id: self.surface(), x, y, hidden: None });
    }

    pub fn hide(&mut self) -> Result<()> {
        if let Some(id) = self.surface().filter(|_| self.record.is_shown) {
            self.link.call(&arrange::Background { surface_id: Some(id) })?;
        }
        self.note_hidden();
        Ok(())
    }

    /// Nobody can drive what they do not see.
    pub fn note_hidden(&mut self) {
        self.record.is_shown = false;
        if self.record.is_taken_over {
            self.hand_back();
        }
    }

    /// Says on the border who drives, and which keys the user has.
    pub fn draw_note(&self) {
        let Some(id) = self.surface() else { return };
        let actions = self.link.call(&action::List {}).unwrap_or_default();
        let is_users = self.record.is_taken_over || self.record.plan.mode == Mode::Interactive;
        let driver = if is_users { "you" } else { "agent drives" };
        let mut text = if self.is_running() { driver.to_owned() } else { self.status() };
        let mut has_prefix = false;
        let offers = [("send-output", "send"), ("background-pane", "hide"), ("return-control", "hand back")];
        for (name, label) in &offers[..if is_users && self.is_running() { 3 } else { 2 }] {
            let found = actions.iter().find(|action| action.name == *name).and_then(|action| action.keys.first());
            let Some(keys) = found.map(|keys| keys.replace("Ctrl+", "^")) else { continue };
            text += &match keys.split_once(' ') {
                Some((_, key)) if std::mem::replace(&mut has_prefix, true) => format!(", {key} {label}"),
                Some((first, key)) => format!(" · {first}: {key} {label}"),
                None => format!(" · {keys} {label}"),
            };
        }
        let _ = self.link.call(&arrange::Note { surface_id: Some(id), text });
    }

    pub fn take_gesture(&mut self, gesture: Gesture) {
        let id = self.record.id.clone();
        match gesture {
            Gesture::Typed => {
                self.typing = Value::Null;
                if self.is_running() && self.record.plan.is_agent_driven() && !self.record.is_taken_over {
                    self.record.is_taken_over = true;
                    self.draw_note();
                    let text = format!("The user has taken over session {id}. Send nothing until they hand it back.");
                    self.announce(ShellNoticeKind::Update, text, json!({}));
                }
            }
            Gesture::SendOutput => {
                let output = self.tail(TRANSFER);
                let _ = self.hide();
                let text = format!("The user sends you the output of session {id}. {}\n\n{output}", self.headline());
                self.announce(ShellNoticeKind::Transfer, text, json!({"output": output}));
            }
            Gesture::ReturnControl if !self.is_running() => {}
            Gesture::ReturnControl if self.record.plan.mode == Mode::Interactive => {
                self.record.plan.mode = Mode::HandsFree;
                self.hand_back();
            }
            Gesture::ReturnControl if self.record.is_taken_over => self.hand_back(),
            Gesture::ReturnControl => {}
        }
    }

    fn hand_back(&mut self) {
        (self.record.is_taken_over, self.active_at) = (false, Instant::now());
        self.draw_note();
        let text = format!("The user has handed session {} back to you.", self.record.id);
        self.announce(ShellNoticeKind::Update, text, json!({}));
    }
}
