//! The scrolling list of rows. Only rows near the screen are laid out, and places are kept by key, so that a change
//! to the entries moves neither the selection nor the text on the screen.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use ratatui::text::Line;

use super::blocks;
use super::wrap::Lines;
use crate::entry::Entry;
use crate::present::Row;
use crate::text::Text;

/// More laid-out rows than any screen shows.
const CACHED_ROWS: usize = 1024;

/// An entry's index, and a line of its row.
pub type Place = (usize, usize);

#[derive(Default)]
pub struct List {
    pub selected: usize,
    top: Place,
    /// The keys of the selected and the top row when they were last drawn.
    keys: (Text, Text),
    /// The user has left the end, so new rows do not scroll.
    detached: bool,
    open: HashSet<Text>,
    laid_out: HashMap<Text, (u64, Rc<Lines>)>,
    width: usize,
    height: usize,
}

/// Looks where the row was first, and then from the end, where entries change.
pub fn find(entries: &[Entry], key: &Text, was_at: usize) -> Option<usize> {
    let unmoved = entries.get(was_at).is_some_and(|entry| entry.key == *key);
    if unmoved { Some(was_at) } else { entries.iter().rposition(|entry| entry.key == *key) }
}

impl List {
    pub fn is_following(&self) -> bool {
        !self.detached
    }

    pub fn resize(&mut self, width: usize, height: usize) {
        if width != self.width {
            self.laid_out.clear();
        }
        (self.width, self.height) = (width, height.max(1));
    }

    pub fn note_keys(&mut self, entries: &[Entry]) {
        let key = |index: usize| entries.get(index).map(|entry| entry.key.clone()).unwrap_or_default();
        self.keys = (key(self.selected), key(self.top.0));
    }

    /// Finds its places again after the entries have changed.
    pub fn reconcile(&mut self, entries: &[Entry]) {
        let last = entries.len().saturating_sub(1);
        let place = |key, was_at: usize| self.shown(entries, find(entries, key, was_at).unwrap_or(was_at.min(last)));
        (self.selected, self.top.0) = (place(&self.keys.0, self.selected), place(&self.keys.1, self.top.0));
    }

    /// The row that stands for an entry: itself, or the folded Activity that it is in.
    fn shown(&self, entries: &[Entry], index: usize) -> usize {
        let activity = index - entries.get(index).and_then(Entry::tool).map_or(0, |tool| tool.ordinal);
        if activity == index || self.open.contains(&entries[activity].key) { index } else { activity }
    }

    fn after(&self, entries: &[Entry], index: usize) -> Option<usize> {
        let entry = entries.get(index)?;
        Some(index + 1 + if self.open.contains(&entry.key) { 0 } else { entry.calls() })
            .filter(|it| *it < entries.len())
    }

    fn before(&self, entries: &[Entry], index: usize) -> Option<usize> {
        Some(self.shown(entries, index.checked_sub(1)?))
    }

    pub fn lines(&mut self, entries: &[Entry], index: usize) -> Rc<Lines> {
        let Some(entry) = entries.get(index) else { return Rc::default() };
        if let Some((_, lines)) = self.laid_out.get(&entry.key).filter(|(revision, _)| *revision == entry.revision) {
            return lines.clone();
        }
        if self.laid_out.len() > CACHED_ROWS {
            self.laid_out.clear();
        }
        let lines = Rc::new(blocks::row(&Row::of(entries, index), self.open.contains(&entry.key), self.width));
        self.laid_out.insert(entry.key.clone(), (entry.revision, lines.clone()));
        lines
    }

    /// The place so many lines further up, or the first.
    fn up(&mut self, entries: &[Entry], (mut index, mut line): Place, lines: usize) -> Place {
        while let Some(before) = self.before(entries, index).filter(|_| line < lines) {
            (index, line) = (before, line + self.lines(entries, before).len());
        }
        (index, line.saturating_sub(lines))
    }

    /// The last row, and the top that puts its last line at the bottom.
    fn end(&mut self, entries: &[Entry]) -> (usize, Place) {
        let last = self.before(entries, entries.len()).unwrap_or(0);
        let end = (last, self.lines(entries, last).len());
        (last, self.up(entries, end, self.height))
    }

