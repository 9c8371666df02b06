//! Which rows of a long body are in view.

use std::cell::Cell;
use std::ops::Range;

use ratatui::layout::Rect;
use tau_themes::Theme;

use super::Outcome;
use super::stroke::{Pointer, Stroke};
use crate::chrome::canvas::{Canvas, count};
use crate::chrome::style::Tone;

/// Rows for one notch of the wheel, as in most terminals.
const WHEEL_ROWS: isize = 3;

/// Only drawing knows the size of the view, so it leaves that here for the next key.
#[derive(Clone, Debug, Default)]
pub(super) struct Scroll {
    top: Cell<usize>,
    page: Cell<usize>,
    total: Cell<usize>,
}

impl Scroll {
    /// The rows to show, of `total`, in a view of that height.
    pub fn window(&self, total: usize, height: u16) -> Range<usize> {
        self.page.set(height.into());
        self.total.set(total);
        self.move_by(0);
        self.top.get()..total.min(self.top.get() + usize::from(height))
    }

    /// As [`Scroll::window`], moved as little as it takes to show that row.
    pub fn window_showing(&self, row: usize, total: usize, height: u16) -> Range<usize> {
        self.top.set(self.top.get().max((row + 1).saturating_sub(height.into())).min(row));
        self.window(total, height)
    }

    pub fn page(&self) -> isize {
        self.page.get().max(1).cast_signed()
    }

    /// The keys of `less`.
    pub fn on_stroke(&mut self, stroke: Stroke) -> Outcome<()> {
        self.move_by(match stroke {
            Stroke::Cancel | Stroke::Enter | Stroke::Text('q') => return Outcome::Cancelled,
            Stroke::Up | Stroke::Text('k') | Stroke::Ctrl('p' | 'y') => -1,
            Stroke::Down | Stroke::Text('j') | Stroke::Ctrl('n' | 'e') => 1,
            Stroke::PageUp | Stroke::Text('b') | Stroke::Ctrl('b') => -self.page(),
            Stroke::PageDown | Stroke::Text(' ' | 'f') | Stroke::Ctrl('f') => self.page(),
            Stroke::Text('u') | Stroke::Ctrl('u') => -(self.page() + 1) / 2,
            Stroke::Text('d') | Stroke::Ctrl('d') => (self.page() + 1) / 2,
            Stroke::Home | Stroke::Text('g') => isize::MIN,
            Stroke::End | Stroke::Text('G') => isize::MAX,
            _ => 0,
        });
        Outcome::Open
    }

    /// The wheel scrolls, and a click outside the dialog closes it.
    pub fn on_pointer(&mut self, pointer: Pointer, dialog: Rect) -> Outcome<()> {
        match pointer {
            Pointer::Click(position) if !dialog.contains(position) => return Outcome::Cancelled,
            Pointer::Wheel(notches) => self.move_by(notches * WHEEL_ROWS),
            Pointer::Click(_) | Pointer::Other => {}
        }
        Outcome::Open
    }

    /// The keys to name in the frame.
    pub fn hints(&self) -> &'static [(&'static str, &'static str)] {
        if self.last_top() == 0 { &[("q", "close")] } else { &[("q", "close"), ("↑↓", "scroll")] }
    }

    /// Thickens the part of the track that stands for the last window, unless that was everything.
    pub fn draw_bar(&self, canvas: &mut Canvas, theme: &Theme, track: Rect) {
        if self.last_top() == 0 || track.is_empty() {
            return;
        }
        let height = count(self.page.get() * usize::from(track.height) / self.total.get()).clamp(1, track.height);
        let offset = count(self.top.get() * usize::from(track.height - height) / self.last_top());
        canvas.fill(Rect { y: track.y + offset, height, ..track }, "┃", Tone::Accent.style(theme));
    }

    fn last_top(&self) -> usize {
        self.total.get().saturating_sub(self.page.get())
    }

    fn move_by(&self, rows: isize) {
        self.top.set(self.top.get().saturating_add_signed(rows).min(self.last_top()));
    }
}
