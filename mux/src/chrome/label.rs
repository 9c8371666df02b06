//! The small labels that several parts of the chrome share.

use ratatui::layout::Rect;
use tau_themes::Theme;

use super::canvas::{Canvas, skip};
use super::style::Tone;
use super::text;

/// A few words of state, such as `zoomed` or `exited 1`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Badge {
    pub text: String,
    pub tone: Tone,
}

impl Badge {
    pub fn new(text: impl Into<String>, tone: Tone) -> Self {
        Self { text: text.into(), tone }
    }
}

/// What happened in a workspace since the user last saw it, the most urgent last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    #[default]
    None,
    Working,
    Activity,
    Done,
    Bell,
    Failed,
    Blocked,
}

impl Mark {
    pub fn badge(self) -> Option<Badge> {
        match self {
            Self::None => None,
            Self::Working => Some(Badge::new("◐", Tone::Info)),
            Self::Done => Some(Badge::new("✓", Tone::Ok)),
            Self::Failed => Some(Badge::new("✗", Tone::Error)),
            Self::Blocked => Some(Badge::new("?", Tone::Warn)),
            Self::Activity => Some(Badge::new("•", Tone::Info)),
            Self::Bell => Some(Badge::new("!", Tone::Warn)),
        }
    }
}

/// A key and what it does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyHint {
    pub key: String,
    pub label: String,
}

impl KeyHint {
    pub fn new(key: impl Into<String>, label: impl Into<String>) -> Self {
        Self { key: key.into(), label: label.into() }
    }

    /// With a space between the two and on either side.
    pub(super) fn width(&self) -> u16 {
        text::width(&self.key).saturating_add(text::width(&self.label)).saturating_add(3)
    }
}

/// Writes as many whole hints as fit at the right of the row.
pub(super) fn write_hints(canvas: &mut Canvas, row: Rect, hints: &[KeyHint], theme: &Theme) {
    let (count, area) = place_hints(row, hints);
    canvas.fill(area, " ", Tone::Muted.style(theme));
    let mut rest = area;
    for hint in &hints[..count] {
        skip(&mut rest, 1);
        canvas.write(&mut rest, &hint.key, Tone::Plain.style(theme).bold());
        skip(&mut rest, 1);
        canvas.write(&mut rest, &hint.label, Tone::Muted.style(theme));
        skip(&mut rest, 1);
    }
}

/// How many of the hints fit, and the part of the row that they take.
pub(super) fn place_hints(row: Rect, hints: &[KeyHint]) -> (usize, Rect) {
    let mut room = row.width;
    let count = hints.iter().map_while(|hint| room.checked_sub(hint.width()).map(|left| room = left)).count();
    (count, Rect { x: row.x + room, width: row.width - room, ..row })
}
