//! The user's terminal: a real command on a PTY, rendered by an independent emulator.

mod emulator;
mod kitty;
mod pty;

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::process::Child;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Instant;

use alacritty_terminal::index::{Column, Line};
use alacritty_terminal::term::cell::Cell;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::termios::LocalModes;

use super::{PATIENCE, PROMPT, Sandbox, Screen, TermMode, input_gap, process, until};
use emulator::Emulator;

pub struct TerminalOptions<'a> {
    /// Split as by [`Sandbox::command`], so `env NAME=value tau` sets a variable.
    pub command: &'a str,
    pub size: (u16, u16),
    pub kitty_keyboard: bool,
    /// Show images, as letters on [`Terminal::screen`].
    pub kitty_graphics: bool,
    /// Without this, answers to queries are held for [`Terminal::take_answers`].
    pub answers: bool,
}

impl Default for TerminalOptions<'_> {
    fn default() -> Self {
        Self { command: "tau", size: (80, 24), kitty_keyboard: true, kitty_graphics: false, answers: true }
    }
}

struct State {
    emulator: Emulator,
    kitty: Option<kitty::Kitty>,
    received: Vec<u8>,
    held_answers: String,
}

/// Dropping it is closing the terminal's window, and kills its command.
pub struct Terminal {
    child: Child,
    master: Arc<File>,
    /// Held so that the PTY and its modes outlast the command.
    slave: File,
    state: Arc<Mutex<State>>,
    answers: bool,
    /// The thread that reads the PTY, which ends when the stream is dropped.
    reader: Option<(UnixStream, JoinHandle<()>)>,
}

impl Sandbox {
    /// Runs `tau` on a terminal of 80x24, and waits for its first picture.
    #[track_caller]
    pub fn attach(&self) -> Terminal {
        self.attach_with(TerminalOptions::default())
    }

    #[track_caller]
    pub fn attach_sized(&self, cols: u16, rows: u16) -> Terminal {
        self.attach_with(TerminalOptions { size: (cols, rows), ..TerminalOptions::default() })
    }

    #[track_caller]
    pub fn attach_with(&self, options: TerminalOptions) -> Terminal {
        let negotiates = options.kitty_keyboard && options.answers;
        let terminal = self.terminal(options);
        terminal.wait_until_attached();
        if negotiates {
            terminal.wait_for_mode(TermMode::DISAMBIGUATE_ESC_CODES, true);
        }
        terminal
    }

    /// A terminal with an interactive shell at its prompt.
    #[track_caller]
    pub fn shell_terminal(&self) -> Terminal {
        let terminal = self.terminal(TerminalOptions { command: "sh -i", ..TerminalOptions::default() });
        terminal.wait_for(PROMPT);
        terminal
    }

    /// Starts the command, and waits for nothing.
    pub fn terminal(&self, options: TerminalOptions) -> Terminal {
        let (child, master, slave) = pty::spawn(self.command(options.command), options.size);
        rustix::io::ioctl_fionbio(&master, true).unwrap();
        let emulator = Emulator::new(options.size, options.kitty_keyboard);
        let kitty = options.kitty_graphics.then(Default::default);
        let state = Arc::new(Mutex::new(State { emulator, kitty, received: Vec::new(), held_answers: String::new() }));
        let mut terminal =
            Terminal { child, master: master.into(), slave, state, answers: options.answers, reader: None };
        terminal.resume();
        terminal
    }
}

/// Fails instead of hanging if nobody reads.
fn write(mut master: &File, mut bytes: &[u8]) {
    let mut progressed = Instant::now();
    while !bytes.is_empty() {
        match master.write(bytes) {
            Ok(written) => (bytes, progressed) = (&bytes[written..], Instant::now()),
            Err(_) if progressed.elapsed() < PATIENCE => input_gap(1),
            Err(error) => panic!("nobody reads the terminal: {error}"),
        }
    }
}

fn read_until_told(mut master: &File, told: &UnixStream, state: &Mutex<State>, answers: bool) {
    let mut buffer = [0; 16 * 1024];
    loop {
        let mut watched = [PollFd::new(told, PollFlags::IN), PollFd::new(&master, PollFlags::IN)];
        rustix::io::retry_on_intr(|| poll(&mut watched, None)).unwrap();
        if !watched[0].revents().is_empty() {
            return;
        }
        let length = master.read(&mut buffer).unwrap_or(0);
        let mut state = state.lock().unwrap_or_else(PoisonError::into_inner);
        state.received.extend_from_slice(&buffer[..length]);
        let answer = match &mut *state {
            State { emulator, kitty: Some(kitty), .. } => kitty.feed(emulator, &buffer[..length]),
            State { emulator, .. } => emulator.feed(&buffer[..length]),
        };
        match answer {
            answer if answers => write(master, answer.as_bytes()),
            answer => state.held_answers += &answer,
        }
    }
}

impl Terminal {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sends bytes as the keyboard would.
    pub fn send(&self, input: impl AsRef<[u8]>) {
        write(&self.master, input.as_ref());
    }

    /// Types a line and Enter.
    pub fn enter(&self, line: &str) {
        self.send(format!("{line}\r"));
    }

    /// Presses Ctrl+B, and then this key.
    pub fn prefix(&self, key: &str) {
        self.send(format!("\x02{key}"));
    }

