//! One position on the screen, packed in eight bytes. What does not fit lives in [`Tables`](crate::Tables).

use serde::{Deserialize, Serialize};

/// A style and its link, as an index into the tables of one terminal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct StyleId(pub(crate) u32);

impl StyleId {
    /// No colours, attributes or link.
    pub const DEFAULT: Self = Self(0);

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct CellFlags: u8 {
        /// The left half of a two-column glyph. A `SPACER` always follows.
        const WIDE = 1;
        /// The right half of a two-column glyph. It has no text.
        const SPACER = 1 << 1;
        /// The last column, left empty because a wide glyph did not fit. It has no text.
        const WRAP_SPACER = 1 << 2;
        /// The glyph is the index of a grapheme cluster, not a character.
        const CLUSTER = 1 << 4;
    }
}

/// From the low end: 24 bits of glyph, 8 of flags, 32 of style. All zeroes is a blank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Cell(u64);

const _: () = assert!(size_of::<Cell>() == 8);

const GLYPH_MASK: u64 = 0xff_ffff;
const FLAGS_SHIFT: u32 = 24;
const STYLE_SHIFT: u32 = 32;

impl Cell {
    pub const BLANK: Self = Self(0);

    #[inline]
    pub const fn new(character: char, style: StyleId) -> Self {
        Self::blank(style).with_glyph(character as u32)
    }

    #[inline]
    pub const fn blank(style: StyleId) -> Self {
        Self((style.0 as u64) << STYLE_SHIFT)
    }

    /// The right half that goes with this wide cell.
    #[inline]
    pub const fn spacer(self) -> Self {
        Self::blank(self.style()).with_flags(CellFlags::SPACER)
    }

    /// Adds `flags` to those already set.
    #[inline]
    pub const fn with_flags(self, flags: CellFlags) -> Self {
        Self(self.0 | (flags.bits() as u64) << FLAGS_SHIFT)
    }

    #[inline]
    pub const fn without_flags(self, flags: CellFlags) -> Self {
        Self(self.0 & !((flags.bits() as u64) << FLAGS_SHIFT))
    }

    #[inline]
    pub(crate) const fn with_glyph(self, glyph: u32) -> Self {
        Self(self.0 & !GLYPH_MASK | glyph as u64)
    }

    #[inline]
    pub(crate) const fn without_style(self) -> Self {
        Self(self.0 as u32 as u64)
    }

    /// A code point, a cluster's index, or 0 where nothing was written.
    #[inline]
    pub const fn glyph(self) -> u32 {
        (self.0 & GLYPH_MASK) as u32
    }

    /// The cell's one character, a space for blanks and spacers; `None` for a cluster.
    #[inline]
    pub fn character(self) -> Option<char> {
        match self.glyph() {
            _ if self.is_cluster() => None,
            0 => Some(' '),
            glyph => char::from_u32(glyph),
        }
    }

    #[inline]
    pub const fn style(self) -> StyleId {
        StyleId((self.0 >> STYLE_SHIFT) as u32)
    }

    #[inline]
    pub const fn flags(self) -> CellFlags {
        CellFlags::from_bits_retain((self.0 >> FLAGS_SHIFT) as u8)
    }

    #[inline]
    pub const fn is_wide(self) -> bool {
        self.flags().contains(CellFlags::WIDE)
    }

    #[inline]
    pub const fn is_spacer(self) -> bool {
        self.flags().contains(CellFlags::SPACER)
    }

    #[inline]
    pub const fn is_wrap_spacer(self) -> bool {
        self.flags().contains(CellFlags::WRAP_SPACER)
    }

    #[inline]
    pub const fn is_cluster(self) -> bool {
        self.flags().contains(CellFlags::CLUSTER)
    }

    /// Whether it adds nothing to the row's text, as both kinds of spacer do.
    #[inline]
    pub const fn is_padding(self) -> bool {
        self.flags().intersects(CellFlags::SPACER.union(CellFlags::WRAP_SPACER))
    }

    /// Whether it is empty or a space, in any style.
    #[inline]
    pub const fn is_space(self) -> bool {
        matches!(self.0 as u32, 0 | 0x20)
    }

    /// Whether it is empty or one ASCII character, with no flags.
    #[inline]
    pub const fn is_ascii(self) -> bool {
        (self.0 as u32) < 0x80
    }

    #[inline]
    pub(crate) const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// The packed form, for comparing and hashing in bulk.
    #[inline]
    pub const fn bits(self) -> u64 {
        self.0
    }
}
