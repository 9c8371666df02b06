//! The live half of a surface: its PTY, its emulator, and the memory in which that outlives the server.

mod backlog;
mod images;
mod input;
mod memory;
mod output;
mod process;
pub mod resume;
mod store;

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::time::Instant;

use rustix::termios::Winsize;
use tau_panes::history::History;
use tau_panes::{Host, Size, Terminal};
use tau_protocol::SurfaceId;

use super::Server;
use super::dispatch::Result;
use super::model::no_surface;
use super::reactor::Job;
use crate::chrome::Tone;
use crate::keeper::estate::FileName;
pub use backlog::Backlog;
pub use input::MAX_INPUT_BYTES;
use memory::PaneMemory;
pub use process::{is_rerun, program_of};

/// How many reads after a key are drawn at once: its echo, and the program's answer, which may come in pieces.
const ECHO_READS: u8 = 3;

pub struct Pane {
    pub terminal: Terminal,
    pub backlog: Option<Backlog>,
    /// What it shows in place of its screen.
    pub scrollback: Option<Box<super::copy::Scrollback>>,
    /// What the program was last told.
    pub has_focus: bool,
    pub is_visible: bool,
    pub last_output: Instant,
    pub last_input: Option<Instant>,
    /// The last input left a line unfinished.
    pub has_open_line: bool,
    /// When a draw first found it in the middle of a synchronized frame.
    pub held_since: Option<Instant>,
    pty: Rc<OwnedFd>,
    memory: PaneMemory,
    /// Reads still to be drawn without waiting for the next frame.
    echo_reads: u8,
    /// What it last printed answers a key, and waits for a frame.
    has_undrawn_answer: bool,
    /// The bytes of replies to its queries since the backlog was last empty.
    unread_replies: usize,
    reading: Option<Job>,
    /// Waits for room for the backlog.
    draining: Option<Job>,
    /// The next look at a pane that has been busy.
    tick: Option<Job>,
    /// Watches a program whose parent is not our keeper.
    orphan_watch: Option<Job>,
    /// Our own hold on the program's side, once the program has closed all of its.
    slave: Option<OwnedFd>,
}

impl Pane {
    pub fn new(pty: OwnedFd, memory: PaneMemory, terminal: Terminal) -> Self {
        Self {
            terminal,
            backlog: None,
            scrollback: None,
            has_focus: false,
            is_visible: false,
            last_output: Instant::now(),
            last_input: None,
            has_open_line: false,
            held_since: None,
            pty: Rc::new(pty),
            memory,
            echo_reads: ECHO_READS,
            has_undrawn_answer: false,
            unread_replies: 0,
            reading: None,
            draining: None,
            tick: None,
            orphan_watch: None,
            slave: None,
        }
    }

    /// The screen as the last server had it: its checkpoint, and the output that it had parsed since.
    pub fn load_screen(file: File) -> anyhow::Result<(PaneMemory, Terminal)> {
        let mut memory = PaneMemory::open(file)?;
        let mut terminal = Terminal::restore(&memory.load()?, memory.block_store())?;
        catch_unwind(AssertUnwindSafe(|| terminal.feed(memory.parsed())))
            .map_err(|_| anyhow::anyhow!("its output cannot be replayed"))?;
        // These have had their effects already.
        terminal.take_replies();
        terminal.take_events();
        terminal.set_tap(false);
        Ok((memory, terminal))
    }

    pub fn files(&self, id: SurfaceId) -> impl Iterator<Item = (FileName, BorrowedFd<'_>)> {
        let backlog = self.backlog.as_ref().map(|backlog| (FileName::PaneInput(id), backlog.as_fd()));
        [(FileName::Pty(id), self.pty.as_fd()), (FileName::PaneMemory(id), self.memory.as_fd())]
            .into_iter()
            .chain(backlog)
    }

    fn unsent_input(&self) -> usize {
        self.backlog.as_ref().map_or(0, Backlog::len)
    }

    /// Saves the emulator. Any change to it other than by output needs this, since only output is replayed.
    pub fn checkpoint(&mut self) -> io::Result<()> {
        let mut snapshot = Vec::with_capacity(16 * 1024);
        self.terminal.snapshot(&mut snapshot);
        self.memory.save(&snapshot)
    }

    pub fn resize(&mut self, size: Size) {
        self.terminal.resize(size);
        self.tell_size();
    }

    /// Says whether the size of a cell changed.
    pub fn set_host(&mut self, host: Host) -> bool {
        let is_resized = self.terminal.host().cell_pixels != host.cell_pixels;
        let images_changed = self.terminal.host().shows_images != host.shows_images;
        self.terminal.set_host(host);
        if is_resized {
            self.tell_size();
        }
        // A terminal answers about images a moment after it attaches, when the program may have asked already.
        if images_changed && self.terminal.is_alternate() {
            self.ask_to_redraw();
        }
        is_resized
    }

    fn tell_size(&self) {
        let (Size { cols, rows }, (width, height)) = (self.terminal.size(), self.terminal.host().cell_pixels);
        let (ws_xpixel, ws_ypixel) = (cols.saturating_mul(width), rows.saturating_mul(height));
        let _ = rustix::termios::tcsetwinsize(&self.pty, Winsize { ws_col: cols, ws_row: rows, ws_xpixel, ws_ypixel });
    }

    /// Full-screen programs repaint on this signal.
    pub fn ask_to_redraw(&self) {
        if let Ok(group) = rustix::termios::tcgetpgrp(&self.pty) {
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::WINCH);
        }
    }
}

impl Server {
    pub fn pane(&self, id: SurfaceId) -> Result<&Pane> {
        self.panes.get(&id).ok_or_else(|| no_surface(id))
    }

    pub fn pane_mut(&mut self, id: SurfaceId) -> Result<&mut Pane> {
        self.panes.get_mut(&id).ok_or_else(|| no_surface(id))
    }

    /// An empty screen of the PTY's size, in new memory that the keeper holds.
    pub fn blank_pane(&mut self, id: SurfaceId, pty: OwnedFd) -> io::Result<Pane> {
        let (size, memory) = (rustix::termios::tcgetwinsize(&pty)?, PaneMemory::create()?);
        let history = History::new(self.settings.history, memory.block_store());
        let mut pane = Pane::new(pty, memory, Terminal::new(Size::new(size.ws_col, size.ws_row), history));
        pane.set_host(self.model.host);
        pane.checkpoint()?;
        self.keeper.hold(FileName::PaneMemory(id), &pane.memory)?;
        Ok(pane)
    }

    pub fn checkpoint(&mut self, id: SurfaceId) {
        if let Some(Err(error)) = self.panes.get_mut(&id).map(Pane::checkpoint) {
            self.report_trouble("screens", Tone::Warn, format!("a screen would not survive a crash: {error}"));
        }
    }

    /// Checkpoints, and erases the output that the log still holds.
    pub fn compact(&mut self, id: SurfaceId) {
        self.checkpoint(id);
        self.panes.entry(id).and_modify(|pane| pane.memory.release_log());
    }
}
