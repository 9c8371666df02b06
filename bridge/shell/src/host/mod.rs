//! The side that asks: an agent's tool, a slash command or `ht shell`.

mod agents;
mod commands;
mod launch;
mod listener;
mod settings;
mod tool;
mod typing;

use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;
use tau_agent::{Context, Host};
use tau_protocol::methods::shell::{Acknowledge, Act, ShellNotice, ShellReply, Wait};
use tau_protocol::{ErrorCode, Method};
pub use tool::feature;

use crate::request::{Action, Request};

const TOOL: &str = "interactive_shell";
/// Under the time that MCP clients give a tool.
const WAIT_MS: u64 = 50_000;
const RETRY: Duration = Duration::from_millis(50);

pub struct Caller<'a> {
    context: &'a Context,
    /// Whose sessions get their notices; `None` for a script.
    owner: Option<String>,
    /// A model asks, so the command gate and the limit on queries apply.
    is_model: bool,
    /// Give a pane that opens the focus.
    focus: bool,
}

/// A pi goes by its conversation, which outlives both `/reload` and its process.
fn owner_of(context: &Context) -> String {
    context.session().id.filter(|_| context.host == Host::Pi).map_or_else(|| context.id(), |id| format!("pi:{id}"))
}

impl<'a> Caller<'a> {
    /// With `as_model`, it is treated as a model's call is.
    pub fn script(context: &'a Context, as_model: bool, focus: bool) -> Self {
        Self { context, owner: None, is_model: as_model, focus }
    }

    fn model(context: &'a Context) -> Self {
        Self { context, owner: Some(owner_of(context)), is_model: true, focus: false }
    }

    pub fn run(&self, request: &Request) -> Result<ShellReply> {
        request.check()?;
        match (request.action, &request.session_id) {
            (Action::Start, _) => self.start(request),
            (Action::Send, _) if self.is_model => self.send_through_gate(request),
            (Action::Wait, Some(id)) => {
                let timeout = request.timeout.unwrap_or(WAIT_MS);
                let notices = self.wait(id, Some(timeout))?;
                let mut text = Vec::from_iter(notices.iter().map(|notice| notice.text.as_str())).join("\n\n");
                if notices.is_empty() {
                    text = format!("Session {id} has had no news for {timeout} ms, and is still running.");
                }
                Ok(ShellReply { text, details: json!({"sessionId": id, "notices": notices}) })
            }
            _ => Ok(self.context.call(&self.act(request))?),
        }
    }

    /// The session's next notices; none if the time runs out. It goes on through a crash of the server or the service.
    pub fn wait(&self, id: &str, timeout_ms: Option<u64>) -> Result<Vec<ShellNotice>> {
        let began = Instant::now();
        let notices = self.insist(|| Wait {
            owner: self.owner.clone(),
            session_id: Some(id.to_owned()),
            peek: true,
            timeout_ms: timeout_ms.map(|ms| ms.saturating_sub(began.elapsed().as_millis() as u64)),
        })?;
        self.insist(|| Acknowledge { ids: notices.iter().map(|notice| notice.id.clone()).collect() })?;
        Ok(notices)
    }

    /// For a call that can be made twice.
    fn insist<M: Method>(&self, params: impl Fn() -> M) -> Result<M::Output> {
        loop {
            match self.context.call(&params()) {
                Err(error) if error.code() == Some(ErrorCode::Interrupted) && self.context.cancel.sleep(RETRY) => {}
                result => return Ok(result?),
            }
        }
    }

    fn act(&self, request: &Request) -> Act {
        let owner = self.owner.clone();
        Act { request: json!(request), owner, paced: self.is_model, focus: self.focus, ..Act::default() }
    }
}
