//! Prompts and commands' output, as a shell marked them with OSC 133.

use std::ops::Range;

use super::selection::Extent;
use super::{Point, Sheet, Way};
use crate::MarkKind;

impl Sheet {
    fn marks(&self, lines: Range<usize>) -> impl DoubleEndedIterator<Item = (Point, MarkKind)> {
        let lines = self.capture().lines(lines);
        lines.flat_map(|(number, line)| {
            line.marks.into_iter().map(move |mark| (Point::new(number, mark.col as usize), mark.kind))
        })
    }

    /// The nearest prompt on another line.
    pub(super) fn prompt(&self, from: Point, way: Way) -> Option<Point> {
        let lines = if way == Way::Back { 0..from.line } else { from.line + 1..usize::MAX };
        way.order(self.marks(lines)).find(|(_, kind)| *kind == MarkKind::PromptStart).map(|(point, _)| point)
    }

    /// What the last command to finish printed. `None` if the shell has marked none.
    pub fn last_output(&self) -> Option<String> {
        let mut end = None;
        let range = self.marks(0..usize::MAX).rev().find_map(|(point, kind)| {
            match kind {
                MarkKind::OutputStart => return end.map(|end| point..point.max(end)),
                MarkKind::CommandEnd(_) | MarkKind::PromptStart => end = Some(point),
                MarkKind::CommandStart | MarkKind::Image { .. } => {}
            }
            None
        })?;
        Some(self.text_of(&Extent::of(range)).trim_matches('\n').to_owned())
    }
}
