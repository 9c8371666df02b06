//! A question from a pane: its text, which scrolls, above the answers.
//!
//! A command is approved in two steps with different keys, each starting at no, and only once its end has been shown.

use std::cell::{Cell, RefCell};

use ratatui::layout::Rect;
use ratatui::style::Modifier;
use tau_panes::Size;
use tau_panes::input::{Key, MouseEvent};
use tau_protocol::methods::question::{AskUser, Kind, Question, RUN};
use tau_themes::Theme;

use super::editor::Editor;
use super::frame::Frame;
use super::scroll::Scroll;
use super::stroke::{Pointer, Stroke};
use super::{Dialog, Drawn, Outcome};
use crate::chrome::canvas::{CURRENT_MARKER, count, rows, skip_rows};
use crate::chrome::markdown::{self, Span};
use crate::chrome::style::{self, Tone};
use crate::chrome::text;

/// The body is as wide as the text, within these bounds.
const NARROWEST: u16 = 60;
const WIDEST: u16 = 110;

#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    Answer(String),
    /// Show the question this many places along instead.
    Skip(isize),
}

#[derive(Clone, Debug, PartialEq)]
enum Effect {
    Answer(String),
    Refuse,
    SecondStep,
}

#[derive(Clone, Debug)]
struct Button {
    key: Option<char>,
    label: String,
    effect: Effect,
}

type Line = Vec<Span>;

fn line(tone: Tone, text: String) -> Line {
    vec![Span { tone, modifier: Modifier::empty(), text }]
}

pub struct QuestionDialog {
    question: Question,
    /// Its place in the inbox, from 1, and the inbox's length.
    place: (usize, usize),
    buttons: Vec<Button>,
    selected: usize,
    is_second_step: bool,
    editor: Option<Editor>,
    scroll: Scroll,
    button_scroll: Scroll,
    has_shown_end: Cell<bool>,
    /// The text at the width last drawn.
    wrapped: RefCell<Option<(u16, Vec<Line>)>>,
}

struct Placement {
    frame: Frame,
    text: Rect,
    rule: Rect,
    buttons: Rect,
}

fn button(key: char, label: &str, effect: Effect) -> Button {
    Button { key: Some(key), label: label.to_owned(), effect }
}

impl QuestionDialog {
    pub fn new(question: Question, place: (usize, usize)) -> Self {
        let AskUser { kind, default, .. } = &question.asked;
        let keys = if *kind == Kind::Yesno { "yn" } else { "123456789" };
        let answers = question.asked.answers().into_iter().enumerate().map(|(index, choice)| Button {
            key: keys.chars().nth(index),
            label: choice.label().to_owned(),
            effect: Effect::Answer(choice.id),
        });
        let buttons: Vec<Button> = match kind {
            Kind::ConfirmCommand => {
                vec![button('n', "No", Effect::Refuse), button('y', "I have read it; continue", Effect::SecondStep)]
            }
            _ => answers.collect(),
        };
        let is_default = |button: &Button| matches!(&button.effect, Effect::Answer(id) if Some(id) == default.as_ref());
        Self {
            selected: buttons.iter().position(is_default).unwrap_or_default(),
            editor: (*kind == Kind::Text).then(|| Editor::new(default.as_deref().unwrap_or_default())),
            question,
            place,
            buttons,
            is_second_step: false,
            scroll: Scroll::default(),
            button_scroll: Scroll::default(),
            has_shown_end: Cell::new(false),
            wrapped: RefCell::default(),
        }
    }

