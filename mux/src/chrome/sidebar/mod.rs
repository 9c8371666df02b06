//! The sidebar: the wordmark, a card of rows for each workspace, and notifications at the foot.

mod blocks;
mod pill;
mod row;
#[cfg(test)]
mod tests;
mod value;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use tau_protocol::{NotificationId, SurfaceId, WorkspaceId};
use tau_themes::Theme;

use super::canvas::{CURRENT_MARKER, Canvas, count, inset, rows, skip, skip_right, skip_rows};
use super::label::{Badge, Mark};
use super::style::{self, Tone};
pub use blocks::{Detail, Rows, row_key};
pub use row::Row;
pub use value::Clock;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sidebar {
    /// Beside the wordmark, such as the name of the server.
    pub note: String,
    pub cards: Vec<Card>,
    /// Stays in view below the cards.
    pub footer: Vec<Row>,
    /// What the keys act on, while they go to the sidebar.
    pub cursor: Option<Target>,
    /// It shows a time that counts, so it must be made again each second.
    pub is_counting: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Card {
    pub workspace: WorkspaceId,
    pub current: bool,
    /// The first is the heading.
    pub rows: Vec<Row>,
}

/// What a click or the cursor selects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Workspace(WorkspaceId),
    Surface(SurfaceId),
    Port(WorkspaceId, u16),
    /// With its pane and its key.
    Pill(WorkspaceId, Option<SurfaceId>, String),
    Progress(WorkspaceId),
    /// With its agent.
    Plan(WorkspaceId, Option<String>),
    Widget(String),
    /// The widget's id, and the [`row_key`].
    WidgetRow(String, String),
    /// The widget's id, and the action's.
    WidgetAction(String, String),
    Log(WorkspaceId),
    Notification(NotificationId),
    Notifications,
}

impl Card {
    /// A card with only its heading.
    pub fn new(workspace: WorkspaceId, number: usize, name: &str, current: bool, mark: Mark) -> Self {
        let heading = Row {
            glyph: Some(Badge::new(number.to_string(), if current { Tone::Accent } else { Tone::Muted })),
            text: name.to_owned(),
            bold: current,
            right: mark.badge(),
            target: Some(Target::Workspace(workspace)),
            ..Row::default()
        };
        Self { workspace, current, rows: vec![heading] }
    }
}

impl Sidebar {
    /// Every place that the cursor can be, from the top.
    pub fn targets(&self) -> Vec<&Target> {
        let rows = self.cards.iter().flat_map(|card| &card.rows).chain(&self.footer);
        let mut targets: Vec<_> = rows.filter_map(|row| row.target.as_ref()).collect();
        targets.dedup();
        targets
    }

    fn is_at_cursor(&self, row: &Row) -> bool {
        self.cursor.is_some() && row.target == self.cursor
    }

    /// The card that must show, and the row of it that must.
    fn anchor(&self) -> (usize, usize) {
        let mut cards = self.cards.iter().enumerate();
        let at_cursor =
            cards.find_map(|(index, card)| Some((index, card.rows.iter().position(|row| self.is_at_cursor(row))?)));
        at_cursor.unwrap_or_else(|| (self.cards.iter().position(|card| card.current).unwrap_or(0), 0))
    }
}

