//! Methods that ask the user, and that answer for them.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Method, QuestionId, RpcError, SurfaceId};

/// The answer that lets a command run.
pub const RUN: &str = "run";
/// The answer that lets it run, now and for the rest of the asker's session.
pub const RUN_ALWAYS: &str = "run-always";

const MAX_LINE_BYTES: usize = 4096;
const MAX_BODY_BYTES: usize = 256 * 1024;
const MAX_CHOICES: usize = 100;
const MAX_ANSWER_BYTES: usize = 64 * 1024;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Answered `yes` or `no`.
    #[default]
    Yesno,
    /// Answered with the id of a choice.
    Choice,
    /// Answered with a line of text.
    Text,
    /// Answered `run`, in two steps. A refusal is a cancel.
    ConfirmCommand,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Choice {
    pub id: String,
    /// By default the id.
    pub label: Option<String>,
}

impl Choice {
    pub fn new(id: impl Into<String>, label: impl Into<String>) -> Self {
        Self { id: id.into(), label: Some(label.into()) }
    }

    pub fn label(&self) -> &str {
        self.label.as_deref().filter(|label| !label.is_empty()).unwrap_or(&self.id)
    }
}

/// Asks the user, and waits. The question is withdrawn if the connection or the pane closes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AskUser {
    /// The pane that asks; by default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    pub kind: Kind,
    pub title: String,
    /// For `confirm-command`, the command.
    pub body: Option<String>,
    /// Show the body as Markdown, unless it is a command.
    #[serde(default)]
    pub markdown: bool,
    pub agent_id: Option<String>,
    #[serde(default)]
    pub choices: Vec<Choice>,
    /// The answer that is selected or typed at first. A command always starts at no.
    pub default: Option<String>,
    /// Absent, or 0 or less, waits for ever.
    pub timeout_ms: Option<f64>,
    /// Show it as a warning.
    #[serde(default, rename = "unsafe")]
    pub is_unsafe: bool,
    /// Nothing that descends from a pane can answer it. Always so for `confirm-command`.
    #[serde(default)]
    pub approval: bool,
    /// Where the command would run.
    pub cwd: Option<String>,
    /// Why the user is being asked.
    #[serde(default)]
    pub reasons: Vec<String>,
    /// Also offer `run-always`: to allow this exact command for the asker's session.
    #[serde(default)]
    pub offer_always: bool,
    /// Another question follows at once on this connection, and opens in the dialog that answered this one.
    #[serde(default)]
    pub continues: bool,
    /// Like `continues`, but only after this answer.
    pub continues_after: Option<String>,
    /// For a `confirm-command` whose body is no command, what approving does, such as `Trust it`.
    pub run_label: Option<String>,
    /// It stands for a dialog of the agent's own, which can be answered there, so it does not hold the agent `blocked`.
    #[serde(default)]
    pub mirrors_dialog: bool,
}

impl Method for AskUser {
    const NAME: &'static str = "agent.ask_user";
    /// A question dies with its server, so asking the next one doubles nothing.
    const READ_ONLY: bool = true;
    type Output = Resolution;

    fn resumed(&self, elapsed: Duration) -> Option<Self> {
        let left = self.timeout()?.saturating_sub(elapsed).as_millis().max(1);
        Some(Self { timeout_ms: Some(left as f64), ..self.clone() })
    }
}

impl AskUser {
    pub fn timeout(&self) -> Option<Duration> {
        self.timeout_ms.filter(|&ms| ms > 0.0).and_then(|ms| Duration::try_from_secs_f64(ms / 1000.0).ok())
    }

    pub fn is_approval(&self) -> bool {
        self.approval || self.kind == Kind::ConfirmCommand
    }

    pub fn is_continued_by(&self, answer: &str) -> bool {
        self.continues || self.continues_after.as_deref() == Some(answer)
    }

    /// Whether a stray key could give an approval, if the question opened by itself.
    pub fn approves_by_a_key(&self) -> bool {
        self.is_approval() && (self.kind != Kind::Text || self.default.is_some())
    }

