//! Choosing a branch or a session from a list that typing narrows.

use std::path::{Path, PathBuf};

use super::style::{ACCENT, MUTED, PLAIN};
use super::wrap::{Lines, span, spread};
use crate::library::{self, Library};
use crate::text::{compact, count, dotted};
use crate::{Branch, Transcript};

#[derive(Clone)]
pub enum Choice {
    /// A leaf, or the active branch.
    Branch(Option<String>),
    Session(PathBuf),
}

struct Item {
    title: String,
    note: String,
    choice: Choice,
}

pub struct Picker {
    pub title: &'static str,
    pub filter: String,
    items: Vec<Item>,
    selected: usize,
}

fn age(time: std::time::SystemTime) -> String {
    match time.elapsed().unwrap_or_default().as_secs() {
        0..60 => "just now".to_owned(),
        seconds @ 60..3600 => format!("{} min ago", seconds / 60),
        seconds @ 3600..86400 => format!("{} h ago", seconds / 3600),
        seconds => format!("{} ago", count((seconds / 86400) as usize, "day")),
    }
}

impl Picker {
    pub fn branches(transcript: &Transcript) -> Self {
        let branches = transcript.branches();
        let selected = branches.iter().position(|it| Some(&*it.leaf_id) == transcript.leaf_id()).unwrap_or(0);
        let item = |Branch { leaf_id, active, timestamp, prompts, title }| {
            let age = humantime::parse_rfc3339(&timestamp).map(age).unwrap_or_default();
            let note = dotted([if active { "active" } else { "" }, &count(prompts, "prompt"), &age]);
            Item { title, note, choice: Choice::Branch(Some(leaf_id).filter(|_| !active)) }
        };
        Self { title: "Branches", filter: String::new(), items: branches.into_iter().map(item).collect(), selected }
    }

    /// Those of the session's project, and any beside its file.
    pub fn sessions(transcript: &Transcript, library: &Library) -> Self {
        let (session, mut items, mut selected) = (transcript.session(), Vec::new(), 0);
        let mut folders = vec![library.folder(Path::new(&session.header().cwd))];
        folders.extend(session.path().parent().map(Path::to_owned));
        folders.dedup();
        for file in folders.iter().flat_map(|folder| library::list(folder)) {
            let Some(title) = library::title(&file.path) else { continue };
            if file.path == session.path() {
                selected = items.len();
            }
            let note = dotted([compact(file.bytes) + "B", age(file.modified)]);
            items.push(Item { title, note, choice: Choice::Session(file.path) });
        }
        Self { title: "Sessions", filter: String::new(), items, selected }
    }

    fn matching(&self) -> impl Iterator<Item = &Item> {
        let filter = self.filter.to_lowercase();
        self.items.iter().filter(move |item| item.title.to_lowercase().contains(&filter))
    }

    pub fn step(&mut self, step: isize) {
        self.selected = self.selected.saturating_add_signed(step).min(self.matching().count().saturating_sub(1));
    }

    pub fn choice(&self) -> Option<Choice> {
        self.matching().nth(self.selected).map(|item| item.choice.clone())
    }

    pub fn visible(&self, width: usize, height: usize) -> Lines {
        let line = |(index, item): (usize, &Item)| {
            let (pointer, style) = if index == self.selected { ("› ", ACCENT.bold()) } else { ("  ", PLAIN) };
            spread(vec![span(pointer, style), span(&item.title, style)], vec![span(&item.note, MUTED)], width)
        };
        self.matching().enumerate().skip((self.selected + 1).saturating_sub(height)).take(height).map(line).collect()
    }
}
