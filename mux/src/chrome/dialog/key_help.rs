//! The key bindings in columns: as a dialog, or as a panel that takes no keys.

use ratatui::layout::Rect;
use tau_panes::Size;
use tau_panes::input::{Key, MouseEvent};
use tau_themes::Theme;

use super::frame::Frame;
use super::scroll::Scroll;
use super::stroke::{Pointer, Stroke};
use super::{Dialog, Drawn, Outcome};
use crate::chrome::canvas::{Canvas, count, rows, skip};
use crate::chrome::label::KeyHint;
use crate::chrome::style::Tone;
use crate::chrome::text;

/// Between a key and its label.
const KEY_GAP: u16 = 2;
const COLUMN_GAP: u16 = 3;
/// Two columns of this width fit in 80 cells; a longer label is cut for the sake of the second.
const SQUEEZED_COLUMN_COLS: u16 = 34;
/// More would be too wide to scan.
const DIALOG_COLUMNS: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyGroup {
    pub title: String,
    pub keys: Vec<KeyHint>,
}

#[derive(Clone, Debug)]
pub struct KeyHelp {
    title: String,
    groups: Vec<KeyGroup>,
    scroll: Scroll,
}

#[derive(Clone, Copy)]
enum Line<'a> {
    Blank,
    Heading(&'a str),
    Key(&'a KeyHint),
}

impl KeyHelp {
    pub fn new(title: impl Into<String>, groups: Vec<KeyGroup>) -> Self {
        Self { title: title.into(), groups, scroll: Scroll::default() }
    }

    /// The keys without headings, along the bottom of the pane area and in at most half of it. The last keys are
    /// left out, and counted, if they do not fit.
    pub fn render_panel(&self, theme: &Theme, panes: Rect) -> Drawn {
        let lines: Vec<Line> = self.keys().map(Line::Key).collect();
        let room = Frame::filling(panes).body.width;
        let (column_count, width) = self.columns_within(room, lines.len());
        let height = count(lines.len().div_ceil(column_count) + 2).min((panes.height / 2).max(3)).min(panes.height);
        let frame = Frame::filling(Rect { y: panes.bottom() - height, height, ..panes });

        let columns: Vec<&[Line]> = lines.chunks(frame.body.height.max(1).into()).take(column_count).collect();
        let hidden = lines.len() - columns.iter().map(|column| column.len()).sum::<usize>();
        let note = if hidden == 0 { String::new() } else { format!("{hidden} more") };
        let mut canvas = frame.draw(theme, &self.title, &note, &[]);
        write_columns(&mut canvas, theme, frame.body, &columns, width, 0);
        Drawn::new(canvas, None)
    }

    fn keys(&self) -> impl Iterator<Item = &KeyHint> {
        self.groups.iter().flat_map(|group| &group.keys)
    }

    /// How many columns fit, from one to `most`, and their width.
    fn columns_within(&self, room: u16, most: usize) -> (usize, u16) {
        let keys = self.keys().map(|hint| text::width(&hint.key)).max().unwrap_or(0);
        let labels = self.keys().map(|hint| text::width(&hint.label)).max().unwrap_or(0);
        let natural = keys.saturating_add(KEY_GAP).saturating_add(labels);
        let room = room.saturating_add(COLUMN_GAP);
        let columns = (room / (natural.min(SQUEEZED_COLUMN_COLS) + COLUMN_GAP)).min(count(most)).max(1);
        (columns.into(), natural.min(room / columns - COLUMN_GAP))
    }

    /// Whole groups, in order, in the shortest columns that hold them all.
    fn balance(&self, column_count: usize) -> Vec<Vec<Line<'_>>> {
        let mut limit = self.keys().count() / column_count;
        loop {
            let mut columns: Vec<Vec<Line>> = Vec::new();
            for group in &self.groups {
                let lines = [Line::Heading(&group.title)].into_iter().chain(group.keys.iter().map(Line::Key));
                match columns.last_mut().filter(|column| column.len() + group.keys.len() + 2 <= limit) {
                    Some(column) => column.extend([Line::Blank].into_iter().chain(lines)),
                    None => columns.push(lines.collect()),
                }
            }
            if columns.len() <= column_count {
                return columns;
            }
            limit += 1;
        }
    }

    /// The frame, the columns and their width.
    fn place(&self, screen: Size) -> (Frame, Vec<Vec<Line<'_>>>, u16) {
        let (column_count, width) = self.columns_within(Frame::room(screen).cols, DIALOG_COLUMNS);
        let columns = self.balance(column_count);
        let cols = (count(columns.len()) * (width + COLUMN_GAP)).saturating_sub(COLUMN_GAP);
        let body = Size::new(cols.max(SQUEEZED_COLUMN_COLS), count(tallest(&columns) + 2));
        (Frame::centred(screen, body), columns, width)
    }
}

impl Dialog for KeyHelp {
    type Value = ();

    fn on_key(&mut self, key: &Key) -> Outcome<()> {
        match Stroke::of(key) {
            Stroke::Text('?') => Outcome::Cancelled,
            stroke => self.scroll.on_stroke(stroke),
        }
    }

    fn on_mouse(&mut self, event: &MouseEvent, screen: Size) -> Outcome<()> {
        let area = self.place(screen).0.area;
        self.scroll.on_pointer(Pointer::of(event), area)
    }

    fn render(&self, theme: &Theme, screen: Size) -> Drawn {
        let (frame, columns, width) = self.place(screen);
        let body = frame.padded_body(count(tallest(&columns)));
        let window = self.scroll.window(tallest(&columns), body.height);
        let mut canvas = frame.draw(theme, &self.title, "", self.scroll.hints());
        let columns: Vec<&[Line]> = columns.iter().map(Vec::as_slice).collect();
        write_columns(&mut canvas, theme, body, &columns, width, window.start);
        self.scroll.draw_bar(&mut canvas, theme, frame.edge_beside(body));
        Drawn::new(canvas, None)
    }
}

fn tallest(columns: &[Vec<Line>]) -> usize {
    columns.iter().map(Vec::len).max().unwrap_or(0)
}

fn write_columns(canvas: &mut Canvas, theme: &Theme, mut area: Rect, columns: &[&[Line]], width: u16, top: usize) {
    for column in columns {
        let column_area = skip(&mut area, width);
        skip(&mut area, COLUMN_GAP);
        let key_widths = column.iter().map(|line| if let Line::Key(hint) = line { text::width(&hint.key) } else { 0 });
        let key_width = key_widths.max().unwrap_or(0).min(width / 2);
        for (mut row, line) in rows(column_area).zip(column.iter().skip(top)) {
            match line {
                Line::Blank => {}
                Line::Heading(title) => canvas.write(&mut row, title, Tone::Plain.style(theme).bold()),
                Line::Key(hint) => {
                    canvas.write(&mut skip(&mut row, key_width), &hint.key, Tone::Accent.style(theme));
                    skip(&mut row, KEY_GAP);
                    canvas.write(&mut row, &hint.label, Tone::Muted.style(theme));
                }
            }
        }
    }
}
