//! Finding text in a capture. These can cross all of it, so they are for a worker and can be called off.

use std::ops::Range;

use regex::{Regex, RegexBuilder};

use super::{Capture, Point, Sheet, Way};
use crate::history::LineId;

/// How much of a line is given on either side of a match's start.
const EXCERPT_BYTES: usize = 1000;

/// It is matched against one line at a time.
#[derive(Clone, Debug)]
pub struct Pattern(pub(super) Regex);

impl Pattern {
    pub fn regex(source: &str, ignore_case: bool) -> Result<Self, regex::Error> {
        RegexBuilder::new(source).multi_line(true).case_insensitive(ignore_case).build().map(Self)
    }

    pub fn literal(text: &str, ignore_case: bool) -> Result<Self, regex::Error> {
        Self::regex(&regex::escape(text), ignore_case)
    }

    /// As a person means it: a regular expression if it is one, and in either case unless it has a capital.
    pub fn typed(text: &str) -> Result<Self, regex::Error> {
        let before = std::iter::once(' ').chain(text.chars());
        let ignore_case = !text.chars().zip(before).any(|(letter, before)| letter.is_uppercase() && before != '\\');
        Self::regex(text, ignore_case).or_else(|_| Self::literal(text, ignore_case))
    }

    /// Tries many lines at once, unless the pattern may name the very start or end of its text.
    fn may_match_among(&self, lines: &str) -> bool {
        [r"\A", r"\z", "(?"].iter().any(|anchor| self.0.as_str().contains(anchor)) || self.0.is_match(lines)
    }
}

/// Something to go to that may be far away.
#[derive(Clone, Debug)]
pub enum Seek {
    /// Goes round at either end.
    Text(Pattern),
    Prompt,
    /// The blank line beyond the nearest text, or else the end.
    Paragraph,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    pub line: usize,
    pub cols: Range<usize>,
}

impl Found {
    pub fn start(&self) -> Point {
        Point::new(self.line, self.cols.start)
    }
}

/// A line with a match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hit {
    pub id: LineId,
    /// From 1, the oldest line of the capture.
    pub number: usize,
    /// Cut around the match, with `…`, if it is very long.
    pub text: String,
    /// Where the match starts in `text`.
    pub offset: usize,
    /// The line among its neighbours, if any were asked for.
    pub context: Vec<String>,
}

impl Capture {
    /// The lines of a block, or none if the pattern is nowhere in it, which is far quicker to find out.
    fn candidates<'a>(&self, block: usize, pattern: &Pattern, buffer: &'a mut Vec<u8>) -> Vec<(usize, &'a str)> {
        let (lines, block) = &self.blocks[block];
        let text = block.text(buffer).map(|block| block.text).filter(|text| pattern.may_match_among(text));
        lines.clone().zip(text.unwrap_or_default().split_terminator('\n')).collect()
    }

    /// The lines that match, newest first, for as long as they are `wanted`. Each has `context` lines on either side,
    /// as far as its block has them.
    pub fn hits(&self, pattern: &Pattern, context: usize, wanted: impl Fn() -> bool) -> impl Iterator<Item = Hit> {
        let mut buffer = Vec::new();
        (0..self.blocks.len()).rev().take_while(move |_| wanted()).flat_map(move |block| {
            let lines = self.candidates(block, pattern, &mut buffer);
            let hits = lines.iter().enumerate().rev().filter_map(|(index, &(line, text))| {
                let (text, offset) = excerpt(text, pattern.0.find(text)?.start());
                let around = lines[index.saturating_sub(context)..].iter().take_while(|near| near.0 <= line + context);
                let context = around.filter(|_| context > 0).map(|(_, text)| excerpt(text, 0).0).collect();
                Some(Hit { id: self.id_of(line), number: line + 1, text, offset, context })
            });
            hits.collect::<Vec<_>>()
        })
    }
}

fn excerpt(line: &str, at: usize) -> (String, usize) {
    let start = line.floor_char_boundary(at.saturating_sub(EXCERPT_BYTES));
    let end = line.ceil_char_boundary(at + EXCERPT_BYTES);
    let [before, after] = [start > 0, end < line.len()].map(|is_cut| if is_cut { "…" } else { "" });
    (format!("{before}{}{after}", line[start..end].trim_end_matches(' ')), before.len() + at - start)
}

impl Sheet {
    /// The nearest one beyond `from`. Gives up once it is no longer `wanted`.
    pub fn seek(&self, seek: &Seek, from: Point, way: Way, wanted: &dyn Fn() -> bool) -> Option<Found> {
        let point = match seek {
            Seek::Text(pattern) => return self.find(pattern, from, way, wanted),
            Seek::Prompt => self.prompt(from, way)?,
            Seek::Paragraph => Point::new(self.paragraph(from.line, way), 0),
        };
        Some(Found { line: point.line, cols: point.col..point.col })
    }

    /// The first match on one line.
    pub fn find_on(&self, pattern: &Pattern, number: usize) -> Option<Found> {
        let line = self.line(number);
        Some(Found { line: number, cols: line.cols_of(pattern.0.find(&line.line.text)?.range()) })
    }

    fn find(&self, pattern: &Pattern, from: Point, way: Way, wanted: &dyn Fn() -> bool) -> Option<Found> {
        let (capture, mut buffer) = (self.capture(), Vec::new());
        let (home, blocks) = (capture.block_of(from.line), capture.blocks.len());
        // A match that starts inside the glyph under the cursor is where the cursor is already.
        let start = self.line(from.line);
        let origin = match way {
            Way::Back => (from.line, start.byte_at(from.col)),
            Way::Forward => (from.line, start.byte_at(start.glyph(from.col).end).saturating_sub(1)),
        };
        // The block that the search starts in comes first for what lies ahead, and last for the rest.
        let (line, bytes) = (0..=blocks).take_while(|_| wanted()).find_map(|step| {
            let block = (home as isize + way.signed(step)).rem_euclid(blocks as isize) as usize;
            way.order(capture.candidates(block, pattern, &mut buffer).into_iter()).find_map(|(line, text)| {
                let matches: Vec<_> = pattern.0.find_iter(text).map(|found| (line, found.range())).collect();
                way.order(matches.into_iter()).find(|(_, bytes)| step > 0 || way.leads(origin, (line, bytes.start)))
            })
        })?;
        Some(Found { line, cols: self.line(line).cols_of(bytes) })
    }

    fn paragraph(&self, from: usize, way: Way) -> usize {
        let (range, end) = if way == Way::Back { (0..from + 1, 0) } else { (from..usize::MAX, self.last_line()) };
        let blanks = way.order(self.capture().lines(range)).map(|(number, line)| (number, line.text.trim().is_empty()));
        blanks.skip_while(|(_, is_blank)| *is_blank).find(|(_, is_blank)| *is_blank).map_or(end, |(number, _)| number)
    }
}
