//! The transcript in a terminal. [`Viewer`] holds all of its state, and [`run`] connects that to the terminal.

mod blocks;
mod draw;
mod inspector;
mod keys;
mod list;
mod markdown;
mod picker;
mod search;
mod style;
mod viewer;
mod wrap;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;

use base64::prelude::{BASE64_STANDARD, Engine};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, Event};
use ratatui::crossterm::terminal;
pub use viewer::{Effect, Viewer};

use crate::Transcript;
use crate::library::Library;
use crate::live::Update;
use crate::watch::Watch;

/// The alternate screen, bracketed paste, and mouse buttons without motion.
const MODES: &str = "\x1b[?1049;2004;1000;1006";

enum Wake {
    Input(io::Result<Event>),
    /// With the number of the watch, since one that was dropped may still have something on its way.
    Session(u64, Option<Update>),
}

/// Restores the terminal on every way out.
struct RawScreen;

impl RawScreen {
    fn enter() -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        let screen = Self;
        write!(io::stdout(), "{MODES}h").map(|()| screen)
    }
}

impl Drop for RawScreen {
    fn drop(&mut self) {
        let _ = write!(io::stdout(), "{MODES}l").and_then(|()| io::stdout().flush());
        let _ = terminal::disable_raw_mode();
    }
}

pub fn run(transcript: Transcript, library: Library, tau_socket: &Path) -> io::Result<()> {
    if !io::stdout().is_terminal() {
        return Err(io::Error::other("the viewer needs a terminal; `ht transcript json` and `export` do not"));
    }
    let mut viewer = Viewer::new(transcript, library, tau_socket.to_owned());
    let _screen = RawScreen::enter()?;
    let mut terminal = Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(64 << 10, io::stdout())))?;
    let (sender, wakes) = mpsc::channel();
    let input = sender.clone();
    thread::spawn(move || while input.send(Wake::Input(event::read())).is_ok() {});

    let (mut watched, mut watches, mut watch) = (PathBuf::new(), 0, None);
    loop {
        terminal.draw(|frame| viewer.draw(frame.buffer_mut()))?;
        if watched != viewer.file() {
            (watched, watches) = (viewer.file().to_owned(), watches + 1);
            let sender = sender.clone();
            let wake = move |update| drop(sender.send(Wake::Session(watches, update)));
            watch = Watch::start(&watched, tau_socket, wake).map_err(|error| viewer.complain(error)).ok();
            continue;
        }
        let mut updates = None::<Vec<Update>>;
        for wake in wakes.iter().take(1).chain(wakes.try_iter()) {
            let event = match wake {
                Wake::Input(event) => event?,
                Wake::Session(number, update) => {
                    updates.get_or_insert_default().extend(update.filter(|_| number == watches));
                    continue;
                }
            };
            match viewer.handle(&event) {
                Some(Effect::Quit) => return Ok(()),
                Some(Effect::Copy(text)) => {
                    write!(terminal.backend_mut(), "\x1b]52;c;{}\x07", BASE64_STANDARD.encode(&*text))?;
                }
                Some(Effect::Ask(request)) => {
                    if let Some(Err(error)) = watch.as_ref().map(|watch| watch.request(&request)) {
                        viewer.catch_up(vec![Update::Answer { error: Some(format!("Cannot reach pi: {error}")) }]);
                    }
                }
                None => {}
            }
            // The next key acts on what this one shows.
            terminal.draw(|frame| viewer.draw(frame.buffer_mut()))?;
        }
        if let Some(updates) = updates.filter(|_| watched == viewer.file()) {
            viewer.catch_up(updates);
        }
    }
}
