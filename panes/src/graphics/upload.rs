//! An image's data as it arrives. It goes to the block store, so a snapshot holds only where it is.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use serde::{Deserialize, Serialize};

use super::command::{Command, Failure, NOT_DIRECT, TOO_LARGE};
use super::{Encoding, MAX_IMAGE_BYTES};
use crate::history::BlockStore;

/// Chunks are gathered to this size, which keeps the list of blocks in a snapshot short.
const BLOCK_BYTES: usize = 64 << 10;
/// Enough for a PNG's header even behind a compressor's tables.
const HEAD_BYTES: usize = 1024;
/// kitty's own limit.
const MAX_SIDE: u32 = 10_000;
const PNG: u32 = 100;
const PNG_START: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
const PNG_START_BASE64: &[u8] = b"iVBORw0KGgoAAAANSUhE";
/// Some programs pad each chunk and some pad none.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// The offset and length of each block.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Data(Vec<(u64, u32)>);

impl Data {
    pub fn len(&self) -> usize {
        self.0.iter().map(|&(_, len)| len as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn read(&self, store: &dyn BlockStore) -> Option<Vec<u8>> {
        let mut bytes = vec![0; Some(self.len()).filter(|len| (1..=MAX_IMAGE_BYTES).contains(len))?];
        let mut rest = &mut bytes[..];
        for &(offset, len) in &self.0 {
            store.read(offset, rest.split_off_mut(..len as usize)?).ok()?;
        }
        Some(bytes)
    }

    pub fn release(&mut self, store: &mut dyn BlockStore) {
        for (offset, len) in std::mem::take(&mut self.0) {
            store.release(offset..offset.saturating_add(len.into()));
        }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Upload {
    /// That of the first chunk.
    pub command: Command,
    pub data: Data,
    head: Vec<u8>,
    unstored: Vec<u8>,
    /// Base64 that did not fill a group of four.
    undecoded: Vec<u8>,
    received: usize,
    is_garbled: bool,
}

impl Upload {
    pub fn new(command: Command) -> Self {
        Self { command, ..Self::default() }
    }

    /// Programs repeat any of the first chunk's keys, and one that was interrupted never sends its last chunk.
    pub fn is_continued_by(&self, next: &Command, payload: &[u8]) -> bool {
        let keys = |command: &Command| [command.id, command.number, command.format, command.pixels.0, command.pixels.1];
        let agrees = keys(next).into_iter().zip(keys(&self.command)).all(|(new, old)| new == 0 || new == old);
        let starts_again = next.format == PNG && self.received > 0 && payload.starts_with(PNG_START_BASE64);
        next.carries_data() && (next.action == 0 || next.action == self.command.action) && agrees && !starts_again
    }

    pub fn add(&mut self, payload: &[u8], is_last: bool, store: &mut dyn BlockStore) {
        self.undecoded.extend_from_slice(payload);
        let whole = if is_last { self.undecoded.len() } else { self.undecoded.len() / 4 * 4 };
        let start = self.unstored.len();
        self.is_garbled |= BASE64.decode_vec(self.undecoded.drain(..whole), &mut self.unstored).is_err();
        let fresh = &self.unstored[start..];
        self.head.extend(fresh.iter().take(HEAD_BYTES.saturating_sub(self.head.len())));
        self.received = self.received.saturating_add(fresh.len());
        if self.is_garbled || self.received > MAX_IMAGE_BYTES {
            self.unstored.clear();
            self.data.release(store);
        } else if self.unstored.len() >= if is_last { 1 } else { BLOCK_BYTES } {
            match store.append(&self.unstored) {
                Ok(offset) => self.data.0.push((offset, self.unstored.len() as u32)),
                Err(_) => self.received = usize::MAX,
            }
            self.unstored.clear();
        }
    }

    /// As far as it is known, which may be not at all.
    pub fn encoding(&self) -> Encoding {
        let Command { format, compression, inflated_bytes, pixels, .. } = self.command;
        let pixels = if format == PNG { self.png_size().unwrap_or_default() } else { pixels };
        Encoding { format: if format == 0 { 32 } else { format }, compressed: compression != 0, inflated_bytes, pixels }
    }

    fn png_size(&self) -> Option<(u32, u32)> {
        let inflate = || miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(&self.head, HEAD_BYTES);
        let head = match self.command.compression {
            0 => self.head.clone(),
            _ => inflate().unwrap_or_else(|cut_short| cut_short.output),
        };
        let [width, height, ..] = head.strip_prefix(PNG_START)?.as_chunks().0 else { return None };
        Some((u32::from_be_bytes(*width), u32::from_be_bytes(*height)))
    }

    pub fn check(&self) -> Result<(), Failure> {
        let Encoding { format, compressed, pixels: (width, height), .. } = self.encoding();
        match format {
            // A name in a pane's output may come from a remote host or a file being shown, so none is ever opened.
            _ if !matches!(self.command.medium, 0 | b'd') => Err(NOT_DIRECT),
            _ if self.is_garbled => Err("EINVAL:the data is not base64"),
            _ if !matches!(self.command.compression, 0 | b'z') => Err("EINVAL:unknown compression"),
            _ if self.received > MAX_IMAGE_BYTES || width.max(height) > MAX_SIDE => Err(TOO_LARGE),
            PNG if width.min(height) == 0 => Err("EBADPNG:the data is not a PNG"),
            PNG => Ok(()),
            24 | 32 if width.min(height) == 0 => Err("EINVAL:raw data needs a width and a height"),
            24 | 32 if self.received < if compressed { 1 } else { (width * height * (format / 8)) as usize } => {
                Err("ENODATA:there is too little data for that size")
            }
            24 | 32 => Ok(()),
            _ => Err("EINVAL:unknown format"),
        }
    }
}
