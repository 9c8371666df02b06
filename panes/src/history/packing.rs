//! The format of a sealed block: a header, the text in LZ4, and all the rest in LZ4. A search unpacks the text alone.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::block::{Block, Span};
use crate::pen::Pen;
use crate::{Link, Mark};

/// LZ4 cannot shrink anything further, so a greater claim is damage.
const MAX_RATIO: usize = 256;

/// The low bits of a span's head hold the gap before it. Their highest value says that the gap follows.
const GAP_BITS: u32 = 2;
const LONG_GAP: u32 = (1 << GAP_BITS) - 1;

#[derive(Serialize, Deserialize)]
struct Header {
    first: u64,
    lines: u32,
    open: bool,
    open_cols: u32,
    text_len: usize,
    packed_text_len: usize,
    side_len: usize,
}

/// The spans follow it.
#[derive(Serialize, Deserialize)]
struct Side<'a> {
    looks: Cow<'a, [Pen]>,
    links: Vec<Cow<'a, Link>>,
    marks: Cow<'a, [(u32, Mark)]>,
}

impl Block {
    pub fn pack(&self) -> Vec<u8> {
        let links = self.links.iter().map(|link| Cow::Borrowed(&**link)).collect();
        let mut side = Vec::with_capacity(self.side_bytes);
        write(&Side { looks: (&self.looks).into(), links, marks: (&self.marks).into() }, &mut side);
        write_spans(&self.styled, &mut side);
        write_spans(&self.clusters, &mut side);
        let (text, packed_side) = (lz4_flex::block::compress(&self.text), lz4_flex::block::compress(&side));
        let header = Header {
            first: self.first,
            lines: self.lines,
            open: self.open,
            open_cols: self.open_cols,
            text_len: self.text.len(),
            packed_text_len: text.len(),
            side_len: side.len(),
        };
        let mut bytes = Vec::with_capacity(size_of::<Header>() + text.len() + packed_side.len());
        write(&header, &mut bytes);
        bytes.extend_from_slice(&text);
        bytes.extend_from_slice(&packed_side);
        bytes
    }

    /// Checks all that readers of a block rely on.
    pub fn unpack(bytes: &[u8]) -> Option<Self> {
        let (header, packed_text, packed_side) = split(bytes)?;
        let (mut text, mut side) = (Vec::new(), Vec::new());
        decompress(packed_text, header.text_len, &mut text)?;
        decompress(packed_side, header.side_len, &mut side)?;
        let (Side { looks, links, marks }, mut rest) = postcard::take_from_bytes(&side).ok()?;
        let checked = str::from_utf8(&text).ok()?;
        let styled = read_spans(&mut rest, checked, 0..looks.len() as u32)?;
        let clusters = read_spans(&mut rest, checked, 1..3)?;
        let is_sound = memchr::memchr_iter(b'\n', &text).count() == header.lines as usize
            && text.last().map_or(!header.open, |&last| last == b'\n')
            && looks.iter().filter_map(|look| look.link()).all(|link| (link as usize) < links.len())
            && marks.is_sorted_by_key(|mark| mark.0)
            && marks.last().is_none_or(|mark| mark.0 < header.lines);
        let mut block = Self {
            first: header.first,
            lines: header.lines,
            open: header.open,
            open_cols: header.open_cols,
            text,
            styled,
            clusters,
            looks: looks.into_owned(),
            links: links.into_iter().map(|link| Arc::new(link.into_owned())).collect(),
            marks: marks.into_owned(),
            side_bytes: 0,
        };
        block.measure();
        is_sound.then_some(block)
    }
}

pub fn line_range(bytes: &[u8]) -> Option<Range<u64>> {
    let (header, ..) = split(bytes)?;
    Some(header.first..header.first + u64::from(header.lines))
}

pub fn is_open(bytes: &[u8]) -> bool {
    split(bytes).is_some_and(|(header, ..)| header.open)
}

pub fn unpack_text(bytes: &[u8], into: &mut Vec<u8>) -> Option<()> {
    let (header, packed_text, _) = split(bytes)?;
    decompress(packed_text, header.text_len, into)
}

pub fn write(value: &impl Serialize, out: &mut Vec<u8>) {
    postcard::to_io(value, out).expect("a vector takes any write");
}

fn split(bytes: &[u8]) -> Option<(Header, &[u8], &[u8])> {
    let (header, rest) = postcard::take_from_bytes::<Header>(bytes).ok()?;
    let (text, side) = rest.split_at_checked(header.packed_text_len)?;
    (header.first < u64::MAX / 2).then_some((header, text, side))
}

fn decompress(packed: &[u8], len: usize, into: &mut Vec<u8>) -> Option<()> {
    if len > packed.len() * MAX_RATIO {
        return None;
    }
    into.resize(len, 0);
    (lz4_flex::block::decompress_into(packed, into).ok()? == len).then_some(())
}

/// All heads come first and then all lengths: heads repeat, and LZ4 finds that only if no lengths lie between.
fn write_spans(spans: &[Span], out: &mut Vec<u8>) {
    write_number(spans.len() as u32, out);
    let mut at = 0;
    for span in spans {
        let gap = span.start - at;
        write_number(span.value << GAP_BITS | gap.min(LONG_GAP), out);
        if gap >= LONG_GAP {
            write_number(gap, out);
        }
        at = span.end;
    }
    for span in spans {
        write_number(span.end - span.start, out);
    }
}

fn read_spans(bytes: &mut &[u8], text: &str, values: Range<u32>) -> Option<Vec<Span>> {
    let count = read_number(bytes)? as usize;
    let mut spans = Vec::with_capacity(count.min(bytes.len()));
    for _ in 0..count {
        let head = read_number(bytes)?;
        let gap = if head & LONG_GAP == LONG_GAP { read_number(bytes)? } else { head & LONG_GAP };
        spans.push(Span { start: gap, end: 0, value: head >> GAP_BITS });
    }
    let mut at = 0;
    for span in &mut spans {
        span.start = span.start.checked_add(at)?;
        span.end = span.start.checked_add(read_number(bytes)?)?;
        at = span.end;
        let covered = text.get(span.start as usize..span.end as usize)?;
        if covered.is_empty() || covered.contains('\n') || !values.contains(&span.value) {
            return None;
        }
    }
    Some(spans)
}

/// The same form as postcard's, without its cost per call.
#[inline]
fn write_number(mut number: u32, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

#[inline]
fn read_number(bytes: &mut &[u8]) -> Option<u32> {
    let (number, rest) = postcard::take_from_bytes(bytes).ok()?;
    *bytes = rest;
    Some(number)
}
