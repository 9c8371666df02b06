//! How text divides into cells: grapheme boundaries and the one width function.

use unicode_width::UnicodeWidthStr;

/// The columns that one grapheme takes: 1 or 2, or 0 if it has nothing to show on its own.
#[inline]
pub fn width(grapheme: &str) -> usize {
    if grapheme.len() == 1 { 1 } else { grapheme.width().min(2) }
}