    fn lines(&self, width: u16) -> Vec<Line> {
        let asked = &self.question.asked;
        let prose = |tone: Tone, text: &str| text::wrap(text, width).into_iter().map(move |row| line(tone, row));
        let hanging = |tone: Tone, first: &'static str, rest: &'static str, text: &str| {
            let wrapped = text::wrap(&text::visible(text), width.saturating_sub(2).max(1));
            let lines = if wrapped.is_empty() { vec![String::new()] } else { wrapped };
            lines
                .into_iter()
                .enumerate()
                .map(move |(index, row)| line(tone, format!("{}{row}", if index == 0 { first } else { rest })))
        };
        let mut lines: Vec<Line> =
            prose(if asked.is_unsafe { Tone::Warn } else { Tone::Accent }, &asked.title).collect();
        lines.extend(prose(Tone::Muted, &format!("from {}", text::visible(&self.question.asker))));
        lines.extend(asked.cwd.iter().flat_map(|cwd| prose(Tone::Muted, &format!("in {}", text::visible(cwd)))));
        lines.extend(asked.reasons.iter().flat_map(|reason| hanging(Tone::Warn, "! ", "  ", reason)));
        let Some(body) = asked.body.as_deref().filter(|body| !body.is_empty()) else { return lines };
        lines.push(Line::new());
        let opening = if asked.run_label.is_some() { "  " } else { "$ " };
        match asked.kind {
            // A line break in a command starts another command, so it must not look like a wrapped line.
            Kind::ConfirmCommand => lines.extend(
                body.split('\n').flat_map(|line| hanging(Tone::Plain, opening, "↪ ", &line.replace('\r', "^M"))),
            ),
            _ if asked.markdown => lines.extend(markdown::rows(body, width)),
            _ => lines.extend(prose(Tone::Plain, body)),
        }
        lines
    }

    fn with_placement<R>(&self, screen: Size, use_it: impl FnOnce(Placement, &[Line]) -> R) -> R {
        let longest =
            self.question.asked.body.iter().flat_map(|body| body.lines()).map(|line| count(line.len() + 2)).max();
        let width = longest.unwrap_or(0).clamp(NARROWEST, WIDEST).min(Frame::room(screen).cols);
        let mut wrapped = self.wrapped.borrow_mut();
        wrapped.take_if(|(wrapped_to, _)| *wrapped_to != width);
        let (_, lines) = wrapped.get_or_insert_with(|| (width, self.lines(width)));
        let answers = count(self.buttons.len().max(1));
        let frame = Frame::centred(screen, Size::new(width, count(lines.len() + 1).saturating_add(answers)));
        let mut body = frame.body;
        let answers = answers.min((body.height / 2).max(body.height.saturating_sub(count(lines.len() + 1))));
        let rule = u16::from(body.height > answers + 1);
        let text = skip_rows(&mut body, frame.body.height - answers - rule);
        use_it(Placement { frame, text, rule: skip_rows(&mut body, rule), buttons: body }, lines)
    }

    fn press(&mut self, index: usize) -> Outcome<Reply> {
        match self.buttons[index].effect.clone() {
            Effect::Answer(value) => return Outcome::Done(Reply::Answer(value)),
            Effect::Refuse => return Outcome::Cancelled,
            Effect::SecondStep if !self.has_shown_end.get() => return self.scroll_text(Stroke::PageDown),
            Effect::SecondStep => {}
        }
        let answers = self.question.asked.answers().into_iter();
        let runs = answers.map(|choice| {
            button(if choice.id == RUN { 'r' } else { 'a' }, choice.label(), Effect::Answer(choice.id.clone()))
        });
        self.buttons = [button('n', "No", Effect::Refuse)].into_iter().chain(runs).collect();
        (self.selected, self.is_second_step) = (0, true);
        Outcome::Open
    }

    fn scroll_text(&mut self, stroke: Stroke) -> Outcome<Reply> {
        let _ = self.scroll.on_stroke(stroke);
        Outcome::Open
    }

    fn heading(&self) -> String {
        let (asked, step) = (&self.question.asked, 1 + u8::from(self.is_second_step));
        match asked.kind {
            Kind::ConfirmCommand if asked.run_label.is_some() => format!("Approve this? Step {step} of 2"),
            Kind::ConfirmCommand => format!("Run this command? Step {step} of 2"),
            _ if asked.approval => "Approval".into(),
            _ => "Question".into(),
        }
    }
}

impl Dialog for QuestionDialog {
    type Value = Reply;

