//! Markdown as lines of cells.

use std::mem;

use pulldown_cmark::{Alignment, Event, Tag, TagEnd};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::blocks;
use super::style::{self, ACCENT, BOLD, CODE, MUTED, PLAIN};
use super::wrap::{Lines, Spans, width, wrap};
use crate::markdown::{self, Piece};
use crate::present::{Markdown, Tone};

/// Quotes and lists stop indenting when only this many columns are left.
const MIN_ROOM: usize = 12;

#[derive(Default)]
struct Writer {
    room: usize,
    lines: Lines,
    /// The text of the current paragraph or cell, not yet wrapped.
    inline: Spans,
    styles: Vec<Style>,
    /// For each open quote or item: what starts its next line, and the lines after that.
    margins: Vec<(Span<'static>, Span<'static>)>,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
    /// The address of each open link, and where in `inline` its label starts.
    links: Vec<(String, usize)>,
    table: (Vec<Alignment>, Vec<Vec<Spans>>),
    gap_due: bool,
}

pub fn lines(markdown: &Markdown, room: usize) -> Lines {
    let mut writer = Writer { room, ..Writer::default() };
    markdown::parse(&markdown.text, markdown.citations.as_deref()).into_iter().for_each(|piece| writer.piece(piece));
    writer.flush();
    writer.lines
}

impl Writer {
    fn shown_margins(&self) -> usize {
        self.margins.len().min(self.room.saturating_sub(MIN_ROOM) / 4)
    }

    fn inner_room(&self) -> usize {
        self.room.saturating_sub(self.margins[..self.shown_margins()].iter().map(|margin| margin.1.width()).sum())
    }

    fn line(&mut self, spans: Spans) {
        if mem::take(&mut self.gap_due) && !self.lines.is_empty() {
            self.lines.push(Line::default());
        }
        let shown = self.shown_margins();
        let margins = self.margins[..shown].iter_mut().map(|(next, later)| mem::replace(next, later.clone()));
        self.lines.push(margins.chain(spans).collect());
    }

    fn flush(&mut self) {
        wrap(&mem::take(&mut self.inline), self.inner_room()).into_iter().for_each(|line| self.line(line));
    }

    fn end_block(&mut self) {
        self.flush();
        self.gap_due = true;
    }

    fn style(&self) -> Style {
        self.styles.last().copied().unwrap_or_default()
    }

    fn text(&mut self, text: impl Into<String>, style: Style) {
        self.inline.push(Span::styled(text.into(), self.style().patch(style)));
    }

    fn emphasise(&mut self, style: Style) {
        self.styles.push(self.style().patch(style));
    }

