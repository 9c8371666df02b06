//! The images of the kitty graphics protocol: what a terminal holds, and which parts of them a row shows.
//!
//! A placement leaves a [mark](MarkKind::Image) on each row that it covers. Marks follow their rows through
//! scrolling, reflow and history, so images do too, at no cost to text. Pixels are never decoded.

pub(crate) mod command;
mod placeholder;
mod placement;
pub(crate) mod upload;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::history::BlockStore;
use crate::{Mark, MarkKind, Row, Tables};
pub use placeholder::PLACEHOLDER;
use placeholder::Placeholder;
pub use placement::{Crop, Placement, Span};
use upload::{Data, Upload};

/// As transmitted: a 4K screen of raw RGBA fits.
pub const MAX_IMAGE_BYTES: usize = 32 << 20;
/// The data of all of a terminal's images.
pub const MAX_HELD_BYTES: usize = 64 << 20;
/// Of images, and of placements. Each takes a few dozen bytes of every snapshot.
const MAX_RECORDS: usize = 1024;

/// How to read an image's data, in the protocol's terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Encoding {
    /// 24 or 32 for raw pixels, and 100 for PNG.
    pub format: u32,
    pub compressed: bool,
    /// The size of a compressed PNG once inflated, or 0.
    pub inflated_bytes: u32,
    /// Width and height; zeroes if unknown.
    pub pixels: (u32, u32),
}

/// Why an image has no data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Lack {
    Evicted,
    TooLarge,
    NotDirect,
    Damaged,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Image {
    /// The program's names for it, or 0.
    pub id: u32,
    pub number: u32,
    pub encoding: Encoding,
    pub data: Data,
    pub lack: Option<Lack>,
    /// The serial of its latest placement, or its own.
    pub used: u32,
}

impl Image {
    /// Its placements stay, so that it can be drawn as a box.
    pub fn evict(&mut self, store: &mut dyn BlockStore) {
        self.data.release(store);
        self.lack.get_or_insert(Lack::Evicted);
    }
}

/// The part of one row that shows one placement.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Strip {
    pub cols: Range<u16>,
    /// The placement's column and row at the strip's start.
    pub from: (u16, u16),
    pub placement: Placement,
    pub encoding: Encoding,
    pub lack: Option<Lack>,
}

/// Both maps go by serial.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Graphics {
    pub(crate) images: BTreeMap<u32, Image>,
    pub(crate) placements: BTreeMap<u32, Placement>,
    pub(crate) upload: Option<Upload>,
    /// The marks on the last row of images that go on below the screen.
    pub(crate) overhang: Vec<Mark>,
    last_serial: u32,
}

