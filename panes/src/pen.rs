//! A style and a link packed in two words, so that SGR edits and table look-ups are a few instructions.

use serde::{Deserialize, Serialize};

use crate::style::{Attributes, Color, Rgb, Style, Underline};

/// All zeroes is the default style with no link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Pen {
    /// Foreground, background, attributes and underline.
    look: u64,
    /// Underline colour, and the link's number plus one.
    extras: u64,
}

/// The bits that an SGR sequence clears, and then those that it sets.
#[derive(Clone, Copy)]
pub(crate) struct PenEdit {
    clear: Pen,
    set: Pen,
}

impl PenEdit {
    pub const NONE: Self = Self { clear: Pen::PLAIN, set: Pen::PLAIN };

    /// Learns what `change` does, which must be to set or clear bits whatever the others are.
    pub fn of(change: impl Fn(Pen) -> Pen) -> Self {
        let kept = change(Pen { look: !0, extras: !0 });
        Self { clear: Pen { look: !kept.look, extras: !kept.extras }, set: change(Pen::PLAIN) }
    }

    #[inline]
    pub fn apply(self, pen: Pen) -> Pen {
        Pen {
            look: pen.look & !self.clear.look | self.set.look,
            extras: pen.extras & !self.clear.extras | self.set.extras,
        }
    }
}

/// Spreads two words over the `slots` of a cache, where a collision costs only a miss.
#[inline(always)]
pub(crate) fn slot(first: u64, second: u64, slots: usize) -> usize {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    ((first ^ second.rotate_left(29)).wrapping_mul(GOLDEN_RATIO) >> (64 - slots.ilog2())) as usize
}

/// A field's shift and width.
type Field = (u32, u32);
const FOREGROUND: Field = (0, 26);
const BACKGROUND: Field = (26, 26);
const ATTRIBUTES: Field = (52, 8);
const UNDERLINE: Field = (60, 3);
const UNDERLINE_COLOR: Field = (0, 26);
const LINK: Field = (32, 32);

#[inline]
fn get(word: u64, (shift, width): Field) -> u32 {
    (word >> shift & ((1 << width) - 1)) as u32
}

#[inline]
fn set(word: &mut u64, (shift, width): Field, value: u32) {
    *word = *word & !(((1 << width) - 1) << shift) | u64::from(value) << shift;
}

#[inline]
fn pack(color: Color) -> u32 {
    match color {
        Color::Default => 0,
        Color::Indexed(index) => u32::from_be_bytes([1, 0, 0, index]),
        Color::Rgb(Rgb(red, green, blue)) => u32::from_be_bytes([2, red, green, blue]),
    }
}

#[inline]
fn unpack(color: u32) -> Color {
    match color.to_be_bytes() {
        [1, _, _, index] => Color::Indexed(index),
        [2, red, green, blue] => Color::Rgb(Rgb(red, green, blue)),
        _ => Color::Default,
    }
}

impl Pen {
    pub const PLAIN: Self = Self { look: 0, extras: 0 };

    #[inline]
    pub fn slot(self, slots: usize) -> usize {
        slot(self.look, self.extras, slots)
    }

    pub fn new(style: Style, link: Option<u32>) -> Self {
        let mut pen = Self::default();
        pen.set_foreground(style.foreground);
        pen.set_background(style.background);
        pen.set_underline_color(style.underline_color);
        pen.set_underline(style.underline);
        pen.add(style.attributes);
        pen.set_link(link);
        pen
    }

    #[inline]
    pub fn style(self) -> Style {
        use Underline::*;
        Style {
            foreground: unpack(get(self.look, FOREGROUND)),
            background: unpack(get(self.look, BACKGROUND)),
            underline_color: unpack(get(self.extras, UNDERLINE_COLOR)),
            underline: [None, Single, Double, Curly, Dotted, Dashed, None, None][get(self.look, UNDERLINE) as usize],
            attributes: Attributes::from_bits_retain(get(self.look, ATTRIBUTES) as u8),
        }
    }

    #[inline]
    pub fn link(self) -> Option<u32> {
        get(self.extras, LINK).checked_sub(1)
    }

    /// What erasing leaves behind: the background colour and nothing else.
    #[inline]
    pub fn background_only(self) -> Self {
        Self { look: u64::from(get(self.look, BACKGROUND)) << BACKGROUND.0, extras: 0 }
    }

    /// SGR 0, which leaves the link open.
    #[inline]
    pub fn reset_style(&mut self) {
        self.look = 0;
        set(&mut self.extras, UNDERLINE_COLOR, 0);
    }

    #[inline]
    pub fn set_foreground(&mut self, color: Color) {
        set(&mut self.look, FOREGROUND, pack(color));
    }

    #[inline]
    pub fn set_background(&mut self, color: Color) {
        set(&mut self.look, BACKGROUND, pack(color));
    }

    #[inline]
    pub fn set_underline_color(&mut self, color: Color) {
        set(&mut self.extras, UNDERLINE_COLOR, pack(color));
    }

    #[inline]
    pub fn set_underline(&mut self, underline: Underline) {
        set(&mut self.look, UNDERLINE, underline as u32);
    }

    #[inline]
    pub fn add(&mut self, attributes: Attributes) {
        self.look |= u64::from(attributes.bits()) << ATTRIBUTES.0;
    }

    #[inline]
    pub fn remove(&mut self, attributes: Attributes) {
        self.look &= !(u64::from(attributes.bits()) << ATTRIBUTES.0);
    }

    pub fn set_link(&mut self, link: Option<u32>) {
        set(&mut self.extras, LINK, link.map_or(0, |id| id + 1));
    }
}