    /// Detaches by the key, and waits for `tau` to end well.
    #[track_caller]
    pub fn detach(&mut self) {
        self.prefix("d");
        assert_eq!(self.wait_for_exit(), Some(0), "{:?}", self.screen());
    }

    pub fn resize(&self, cols: u16, rows: u16) {
        self.state().emulator.resize(cols, rows);
        pty::resize(&self.master, cols, rows);
    }

    /// Stops reading, as over a stuck network.
    pub fn stall(&mut self) {
        if let Some((tell, thread)) = self.reader.take() {
            let _ = tell.shutdown(std::net::Shutdown::Both);
            let _ = thread.join();
        }
    }

    pub fn resume(&mut self) {
        let (tell, told) = UnixStream::pair().unwrap();
        let (master, state, answers) = (Arc::clone(&self.master), Arc::clone(&self.state), self.answers);
        self.reader = Some((tell, std::thread::spawn(move || read_until_told(&master, &told, &state, answers))));
    }

    /// The answers that are owed by a terminal that does not give them by itself.
    pub fn take_answers(&self) -> String {
        std::mem::take(&mut self.state().held_answers)
    }

    pub fn screen(&self) -> Screen {
        let state = self.state();
        let Some(kitty) = &state.kitty else { return state.emulator.screen() };
        assert_eq!(kitty.faults, [""; 0]);
        kitty.cover(state.emulator.screen())
    }

    pub fn images_held(&self) -> usize {
        self.state().kitty.as_ref().unwrap().images.len()
    }

    /// A cell with its style. Columns and rows count from 0.
    pub fn cell(&self, col: usize, row: usize) -> Cell {
        self.state().emulator.term.grid()[Line(row as i32)][Column(col)].clone()
    }

    /// The first cell of this text, once it shows.
    #[track_caller]
    pub fn cell_of(&self, text: &str) -> Cell {
        let (col, row) = self.wait_for(text).find(text).unwrap();
        self.cell(col, row)
    }

    /// The column and row, from 0, of a cursor that is visible.
    pub fn cursor(&self) -> Option<(usize, usize)> {
        let term = &self.state().emulator.term;
        let point = term.grid().cursor.point;
        term.mode().contains(TermMode::SHOW_CURSOR).then_some((point.column.0, point.line.0 as usize))
    }

    pub fn modes(&self) -> TermMode {
        *self.state().emulator.term.mode()
    }

    pub fn title(&self) -> String {
        self.state().emulator.title.clone()
    }

    /// Whether the tty echoes and edits lines, as a shell expects to find it.
    pub fn is_cooked(&self) -> bool {
        rustix::termios::tcgetattr(&self.slave).unwrap().local_modes.contains(LocalModes::ICANON | LocalModes::ECHO)
    }

    /// The file status flags that the command shares with whoever else has this terminal.
    pub fn file_flags(&self) -> rustix::fs::OFlags {
        rustix::fs::fcntl_getfl(&self.slave).unwrap()
    }

    /// Every byte so far.
    pub fn received(&self) -> Vec<u8> {
        self.state().received.clone()
    }

    pub fn has_received(&self, text: &str) -> bool {
        String::from_utf8_lossy(&self.state().received).contains(text)
    }

    /// Every picture that the eye could have seen since `start` bytes had been received, at the present size.
    pub fn pictures_since(&self, start: usize) -> Vec<Screen> {
        let (size, received) = (rustix::termios::tcgetwinsize(&self.slave).unwrap(), self.received());
        let mut replay = Emulator::new((size.ws_col, size.ws_row), true);
        replay.feed(&received[..start]);
        let mut pictures = vec![replay.screen()];
        for &byte in &received[start..] {
            replay.feed(&[byte]);
            pictures.push(replay.screen());
            pictures.dedup();
        }
        pictures
    }

    #[track_caller]
    pub fn wait_until(&self, is_right: impl Fn(&Screen) -> bool) -> Screen {
        until(|| self.screen(), is_right)
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) -> Screen {
        self.wait_until(|screen| screen.contains(text))
    }

    #[track_caller]
    pub fn wait_for_no(&self, text: &str) -> Screen {
        self.wait_until(|screen| !screen.contains(text))
    }

    #[track_caller]
    pub fn wait_for_mode(&self, mode: TermMode, on: bool) {
        until(|| self.modes(), |modes| if on { modes.contains(mode) } else { !modes.intersects(mode) });
    }

    /// Waits for tau's first picture.
    #[track_caller]
    pub fn wait_until_attached(&self) {
        let look = || (self.modes().contains(TermMode::ALT_SCREEN), self.screen());
        until(look, |(alternate, screen)| *alternate && !screen.last_line().is_empty());
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// The command's status, once all that it wrote is on the screen. `None` after a signal.
    #[track_caller]
    pub fn wait_for_exit(&mut self) -> Option<i32> {
        let (status, _) = until(|| (self.child.try_wait().unwrap(), self.screen()), |seen| seen.0.is_some());
        const MARK: &str = "\x1b_exited\x1b\\";
        (&self.slave).write_all(MARK.as_bytes()).unwrap();
        until(|| self.has_received(MARK), |&drained| drained);
        status.unwrap().code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.stall();
        if matches!(self.child.try_wait(), Ok(None)) {
            // Not its children: the keeper is one, and outlives the terminal.
            process::signal(self.pid(), super::Signal::KILL);
            let _ = self.child.wait();
        }
    }
}
