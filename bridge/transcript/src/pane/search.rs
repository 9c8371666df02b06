//! Finding text, in folded rows too, and marking it on the screen.

use ratatui::text::{Line, Span};
use regex::{Regex, RegexBuilder};

use super::list::{List, Place};
use super::style::MATCH;
use crate::entry::{Body, Entry};
use crate::present::{Block, Row};

pub struct Search {
    pub text: String,
    pattern: Regex,
    /// The match that was last shown.
    at: Option<Place>,
}

impl Search {
    /// Case matters only if the text has a capital.
    pub fn new(text: String) -> Option<Self> {
        let pattern = RegexBuilder::new(&regex::escape(&text)).case_insensitive(text == text.to_lowercase()).build();
        Some(Self { pattern: pattern.ok().filter(|_| !text.is_empty())?, text, at: None })
    }

    pub fn is_in_row(&self, row: &Row) -> bool {
        let is_in = |block: &Block| match block {
            Block::Markdown(markdown) => self.pattern.is_match(&markdown.text),
            Block::Text { text, .. }
            | Block::Code { text, .. }
            | Block::Heading { text, .. }
            | Block::Collapsed { text, .. } => self.pattern.is_match(text),
            Block::Image(_) => false,
        };
        [&row.title, &row.detail].iter().any(|text| self.pattern.is_match(text))
            || row.blocks.iter().chain(row.tabs.iter().flat_map(|tab| &tab.blocks)).any(is_in)
    }

    /// The next of these lines after `from`, or the one before it, that has a match.
    pub fn next_line(&self, lines: &[Line], from: Option<usize>, forward: bool) -> Option<usize> {
        let matches = |number: &usize| self.pattern.is_match(&lines[*number].to_string());
        match forward {
            true => (from.map_or(0, |from| from + 1)..lines.len()).find(matches),
            false => (0..from.unwrap_or(usize::MAX).min(lines.len())).rfind(matches),
        }
    }

    /// Goes to the next match, round the end if need be. Says whether it is in sight, or only in the row's inspector.
    pub fn advance(&mut self, list: &mut List, entries: &[Entry], forward: bool) -> Option<bool> {
        let (start, count) = (list.selected, entries.len());
        let resumed = self.at.filter(|at| at.0 == start).map(|at| at.1);
        for step in (0..=count).filter(|_| count > 0) {
            let index = if forward { (start + step) % count } else { (start + count - step) % count };
            if matches!(entries[index].body, Body::Activity { .. }) || !self.is_in_row(&Row::of(entries, index)) {
                continue;
            }
            list.reveal(entries, index);
            let from = resumed.filter(|_| step == 0);
            let line = self.next_line(&list.lines(entries, index), from, forward);
            if line.is_some() || from.is_none() {
                self.at = Some((index, line.unwrap_or(0)));
                list.jump(entries, (index, line.unwrap_or(0)));
                return Some(line.is_some());
            }
        }
        None
    }

    pub fn mark(&self, line: Line<'static>) -> Line<'static> {
        let text = line.to_string();
        let matches: Vec<_> = self.pattern.find_iter(&text).map(|found| found.range()).collect();
        let (mut marked, mut at) = (Line::default(), 0);
        for span in line.spans {
            let end = at + span.content.len();
            let edges = matches.iter().flat_map(|found| [found.start, found.end]);
            for edge in edges.filter(|edge| (at + 1..end).contains(edge)).chain([end]).collect::<Vec<_>>() {
                let style = if matches.iter().any(|found| found.contains(&at)) { MATCH } else { span.style };
                marked.push_span(Span::styled(text[at..edge].to_owned(), style));
                at = edge;
            }
        }
        marked
    }
}
