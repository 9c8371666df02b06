//! What the outer terminal can do, and what it told us about its looks.

use serde::{Deserialize, Serialize};
use tau_panes::{Attributes, Color, Rgb, Style, Underline};
use tau_themes::{Depth, Paint};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Capabilities {
    pub drawing: Drawing,
    /// `NO_COLOR` is set. That is for tau's chrome: programs in panes decide for themselves.
    pub no_color: bool,
    pub kitty_keyboard: bool,
    pub kitty_graphics: bool,
    /// Known to take OSC 52. Others may, unannounced.
    pub clipboard: bool,
    pub notifications: Option<NotificationSequence>,
    /// As the terminal gave them, or else its environment. Empty if unknown.
    pub name: String,
    pub version: String,
}

impl Capabilities {
    /// The depth to fit the theme to.
    pub fn chrome_depth(&self) -> Depth {
        if self.no_color { Depth::Mono } else { self.drawing.depth }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum NotificationSequence {
    Osc9,
    Osc99,
    Osc777,
}

/// The capabilities that change how a frame is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Drawing {
    pub depth: Depth,
    pub utf8: bool,
    /// Mode 2026.
    pub synchronized_output: bool,
    /// GNU Screen and the Linux console show italics as reversed or coloured text.
    pub italics: bool,
    /// Curly and other underlines, and their colours.
    pub styled_underlines: bool,
    /// OSC 8.
    pub hyperlinks: bool,
    /// Mode 2027 is on: the terminal measures whole graphemes, as we do.
    pub graphemes: bool,
    /// DECSLRM.
    pub side_margins: bool,
    /// BCE.
    pub erases_in_color: bool,
    /// REP.
    pub repeats: bool,
    /// DECSCUSR.
    pub cursor_shapes: bool,
}

impl Default for Drawing {
    fn default() -> Self {
        Self::PLAIN
    }
}

impl Drawing {
    /// Sixteen colours, UTF-8 and nothing else.
    pub const PLAIN: Self = Self {
        depth: Depth::Ansi16,
        utf8: true,
        synchronized_output: false,
        italics: false,
        styled_underlines: false,
        hyperlinks: false,
        graphemes: false,
        side_margins: false,
        erases_in_color: false,
        repeats: false,
        cursor_shapes: false,
    };

    /// The nearest style that the terminal can show.
    pub fn reduce(&self, mut style: Style) -> Style {
        if !self.styled_underlines {
            style.underline_color = Color::Default;
            if style.underline != Underline::None {
                style.underline = Underline::Single;
            }
        }
        if !self.italics {
            style.attributes -= Attributes::ITALIC;
        }
        if self.depth != Depth::TrueColor {
            for color in [&mut style.foreground, &mut style.background, &mut style.underline_color] {
                *color = color_of(paint_of(*color).reduce(self.depth));
            }
        }
        style
    }
}

fn paint_of(color: Color) -> Paint {
    match color {
        Color::Default => Paint::Default,
        Color::Indexed(index) => Paint::Indexed(index),
        Color::Rgb(Rgb(red, green, blue)) => Paint::Rgb(red, green, blue),
    }
}

/// A theme's colour as a cell's, for a highlight.
pub fn color_of(paint: Paint) -> Color {
    match paint {
        Paint::Default => Color::Default,
        Paint::Indexed(index) => Color::Indexed(index),
        Paint::Rgb(red, green, blue) => Color::Rgb(Rgb(red, green, blue)),
    }
}

/// The terminal's own colours, as far as it has told us.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct HostColors {
    pub foreground: Option<Rgb>,
    pub background: Option<Rgb>,
    pub palette: [Option<Rgb>; 16],
    pub dark: Option<bool>,
}
