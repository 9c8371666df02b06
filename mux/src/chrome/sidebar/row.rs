//! One line of the sidebar.

use std::path::Path;

use ratatui::layout::Rect;
use ratatui::style::Style;
use tau_protocol::SurfaceId;
use tau_themes::{Paint, Theme, contrast};

use super::Target;
use crate::chrome::canvas::{Canvas, count, skip, skip_right};
use crate::chrome::label::Badge;
use crate::chrome::style::{self, Tone};
use crate::chrome::text;

/// Sets a card's rows under its name, past a one-digit number.
pub(super) const INDENT: u16 = 2;
/// A meter keeps this much before the text gets any room.
const METER_MINIMUM: u16 = 6;
/// The least contrast at which a publisher's own colour is used, and not the theme's.
const LEGIBLE: f32 = 2.4;
const LEVELS: [&str; 8] = ["▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];
/// Parts of a whole differ in their glyphs too, for terminals with no colour.
pub(super) const PARTS: [(&str, Tone); 4] =
    [("█", Tone::Accent), ("▓", Tone::Info), ("▒", Tone::Ok), ("░", Tone::Warn)];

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
    /// Takes the room between the text and `right`.
    pub meter: Option<(Meter, Tone)>,
    pub right: Option<Badge>,
    /// The publisher's colour, for whatever is not muted.
    pub paint: Option<Paint>,
    /// With none, a click selects the card's workspace.
    pub target: Option<Target>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Meter {
    /// In thousandths.
    Fill(u16),
    /// From 0 to 7. The last ones show.
    Levels(Vec<u8>),
    /// Where each part ends, in thousandths.
    Parts(Vec<u16>),
}

impl Meter {
    pub fn fill(fraction: f64) -> Self {
        Self::Fill((fraction.clamp(0.0, 1.0) * 1000.0) as u16)
    }

    fn write(&self, canvas: &mut Canvas, mut line: Rect, ink: Style, track: Style, theme: &Theme) {
        let (start, width) = (line.x, u32::from(line.width));
        let cells = |thousandths: u16| (u32::from(thousandths) * width / 1000) as u16;
        match self {
            Self::Fill(thousandths) => {
                // Begun is never empty, and unfinished is never full.
                canvas.fill(skip(&mut line, cells(*thousandths).max(u16::from(*thousandths > 0))), "━", ink);
                canvas.fill(line, "─", track);
            }
            Self::Levels(levels) => {
                for &level in levels.iter().rev().take(line.width.into()) {
                    canvas.fill(skip_right(&mut line, 1), LEVELS[usize::from(level)], ink);
                }
            }
            Self::Parts(ends) => {
                for (&end, (glyph, tone)) in ends.iter().zip(PARTS.iter().cycle()) {
                    let length = (start + cells(end)).saturating_sub(line.x);
                    canvas.fill(skip(&mut line, length), glyph, tone.style(theme));
                }
            }
        }
    }
}

impl Row {
    /// A line under a card's heading.
    pub fn detail(text: &str, tone: Tone) -> Self {
        /// More than any sidebar is wide, and little to measure each frame.
        const KEPT_BYTES: usize = 512;
        Self { indent: INDENT, text: text[..text.floor_char_boundary(KEPT_BYTES)].to_owned(), tone, ..Self::default() }
    }

    pub fn with_glyph(self, glyph: &str, tone: Tone) -> Self {
        Self { glyph: Some(Badge::new(glyph, tone)), ..self }
    }

    pub fn leading_to(self, target: Target) -> Self {
        Self { target: Some(target), ..self }
    }

    pub fn directory(path: &Path, home: Option<&Path>) -> Self {
        Self { text: text::shorten_home(path, home), keep_end: true, ..Self::detail("", Tone::Muted) }
    }

    /// `focused` is within the pane's own workspace.
    pub fn pane(surface: SurfaceId, title: &str, focused: bool) -> Self {
        let row = match focused {
            true => Self::detail(title, Tone::Plain).with_glyph("▸", Tone::Muted),
            false => Self::detail(title, Tone::Muted).with_glyph("·", Tone::Faint),
        };
        row.leading_to(Target::Surface(surface))
    }

    pub(super) fn write(&self, canvas: &mut Canvas, mut line: Rect, is_on_selection: bool, theme: &Theme) {
        let ground = if is_on_selection { theme.selection } else { theme.background };
        let has_colour = theme.accent != Paint::Default;
        let paint = self.paint.filter(|&own| has_colour && contrast(own, ground).is_none_or(|ratio| ratio >= LEGIBLE));
        let style = |tone: Tone| {
            let style = match (tone, paint) {
                // Faint text cannot be read on the selection's colour.
                (Tone::Faint, _) if is_on_selection => Tone::Muted.style(theme),
                (Tone::Faint | Tone::Muted, _) | (_, None) => tone.style(theme),
                (_, Some(paint)) => style::foreground(paint),
            };
            if self.bold { style.bold() } else { style }
        };
        skip(&mut line, self.indent);
        if let Some(glyph) = &self.glyph {
            canvas.write(&mut line, &glyph.text, style(glyph.tone));
            skip(&mut line, 1);
        }
        if let Some(right) = &self.right {
            // When both are long, each gets half.
            let wanted = text::width(&self.text).saturating_add(u16::from(!self.text.is_empty()));
            let room = line.width.saturating_sub(wanted).max(line.width / 2);
            canvas.write_right(&mut line, &text::truncate(&right.text, room), style(right.tone));
            skip_right(&mut line, 1);
        }
        let kept = self.meter.as_ref().map_or(0, |(meter, _)| match meter {
            Meter::Levels(levels) => METER_MINIMUM.min(count(levels.len())) + 1,
            _ => METER_MINIMUM + 1,
        });
        let cut = if self.keep_end { text::truncate_start } else { text::truncate };
        let shown = cut(&self.text, line.width.saturating_sub(kept));
        canvas.write(&mut line, &shown, style(self.tone));
        if let Some((meter, tone)) = &self.meter {
            skip(&mut line, u16::from(!shown.is_empty()));
            meter.write(canvas, line, style(*tone), Tone::Faint.style(theme), theme);
        }
    }
}
