//! Standard output: text, JSON, and ending quietly when the reader has gone.

use std::fmt::{self, Display, Write as _};
use std::io::{self, ErrorKind, Write};
use std::{process, thread};

use rustix::event::{PollFd, PollFlags, poll};
use serde::Serialize;

use crate::failure::{Failure, Outcome};

pub fn write(bytes: &[u8]) -> Outcome {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush()).map_err(|error| match error.kind() {
        ErrorKind::BrokenPipe => Failure::silent(0),
        _ => Failure::error(format_args!("cannot write the output: {error}")),
    })
}

/// Prints `text` and a newline.
pub fn print(text: impl Display) -> Outcome {
    write(format!("{text}\n").as_bytes())
}

pub fn json(value: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(value).expect("a result that was read from JSON can be written as JSON");
    // JSON allows the C1 controls as they are, and some terminals obey them.
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            '\u{80}'..='\u{9f}' => escaped += &format!("\\u{:04x}", u32::from(character)),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// τ-mux's format for a result that has none of its own: a string bare, `(none)` for an empty list, else JSON.
pub fn default_format(value: &impl Serialize) -> String {
    match json(value) {
        json if json == "[]" => "(none)".to_owned(),
        json => serde_json::from_str(&json).unwrap_or(json),
    }
}

/// One row a line, or `(none)`.
pub fn rows(rows: impl IntoIterator<Item = String>) -> String {
    let rows: Vec<String> = rows.into_iter().collect();
    if rows.is_empty() { "(none)".to_owned() } else { rows.join("\n") }
}

/// For verbs that may print nothing for hours: `ht events | head -1` must end without waiting for a second event.
pub fn exit_when_unread() {
    thread::spawn(|| {
        let stdout = io::stdout();
        let mut watched = [PollFd::new(&stdout, PollFlags::empty())];
        if poll(&mut watched, None).is_ok() && watched[0].revents().intersects(PollFlags::ERR | PollFlags::HUP) {
            process::exit(0);
        }
    });
}

/// Text from a pane or a script, shown with its control characters escaped.
pub struct Printable<'a>(pub &'a str);

impl Display for Printable<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .chars()
            .try_for_each(|c| if c.is_control() { c.escape_default().fmt(formatter) } else { formatter.write_char(c) })
    }
}
