//! The state of one terminal and what its owner can ask of it. Each submodule adds one family of operations.

mod capture;
mod control;
mod cursor;
mod erase;
mod graphics;
mod modes;
mod osc;
mod params;
mod parser;
#[cfg(test)]
mod parser_tests;
mod print;
mod read;
mod reflow;
mod reports;
mod resize;
mod runs;
mod scroll;
mod sgr;
mod snapshot;
mod strings;

use serde::{Deserialize, Serialize};

pub use self::cursor::Cursor;
use self::cursor::{Caret, Margins, SavedCursor};
use self::modes::Modes;
use self::parser::Parser;
pub use self::read::{ReadOptions, Reading};
pub use self::snapshot::SnapshotError;
use crate::cell::Cell;
use crate::event::{Directory, Event, Outbox};
use crate::graphics::Graphics;
use crate::grid::Grid;
use crate::history::{History, LineId};
use crate::host::{ColorOverrides, Host};
use crate::input_modes::InputModes;
use crate::row::Row;
use crate::size::Size;
use crate::tables::Tables;

/// The most columns or rows: beyond any display, and few enough cells for a cluster's index to fit in one.
pub const MAX_DIMENSION: u16 = 2000;

/// What the main and alternate screens each have their own of.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Screen {
    /// The alternate screen has no rows until it is used.
    grid: Grid,
    saved_cursor: Option<SavedCursor>,
    /// The kitty keyboard flags that were current before each push.
    keyboard_stack: Vec<u8>,
    keyboard_flags: u8,
}

/// Its fields, in order, are the snapshot format: see [`Terminal::snapshot`] before changing them.
#[derive(Serialize, Deserialize)]
pub struct Terminal {
    cols: usize,
    rows: usize,
    screen: Screen,
    hidden_screen: Screen,
    alternate: bool,
    tables: Tables,
    #[serde(skip)]
    history: History,
    /// A screen that grows takes back only lines from this id on, so that what was cleared stays away.
    first_recallable_line: LineId,
    caret: Caret,
    /// A cell in the caret's pen, worked out when first needed.
    #[serde(skip)]
    template: Option<Cell>,
    #[serde(skip)]
    batch: Box<runs::Batch>,
    /// What REP repeats.
    last_printed: Option<char>,
    cursor_shape: u8,
    margins: Margins,
    tab_stops: Vec<bool>,
    modes: Modes,
    title: String,
    title_stack: Vec<String>,
    directory: Option<Directory>,
    colors: ColorOverrides,
    host: Host,
    graphics: Graphics,
    /// Counts changes, and stamps the rows they touch.
    clock: u64,
    parser: Parser,
    outbox: Outbox,
}

impl Terminal {
    /// Each side of `size` is held between 1 and [`MAX_DIMENSION`].
    pub fn new(size: Size, history: History) -> Self {
        let (cols, rows) = dimensions(size);
        Self {
            cols,
            rows,
            screen: Screen { grid: Grid::new(rows), ..Screen::default() },
            hidden_screen: Screen::default(),
            alternate: false,
            tables: Tables::new(),
            history,
            first_recallable_line: LineId(0),
            caret: Caret::default(),
            template: None,
            batch: Box::default(),
            last_printed: None,
            cursor_shape: 0,
            margins: Margins::whole(cols, rows),
            tab_stops: cursor::default_tab_stops(0..cols).collect(),
            modes: Modes::default(),
            title: String::new(),
            title_stack: Vec::new(),
            directory: None,
            colors: ColorOverrides::new(),
            host: Host::default(),
            graphics: Graphics::default(),
            clock: 0,
            parser: Parser::default(),
            outbox: Outbox::default(),
        }
    }

