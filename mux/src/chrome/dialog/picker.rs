//! Chooses one item from a list that narrows as the user types.

use std::cmp::Reverse;

use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;
use ratatui::layout::Rect;
use tau_panes::Size;
use tau_panes::input::{Key, MouseEvent};
use tau_themes::Theme;

use super::editor::Editor;
use super::frame::Frame;
use super::scroll::Scroll;
use super::stroke::{Pointer, Stroke};
use super::{Dialog, Drawn, Outcome};
use crate::chrome::canvas::{CURRENT_MARKER, Canvas, count, rows, skip, skip_right, skip_rows};
use crate::chrome::style::{self, Tone};
use crate::chrome::text;

const BODY_COLS: u16 = 64;
/// Wide enough to read a pane's lines.
const PREVIEW_BODY_COLS: u16 = 100;
/// A longer list is quicker to filter than to read.
const LIST_ROWS: u16 = 14;
const PREVIEW_ROWS: u16 = 12;
/// The list keeps this many rows before the preview gets any.
const LIST_ROWS_BEFORE_PREVIEW: u16 = 8;
/// The matcher's cost is the query's length times the item's, and nobody searches with more.
const QUERY_BYTES: usize = 128;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item<T> {
    pub label: String,
    /// Dim, after the label. It is searched too.
    pub detail: String,
    /// The key that does the same, at the right.
    pub key: String,
    pub value: T,
}

impl<T> Item<T> {
    pub fn new(label: impl Into<String>, value: T) -> Self {
        Self { label: label.into(), detail: String::new(), key: String::new(), value }
    }

