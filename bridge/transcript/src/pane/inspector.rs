//! One row on the whole screen: its tabs, or its raw text.

use ratatui::text::Line;

use super::blocks::{self, Detail};
use super::search::Search;
use super::style::{self, ACCENT, BOLD, MUTED, PLAIN};
use super::wrap::{Lines, Spans, clip, span};
use crate::present::{Block, Row, Tab};
use crate::text::Text;

/// The most tasks that are listed at once.
const TASK_LINES: usize = 6;

pub struct Inspector {
    pub row: Row,
    /// The index and revision of its entry, if it has one.
    pub entry: Option<(usize, u64)>,
    tab: usize,
    raw: bool,
    detail: Detail,
    top: usize,
    found: Option<usize>,
    /// With the width that they are for.
    lines: Option<(usize, Lines)>,
}

impl Inspector {
    pub fn new(row: Row, entry: Option<(usize, u64)>) -> Self {
        Self { tab: row.first_tab, row, entry, raw: false, detail: Detail::Whole, top: 0, found: None, lines: None }
    }

    /// Keeps the tab, the view and the scroll position.
    pub fn replace(&mut self, row: Row, entry: (usize, u64)) {
        (self.row, self.entry, self.lines) = (row, Some(entry), None);
    }

    pub fn tab(&self) -> Option<&Tab> {
        self.row.tabs.get(self.tab)
    }

    fn blocks(&self) -> &[Block] {
        self.tab().map_or(&self.row.blocks, |tab| &tab.blocks)
    }

    /// A task's result, or else the row's text.
    pub fn copy(&self) -> Text {
        self.tab().and_then(|tab| tab.result.clone()).filter(|_| !self.raw).unwrap_or_else(|| self.row.copy.clone())
    }

    pub fn turn_tab(&mut self, step: isize) {
        self.tab = (self.tab as isize + step).rem_euclid(self.row.tabs.len().max(1) as isize) as usize;
        (self.raw, self.top, self.found, self.lines) = (false, 0, None, None);
    }

    pub fn toggle_raw(&mut self) {
        (self.raw, self.top, self.found, self.lines) = (!self.raw, 0, None, None);
    }

    pub fn toggle_collapsed(&mut self) {
        self.detail = if self.detail == Detail::Whole { Detail::Everything } else { Detail::Whole };
        self.lines = None;
    }

    pub fn scroll(&mut self, lines: isize) {
        self.top = self.top.saturating_add_signed(lines);
    }

    /// Goes to the next match, in this tab or a later one.
    pub fn find(&mut self, search: &Search, forward: bool, width: usize) -> bool {
        for _ in 0..=self.row.tabs.len().max(1) {
            let from = self.found;
            self.found = search.next_line(self.laid_out(width), from, forward);
            match self.found {
                Some(line) => {
                    self.top = line.saturating_sub(2);
                    return true;
                }
                None if self.raw => {}
                None => self.turn_tab(if forward { 1 } else { -1 }),
            }
        }
        false
    }

    fn laid_out(&mut self, width: usize) -> &Lines {
        let kept = self.lines.take().filter(|(for_width, _)| *for_width == width).map(|(_, lines)| lines);
        let lines = kept.unwrap_or_else(|| match self.raw {
            true => blocks::text(&self.row.copy, PLAIN, width),
            false => blocks::blocks(self.blocks(), self.detail, width),
        });
        &self.lines.insert((width, lines)).1
    }

    pub fn title(&self) -> Spans {
        let detail = if self.raw { "raw text" } else { &self.row.detail };
        vec![span(&self.row.title, BOLD), span(&format!("  {detail}"), MUTED)]
    }

    pub fn hints(&self) -> String {
        let tab = self.tab();
        let hints = [
            (self.row.tabs.len() > 1, "Tab next"),
            (self.blocks().iter().any(|block| matches!(block, Block::Collapsed { .. })), "Enter unfold"),
            (tab.is_some_and(|tab| tab.child.is_some()), "c child session"),
            (tab.is_some_and(|tab| tab.result.is_some()), "y copy result · Y tool output"),
            (tab.is_none_or(|tab| tab.result.is_none()), "y copy"),
            (true, "r raw · / search · Esc back"),
        ];
        crate::text::dotted(hints.iter().filter(|(applies, _)| *applies).map(|(_, hint)| hint))
    }

    /// Tasks get a line each, and other tabs share one.
    fn tab_lines(&self, width: usize) -> Lines {
        let label = |(index, tab): (usize, &Tab)| {
            let style = if index == self.tab { ACCENT.bold().reversed() } else { PLAIN };
            vec![span(tab.mark, style::tone(tab.tone)), span(" ", PLAIN), span(&format!(" {} ", tab.title), style)]
        };
        let tabs = self.row.tabs.iter().enumerate().map(label);
        let mut lines: Lines = match self.tab() {
            _ if self.row.tabs.len() < 2 || self.raw => return Lines::new(),
            Some(tab) if !tab.mark.is_empty() => {
                let first = self.tab.saturating_sub(TASK_LINES / 2).min(self.row.tabs.len().saturating_sub(TASK_LINES));
                tabs.skip(first).take(TASK_LINES).map(|spans| clip(spans, width).into()).collect()
            }
            _ => vec![tabs.flatten().skip(2).collect()],
        };
        lines.push(Line::default());
        lines
    }

    pub fn visible(&mut self, width: usize, height: usize) -> Lines {
        let mut screen = self.tab_lines(width);
        let room = height.saturating_sub(screen.len());
        let top = self.top.min(self.laid_out(width).len().saturating_sub(room));
        self.top = top;
        screen.extend(self.laid_out(width).iter().skip(top).take(room).cloned());
        screen
    }
}
