//! The images that one outer terminal holds and shows, and the kitty graphics commands that change them.
//!
//! The terminal gets ids of our own, so panes cannot touch each other's images. What covers an image is cut out of
//! it here, by placing each rectangle that is left: that works on terminals without Unicode placeholders too.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use ratatui::layout::Rect;
use tau_panes::graphics::Encoding;

use super::Layer;
use super::picture::Picture;
use super::writer::Writer;
use crate::outer::{DELETE_IMAGES, IMAGE_IDS};

/// The protocol's largest chunk, before base64.
const CHUNK_BYTES: usize = 3072;
/// No image is begun after this much in one frame, which bounds what waits for a slow terminal.
const FRAME_BYTES: usize = 4 << 20;
/// Decoded pixels that stay with the terminal while they do not show: well under the 320 MB at which kitty and
/// Ghostty drop images unasked.
const SPARE_BYTES: u64 = 96 << 20;
const SPARE_IMAGES: usize = 256;

/// A layer's key and an image's serial.
type Name = (u64, u32);

fn name(picture: &Picture) -> Name {
    (picture.layer, picture.placement.image)
}

struct Sent {
    id: u32,
    decoded_bytes: u64,
    shown_in_frame: u64,
    is_refused: bool,
}

/// One of our placements.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Placed {
    image: u32,
    /// The column, the first row and the row after the last.
    at: (u16, u16, u16),
    keys: String,
}

#[derive(Default)]
pub(super) struct Gallery {
    sent: BTreeMap<Name, Sent>,
    /// With our id for each.
    placed: BTreeMap<Placed, u32>,
    /// Whether what an earlier screen left with the terminal has been deleted.
    is_swept: bool,
    frame: u64,
    last_id: u32,
    pub cell_pixels: Option<(u16, u16)>,
    /// An image is waiting for the next frame.
    pub is_behind: bool,
}

impl Gallery {
    pub fn shows_any(&self) -> bool {
        !self.placed.is_empty()
    }

    pub fn is_refused(&self, picture: &Picture) -> bool {
        self.sent.get(&name(picture)).is_some_and(|sent| sent.is_refused)
    }

    /// The terminal could not read the image with this id.
    pub fn refuse(&mut self, id: u32) {
        self.sent.values_mut().filter(|sent| sent.id == id).for_each(|sent| sent.is_refused = true);
    }

    /// Makes the terminal show just these parts. Some terminals lose an image where text is written, so those on
    /// rows that `was_repainted` are placed again.
    pub fn show(
        &mut self,
        parts: &[Picture],
        layers: &[Layer],
        was_repainted: impl Fn(u16) -> bool,
        writer: &mut Writer,
        out: &mut Vec<u8>,
    ) {
        if !std::mem::replace(&mut self.is_swept, true) {
            out.extend_from_slice(DELETE_IMAGES.as_bytes());
        }
        if parts.is_empty() && self.sent.is_empty() {
            return;
        }
        (self.frame, self.is_behind) = (self.frame + 1, false);
        let (start, mut wanted) = (out.len(), BTreeSet::new());
        for part in parts {
            if !self.sent.contains_key(&name(part)) {
                self.is_behind |= out.len() - start > FRAME_BYTES;
                if !self.is_behind {
                    self.send(part, layers, out);
                }
            }
            if let Some(sent) = self.sent.get_mut(&name(part)) {
                sent.shown_in_frame = self.frame;
                let (image, Rect { x, y, height, .. }) = (sent.id, part.area);
                wanted.insert(Placed { image, at: (x, y, y + height), keys: self.placement_keys(part) });
            }
        }
        let mut before = std::mem::take(&mut self.placed);
        for placed in wanted {
            let (Placed { image, at: (x, top, bottom), keys }, kept) = (&placed, before.remove(&placed));
            let id = kept.unwrap_or_else(|| self.next_id());
            if kept.is_none() || (*top..*bottom).any(&was_repainted) {
                writer.move_to((*x).into(), (*top).into(), out);
                let _ = write!(out, "\x1b_Ga=p,q=2,C=1,i={image},p={id},{keys}\x1b\\");
            }
            self.placed.insert(placed, id);
        }
        for (Placed { image, .. }, id) in before {
            let _ = write!(out, "\x1b_Ga=d,q=2,d=i,i={image},p={id}\x1b\\");
        }
        self.free_spares(layers, out);
    }

