//! Questions for the user, in one queue across all workspaces. Every way out but an answer is a refusal.

mod inbox;

use std::collections::BTreeMap;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use tau_protocol::methods::question::*;
use tau_protocol::now_ms;
use tau_protocol::{Event, Method, QuestionId, RpcError, SurfaceId};

use super::Server;
use super::connection::ConnectionId;
use super::dispatch::{Answer, Call, Result, Start};
use super::reactor::Job;
use crate::chrome::Tone;
pub use inbox::GROUP;

const MAX_QUESTIONS: usize = 256;

#[derive(Default)]
pub struct Questions {
    open: BTreeMap<QuestionId, Open>,
    /// The question whose dialog each client has open.
    shown: BTreeMap<ConnectionId, QuestionId>,
    /// Closes a dialog whose question has gone.
    closing: BTreeMap<ConnectionId, Job>,
    /// The asker whose next question each client's dialog stays open for.
    awaited: BTreeMap<ConnectionId, ConnectionId>,
}

struct Open {
    question: Question,
    asker: Asker,
    began: Instant,
    /// The user has seen it and left it for later, so its banner is gone.
    is_postponed: bool,
    _timeout: Option<Job>,
}

type Then = Box<dyn FnOnce(&mut Server, Resolution)>;

enum Asker {
    Caller(Call),
    Server(Then),
}

/// What an upgrade carries: the callers' questions, and the dialogs that are open.
#[derive(Default, Serialize, Deserialize)]
pub struct Carried {
    open: Vec<(Question, Call)>,
    shown: Vec<(ConnectionId, QuestionId)>,
}

impl Questions {
    /// Whatever question the client showed, it shows it no more.
    pub fn forget_dialog(&mut self, client: ConnectionId) {
        self.shown.remove(&client);
        self.closing.remove(&client);
        self.awaited.remove(&client);
    }

    /// The questions that wait, oldest first.
    pub fn waiting(&self) -> impl Iterator<Item = &Question> {
        self.open.values().map(|open| &open.question)
    }

    /// The oldest question that this pane waits on.
    pub fn asked_by(&self, surface: SurfaceId) -> Option<&Question> {
        self.waiting().find(|question| question.asked.surface_id == Some(surface))
    }

    /// The oldest question that this pane's agent waits for.
    pub fn gate_of(&self, surface: SurfaceId) -> Option<&Question> {
        self.waiting().find(|question| gated_surface(question) == Some(surface))
    }
}

/// The pane whose agent cannot go on until this question is answered. A script's ordinary question may be unrelated.
fn gated_surface(Question { asked, .. }: &Question) -> Option<SurfaceId> {
    asked.surface_id.filter(|_| (asked.is_approval() || asked.agent_id.is_some()) && !asked.mirrors_dialog)
}

impl Start for AskUser {
    fn start(self, server: &mut Server, call: &Call) -> Result<()> {
        let surface_id = self.surface_id.or_else(|| server.caller(call));
        let may_open = !self.approves_by_a_key();
        server.pose(Self { surface_id, ..self }, Asker::Caller(call.clone()))?;
        if may_open {
            server.continue_dialogs(call.connection);
        }
        Ok(())
    }
}

impl Answer for AskPending {
    fn answer(self, server: &mut Server, _: &Call) -> Result<Pending> {
        self.surface_id.map(|id| server.model.surface(id)).transpose()?;
        let wanted = |question: &&Question| self.surface_id.is_none() || question.asked.surface_id == self.surface_id;
        Ok(Pending { pending: server.questions.waiting().filter(wanted).cloned().collect() })
    }
}

impl Answer for AskAnswer {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Resolved> {
        let Some(open) = server.questions.open.get(&self.request_id) else { return Ok(Resolved { resolved: false }) };
        if open.question.asked.is_approval() && !server.may_approve(call) {
            return Err(RpcError::refused(format!(
                "{} is an approval, which nothing started from a pane can give",
                self.request_id
            )));
        }
        let outcome = format!("{}: {}", self.value, open.question.asked.title);
        server.answer_question(self.request_id, self.value)?;
        server.tell_of_remote_answer(call, &outcome);
        Ok(Resolved { resolved: true })
    }
}

impl Answer for AskCancel {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Resolved> {
        let Some(open) = server.questions.open.get(&self.request_id) else { return Ok(Resolved { resolved: false }) };
        let outcome = format!("refused: {}", open.question.asked.title);
        server.cancel_question(self.request_id, self.reason.as_deref().unwrap_or("cancelled by a script"));
        server.tell_of_remote_answer(call, &outcome);
        Ok(Resolved { resolved: true })
    }
}

impl Answer for MayApprove {
    fn answer(self, server: &mut Server, call: &Call) -> Result<bool> {
        Ok(server.may_approve(call))
    }
}

impl Server {
    /// Asks on the server's own behalf. The question does not outlive this server, and then `then` never runs.
    pub fn ask_user(
        &mut self,
        asked: AskUser,
        then: impl FnOnce(&mut Server, Resolution) + 'static,
    ) -> Result<QuestionId> {
        self.pose(asked, Asker::Server(Box::new(then)))
    }

