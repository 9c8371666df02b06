//! What a frame is made of: rectangles of content, bottom to top, and a cursor.

use std::ops::Range;

use ratatui::layout::Rect;
use tau_panes::{Row, Style, Tables, Terminal};

use super::Sprite;

/// An opaque rectangle. Content that is too big is cut at the right and bottom, and too small is padded with blanks.
#[derive(Clone, Copy)]
pub struct Layer<'a> {
    /// Names the content from frame to frame. Two terminals never share a key, as their row versions would clash.
    pub key: u64,
    pub area: Rect,
    pub content: Content<'a>,
    /// The content's row that shows at the top of the area.
    pub row_offset: u16,
    pub highlights: &'a [Highlight],
    /// The terminal whose images and colours the rows refer to.
    pub terminal: Option<&'a Terminal>,
}

#[derive(Clone, Copy)]
pub enum Content<'a> {
    Pane(&'a Terminal),
    /// A pane in the middle of a synchronized frame. What is shown of it stays, cursor included, and its live rows
    /// fill only the places where it was not shown.
    Held(&'a Terminal),
    /// A scrolled-back view. `version` changes whenever the rows do.
    Rows {
        rows: &'a [Row],
        tables: &'a Tables,
        version: u64,
    },
    Sprite(&'a Sprite),
}

/// Restyles part of a row, for a selection or a match. Later ones win.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Highlight {
    /// In the content's coordinates, as are the columns.
    pub row: u16,
    pub cols: Range<u16>,
    /// Colours that are not the default replace the cell's, and attributes are added. With no background, the cells
    /// are reversed instead, so that a highlight always shows.
    pub style: Style,
}

/// In the screen's coordinates, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cursor {
    pub col: u16,
    pub row: u16,
    /// The DECSCUSR number: 0 is the user's own shape.
    pub shape: u8,
}

impl<'a> Layer<'a> {
    /// A layer with no highlights. A pane taller than the area is offset to keep its cursor in view.
    pub fn new(key: u64, area: Rect, content: Content<'a>) -> Self {
        let row_offset =
            content.terminal().map_or(0, |terminal| (terminal.cursor().row + 1).saturating_sub(area.height));
        Self { key, area, content, row_offset, highlights: &[], terminal: content.terminal() }
    }

    /// Where the pane's cursor falls on the screen, unless it is hidden or outside the area.
    pub fn cursor(&self) -> Option<Cursor> {
        let cursor = self.content.terminal()?.cursor();
        let row = cursor.row.checked_sub(self.row_offset)?;
        (cursor.visible && cursor.col < self.area.width && row < self.area.height).then(|| Cursor {
            col: self.area.x + cursor.col,
            row: self.area.y + row,
            shape: cursor.shape,
        })
    }

    /// The number of the content's row that shows on this row of the screen.
    pub(super) fn content_row(&self, screen_row: u16) -> usize {
        usize::from(screen_row - self.area.y) + usize::from(self.row_offset)
    }
}

impl<'a> Content<'a> {
    pub(super) fn terminal(self) -> Option<&'a Terminal> {
        match self {
            Self::Pane(terminal) | Self::Held(terminal) => Some(terminal),
            Self::Rows { .. } | Self::Sprite(_) => None,
        }
    }

    pub fn tables(self) -> &'a Tables {
        match self {
            Self::Pane(terminal) | Self::Held(terminal) => terminal.tables(),
            Self::Rows { tables, .. } => tables,
            Self::Sprite(sprite) => sprite.tables(),
        }
    }

    #[inline]
    pub fn row(self, index: usize) -> Option<&'a Row> {
        match self {
            Self::Pane(terminal) | Self::Held(terminal) => {
                (index < usize::from(terminal.size().rows)).then(|| terminal.row(index as u16))
            }
            Self::Rows { rows, .. } => rows.get(index),
            Self::Sprite(sprite) => sprite.rows().get(index),
        }
    }
}
