//! What is remembered of a layer between frames: where it was, and which rows it showed.

use std::hash::{DefaultHasher, Hash, Hasher};

use ratatui::layout::{Position, Rect};

use super::{Content, Layer};

#[derive(Clone, Debug, Default)]
pub(super) struct Placement {
    pub key: u64,
    /// Cut to the screen.
    pub area: Rect,
    pub source: Source,
    /// One for each row of the area. They follow rows that scroll, and 0 is a row with nothing in it.
    pub marks: Vec<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Source {
    #[default]
    Live,
    /// The pane's last finished frame is kept.
    Held,
    Rows {
        version: u64,
        offset: u16,
    },
    Sprite {
        version: u64,
        offset: u16,
    },
}

impl Placement {
    /// Describes `layer`, given the placements of the frame before.
    pub fn describe(&mut self, layer: &Layer, screen: Rect, before: &[Self]) {
        self.key = layer.key;
        self.area = if layer.area.intersects(screen) { layer.area.intersection(screen) } else { Rect::ZERO };
        let earlier = self.earlier(before).map(|index| &before[index]);
        let offset = layer.row_offset;
        self.source = match layer.content {
            Content::Held(_) if earlier.is_some_and(|old| matches!(old.source, Source::Live | Source::Held)) => {
                Source::Held
            }
            Content::Pane(_) | Content::Held(_) => Source::Live,
            Content::Rows { version, .. } => Source::Rows { version, offset },
            Content::Sprite(sprite) => Source::Sprite { version: sprite.version(), offset },
        };
        self.marks.clear();
        let rows = (0..usize::from(self.area.height)).map(|row| layer.content.row(row + usize::from(offset)));
        match (self.source, earlier) {
            (Source::Sprite { .. }, _) => {}
            (Source::Live, _) => self.marks.extend(rows.map(|row| row.map_or(0, |row| row.version()))),
            (source, Some(old)) if source == Source::Held || source == old.source => self.marks.extend(&old.marks),
            // Rows from history have no versions, so they are known by their text.
            _ => self.marks.extend(rows.map(|row| {
                row.map_or(0, |row| row.cells().iter().fold(0, |mark, cell| mix(mark, cell.glyph().into())))
            })),
        }
    }

    /// Where the same layer is among the placements of the frame before, if it has not moved.
    pub fn earlier(&self, before: &[Self]) -> Option<usize> {
        before.iter().position(|old| old.key == self.key && old.area == self.area)
    }

    /// Folds what this layer puts on each row of the screen into that row's stamp.
    pub fn stamp(&self, layer: &Layer, stamps: &mut [u64]) {
        let Rect { x, y, width, height } = self.area;
        let (kind, version, offset) = match self.source {
            Source::Live => (1, 0, 0),
            Source::Held => (2, 0, 0),
            Source::Rows { version, offset } => (3, version, offset),
            Source::Sprite { version, offset } => (4, version, offset),
        };
        let place = [kind, x, width, offset].into_iter().fold(0, |packed, field| packed << 16 | u64::from(field));
        let whole = [self.key, place, version].into_iter().fold(1, mix);
        let stamps = &mut stamps[usize::from(y)..usize::from(y + height)];
        for (row, stamp) in stamps.iter_mut().enumerate() {
            let part = if self.source == Source::Live { self.marks[row] } else { row as u64 };
            *stamp = mix(mix(*stamp, whole), part);
        }
        for highlight in layer.highlights {
            let row = highlight.row.checked_sub(layer.row_offset);
            if let Some(stamp) = row.and_then(|row| stamps.get_mut(usize::from(row))) {
                let mut hasher = DefaultHasher::new();
                highlight.hash(&mut hasher);
                *stamp = mix(*stamp, hasher.finish());
            }
        }
    }
}

/// One step of a fast hash. For either argument fixed, it is one to one in the other.
#[inline]
pub(super) fn mix(hash: u64, value: u64) -> u64 {
    let product = (hash ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 29
}

/// The layer that shows at this cell.
pub(super) fn topmost(placements: &[Placement], col: u16, row: u16) -> Option<&Placement> {
    placements.iter().rfind(|placement| placement.area.contains(Position::new(col, row)))
}

/// The parts of one layer that no later layer covers.
pub(super) fn uncovered(placements: &[Placement], index: usize) -> Vec<Rect> {
    let mut parts = vec![placements[index].area];
    for cover in &placements[index + 1..] {
        if parts.iter().any(|part| part.intersects(cover.area)) {
            parts = parts.into_iter().flat_map(|part| subtract(part, cover.area)).collect();
        }
    }
    parts.retain(|part| !part.is_empty());
    parts
}

fn subtract(whole: Rect, cover: Rect) -> impl Iterator<Item = Rect> {
    let hole = whole.intersection(cover);
    let parts = match hole.is_empty() {
        true => [whole, Rect::ZERO, Rect::ZERO, Rect::ZERO],
        false => [
            Rect { height: hole.y - whole.y, ..whole },
            Rect { x: whole.x, width: hole.x - whole.x, ..hole },
            Rect { x: hole.right(), width: whole.right() - hole.right(), ..hole },
            Rect { y: hole.bottom(), height: whole.bottom() - hole.bottom(), ..whole },
        ],
    };
    parts.into_iter().filter(|part| !part.is_empty())
}
