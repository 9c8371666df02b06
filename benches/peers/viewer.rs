//! A terminal with a multiplexer's client on it, whose picture we keep.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Command};
use std::thread;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, poll};
use tau_panes::history::History;
use tau_panes::{ReadOptions, Size, Terminal};

use crate::pty;

const PATIENCE: Duration = Duration::from_secs(60);
/// Longer than any of them goes on working after it has drawn.
const QUIET: Duration = Duration::from_millis(100);
/// Between keys, so that each one finds the multiplexer as a person's would.
const KEY_GAP: Duration = Duration::from_millis(3);
const PREFIX_GAP: Duration = Duration::from_millis(50);
/// A letter that nothing else prints, and the key that erases the line.
const ECHOED: (&str, &str) = ("Ж", "\x15");

pub struct Viewer {
    client: Child,
    pub master: File,
    _slave: File,
    screen: Terminal,
    pub opened: Instant,
}

impl Viewer {
    pub fn open(command: Command, (cols, rows): (u16, u16)) -> Self {
        let (screen, opened) = (Terminal::new(Size::new(cols, rows), History::in_memory()), Instant::now());
        let (client, master, _slave) = pty::spawn(command, (cols, rows));
        Self { client, master, _slave, screen, opened }
    }

    /// Returns when it began, after any prefix: Zellij loses a key that comes together with that.
    pub fn send(&mut self, keys: &str) -> Instant {
        if let Some(rest) = keys.strip_prefix('\x02') {
            self.master.write_all(b"\x02").unwrap();
            self.pass(PREFIX_GAP);
            return self.send(rest);
        }
        let began = Instant::now();
        self.master.write_all(keys.as_bytes()).unwrap();
        began
    }

    /// Returns when it began. The screen is blank until it is drawn again.
    pub fn resize(&mut self, cols: u16) -> Instant {
        let rows = self.screen.size().rows;
        self.screen.feed(b"\x1b[2J");
        self.screen.resize(Size::new(cols, rows));
        let began = Instant::now();
        pty::resize(&self.master, cols, rows);
        began
    }

    /// When the next output came, if it did in time.
    pub fn read(&mut self, within: Duration) -> Option<Instant> {
        let (timeout, mut buffer) = (within.try_into().unwrap(), [0; 16 << 10]);
        (poll(&mut [PollFd::new(&self.master, PollFlags::IN)], Some(&timeout)).unwrap() > 0).then_some(())?;
        let (length, arrived) = (self.master.read(&mut buffer).unwrap(), Instant::now());
        self.screen.feed(&buffer[..length]);
        self.master.write_all(&self.screen.take_replies()).unwrap();
        Some(arrived)
    }

    pub fn text(&self) -> String {
        self.screen.read_text(ReadOptions::default())
    }

    /// When the output came that made the screen right. It must not be right yet.
    pub fn until(&mut self, is_right: impl Fn(&str) -> bool) -> Instant {
        let (began, mut arrived) = (Instant::now(), None);
        loop {
            let screen = self.text();
            if is_right(&screen) {
                return arrived.unwrap_or_else(|| panic!("the screen was right before anything was drawn:\n{screen}"));
            }
            assert!(began.elapsed() < PATIENCE, "the screen is still:\n{screen}");
            arrived = self.read(QUIET);
        }
    }

    pub fn settle(&mut self) {
        while self.read(QUIET).is_some() {}
    }

    /// From the keys to the screen that they should give. Waits for the rest to be drawn too.
    pub fn press(&mut self, keys: &str, is_right: impl Fn(&str) -> bool) -> Duration {
        let began = self.send(keys);
        let time = self.until(is_right) - began;
        self.settle();
        time
    }

    /// Has the focused pane's shell run the line, and gives the time until its end is on the screen.
    pub fn run(&mut self, line: &str) -> Duration {
        let mark = self.opened.elapsed().as_nanos();
        self.press(&format!("{line}; printf '\\nended-%s\\n' {mark}\r"), |screen| {
            screen.contains(&format!("ended-{mark}"))
        })
    }

    fn pass(&mut self, time: Duration) {
        let end = Instant::now() + time;
        while self.read(end.saturating_duration_since(Instant::now())).is_some() && Instant::now() < end {}
    }

    /// Types a letter and erases it, and gives the time that each took to show.
    pub fn echo_pair(&mut self) -> [Duration; 2] {
        [(ECHOED.0, true), (ECHOED.1, false)].map(|(key, shows)| {
            self.pass(KEY_GAP);
            let began = self.send(key);
            self.until(|screen| screen.contains(ECHOED.0) == shows) - began
        })
    }

    pub fn echoes(&mut self, count: usize) -> Vec<Duration> {
        (0..count / 2).flat_map(|_| self.echo_pair()).collect()
    }

    /// Types for as long as the work takes. Gives its result and the echoes.
    pub fn typing_during<T: Send>(&mut self, work: impl FnOnce() -> T + Send) -> (T, Vec<Duration>) {
        thread::scope(|scope| {
            let (working, mut echoes) = (scope.spawn(work), Vec::new());
            while echoes.is_empty() || !working.is_finished() {
                echoes.extend(self.echo_pair());
            }
            (working.join().unwrap(), echoes)
        })
    }

    /// Keeps reading, as a terminal would, while the work is done.
    pub fn watching<T: Send>(&mut self, work: impl FnOnce() -> T + Send) -> T {
        let result = thread::scope(|scope| {
            let working = scope.spawn(work);
            while !working.is_finished() {
                self.read(KEY_GAP);
            }
            working.join().unwrap()
        });
        self.settle();
        result
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        let _ = self.client.kill();
        let _ = self.client.wait();
    }
}