    /// What is on the screen, from the top.
    pub fn visible(&mut self, entries: &[Entry]) -> Vec<(Place, Line<'static>)> {
        if !self.detached {
            (self.selected, self.top) = self.end(entries);
        }
        let (mut screen, mut next) = (Vec::new(), Some(self.top.0));
        while let Some(index) = next.filter(|_| screen.len() < self.height) {
            let lines = self.lines(entries, index);
            let first = if index == self.top.0 { self.top.1.min(lines.len().saturating_sub(1)) } else { 0 };
            let shown = lines.iter().enumerate().skip(first).take(self.height - screen.len());
            screen.extend(shown.map(|(number, line)| ((index, number), line.clone())));
            next = self.after(entries, index);
        }
        screen
    }

    fn last_visible(&mut self, entries: &[Entry]) -> Place {
        self.visible(entries).last().map_or(self.top, |(place, _)| *place)
    }

    pub fn follow(&mut self) {
        self.detached = false;
    }

    /// The selection stays on the screen. Scrolling past the end follows again.
    pub fn scroll(&mut self, entries: &[Entry], lines: isize) {
        if lines < 0 {
            self.top = self.up(entries, self.top, lines.unsigned_abs());
        } else {
            self.top.1 += lines.unsigned_abs();
            while let Some(next) = self.after(entries, self.top.0) {
                let Some(rest) = self.top.1.checked_sub(self.lines(entries, self.top.0).len()) else { break };
                self.top = (next, rest);
            }
        }
        self.detached = lines < 0 || self.end(entries).1 > self.top;
        let last = self.last_visible(entries).0;
        self.selected = self.selected.clamp(self.top.0, last);
    }

    /// Selects the next row, unless more of this one is below the screen.
    pub fn step_down(&mut self, entries: &[Entry]) {
        let end = (self.selected, self.lines(entries, self.selected).len().saturating_sub(1));
        match self.after(entries, self.selected) {
            _ if self.last_visible(entries) < end => self.scroll(entries, 3),
            None => self.follow(),
            Some(next) => {
                let start = self.lines(entries, next).len().min(self.height / 2).saturating_sub(1);
                self.select(entries, (next, start));
            }
        }
    }

    pub fn step_up(&mut self, entries: &[Entry]) {
        match self.before(entries, self.selected) {
            Some(before) if self.top <= (self.selected, 0) => {
                let end = self.lines(entries, before).len().saturating_sub(self.height / 2);
                self.select(entries, (before, end));
            }
            _ => self.scroll(entries, -3),
        }
    }

    /// Selects a row, and scrolls as little as will show this line of it.
    pub fn select(&mut self, entries: &[Entry], place: Place) {
        (self.selected, self.detached) = (place.0, true);
        self.top = self.up(entries, place, self.height.saturating_sub(1)).max(self.top).min(place);
    }

    /// Selects a row, and shows this line of it near the top.
    pub fn jump(&mut self, entries: &[Entry], place: Place) {
        (self.selected, self.detached) = (place.0, true);
        self.top = self.up(entries, place, self.height / 5).min(self.end(entries).1);
    }

    fn set_open(&mut self, entry: &Entry, open: bool) {
        self.laid_out.remove(&entry.key);
        let _ = if open { self.open.insert(entry.key.clone()) } else { self.open.remove(&entry.key) };
    }

    pub fn is_open(&self, entry: &Entry) -> bool {
        self.open.contains(&entry.key)
    }

    /// Folds or unfolds the selected row, and brings what that shows onto the screen.
    pub fn fold(&mut self, entries: &[Entry], open: bool) {
        let (index, entry) = (self.selected, &entries[self.selected]);
        self.set_open(entry, open);
        let last = index + if open { entry.calls() } else { 0 };
        let end = self.lines(entries, last).len() - 1;
        self.select(entries, (last, end));
        self.select(entries, (index, 0));
    }

    /// Unfolds an entry and its Activity.
    pub fn reveal(&mut self, entries: &[Entry], index: usize) {
        self.set_open(&entries[self.shown(entries, index)], true);
        self.set_open(&entries[index], true);
    }
}
