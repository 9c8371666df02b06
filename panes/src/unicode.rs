//! How text divides into cells: grapheme boundaries and the one width function.

use std::sync::atomic::{AtomicU8, Ordering};

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// The columns that one grapheme takes: 1 or 2, or 0 if it has nothing to show on its own.
#[inline]
pub fn width(grapheme: &str) -> usize {
    if grapheme.len() == 1 { 1 } else { grapheme.width().min(2) }
}

pub(crate) fn is_one_grapheme(text: &str) -> bool {
    text.graphemes(true).next() == Some(text)
}

/// What printing needs to know of a character.
#[derive(Clone, Copy)]
pub(crate) struct Properties(u8);

const WIDTH: u8 = 0b11;
const MAY_JOIN: u8 = 1 << 2;
const KNOWN: u8 = 1 << 3;

/// Filled on demand, so only the pages of the scripts in use ever take memory.
static CACHE: [AtomicU8; char::MAX as usize + 1] = [const { AtomicU8::new(0) }; _];

impl Properties {
    #[inline]
    pub fn of(character: char) -> Self {
        match CACHE[character as usize].load(Ordering::Relaxed) {
            0 => Self::look_up(character),
            known => Self(known),
        }
    }

    #[cold]
    fn look_up(character: char) -> Self {
        // A letter takes marks, a syllable takes Hangul vowels and finals, and half a flag takes the other half.
        let may_join = ['a', '가', '🇦'].iter().any(|&base| is_one_grapheme(&String::from_iter([base, character])));
        let columns = if character.is_control() { 0 } else { width(character.encode_utf8(&mut [0; 4])) };
        let bits = KNOWN | columns as u8 | if may_join { MAY_JOIN } else { 0 };
        CACHE[character as usize].store(bits, Ordering::Relaxed);
        Self(bits)
    }

    #[inline]
    pub fn width(self) -> usize {
        (self.0 & WIDTH).into()
    }

    /// The width of a character that shows something and cannot [join](Self::may_join).
    #[inline]
    pub fn width_alone(self) -> Option<usize> {
        matches!(self.0 & (WIDTH | MAY_JOIN), 1 | 2).then_some(self.width())
    }

    /// Whether it can extend a single character. Others can only extend a cluster, as an emoji does after a joiner.
    #[inline]
    pub fn may_join(self) -> bool {
        self.0 & MAY_JOIN != 0
    }
}
