//! The actions on sessions that exist.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};
use serde_json::{Value, json};
use tau_agent::text::one_line;
use tau_protocol::RpcError;
use tau_protocol::methods::shell::{Act, ShellReply};
use tau_protocol::methods::surface::{SendKey, SendText};
use tau_service::Call;

use super::session::{Reason, Session};
use super::{Hub, Look, State};
use crate::name_of;
use crate::request::{Action, Input, Mode, Request};

const EVENTS_IN_A_REPLY: usize = 20;

impl Hub {
    pub(super) fn act(self: &Arc<Self>, act: &Act, call: &Call) -> Result<ShellReply> {
        let request: Request = serde_json::from_value(act.request.clone())?;
        request.check()?;
        self.until(call, |state| {
            let Some(id) = &request.session_id else { return state.act_on_all(&request, act).map(Look::Ready) };
            let session = state.named(id)?;
            if request.action == Action::Query && act.paced {
                let interval = Duration::from_secs(session.record.plan.settings.min_query_interval_seconds.into());
                match session.queried_at.map(|at| at + interval) {
                    Some(turn) if session.is_running() && Instant::now() < turn => return Ok(Look::Again(Some(turn))),
                    _ => session.queried_at = Some(Instant::now()),
                }
            }
            session.act(&request, act, call).map(Look::Ready)
        })
    }
}

/// `ht shell call` has no session of its own, and is treated as a model all the same.
fn is_agent(act: &Act) -> bool {
    act.owner.is_some() || act.paced
}

impl State {
    fn act_on_all(&mut self, request: &Request, act: &Act) -> Result<ShellReply> {
        let mut lines = Vec::new();
        let mut details = Vec::new();
        let id_width = self.listed().map(|session| session.record.id.chars().count()).max().unwrap_or(0);
        for session in self.sessions.iter_mut().filter(|session| !session.is_gone) {
            let is_owner = session.record.plan.owner == act.owner;
            match request.action {
                Action::List => lines.push(session.list_line(id_width)),
                Action::Dismiss if is_agent(act) && session.record.is_taken_over && act.owner.is_none() => continue,
                Action::Dismiss if is_owner || !is_agent(act) => lines.push(session.dismiss_for(is_owner)),
                Action::Dismiss => continue,
                _ => bail!("a session is started by shell.start"),
            }
            details.push(session.details(json!({"yours": is_owner})));
        }
        let text = if lines.is_empty() { "There are no sessions.".into() } else { lines.join("\n") };
        Ok(ShellReply { text, details: json!({"sessions": details}) })
    }
}

impl Session {
    fn act(&mut self, request: &Request, act: &Act, call: &Call) -> Result<ShellReply> {
        // An agent that drives a session hears from it, which is how one is picked up after its starter has gone.
        if act.owner.is_some()
            && !act.rehearse
            && matches!(request.action, Action::Attach | Action::Send)
            && !self.record.is_taken_over
        {
            self.record.plan.owner.clone_from(&act.owner);
        }
        let (id, is_owner) = (self.record.id.clone(), self.record.plan.owner == act.owner);
        let text = match request.action {
            Action::Query => {
                if is_owner {
                    self.note_seen();
                }
                return Ok(self.query(request));
            }
            Action::Send => return self.send(request.input()?, act),
            Action::Configure => {
                let (new, timing) = (request.settings.clone().unwrap_or_default(), &mut self.record.plan.hands_free);
                timing.update_interval = new.update_interval.or(timing.update_interval);
                timing.quiet_threshold = new.quiet_threshold.or(timing.quiet_threshold);
                let [interval, quiet] = [self.record.plan.update_interval(), self.record.plan.quiet_threshold()];
                format!(
                    "Session {id} has updateInterval {} and quietThreshold {}.",
                    interval.as_millis(),
                    quiet.as_millis()
                )
            }
            Action::Background => {
                self.refuse_if_taken_over(act)?;
                self.hide()?;
                format!("Session {id} is in the background.")
            }
            Action::Attach => self.attach(request, act, call)?,
            Action::Kill => {
                self.refuse_if_taken_over(act)?;
                self.end(Reason::Killed, "");
                if is_owner {
                    self.note_seen();
                }
                let notice = self.last_notice();
                return Ok(ShellReply { text: notice.text, details: notice.details });
            }
            Action::Dismiss => {
                self.refuse_if_taken_over(act)?;
                self.dismiss_for(is_owner)
            }
            Action::MonitorStatus | Action::MonitorEvents => return self.report_monitor(request),
            Action::Start | Action::List | Action::Wait => bail!("waiting is shell.wait's work"),
        };
        Ok(self.reply(text))
    }

    fn list_line(&self, id_width: usize) -> String {
        let (id, plan) = (&self.record.id, &self.record.plan);
        let place = if self.record.is_shown { "shown" } else { "background" };
        let status = self.status() + &self.exit_code().map(|code| format!(" {code}")).unwrap_or_default();
        format!("{id:id_width$}  {status:16}  {:11}  {place:10}  {}", name_of(plan.mode), one_line(&plan.label, 80))
    }

