//! What the keys and the mouse do.

use ratatui::crossterm::event::KeyCode::{self, Backspace, Char, Down, End, Enter, Esc, Home, Left, Right, Up};
use ratatui::crossterm::event::{Event, KeyModifiers, MouseButton, MouseEventKind};

use super::draw::HEADER_LINES;
use super::inspector::Inspector;
use super::picker::Picker;
use super::search::Search;
use super::viewer::{Effect, Prompt, Viewer};
use crate::entry::Body;
use crate::present::{self, Block, Markdown, Opens, Row, Tone};
use crate::text::Text;

const HELP: &str = "\
| Key | Does |
|---|---|
| `j` `k`, arrows | Next and previous row |
| `Space` `PageDown`, `PageUp`, `Ctrl+D`, `Ctrl+U` | Scroll |
| `]` `[` | Next and previous prompt |
| `g`, `G` | The start; the end, and follow |
| `Enter`, `l`, `h` | Unfold or inspect; unfold; fold |
| `o`, `r` | Full screen; raw text |
| `y` | Copy |
| `/`, `n`, `N` | Search; next and previous match |
| `p`, `S` | System prompt; research sources |
| `b`, `s` | Branches; the project's sessions |
| `F` | Fork from here, in a split |
| `R` | Reset to here |
| `Esc`, `q` | Back; quit |
";

impl Viewer {
    pub fn handle(&mut self, event: &Event) -> Option<Effect> {
        let half = self.size.1 as isize / 2;
        match event {
            Event::Key(key) if key.is_release() => {}
            Event::Key(key) if key.modifiers.contains(KeyModifiers::CONTROL) => match key.code {
                Char('c') => return Some(Effect::Quit),
                Char('d') => self.scroll(half),
                Char('u') => self.scroll(-half),
                _ => {}
            },
            Event::Key(key) => {
                self.notice = None;
                return self.press(key.code);
            }
            Event::Paste(text) => {
                if let Some(Prompt::Search(typed)) = &mut self.prompt {
                    typed.push_str(text.trim_end_matches(['\r', '\n']));
                }
            }
            Event::Mouse(mouse) => match mouse.kind {
                MouseEventKind::ScrollDown => self.scroll(3),
                MouseEventKind::ScrollUp => self.scroll(-3),
                MouseEventKind::Down(MouseButton::Left) => self.click(mouse.row.into()),
                _ => {}
            },
            _ => {}
        }
        None
    }

    fn scroll(&mut self, lines: isize) {
        match (&mut self.picker, &mut self.inspector) {
            (Some(picker), _) => picker.step(lines),
            (_, Some(inspector)) => inspector.scroll(lines),
            _ => self.list.scroll(self.transcript.entries(), lines),
        }
    }

    fn click(&mut self, line: usize) {
        let entries = self.transcript.entries();
        let place = line.checked_sub(HEADER_LINES).and_then(|line| self.drawn.get(line).copied());
        let Some(place) = place.filter(|place| place.0 < entries.len()) else { return };
        self.list.select(entries, place);
        let on_title = place.1 == usize::from(entries[place.0].tool().is_none());
        if on_title && Row::of(entries, place.0).shape != present::Shape::Message {
            self.press_in_list(Enter);
        }
    }

    fn press(&mut self, key: KeyCode) -> Option<Effect> {
        let page = self.size.1.saturating_sub(1).max(1) as isize;
        if let Some(prompt) = self.prompt.take() {
            return self.answer(prompt, key);
        }
        match key {
            KeyCode::PageDown => self.scroll(page),
            KeyCode::PageUp => self.scroll(-page),
            _ if self.picker.is_some() => self.press_in_picker(key),
            Char(' ') => self.scroll(page),
            Char('/') => self.prompt = Some(Prompt::Search(String::new())),
            Char('n') => self.find(true),
            Char('N') => self.find(false),
            Char('F') => self.fork().unwrap_or_else(|why| self.complain(why)),
            Char('R') => self.offer_reset().unwrap_or_else(|why| self.complain(why)),
            Char('?') => {
                let blocks = vec![Block::Markdown(Markdown { text: HELP.into(), citations: None })];
                let row = Row { title: "Keys".into(), blocks, copy: HELP.into(), ..Row::default() };
                self.inspector = Some(Inspector::new(row, None));
            }
            _ if self.inspector.is_some() => return self.press_in_inspector(key),
            _ => return self.press_in_list(key),
        }
        None
    }

    fn answer(&mut self, prompt: Prompt, key: KeyCode) -> Option<Effect> {
        match (prompt, key) {
            (Prompt::Reset(entry_id), Char('y')) => return Some(self.reset(entry_id)),
            (Prompt::Reset(_), _) | (_, Esc) => {}
            (Prompt::Search(text), Enter) => {
                self.search = Search::new(text);
                // At the end there is nothing to find but what is above.
                self.find(self.inspector.is_some() || !self.list.is_following());
            }
            (Prompt::Search(mut text), key) => {
                edit(&mut text, key);
                self.prompt = Some(Prompt::Search(text));
            }
        }
        None
    }

