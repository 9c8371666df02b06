//! Chrome, packed once from a ratatui buffer into rows that are safe to show.

use std::sync::atomic::{AtomicU64, Ordering};

use ratatui::buffer::Buffer;
use ratatui::style::{Color as UiColor, Modifier};
use tau_panes::{Attributes, Cell, Color, Rgb, Row, Size, Style, StyleId, Tables, Underline, width};
use unicode_segmentation::UnicodeSegmentation;

use super::glyph::REPLACEMENT;
use crate::outer::is_control;

static NEXT_VERSION: AtomicU64 = AtomicU64::new(1);

#[derive(Clone, Debug)]
pub struct Sprite {
    size: Size,
    rows: Vec<Row>,
    tables: Tables,
    version: u64,
}

impl Sprite {
    pub fn size(&self) -> Size {
        self.size
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn tables(&self) -> &Tables {
        &self.tables
    }

    /// Differs between any two sprites that were packed apart.
    pub fn version(&self) -> u64 {
        self.version
    }
}

impl From<&Buffer> for Sprite {
    /// The buffer's own position is ignored: a layer says where the sprite goes.
    fn from(buffer: &Buffer) -> Self {
        let size = Size::new(buffer.area.width, buffer.area.height);
        let mut tables = Tables::new();
        let lines = buffer.content.chunks(usize::from(size.cols).max(1));
        let rows = lines.map(|line| pack(line, &mut tables)).collect();
        Self { size, rows, tables, version: NEXT_VERSION.fetch_add(1, Ordering::Relaxed) }
    }
}

fn pack(line: &[ratatui::buffer::Cell], tables: &mut Tables) -> Row {
    let mut cells = Vec::with_capacity(line.len());
    let (mut look, mut style) = ((UiColor::Reset, UiColor::Reset, Modifier::empty()), StyleId::DEFAULT);
    while let Some(source) = line.get(cells.len()) {
        if look != (source.fg, source.bg, source.modifier) {
            look = (source.fg, source.bg, source.modifier);
            style = tables.intern_style(style_of(source), None);
        }
        let cell = match source.symbol().as_bytes() {
            &[byte @ b' '..=b'~'] => Cell::new(char::from(byte), style),
            _ => tables.intern_cell(printable(source.symbol()), style),
        };
        match cell.is_wide() {
            true if cells.len() + 1 < line.len() => cells.extend([cell, cell.spacer()]),
            true => cells.push(Cell::blank(style)),
            false => cells.push(cell),
        }
    }
    let written = cells.iter().rposition(|cell| !cell.is_space() || cell.style() != StyleId::DEFAULT);
    cells.truncate(written.map_or(0, |last| last + 1));
    cells.shrink_to_fit();
    Row::from_cells(cells, false)
}

/// The one grapheme that a cell has room for.
fn printable(symbol: &str) -> &str {
    match symbol.graphemes(true).next() {
        Some(grapheme) if grapheme.contains(is_control) => REPLACEMENT,
        Some(grapheme) if width(grapheme) > 0 => grapheme,
        _ => " ",
    }
}

fn style_of(cell: &ratatui::buffer::Cell) -> Style {
    const ATTRIBUTES: [(Modifier, Attributes); 7] = [
        (Modifier::BOLD, Attributes::BOLD),
        (Modifier::DIM, Attributes::DIM),
        (Modifier::ITALIC, Attributes::ITALIC),
        (Modifier::SLOW_BLINK.union(Modifier::RAPID_BLINK), Attributes::BLINK),
        (Modifier::REVERSED, Attributes::REVERSE),
        (Modifier::HIDDEN, Attributes::HIDDEN),
        (Modifier::CROSSED_OUT, Attributes::STRIKE),
    ];
    let present = ATTRIBUTES.into_iter().filter(|(modifier, _)| cell.modifier.intersects(*modifier));
    Style {
        foreground: color_of(cell.fg),
        background: color_of(cell.bg),
        underline_color: Color::Default,
        underline: if cell.modifier.contains(Modifier::UNDERLINED) { Underline::Single } else { Underline::None },
        attributes: present.map(|(_, attribute)| attribute).collect(),
    }
}

fn color_of(color: UiColor) -> Color {
    use UiColor::*;
    const ANSI: [UiColor; 16] = [
        Black,
        Red,
        Green,
        Yellow,
        Blue,
        Magenta,
        Cyan,
        Gray,
        DarkGray,
        LightRed,
        LightGreen,
        LightYellow,
        LightBlue,
        LightMagenta,
        LightCyan,
        White,
    ];
    match color {
        Indexed(index) => Color::Indexed(index),
        UiColor::Rgb(red, green, blue) => Color::Rgb(self::Rgb(red, green, blue)),
        named => ANSI.iter().position(|ansi| *ansi == named).map_or(Color::Default, |at| Color::Indexed(at as u8)),
    }
}
