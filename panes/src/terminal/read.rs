//! Reads the screen and history as text.

use super::Terminal;
use crate::cell::{Cell, StyleId};
use crate::history::{Line, LineId, PackedBlock};
use crate::row::Row;
use crate::sgr_writer::write_sgr;
use crate::style::Style;
use crate::tables::{Link, Tables};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// Only this many rows, ending at the last with text or at the cursor's, whichever is lower. On the main screen
    /// they reach into history.
    pub lines: Option<usize>,
    /// Start at the oldest line of history. Under a full-screen program, the main screen comes next.
    pub scrollback: bool,
    /// Undo wrapping.
    pub join: bool,
    /// Keep SGR styles and OSC 8 links. Each line opens and closes its own.
    pub ansi: bool,
}

/// A copy of what [`Terminal::read_text`] reads, to be turned into text on another thread.
pub struct Reading {
    options: ReadOptions,
    cols: u16,
    history_rows: usize,
    blocks: Vec<PackedBlock>,
    rows: Vec<Row>,
    tables: Tables,
}

impl Reading {
    pub fn text(&self) -> String {
        let mut writer = TextWriter { options: self.options, ..TextWriter::default() };
        writer.keep_last(self.history_rows, self.blocks.iter().flat_map(PackedBlock::lines), self.cols);
        let mut buffer = Vec::new();
        for block in &self.blocks {
            if writer.write_plain_block(block, self.cols.into(), &mut buffer).is_none() {
                writer.write_lines(block.lines(), self.cols);
            }
        }
        self.rows.iter().for_each(|row| writer.write_row(row, &self.tables));
        writer.finish()
    }
}

impl Terminal {
    /// Rows without their trailing blanks, joined by newlines. Blank rows at the end are left out.
    pub fn read_text(&self, options: ReadOptions) -> String {
        let (history_rows, rows) = self.rows_to_read(options);
        let mut writer = TextWriter { options, ..TextWriter::default() };
        if history_rows > 0 {
            writer.keep_last(history_rows, self.history.lines_back(history_rows), self.cols as u16);
            writer.write_lines(self.history.lines_back(history_rows), self.cols as u16);
        }
        rows.for_each(|row| writer.write_row(row, &self.tables));
        writer.finish()
    }

    /// `None` if no more than `quick_lines` of history would be read.
    pub fn long_reading(&self, options: ReadOptions, quick_lines: usize) -> Option<Reading> {
        if self.history.len() <= quick_lines {
            return None;
        }
        let ((history_rows, rows), next) = (self.rows_to_read(options), self.history.next_line_id());
        (history_rows > quick_lines).then(|| Reading {
            options,
            cols: self.cols as u16,
            history_rows,
            blocks: self.history.blocks(LineId(next.0.saturating_sub(history_rows as u64))..next).collect(),
            rows: rows.cloned().collect(),
            tables: self.tables.clone(),
        })
    }

    /// The most rows to take from history, and the rows of the screens that follow them.
    fn rows_to_read(&self, options: ReadOptions) -> (usize, impl Iterator<Item = &Row>) {
        let grid = &self.screen.grid;
        let height = match options.lines {
            Some(_) => {
                let text_height = grid.iter().rposition(|row| row.cells().iter().any(|cell| !cell.is_space()));
                text_height.unwrap_or(0).max(self.caret.row) + 1
            }
            None => self.rows,
        };
        let main = &self.hidden_screen.grid;
        let main_height = if self.alternate && options.scrollback { main.used_height() } else { 0 };
        let wanted = options.lines.unwrap_or(usize::MAX);
        let reaches_history = options.scrollback || (options.lines.is_some() && !self.alternate);
        let history_rows = if reaches_history { wanted.saturating_sub(main_height + height) } else { 0 };
        let rows = main.iter().take(main_height).chain(grid.iter().take(height));
        (history_rows, rows.skip((main_height + height).saturating_sub(wanted)))
    }
}

#[derive(Default)]
struct TextWriter {
    options: ReadOptions,
    out: Vec<u8>,
    style: Style,
    link: Option<Link>,
    /// Rows of history still to be left out.
    surplus: usize,
}

