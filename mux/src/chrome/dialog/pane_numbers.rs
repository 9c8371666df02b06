//! A big number over each pane; typing one chooses that pane.
//!
//! It draws in several places and knows its own, so it has a dialog's methods without being one box on a screen.

use ratatui::layout::Rect;
use tau_panes::input::{Key, MouseEvent};
use tau_protocol::SurfaceId;
use tau_themes::Theme;

use super::stroke::{Pointer, Stroke};
use super::{Drawn, Outcome};
use crate::chrome::borders::Borders;
use crate::chrome::canvas::{Canvas, count, inset};
use crate::chrome::style::{self, Tone};

/// Three by five dots: an octal digit for each row, from the top.
const FONT: [u16; 10] = [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717];
/// A dot is two cells wide, which makes it about square. A blank dot follows each digit.
const DIGIT_COLS: u16 = 8;
/// Five dots, padding and the outline.
const BOX_ROWS: u16 = 9;

#[derive(Clone, Debug, PartialEq, Eq)]
struct Numbered {
    surface: SurfaceId,
    number: String,
    area: Rect,
    focused: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PaneNumbers {
    panes: Vec<Numbered>,
    typed: String,
}

impl PaneNumbers {
    /// Uses the numbers of the title lines.
    pub fn new(borders: &Borders) -> Self {
        let panes = borders.titles.iter().map(|title| Numbered {
            surface: title.surface,
            number: title.number.to_string(),
            area: borders.arrangement.content(title.surface).unwrap_or_default(),
            focused: title.focused,
        });
        Self { panes: panes.collect(), typed: String::new() }
    }

    /// A number that starts another, as 1 starts 12, waits for a digit or Enter. Any other key cancels.
    pub fn on_key(&mut self, key: &Key) -> Outcome<SurfaceId> {
        match Stroke::of(key) {
            Stroke::Text(digit @ '0'..='9') => {
                self.typed.push(digit);
                if self.candidates().any(|pane| pane.number != self.typed) {
                    return Outcome::Open;
                }
            }
            Stroke::Enter => {}
            _ if key.is_modifier() => return Outcome::Open,
            _ => return Outcome::Cancelled,
        }
        self.choose(|pane| pane.number == self.typed)
    }

    pub fn on_mouse(&mut self, event: &MouseEvent) -> Outcome<SurfaceId> {
        let Pointer::Click(position) = Pointer::of(event) else { return Outcome::Open };
        self.choose(|pane| pane.area.contains(position))
    }

    pub fn render(&self, theme: &Theme) -> Vec<Drawn> {
        self.candidates().filter(|pane| !pane.area.is_empty()).map(|pane| Drawn::new(draw(pane, theme), None)).collect()
    }

    fn candidates(&self) -> impl Iterator<Item = &Numbered> {
        self.panes.iter().filter(|pane| pane.number.starts_with(&self.typed))
    }

    fn choose(&self, is_chosen: impl Fn(&Numbered) -> bool) -> Outcome<SurfaceId> {
        self.panes.iter().rfind(|pane| is_chosen(pane)).map_or(Outcome::Cancelled, |pane| Outcome::Done(pane.surface))
    }
}

fn draw(pane: &Numbered, theme: &Theme) -> Canvas {
    let digits = count(pane.number.len());
    let width = digits * DIGIT_COLS + 6;
    if pane.area.width < width || pane.area.height < BOX_ROWS {
        let area = centred(pane.area, digits + 2, 1);
        let mut canvas = Canvas::new(area, style::chip(theme));
        canvas.write(&mut inset(area, u16::from(area.width == digits + 2), 0), &pane.number, style::chip(theme));
        return canvas;
    }
    let area = centred(pane.area, width, BOX_ROWS);
    let (ink, outline) = if pane.focused { (Tone::Accent, Tone::Accent) } else { (Tone::Muted, Tone::Faint) };
    let mut canvas = Canvas::new(area, style::panel(theme));
    canvas.outline(area, outline.style(theme));
    let dots = inset(area, 4, 2);
    for (place, digit) in (0..).zip(pane.number.bytes()) {
        for dot in (0..15).filter(|dot| FONT[usize::from(digit - b'0')] & (0o40000 >> dot) != 0) {
            let cells = Rect::new(dots.x + place * DIGIT_COLS + dot % 3 * 2, dots.y + dot / 3, 2, 1);
            canvas.fill(cells, "█", ink.style(theme));
        }
    }
    canvas
}

fn centred(within: Rect, width: u16, height: u16) -> Rect {
    let (width, height) = (width.min(within.width), height.min(within.height));
    Rect::new(within.x + (within.width - width) / 2, within.y + (within.height - height) / 2, width, height)
}
