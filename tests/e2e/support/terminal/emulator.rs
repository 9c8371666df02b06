//! Alacritty's emulator, set up to answer queries as Alacritty does.

use std::sync::mpsc::{Receiver, Sender, channel};

use alacritty_terminal::Term;
use alacritty_terminal::event::{Event, EventListener};
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::Line;
use alacritty_terminal::term::Config;
use alacritty_terminal::term::cell::Flags;
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::vte::ansi::{NamedColor, Processor, Rgb};

use crate::support::Screen;

const BACKGROUND: Rgb = Rgb { r: 0x10, g: 0x20, b: 0x30 };
const OTHER_COLORS: Rgb = Rgb { r: 0xd0, g: 0xd0, b: 0xd0 };

pub struct Events(Sender<Event>);

impl EventListener for Events {
    fn send_event(&self, event: Event) {
        let _ = self.0.send(event);
    }
}

pub struct Emulator {
    pub term: Term<Events>,
    pub title: String,
    parser: Processor,
    events: Receiver<Event>,
}

impl Emulator {
    pub fn new((cols, rows): (u16, u16), kitty_keyboard: bool) -> Self {
        let (sender, events) = channel();
        let config = Config { scrolling_history: 0, kitty_keyboard, ..Config::default() };
        let term = Term::new(config, &TermSize::new(cols.into(), rows.into()), Events(sender));
        Self { term, title: String::new(), parser: Processor::new(), events }
    }

    pub fn resize(&mut self, cols: u16, rows: u16) {
        self.term.resize(TermSize::new(cols.into(), rows.into()));
    }

    /// Returns the answers to the queries among these bytes.
    pub fn feed(&mut self, bytes: &[u8]) -> String {
        self.parser.advance(&mut self.term, bytes);
        let mut answers = String::new();
        for event in self.events.try_iter() {
            match event {
                Event::PtyWrite(answer) => answers += &answer,
                Event::ColorRequest(index, answer) => {
                    answers += &answer(if index == NamedColor::Background as usize { BACKGROUND } else { OTHER_COLORS })
                }
                Event::Title(title) => self.title = title,
                Event::ResetTitle => self.title.clear(),
                _ => {}
            }
        }
        answers
    }

    pub fn screen(&self) -> Screen {
        let line = |row| {
            let mut text = String::new();
            for cell in
                self.term.grid()[Line(row)].into_iter().filter(|cell| !cell.flags.contains(Flags::WIDE_CHAR_SPACER))
            {
                text.extend([cell.c].iter().chain(cell.zerowidth().unwrap_or_default()));
            }
            text.trim_end().to_owned()
        };
        Screen { lines: (0..self.term.screen_lines() as i32).map(line).collect() }
    }
}
