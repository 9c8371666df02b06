//! How an entry reads: a row of plain blocks and its inspector. The pane and the page draw these and decide nothing.

mod inspectors;
mod tools;

use serde::Serialize;

use crate::Transcript;
use crate::entry::{Body, ChildSession, Citation, Entry, FailureReason, Image, Problems, Usage};
pub use crate::highlight::Language;
use crate::text::{Text, compact, count, dotted, headline};
pub(crate) use tools::file_tabs;

/// How many lines of a file or an output show in the transcript. The inspector has them all.
pub const INLINE_LINES: usize = 400;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub key: Text,
    pub shape: Shape,
    pub tone: Tone,
    /// A sign of the outcome, before the title.
    #[serde(skip_serializing_if = "is_default")]
    pub mark: &'static str,
    pub title: Text,
    #[serde(skip_serializing_if = "is_default")]
    pub detail: Text,
    /// Counts, costs and times, at the end of the line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<(Tone, Text)>,
    #[serde(skip_serializing_if = "is_default")]
    pub timestamp: Text,
    pub blocks: Vec<Block>,
    /// Without any, the inspector shows `blocks`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tabs: Vec<Tab>,
    #[serde(skip_serializing_if = "is_default")]
    pub first_tab: usize,
    pub opens: Opens,
    /// What is copied, and the raw view.
    #[serde(skip)]
    pub copy: Text,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    /// Its blocks always show.
    #[default]
    Message,
    /// One line until it is unfolded.
    Fold,
    Divider,
    Activity,
    /// A fold inside an Activity.
    Call,
}

/// What choosing a row does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Opens {
    Nothing,
    Fold,
    #[default]
    Inspector,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    #[default]
    Plain,
    Muted,
    User,
    Agent,
    Good,
    Warning,
    Bad,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Block {
    Markdown(Markdown),
    Text {
        tone: Tone,
        text: Text,
    },
    Code {
        text: Text,
        language: Option<&'static Language>,
        first_line: Option<u64>,
    },
    Image(Image),
    Heading {
        tone: Tone,
        text: Text,
        note: Text,
    },
    /// Hidden until asked for.
    Collapsed {
        title: Text,
        text: Text,
    },
}

#[derive(Clone, Debug)]
pub struct Markdown {
    pub text: Text,
    /// Only a report has them.
    pub citations: Option<Vec<Citation>>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Tab {
    pub mark: &'static str,
    pub tone: Tone,
    pub title: Text,
    pub blocks: Vec<Block>,
    /// A task's result, which is copied apart from the call's output.
    pub result: Option<Text>,
    pub child: Option<ChildSession>,
}

fn markdown(text: &Text) -> Option<Block> {
    (!text.is_empty()).then(|| Block::Markdown(Markdown { text: text.clone(), citations: None }))
}

fn plain(tone: Tone, text: &Text) -> Option<Block> {
    (!text.is_empty()).then(|| Block::Text { tone, text: text.clone() })
}

fn message(text: &Text, images: &[Image]) -> Vec<Block> {
    markdown(text).into_iter().chain(images.iter().cloned().map(Block::Image)).collect()
}

fn spent(usage: Usage) -> String {
    let tokens = if usage.tokens > 0 { format!("{} tokens", compact(usage.tokens)) } else { String::new() };
    let digits = if usage.cost < 1.0 { 4 } else { 2 };
    dotted([tokens, if usage.cost > 0.0 { format!("${:.digits$}", usage.cost) } else { String::new() }])
}

impl Row {
    pub fn of(entries: &[Entry], index: usize) -> Self {
        let entry = &entries[index];
        let mut row = match &entry.body {
            Body::Activity { counts } => tools::activity(counts, &entries[index + 1..][..entry.calls()]),
            Body::Tool(tool) => tools::call(tool),
            body => Self::of_body(body),
        };
        row.key = entry.key.clone();
        if row.shape == Shape::Message {
            row.timestamp = entry.timestamp.clone();
        }
        if !entry.bookmark.is_empty() {
            row.notes.push((Tone::Warning, format!("⚑ {}", entry.bookmark).into()));
        }
        row.notes.extend(entry.turn.map(|usage| (Tone::Muted, spent(usage).into())));
        row
    }

