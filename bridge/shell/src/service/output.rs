//! Reading a session's output, within bounds.

use std::fs;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use serde_json::json;
use tau_protocol::methods::shell::ShellReply;
use tau_protocol::methods::surface::ReadText;

use super::session::Session;
use crate::request::{Handoff, Request};

const QUERY: Bounds = Bounds { lines: 20, chars: 5000 };
const LARGEST_QUERY: Bounds = Bounds { lines: 200, chars: 50_000 };
const SNAPSHOT: Bounds = Bounds { lines: 200, chars: 12_000 };
/// At least this much of the latest text is kept for draining.
const STREAM_BYTES: usize = 256 << 10;

#[derive(Clone, Copy)]
pub struct Bounds {
    pub lines: usize,
    pub chars: usize,
}

impl Bounds {
    fn or(self, lines: Option<usize>, chars: Option<usize>) -> Self {
        Self { lines: lines.unwrap_or(self.lines), chars: chars.unwrap_or(self.chars) }
    }

    /// For what goes to a model.
    pub fn asked(self, lines: Option<usize>, chars: Option<usize>) -> Self {
        let Self { lines, chars } = self.or(lines, chars);
        Self { lines: lines.min(LARGEST_QUERY.lines), chars: chars.min(LARGEST_QUERY.chars) }
    }
}

#[derive(Default)]
pub struct Reader {
    /// The latest text as it was printed.
    stream: String,
    /// How much of that has been drained, and how much went before it could be.
    drained: usize,
    lost: u64,
    /// The number and the text of the last line that an incremental query gave.
    seen: Option<(usize, String)>,
}

impl Reader {
    pub fn push(&mut self, text: &str, missed: u64) {
        self.lost += missed;
        self.stream += text;
        if self.stream.len() > 4 * STREAM_BYTES {
            let cut = self.stream.floor_char_boundary(self.stream.len() - STREAM_BYTES);
            self.stream.drain(..cut);
            self.lost += cut.saturating_sub(self.drained) as u64;
            self.drained = self.drained.saturating_sub(cut);
        }
    }

    /// Where the unseen lines begin. The last one seen may have grown, or moved up as the history was trimmed.
    fn first_unseen(&self, lines: &[&str], wanted: usize) -> usize {
        let Some((number, text)) = &self.seen else { return 0 };
        match lines.iter().take(number + 1).rposition(|line| line.starts_with(text)) {
            Some(found) => found + usize::from(lines[found] == text),
            None if *number < lines.len() => *number,
            None => lines.len().saturating_sub(wanted),
        }
    }
}

fn first_chars(text: &str, count: usize) -> &str {
    &text[..text.char_indices().nth(count).map_or(text.len(), |(end, _)| end)]
}

fn last_chars(text: &str, count: usize) -> &str {
    &text[text.char_indices().rev().take(count).last().map_or(text.len(), |(start, _)| start)..]
}

impl Session {
    /// The rendered lines, at least the last `rows` of them. Once the pane is closed, the text as it was printed.
    fn rendered(&self, rows: Option<usize>) -> String {
        let request =
            ReadText { surface_id: self.surface(), lines: rows, scrollback: rows.is_none(), join: true, ansi: false };
        let read = self.surface().and_then(|_| self.link.call(&request).ok());
        let text = read.unwrap_or_else(|| self.reader.stream.replace("\r\n", "\n").replace('\r', "\n"));
        text.trim_end().to_owned()
    }

    pub fn tail(&self, bounds: Bounds) -> String {
        // A line may fill several rows, and the last rows may be blank.
        let text = self.rendered(Some(bounds.lines.saturating_mul(4).saturating_add(100)));
        let lines = Vec::from_iter(text.lines());
        last_chars(&lines[lines.len().saturating_sub(bounds.lines)..].join("\n"), bounds.chars).to_owned()
    }

    pub fn query(&mut self, request: &Request) -> ShellReply {
        let bounds = QUERY.asked(request.output_lines, request.output_max_chars);
        let (output, mut more) = match (request.drain, request.incremental, request.output_offset) {
            (Some(true), ..) => self.drain(bounds),
            (_, Some(true), _) | (.., Some(_)) => self.page(request.output_offset, bounds),
            _ => (self.tail(bounds), json!({})),
        };
        let mut text = format!("{}\n\n{}", self.headline(), if output.is_empty() { "(no output)" } else { &output });
        if let Some(lost) = more["lostBytes"].as_u64().filter(|&lost| lost > 0) {
            text += &format!("\n\n({lost} earlier bytes were not kept)");
        }
        if more["hasMore"] == true {
            text += "\n\n(more follows)";
        }
        more["output"] = output.into();
        ShellReply { text, details: self.details(more) }
    }

    fn drain(&mut self, bounds: Bounds) -> (String, serde_json::Value) {
        let Reader { stream, drained, lost, .. } = &mut self.reader;
        let text = first_chars(&stream[*drained..], bounds.chars);
        *drained += text.len();
        (text.replace("\r\n", "\n"), json!({"hasMore": *drained < stream.len(), "lostBytes": std::mem::take(lost)}))
    }

    /// Whole lines from `offset`, or else from the first unseen one.
    fn page(&mut self, offset: Option<usize>, bounds: Bounds) -> (String, serde_json::Value) {
        let text = self.rendered(None);
        let lines = Vec::from_iter(text.lines());
        let start = offset.unwrap_or_else(|| self.reader.first_unseen(&lines, bounds.lines)).min(lines.len());
        let mut used = 0;
        let fits = |line: &&&str| {
            used += line.chars().count() + 1;
            used <= bounds.chars + 1
        };
        let end = lines.len().min(start + lines[start..].iter().take(bounds.lines).take_while(fits).count().max(1));
        if offset.is_none() && start < end {
            self.reader.seen = Some((end - 1, lines[end - 1].to_owned()));
        }
        let more = json!({"totalLines": lines.len(), "outputOffset": start, "hasMore": end < lines.len()});
        (first_chars(&lines[start..end].join("\n"), bounds.chars).to_owned(), more)
    }

    pub fn write_snapshot(&self) -> Option<PathBuf> {
        let Handoff { enabled: Some(true), lines, max_chars } = self.record.plan.snapshot else { return None };
        let folder = super::saved::folder(&tau_protocol::socket_path(None));
        let path = folder.join(format!("{}-{}.txt", self.record.id, self.record.started_at));
        let text = self.tail(SNAPSHOT.or(lines, max_chars));
        let written = fs::create_dir_all(folder)
            .and_then(|()| fs::File::options().write(true).create_new(true).mode(0o600).open(&path))
            .and_then(|mut file| writeln!(file, "{text}"));
        written.inspect_err(|error| eprintln!("cannot write {}: {error}", path.display())).ok().map(|()| path)
    }
}
