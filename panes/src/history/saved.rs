//! A history's part of a checkpoint: its index and its open block. Sealed blocks stay where they are.

use std::collections::VecDeque;
use std::fmt;

use super::block::Block;
use super::{BlockStore, History, HistoryLimits, MAX_SEALED_BYTES, Sealed, packing};

/// Covers sealed blocks too.
const FORMAT: u8 = 1;

/// Saved history that is cut short, inconsistent or in an unknown format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DamagedHistory;

impl fmt::Display for DamagedHistory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the saved history is damaged or in an unknown format")
    }
}

impl std::error::Error for DamagedHistory {}

type Saved<'a> = (u8, HistoryLimits, u64, u64, VecDeque<Sealed>, &'a [u8]);

impl History {
    pub fn save(&self, out: &mut Vec<u8>) {
        packing::write(&(FORMAT, self.limits, self.oldest_kept(), self.erased_before, &self.sealed), out);
        let tail = self.tail.block.pack();
        packing::write(&tail.len(), out);
        out.extend_from_slice(&tail);
    }

    /// Takes what [`save`](Self::save) wrote, and the same store. Blocks released since then read as missing lines.
    pub fn restore(bytes: &[u8], store: Box<dyn BlockStore>) -> Result<Self, DamagedHistory> {
        let (format, limits, dropped_before, erased_before, sealed, tail): Saved =
            postcard::from_bytes(bytes).map_err(|_| DamagedHistory)?;
        let tail = Block::unpack(tail).filter(|_| format == FORMAT).ok_or(DamagedHistory)?;
        let mut next = tail.first;
        for block in sealed.iter().rev() {
            let is_sound = block.lines > 0
                && block.first.checked_add(block.lines.into()).is_some_and(|end| end <= next)
                && block.len as usize <= MAX_SEALED_BYTES
                && block.offset.checked_add(block.len.into()).is_some();
            if !is_sound {
                return Err(DamagedHistory);
            }
            next = block.first;
        }
        if dropped_before.max(erased_before) > tail.end() {
            return Err(DamagedHistory);
        }
        let sealed_bytes = sealed.iter().map(Sealed::cost).sum();
        Ok(Self { limits, store, sealed, sealed_bytes, tail: tail.into(), dropped_before, erased_before })
    }
}
