//! The tabs of the system prompt, subagent and research inspectors.

use super::tools::{code, look};
use super::{Block, Markdown, Row, Shape, Tab, Tone, markdown, plain, spent};
use crate::entry::{FileStatus, InstructionFile, Report, Research, Source, Status, Subagent, System, Task};
use crate::text::{Text, count, dotted};

fn heading(tone: Tone, text: impl Into<Text>, note: &str) -> Block {
    Block::Heading { tone, text: text.into(), note: note.into() }
}

fn tab(title: &str, blocks: Vec<Block>, if_empty: &str) -> Tab {
    let blocks = if blocks.is_empty() { plain(Tone::Muted, &if_empty.into()).into_iter().collect() } else { blocks };
    Tab { title: title.into(), blocks, ..Tab::default() }
}

pub fn system(system: &System) -> Row {
    let mut prompt: Vec<Block> = plain(Tone::Plain, &system.content).into_iter().collect();
    for section in &system.sections {
        let (tone, note) = if section.removed { (Tone::Bad, "removed") } else { (Tone::Plain, "") };
        prompt.push(heading(tone, section.title.clone(), note));
        if &*section.name == "project_context" {
            prompt.extend(system.not_compared.and_then(|why| plain(Tone::Warning, &why.into())));
            prompt.extend(system.project_context_files.iter().flat_map(instruction_file));
            if !system.project_context_files.is_empty() {
                continue;
            }
        }
        let opened = section.text.strip_prefix(&format!("<{}>\n", section.name));
        let inside = opened.and_then(|text| text.strip_suffix(&format!("\n</{}>", section.name)));
        prompt.extend(plain(Tone::Plain, &inside.map_or_else(|| section.text.clone(), Text::from)));
    }
    let mut tools = Vec::new();
    let (tone, note) = if system.initial_system_prompt { (Tone::Plain, "") } else { (Tone::Good, "added") };
    for tool in &system.tools_added {
        tools.push(heading(tone, tool.name.clone(), note));
        tools.extend(plain(Tone::Plain, &tool.description));
    }
    tools.extend(system.tools_removed.iter().map(|name| heading(Tone::Bad, name.clone(), "removed")));

    let first_tab = usize::from(prompt.is_empty() && !tools.is_empty());
    let (title, first) =
        if system.initial_system_prompt { ("System prompt", "Prompt") } else { ("System updated", "Changes") };
    let tabs = vec![tab(first, prompt, "The prompt did not change."), tab("Tools", tools, "The tools did not change.")];
    let row = Row::new(Shape::Divider, Tone::Muted, title, &system.text, Vec::new());
    Row { tabs, first_tab, ..row.detailed(system.summary.clone()) }
}

fn instruction_file(file: &InstructionFile) -> Vec<Block> {
    let (tone, note) = match file.status {
        FileStatus::Unchanged => {
            return vec![Block::Collapsed {
                title: format!("{} (unchanged)", file.path).into(),
                text: file.content.clone(),
            }];
        }
        FileStatus::Initial => (Tone::Muted, ""),
        FileStatus::Added => (Tone::Good, "added"),
        FileStatus::Modified => (Tone::Warning, "modified"),
        FileStatus::Removed => (Tone::Bad, "removed"),
    };
    let content = file.diff.as_ref().map_or_else(|| code(&file.content, "markdown"), |diff| code(diff, "diff"));
    vec![heading(tone, file.path.clone(), note), content]
}

pub fn tasks(subagent: &Subagent, call_output: &Text) -> Vec<Tab> {
    let tab = |task: &Task| {
        let (mark, tone, word) = look(task.status);
        let mut blocks = vec![heading(tone, task.agent.clone(), &dotted([word, &task.model, &spent(task.usage)]))];
        if task.status == Status::Unknown {
            let why = match subagent.background {
                true => "It went on in the background, and the session does not record how it ended.",
                false => "The session does not record how this task ended.",
            };
            blocks.extend(plain(Tone::Warning, &why.into()));
        }
        let output = if subagent.results_unavailable { ("Tool output", call_output) } else { ("Result", &task.output) };
        let child = task.child_session.as_ref().map(|child| child.path.clone()).unwrap_or_default();
        let sections = [
            ("Prompt", plain(Tone::Plain, &task.prompt)),
            ("Error", plain(Tone::Bad, &task.error)),
            (output.0, markdown(output.1)),
            ("Child session", plain(Tone::Muted, &child)),
        ];
        for (title, block) in sections {
            blocks.extend(block.into_iter().flat_map(|block| [heading(Tone::Muted, title, ""), block]));
        }
        blocks.extend(task.sources.iter().flat_map(source));
        let result = Some(task.output.clone().or(task.error.clone())).filter(|result| !result.is_empty());
        Tab { mark, tone, title: task.title.clone(), blocks, result, child: task.child_session.clone() }
    };
    subagent.tasks.iter().map(tab).collect()
}

/// Its heading starts with `[3]`, which is how a citation finds it.
fn source(source: &Source) -> Vec<Block> {
    let tone = match &*source.status {
        "cited" => Tone::Good,
        "excluded" => Tone::Bad,
        _ => Tone::Plain,
    };
    let number = if source.id.is_empty() { String::new() } else { format!("[{}] ", source.id) };
    let title = heading(tone, number + &source.title, &dotted([&*source.publisher, &*source.status]));
    let lines = [(Tone::User, &source.target), (Tone::Plain, &source.claim), (Tone::Muted, &source.evidence)];
    [title].into_iter().chain(lines.into_iter().filter_map(|(tone, text)| plain(tone, text))).collect()
}

pub fn ledger(research: &Research) -> Row {
    let intro = [(Tone::Plain, &research.objective), (Tone::Muted, &research.strategy), (Tone::Bad, &research.error)];
    let mut threads: Vec<Block> = intro.into_iter().filter_map(|(tone, text)| plain(tone, text)).collect();
    for thread in &research.threads {
        let note = dotted([&*thread.status, &count(thread.source_ids.len(), "source")]);
        threads.push(heading(Tone::Plain, thread.title.clone(), &note));
        threads.extend(plain(Tone::Muted, &thread.task).into_iter().chain(markdown(&thread.summary)));
    }
    let sources = research.sources.iter().flat_map(source).collect();
    let tabs = vec![tab("Sources", sources, "No sources yet."), tab("Threads", threads, "No threads yet.")];
    let list: String = research.sources.iter().map(|it| format!("[{}] {} {}\n", it.id, it.title, it.target)).collect();
    let row = Row::new(Shape::Divider, Tone::Plain, "Research", &list.into(), Vec::new());
    Row { key: "research".into(), tabs, ..row.detailed(dotted([&*research.phase, &*research.objective])) }
}

pub fn report(text: &Text, report: &Report) -> Row {
    let blocks = vec![Block::Markdown(Markdown { text: text.clone(), citations: Some(report.citations.clone()) })];
    let mut row = Row::new(Shape::Message, Tone::Agent, "Research report", text, blocks).detailed(report.title.clone());
    let valid = report.citations.iter().filter(|citation| citation.valid).count();
    row.notes.push((Tone::Good, format!("{} verified", count(valid, "citation")).into()));
    if valid < report.citations.len() {
        row.notes.push((Tone::Bad, format!("{} not", report.citations.len() - valid).into()));
    }
    row.tabs = ledger(&report.research).tabs;
    row
}
