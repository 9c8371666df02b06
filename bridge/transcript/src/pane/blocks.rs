//! Rows and their blocks as lines of cells.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::markdown;
use super::style::{self, BOLD, MUTED, PLAIN};
use super::wrap::{Lines, Spans, Wrapper, clip, indented, span, spread, width, wrap};
use crate::present::{Block, INLINE_LINES, Language, Opens, Row, Shape, Tone};
use crate::text::compact;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Inline,
    Whole,
    /// With what is collapsed too.
    Everything,
}

pub fn text(text: &str, style: Style, room: usize) -> Lines {
    wrap(&[Span::styled(text, style)], room).into_iter().map(Line::from).collect()
}

pub fn code(text: &str, language: Option<&Language>, first_line: Option<u64>, room: usize) -> Lines {
    let digits = first_line.map_or(0, |first| first.saturating_add(text.lines().count() as u64).to_string().len() + 1);
    let mut wrapper = Wrapper::new(room.saturating_sub(digits + 2), false);
    let mut tokens = language.map(|language| language.tokens(text)).unwrap_or_default().into_iter().peekable();
    let (mut lines, mut at) = (Lines::new(), 0);
    for (number, line) in (0..).zip(text.split_inclusive('\n')) {
        let end = at + line.len();
        while at < end {
            while tokens.next_if(|(_, range)| range.end <= at).is_some() {}
            let (until, style) = match tokens.peek() {
                Some((token, range)) if range.start <= at => (range.end.min(end), style::token(*token)),
                Some((_, range)) => (range.start.min(end), PLAIN),
                None => (end, PLAIN),
            };
            wrapper.push(&text[at..until], style);
            at = until;
        }
        let mut label = first_line.map(|first| format!("{} ", first.saturating_add(number)));
        for spans in wrapper.take() {
            let gutter = Span::styled(format!("{:>digits$}│ ", label.take().unwrap_or_default()), MUTED);
            lines.push([gutter].into_iter().chain(spans).collect());
        }
    }
    lines
}

fn block(block: &Block, detail: Detail, room: usize) -> Lines {
    match block {
        Block::Markdown(markdown) => markdown::lines(markdown, room),
        Block::Text { tone, text: words } => text(words, style::tone(*tone), room),
        Block::Code { text: whole, language, first_line } => {
            let cut = whole.match_indices('\n').nth(INLINE_LINES - 1).filter(|_| detail == Detail::Inline);
            let (shown, rest) = whole.split_at(cut.map_or(whole.len(), |(at, _)| at + 1));
            let mut lines = code(shown, *language, *first_line, room);
            if !rest.is_empty() {
                lines.extend(text(&format!("… {} more lines; o shows all", rest.lines().count()), MUTED, room));
            }
            lines
        }
        Block::Image(image) => {
            let size = compact(image.data.len() as u64 * 3 / 4);
            text(&format!("▣ Image · {} · {size}B", image.mime_type), MUTED, room)
        }
        Block::Heading { tone, text, note } => {
            let spans = [span(text, BOLD), span("  ", PLAIN), span(note, style::tone(*tone))];
            wrap(&spans, room).into_iter().map(Line::from).collect()
        }
        Block::Collapsed { title, text: content } if detail == Detail::Everything => {
            [text(&format!("▾ {title}"), MUTED, room), code(content, None, None, room)].concat()
        }
        Block::Collapsed { title, .. } => text(&format!("▸ {title}"), MUTED, room),
    }
}

pub fn blocks(blocks: &[Block], detail: Detail, room: usize) -> Lines {
    let mut lines = Lines::new();
    for (index, next) in blocks.iter().enumerate() {
        let apart =
            matches!((&blocks[index.saturating_sub(1)], next), (_, Block::Heading { .. }) | (Block::Code { .. }, _));
        if index > 0 && apart {
            lines.push(Line::default());
        }
        lines.extend(block(next, detail, room));
    }
    lines
}

fn head(row: &Row, open: bool, room: usize) -> Line<'static> {
    let tone = style::tone(row.tone);
    let mut left = Spans::new();
    if row.opens == Opens::Fold && row.mark.is_empty() {
        left.push(span(if open { "▾ " } else { "▸ " }, MUTED));
    }
    if !row.mark.is_empty() {
        left.push(span(&format!("{} ", row.mark), tone));
    }
    let title = if row.tone == Tone::Muted { MUTED } else { tone.bold() };
    left.push(span(&row.title, if row.mark.is_empty() { title } else { BOLD }));
    let is_repeated_below = open && matches!(row.shape, Shape::Activity | Shape::Fold);
    if !row.detail.is_empty() && !is_repeated_below {
        left.push(span(&format!("  {}", row.detail), if row.shape == Shape::Call { PLAIN } else { MUTED }));
    }
    let notes = row.notes.iter().map(|(tone, note)| span(&format!("  {note}"), style::tone(*tone)));
    if row.shape != Shape::Divider {
        return spread(left, notes.collect(), room);
    }
    let middle = clip(left.into_iter().chain(notes).collect(), room.saturating_sub(6));
    let spare = room.saturating_sub(width(&middle) + 2);
    let (before, after) = ("─".repeat(spare / 2) + " ", " ".to_owned() + &"─".repeat(spare - spare / 2));
    [span(&before, MUTED)].into_iter().chain(middle).chain([span(&after, MUTED)]).collect()
}

/// A row outside an Activity starts with a blank line.
pub fn row(row: &Row, open: bool, room: usize) -> Lines {
    let margin = Span::raw("  ");
    let is_call = row.shape == Shape::Call;
    let room = room.saturating_sub(if is_call { 2 } else { 0 });
    let mut lines = vec![head(row, open, room)];
    if row.shape == Shape::Message {
        lines.extend(blocks(&row.blocks, Detail::Inline, room));
    } else if open {
        lines.extend(indented(&margin, blocks(&row.blocks, Detail::Inline, room.saturating_sub(2))));
    }
    if is_call { indented(&margin, lines).collect() } else { [Line::default()].into_iter().chain(lines).collect() }
}
