//! A pane's lines at one moment, and places among them.

use std::ops::Range;

use crate::history::{Line, LineId, PackedBlock};

/// A cell of an unwrapped line, so it names the same text at any width. It may lie past the line's end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point {
    /// From 0, the oldest line of the capture.
    pub line: usize,
    pub col: usize,
}

impl Point {
    pub const fn new(line: usize, col: usize) -> Self {
        Self { line, col }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// Towards older lines.
    Back,
    Forward,
}

impl Way {
    pub fn reversed(self) -> Self {
        if self == Self::Back { Self::Forward } else { Self::Back }
    }

    pub fn signed(self, count: usize) -> isize {
        if self == Self::Back { -(count as isize) } else { count as isize }
    }

    /// Whether `to` is reached from `from` by going this way.
    pub(super) fn leads<T: Ord>(self, from: T, to: T) -> bool {
        if self == Self::Back { to < from } else { to > from }
    }

    /// The next of `items`, from the end that this way starts at.
    pub(super) fn order<I: DoubleEndedIterator>(self, mut items: I) -> impl Iterator<Item = I::Item> {
        std::iter::from_fn(move || if self == Self::Back { items.next_back() } else { items.next() })
    }
}

/// Made by [`Terminal::capture`](crate::Terminal::capture). It has at least one line.
#[derive(Debug, Default)]
pub struct Capture {
    /// Each with the lines that it holds.
    pub(super) blocks: Vec<(Range<usize>, PackedBlock)>,
    /// The id of line 0, by which a line is found again in a later capture.
    pub first: LineId,
    /// The first cell of the screen.
    pub screen_top: Point,
    pub cursor: Point,
}

impl Capture {
    pub(crate) fn starting_at(first: LineId) -> Self {
        Self { first, ..Self::default() }
    }

    pub(crate) fn extend(&mut self, blocks: impl Iterator<Item = PackedBlock>) {
        for block in blocks {
            let (start, ids) = (self.line_count(), block.range());
            self.blocks.push((start..start + (ids.end.0 - ids.start.0) as usize, block));
        }
    }

    pub fn line_count(&self) -> usize {
        self.blocks.last().map_or(0, |(lines, _)| lines.end)
    }

    pub fn id_of(&self, line: usize) -> LineId {
        LineId(self.first.0 + line as u64)
    }

    /// The line with this id, or the nearest that is here.
    pub fn line_of(&self, id: LineId) -> usize {
        (id.0.saturating_sub(self.first.0) as usize).min(self.line_count() - 1)
    }

    pub(super) fn block_of(&self, line: usize) -> usize {
        self.blocks.partition_point(|(lines, _)| lines.end <= line).min(self.blocks.len() - 1)
    }

    /// Every line of a block. Those of a damaged one are blank.
    pub(super) fn unpack(&self, block: usize) -> Vec<Line> {
        let (range, block) = &self.blocks[block];
        let mut lines: Vec<Line> = block.lines().collect();
        lines.resize(range.len(), Line::default());
        lines
    }

    /// The lines of `range` with their numbers, unpacked a block at a time from whichever end is read.
    pub(super) fn lines(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = (usize, Line)> {
        (self.block_of(range.start)..=self.block_of(range.end.saturating_sub(1)))
            .flat_map(|block| self.blocks[block].0.clone().zip(self.unpack(block)))
            .filter(move |(number, _)| range.contains(number))
    }

    /// All the text, unwrapped, and the number from 1 that `line` has in it.
    pub fn text(&self, line: usize) -> (String, usize) {
        let (mut text, mut number) = (String::new(), 1);
        for (index, piece) in self.lines(0..self.line_count()) {
            append_line(&mut text, &piece.text, piece.continued);
            number += usize::from(index < line && !piece.continued);
        }
        text.truncate(text.trim_end().len());
        (text + "\n", number)
    }
}

/// Adds a line without its trailing blanks and with a newline, unless it is a piece of a longer one.
pub(super) fn append_line(text: &mut String, line: &str, continued: bool) {
    if continued {
        return text.push_str(line);
    }
    text.push_str(line.trim_end_matches(' '));
    text.push('\n');
}
