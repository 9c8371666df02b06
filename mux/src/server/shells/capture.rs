//! Picks one command's output from a pane's bytes, by the markers that are printed before and after it.

use memchr::memmem;
use serde::{Deserialize, Serialize};

pub const MAX_OUTPUT_BYTES: usize = 64 << 20;
/// More than a marker has, so one that is split between reads is still found.
const OVERLAP: usize = 64;
/// With which a shell that has prompt marks ends every command.
const COMMAND_END: &[u8] = b"\x1b]133;D;";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Capture {
    pub token: String,
    pub has_begun: bool,
    pub has_overflowed: bool,
    pub status: Option<i32>,
    bytes: Vec<u8>,
}

/// The number that `bytes` open with, once its terminator has come.
fn leading_status(bytes: &[u8]) -> Option<i32> {
    let digits = bytes.iter().position(|byte| !byte.is_ascii_digit())?;
    str::from_utf8(&bytes[..digits]).ok()?.parse().ok()
}

impl Capture {
    pub fn new(token: String) -> Self {
        Self { token, ..Self::default() }
    }

    pub fn feed(&mut self, output: &[u8]) {
        if self.status.is_some() {
            return;
        }
        let mut from = self.bytes.len().saturating_sub(OVERLAP);
        self.bytes.extend_from_slice(output);
        if !self.has_begun {
            let marker = format!("\x1b]133;{}\x07", self.token);
            let Some(at) = memmem::find(&self.bytes, marker.as_bytes()) else { return self.keep_overlap() };
            self.bytes.drain(..at + marker.len());
            (self.has_begun, from) = (true, 0);
        }
        let marker = format!("\x1b]133;{};", self.token);
        if let Some(at) = memmem::find(&self.bytes[from..], marker.as_bytes()) {
            self.end_at(from + at, marker.len());
        }
        self.has_overflowed |= self.bytes.len() > MAX_OUTPUT_BYTES;
        if self.has_overflowed {
            self.keep_overlap();
        }
    }

    fn keep_overlap(&mut self) {
        self.bytes.drain(..self.bytes.len().saturating_sub(OVERLAP));
    }

    fn end_at(&mut self, at: usize, marker_length: usize) {
        self.status = leading_status(&self.bytes[at + marker_length..]);
        if self.status.is_some() {
            self.bytes.truncate(at);
        }
    }

    /// For a line that the shell abandoned, as it does on Ctrl+C: takes the status from its own mark, if it has one.
    pub fn end_at_prompt(&mut self) {
        if let Some(at) = memmem::rfind(&self.bytes, COMMAND_END) {
            self.end_at(at, COMMAND_END.len());
        }
    }

    /// Without the carriage return that the terminal driver puts before each line feed.
    pub fn output(&self, ansi: bool) -> Vec<u8> {
        let (mut rest, mut output) = (if self.has_begun { &self.bytes[..] } else { &[] }, Vec::new());
        while let Some(at) = memchr::memchr2(b'\r', 0x1b, rest) {
            output.extend_from_slice(&rest[..at]);
            rest = &rest[at..];
            let dropped = match rest {
                [b'\r', b'\n', ..] => 1,
                [0x1b, ..] if !ansi => sequence_length(rest),
                _ => 0,
            };
            output.extend((dropped == 0).then_some(rest[0]));
            rest = &rest[dropped.max(1)..];
        }
        output.extend_from_slice(rest);
        output
    }
}

/// Of the escape sequence that `bytes` open with. A terminal's parser would not do: it loses NULs and invalid UTF-8.
fn sequence_length(bytes: &[u8]) -> usize {
    let through = |from: usize, is_last: fn(&u8) -> bool| {
        bytes[from..].iter().position(is_last).map_or(bytes.len(), |at| from + at + 1)
    };
    match bytes.get(1) {
        Some(b'[') => through(2, |byte| !(0x20..0x40).contains(byte)),
        Some(b']' | b'P' | b'X' | b'^' | b'_') => {
            let end = through(2, |byte| matches!(byte, 0x07 | 0x1b));
            // The escape of a string terminator opens a sequence of its own.
            end - usize::from(bytes[end - 1] == 0x1b)
        }
        Some(0x20..0x7f) => through(1, |byte| !(0x20..0x30).contains(byte)),
        _ => 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_output_is_the_same_however_it_is_cut_into_reads() {
        let stream = b"$ printf '\\e]133;t\\a'\r\n\x1b]133;t\x07a\r\r\n\x1b[1;31mb\x1b(B\x1b]8;;x\x1b\\\0\xff\t\x1b]133;t;127\x07$ ";
        for size in 1..stream.len() {
            let mut capture = Capture::new("t".into());
            stream.chunks(size).for_each(|read| capture.feed(read));
            assert_eq!((capture.status, &capture.output(false)[..]), (Some(127), &b"a\r\nb\0\xff\t"[..]));
            assert_eq!(capture.output(true), b"a\r\n\x1b[1;31mb\x1b(B\x1b]8;;x\x1b\\\0\xff\t");
        }
    }
}
