//! What keys and the mouse do in a browser pane.

use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use serde_json::json;
use tau_protocol::methods::browser::{Back, Click, Devtools, Dialog, Fill, Find, Focus, Forward, Mouse};
use tau_protocol::methods::browser::{Navigate, Press, Reload};

use super::{CSS_CELL_HEIGHT, IMAGE_QUERY, Prompt, Viewer};

const WHEEL_ROWS: isize = 3;
const DOUBLE_CLICK: Duration = Duration::from_millis(400);

/// The key as `browser.press` names it.
fn chord(key: KeyEvent) -> String {
    let held = [(KeyModifiers::CONTROL, "Control+"), (KeyModifiers::ALT, "Alt+"), (KeyModifiers::SHIFT, "Shift+")];
    let modifiers = held.map(|(modifier, name)| if key.modifiers.contains(modifier) { name } else { "" }).concat();
    match key.code {
        KeyCode::Char(character) => format!("{modifiers}{character}"),
        KeyCode::F(number) => format!("{modifiers}F{number}"),
        KeyCode::BackTab => "Shift+Tab".to_owned(),
        named => format!("{modifiers}{named:?}"),
    }
}

impl Viewer {
    pub(super) fn input(&mut self, event: Event) {
        match event {
            Event::Resize(..) => self.measure(),
            Event::FocusGained => self.output += IMAGE_QUERY,
            Event::FocusLost => {}
            Event::Key(key) if self.take_answer(key) => {}
            Event::Key(key) => {
                self.notice.clear();
                self.key(key);
            }
            Event::Mouse(mouse) => self.mouse(mouse),
            Event::Paste(text) if self.prompt.is_some() => self.edit(|typed| *typed += text.trim()),
            Event::Paste(text) if !text.is_empty() && (self.viewport.is_some() || self.is_typing) => {
                self.feed.send(|surface_id| Fill { surface_id, selector: String::new(), text });
            }
            Event::Paste(_) => {}
        }
    }

    /// Gives whether the key was part of the answer to the image query, which lies between `ESC _` and `ESC \`.
    fn take_answer(&mut self, key: KeyEvent) -> bool {
        match (key.code, key.modifiers.contains(KeyModifiers::ALT), self.answer.take()) {
            (KeyCode::Char('_'), true, _) => self.answer = Some(String::new()),
            (KeyCode::Char('\\'), true, Some(answer)) => self.has_images = answer.ends_with(";OK"),
            (KeyCode::Char(next), false, Some(answer)) if next == 'G' || !answer.is_empty() => {
                self.answer = Some(format!("{answer}{next}"));
            }
            _ => return false,
        }
        true
    }

    fn ask(&mut self, prompt: Prompt) {
        let text = if prompt == Prompt::Address { &self.view.page.url } else { &self.view.query };
        (self.prompt, self.is_selected) = (Some((prompt, text.clone())), true);
    }

    fn edit(&mut self, change: impl FnOnce(&mut String)) {
        if let Some((_, typed)) = &mut self.prompt {
            if std::mem::take(&mut self.is_selected) {
                typed.clear();
            }
            change(typed);
        }
    }

    fn key(&mut self, key: KeyEvent) {
        let chord = chord(key);
        match chord.as_str() {
            "Control+q" => self.is_over = true,
            "Control+l" => self.ask(Prompt::Address),
            "Control+f" => self.ask(Prompt::Find),
            "Control+r" | "F5" => self.feed.send_now(|surface_id| Reload { surface_id }),
            "Alt+Left" => self.feed.send_now(|surface_id| Back { surface_id }),
            "Alt+Right" => self.feed.send_now(|surface_id| Forward { surface_id }),
            "Control+e" | "F12" => self.feed.send_now(|surface_id| Devtools { surface_id }),
            "Alt+y" => self.feed.send(|surface_id| Dialog { surface_id, accept: true, text: None }),
            "Control+t" => {
                self.prefers_text = self.viewport.is_some();
                self.output += IMAGE_QUERY;
            }
            _ if self.prompt.is_some() => self.prompt_key(key, &chord),
            _ if self.viewport.is_some() => self.feed.send(|surface_id| Press { surface_id, key: chord, only: None }),
            "Tab" | "Shift+Tab" => {
                self.text.choose(chord == "Tab", self.page_rows());
                self.is_typing = false;
                if self.text.chosen_span().is_some_and(|span| span.field) {
                    self.activate();
                }
            }
            "Esc" => (self.is_typing, self.text.found) = (false, None),
            _ if self.is_typing => self.feed.send(|surface_id| Press { surface_id, key: chord, only: None }),
            _ => self.reading_key(&chord),
        }
    }

