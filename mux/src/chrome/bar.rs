//! The bottom row: tabs and a message at the left; hints, badges and the mode at the right.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use tau_protocol::WorkspaceId;
use tau_themes::Theme;

use super::canvas::{CURRENT_MARKER, Canvas, count, inset, skip, skip_right};
use super::label::{Badge, KeyHint, Mark, place_hints, write_hints};
use super::style::{self, Tone};
use super::text;

/// One long name must not push the other tabs out.
const TAB_NAME_MAXIMUM: u16 = 18;
const WORDMARK: &str = " τ ";
/// Holds an arrow, a count of two digits and a mark.
const OVERFLOW_WIDTH: u16 = 5;
/// The tabs keep this much before the standing hint gets any room.
const TABS_BEFORE_HINT: u16 = 40;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bar {
    /// Empty while the sidebar lists the workspaces.
    pub tabs: Vec<Tab>,
    pub mode: Option<Mode>,
    pub message: Option<Badge>,
    /// From the right edge inwards.
    pub badges: Vec<Badge>,
    /// Shown when there is no mode, such as `C-b ?` and `keys`.
    pub hint: Option<KeyHint>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tab {
    pub workspace: WorkspaceId,
    pub number: usize,
    pub name: String,
    pub current: bool,
    pub mark: Mark,
}

/// A state in which keys do not go to the pane.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mode {
    /// Such as `PREFIX`.
    pub name: String,
    /// The most useful first, since those that do not fit are left out.
    pub hints: Vec<KeyHint>,
}

/// What a click selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Workspace(WorkspaceId),
    /// An index into [`Bar::badges`].
    Badge(usize),
    Hint,
}

impl Tab {
    fn width(&self) -> u16 {
        let mark = if self.mark == Mark::None { 0 } else { 2 };
        count(self.number.to_string().len()) + text::width(&self.name).min(TAB_NAME_MAXIMUM) + mark + 3
    }
}

impl Bar {
    fn hints(&self) -> &[KeyHint] {
        self.mode.as_ref().map_or(self.hint.as_slice(), |mode| &mode.hints)
    }

    fn message_text(&self) -> Option<String> {
        self.message.as_ref().map(|message| match message.tone.glyph() {
            Some(glyph) => format!("{glyph} {}", message.text),
            None => message.text.clone(),
        })
    }
}

/// Where everything goes, for drawing and for clicks alike.
#[derive(Default)]
struct Placement<'a> {
    wordmark: Rect,
    tabs: Vec<(Rect, &'a Tab)>,
    /// Before the tabs and after them, each with the tabs that are out of view there.
    overflow: [(Rect, &'a [Tab]); 2],
    message: Rect,
    hints: Rect,
    badges: Vec<Rect>,
    mode: Rect,
}

/// Room goes first to the mode, then to badges, the message, the tabs and the hints.
fn place(view: &Bar, mut row: Rect) -> Placement<'_> {
    let padded = |text: &str| text::width(text).saturating_add(2);
    let mode = skip_right(&mut row, view.mode.as_ref().map_or(0, |mode| padded(&mode.name)));
    let mut placement = Placement { mode, ..Placement::default() };
    let all_tabs = view.tabs.iter().fold(text::width(WORDMARK), |sum, tab| sum.saturating_add(tab.width()));
    let for_tabs = all_tabs.min(row.width / 2);
    for (index, badge) in view.badges.iter().enumerate() {
        // The first is the most urgent. The others give way to the tabs.
        let (width, kept) = (padded(&badge.text), if index == 0 || view.tabs.is_empty() { 0 } else { for_tabs });
        placement.badges.push(if width.saturating_add(kept) <= row.width {
            skip_right(&mut row, width)
        } else {
            Rect::ZERO
        });
    }

    let message = view.message_text().map_or(0, |message| padded(&message));
    let kept_for_hint = match &view.hint {
        // Beside a badge, which names a key of its own, the hint gives way if that lets every tab show.
        _ if !view.badges.is_empty() && all_tabs <= row.width => 0,
        // The mode's chip takes the hint's place, so that pressing the prefix does not move the tabs.
        Some(hint) if row.width.saturating_add(mode.width) >= TABS_BEFORE_HINT.saturating_add(hint.width()) => {
            hint.width().saturating_sub(mode.width)
        }
        _ => 0,
    };
    let for_tabs = Rect { width: row.width.saturating_sub(message.max(kept_for_hint)), ..row };
    let used = place_tabs(&view.tabs, for_tabs, &mut placement);
    skip(&mut row, used);
    placement.message = inset(skip(&mut row, message), 1, 0);
    placement.hints = place_hints(row, view.hints()).1;
    placement
}

/// Returns the width that they take.
fn place_tabs<'a>(tabs: &'a [Tab], area: Rect, placement: &mut Placement<'a>) -> u16 {
    let current = tabs.iter().position(|tab| tab.current).unwrap_or(0);
    let Some(current_width) = tabs.get(current).map(Tab::width) else { return 0 };
    let width_of = |shown: Range<usize>| {
        let markers = u16::from(shown.start > 0) + u16::from(shown.end < tabs.len());
        tabs[shown]
            .iter()
            .fold(text::width(WORDMARK) + markers * OVERFLOW_WIDTH, |sum, tab| sum.saturating_add(tab.width()))
    };
    let fits = |shown: Range<usize>| width_of(shown) <= area.width;

    let mut row = area;
    if !fits(current..current + 1) && !fits(0..tabs.len()) {
        placement.tabs.push((skip(&mut row, current_width), &tabs[current]));
        return area.width - row.width;
    }
    // No tab is narrower than a cell, which bounds the search however many there are.
    let reach = usize::from(area.width);
    let start = (current.saturating_sub(reach)..current).find(|&start| fits(start..current + 1)).unwrap_or(current);
    let end = (current + 1..=tabs.len().min(current + reach)).rfind(|&end| fits(start..end)).unwrap_or(current + 1);
    let shown = if fits(0..tabs.len()) { 0..tabs.len() } else { start..end };

    let marker =
        |row: &mut Rect, hidden: &'a [Tab]| (skip(row, OVERFLOW_WIDTH * u16::from(!hidden.is_empty())), hidden);
    placement.wordmark = skip(&mut row, text::width(WORDMARK));
    placement.overflow[0] = marker(&mut row, &tabs[..shown.start]);
    placement.tabs.extend(tabs[shown.clone()].iter().map(|tab| (skip(&mut row, tab.width()), tab)));
    placement.overflow[1] = marker(&mut row, &tabs[shown.end..]);
    area.width - row.width
}