    /// Whether the caller speaks for the user.
    pub fn may_approve(&self, call: &Call) -> bool {
        self.service_approves(call.connection).unwrap_or_else(|| !self.descends_from_pane(self.peer_pid(call)))
    }

    /// What the user answered through a service shows on their terminals too.
    fn tell_of_remote_answer(&mut self, call: &Call, outcome: &str) {
        if let Some(name) = self.service_on(call.connection).filter(|_| self.may_approve(call)) {
            let message = format!("from {name}, {outcome}");
            self.client_ids().into_iter().for_each(|id| self.show_message(id, Tone::Ok, &message));
        }
    }

    fn pose(&mut self, asked: AskUser, asker: Asker) -> Result<QuestionId> {
        asked.check()?;
        if self.questions.open.len() >= MAX_QUESTIONS {
            return Err(RpcError::limit(format!("at most {MAX_QUESTIONS} questions can wait")));
        }
        let asker_name = match (asked.surface_id, &asker) {
            (Some(id), _) => {
                let workspace =
                    self.model.workspace(self.model.surface(id)?.workspace).map(|found| self.workspace_name(found));
                // The id comes first because the rest is the pane's own to choose.
                let name = self.agent_name(id).unwrap_or(self.title(id));
                format!("{id} · {name} · {}", workspace.unwrap_or_else(|_| "background".into()))
            }
            (None, Asker::Server(_)) => "tau".to_owned(),
            (None, Asker::Caller(_)) => match &asked.agent_id {
                Some(name) => format!("outside the panes · {name}"),
                None => "a script outside the panes".to_owned(),
            },
        };
        self.model.last_question += 1;
        let request_id = QuestionId(self.model.last_question);
        let question = Question { request_id, created_at: now_ms(), asker: asker_name, asked };
        self.emit(Event::QuestionAsked { question: Box::new(question.clone()) });
        self.announce_question(&question);
        let gated = gated_surface(&question);
        self.queue(question, asker);
        gated.inspect(|&id| self.follow_gate(id));
        Ok(request_id)
    }

    fn queue(&mut self, question: Question, asker: Asker) {
        let id = question.request_id;
        let expire = move |server: &mut Server| server.resolve(id, Ending::Timeout, None, None);
        let timeout = question.asked.timeout().map(|timeout| self.reactor.after(timeout, expire));
        self.questions
            .open
            .insert(id, Open { question, asker, began: Instant::now(), is_postponed: false, _timeout: timeout });
        self.chrome_changed();
    }

    fn answer_question(&mut self, id: QuestionId, value: String) -> Result<()> {
        self.questions.open.get(&id).map(|open| open.question.asked.check_answer(&value)).transpose()?;
        self.resolve(id, Ending::Ok, Some(value), None);
        Ok(())
    }

    pub fn cancel_question(&mut self, id: QuestionId, reason: &str) {
        self.resolve(id, Ending::Cancel, None, Some(reason.to_owned()));
    }

    fn resolve(&mut self, request_id: QuestionId, action: Ending, value: Option<String>, reason: Option<String>) {
        let Some(open) = self.questions.open.remove(&request_id) else { return };
        let resolution = Resolution { request_id, action, value, reason };
        self.emit(Event::QuestionResolved {
            surface_id: open.question.asked.surface_id,
            resolution: resolution.clone(),
        });
        self.retire_dialogs(&resolution);
        gated_surface(&open.question).inspect(|&id| self.follow_gate(id));
        self.chrome_changed();
        match open.asker {
            Asker::Caller(call) => self.reply(&call, Ok(resolution)),
            Asker::Server(then) => then(self, resolution),
        }
    }

    fn withdraw_where(&mut self, reason: &str, is_gone: impl Fn(&Open) -> bool) {
        let gone = self.questions.open.iter().filter(|(_, open)| is_gone(open));
        for id in gone.map(|(&id, _)| id).collect::<Vec<_>>() {
            self.cancel_question(id, reason);
        }
    }

    pub fn withdraw_questions_on(&mut self, connection: ConnectionId) {
        self.questions.forget_dialog(connection);
        self.withdraw_where(
            "the asker has gone",
            |open| matches!(&open.asker, Asker::Caller(call) if call.connection == connection),
        );
    }

    pub fn withdraw_questions_of(&mut self, surface: SurfaceId) {
        self.withdraw_where("the pane was closed", |open| open.question.asked.surface_id == Some(surface));
    }

    pub fn withdraw_all_questions(&mut self) {
        self.withdraw_where("the server is stopping", |_| true);
    }

    pub fn carry_questions(&self) -> Carried {
        let carry = |Open { question, asker, began, .. }: &Open| {
            let Asker::Caller(call) = asker else { return None };
            let asked = question.asked.resumed(began.elapsed()).unwrap_or_else(|| question.asked.clone());
            Some((Question { asked, ..question.clone() }, call.clone()))
        };
        let shown = self.questions.shown.iter().map(|(&client, &id)| (client, id)).collect();
        Carried { open: self.questions.open.values().filter_map(carry).collect(), shown }
    }

    pub fn resume_questions(&mut self, Carried { open, shown }: Carried) {
        self.questions.shown.extend(shown);
        for (question, call) in open {
            if self.connections.contains_key(&call.connection) {
                self.queue(question, Asker::Caller(call));
            }
        }
    }
}
