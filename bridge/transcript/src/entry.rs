//! What the projection makes of a branch. `ht transcript json` prints these.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::text::Text;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    /// Unique in the branch, and the same for a streamed entry and the saved one that replaces it.
    pub key: Text,
    /// The record that it comes from. A streamed entry has none yet.
    pub id: Option<Text>,
    pub timestamp: Text,
    #[serde(flatten)]
    pub body: Body,
    /// What the turn that starts here has used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<Usage>,
    /// The user's bookmark.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub bookmark: Text,
    /// Grows with every change, so a renderer knows what it may keep.
    #[serde(skip)]
    pub revision: u64,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Body {
    User {
        text: Text,
        images: Vec<Image>,
    },
    /// A prompt that invoked a skill. `text` is the person's own words.
    Skill {
        name: Text,
        location: Text,
        instructions: Text,
        text: Text,
        images: Vec<Image>,
    },
    Assistant {
        text: Text,
        images: Vec<Image>,
        model: Text,
        #[serde(skip_serializing_if = "Option::is_none")]
        report: Option<Box<Report>>,
    },
    Thinking {
        text: Text,
    },
    /// A reply that did not end well. Its text so far is in the entries before it.
    Failure {
        reason: FailureReason,
        text: Text,
        retried: bool,
    },
    /// Heads the `Tool` entries that follow it.
    Activity {
        counts: Counts,
    },
    Tool(Box<Tool>),
    System(Box<System>),
    ModelChange {
        from: Option<Model>,
        to: Model,
        selection_id: Text,
        text: Text,
    },
    Compaction {
        text: Text,
        tokens_before: u64,
    },
    BranchSummary {
        text: Text,
        from_id: Text,
    },
    /// A message from an extension, such as a /btw handoff.
    Custom {
        custom_type: Text,
        label: Text,
        text: Text,
        images: Vec<Image>,
    },
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    pub mime_type: Text,
    /// Base64.
    pub data: Text,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Usage {
    pub tokens: u64,
    /// Dollars.
    pub cost: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureReason {
    Error,
    Aborted,
    Length,
}

/// The outcome of a tool call or of a subagent's task.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Done,
    Failed,
    Stopped,
    Running,
    Queued,
    NotStarted,
    /// A call whose result is not in the file.
    #[default]
    NoResult,
    Unknown,
}

pub type Counts = BTreeMap<Status, usize>;

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tool {
    pub call_id: Text,
    pub name: Text,
    pub label: Text,
    pub target: Text,
    pub status: Status,
    /// The command, or the arguments as JSON where the target and the preview do not give them all.
    pub input: Text,
    pub output: Text,
    pub copy: Text,
    pub images: Vec<Image>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview: Option<Preview>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<u64>,
    /// The calls that a script made, which have no entries.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub nested: Vec<NestedCall>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subagent: Option<Subagent>,
    /// How many entries back its Activity is.
    #[serde(skip)]
    pub ordinal: usize,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Preview {
    File {
        path: Text,
        first_line: u64,
        text: Text,
    },
    /// An edit: a unified diff of all its replacements.
    Diff {
        path: Text,
        text: Text,
    },
    /// A command's output that is a diff.
    Patch {
        text: Text,
    },
}

#[derive(Clone, Debug, Serialize)]
pub struct NestedCall {
    pub label: Text,
    pub target: Text,
    pub status: Status,
    pub error: Text,
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Subagent {
    /// `single`, `parallel` or `chain`.
    pub mode: Text,
    pub background: bool,
    /// Every task is a research thread.
    pub research: bool,
    /// The call has ended without a result for any task, so its own output is all there is.
    pub results_unavailable: bool,
    pub counts: Counts,
    pub tasks: Vec<Task>,
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    pub agent: Text,
    pub title: Text,
    pub prompt: Text,
    pub status: Status,
    pub output: Text,
    pub error: Text,
    pub model: Text,
    pub usage: Usage,
    pub child_session: Option<ChildSession>,
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub thread_id: Text,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<Source>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ChildSession {
    pub id: Text,
    pub path: Text,
    pub cwd: Text,
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct System {
    /// The first declaration of the prompt, and not a change to it.
    pub initial_system_prompt: bool,
    pub summary: Text,
    pub content: Text,
    pub sections: Vec<Section>,
    pub tools_added: Vec<DeclaredTool>,
    pub tools_removed: Vec<Text>,
    pub project_context_files: Vec<InstructionFile>,
    /// Why `project_context` is shown whole, and not compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_compared: Option<&'static str>,
    pub text: Text,
}

#[derive(Clone, Debug, Serialize)]
pub struct Section {
    pub name: Text,
    pub title: Text,
    pub text: Text,
    pub removed: bool,
}

#[derive(Clone, Debug, Default, Serialize, serde::Deserialize)]
#[serde(default)]
pub struct DeclaredTool {
    pub name: Text,
    pub description: Text,
}

#[derive(Clone, Debug, Serialize)]
pub struct InstructionFile {
    pub path: Text,
    pub status: FileStatus,
    /// Only for a modified or removed file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<Text>,
    /// JSON has this in the section's text.
    #[serde(skip)]
    pub content: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FileStatus {
    Initial,
    Added,
    Modified,
    Removed,
    Unchanged,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Model {
    pub provider: Text,
    pub id: Text,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Research {
    pub objective: Text,
    pub strategy: Text,
    pub phase: Text,
    pub error: Text,
    pub threads: Vec<Thread>,
    pub sources: Vec<Source>,
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Thread {
    pub id: Text,
    pub title: Text,
    pub task: Text,
    pub status: Text,
    pub summary: Text,
    pub source_ids: Vec<Text>,
    pub child_session: Option<ChildSession>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Source {
    pub id: Text,
    /// Its URL or path.
    pub target: Text,
    pub title: Text,
    pub publisher: Text,
    pub claim: Text,
    pub evidence: Text,
    /// `candidate`, `cited` or `excluded`.
    pub status: Text,
}

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub title: Text,
    pub citations: Vec<Citation>,
    /// The ledger that the citations were checked against.
    #[serde(skip)]
    pub research: Research,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Citation {
    pub source_id: Text,
    pub target: Text,
    pub valid: bool,
}

/// What was skipped or is incomplete.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Problems {
    pub torn_lines: usize,
    /// Of an unknown type or role, or not in the shape of their type.
    pub unknown_entries: usize,
    pub parent_cycles: usize,
    pub missing_parents: usize,
    pub missing_results: usize,
    pub results_without_calls: usize,
}

impl Entry {
    pub fn tool(&self) -> Option<&Tool> {
        match &self.body {
            Body::Tool(tool) => Some(tool),
            _ => None,
        }
    }

    /// How many entries after this one belong to it.
    pub fn calls(&self) -> usize {
        match &self.body {
            Body::Activity { counts } => counts.values().sum(),
            _ => 0,
        }
    }
}