    fn next_id(&mut self) -> u32 {
        self.last_id = (self.last_id + 1) % (IMAGE_IDS.end() - IMAGE_IDS.start());
        IMAGE_IDS.start() + self.last_id
    }

    fn placement_keys(&self, part: &Picture) -> String {
        let (placement, (col, row), Rect { width, height, .. }) = (&part.placement, part.from, part.area);
        // On a terminal with other cells, its own size would not fit the cells that the program was told of.
        let cell = placement.unscaled_at.filter(|&cell| Some(cell) == self.cell_pixels);
        let across = placement.across.crop(col..col + width, cell.map(|cell| cell.0));
        let down = placement.down.crop(row..row + height, cell.map(|cell| cell.1));
        let fit = match cell {
            Some(_) => format!("X={},Y={}", across.offset, down.offset),
            None => format!("c={width},r={height}"),
        };
        let (x, y) = (across.pixels, down.pixels);
        format!("x={},y={},w={},h={},{fit},z={}", x.start, y.start, x.len(), y.len(), placement.z)
    }

    fn send(&mut self, part: &Picture, layers: &[Layer], out: &mut Vec<u8>) {
        let terminal = layers.iter().find(|layer| layer.key == part.layer).and_then(|layer| layer.terminal);
        let Some(data) = terminal.and_then(|terminal| terminal.image_data(part.placement.image)) else { return };
        let (id, Encoding { format, compressed, inflated_bytes, pixels: (width, height) }) =
            (self.next_id(), part.encoding);
        let mut keys = format!("a=t,i={id},f={format},s={width},v={height},");
        if compressed {
            keys += &if inflated_bytes > 0 { format!("o=z,S={inflated_bytes},") } else { "o=z,".into() };
        }
        let (mut chunks, mut text) = (data.chunks(CHUNK_BYTES).peekable(), String::new());
        out.reserve(data.len() / 2 * 3);
        while let Some(chunk) = chunks.next() {
            text.clear();
            BASE64_STANDARD.encode_string(chunk, &mut text);
            let (keys, more) = (std::mem::take(&mut keys), u8::from(chunks.peek().is_some()));
            let _ = write!(out, "\x1b_G{keys}q=1,m={more};{text}\x1b\\");
        }
        let decoded_bytes = 4 * u64::from(width) * u64::from(height);
        self.sent.insert(name(part), Sent { id, decoded_bytes, shown_in_frame: self.frame, is_refused: false });
    }

    /// Frees the images that their panes no longer have, and past the limits those that showed longest ago.
    fn free_spares(&mut self, layers: &[Layer], out: &mut Vec<u8>) {
        let mut spares: Vec<_> = self.sent.iter().filter(|(_, sent)| sent.shown_in_frame < self.frame).collect();
        spares.sort_by_key(|(_, sent)| std::cmp::Reverse(sent.shown_in_frame));
        let (mut bytes, mut freed) = (0, Vec::new());
        for (count, (&(key, serial), sent)) in spares.into_iter().enumerate() {
            let terminal = layers.iter().find(|layer| layer.key == key).and_then(|layer| layer.terminal);
            let is_gone = terminal.is_some_and(|terminal| !terminal.graphics().holds(serial));
            bytes += if is_gone || sent.is_refused { 0 } else { sent.decoded_bytes };
            if is_gone || bytes > SPARE_BYTES || count >= SPARE_IMAGES {
                let _ = write!(out, "\x1b_Ga=d,q=2,d=I,i={}\x1b\\", sent.id);
                freed.push((key, serial));
            }
        }
        self.sent.retain(|name, _| !freed.contains(name));
    }
}
