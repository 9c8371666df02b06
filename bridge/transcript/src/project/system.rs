//! System messages: what each changes in the prompt and the tools, and how the instruction files differ.

use std::collections::{HashMap, HashSet};

use super::record::Message;
use super::tools::unified_diff;
use crate::entry::{FileStatus, InstructionFile, Section, System};
use crate::text::{Text, count, dotted};

const PROJECT_CONTEXT: &str = "project_context";
const OPEN: &str = "<project_instructions path=\"";
const CLOSE: &str = "</project_instructions>";

const NO_HISTORY: &str = "This branch has no earlier version to compare with, so the whole section is shown.";
const AMBIGUOUS: &str = "The files' boundaries are ambiguous, so the whole section is shown.";
const NOT_SAVED: &str = "Not saved yet, so the whole section is shown.";

/// Paths and contents.
type Files = Vec<(Text, Text)>;

/// What the branch has said so far about the prompt.
#[derive(Default)]
pub struct History {
    declared: bool,
    baseline: Baseline,
}

#[derive(Default)]
enum Baseline {
    #[default]
    Unknown,
    Ambiguous,
    Files(Files),
}

impl History {
    pub fn record(&mut self, message: &Message) -> System {
        let mut system = changes(message);
        system.initial_system_prompt &= !self.declared;
        self.declared |= system.initial_system_prompt;
        let Some(section) = system.sections.iter().find(|section| &*section.name == PROJECT_CONTEXT) else {
            if system.initial_system_prompt && matches!(self.baseline, Baseline::Unknown) {
                self.baseline = Baseline::Files(Files::new());
            }
            return system;
        };
        let files = if section.removed { Some(Files::new()) } else { split_files(&section.text) };
        let compared = match (&files, &self.baseline) {
            (None, _) | (_, Baseline::Ambiguous) => Err(AMBIGUOUS),
            (Some(files), _) if system.initial_system_prompt => Ok(compare(&[], files, FileStatus::Initial)),
            (Some(files), Baseline::Files(before)) => Ok(compare(before, files, FileStatus::Added)),
            (Some(_), Baseline::Unknown) => Err(NO_HISTORY),
        };
        match compared {
            Ok(files) => system.project_context_files = files,
            Err(why) => system.not_compared = Some(why).filter(|_| !section.removed),
        }
        self.baseline = files.map_or(Baseline::Ambiguous, Baseline::Files);
        system
    }
}

/// A message that has no place in the branch yet: a preamble is taken to mean the first declaration.
pub fn streamed(message: &Message) -> System {
    System { not_compared: Some(NOT_SAVED), ..changes(message) }
}

/// `project_context` as `Project context`.
pub fn title(name: &str) -> String {
    match name {
        "cwd" => "Working directory".to_owned(),
        _ => {
            let mut letters = name.chars().map(|letter| if matches!(letter, '_' | '-') { ' ' } else { letter });
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
        }
    }
}

fn changes(message: &Message) -> System {
    let section = |(name, text): &(Text, Option<Text>)| Section {
        name: name.clone(),
        title: title(name).into(),
        text: text.clone().unwrap_or_default(),
        removed: text.is_none(),
    };
    let mut system = System {
        content: message.content.text(),
        sections: message.sections.0.iter().map(section).collect(),
        tools_added: message.tools_added.clone().unwrap_or_default(),
        tools_removed: message.tools_removed.iter().flatten().map(|tool| tool.name.clone()).collect(),
        ..System::default()
    };
    system.initial_system_prompt = system.sections.iter().any(|it| &*it.name == "preamble" && !it.removed);
    system.summary = summary(&system, system.initial_system_prompt).into();
    let sections = system.sections.iter().map(|section| match section.removed {
        true => format!("Removed section: {}", section.name),
        false => format!("Section {}:\n{}", section.name, section.text),
    });
    let added = system.tools_added.iter().map(|tool| format!("Added tool {}:\n{}", tool.name, tool.description));
    let removed = system.tools_removed.iter().map(|name| format!("Removed tool: {name}"));
    let described = sections.chain(added).chain(removed).map(Text::from);
    system.text = Text::join([system.content.clone()].into_iter().chain(described));
    system
}

fn summary(system: &System, whole_prompt: bool) -> String {
    if whole_prompt {
        let sections = system.sections.iter().filter(|section| !section.removed).count();
        let tools = Some(system.tools_added.len()).filter(|tools| *tools > 0).map(|tools| count(tools, "tool"));
        return dotted(["Full prompt".to_owned(), count(sections, "section"), tools.unwrap_or_default()]);
    }
    let sections = system.sections.iter().map(|it| format!("{}{}", it.title, if it.removed { " removed" } else { "" }));
    let added = system.tools_added.iter().map(|tool| format!("+{}", tool.name));
    let tools = added.chain(system.tools_removed.iter().map(|name| format!("−{name}")));
    dotted([sections.collect::<Vec<_>>().join(", "), tools.collect::<Vec<_>>().join(" ")])
}

/// `None` if a file's own text could be taken for a boundary, or if there are no boundaries.
fn split_files(section: &str) -> Option<Files> {
    let (mut files, mut paths) = (Files::new(), HashSet::new());
    let mut parts = section.split(OPEN);
    parts.next().filter(|lead| !lead.contains(CLOSE))?;
    for part in parts {
        let (path, rest) = part.split_once("\">\n")?;
        let (content, after) = rest.split_once(CLOSE)?;
        if !paths.insert(path) || !matches!(after.trim(), "" | "</project_context>") {
            return None;
        }
        files.push((path.into(), content.strip_suffix('\n').unwrap_or(content).into()));
    }
    (!files.is_empty()).then_some(files)
}

fn compare(before: &[(Text, Text)], now: &Files, new: FileStatus) -> Vec<InstructionFile> {
    let mut gone: HashMap<&Text, &Text> = before.iter().map(|(path, content)| (path, content)).collect();
    let file = |path: &Text, status, previous: Option<&Text>, content: &Text| InstructionFile {
        path: path.clone(),
        status,
        previous: previous.cloned(),
        diff: previous.map(|previous| unified_diff(path, previous, content)),
        content: content.clone(),
    };
    let mut files = Vec::new();
    for (path, content) in now {
        files.push(match gone.remove(path) {
            None => file(path, new, None, content),
            Some(previous) if previous == content => file(path, FileStatus::Unchanged, None, content),
            previous => file(path, FileStatus::Modified, previous, content),
        });
    }
    let removed = before.iter().filter(|(path, _)| gone.contains_key(path));
    files.extend(removed.map(|(path, previous)| file(path, FileStatus::Removed, Some(previous), &Text::default())));
    files
}