impl TextWriter {
    /// Leaves out all but the last `wanted` rows of these lines, when they come to be written.
    fn keep_last(&mut self, wanted: usize, lines: impl Iterator<Item = Line>, cols: u16) {
        let counted = self.options.lines.map(|_| lines.map(|line| line.row_count(cols)).sum::<usize>());
        self.surplus = counted.unwrap_or(0).saturating_sub(wanted);
    }

    fn write_lines(&mut self, lines: impl Iterator<Item = Line>, cols: u16) {
        let mut tables = Tables::new();
        for line in lines {
            if self.surplus > 0
                && let Some(left) = self.surplus.checked_sub(line.row_count(cols))
            {
                self.surplus = left;
                continue;
            }
            for row in &line.rows(cols, &mut tables)[std::mem::take(&mut self.surplus)..] {
                self.write_row(row, &tables);
            }
            if tables.is_full() {
                tables = Tables::new();
            }
        }
    }

    /// Copies the text without making cells, which is ten times as fast. `None` if it would take styles or widths.
    fn write_plain_block(&mut self, block: &PackedBlock, cols: usize, buffer: &mut Vec<u8>) -> Option<()> {
        (!self.options.ansi && self.surplus == 0).then_some(())?;
        let width = if self.options.join { usize::MAX } else { cols };
        let text = block.text(buffer).filter(|block| !block.may_be_continued)?.text;
        let ends = memchr::memchr_iter(b'\n', text.as_bytes());
        let lines = ends.scan(0, |start, end| Some(&text.as_bytes()[std::mem::replace(start, end + 1)..end]));
        (text.is_ascii() || lines.clone().all(|line| line.len() <= width || line.is_ascii())).then_some(())?;
        for line in lines {
            for row in line.chunks(width).chain(line.is_empty().then_some(&[][..])) {
                self.out.extend_from_slice(row);
                self.break_line();
            }
        }
        Some(())
    }

    fn write_row(&mut self, row: &Row, tables: &Tables) {
        let continues = self.options.join && row.wrapped();
        let mut cells = row.cells();
        if !continues {
            let shows = |cell: &Cell| !cell.is_space() || (self.options.ansi && cell.style() != StyleId::DEFAULT);
            cells = &cells[..cells.iter().rposition(shows).map_or(0, |last| last + 1)];
        }
        if self.options.ansi {
            for run in cells.chunk_by(|left, right| left.style() == right.style() || right.is_padding()) {
                self.change_look(tables.style(run[0].style()), tables.link(run[0].style()));
                self.write_text(run, row, tables);
            }
        } else {
            self.write_text(cells, row, tables);
        }
        if !continues {
            self.end_line();
        }
    }

    fn write_text(&mut self, cells: &[Cell], row: &Row, tables: &Tables) {
        if row.is_ascii() {
            self.out.extend(cells.iter().map(|cell| (cell.glyph() as u8).max(b' ')));
        } else {
            cells.iter().for_each(|cell| self.out.extend_from_slice(tables.text(cell, &mut [0; 4]).as_bytes()));
        }
    }

    fn change_look(&mut self, style: Style, link: Option<&Link>) {
        write_sgr(&self.style, &style, &mut self.out);
        self.style = style;
        if self.link.as_ref() != link {
            let (id, uri) = link.map_or(("", ""), |link| (&link.id, &link.uri));
            let key = if id.is_empty() { "" } else { "id=" };
            self.out.extend_from_slice(format!("\x1b]8;{key}{id};{uri}\x1b\\").as_bytes());
            self.link = link.cloned();
        }
    }

    fn end_line(&mut self) {
        self.change_look(Style::default(), None);
        self.break_line();
    }

    fn break_line(&mut self) {
        while self.out.pop_if(|byte| *byte == b' ').is_some() {}
        self.out.push(b'\n');
    }

    fn finish(mut self) -> String {
        self.end_line();
        while self.out.pop_if(|byte| *byte == b'\n').is_some() {}
        String::from_utf8(self.out).expect("cells and escapes are UTF-8")
    }
}