    fn new(shape: Shape, tone: Tone, title: impl Into<Text>, copy: &Text, blocks: Vec<Block>) -> Self {
        let opens = if matches!(shape, Shape::Fold | Shape::Call) { Opens::Fold } else { Opens::Inspector };
        Self { shape, tone, title: title.into(), copy: copy.clone(), blocks, opens, ..Self::default() }
    }

    fn detailed(self, detail: impl Into<Text>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    fn of_body(body: &Body) -> Self {
        let summary = |title: &str, text| Self {
            opens: Opens::Fold,
            ..Self::new(Shape::Divider, Tone::Muted, title, text, message(text, &[]))
        };
        match body {
            Body::User { text, images } => Self::new(Shape::Message, Tone::User, "You", text, message(text, images)),
            Body::Skill { name, location, instructions, text, images } => {
                let copy = Text::from(format!("/skill:{name} {text}").trim_end());
                let blocks = plain(Tone::Muted, location).into_iter().chain(markdown(instructions)).collect();
                let tabs = vec![Tab { title: format!("Skill {name}").into(), blocks, ..Tab::default() }];
                let row = Self::new(Shape::Message, Tone::User, "You", &copy, message(text, images));
                Self { tabs, ..row.detailed(format!("with the skill {name}")) }
            }
            Body::Assistant { text, images, model, report } => match report {
                Some(report) => inspectors::report(text, report),
                None => Self::new(Shape::Message, Tone::Agent, "Pi", text, message(text, images)).detailed(&**model),
            },
            Body::Thinking { text } => {
                Self::new(Shape::Fold, Tone::Muted, "Thinking", text, message(text, &[])).detailed(headline(text))
            }
            Body::Failure { reason, text, retried } => {
                let (tone, title) = match reason {
                    FailureReason::Error => (Tone::Bad, "The reply failed"),
                    FailureReason::Aborted => (Tone::Warning, "The reply was stopped"),
                    FailureReason::Length => (Tone::Warning, "The reply reached the output limit"),
                };
                let row = Self::new(Shape::Message, tone, title, text, plain(Tone::Muted, text).into_iter().collect());
                row.detailed(if *retried { "and was retried" } else { "" })
            }
            Body::System(system) => inspectors::system(system),
            Body::ModelChange { text, .. } => {
                let row = Self::new(Shape::Divider, Tone::Muted, "Model", text, Vec::new());
                Self { opens: Opens::Nothing, ..row.detailed(text.clone()) }
            }
            Body::Compaction { text, tokens_before } => {
                summary("Compacted", text).detailed(format!("from {} tokens", compact(*tokens_before)))
            }
            Body::BranchSummary { text, .. } => summary("Summary of another branch", text),
            Body::Custom { label, text, images, .. } => {
                Self::new(Shape::Message, Tone::Good, label.clone(), text, message(text, images))
            }
            Body::Activity { .. } | Body::Tool(_) => Self::default(),
        }
    }
}

/// What stands above the rows.
#[derive(Debug, Serialize)]
pub struct Heading {
    pub title: String,
    pub cwd: String,
    pub usage: String,
    /// What the agent is doing, or that this is not its branch.
    pub state: &'static str,
    pub problems: String,
}

impl Heading {
    pub fn of(transcript: &Transcript) -> Self {
        let agent = transcript.agent();
        let state = match agent {
            _ if !transcript.is_active_branch() => "earlier branch",
            _ if agent.rearranging => "compacting",
            _ if agent.running => "running",
            _ if agent.connected => "idle",
            _ => "",
        };
        Self {
            title: transcript.title(),
            cwd: transcript.session().header().cwd.clone(),
            usage: spent(transcript.usage()),
            state,
            problems: problems(&transcript.problems()),
        }
    }
}

/// The research ledger, if the branch has one, as a row to inspect.
pub fn research(transcript: &Transcript) -> Option<Row> {
    transcript.research().map(inspectors::ledger)
}

pub fn problems(problems: &Problems) -> String {
    let counted = [
        (problems.torn_lines, "torn line", " skipped"),
        (problems.unknown_entries, "unknown record", " skipped"),
        (problems.parent_cycles, "parent cycle", ""),
        (problems.missing_parents, "missing parent", ""),
        (problems.missing_results, "call", " without a result"),
        (problems.results_without_calls, "result", " without a call"),
    ];
    dotted(counted.iter().filter(|(number, ..)| *number > 0).map(|(number, noun, rest)| count(*number, noun) + rest))
}