    pub fn feed(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            bytes = &bytes[self.feed_to_frame_end(bytes)..];
        }
    }

    /// Like [`feed`](Self::feed), but stops just after the end of a synchronized update, so that the finished
    /// frame can be painted. Returns the number of bytes used.
    pub fn feed_to_frame_end(&mut self, bytes: &[u8]) -> usize {
        let before = (self.cursor(), self.input_modes());
        let used = self.parse(bytes);
        self.clock += u64::from(before != (self.cursor(), self.input_modes()));
        used
    }

    /// The bytes to write to the program, in the order it asked.
    pub fn take_replies(&mut self) -> Vec<u8> {
        self.outbox.take_replies()
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        self.outbox.take_events()
    }

    /// Starts or stops keeping printed text for [`take_tap`](Self::take_tap).
    pub fn set_tap(&mut self, on: bool) {
        self.outbox.set_tap(on);
    }

    /// The plain text printed since the last call. A line feed or a move to another row is a newline, and a move
    /// to the right is spaces, which is how some programs print them. Tabs and carriage returns are kept; soft
    /// wraps leave no trace.
    pub fn take_tap(&mut self) -> String {
        self.outbox.take_tap()
    }

    pub fn size(&self) -> Size {
        Size::new(self.cols as u16, self.rows as u16)
    }

    /// Row `y` of the active screen, counted from 0 at the top. Panics below the screen.
    #[inline]
    pub fn row(&self, y: u16) -> &Row {
        &self.screen.grid[y.into()]
    }

    #[inline]
    pub fn tables(&self) -> &Tables {
        &self.tables
    }

    pub fn input_modes(&self) -> InputModes {
        InputModes { kitty_flags: self.screen.keyboard_flags, ..self.modes.input }
    }

    /// Free of control characters, and empty until a program sets it.
    pub fn title(&self) -> &str {
        &self.title
    }

    pub fn directory(&self) -> Option<&Directory> {
        self.directory.as_ref()
    }

    /// Every row gets a new version when these change.
    pub fn color_overrides(&self) -> &ColorOverrides {
        &self.colors
    }

    pub fn is_alternate(&self) -> bool {
        self.alternate
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn history_mut(&mut self) -> &mut History {
        &mut self.history
    }

    /// The id that the line on row `y` of the main screen has, or will have, in history.
    pub fn line_id(&self, y: u16) -> LineId {
        let main = if self.alternate { &self.hidden_screen } else { &self.screen };
        let lines_above = main.grid.iter().take(y.into()).filter(|row| !row.wrapped()).count();
        LineId(self.history.next_line_id().0 - u64::from(self.history.is_open()) + lines_above as u64)
    }

    /// Grows whenever the rows, cursor, title, colours or input modes change.
    #[inline]
    pub fn changes(&self) -> u64 {
        self.clock
    }

    /// A full reset, which also drops any half-received sequence. History stays, and gains the main screen.
    pub fn reset(&mut self) {
        self.parser = Parser::default();
        self.hard_reset();
    }

    fn hard_reset(&mut self) {
        self.use_alternate_screen(false);
        self.soft_reset();
        self.clear_screen();
        self.screen = Screen { grid: std::mem::take(&mut self.screen.grid), ..Screen::default() };
        self.hidden_screen = Screen::default();
        self.move_to(0, 0);
        self.last_printed = None;
        self.cursor_shape = 0;
        self.tab_stops = cursor::default_tab_stops(0..self.cols).collect();
        self.modes = Modes::default();
        self.set_title("");
        self.title_stack.clear();
        self.colors.clear();
        self.graphics.abandon_upload(self.history.store_mut());
    }

    /// The row, stamped as changed.
    #[inline(always)]
    fn edit_row(&mut self, y: usize) -> &mut Row {
        self.clock += 1;
        let row = &mut self.screen.grid[y];
        row.stamp(self.clock);
        row
    }

    fn stamp_all_rows(&mut self) {
        for y in 0..self.rows {
            self.edit_row(y);
        }
    }

    /// Call only where no cell is held outside the screens.
    #[inline]
    fn collect_if_full(&mut self) {
        if self.tables.is_full() {
            self.collect();
        }
    }

    #[cold]
    fn collect(&mut self) {
        let screens = [&self.screen, &self.hidden_screen];
        let rows = screens.iter().flat_map(|screen| screen.grid.iter());
        let saved_pens = screens.iter().filter_map(|screen| Some(screen.saved_cursor?.caret.pen));
        self.tables.collect(rows.flat_map(Row::cells).copied(), saved_pens.chain([self.caret.pen]));
        self.template = None;
    }
}

fn dimensions(size: Size) -> (usize, usize) {
    (size.cols.clamp(1, MAX_DIMENSION).into(), size.rows.clamp(1, MAX_DIMENSION).into())
}
