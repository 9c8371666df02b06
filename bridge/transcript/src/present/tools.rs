//! The rows of calls, and of the Activity that holds them.

use super::{Block, Language, Opens, Row, Shape, Tab, Tone, inspectors, markdown, plain};
use crate::entry::{Counts, Entry, Preview, Status, Tool};
use crate::text::{Text, count, dotted};

pub fn look(status: Status) -> (&'static str, Tone, &'static str) {
    match status {
        Status::Done => ("✓", Tone::Good, "done"),
        Status::Failed => ("✗", Tone::Bad, "failed"),
        Status::Stopped => ("■", Tone::Warning, "stopped"),
        Status::Running => ("●", Tone::User, "running"),
        Status::Queued => ("○", Tone::Muted, "queued"),
        Status::NotStarted => ("○", Tone::Muted, "not started"),
        Status::NoResult => ("?", Tone::Warning, "no result"),
        Status::Unknown => ("?", Tone::Warning, "outcome unknown"),
    }
}

fn outcomes(counts: &Counts) -> Vec<(Tone, Text)> {
    let note = |(status, number): (&Status, &usize)| {
        let (_, tone, word) = look(*status);
        (tone, format!("{number} {word}").into())
    };
    counts.iter().map(note).collect()
}

pub fn activity(counts: &Counts, calls: &[Entry]) -> Row {
    let Some(newest) = calls.last().and_then(Entry::tool) else { return Row::default() };
    if calls.len() == 1 && newest.subagent.is_some() {
        return Row { shape: Shape::Activity, ..call(newest) };
    }
    let line = Text::from(format!("{} {}", newest.label, newest.target).trim_end());
    let row = Row::new(Shape::Activity, Tone::Plain, count(calls.len(), "call"), &line, Vec::new());
    Row { notes: outcomes(counts), opens: Opens::Fold, ..row.detailed(line) }
}

pub fn call(tool: &Tool) -> Row {
    let (mark, tone, word) = look(tool.status);
    let mut row = Row::new(Shape::Call, tone, tool.label.clone(), &tool.copy, Vec::new()).detailed(tool.target.clone());
    row.mark = mark;
    if let Some(subagent) = &tool.subagent {
        let tabs = inspectors::tasks(subagent, &tool.output);
        return Row { notes: outcomes(&subagent.counts), tabs, opens: Opens::Inspector, ..row };
    }
    if tool.status != Status::Done {
        row.notes.push((tone, word.into()));
    }
    let slow = tool.duration_ms.filter(|duration| *duration >= 1000);
    row.notes.extend(slow.map(|duration| (Tone::Muted, format!("{:.1} s", duration as f64 / 1e3).into())));
    row.blocks = blocks(tool);
    if let Some(Preview::File { path, text, .. }) = &tool.preview {
        row.tabs = file_tabs(path, text, &row.blocks);
    }
    row
}

/// A Markdown file opens rendered, with its source beside that.
pub fn file_tabs(path: &str, text: &Text, source: &[Block]) -> Vec<Tab> {
    if Language::of_path(path).is_none_or(|language| language.name() != "markdown") {
        return Vec::new();
    }
    let tab = |title: &str, blocks| Tab { title: title.into(), blocks, ..Tab::default() };
    vec![tab("Rendered", markdown(text).into_iter().collect()), tab("Source", source.to_vec())]
}

pub fn code(text: &Text, language: &str) -> Block {
    Block::Code { text: text.clone(), language: Language::named(language), first_line: None }
}

fn blocks(tool: &Tool) -> Vec<Block> {
    let mut blocks = Vec::new();
    if !tool.input.is_empty() {
        let language = match &*tool.name {
            "bash" | "powershell" => "shell",
            "codemode" => "javascript",
            _ => "json",
        };
        blocks.push(code(&tool.input, language));
    }
    for call in &tool.nested {
        let (mark, tone, _) = look(call.status);
        let line = format!("{mark} {} {}", call.label, dotted([&*call.target, &*call.error]));
        blocks.extend(plain(tone, &line.into()));
    }
    blocks.extend(tool.preview.as_ref().map(|preview| match preview {
        Preview::File { path, first_line, text } => {
            Block::Code { text: text.clone(), language: Language::of_path(path), first_line: Some(*first_line) }
        }
        Preview::Diff { text, .. } | Preview::Patch { text } => code(text, "diff"),
    }));
    // A preview says all that the output of a call that went well does.
    match (&tool.preview, tool.status) {
        (Some(Preview::Patch { .. }), _) | (Some(_), Status::Done) => {}
        (Some(_), _) => blocks.extend(plain(Tone::Bad, &tool.output)),
        (None, _) => blocks.extend((!tool.output.is_empty()).then(|| code(&tool.output, ""))),
    }
    blocks.extend(tool.images.iter().cloned().map(Block::Image));
    blocks
}
