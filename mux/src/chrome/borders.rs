//! Title lines, separators and the frames of floating panes, all on the terminal's own background.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Style};
use tau_protocol::SurfaceId;
use tau_themes::Theme;

use super::canvas::{Canvas, inset, rows, skip, skip_right};
use super::label::Badge;
use super::style::{self, Tone};
use super::text;
use crate::layout::Arrangement;

/// The cells of its title that a pane keeps before badges get any.
const TITLE_MINIMUM: u16 = 6;
/// Line that stays between the title and the note, so that they read as two things.
const NOTE_GAP: u16 = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PaneTitle {
    pub surface: SurfaceId,
    pub number: usize,
    pub title: String,
    /// Dim and at the right, such as `surface:7`. It is the first thing to go when room is short.
    pub note: String,
    pub badges: Vec<Badge>,
    pub focused: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Borders {
    pub arrangement: Arrangement,
    pub titles: Vec<PaneTitle>,
}

/// The line that reaches a junction from one side.
#[derive(Clone, Copy)]
enum Arm {
    None,
    Light,
    Heavy,
}

impl Borders {
    pub fn title_of(&self, surface: SurfaceId) -> Option<&PaneTitle> {
        self.titles.iter().find(|title| title.surface == surface)
    }

    /// A lone pane has nothing to stand out from, so its line stays quiet.
    fn is_heavy(&self, surface: SurfaceId) -> bool {
        self.arrangement.contents().count() > 1 && self.title_of(surface).is_some_and(|title| title.focused)
    }

    fn arm_at(&self, position: Position) -> Arm {
        match self.arrangement.tiles.iter().find(|tile| tile.title.contains(position)) {
            Some(tile) if self.is_heavy(tile.surface) => Arm::Heavy,
            Some(_) => Arm::Light,
            None => Arm::None,
        }
    }
}

/// One buffer for each title line and each separator.
pub fn render(view: &Borders, theme: &Theme) -> Vec<(Rect, Buffer)> {
    let lines = view.arrangement.tiles.iter().filter(|tile| !tile.title.is_empty());
    let lines = lines.map(|tile| (tile.title, title_line(view, tile.surface, tile.title, theme)));
    lines.chain(view.arrangement.separators.iter().map(|&area| (area, separator(view, area, theme)))).collect()
}

/// The pane whose title line is under the pointer.
pub fn hit(view: &Borders, position: Position) -> Option<SurfaceId> {
    view.arrangement.tiles.iter().find(|tile| tile.title.contains(position)).map(|tile| tile.surface)
}

/// The four edges of a floating pane's frame, which runs along the inside of `area`.
pub fn frame(title: &PaneTitle, theme: &Theme, area: Rect) -> Vec<(Rect, Buffer)> {
    if area.width < 2 || area.height < 2 {
        return Vec::new();
    }
    let (top, sides) = (Rect { height: 1, ..area }, Rect { width: 1, ..inset(area, 0, 1) });
    let edges = [top, Rect { y: area.bottom() - 1, ..top }, sides, Rect { x: area.right() - 1, ..sides }];
    let tone = if title.focused { Tone::Accent } else { Tone::Faint };
    let draw = |edge: Rect| {
        let mut canvas = Canvas::new(edge, Style::new());
        canvas.outline(area, tone.style(theme));
        if edge == top {
            write_title(&mut canvas, inset(top, 1, 0), title, theme);
        }
        (edge, canvas.finish())
    };
    edges.into_iter().filter(|edge| !edge.is_empty()).map(draw).collect()
}

fn title_line(view: &Borders, surface: SurfaceId, area: Rect, theme: &Theme) -> Buffer {
    let (line, junction, style) = if view.is_heavy(surface) {
        ("━", "┷", Tone::Accent.style(theme))
    } else {
        ("─", "┴", style::foreground(theme.border))
    };
    let mut canvas = Canvas::new(area, Style::new());
    canvas.fill(area, line, style);
    for above in view.arrangement.separators.iter().filter(|separator| separator.bottom() == area.y) {
        canvas.put(above.x, area.y, junction, style);
    }
    if let Some(title) = view.title_of(surface) {
        write_title(&mut canvas, area, title, theme);
    }
    canvas.finish()
}

fn separator(view: &Borders, area: Rect, theme: &Theme) -> Buffer {
    // Indexed by the left arm, then the right.
    const OPEN_ABOVE: [[&str; 3]; 3] = [["│", "┌", "┍"], ["┐", "┬", "┮"], ["┑", "┭", "┯"]];
    const JOINED_ABOVE: [[&str; 3]; 3] = [["│", "├", "┝"], ["┤", "┼", "┾"], ["┥", "┽", "┿"]];

    let continues = view.arrangement.separators.iter().any(|above| above.x == area.x && above.bottom() == area.y);
    let mut canvas = Canvas::new(area, Style::new());
    for Rect { x, y, .. } in rows(area) {
        let [left, right] = [x.saturating_sub(1), area.right()].map(|x| view.arm_at(Position::new(x, y)) as usize);
        let glyphs = if y > area.y || continues { JOINED_ABOVE } else { OPEN_ABOVE };
        canvas.put(x, y, glyphs[left][right], style::foreground(theme.border));
    }
    canvas.finish()
}

fn write_title(canvas: &mut Canvas, line: Rect, title: &PaneTitle, theme: &Theme) {
    // The terminal's own text colour is the only one sure to be readable on its background.
    let (number_style, text_style) = if title.focused {
        (style::chip(theme), Style::new().fg(Color::Reset).bold())
    } else {
        (Tone::Muted.style(theme), Tone::Muted.style(theme))
    };
    let number = format!(" {} ", title.number);
    let mut row = inset(line, 1, 0);
    if row.width < text::width(&number) {
        canvas.write(&mut { line }, number.trim(), number_style);
        return;
    }
    canvas.write(&mut row, &number, number_style);

    let label = format!("{}{}", if title.focused { " " } else { "" }, title.title);
    let label_width = if title.title.is_empty() { 0 } else { text::width(&label).saturating_add(1) };
    let badges: Vec<String> = title.badges.iter().map(|badge| format!(" {} ", badge.text)).collect();
    let note = format!(" {} ", title.note);
    let wanted = badges.iter().chain([&note]).map(|part| usize::from(text::width(part))).sum::<usize>();
    if !title.note.is_empty() && wanted + usize::from(label_width) + usize::from(NOTE_GAP) <= row.width.into() {
        canvas.write_right(&mut row, &note, Tone::Faint.style(theme));
    }
    for (badge, text) in title.badges.iter().zip(&badges).rev() {
        if text::width(text) <= row.width.saturating_sub(label_width.min(TITLE_MINIMUM)) {
            canvas.write_right(&mut row, text, badge.tone.style(theme).bold());
        }
    }
    let mut label_area = skip(&mut row, label_width);
    let space = skip_right(&mut label_area, 1);
    canvas.fill(label_area.union(space), " ", text_style);
    canvas.write(&mut label_area, &label, text_style);
}