    fn piece(&mut self, piece: Piece) {
        match piece {
            Piece::Code(language, code) => {
                self.flush();
                let lines = blocks::code(&code, language, None, self.inner_room());
                lines.into_iter().for_each(|line| self.line(line.spans));
                self.end_block();
            }
            Piece::Link(_, address) => {
                self.links.push((address.into_string(), self.inline.len()));
                self.emphasise(ACCENT.underlined());
            }
            Piece::LinkEnd => {
                self.styles.pop();
                let (address, start) = self.links.pop().unwrap_or_default();
                if !self.inline.iter().skip(start).any(|label| label.content == address) {
                    self.text(format!(" ({address})"), MUTED);
                }
            }
            Piece::Citation { source_id, valid: true, .. } => self.text(format!("[{source_id}]"), ACCENT),
            Piece::Citation { source_id, .. } => self.text(format!("[{source_id}?]"), style::tone(Tone::Bad)),
            Piece::Event(Event::Start(tag)) => self.start(tag),
            Piece::Event(Event::End(tag)) => self.end(tag),
            Piece::Event(Event::Text(text)) => self.text(text, PLAIN),
            Piece::Event(Event::Code(text)) => self.text(text, CODE),
            Piece::Event(Event::HardBreak) => self.text("\n", PLAIN),
            Piece::Event(Event::TaskListMarker(done)) => self.text(if done { "[x] " } else { "[ ] " }, MUTED),
            Piece::Event(Event::Rule) => {
                self.flush();
                self.text("─".repeat(self.inner_room()), MUTED);
                self.end_block();
            }
            Piece::Event(_) => {}
        }
    }

    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::Heading { .. } => self.emphasise(ACCENT.bold()),
            Tag::Strong => self.emphasise(BOLD),
            Tag::Emphasis => self.emphasise(PLAIN.italic()),
            Tag::Strikethrough => self.emphasise(PLAIN.crossed_out()),
            Tag::BlockQuote(_) => {
                self.flush();
                self.margins.push((Span::styled("▏ ", MUTED), Span::styled("▏ ", MUTED)));
            }
            Tag::List(first) => {
                self.flush();
                self.lists.push(first);
            }
            Tag::Item => {
                let number = self.lists.last_mut().and_then(Option::as_mut).map(|next| mem::replace(next, *next + 1));
                let bullet = Span::styled(number.map_or("• ".to_owned(), |number| format!("{number}. ")), MUTED);
                self.margins.push((bullet.clone(), Span::raw(" ".repeat(bullet.width()))));
            }
            Tag::Table(alignments) => {
                self.flush();
                self.table = (alignments, Vec::new());
            }
            Tag::TableHead => {
                self.emphasise(BOLD);
                self.table.1.push(Vec::new());
            }
            Tag::TableRow => self.table.1.push(Vec::new()),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Paragraph => self.end_block(),
            TagEnd::Heading(_) => {
                self.styles.pop();
                self.end_block();
            }
            TagEnd::Strong | TagEnd::Emphasis | TagEnd::Strikethrough | TagEnd::TableHead => drop(self.styles.pop()),
            TagEnd::BlockQuote(_) | TagEnd::Item => {
                self.flush();
                self.margins.pop();
            }
            TagEnd::List(_) => {
                self.lists.pop();
                self.gap_due |= self.lists.is_empty();
            }
            TagEnd::TableCell => {
                let cell = mem::take(&mut self.inline);
                self.table.1.last_mut().into_iter().for_each(|row| row.push(cell.clone()));
            }
            TagEnd::Table => {
                self.draw_table();
                self.end_block();
            }
            _ => {}
        }
    }

    /// The widest columns wrap until the table fits.
    fn draw_table(&mut self) {
        let (alignments, rows) = mem::take(&mut self.table);
        let widest = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| width(cell)).max();
        let wanted: Vec<usize> = (0..alignments.len()).map(|column| widest(column).unwrap_or(0)).collect();
        let room = self.inner_room().saturating_sub(3 * wanted.len().saturating_sub(1));
        let fits = |limit: &usize| wanted.iter().map(|wanted| wanted.min(limit)).sum::<usize>() <= room;
        let limit = (3..=room).rev().find(fits).unwrap_or(3);
        let widths: Vec<usize> = wanted.iter().map(|wanted| limit.min(*wanted)).collect();
        for (number, row) in rows.iter().enumerate() {
            let mut cells: Vec<_> = row.iter().zip(&widths).map(|(cell, room)| wrap(cell, *room).into_iter()).collect();
            for _ in 0..cells.iter().map(ExactSizeIterator::len).max().unwrap_or(0) {
                let mut line = Spans::new();
                for ((cell, room), alignment) in cells.iter_mut().zip(&widths).zip(&alignments) {
                    let text = cell.next().unwrap_or_default();
                    let spare = (room + 1).saturating_sub(width(&text));
                    let before = match alignment {
                        Alignment::Right => spare.saturating_sub(1),
                        Alignment::Center => spare / 2,
                        _ => 0,
                    };
                    line.extend([Span::raw(" ".repeat(before))].into_iter().chain(text));
                    line.extend([Span::raw(" ".repeat(spare - before)), Span::styled("│ ", MUTED)]);
                }
                line.pop();
                self.line(line);
            }
            if number == 0 {
                let rule: Vec<_> = widths.iter().map(|room| "─".repeat(*room)).collect();
                self.line(vec![Span::styled(rule.join("─┼─"), MUTED)]);
            }
        }
    }
}
