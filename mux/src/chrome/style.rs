//! The theme's colours in the roles that the chrome gives them.

use ratatui::style::{Color, Style};
use tau_themes::{Paint, Theme};

/// What a piece of text means, which the theme turns into a colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Muted,
    Faint,
    Accent,
    Ok,
    Warn,
    Error,
    Info,
}

impl Tone {
    pub(super) fn style(self, theme: &Theme) -> Style {
        foreground(match self {
            Self::Plain => theme.text,
            Self::Muted => theme.muted,
            Self::Faint => theme.faint,
            Self::Accent => theme.accent,
            Self::Ok => theme.ok,
            Self::Warn => theme.warn,
            Self::Error => theme.error,
            Self::Info => theme.info,
        })
    }

    /// Says the same as the colour, for those who cannot see it.
    pub(super) fn glyph(self) -> Option<&'static str> {
        match self {
            Self::Ok => Some("✓"),
            Self::Warn => Some("!"),
            Self::Error => Some("✗"),
            Self::Plain | Self::Muted | Self::Faint | Self::Accent | Self::Info => None,
        }
    }
}

pub(super) fn foreground(paint: Paint) -> Style {
    Style::new().fg(colour(paint))
}

pub(super) fn background(paint: Paint) -> Style {
    Style::new().bg(colour(paint))
}

/// The ground of the sidebar and the bar.
pub(super) fn ground(theme: &Theme) -> Style {
    foreground(theme.text).bg(colour(theme.background))
}

/// The ground of dialogs.
pub(super) fn panel(theme: &Theme) -> Style {
    foreground(theme.text).bg(colour(theme.panel))
}

/// Text on the accent. It is reversed so that it still stands out on a terminal with no colour.
pub(super) fn chip(theme: &Theme) -> Style {
    foreground(theme.accent).bg(colour(theme.on_accent)).reversed().bold()
}

fn colour(paint: Paint) -> Color {
    match paint {
        Paint::Default => Color::Reset,
        Paint::Indexed(index) => Color::Indexed(index),
        Paint::Rgb(red, green, blue) => Color::Rgb(red, green, blue),
    }
}
