//! Starting a session from its plan.

use std::sync::Arc;

use anyhow::Result;
use serde_json::json;
use tau_agent::gate::Typing;
use tau_agent::text::one_line;
use tau_protocol::methods::shell::{ShellReply, Start};
use tau_protocol::methods::surface::Spawn;
use tau_protocol::now_ms;
use tau_protocol::{Placement, RpcError, Size};
use tau_service::Call;

use super::session::{Reason, Record, Session};
use super::{Hub, names};
use crate::monitor::sources::{self, News};
use crate::monitor::{Runner, start_detector};
use crate::name_of;
use crate::plan::Plan;
use crate::request::Strategy;

const MAX_RUNNING: usize = 100;
/// With those that have ended, of which the oldest go early.
const MAX_SESSIONS: usize = 200;
const HIDDEN_SIZE: Size = Size { cols: 120, rows: 40 };

impl Hub {
    pub(super) fn start(self: &Arc<Self>, Start { plan, env }: Start, call: &Call) -> Result<ShellReply> {
        let plan: Plan = serde_json::from_value(plan)?;
        // Held until the session is listed, so that none of its output comes first.
        let mut state = self.lock();
        if state.sessions.iter().filter(|session| session.is_running()).count() >= MAX_RUNNING {
            return Err(RpcError::limit(format!("at most {MAX_RUNNING} sessions can run")).into());
        }
        let id = names::choose(plan.name.as_deref(), |id| state.sessions.iter().any(|other| other.record.id == id));
        let workspace = call.origin.workspace_id;
        let record = Record { id, plan: plan.clone(), workspace, started_at: now_ms(), ..Record::default() };
        let mut session = Session::new(record, self.link.clone())?;
        session.env = plan.runs_commands().then(|| env.clone());
        if plan.monitor.as_ref().is_none_or(|monitor| monitor.strategy() == Strategy::Stream) {
            session.record.pane = Some(call.call(&Spawn {
                argv: plan.argv.clone(),
                cwd: Some(plan.cwd.display().to_string()),
                env: Some(env),
                placement: if plan.background { Placement::Background } else { Placement::Float },
                size: plan.background.then_some(HIDDEN_SIZE),
                keep: true,
                focus: plan.focus && !plan.background,
                title: Some(session.record.id.clone()),
                supervise: true,
                ..Spawn::default()
            })?);
            (session.record.is_shown, session.typing) = (!plan.background, json!(Typing::default()));
            session.anchor();
            session.draw_note();
        }
        self.start_monitor(&mut session)?;

        let place = plan.worktree.map(|path| format!(", in the worktree {path}")).unwrap_or_default();
        let (id, mode, label) = (&session.record.id, name_of(plan.mode), one_line(&plan.label, 80));
        let reply = session.reply(format!("Started session {id} ({mode}): {label}{place}."));
        let oldest = state.sessions.iter().position(|session| !session.is_running());
        if let Some(oldest) = oldest.filter(|_| state.sessions.len() >= MAX_SESSIONS) {
            state.sessions.remove(oldest).dismiss();
        }
        state.sessions.push(session);
        self.settle(&mut state);
        Ok(reply)
    }

    /// Gives another thread a way to change the session for as long as that runs.
    fn handle<T>(self: &Arc<Self>, session: &Session, change: fn(&mut Session, T)) -> impl Fn(T) + Send + use<T> {
        let (hub, id, cancel) = (self.clone(), session.record.id.clone(), session.cancel.clone());
        move |news| {
            let mut state = hub.lock();
            // A later session may have its id.
            let Some(session) = state.named(&id).ok().filter(|_| !cancel.is_cancelled()) else { return };
            change(session, news);
            session.end_if_done();
            if session.is_running() { hub.changed.notify_all() } else { hub.settle(&mut state) }
        }
    }

    pub(super) fn start_monitor(self: &Arc<Self>, session: &mut Session) -> Result<()> {
        let Some(monitor) = session.record.plan.monitor.clone() else { return Ok(()) };
        let (plan, env) = (&session.record.plan, session.env.clone().unwrap_or_default());
        let runner = Runner { shell: plan.shell.clone(), cwd: plan.cwd.clone(), env, cancel: session.cancel.clone() };
        let report = self.handle(session, |session, news| match (news, &mut session.watch) {
            (News::Lines { text, is_fresh }, Some(watch)) => {
                if is_fresh {
                    watch.triggers.forget_lines();
                }
                session.reader.push(&text, 0);
                watch.feed(&text);
            }
            (News::Run { output, new }, Some(watch)) => {
                watch.log.note_run(output);
                watch.triggers.forget_lines();
                session.reader.push(&new, 0);
                watch.feed(&new);
            }
            (News::Failed(cause), _) => session.end(Reason::ScriptFailed, &cause),
            _ => {}
        });
        if let Some(files) = &monitor.file_watch {
            session.file_watcher = Some(sources::watch(files, report)?);
        } else if monitor.strategy() == Strategy::PollDiff {
            let before = session.watch.as_ref().and_then(|watch| watch.log.last_run.clone());
            sources::poll(plan.command.clone(), monitor.poll, before, runner.clone(), report);
        }
        let judged = self.handle(session, |session, emitted| {
            if let Some(watch) = &mut session.watch {
                watch.judge(emitted);
            }
        });
        if let Some((watch, detector)) = session.watch.as_mut().zip(monitor.detector) {
            watch.set_detector(start_detector(detector, runner, judged));
        }
        Ok(())
    }
}
