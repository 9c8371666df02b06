//! What a terminal has for its owner: events, replies to the program, and tapped text. All of it is bounded.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::fmt;
use std::io::Write;
use std::mem::{discriminant, take};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::history::LineId;
use crate::row::MarkKind;

/// More than a 64 KiB read of shell marks gives. Beyond it the oldest events go.
const MAX_EVENTS: usize = 8192;
/// Room for the largest clipboard write and as much again.
const MAX_EVENT_BYTES: usize = 32 << 20;
/// A program that asks for more without its answers being taken is not listening.
const MAX_REPLY_BYTES: usize = 256 << 10;
/// Far more than is fed between two takes. Beyond it the older half goes.
const MAX_TAP_BYTES: usize = 8 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    /// [`Terminal::title`](crate::Terminal::title) has changed.
    Title,
    Directory(Directory),
    Bell,
    /// An OSC 52 write. `payload` is base64, checked to hold nothing else.
    Clipboard {
        selection: String,
        payload: String,
    },
    /// A control string passed its limit and was dropped whole.
    Oversized {
        what: Oversized,
    },
    Mark {
        kind: MarkKind,
        position: MarkPosition,
    },
    /// Any OSC that the terminal does not act on. `payload` is what follows the code and its semicolon.
    Osc {
        code: u32,
        payload: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Oversized {
    Clipboard,
    Osc,
    Dcs,
    Apc,
}

impl fmt::Display for Oversized {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Clipboard => "clipboard write",
            Self::Osc => "OSC string",
            Self::Dcs => "DCS string",
            Self::Apc => "APC string",
        })
    }
}

/// Where the cursor was when a mark arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MarkPosition {
    /// The id that the line has, or will have, in history.
    pub line: LineId,
    /// Cells from the start of the line's part on the screen.
    pub col: u32,
    /// How many bytes of the next [`take_tap`](crate::Terminal::take_tap) came before the mark.
    pub tap_offset: usize,
}

/// The working directory that a shell reported with OSC 7.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "(String, OsString)", into = "(String, OsString)")]
pub struct Directory {
    /// Empty if the shell named none.
    pub host: String,
    pub path: PathBuf,
}

// serde refuses a path that is not UTF-8, but takes any `OsString`.
impl From<(String, OsString)> for Directory {
    fn from((host, path): (String, OsString)) -> Self {
        Self { host, path: path.into() }
    }
}

impl From<Directory> for (String, OsString) {
    fn from(directory: Directory) -> Self {
        (directory.host, directory.path.into())
    }
}

impl Event {
    fn payload_len(&self) -> usize {
        match self {
            Self::Clipboard { payload, .. } | Self::Osc { payload, .. } => payload.len(),
            _ => 0,
        }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Outbox {
    events: VecDeque<Event>,
    event_bytes: usize,
    bell_queued: bool,
    title_queued: bool,
    replies: Vec<u8>,
    tap: Option<String>,
}

impl Outbox {
    pub fn emit(&mut self, event: Event) {
        if self.queued_flag(&event).is_some_and(|queued| std::mem::replace(queued, true)) {
            return;
        }
        let supersedes = |last: &mut Event| discriminant(last) == discriminant(&event);
        if matches!(event, Event::Directory(_)) {
            self.events.pop_back_if(supersedes);
        }
        self.event_bytes = self.event_bytes.saturating_add(event.payload_len());
        self.events.push_back(event);
        while (self.events.len() > MAX_EVENTS || self.event_bytes > MAX_EVENT_BYTES)
            && let Some(oldest) = self.events.pop_front()
        {
            self.event_bytes = self.event_bytes.saturating_sub(oldest.payload_len());
            if let Some(queued) = self.queued_flag(&oldest) {
                *queued = false;
            }
        }
    }

    /// For the events that say no more when repeated.
    fn queued_flag(&mut self, event: &Event) -> Option<&mut bool> {
        match event {
            Event::Bell => Some(&mut self.bell_queued),
            Event::Title => Some(&mut self.title_queued),
            _ => None,
        }
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        (self.event_bytes, self.bell_queued, self.title_queued) = (0, false, false);
        take(&mut self.events).into()
    }

    /// A reply is kept whole or dropped whole.
    pub fn reply(&mut self, text: fmt::Arguments) {
        if self.replies.len() < MAX_REPLY_BYTES {
            self.replies.write_fmt(text).expect("writing to memory cannot fail");
        }
    }

    pub fn take_replies(&mut self) -> Vec<u8> {
        take(&mut self.replies)
    }

    pub fn set_tap(&mut self, on: bool) {
        self.tap = on.then(|| self.take_tap());
    }

    pub fn take_tap(&mut self) -> String {
        self.tap.as_mut().map(take).unwrap_or_default()
    }

    pub fn tap_len(&self) -> usize {
        self.tap.as_ref().map_or(0, String::len)
    }

    /// Runs `write` only while the tap is on.
    #[inline(always)]
    pub fn tap(&mut self, write: impl FnOnce(&mut String)) {
        #[inline(never)]
        fn bounded(tap: &mut String, write: impl FnOnce(&mut String)) {
            if tap.len() > MAX_TAP_BYTES {
                tap.drain(..tap.floor_char_boundary(MAX_TAP_BYTES / 2));
            }
            write(tap);
        }
        if let Some(tap) = &mut self.tap {
            bounded(tap, write);
        }
    }
}