    pub fn with_detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    pub fn with_key(self, key: impl Into<String>) -> Self {
        Self { key: key.into(), ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Picker<T> {
    title: String,
    items: Vec<Item<T>>,
    label_width: u16,
    editor: Editor,
    /// Indices into `items`, the best first.
    matches: Vec<usize>,
    /// An index into `matches`.
    selected: usize,
    scroll: Scroll,
    preview: Option<Vec<String>>,
    /// Its owner supplies the items that go with the query.
    is_fed: bool,
}

struct Placement {
    frame: Frame,
    query: Rect,
    list: Rect,
    preview: Rect,
    rules: [Rect; 2],
}

impl<T> Picker<T> {
    pub fn new(title: impl Into<String>, items: Vec<Item<T>>) -> Self {
        Self {
            title: title.into(),
            label_width: items.iter().map(|item| text::width(&item.label)).max().unwrap_or(0),
            matches: (0..items.len()).collect(),
            items,
            editor: Editor::default(),
            selected: 0,
            scroll: Scroll::default(),
            preview: None,
            is_fed: false,
        }
    }

    /// A picker that filters nothing: its owner reads the [`query`](Self::query) and sets the items.
    pub fn fed(title: impl Into<String>) -> Self {
        Self { is_fed: true, preview: Some(Vec::new()), ..Self::new(title, Vec::new()) }
    }

    pub fn query(&self) -> &str {
        self.editor.text()
    }

    pub fn set_items(&mut self, items: Vec<Item<T>>) {
        Self { items: self.items, label_width: self.label_width, matches: self.matches, selected: self.selected, .. } =
            Self::new("", items);
    }

    /// Selects the item that was given at that index, if it is listed.
    pub fn select(&mut self, index: usize) {
        self.selected = self.matches.iter().position(|&item| item == index).unwrap_or(self.selected);
    }

    pub fn selected(&self) -> Option<&T> {
        self.matches.get(self.selected).map(|&index| &self.items[index].value)
    }

    /// Lines about the selected item, shown below the list. Where they do not all fit, the last ones show.
    pub fn set_preview(&mut self, lines: Vec<String>) {
        self.preview = Some(lines);
    }

    fn edit(&mut self, edit: impl FnOnce(&mut Editor)) {
        let before = self.editor.text().to_owned();
        edit(&mut self.editor);
        if self.editor.text() != before && !self.is_fed {
            self.filter();
        }
    }

    /// Every word must match. Items that match by their label alone come first.
    fn filter(&mut self) {
        let query = self.editor.text();
        let words: Vec<_> = query[..query.floor_char_boundary(QUERY_BYTES)].split_whitespace().collect();
        self.selected = 0;
        if words.is_empty() {
            self.matches = (0..self.items.len()).collect();
            return;
        }
        let matcher = SkimMatcherV2::default().ignore_case();
        let score = |text: &str| words.iter().map(|word| matcher.fuzzy_match(text, word)).sum::<Option<i64>>();
        // A match in the label alone comes before any that needs the detail.
        let rank = |item: &Item<T>| {
            let in_label = score(&item.label).map(|score| (true, score));
            in_label.or_else(|| Some((false, score(&format!("{} {}", item.label, item.detail))?)))
        };
        let mut ranked: Vec<_> =
            self.items.iter().zip(0..).filter_map(|(item, index)| Some((Reverse(rank(item)?), index))).collect();
        ranked.sort_unstable();
        self.matches = ranked.into_iter().map(|(_, index)| index).collect();
    }

    fn step(&mut self, rows: isize) {
        self.selected = self.selected.saturating_add_signed(rows).min(self.matches.len().saturating_sub(1));
    }

    /// The size does not depend on the query, so the box stays still while the user types.
    fn place(&self, screen: Size) -> Placement {
        let list_rows = if self.is_fed { LIST_ROWS } else { count(self.items.len()).clamp(1, LIST_ROWS) };
        let (cols, preview_rows) = match self.preview {
            Some(_) => (PREVIEW_BODY_COLS, PREVIEW_ROWS + 1),
            None => (BODY_COLS, 0),
        };
        let frame = Frame::centred(screen, Size::new(cols, 2 + list_rows + preview_rows));
        let mut body = frame.body;
        let query = skip_rows(&mut body, 1);
        let upper_rule = skip_rows(&mut body, u16::from(frame.body.height > 3));
        let spare = body.height.saturating_sub(list_rows.min(LIST_ROWS_BEFORE_PREVIEW)).min(preview_rows);
        // A preview takes its rule and at least one row, or nothing.
        let list_rows = body.height - if spare > 1 { spare } else { 0 };
        let list = skip_rows(&mut body, list_rows);
        let lower_rule = skip_rows(&mut body, 1);
        Placement { frame, query, list, preview: body, rules: [upper_rule, lower_rule] }
    }

    fn write_item(&self, canvas: &mut Canvas, theme: &Theme, mut row: Rect, item: &Item<T>, is_selected: bool) {
        let mut label_style = Tone::Plain.style(theme);
        if is_selected {
            canvas.fill(row, " ", style::background(theme.selection));
            canvas.write(&mut { row }, CURRENT_MARKER, Tone::Accent.style(theme));
            label_style = label_style.bold();
        }
        let indent = if row.width > self.label_width.min(16) { 2 } else { 1 };
        skip(&mut row, indent);
        if !item.key.is_empty() && text::width(&item.key) < row.width / 3 {
            skip_right(&mut row, 1);
            canvas.write_right(&mut row, &item.key, Tone::Muted.style(theme));
            skip_right(&mut row, 2);
        }
        // Details line up in a column, which only a long label pushes aside.
        let column = row.x + self.label_width.min(BODY_COLS / 2).min(row.width);
        canvas.write(&mut row, &item.label, label_style);
        let gap = column.saturating_sub(row.x) + 2;
        skip(&mut row, gap);
        if row.width > 3 {
            canvas.write(&mut row, &item.detail, Tone::Muted.style(theme));
        }
    }
}

impl<T: Clone> Picker<T> {
    fn choice(&self) -> Outcome<T> {
        self.selected().cloned().map_or(Outcome::Open, Outcome::Done)
    }
}

impl<T: Clone> Dialog for Picker<T> {
    type Value = T;

    fn on_key(&mut self, key: &Key) -> Outcome<T> {
        let listed = self.matches.len().max(1);
        match Stroke::of(key) {
            Stroke::Cancel => return Outcome::Cancelled,
            Stroke::Enter => return self.choice(),
            Stroke::Up | Stroke::BackTab | Stroke::Ctrl('p') => self.selected = (self.selected + listed - 1) % listed,
            Stroke::Down | Stroke::Tab | Stroke::Ctrl('n') => self.selected = (self.selected + 1) % listed,
            Stroke::PageUp => self.step(-self.scroll.page()),
            Stroke::PageDown => self.step(self.scroll.page()),
            stroke => self.edit(|editor| editor.on_stroke(stroke)),
        }
        Outcome::Open
    }

    fn on_paste(&mut self, text: &str) {
        self.edit(|editor| editor.paste(text));
    }

    fn on_mouse(&mut self, event: &MouseEvent, screen: Size) -> Outcome<T> {
        let Placement { frame, list, .. } = self.place(screen);
        match Pointer::of(event) {
            Pointer::Wheel(notches) => self.step(notches),
            Pointer::Click(position) if !frame.area.contains(position) => return Outcome::Cancelled,
            Pointer::Click(position) if list.contains(position) => {
                let mut window = self.scroll.window_showing(self.selected, self.matches.len(), list.height);
                if let Some(clicked) = window.nth(usize::from(position.y - list.y)) {
                    self.selected = clicked;
                    return self.choice();
                }
            }
            Pointer::Click(_) | Pointer::Other => {}
        }
        Outcome::Open
    }

    fn render(&self, theme: &Theme, screen: Size) -> Drawn {
        let Placement { frame, query, list, preview, rules } = self.place(screen);
        let note = self.editor.complaint().unwrap_or_else(|| format!("{}/{}", self.matches.len(), self.items.len()));
        let mut canvas =
            frame.draw(theme, &self.title, &note, &[("Enter", "choose"), ("↑↓", "move"), ("Esc", "cancel")]);
        let cursor =
            self.editor.draw(&mut canvas, theme, query, if self.is_fed { "Type to search" } else { "Type to filter" });
        for rule in rules {
            frame.rule(&mut canvas, theme, rule);
        }

        let window = self.scroll.window_showing(self.selected, self.matches.len(), list.height);
        for (row, index) in rows(list).zip(window) {
            self.write_item(&mut canvas, theme, row, &self.items[self.matches[index]], index == self.selected);
        }
        self.scroll.draw_bar(&mut canvas, theme, frame.edge_beside(list));

        if self.matches.is_empty() {
            canvas.write(&mut skip_rows(&mut { list }, 1), "  Nothing matches", Tone::Muted.style(theme));
        } else if let Some(lines) = &self.preview {
            for (mut row, line) in rows(preview).zip(&lines[lines.len().saturating_sub(preview.height.into())..]) {
                canvas.write(&mut row, line, Tone::Muted.style(theme));
            }
        }
        Drawn::new(canvas, cursor)
    }
}