pub fn render(view: &Bar, theme: &Theme, area: Rect) -> Buffer {
    let mut canvas = Canvas::new(area, style::ground(theme));
    let mut placement = place(view, area);

    canvas.write(&mut placement.wordmark, WORDMARK, Tone::Accent.style(theme).bold());
    for (tab_area, tab) in placement.tabs {
        write_tab(&mut canvas, tab_area, tab, theme);
    }
    for (side, (mut row, hidden)) in placement.overflow.into_iter().enumerate() {
        let text = if side == 0 { format!("‹{}", hidden.len()) } else { format!(" {}›", hidden.len()) };
        canvas.write(&mut row, &text, Tone::Muted.style(theme));
        // A hidden workspace that needs attention still says so.
        if let Some(mark) = hidden.iter().map(|tab| tab.mark).max().and_then(Mark::badge) {
            canvas.write(&mut row, &mark.text, mark.tone.style(theme));
        }
    }
    if let Some((message, text)) = view.message.as_ref().zip(view.message_text()) {
        canvas.write(&mut placement.message, &text, message.tone.style(theme));
    }
    write_hints(&mut canvas, placement.hints, view.hints(), theme);
    for (badge, badge_area) in view.badges.iter().zip(placement.badges) {
        canvas.write(&mut inset(badge_area, 1, 0), &badge.text, badge.tone.style(theme).bold());
    }
    if let Some(mode) = &view.mode {
        canvas.write(&mut placement.mode, &format!(" {} ", mode.name), style::chip(theme));
    }
    canvas.finish()
}

/// Whether the message has too little room to show whole.
pub fn cuts_message(view: &Bar, area: Rect) -> bool {
    view.message_text().is_some_and(|message| text::width(&message) > place(view, area).message.width)
}

/// A click on an overflow marker selects the nearest workspace that is out of view.
pub fn hit(view: &Bar, area: Rect, position: Position) -> Option<Target> {
    let placement = place(view, area);
    let [(left, before), (right, after)] = placement.overflow;
    let nearest = [before.last().map(|tab| (left, tab)), after.first().map(|tab| (right, tab))];
    let tabs = placement.tabs.into_iter().chain(nearest.into_iter().flatten());
    (tabs.map(|(area, tab)| (area, Target::Workspace(tab.workspace))))
        .chain(placement.badges.into_iter().enumerate().map(|(index, area)| (area, Target::Badge(index))))
        .chain(view.mode.is_none().then_some((placement.hints, Target::Hint)))
        .find_map(|(area, target)| area.contains(position).then_some(target))
}

fn write_tab(canvas: &mut Canvas, area: Rect, tab: &Tab, theme: &Theme) {
    let (number_style, name_style) = if tab.current {
        canvas.fill(area, " ", style::background(theme.selection));
        canvas.fill(skip(&mut { area }, 1), CURRENT_MARKER, Tone::Accent.style(theme));
        (Tone::Accent.style(theme).bold(), Tone::Plain.style(theme).bold())
    } else {
        (Tone::Faint.style(theme), Tone::Muted.style(theme))
    };
    let mut row = inset(area, 1, 0);
    canvas.write(&mut row, &tab.number.to_string(), number_style);
    skip(&mut row, 1);
    if let Some(mark) = tab.mark.badge() {
        canvas.write_right(&mut row, &mark.text, mark.tone.style(theme));
        skip_right(&mut row, 1);
    }
    canvas.write(&mut row, &tab.name, name_style);
}
