//! The one check before an agent starts a command or submits a line to a shell.
//!
//! ```no_run
//! # use tau_agent::{Context, Result, gate};
//! # fn start(context: &Context) -> Result<()> {
//! gate::check(context, gate::Request::line("my_tool", "rm -rf build"))?;
//! # Ok(()) }
//! ```
//!
//! It judges the command, asks the user if need be, and records the decision. It fails closed: with the server
//! unreachable pi's own dialog asks, and any other host gets a [`Refusal`].

mod allowances;
mod audit;
mod policy;
mod typing;

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::{Value, json};
use tau_protocol::methods::question::{AskUser, Ending, Kind, RUN_ALWAYS};
use tau_protocol::{ClientError, ErrorCode};
use tau_safety::{Decision, Mode, Safety};

use crate::{Context, Registry, text};
pub(crate) use audit::append;
pub use policy::current as safety;
pub use typing::Typing;

/// As many as a dialog can usefully show.
const MAX_REASONS: usize = 20;

pub struct Request<'a> {
    /// The tool that wants it, for the audit log.
    pub tool: &'a str,
    /// As the user will see it.
    pub command: String,
    /// By default the agent's directory.
    pub cwd: Option<PathBuf>,
    /// The caller's own reasons to ask. With any, the user is asked in every mode.
    pub reasons: Vec<String>,
    /// A deadline of the caller's; the shorter of this and the configured one applies.
    pub timeout: Option<Duration>,
    /// The agent can type at the running command, and the gate will not hear of it.
    pub has_open_input: bool,
    argv: Option<&'a [String]>,
    /// Whether `command` is all there is to it, so that it can be allowed for the session.
    rememberable: bool,
}

impl<'a> Request<'a> {
    /// A line or a script for a shell.
    pub fn line(tool: &'a str, line: &str) -> Self {
        Self {
            tool,
            command: line.to_owned(),
            cwd: None,
            reasons: Vec::new(),
            timeout: None,
            has_open_input: false,
            argv: None,
            rememberable: true,
        }
    }

    /// A program that starts without a shell.
    pub fn argv(tool: &'a str, argv: &'a [String]) -> Self {
        let words: Vec<_> = argv.iter().map(|word| shlex::try_quote(word).unwrap_or(word.into())).collect();
        Self { argv: Some(argv), ..Self::line(tool, &words.join(" ")) }
    }

    pub fn cwd(self, cwd: impl Into<PathBuf>) -> Self {
        Self { cwd: Some(cwd.into()), ..self }
    }

    pub fn ask_because(mut self, reason: impl Into<String>) -> Self {
        self.reasons.push(reason.into());
        self
    }

    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }
}

/// Why a command may run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pass {
    /// Nobody was asked.
    Harmless,
    Approved,
    /// Approved just now, for the rest of the session.
    ApprovedForSession,
    /// Approved earlier in the session.
    Remembered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// By the deny list.
    Denied,
    /// By the user.
    Refused,
    TimedOut,
    /// The call was cancelled.
    Withdrawn,
    /// There was no way to ask.
    Unreachable,
    /// A dialog could not show it whole.
    TooLong,
}

/// Displays as a message for the model.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub cause: Cause,
    pub reasons: Vec<String>,
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match self.cause {
            Cause::Denied => "the user's deny list forbids it",
            Cause::Refused => "the user refused it",
            Cause::TimedOut => "the user did not approve it in time",
            Cause::Withdrawn => "the request for approval was withdrawn",
            Cause::TooLong => "it needs approval, and is too long to show to the user",
            Cause::Unreachable => "it needs approval, and tau could not ask the user",
        };
        let reasons = self.reasons.join("; ");
        write!(
            formatter,
            "The command was not run: {cause} ({reasons}). Do not try to get the same effect another way."
        )
    }
}

impl std::error::Error for Refusal {}

/// Returns once the command may run, or may not. It blocks while the user is asked, until the context is cancelled.
pub fn check(context: &Context, mut request: Request) -> Result<Pass, Refusal> {
    let cwd = request.cwd.clone().unwrap_or_else(|| context.cwd());
    let is_harmless = |safety| judge(context, &request, &cwd, safety).1.is_empty();
    if policy::remembered(context).is_some_and(is_harmless) {
        return Ok(Pass::Harmless);
    }
    let safety = policy::current(context);
    let configured = (safety.approval_timeout_ms > 0).then(|| Duration::from_millis(safety.approval_timeout_ms));
    let (decision, reasons) = judge(context, &request, &cwd, safety);
    if reasons.is_empty() {
        return Ok(Pass::Harmless);
    }
    request.reasons = reasons;
    request.reasons.truncate(MAX_REASONS);
    request.timeout = request.timeout.into_iter().chain(configured).min();
    let cwd = cwd.display().to_string();

    let outcome = match decision {
        Decision::Deny => Err(Cause::Denied),
        _ if request.rememberable && allowances::has(context, &cwd, &request.command) => Ok(Pass::Remembered),
        _ => ask(context, &request, &cwd),
    };
    if outcome == Ok(Pass::ApprovedForSession) {
        allowances::add(context, &cwd, &request.command);
    }
    audit::record(context, &request, &cwd, outcome);
    outcome.map_err(|cause| Refusal { cause, reasons: request.reasons })
}

