//! Shows text that may be longer than the screen.

use std::cell::RefCell;

use tau_panes::Size;
use tau_panes::input::{Key, MouseEvent};
use tau_themes::Theme;

use super::frame::Frame;
use super::scroll::Scroll;
use super::stroke::{Pointer, Stroke};
use super::{Dialog, Drawn, Outcome};
use crate::chrome::canvas::{count, rows};
use crate::chrome::style::Tone;
use crate::chrome::text;

/// The body is as wide as the text, within these bounds.
const NARROWEST: u16 = 40;
const WIDEST: u16 = 120;

#[derive(Clone, Debug)]
pub struct Pager {
    title: String,
    text: String,
    width: u16,
    scroll: Scroll,
    /// The text at the width last drawn, so that scrolling costs no more than the rows in view.
    wrapped: RefCell<Option<(u16, Vec<String>)>>,
}

impl Pager {
    pub fn new(title: impl Into<String>, text: impl Into<String>) -> Self {
        let text = text.into();
        let width = text.lines().map(text::width).max().unwrap_or(0).clamp(NARROWEST, WIDEST);
        Self { title: title.into(), text, width, scroll: Scroll::default(), wrapped: RefCell::default() }
    }

    fn with_placement<R>(&self, screen: Size, use_it: impl FnOnce(Frame, &[String]) -> R) -> R {
        let width = self.width.min(Frame::room(screen).cols);
        let mut wrapped = self.wrapped.borrow_mut();
        wrapped.take_if(|(wrapped_to, _)| *wrapped_to != width);
        let (_, lines) = wrapped.get_or_insert_with(|| (width, text::wrap(&self.text, width)));
        use_it(Frame::centred(screen, Size::new(width, count(lines.len() + 2))), lines)
    }

    /// `keys` are named in place of its own, for an owner that takes the keys itself.
    pub fn render_with_keys(&self, theme: &Theme, screen: Size, keys: Option<&[(&str, &str)]>) -> Drawn {
        self.with_placement(screen, |frame, lines| {
            let body = frame.padded_body(count(lines.len()));
            let window = self.scroll.window(lines.len(), body.height);
            let note = if window.len() < lines.len() {
                format!("{}-{} of {}", window.start + 1, window.end, lines.len())
            } else {
                String::new()
            };
            let mut canvas = frame.draw(theme, &self.title, &note, keys.unwrap_or(self.scroll.hints()));
            for (mut row, line) in rows(body).zip(&lines[window]) {
                canvas.write(&mut row, line, Tone::Plain.style(theme));
            }
            self.scroll.draw_bar(&mut canvas, theme, frame.edge_beside(body));
            Drawn::new(canvas, None)
        })
    }
}

impl Dialog for Pager {
    type Value = ();

    fn on_key(&mut self, key: &Key) -> Outcome<()> {
        self.scroll.on_stroke(Stroke::of(key))
    }

    fn on_mouse(&mut self, event: &MouseEvent, screen: Size) -> Outcome<()> {
        let area = self.with_placement(screen, |frame, _| frame.area);
        self.scroll.on_pointer(Pointer::of(event), area)
    }

    fn render(&self, theme: &Theme, screen: Size) -> Drawn {
        self.render_with_keys(theme, screen, None)
    }
}