impl Graphics {
    /// Whether no row can show an image.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.placements.is_empty()
    }

    /// The data of all images, one that is still arriving included.
    pub fn held_bytes(&self) -> usize {
        let arriving = self.upload.iter().map(|upload| &upload.data);
        self.images.values().map(|image| &image.data).chain(arriving).map(Data::len).sum()
    }

    pub fn holds(&self, image: u32) -> bool {
        self.images.get(&image).is_some_and(|image| image.lack.is_none())
    }

    /// What a row of this terminal's screen or history shows of its images.
    pub fn strips(&self, row: &Row, tables: &Tables) -> Vec<Strip> {
        let marked = row.marks().iter().filter_map(|mark| {
            let MarkKind::Image { placement, row } = mark.kind else { return None };
            let (placement, col) = (self.placements.get(&placement)?, u16::try_from(mark.col).ok()?);
            self.strip(placement, col..col.saturating_add(placement.across.cells), (0, row))
        });
        let mut strips: Vec<_> = marked.collect();
        if !row.is_ascii() {
            self.add_placeholders(row, tables, &mut strips);
        }
        strips
    }

    fn add_placeholders(&self, row: &Row, tables: &Tables, strips: &mut Vec<Strip>) {
        let (mut left, mut named) = (None, None);
        for (cell, col) in row.cells().iter().zip(0..) {
            left = Placeholder::read(cell, tables, left);
            let Some(holder) = left else { continue };
            named.take_if(|(ids, _)| *ids != holder.ids());
            let (_, found) = *named.get_or_insert_with(|| (holder.ids(), self.virtual_placement(holder.ids())));
            let Some(placement @ Placement { margin: Some((before, above)), .. }) = found else { continue };
            let Some(from) = holder.col.checked_sub(*before).zip(holder.row.checked_sub(*above)) else { continue };
            let goes_on = |last: &Strip| {
                let next = (last.from.0 + last.cols.len() as u16, last.from.1);
                last.placement.serial == placement.serial && last.cols.end == col && next == from
            };
            match strips.last_mut() {
                _ if from.0 >= placement.across.cells => {}
                Some(last) if goes_on(last) => last.cols.end += 1,
                _ => strips.extend(self.strip(placement, col..col + 1, from)),
            }
        }
    }

    fn virtual_placement(&self, (image, placement): (u32, u32)) -> Option<&Placement> {
        let image = self.named(image, 0)?;
        let mut candidates = self.placements.values().filter(|found| found.image == image && found.margin.is_some());
        // Placeholders may be underlined in a colour that was never meant as an id.
        candidates.clone().find(|found| placement != 0 && found.id == placement).or_else(|| candidates.next_back())
    }

    fn strip(&self, placement: &Placement, cols: Range<u16>, from: (u16, u16)) -> Option<Strip> {
        let image = self.images.get(&placement.image).filter(|_| from.1 < placement.down.cells)?;
        Some(Strip { cols, from, placement: *placement, encoding: image.encoding, lack: image.lack })
    }

    /// The serial of the image with this id or, for id 0, of the newest with this number.
    pub(crate) fn named(&self, id: u32, number: u32) -> Option<u32> {
        let is_named = |image: &Image| if id != 0 { image.id == id } else { number != 0 && image.number == number };
        self.images.iter().rfind(|(_, image)| is_named(image)).map(|(&serial, _)| serial)
    }

    pub(crate) fn next_serial(&mut self) -> u32 {
        self.last_serial = self.last_serial.wrapping_add(1);
        self.last_serial
    }

    pub(crate) fn remove_image(&mut self, serial: u32, store: &mut dyn BlockStore) {
        self.placements.retain(|_, placement| placement.image != serial);
        if let Some(mut image) = self.images.remove(&serial) {
            image.data.release(store);
        }
    }

    /// Drops the oldest records past their limit, and then data until `bytes` are left. Images that are `shown` go
    /// last.
    pub(crate) fn trim(
        &mut self,
        bytes: usize,
        shown: impl FnOnce(&Self) -> BTreeSet<u32>,
        store: &mut dyn BlockStore,
    ) {
        while self.placements.len() > MAX_RECORDS {
            self.placements.pop_first();
        }
        let mut held = self.held_bytes();
        if held <= bytes && self.images.len() <= MAX_RECORDS {
            return;
        }
        let shown = shown(self);
        let mut order: Vec<_> = self.images.keys().copied().collect();
        order.sort_by_cached_key(|serial| (shown.contains(serial), self.images[serial].used));
        for serial in order {
            let is_surplus = self.images.len() > MAX_RECORDS;
            let Some(image) = self.images.get_mut(&serial) else { continue };
            if is_surplus {
                held -= image.data.len();
                self.remove_image(serial, store);
            } else if held > bytes && !image.data.is_empty() {
                held -= image.data.len();
                image.evict(store);
            }
        }
        if held > bytes {
            self.abandon_upload(store);
        }
    }

    pub(crate) fn abandon_upload(&mut self, store: &mut dyn BlockStore) {
        if let Some(mut upload) = self.upload.take() {
            upload.data.release(store);
        }
    }
}