/// The judge's decision, and every reason not to let the command through.
fn judge(context: &Context, request: &Request, cwd: &Path, mut safety: Safety) -> (Decision, Vec<String>) {
    let mut reasons = request.reasons.clone();
    // A command in another directory is still bound by the project that the agent works in.
    for directory in BTreeSet::from([context.cwd().as_path(), cwd]) {
        match safety.clone().in_project(directory) {
            Ok(tightened) => safety = tightened,
            Err(error) => reasons.push(text::one_line(&format!("the project's rules are unreadable: {error}"), 500)),
        }
    }
    let verdict = match request.argv {
        Some(argv) => tau_safety::check_argv(argv, &safety),
        None if request.has_open_input => tau_safety::check_with_open_input(&request.command, &safety),
        None => tau_safety::check(&request.command, &safety),
    };
    reasons.extend(verdict.reasons.iter().map(ToString::to_string));
    (verdict.decision, reasons)
}

pub fn is_on(context: &Context) -> bool {
    policy::current(context).mode != Mode::Off
}

fn ask(context: &Context, request: &Request, cwd: &str) -> Result<Pass, Cause> {
    let started = Instant::now();
    let mut question = AskUser {
        surface_id: context.surface,
        kind: Kind::ConfirmCommand,
        title: format!("{} wants to run a command", context.host.title()),
        body: Some(request.command.clone()),
        agent_id: Some(context.id()),
        timeout_ms: request.timeout.map(|timeout| timeout.as_millis().max(1) as f64),
        cwd: Some(cwd.to_owned()),
        reasons: request.reasons.clone(),
        offer_always: request.rememberable,
        ..AskUser::default()
    };
    if let Err(error) = question.check() {
        context.debug(error);
        return Err(Cause::TooLong);
    }
    let answer = match context.call(&question) {
        Ok(answer) if answer.approves() => Ok(answer.value),
        Ok(answer) => Err(if answer.action == Ending::Timeout { Cause::TimedOut } else { Cause::Refused }),
        Err(ClientError::Rpc(error)) if error.code == ErrorCode::Cancelled => Err(Cause::Withdrawn),
        Err(error) => {
            context.debug(error);
            question = tau_protocol::Method::resumed(&question, started.elapsed()).unwrap_or(question);
            ask_in_pi(context, &question)
        }
    };
    match answer {
        _ if context.cancel.is_cancelled() => Err(Cause::Withdrawn),
        Ok(value) if value.as_deref() == Some(RUN_ALWAYS) => Ok(Pass::ApprovedForSession),
        answer => answer.map(|_| Pass::Approved),
    }
}

/// Refusing comes first, so that an Enter meant for the editor runs nothing.
fn ask_in_pi(context: &Context, question: &AskUser) -> Result<Option<String>, Cause> {
    let pi = context.pi().ok().filter(|pi| pi.has_ui()).ok_or(Cause::Unreachable)?;
    let command = text::spelled_out(question.body.as_deref().unwrap_or_default());
    let title = format!("tau is unreachable. Run this command?\n\n{command}\n\n{}", question.reasons.join("\n"));
    let answers = question.answers();
    let labels: Vec<&str> = ["Refuse"].into_iter().chain(answers.iter().map(|answer| answer.label())).collect();
    let started = Instant::now();
    match pi.select_within(&title, &labels, question.timeout()).map_err(|_| Cause::Unreachable)? {
        Some(index @ 1..) => Ok(Some(answers[index - 1].id.clone())),
        None if question.timeout().is_some_and(|timeout| started.elapsed() >= timeout) => Err(Cause::TimedOut),
        _ => Err(Cause::Refused),
    }
}

pub(crate) fn primer(context: &Context) -> Option<&'static str> {
    let paragraph = "Commands that can destroy work, such as recursive deletion, sudo or a forced push, wait for the \
        user's approval. If one is refused, do not rephrase it or reach the same effect another way: ask what they want.";
    is_on(context).then_some(paragraph)
}

/// Gates pi's own shell tools.
pub(crate) fn feature(registry: &mut Registry) {
    let hook = registry.intercept("tool_call", &["toolName", "input.command"], |context, event| {
        let mut request = Request::line(event.text("toolName"), event.text("input.command"));
        if request.tool == "powershell" && is_on(context) {
            request = request.ask_because("tau cannot judge PowerShell");
        }
        let refusal = check(context, request).err();
        Ok(refusal.map_or(Value::Null, |refusal| json!({"block": true, "reason": refusal.to_string()})))
    });
    hook.only("toolName", &["bash", "powershell"]);
}

fn state_dir(context: &Context) -> PathBuf {
    tau_protocol::state_dir(&context.socket)
}
