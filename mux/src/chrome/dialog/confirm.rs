//! Asks yes or no. Anything but a deliberate yes cancels.

use ratatui::layout::Rect;
use tau_panes::Size;
use tau_panes::input::{Key, MouseEvent};
use tau_themes::Theme;

use super::frame::Frame;
use super::stroke::{Pointer, Stroke};
use super::{Dialog, Drawn, Outcome};
use crate::chrome::canvas::{count, rows, skip_right, skip_rows};
use crate::chrome::style::{self, Tone};
use crate::chrome::text;

const BODY_COLS: u16 = 48;
/// Each button when it is not selected, and when it is.
const YES: [&str; 2] = ["  Yes  ", "[ Yes ]"];
const NO: [&str; 2] = ["  No  ", "[ No ]"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Confirm {
    title: String,
    question: String,
    is_on_yes: bool,
}

struct Placement {
    frame: Frame,
    lines: Vec<String>,
    question: Rect,
    yes: Rect,
    no: Rect,
}

impl Confirm {
    pub fn new(title: impl Into<String>, question: impl Into<String>) -> Self {
        Self { title: title.into(), question: question.into(), is_on_yes: false }
    }

    fn place(&self, screen: Size) -> Placement {
        let lines = text::wrap(&self.question, BODY_COLS.min(Frame::room(screen).cols));
        let height = count(lines.len() + 2);
        let frame = Frame::centred(screen, Size::new(BODY_COLS, height.saturating_add(2)));
        let mut body = frame.padded_body(height);
        let question = skip_rows(&mut { body }, body.height.saturating_sub(1).max(1));
        skip_rows(&mut body, question.height);
        let no = skip_right(&mut body, text::width(NO[0]));
        skip_right(&mut body, 1);
        // A button that cannot be read must not say yes to a click.
        let yes = Some(skip_right(&mut body, text::width(YES[0]))).filter(|yes| yes.width == text::width(YES[0]));
        Placement { frame, lines, question, yes: yes.unwrap_or_default(), no }
    }
}

impl Dialog for Confirm {
    type Value = ();

    fn on_key(&mut self, key: &Key) -> Outcome<()> {
        match Stroke::of(key) {
            Stroke::Text('y' | 'Y') => return Outcome::Done(()),
            Stroke::Enter if self.is_on_yes => return Outcome::Done(()),
            Stroke::Enter | Stroke::Cancel | Stroke::Text('n' | 'N' | 'q') => return Outcome::Cancelled,
            Stroke::Left => self.is_on_yes = true,
            Stroke::Right => self.is_on_yes = false,
            Stroke::Tab | Stroke::BackTab => self.is_on_yes = !self.is_on_yes,
            _ => {}
        }
        Outcome::Open
    }

    fn on_mouse(&mut self, event: &MouseEvent, screen: Size) -> Outcome<()> {
        let Pointer::Click(position) = Pointer::of(event) else { return Outcome::Open };
        let Placement { frame, yes, no, .. } = self.place(screen);
        if yes.contains(position) {
            Outcome::Done(())
        } else if no.contains(position) || !frame.area.contains(position) {
            Outcome::Cancelled
        } else {
            Outcome::Open
        }
    }

    fn render(&self, theme: &Theme, screen: Size) -> Drawn {
        let Placement { frame, lines, question, yes, no } = self.place(screen);
        let mut canvas = frame.draw(theme, &self.title, "", &[("y", "yes"), ("n", "no")]);
        for (index, (mut row, line)) in rows(question).zip(&lines).enumerate() {
            if row.bottom() == question.bottom() && index + 1 < lines.len() {
                // The line runs on into the next, so that it is cut with an ellipsis.
                canvas.write(&mut row, &format!("{line}{}…", lines[index + 1]), Tone::Plain.style(theme));
            } else {
                canvas.write(&mut row, line, Tone::Plain.style(theme));
            }
        }
        for (mut area, labels, is_selected) in [(yes, YES, self.is_on_yes), (no, NO, !self.is_on_yes)] {
            let style = if is_selected { style::chip(theme) } else { style::background(theme.selection) };
            canvas.write(&mut area, labels[usize::from(is_selected)], style);
        }
        Drawn::new(canvas, None)
    }
}
