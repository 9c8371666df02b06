//! Breaks styled text into lines of a width. All session text passes through here, so no control reaches the terminal.

use std::borrow::Cow;
use std::mem;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

pub type Spans = Vec<Span<'static>>;
pub type Lines = Vec<Line<'static>>;

/// Controls as their pictures. Those that reorder text are replaced too, since they can make code read as other code.
pub fn visible(text: &str) -> Cow<'_, str> {
    let is_hidden = |it: char| it.is_control() || matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_hidden) {
        return text.into();
    }
    let picture = |it: char| match it {
        '\0'..' ' => char::from_u32(0x2400 + it as u32).unwrap_or(it),
        it if is_hidden(it) => char::REPLACEMENT_CHARACTER,
        it => it,
    };
    text.replace('\t', "    ").chars().map(picture).collect()
}

pub fn span(text: &str, style: Style) -> Span<'static> {
    Span::styled(visible(text).into_owned(), style)
}

pub fn width(spans: &[Span]) -> usize {
    spans.iter().map(Span::width).sum()
}

/// One line, cut with an ellipsis if it is too long.
pub fn clip(spans: Spans, room: usize) -> Spans {
    if width(&spans) <= room {
        return spans;
    }
    let (mut clipped, mut left) = (Spans::new(), room.saturating_sub(1));
    for span in spans {
        let mut fits = |grapheme: &&str| left.checked_sub(grapheme.width()).map(|rest| left = rest).is_some();
        let start: String = span.content.graphemes(true).take_while(&mut fits).collect();
        if start.len() < span.content.len() {
            clipped.push(Span::styled(start + "…", span.style));
            break;
        }
        clipped.push(span);
    }
    clipped
}

/// `left`, cut short if need be, and `right` at the end of the line.
pub fn spread(left: Spans, right: Spans, room: usize) -> Line<'static> {
    let right = clip(right, room * 2 / 3);
    let mut line = clip(left, room.saturating_sub(width(&right) + 1));
    line.push(Span::raw(" ".repeat(room.saturating_sub(width(&line) + width(&right)))));
    line.extend(right);
    line.into()
}

/// Gathers text into lines. A newline in the text ends a line.
pub struct Wrapper {
    room: usize,
    /// Prose breaks between words, and code at the edge.
    by_words: bool,
    lines: Vec<Spans>,
    line: Spans,
    used: usize,
}

impl Wrapper {
    pub fn new(room: usize, by_words: bool) -> Self {
        Self { room: room.max(2), by_words, lines: Vec::new(), line: Spans::new(), used: 0 }
    }

    pub fn push(&mut self, text: &str, style: Style) {
        for (number, line) in text.split('\n').enumerate() {
            if number > 0 {
                self.end_line();
            }
            for word in visible(line.trim_end_matches('\r')).split_inclusive(' ') {
                self.push_word(word, style);
            }
        }
    }

    fn push_word(&mut self, word: &str, style: Style) {
        let (whole, letters) = (word.width(), word.trim_end().width());
        if self.by_words && self.used + letters > self.room && letters <= self.room && letters > 0 {
            self.end_line();
        }
        if self.used + if self.by_words { letters } else { whole } <= self.room {
            return self.append(word, whole, style);
        }
        for grapheme in word.graphemes(true) {
            if self.used + grapheme.width() > self.room {
                self.end_line();
            }
            self.append(grapheme, grapheme.width(), style);
        }
    }

    fn append(&mut self, text: &str, width: usize, style: Style) {
        self.used += width;
        match self.line.last_mut().filter(|last| last.style == style) {
            Some(last) => last.content.to_mut().push_str(text),
            None => self.line.push(Span::styled(text.to_owned(), style)),
        }
    }

    fn end_line(&mut self) {
        self.used = 0;
        self.lines.push(mem::take(&mut self.line));
    }

    /// The lines so far. The next text starts a line.
    pub fn take(&mut self) -> Vec<Spans> {
        if !self.line.is_empty() {
            self.end_line();
        }
        mem::take(&mut self.lines)
    }
}

pub fn wrap(spans: &[Span], room: usize) -> Vec<Spans> {
    let mut wrapper = Wrapper::new(room, true);
    spans.iter().for_each(|span| wrapper.push(&span.content, span.style));
    wrapper.take()
}

pub fn indented(prefix: &Span<'static>, lines: Lines) -> impl Iterator<Item = Line<'static>> {
    lines.into_iter().map(|mut line| {
        line.spans.insert(0, prefix.clone());
        line
    })
}