/// Where everything goes, for drawing and for clicks alike.
struct Placement<'a> {
    wordmark: Rect,
    /// Each with its rows from the first that shows. The last card may be cut short.
    cards: Vec<(Rect, &'a Card, &'a [Row])>,
    /// A line above the cards and one below, each with the cards that are out of view there.
    overflow: [(Rect, &'a [Card]); 2],
    footer: (Rect, &'a [Row]),
}

/// The rows to draw in `room` lines so that the one at `index` shows, with a few after it.
fn scrolled(rows: &[Row], index: usize, room: u16) -> &[Row] {
    let room = usize::from(room);
    &rows[(index + 1 + room / 3).min(rows.len()).saturating_sub(room)..]
}

fn place(view: &Sidebar, mut area: Rect) -> Placement<'_> {
    skip_right(&mut area, 1);
    let wordmark = skip_rows(&mut area, 1);
    let above = skip_rows(&mut area, 1);
    let footer_height = count(view.footer.len()).min(area.height / 3);
    let room = area.height.saturating_sub(1 + footer_height);
    let mut list = skip_rows(&mut area, room);
    let below = skip_rows(&mut area, 1);
    let in_footer = view.footer.iter().position(|row| view.is_at_cursor(row)).unwrap_or(0);

    // Start at the earliest card from which the anchor still shows whole.
    let (anchor, anchor_row) = view.anchor();
    let mut height = 0;
    let fitting = view.cards.iter().take(anchor + 1).rev().take_while(|card| {
        height += card.rows.len() + 1;
        height - 1 <= usize::from(room)
    });
    let (before, rest) = view.cards.split_at(anchor + 1 - fitting.count().max(1));

    let cards: Vec<_> = (rest.iter().zip(before.len()..))
        .map_while(|(card, index)| {
            let shown = if index == anchor { scrolled(&card.rows, anchor_row, room) } else { &card.rows };
            let placed = (list.height > 0).then(|| skip_rows(&mut list, count(shown.len())))?;
            skip_rows(&mut list, 1);
            Some((placed, card, shown))
        })
        .collect();
    let footer = (area, scrolled(&view.footer, in_footer, footer_height));
    Placement { wordmark, overflow: [(above, before), (below, &rest[cards.len()..])], cards, footer }
}

pub fn render(view: &Sidebar, theme: &Theme, area: Rect) -> Buffer {
    let mut canvas = Canvas::new(area, style::ground(theme));
    let placement = place(view, area);

    // The last column is an edge, and a margin for the panes, down to the bar.
    let edge = Rect { height: area.height.saturating_sub(1), ..skip_right(&mut { area }, 1) };
    let edge_paint = if view.cursor.is_some() { theme.accent } else { theme.border };
    canvas.fill(edge, "▏", Style::reset().patch(style::foreground(edge_paint)));

    let mut row = text_area(placement.wordmark);
    canvas.write(&mut row, "τ ", Tone::Accent.style(theme).bold());
    canvas.write(&mut row, "tau", Tone::Plain.style(theme).bold());
    skip(&mut row, 1);
    canvas.write_right(&mut row, &view.note, Tone::Faint.style(theme));

    let cards = placement.cards.iter().map(|&(area, card, shown)| (area, shown, card.current));
    for (block, shown, is_current) in cards.chain([(placement.footer.0, placement.footer.1, false)]) {
        for (line, row) in rows(block).zip(shown) {
            // While there is a cursor, the selection's colour is for it alone.
            let is_selected = if view.cursor.is_some() { view.is_at_cursor(row) } else { is_current };
            if is_selected {
                canvas.fill(line, " ", style::background(theme.selection));
            }
            if view.is_at_cursor(row) {
                canvas.fill(skip(&mut { line }, 1), "›", Tone::Accent.style(theme).bold());
            } else if is_current {
                canvas.fill(skip(&mut { line }, 1), CURRENT_MARKER, Tone::Accent.style(theme));
            }
            row.write(&mut canvas, text_area(line), is_selected, theme);
        }
    }
    let cut = placement.cards.last().map_or(0, |(area, _, shown)| shown.len() - usize::from(area.height));
    for (((line, hidden), arrow), cut) in placement.overflow.into_iter().zip(["↑", "↓"]).zip([0, cut]) {
        if !hidden.is_empty() || cut > 0 {
            overflow_row(arrow, hidden).write(&mut canvas, text_area(line), false, theme);
        }
    }
    canvas.finish()
}

/// A click on an overflow line selects the nearest workspace that is out of view.
pub fn hit(view: &Sidebar, area: Rect, position: Position) -> Option<Target> {
    let Placement { cards, overflow: [(above, before), (below, after)], footer, .. } = place(view, area);
    let target_in = |area: Rect, shown: &[Row]| shown.get(usize::from(position.y - area.y))?.target.clone();
    if let Some(&(card_area, card, shown)) = cards.iter().find(|(card_area, ..)| card_area.contains(position)) {
        return target_in(card_area, shown).or(Some(Target::Workspace(card.workspace)));
    }
    if footer.0.contains(position) {
        return target_in(footer.0, footer.1);
    }
    let nearest = before.last().filter(|_| above.contains(position));
    nearest.or(after.first().filter(|_| below.contains(position))).map(|card| Target::Workspace(card.workspace))
}

/// Leaves room for the current marker.
fn text_area(mut area: Rect) -> Rect {
    skip(&mut area, 1);
    inset(area, 1, 0)
}

/// The columns that rows have in a sidebar of this width.
pub fn text_width(width: u16) -> u16 {
    text_area(Rect::new(0, 0, width.saturating_sub(1), 1)).width
}

/// Carries the most urgent mark of the hidden cards, so that scrolling hides nobody who needs attention.
fn overflow_row(arrow: &str, hidden: &[Card]) -> Row {
    let marks = hidden.iter().filter_map(|card| card.rows.first()?.right.as_ref());
    Row {
        text: if hidden.is_empty() { arrow.to_owned() } else { format!("{arrow} {} more", hidden.len()) },
        tone: Tone::Faint,
        right: marks.max_by_key(|mark| (mark.tone == Tone::Error, mark.tone == Tone::Warn)).cloned(),
        ..Row::default()
    }
}
