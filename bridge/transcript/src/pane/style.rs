//! Colours from the terminal's own palette, so that the viewer suits any theme.

use ratatui::style::{Color, Style};

use crate::highlight::Token;
use crate::present::Tone;

pub const PLAIN: Style = Style::new();
pub const MUTED: Style = Style::new().dim();
pub const BOLD: Style = Style::new().bold();
/// Not blue, which many palettes make unreadable on black.
pub const ACCENT: Style = Style::new().fg(Color::Cyan);
pub const CODE: Style = Style::new().fg(Color::Yellow);
pub const MATCH: Style = Style::new().fg(Color::Black).bg(Color::Yellow).not_dim();

pub fn tone(tone: Tone) -> Style {
    match tone {
        Tone::Plain => PLAIN,
        Tone::Muted => MUTED,
        Tone::User => ACCENT,
        Tone::Agent => PLAIN.magenta(),
        Tone::Good => PLAIN.green(),
        Tone::Warning => PLAIN.yellow(),
        Tone::Bad => PLAIN.red(),
    }
}

pub fn token(token: Token) -> Style {
    match token {
        Token::Comment => MUTED.italic(),
        Token::String | Token::Added => PLAIN.green(),
        Token::Keyword => PLAIN.magenta(),
        Token::Number => PLAIN.yellow(),
        Token::Name | Token::Hunk => ACCENT,
        Token::Removed => PLAIN.red(),
        Token::Header => BOLD,
    }
}
