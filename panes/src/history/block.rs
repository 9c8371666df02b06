//! Consecutive lines, uncompressed: one stretch of text, and beside it whatever is not plain about it.

use std::ops::{Deref, Range};
use std::sync::Arc;

use super::line::{Line, LineId, Run};
use crate::pen::Pen;
use crate::{Link, Mark};

/// A stretch of a block's text, within one line, and a number that describes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
    pub value: u32,
}

#[derive(Debug, Default)]
pub struct Block {
    pub first: u64,
    pub lines: u32,
    /// Whether the last line goes on: on the screen, or in the next block.
    pub open: bool,
    /// The cells in the last line, if it is open.
    pub open_cols: u32,
    /// UTF-8, with a newline after every line, an open one too.
    pub text: Vec<u8>,
    /// The text that is not in the default style. Values index `looks`.
    pub styled: Vec<Span>,
    /// The cells that hold several characters, so that they never need segmenting again. Values are widths.
    pub clusters: Vec<Span>,
    /// Their link numbers index `links`.
    pub looks: Vec<Pen>,
    pub links: Vec<Arc<Link>>,
    /// Each with the index of its line.
    pub marks: Vec<(u32, Mark)>,
    /// The size of everything but the text.
    pub side_bytes: usize,
}

/// About what a span takes when packed.
pub const SPAN_BYTES: usize = 3;
pub const MARK_BYTES: usize = size_of::<(u32, Mark)>();

pub fn link_bytes(link: &Link) -> usize {
    size_of::<Link>() + link.id.len() + link.uri.len()
}

impl Block {
    pub fn starting_at(first: u64) -> Self {
        Self { first, ..Self::default() }
    }

    #[inline]
    pub fn end(&self) -> u64 {
        self.first + u64::from(self.lines)
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.text.len() + self.side_bytes
    }

    pub fn measure(&mut self) {
        self.side_bytes = (self.styled.len() + self.clusters.len()) * SPAN_BYTES
            + self.looks.len() * size_of::<Pen>()
            + self.links.iter().map(|link| link_bytes(link)).sum::<usize>()
            + self.marks.len() * MARK_BYTES;
    }

    /// Becomes the empty block that follows, keeping up to `capacity` bytes in each of the buffers that grow fastest.
    pub fn start_next(&mut self, capacity: usize) {
        let Self { mut text, mut styled, .. } = std::mem::replace(self, Self::starting_at(self.end()));
        text.clear();
        text.shrink_to(capacity);
        styled.clear();
        styled.shrink_to(capacity / size_of::<Span>());
        (self.text, self.styled) = (text, styled);
    }

    pub fn pop(&mut self) -> Option<Line> {
        let index = self.lines.checked_sub(1)?;
        let end = self.text.len() - 1;
        let start = memchr::memrchr(b'\n', &self.text[..end]).map_or(0, |newline| newline + 1);
        let line = self.line(index, start as u32..end as u32);
        self.text.truncate(start);
        for spans in [&mut self.styled, &mut self.clusters] {
            spans.truncate(spans.partition_point(|span| (span.start as usize) < start));
        }
        self.marks.truncate(self.marks.len() - line.marks.len());
        (self.lines, self.open) = (index, false);
        if index == 0 {
            *self = Self::starting_at(self.first);
        }
        self.measure();
        Some(line)
    }

    /// The lines of `range`, from a block that is borrowed or owned.
    pub fn lines(block: impl Deref<Target = Self>, range: Range<u64>) -> impl DoubleEndedIterator<Item = Line> {
        let index = |id: u64| id.clamp(block.first, block.end()) - block.first;
        let (from, to) = (index(range.start) as usize, index(range.end) as usize);
        let ends = memchr::memchr_iter(b'\n', &block.text).map(|newline| newline as u32 + 1);
        let starts: Vec<u32> = std::iter::once(0).chain(ends).take(to + 1).skip(from).collect();
        (from..to).map(move |index| block.line(index as u32, starts[index - from]..starts[index - from + 1] - 1))
    }

    fn line(&self, index: u32, bytes: Range<u32>) -> Line {
        let mut runs = Vec::new();
        let mut add = |len: u32, look: Option<&Pen>| {
            let style = look.map(|look| look.style()).unwrap_or_default();
            let link = look.and_then(|look| Some(self.links[look.link()? as usize].clone()));
            match runs.last_mut() {
                _ if len == 0 => {}
                Some(Run { len: last, style: old, link: old_link }) if *old == style && *old_link == link => {
                    *last += len as usize;
                }
                _ => runs.push(Run { len: len as usize, style, link }),
            }
        };
        let mut at = 0;
        for span in within(&self.styled, &bytes) {
            add(span.start - at, None);
            add(span.end - span.start, Some(&self.looks[span.value as usize]));
            at = span.end;
        }
        add(bytes.end - bytes.start - at, None);
        let marks = &self.marks[self.marks.partition_point(|mark| mark.0 < index)..];
        let text = &self.text[bytes.start as usize..bytes.end as usize];
        Line {
            id: LineId(self.first + u64::from(index)),
            text: str::from_utf8(text).expect("blocks are written or checked as UTF-8").to_owned(),
            runs,
            marks: marks.iter().take_while(|mark| mark.0 == index).map(|mark| mark.1).collect(),
            continued: self.open && index + 1 == self.lines,
            clusters: within(&self.clusters, &bytes).collect(),
        }
    }
}

/// The spans that start in `bytes`, counted from its start.
fn within(spans: &[Span], bytes: &Range<u32>) -> impl Iterator<Item = Span> {
    let Range { start, end } = *bytes;
    spans[spans.partition_point(|span| span.start < start)..]
        .iter()
        .take_while(move |span| span.start < end)
        .map(move |span| Span { start: span.start - start, end: span.end.min(end) - start, value: span.value })
}