    fn prompt_key(&mut self, key: KeyEvent, chord: &str) {
        match (chord, key.code) {
            ("Enter", _) => match self.prompt.take() {
                Some((Prompt::Address, url)) => self.feed.send_now(|surface_id| Navigate { surface_id, url }),
                Some((Prompt::Find, query)) => self.feed.send(|surface_id| Find { surface_id, query }),
                None => {}
            },
            ("Esc" | "Control+c", _) => self.prompt = None,
            ("Right" | "End", _) => self.is_selected = false,
            ("Control+u", _) => self.edit(String::clear),
            ("Backspace", _) => self.edit(|typed| _ = typed.pop()),
            (_, KeyCode::Char(character)) if (key.modifiers - KeyModifiers::SHIFT).is_empty() => {
                self.edit(|typed| typed.push(character));
            }
            _ => {}
        }
    }

    fn reading_key(&mut self, chord: &str) {
        let height = self.page_rows();
        let by = match chord {
            "Enter" => return self.activate(),
            "/" => return self.ask(Prompt::Find),
            "Backspace" => return self.feed.send_now(|surface_id| Back { surface_id }),
            "Down" | "j" => 1,
            "Up" | "k" => -1,
            "PageDown" | " " => height as isize,
            "PageUp" | "b" => -(height as isize),
            "End" | "Shift+G" => isize::MAX,
            "Home" | "g" => isize::MIN,
            _ => 0,
        };
        self.text.scroll(by, height);
    }

    fn activate(&mut self) {
        let Some(span) = self.text.chosen_span() else { return };
        let selector = span.target.clone().unwrap_or_default();
        self.is_typing = span.field;
        match self.is_typing {
            true => self.feed.send(|surface_id| Focus { surface_id, selector }),
            false => self.feed.send(|surface_id| Click { surface_id, selector }),
        }
    }

    fn mouse(&mut self, mouse: MouseEvent) {
        let (col, row) = (usize::from(mouse.column), usize::from(mouse.row));
        let is_click = mouse.kind == MouseEventKind::Down(MouseButton::Left);
        if is_click {
            (self.prompt, self.notice) = (None, String::new());
        }
        match mouse.kind {
            _ if is_click && row == 0 => match col {
                0..3 => self.feed.send_now(|surface_id| Back { surface_id }),
                3..6 => self.feed.send_now(|surface_id| Forward { surface_id }),
                6..9 => self.feed.send_now(|surface_id| Reload { surface_id }),
                _ if col + self.error_label().len() < self.cols => self.ask(Prompt::Address),
                _ => self.feed.send_now(|surface_id| Devtools { surface_id }),
            },
            _ if !(1..=self.page_rows()).contains(&row) => {}
            _ if self.viewport.is_some() => self.mouse_on_picture(mouse),
            MouseEventKind::ScrollDown => self.text.scroll(WHEEL_ROWS, self.page_rows()),
            MouseEventKind::ScrollUp => self.text.scroll(-WHEEL_ROWS, self.page_rows()),
            _ if is_click => {
                (self.text.chosen, self.is_typing) = (self.text.target_at(col, row - 1), false);
                self.activate();
            }
            _ => {}
        }
    }

    fn mouse_on_picture(&mut self, mouse: MouseEvent) {
        if matches!(mouse.kind, MouseEventKind::Down(_)) {
            let cell = (mouse.column, mouse.row);
            let before = self.last_click.filter(|(time, place, _)| *place == cell && time.elapsed() < DOUBLE_CLICK);
            self.last_click = Some((Instant::now(), cell, before.map_or(1, |(.., count)| count % 3 + 1)));
        }
        let clicks = self.last_click.map_or(1, |(.., count)| count);
        let notch = WHEEL_ROWS as f64 * CSS_CELL_HEIGHT;
        let wheel = |x: f64, y: f64| json!({"type": "mouseWheel", "deltaX": x * notch, "deltaY": y * notch});
        let button = |kind: &str, button: MouseButton| json!({"type": kind, "button": format!("{button:?}").to_lowercase(), "clickCount": clicks});
        let mut event = match mouse.kind {
            MouseEventKind::Down(which) => button("mousePressed", which),
            MouseEventKind::Up(which) => button("mouseReleased", which),
            MouseEventKind::Drag(which) => button("mouseMoved", which),
            MouseEventKind::Moved => json!({"type": "mouseMoved"}),
            MouseEventKind::ScrollDown => wheel(0.0, 1.0),
            MouseEventKind::ScrollUp => wheel(0.0, -1.0),
            MouseEventKind::ScrollRight => wheel(1.0, 0.0),
            MouseEventKind::ScrollLeft => wheel(-1.0, 0.0),
        };
        event["x"] = json!((f64::from(mouse.column) + 0.5) * self.cell_aspect * CSS_CELL_HEIGHT);
        event["y"] = json!((f64::from(mouse.row) - 0.5) * CSS_CELL_HEIGHT);
        self.feed.send(|surface_id| Mouse { surface_id, event });
    }
}
