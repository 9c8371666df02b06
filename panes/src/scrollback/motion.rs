//! Where the cursor goes for each of an editor's motions.

use super::{Point, Sheet, Way};

/// The most glyphs that one motion crosses, which keeps it well within a frame.
const REACH: usize = 50_000;
const BRACKETS: [(char, char); 3] = [('(', ')'), ('[', ']'), ('{', '}')];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Glyph(Way),
    Row(Way),
    LineStart,
    /// The first glyph that is not blank.
    Indent,
    LastGlyph,
    /// Just past the last glyph.
    LineEnd,
    /// A run of letters and digits, or of other marks.
    Word(WordEdge),
    /// Whatever stands between blanks.
    Field(WordEdge),
    Jump(Jump),
    /// The partner of the next bracket on the line.
    Bracket,
    /// From 0.
    Line(usize),
    /// This many halves of the way down the view.
    View(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordEdge {
    NextStart,
    PreviousStart,
    NextLast,
    /// Just past the word, as in Emacs.
    NextEnd,
}

/// To a character on the same line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Jump {
    pub way: Way,
    pub to: char,
    pub stops_short: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Blank,
    Letter,
    Mark,
}

impl Sheet {
    /// `None` where the motion finds nothing, and for those that depend on a view.
    pub(super) fn destination(&self, from: Point, motion: Motion, count: usize) -> Option<Point> {
        let line = self.line(from.line);
        let on_line = |col| Some(Point::new(from.line, col));
        match motion {
            Motion::Glyph(way) => self.glyphs(from, way).take(count + 1).last().map(|(point, _)| point),
            Motion::LineStart => on_line(0),
            Motion::Indent => on_line((0..line.width()).find(|&col| line.character(col) != ' ').unwrap_or(0)),
            Motion::LastGlyph => on_line(line.glyph(line.text_width().saturating_sub(1)).start),
            Motion::LineEnd => on_line(line.text_width()),
            Motion::Word(edge) => Some(self.word(from, edge, count, Class::Mark)),
            Motion::Field(edge) => Some(self.word(from, edge, count, Class::Letter)),
            Motion::Jump(jump) => self.jump(from, jump, count),
            Motion::Bracket => self.partner(from),
            Motion::Line(number) => Some(Point::new(number.min(self.last_line()), 0)),
            Motion::Row(_) | Motion::View(_) => None,
        }
    }

    /// `marks` is the class of all that is neither blank nor a letter.
    fn word(&self, from: Point, edge: WordEdge, mut count: usize, marks: Class) -> Point {
        let class = |character: char| match character {
            _ if character.is_whitespace() => Class::Blank,
            _ if character.is_alphanumeric() || character == '_' => Class::Letter,
            _ => marks,
        };
        let way = if edge == WordEdge::PreviousStart { Way::Back } else { Way::Forward };
        let mut glyphs = self.glyphs(from, way).take(REACH).map(|(point, character)| (point, class(character)));
        let Some((first, mut behind_class)) = glyphs.next() else { return from };
        let mut behind = first;
        for (ahead, ahead_class) in glyphs {
            let stop = match edge {
                _ if ahead_class == behind_class => None,
                WordEdge::NextStart => (ahead_class != Class::Blank).then_some(ahead),
                _ if behind_class == Class::Blank => None,
                WordEdge::NextEnd => Some(ahead),
                WordEdge::PreviousStart | WordEdge::NextLast => (behind != first).then_some(behind),
            };
            match stop {
                Some(stop) if count <= 1 => return stop,
                _ => count -= usize::from(stop.is_some()),
            }
            (behind, behind_class) = (ahead, ahead_class);
        }
        behind
    }

    fn jump(&self, from: Point, Jump { way, to, stops_short }: Jump, count: usize) -> Option<Point> {
        // Stopping short of the very next glyph would go nowhere.
        let ahead = self.glyphs(from, way).skip(1 + usize::from(stops_short));
        let on_line = ahead.take_while(|(point, _)| point.line == from.line);
        let (found, _) = on_line.filter(|&(_, character)| character == to).nth(count.saturating_sub(1))?;
        self.glyphs(found, way.reversed()).nth(stops_short.into()).map(|(point, _)| point)
    }

    fn partner(&self, from: Point) -> Option<Point> {
        let mut on_line = self.glyphs(from, Way::Forward).take_while(|(point, _)| point.line == from.line);
        let (start, way, same, partner) = on_line.find_map(|(point, character)| {
            let &(open, close) = BRACKETS.iter().find(|pair| character == pair.0 || character == pair.1)?;
            Some(if character == open { (point, Way::Forward, open, close) } else { (point, Way::Back, close, open) })
        })?;
        let mut depth = 0;
        self.glyphs(start, way).take(REACH).find_map(|(point, character)| {
            depth += i32::from(character == same) - i32::from(character == partner);
            (depth == 0).then_some(point)
        })
    }
}
