//! The sidebar: the wordmark, then a card of rows for each workspace.

use std::path::Path;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use tau_protocol::{SurfaceId, WorkspaceId};
use tau_themes::Theme;

use super::canvas::{CURRENT_MARKER, Canvas, count, inset, rows, skip, skip_right, skip_rows};
use super::label::{Badge, Mark};
use super::style::{self, Tone};
use super::text;

/// Sets a card's rows under its name, past a one-digit number.
const DETAIL_INDENT: u16 = 2;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sidebar {
    /// Beside the wordmark, such as the name of the server.
    pub note: String,
    pub cards: Vec<Card>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Card {
    pub workspace: WorkspaceId,
    pub current: bool,
    /// The first is the heading.
    pub rows: Vec<Row>,
}

/// What a click selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Workspace(WorkspaceId),
    Surface(SurfaceId),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row {
    pub indent: u16,
    /// Before the text: a symbol or a number.
    pub glyph: Option<Badge>,
    pub text: String,
    pub tone: Tone,
    pub bold: bool,
    /// Cut the start of a text that is too long, and not its end.
    pub keep_end: bool,
    pub right: Option<Badge>,
    /// With none, a click selects the card's workspace.
    pub target: Option<Target>,
}

impl Card {
    /// A card with only its heading.
    pub fn new(workspace: WorkspaceId, number: usize, name: &str, current: bool, mark: Mark) -> Self {
        let glyph = Some(Badge::new(number.to_string(), if current { Tone::Accent } else { Tone::Muted }));
        let heading = Row { glyph, text: name.to_owned(), bold: current, right: mark.badge(), ..Row::default() };
        Self { workspace, current, rows: vec![heading] }
    }
}

impl Row {
    pub fn directory(path: &Path, home: Option<&Path>) -> Self {
        let text = text::shorten_home(path, home);
        Self { indent: DETAIL_INDENT, text, tone: Tone::Muted, keep_end: true, ..Self::default() }
    }

    /// `focused` is within the pane's own workspace.
    pub fn pane(surface: SurfaceId, title: &str, focused: bool) -> Self {
        Self {
            indent: DETAIL_INDENT,
            glyph: Some(if focused { Badge::new("▸", Tone::Muted) } else { Badge::new("·", Tone::Faint) }),
            text: title.to_owned(),
            tone: if focused { Tone::Plain } else { Tone::Muted },
            target: Some(Target::Surface(surface)),
            ..Self::default()
        }
    }
}

/// Where everything goes, for drawing and for clicks alike.
struct Placement<'a> {
    wordmark: Rect,
    /// The last one may be cut short.
    cards: Vec<(Rect, &'a Card)>,
    /// A line above the cards and one below, each with the cards that are out of view there.
    overflow: [(Rect, &'a [Card]); 2],
}

fn place(view: &Sidebar, mut area: Rect) -> Placement<'_> {
    skip_right(&mut area, 1);
    let wordmark = skip_rows(&mut area, 1);
    let above = skip_rows(&mut area, 1);
    let room = area.height.saturating_sub(1);
    let mut list = skip_rows(&mut area, room);

    // Start at the earliest card from which the current one still shows whole.
    let current = view.cards.iter().position(|card| card.current).unwrap_or(0);
    let mut height = 0;
    let fitting = view.cards.iter().take(current + 1).rev().take_while(|card| {
        height += card.rows.len() + 1;
        height - 1 <= usize::from(room)
    });
    let (before, rest) = view.cards.split_at(current + 1 - fitting.count().max(1));

    let cards: Vec<_> = (rest.iter())
        .map_while(|card| {
            let placed = (list.height > 0).then(|| skip_rows(&mut list, count(card.rows.len())))?;
            skip_rows(&mut list, 1);
            Some((placed, card))
        })
        .collect();
    Placement { wordmark, overflow: [(above, before), (area, &rest[cards.len()..])], cards }
}

pub fn render(view: &Sidebar, theme: &Theme, area: Rect) -> Buffer {
    let mut canvas = Canvas::new(area, style::ground(theme));
    let placement = place(view, area);

    // The last column is an edge, and a margin for the panes, down to the bar.
    let edge = Rect { height: area.height.saturating_sub(1), ..skip_right(&mut { area }, 1) };
    canvas.fill(edge, "▏", Style::reset().patch(style::foreground(theme.border)));

    let mut row = text_area(placement.wordmark);
    canvas.write(&mut row, "τ ", Tone::Accent.style(theme).bold());
    canvas.write(&mut row, "tau", Tone::Plain.style(theme).bold());
    skip(&mut row, 1);
    canvas.write_right(&mut row, &view.note, Tone::Faint.style(theme));

    for (card_area, card) in placement.cards {
        if card.current {
            canvas.fill(card_area, " ", style::background(theme.selection));
            canvas.fill(skip(&mut { card_area }, 1), CURRENT_MARKER, Tone::Accent.style(theme));
        }
        for (line, row) in rows(text_area(card_area)).zip(&card.rows) {
            write_row(&mut canvas, line, row, card.current, theme);
        }
    }
    for ((line, hidden), arrow) in placement.overflow.into_iter().zip(["↑", "↓"]) {
        if !hidden.is_empty() {
            write_row(&mut canvas, text_area(line), &overflow_row(arrow, hidden), false, theme);
        }
    }
    canvas.finish()
}

/// A click on an overflow line selects the nearest workspace that is out of view.
pub fn hit(view: &Sidebar, area: Rect, position: Position) -> Option<Target> {
    let Placement { cards, overflow: [(above, before), (below, after)], .. } = place(view, area);
    if let Some((card_area, card)) = cards.iter().find(|(card_area, _)| card_area.contains(position)) {
        let row = &card.rows[usize::from(position.y - card_area.y)];
        return Some(row.target.unwrap_or(Target::Workspace(card.workspace)));
    }
    let nearest = before.last().filter(|_| above.contains(position));
    nearest.or(after.first().filter(|_| below.contains(position))).map(|card| Target::Workspace(card.workspace))
}

/// Leaves room for the current marker.
fn text_area(mut area: Rect) -> Rect {
    skip(&mut area, 1);
    inset(area, 1, 0)
}

/// Carries the most urgent mark of the hidden cards, so that scrolling hides nobody who needs attention.
fn overflow_row(arrow: &str, hidden: &[Card]) -> Row {
    let marks = hidden.iter().filter_map(|card| card.rows.first()?.right.as_ref());
    Row {
        text: format!("{arrow} {} more", hidden.len()),
        tone: Tone::Faint,
        right: marks.max_by_key(|mark| (mark.tone == Tone::Error, mark.tone == Tone::Warn)).cloned(),
        ..Row::default()
    }
}

fn write_row(canvas: &mut Canvas, mut line: Rect, row: &Row, is_on_selection: bool, theme: &Theme) {
    let style = |tone: Tone| {
        // Faint text cannot be read on the selection's colour.
        let style = if is_on_selection && tone == Tone::Faint { Tone::Muted } else { tone }.style(theme);
        if row.bold { style.bold() } else { style }
    };
    skip(&mut line, row.indent);
    if let Some(glyph) = &row.glyph {
        canvas.write(&mut line, &glyph.text, style(glyph.tone));
        skip(&mut line, 1);
    }
    if let Some(right) = &row.right {
        // When both are long, each gets half.
        let room = line.width.saturating_sub(text::width(&row.text).saturating_add(1)).max(line.width / 2);
        canvas.write_right(&mut line, &text::truncate(&right.text, room), style(right.tone));
        skip_right(&mut line, 1);
    }
    let cut = if row.keep_end { text::truncate_start } else { text::truncate };
    let shown = cut(&row.text, line.width);
    canvas.write(&mut line, &shown, style(row.tone));
}
