//! `ht transcript json`, and JSON that is safe in a terminal and inside a page's script element.

use std::io::{self, BufWriter, Write};

use serde::Serialize;

use crate::Transcript;
use crate::entry::{Entry, Problems, Research, Usage};
use crate::transcript::Branch;

/// Escapes `</script`, `<!--` and the controls U+0080 to U+009F, which JSON leaves as they are.
struct Inert<W>(W);

impl<W: Write> Write for Inert<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (writer, mut written) = (&mut self.0, 0);
        for at in memchr::memchr2_iter(b'<', 0xc2, bytes) {
            let (code, length) = match (bytes[at], bytes.get(at + 1)) {
                (b'<', Some(b'!')) => (b'<', 1),
                (b'<', Some(b'/')) if matches!(bytes.get(at + 2), Some(b's' | b'S')) => (b'<', 1),
                (0xc2, Some(control @ ..=0x9f)) => (*control, 2),
                _ => continue,
            };
            writer.write_all(&bytes[written..at])?;
            write!(writer, "\\u{code:04x}")?;
            written = at + length;
        }
        writer.write_all(&bytes[written..]).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub(crate) fn write_inert(output: impl Write, value: &impl Serialize) -> io::Result<()> {
    // One search of a buffer is cheaper than one for each line of a text. Nothing that is searched for gets divided:
    // serde writes all between two escapes at once, and the buffer passes on only whole writes.
    let mut buffer = BufWriter::new(Inert(output));
    serde_json::to_writer(&mut buffer, value)?;
    buffer.into_inner().map(drop).map_err(io::IntoInnerError::into_error)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    id: &'a str,
    title: String,
    cwd: &'a str,
    timestamp: &'a str,
    parent_session: Option<&'a str>,
    leaf_id: Option<&'a str>,
    branches: Vec<Branch>,
    usage: Usage,
    problems: Problems,
    research: Option<&'a Research>,
    entries: Vec<Nested<'a>>,
}

#[derive(Serialize)]
struct Nested<'a> {
    #[serde(flatten)]
    entry: &'a Entry,
    #[serde(skip_serializing_if = "<[Entry]>::is_empty")]
    tools: &'a [Entry],
}

/// The whole projection on one line, with each Activity's calls inside it.
pub fn write(transcript: &Transcript, mut output: impl Write) -> io::Result<()> {
    let (header, entries) = (transcript.session().header(), transcript.entries());
    let outer = entries.iter().enumerate().filter(|(_, entry)| entry.tool().is_none());
    let document = Document {
        id: &header.id,
        title: transcript.title(),
        cwd: &header.cwd,
        timestamp: &header.timestamp,
        parent_session: header.parent_session.as_deref(),
        leaf_id: transcript.leaf_id(),
        branches: transcript.branches(),
        usage: transcript.usage(),
        problems: transcript.problems(),
        research: transcript.research(),
        entries: outer.map(|(at, entry)| Nested { entry, tools: &entries[at + 1..][..entry.calls()] }).collect(),
    };
    write_inert(&mut output, &document)?;
    writeln!(output)?;
    output.flush()
}