    fn on_key(&mut self, key: &Key) -> Outcome<Reply> {
        match (Stroke::of(key), &mut self.editor) {
            (Stroke::Cancel, _) => return Outcome::Cancelled,
            (Stroke::Tab, _) if self.place.1 > 1 => return Outcome::Done(Reply::Skip(1)),
            (Stroke::BackTab, _) if self.place.1 > 1 => return Outcome::Done(Reply::Skip(-1)),
            (stroke @ (Stroke::PageUp | Stroke::PageDown), _) | (stroke @ (Stroke::Up | Stroke::Down), Some(_)) => {
                return self.scroll_text(stroke);
            }
            (Stroke::Enter, Some(editor)) if !editor.text().is_empty() => {
                return Outcome::Done(Reply::Answer(editor.text().to_owned()));
            }
            (stroke, Some(editor)) => editor.on_stroke(stroke),
            (Stroke::Enter, None) => return self.press(self.selected),
            (Stroke::Up | Stroke::Left, None) => self.selected = self.selected.saturating_sub(1),
            (Stroke::Down | Stroke::Right, None) => self.selected = (self.selected + 1).min(self.buttons.len() - 1),
            (stroke, None) => {
                let pressed =
                    self.buttons.iter().position(|button| button.key.is_some_and(|key| stroke == Stroke::Text(key)));
                return if let Some(index) = pressed { self.press(index) } else { self.scroll_text(stroke) };
            }
        }
        Outcome::Open
    }

    fn on_paste(&mut self, text: &str) {
        self.editor.iter_mut().for_each(|editor| editor.paste(text));
    }

    fn on_mouse(&mut self, event: &MouseEvent, screen: Size) -> Outcome<Reply> {
        let area = self.with_placement(screen, |placement, _| placement.buttons);
        match Pointer::of(event) {
            Pointer::Click(position) if area.contains(position) && self.editor.is_none() => {
                let index =
                    self.button_scroll.window(self.buttons.len(), area.height).start + usize::from(position.y - area.y);
                // A double click must not take both steps.
                if std::mem::replace(&mut self.selected, index) == index || !self.is_second_step {
                    return self.press(index);
                }
            }
            wheel @ Pointer::Wheel(_) => drop(self.scroll.on_pointer(wheel, area)),
            _ => {}
        }
        Outcome::Open
    }

    fn render(&self, theme: &Theme, screen: Size) -> Drawn {
        self.with_placement(screen, |Placement { frame, text, rule, buttons }, lines| {
            let window = self.scroll.window(lines.len(), text.height);
            self.has_shown_end.set(self.has_shown_end.get() || (window.end == lines.len() && text.width > 2));
            let (position, waiting) = self.place;
            let hints = [
                Some(("Enter", "choose")),
                Some(("Esc", "refuse")),
                (window.len() < lines.len()).then_some(("PgDn", "more")),
                (waiting > 1).then_some(("Tab", "next")),
            ];
            let complaint = self.editor.as_ref().and_then(Editor::complaint);
            let note =
                complaint.or_else(|| (waiting > 1).then(|| format!("{position} of {waiting}"))).unwrap_or_default();
            let mut canvas =
                frame.draw(theme, &self.heading(), &note, &hints.into_iter().flatten().collect::<Vec<_>>());
            for (mut row, line) in rows(text).zip(&lines[window]) {
                for Span { tone, modifier, text } in line {
                    canvas.write(&mut row, text, tone.style(theme).add_modifier(*modifier));
                }
            }
            self.scroll.draw_bar(&mut canvas, theme, frame.edge_beside(text));
            frame.rule(&mut canvas, theme, rule);
            let cursor =
                self.editor.as_ref().and_then(|editor| editor.draw(&mut canvas, theme, buttons, "Type the answer"));
            let shown = self.button_scroll.window_showing(self.selected, self.buttons.len(), buttons.height);
            for (mut row, index) in rows(buttons).zip(shown) {
                let (button, is_selected) = (&self.buttons[index], index == self.selected);
                if is_selected {
                    canvas.fill(row, " ", style::background(theme.selection));
                }
                canvas.write(&mut row, if is_selected { CURRENT_MARKER } else { " " }, Tone::Accent.style(theme));
                canvas.write(&mut row, &format!(" {}  ", button.key.unwrap_or(' ')), Tone::Accent.style(theme).bold());
                let is_unread = button.effect == Effect::SecondStep && !self.has_shown_end.get();
                canvas.write(
                    &mut row,
                    if is_unread { "Show the rest" } else { &button.label },
                    Tone::Plain.style(theme),
                );
            }
            self.button_scroll.draw_bar(&mut canvas, theme, frame.edge_beside(buttons));
            Drawn::new(canvas, cursor)
        })
    }
}
