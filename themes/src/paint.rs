//! One colour, and its nearest neighbour in a smaller palette.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Paint {
    /// The terminal's own foreground or background.
    #[default]
    Default,
    Indexed(u8),
    Rgb(u8, u8, u8),
}

/// How many colours a terminal shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Depth {
    Mono,
    Ansi16,
    Ansi256,
    TrueColor,
}

/// The steps of xterm's 6x6x6 colour cube.
const CUBE: [u8; 6] = [0, 95, 135, 175, 215, 255];
/// Channels closer together than this look grey.
const GREY_CHROMA: u8 = 40;

impl Paint {
    /// Reads `#rgb` or `#rrggbb`.
    pub fn from_hex(text: &str) -> Option<Self> {
        let digits = text.strip_prefix('#')?.chars().map(|digit| Some(digit.to_digit(16)? as u8));
        match digits.collect::<Option<Vec<_>>>()?[..] {
            [red, green, blue] => Some(Self::Rgb(red * 17, green * 17, blue * 17)),
            [r1, r0, g1, g0, b1, b0] => Some(Self::Rgb(r1 << 4 | r0, g1 << 4 | g0, b1 << 4 | b0)),
            _ => None,
        }
    }

    /// What the colour looks like. The first 16 are taken to be those of the Linux console, the most common
    /// terminal that has no others.
    pub fn rgb(self) -> Option<(u8, u8, u8)> {
        match self {
            Self::Default => None,
            Self::Rgb(red, green, blue) => Some((red, green, blue)),
            Self::Indexed(index) => Some(indexed_rgb(index)),
        }
    }

    /// The nearest colour that a terminal of this depth has.
    pub fn reduce(self, depth: Depth) -> Self {
        match (self, depth) {
            (_, Depth::Mono) => Self::Default,
            (Self::Rgb(red, green, blue), Depth::Ansi256) => Self::Indexed(to_256(red, green, blue)),
            (Self::Rgb(red, green, blue), Depth::Ansi16) => Self::Indexed(to_16(red, green, blue)),
            (Self::Indexed(index @ 16..), Depth::Ansi16) => {
                let (red, green, blue) = indexed_rgb(index);
                Self::Indexed(to_16(red, green, blue))
            }
            _ => self,
        }
    }
}

pub(crate) fn indexed_rgb(index: u8) -> (u8, u8, u8) {
    match index {
        3 => (170, 85, 0),
        0..16 => {
            let channel = |bit: u8| (index >> bit & 1) * 170 + index / 8 * 85;
            (channel(0), channel(1), channel(2))
        }
        16..232 => {
            let step = usize::from(index - 16);
            (CUBE[step / 36], CUBE[step / 6 % 6], CUBE[step % 6])
        }
        232.. => {
            let grey = 8 + (index - 232) * 10;
            (grey, grey, grey)
        }
    }
}

/// The nearest entry of the colour cube or the grey ramp. Never one of the first 16, which users redefine.
pub fn to_256(red: u8, green: u8, blue: u8) -> u8 {
    let step = |value: u8| if value < 48 { 0 } else { (value.max(75) - 35) / 40 };
    let cube = 16 + 36 * step(red) + 6 * step(green) + step(blue);
    let mean = (3 * u16::from(red) + 4 * u16::from(green) + 2 * u16::from(blue)) / 9;
    let grey = 232 + (mean.saturating_sub(3) / 10).min(23) as u8;
    let away = |index| distance((red, green, blue), indexed_rgb(index));
    if away(grey) < away(cube) { grey } else { cube }
}

/// The ANSI colour of the same hue. Going by distance would turn every pastel grey.
pub fn to_16(red: u8, green: u8, blue: u8) -> u8 {
    let (low, high) = (red.min(green).min(blue), red.max(green).max(blue));
    let middle = low.midpoint(high);
    if high - low < GREY_CHROMA {
        return match middle {
            0..48 => 0,
            48..128 => 8,
            128..213 => 7,
            213.. => 15,
        };
    }
    let hue = u8::from(red > middle) | u8::from(green > middle) << 1 | u8::from(blue > middle) << 2;
    if high > 212 { hue + 8 } else { hue }
}

/// Squared distance, weighted by the eye's sensitivity to each channel.
pub(crate) fn distance(one: (u8, u8, u8), other: (u8, u8, u8)) -> u32 {
    let squared = |a: u8, b: u8| u32::from(a.abs_diff(b)).pow(2);
    3 * squared(one.0, other.0) + 4 * squared(one.1, other.1) + 2 * squared(one.2, other.2)
}

/// The WCAG contrast ratio, from 1 to 21. Unknown if either is the terminal's default.
pub fn contrast(one: Paint, other: Paint) -> Option<f32> {
    let (one, other) = (luminance(one.rgb()?) + 0.05, luminance(other.rgb()?) + 0.05);
    Some(one.max(other) / one.min(other))
}

pub(crate) fn luminance((red, green, blue): (u8, u8, u8)) -> f32 {
    let linear = |channel: u8| match f32::from(channel) / 255.0 {
        value @ ..=0.04045 => value / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    };
    0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue)
}
