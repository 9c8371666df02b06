//! What programs can ask about the terminal that the user sits at, and the colours they have changed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::style::Rgb;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Host {
    pub foreground: Rgb,
    pub background: Rgb,
    /// Colours 0 to 15. The others are xterm's cube and greys.
    pub palette: [Rgb; 16],
    /// Width and height.
    pub cell_pixels: (u16, u16),
    pub dark: bool,
    /// It has the kitty graphics protocol.
    #[serde(default)]
    pub shows_images: bool,
}

/// xterm's colours, on black.
impl Default for Host {
    fn default() -> Self {
        let palette = [
            0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5, 0x7f7f7f, 0xff0000,
            0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
        ]
        .map(|hex: u32| Rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8));
        Self {
            foreground: palette[7],
            background: palette[0],
            palette,
            cell_pixels: (8, 16),
            dark: true,
            shows_images: false,
        }
    }
}

impl Host {
    pub fn color(&self, slot: ColorSlot) -> Rgb {
        match slot {
            ColorSlot::Foreground | ColorSlot::Cursor => self.foreground,
            ColorSlot::Background => self.background,
            ColorSlot::Indexed(index @ ..16) => self.palette[usize::from(index)],
            ColorSlot::Indexed(index @ ..232) => {
                let level = |step: u8| [0, 95, 135, 175, 215, 255][usize::from((index - 16) / step % 6)];
                Rgb(level(36), level(6), level(1))
            }
            ColorSlot::Indexed(index) => {
                let grey = 8 + 10 * (index - 232);
                Rgb(grey, grey, grey)
            }
        }
    }
}

/// A colour that a program can query and set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ColorSlot {
    Indexed(u8),
    Foreground,
    Background,
    Cursor,
}

/// The colours that a program has set with OSC 4, 10, 11 and 12. Nearly always empty.
pub type ColorOverrides = BTreeMap<ColorSlot, Rgb>;

/// Reads X11's `rgb:R/G/B` and `#RGB`, with one to four hexadecimal digits a channel.
pub(crate) fn parse_color(text: &str) -> Option<Rgb> {
    let value = |digits: &str| u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() <= 4);
    let channels: Option<Vec<u32>> = if let Some(list) = text.strip_prefix("rgb:") {
        list.split('/').map(|digits| Some(value(digits)? * 255 / ((1 << (4 * digits.len())) - 1))).collect()
    } else {
        let digits = text.strip_prefix('#').filter(|digits| digits.len() % 3 == 0)?;
        let each = digits.len() / 3;
        (0..3).map(|i| Some(value(digits.get(i * each..(i + 1) * each)?)? << 8 >> (4 * each))).collect()
    };
    match channels?[..] {
        [red, green, blue] => Some(Rgb(red as u8, green as u8, blue as u8)),
        _ => None,
    }
}