    fn find(&mut self, forward: bool) {
        let Some(search) = &mut self.search else { return };
        let found = match &mut self.inspector {
            Some(inspector) => inspector.find(search, forward, self.size.0).then_some(true),
            None => search.advance(&mut self.list, self.transcript.entries(), forward),
        };
        self.notice = match found {
            None => Some((Tone::Warning, format!("No match for {}", search.text))),
            Some(false) => Some((Tone::Plain, "The match is inside this row: o, then n".to_owned())),
            Some(true) => None,
        };
    }

    fn copy(&mut self, text: Text) -> Option<Effect> {
        self.notice = Some((Tone::Good, format!("Copied {}.", crate::text::count(text.lines().count(), "line"))));
        Some(Effect::Copy(text))
    }

    fn press_in_picker(&mut self, key: KeyCode) {
        let Some(picker) = &mut self.picker else { return };
        match key {
            Down => picker.step(1),
            Up => picker.step(-1),
            Esc => self.picker = None,
            Enter => self.picker.take().and_then(|picker| picker.choice()).into_iter().for_each(|it| self.show(it)),
            _ => {
                edit(&mut picker.filter, key);
                picker.step(isize::MIN);
            }
        }
    }

    fn press_in_inspector(&mut self, key: KeyCode) -> Option<Effect> {
        let inspector = self.inspector.as_mut()?;
        match key {
            Down | Char('j') => inspector.scroll(1),
            Up | Char('k') => inspector.scroll(-1),
            Home | Char('g') => inspector.scroll(isize::MIN),
            End | Char('G') => inspector.scroll(isize::MAX),
            KeyCode::Tab | Right | Char('l') => inspector.turn_tab(1),
            KeyCode::BackTab | Left | Char('h') => inspector.turn_tab(-1),
            Enter => inspector.toggle_collapsed(),
            Char('r') => inspector.toggle_raw(),
            Char('c') => self.open_child(),
            Char(key @ ('y' | 'Y')) => {
                let text = if key == 'y' { inspector.copy() } else { inspector.row.copy.clone() };
                return self.copy(text);
            }
            Esc | Char('q' | 'o') => self.inspector = None,
            _ => {}
        }
        None
    }

    fn press_in_list(&mut self, key: KeyCode) -> Option<Effect> {
        let (entries, list) = (self.transcript.entries(), &mut self.list);
        let selected = list.selected;
        let is_prompt = |index: &usize| matches!(entries[*index].body, Body::User { .. } | Body::Skill { .. });
        match key {
            Esc if self.search.is_some() => self.search = None,
            Esc | Char('q') => return (!self.back_to_parent() && key != Esc).then_some(Effect::Quit),
            Char('b') => self.picker = Some(Picker::branches(&self.transcript)),
            Char('s') => self.picker = Some(Picker::sessions(&self.transcript, &self.library)),
            Char('S') => match present::research(&self.transcript) {
                Some(row) => self.inspector = Some(Inspector::new(row, None)),
                None => self.complain("This branch has no research."),
            },
            Char('p') => match entries.iter().position(|entry| matches!(entry.body, Body::System(_))) {
                Some(index) => self.inspect(index),
                None => self.complain("This session does not record its system prompt."),
            },
            _ if entries.is_empty() => {}
            Down | Char('j') => list.step_down(entries),
            Up | Char('k') => list.step_up(entries),
            Home | Char('g') => list.jump(entries, (0, 0)),
            End | Char('G') => list.follow(),
            Char(']') => list.jump(entries, ((selected + 1..entries.len()).find(is_prompt)?, 0)),
            Char('[') => list.jump(entries, ((0..selected).rfind(is_prompt)?, 0)),
            Char('y') => return self.copy(Row::of(self.transcript.entries(), selected).copy),
            Char('o') => self.inspect(selected),
            Char('r') => {
                self.inspect(selected);
                self.inspector.as_mut()?.toggle_raw();
            }
            Left | Char('h') => {
                if !list.is_open(&entries[selected]) {
                    list.selected -= entries[selected].tool()?.ordinal;
                }
                list.fold(entries, false);
            }
            Enter | Right | Char('l') => match Row::of(entries, selected).opens {
                Opens::Fold => list.fold(entries, key != Enter || !list.is_open(&entries[selected])),
                Opens::Inspector => self.inspect(selected),
                Opens::Nothing => {}
            },
            _ => {}
        }
        None
    }
}

fn edit(text: &mut String, key: KeyCode) {
    match key {
        Char(letter) => text.push(letter),
        Backspace => drop(text.pop()),
        _ => {}
    }
}
