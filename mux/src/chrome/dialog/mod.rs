//! Dialogs: small state machines that take keys until they give a value or are cancelled.

mod banner;
mod confirm;
mod editor;
mod frame;
mod key_help;
mod long_message;
mod pager;
mod pane_numbers;
mod picker;
mod prompt;
mod question;
mod scroll;
mod search_line;
mod stroke;
mod toast;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use tau_panes::Size;
use tau_panes::input::{Key, MouseEvent};
use tau_themes::Theme;

pub use banner::Banner;
pub use confirm::Confirm;
pub use key_help::{KeyGroup, KeyHelp};
pub use long_message::LongMessage;
pub use pager::Pager;
pub use pane_numbers::PaneNumbers;
pub use picker::{Item, Picker};
pub use prompt::Prompt;
pub use question::{QuestionDialog, Reply};
pub use search_line::SearchLine;
pub use stroke::{Pointer, Stroke};
pub use toast::Toast;

use super::canvas::Canvas;

pub trait Dialog {
    /// What the user's answer is.
    type Value;

    fn on_key(&mut self, key: &Key) -> Outcome<Self::Value>;

    /// Pasted text never answers a dialog.
    fn on_paste(&mut self, _text: &str) {}

    fn on_mouse(&mut self, _event: &MouseEvent, _screen: Size) -> Outcome<Self::Value> {
        Outcome::Open
    }

    fn render(&self, theme: &Theme, screen: Size) -> Drawn;
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Outcome<T> {
    Open,
    Cancelled,
    Done(T),
}

impl<T> Outcome<T> {
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Outcome<U> {
        match self {
            Self::Open => Outcome::Open,
            Self::Cancelled => Outcome::Cancelled,
            Self::Done(value) => Outcome::Done(convert(value)),
        }
    }
}

/// Cells to lay over the screen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Drawn {
    pub area: Rect,
    pub buffer: Buffer,
    /// Where typed text will go. With none, the cursor is hidden.
    pub cursor: Option<Position>,
}

impl Drawn {
    fn new(canvas: Canvas, cursor: Option<Position>) -> Self {
        let buffer = canvas.finish();
        Self { area: buffer.area, buffer, cursor }
    }
}