    fn refuse_if_taken_over(&self, act: &Act) -> Result<()> {
        // A script may end it, since that is also how the user does.
        if self.record.is_taken_over && (is_agent(act) || act.request["action"] == "send") {
            let id = &self.record.id;
            bail!(RpcError::refused(format!("the user has taken over session {id}; wait until they hand it back")));
        }
        Ok(())
    }

    fn dismiss_for(&mut self, is_owner: bool) -> String {
        if self.record.is_taken_over && is_owner && self.record.plan.owner.is_some() {
            return format!("Left session {}, which the user has taken over.", self.record.id);
        }
        self.dismiss();
        if is_owner {
            (self.mailbox.notices, self.watch) = (Vec::new(), None);
        }
        let worktree = self.record.plan.worktree.as_ref().map(|path| format!(" Its worktree stays at {path}"));
        format!("Dismissed session {}.{}", self.record.id, worktree.unwrap_or_default())
    }

    fn send(&mut self, Input { bytes, paste, keys }: Input, act: &Act) -> Result<ShellReply> {
        ensure!(self.is_running(), "nothing was sent: {}", self.headline());
        let surface_id = Some(self.surface().ok_or_else(|| anyhow!("this monitor has no program to type into"))?);
        self.refuse_if_taken_over(act)?;
        if act.rehearse {
            let commands = Vec::from_iter(self.processes().into_iter().map(|process| process.command));
            let pane = self.find_pane();
            let line_mode = pane.as_ref().is_none_or(|pane| pane.line_mode);
            let cwd = pane.map(|pane| pane.cwd).filter(|cwd| !cwd.is_empty());
            let cwd = cwd.map_or_else(|| self.record.plan.cwd.clone(), Into::into);
            let details =
                self.details(json!({"processes": commands, "typing": self.typing, "cwd": cwd, "line_mode": line_mode}));
            return Ok(ShellReply { text: String::new(), details });
        }
        // If sending fails, any part of it may have arrived.
        (self.typing, self.active_at) = (Value::Null, Instant::now());
        if !bytes.is_empty() {
            self.link.call(&SendText { surface_id, ..SendText::from_bytes(&bytes) })?;
        }
        if !paste.is_empty() {
            self.link.call(&SendText { surface_id, text: Some(paste), paste: true, ..SendText::default() })?;
        }
        if !keys.is_empty() {
            self.link.call(&SendKey { surface_id, key: None, keys })?;
        }
        self.typing = act.typing.clone();
        Ok(self.reply(format!("Sent to session {}.", self.record.id)))
    }

    fn attach(&mut self, request: &Request, act: &Act, call: &Call) -> Result<String> {
        if let Some(mode) = request.mode.filter(|&mode| mode != self.record.plan.mode && self.is_running()) {
            ensure!(self.record.plan.mode != Mode::Monitor, "mode: a monitor stays one");
            self.refuse_if_taken_over(act)?;
            self.record.plan.mode = mode;
            self.record.is_taken_over &= self.record.plan.is_agent_driven();
            self.active_at = Instant::now();
            self.draw_note();
        }
        if request.background != Some(true) {
            self.show(call.origin.surface_id, act.focus)?;
        }
        Ok(if self.is_running() { self.headline() } else { self.last_notice().text })
    }

    fn report_monitor(&self, request: &Request) -> Result<ShellReply> {
        let (Some(watch), Some(monitor)) = (&self.watch, &self.record.plan.monitor) else {
            bail!("session {} is not a monitor", self.record.id);
        };
        let ids = Vec::from_iter(monitor.triggers.iter().map(|trigger| trigger.id.as_str()));
        let mut text = format!("{} {}", self.headline(), self.tally());
        if request.action == Action::MonitorStatus {
            text += &format!(" Strategy: {}. Triggers: {}.", name_of(monitor.strategy()), ids.join(", "));
            let details = self.details(json!({"triggerIds": ids, "lastEvent": watch.log.events.back()}));
            return Ok(ShellReply { text, details });
        }
        let mut events = Vec::from_iter(watch.log.events.iter().filter(|event| {
            event.event_id > request.monitor_since_event_id.unwrap_or(0)
                && request.monitor_trigger_id.as_ref().is_none_or(|id| *id == event.trigger_id)
        }));
        let total = events.len();
        events.truncate(total.saturating_sub(request.monitor_event_offset.unwrap_or(0)));
        events.drain(..events.len().saturating_sub(request.monitor_event_limit.unwrap_or(EVENTS_IN_A_REPLY)));
        text.extend(events.iter().map(|event| format!("\n{event}")));
        Ok(ShellReply { text, details: self.details(json!({"events": events, "total": total})) })
    }
}