    /// Whether it can be shown whole and answered.
    pub fn check(&self) -> Result<(), RpcError> {
        let (body, choices) = (self.body.as_deref().unwrap_or_default(), &self.choices);
        let labels = choices.iter().flat_map(|choice| [Some(&choice.id), choice.label.as_ref()]).flatten();
        let mut lines = [&self.title]
            .into_iter()
            .chain(&self.agent_id)
            .chain(&self.cwd)
            .chain(&self.default)
            .chain(&self.continues_after)
            .chain(&self.run_label)
            .chain(&self.reasons)
            .chain(labels);
        if body.len() > MAX_BODY_BYTES || lines.any(|line| line.len() > MAX_LINE_BYTES) {
            let body = MAX_BODY_BYTES / 1024;
            return Err(RpcError::limit(format!(
                "a question's body has at most {body} KiB, and its other texts {MAX_LINE_BYTES} bytes"
            )));
        }
        if choices.len().max(self.reasons.len()) > MAX_CHOICES {
            return Err(RpcError::limit(format!("a question has at most {MAX_CHOICES} choices, and as many reasons")));
        }
        let is_bad = |(index, choice): (usize, &Choice)| {
            choice.id.is_empty() || choices[..index].iter().any(|other| other.id == choice.id)
        };
        let fault = match self.kind {
            _ if self.title.trim().is_empty() => "title: a question needs one",
            Kind::ConfirmCommand if body.trim().is_empty() => "body: give the command to confirm",
            Kind::Choice if choices.is_empty() => "choices: give at least one",
            Kind::Choice if choices.iter().enumerate().any(is_bad) => "choices: each needs an id of its own",
            Kind::Choice | Kind::Yesno
                if self
                    .default
                    .as_ref()
                    .is_some_and(|default| !default.is_empty() && self.check_answer(default).is_err()) =>
            {
                "default: it is not one of the answers"
            }
            _ => return Ok(()),
        };
        Err(RpcError::invalid_params(fault))
    }

    /// The possible answers; none for text.
    pub fn answers(&self) -> Vec<Choice> {
        match self.kind {
            Kind::Yesno => vec![Choice::new("yes", "Yes"), Choice::new("no", "No")],
            Kind::Choice => self.choices.clone(),
            Kind::Text => Vec::new(),
            Kind::ConfirmCommand => {
                let always = Choice::new(RUN_ALWAYS, "Run it, and allow this exact command for this session");
                [Choice::new(RUN, self.run_label.as_deref().unwrap_or("Run it"))]
                    .into_iter()
                    .chain(self.offer_always.then_some(always))
                    .collect()
            }
        }
    }

    pub fn check_answer(&self, value: &str) -> Result<(), RpcError> {
        let ids: Vec<String> = self.answers().into_iter().map(|choice| choice.id).collect();
        match self.kind {
            _ if value.is_empty() => Err(RpcError::invalid_params("value: an answer cannot be empty")),
            _ if value.len() > MAX_ANSWER_BYTES => {
                Err(RpcError::limit(format!("an answer has at most {MAX_ANSWER_BYTES} bytes")))
            }
            Kind::Text => Ok(()),
            _ if ids.iter().any(|id| id == value) => Ok(()),
            _ => Err(RpcError::invalid_params(format!("value: {value:?} is not one of {}", ids.join(", ")))),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    Ok,
    Cancel,
    Timeout,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Resolution {
    pub request_id: QuestionId,
    pub action: Ending,
    /// The answer, if the action is `ok`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// Why it was cancelled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Resolution {
    /// Whether the user let a command run.
    pub fn approves(&self) -> bool {
        self.action == Ending::Ok && matches!(self.value.as_deref(), Some(RUN | RUN_ALWAYS))
    }
}

/// A question that waits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Question {
    pub request_id: QuestionId,
    /// Milliseconds since 1970.
    pub created_at: u64,
    /// The asking pane and its workspace, in words.
    pub asker: String,
    #[serde(flatten)]
    pub asked: AskUser,
}

/// Lists the questions that wait, oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AskPending {
    /// Only this pane's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
}
method!(AskPending, "agent.ask_pending", reads -> Pending);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Pending {
    pub pending: Vec<Question>,
}

/// Answers a question. The first answer wins. An approval is refused from anything that descends from a pane.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct AskAnswer {
    pub request_id: QuestionId,
    pub value: String,
}
method!(AskAnswer, "agent.ask_answer", changes -> Resolved);

/// Cancels a question, which refuses it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct AskCancel {
    pub request_id: QuestionId,
    pub reason: Option<String>,
}
method!(AskCancel, "agent.ask_cancel", changes -> Resolved);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Resolved {
    /// False if no such question waits.
    pub resolved: bool,
}

/// Says whether the caller speaks for the user, which nothing that descends from a pane does.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct MayApprove {}
method!(MayApprove, "agent.may_approve", reads -> bool);
