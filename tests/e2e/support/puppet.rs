//! A pane whose program is the test itself: it holds the pane's tty in raw mode, and prints and reads there.

use std::fs::File;
use std::io::{Read, Write};
use std::ops::Deref;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{Mode, OFlags};

use super::{PATIENCE, Pane, Sandbox, until};

pub struct Puppet<'a> {
    pane: Pane<'a>,
    tty: File,
}

impl Sandbox {
    /// Starts a puppet with these options of `ht spawn`.
    #[track_caller]
    pub fn puppet(&self, options: &str) -> Puppet<'_> {
        let pane = self.spawn(options, r#"stty raw -echo; tty >"$HOME/$HT_SURFACE.tty"; exec sleep 3600"#);
        let name = until(|| self.read(&format!("{pane}.tty")), |name| name.ends_with('\n'));
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC | OFlags::NONBLOCK;
        Puppet { pane, tty: rustix::fs::open(name.trim(), flags, Mode::empty()).unwrap().into() }
    }

    /// A puppet of 80x24 in the background.
    #[track_caller]
    pub fn hidden_puppet(&self) -> Puppet<'_> {
        self.puppet("--background --size 80x24")
    }

    /// Puts a puppet in the place of the focused pane.
    #[track_caller]
    pub fn focused_puppet(&self) -> Puppet<'_> {
        let replaced = self.focused();
        let puppet = self.puppet("--focus");
        replaced.ht("close-surface");
        puppet
    }
}

impl Puppet<'_> {
    fn becomes(&self, ready: PollFlags, within: Duration) -> bool {
        let timeout = within.try_into().unwrap();
        rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&self.tty, ready)], Some(&timeout))).unwrap() > 0
    }

    #[track_caller]
    pub fn print(&self, output: impl AsRef<[u8]>) {
        let mut rest = output.as_ref();
        while !rest.is_empty() {
            match (&self.tty).write(rest) {
                Ok(written) => rest = &rest[written..],
                Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => {
                    assert!(self.becomes(PollFlags::OUT, PATIENCE), "the server has stopped reading the pane");
                }
                Err(error) => panic!("cannot print: {error}"),
            }
        }
    }

    /// Prints, and returns once the server has parsed it all. No input may be unread.
    #[track_caller]
    pub fn show(&self, output: impl AsRef<[u8]>) {
        self.print(output);
        self.reads_nothing_more();
    }

    /// Asks for a status report, which must be the very next input.
    #[track_caller]
    pub fn reads_nothing_more(&self) {
        self.print("\x1b[5n");
        assert_eq!(self.read_through("\x1b[0n"), "\x1b[0n");
    }

    /// At least one byte of input, and at most `limit`.
    #[track_caller]
    pub fn read_some(&self, limit: usize) -> Vec<u8> {
        self.try_read(limit).expect("the pane got no input")
    }

    fn try_read(&self, limit: usize) -> Option<Vec<u8>> {
        let mut input = vec![0; limit];
        self.becomes(PollFlags::IN, PATIENCE).then_some(())?;
        let length = (&self.tty).read(&mut input).ok().filter(|&length| length > 0)?;
        input.truncate(length);
        Some(input)
    }

    #[track_caller]
    fn read_until(&self, is_whole: impl Fn(&[u8]) -> bool) -> String {
        let mut input = Vec::new();
        while !is_whole(&input) {
            let Some(byte) = self.try_read(1) else { panic!("the pane got only \"{}\"", input.escape_ascii()) };
            input.extend(byte);
        }
        String::from_utf8_lossy(&input).into_owned()
    }

    /// The input up to and including `end`.
    #[track_caller]
    pub fn read_through(&self, end: &str) -> String {
        self.read_until(|input| input.ends_with(end.as_bytes()))
    }

    /// The next input must be this.
    #[track_caller]
    pub fn reads(&self, expected: &str) {
        let bytes = expected.as_bytes();
        assert_eq!(self.read_until(|input| input == bytes || !bytes.starts_with(input)), expected);
    }

    /// The row and column, from 1, that the server reports.
    #[track_caller]
    pub fn cursor(&self) -> (u16, u16) {
        self.print("\x1b[6n");
        let report = self.read_through("R");
        let (row, col) = report[2..report.len() - 1].split_once(';').unwrap();
        (row.parse().unwrap(), col.parse().unwrap())
    }

    /// The width and height of a cell, as the kernel tells them to the program.
    pub fn cell_pixels(&self) -> (u16, u16) {
        let size = rustix::termios::tcgetwinsize(&self.tty).unwrap();
        (size.ws_xpixel / size.ws_col, size.ws_ypixel / size.ws_row)
    }

    /// Columns and rows, as the kernel tells them to the program.
    pub fn tty_size(&self) -> (u16, u16) {
        let size = rustix::termios::tcgetwinsize(&self.tty).unwrap();
        (size.ws_col, size.ws_row)
    }
}

impl<'a> Deref for Puppet<'a> {
    type Target = Pane<'a>;

    fn deref(&self) -> &Pane<'a> {
        &self.pane
    }
}

impl std::fmt::Display for Puppet<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.pane.fmt(formatter)
    }
}
