//! What one outer terminal shows now, and the drawing of each frame over it.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use ratatui::layout::Rect;
use tau_panes::{Cell, Size, StyleId};

use super::compose::{BLANK, Composer, mend};
use super::gallery::Gallery;
use super::picture::Picture;
use super::placement::{Placement, Source, mix, topmost, uncovered};
use super::repaint::Repaint;
use super::scroll::Scroll;
use super::writer::{Writer, number};
use super::{Cursor, Layer};
use crate::outer::{Capabilities, Drawing};

/// A frame up to this long reaches the terminal in one read and is painted at once, so it needs no guard.
const UNGUARDED_BYTES: usize = 256;
/// Closes whatever an interrupted frame left open, and clears. With wrapping off, the last cell never scrolls.
const CLEAR: &[u8] = b"\x1b[m\x1b[?7l\x1b[r\x1b[H\x1b[2J";
const HIDE_CURSOR: &[u8] = b"\x1b[?25l";
/// The stamp of a row that has to be composed again.
const STALE: u64 = 0;

pub struct Screen {
    size: Size,
    /// Row by row. Empty until the terminal has been cleared.
    shown: Vec<Cell>,
    /// For each row, a hash of what it was composed from.
    stamps: Vec<u64>,
    placements: Vec<Placement>,
    cursor: Option<Cursor>,
    /// Whether the terminal shows its cursor, and in which shape, if known.
    cursor_visible: Option<bool>,
    cursor_shape: Option<u8>,
    features: Drawing,
    composer: Composer,
    writer: Writer,
    pictures: Vec<Picture>,
    gallery: Gallery,
    /// Working space, kept so that an echo allocates nothing.
    line: Vec<Cell>,
    written_rows: Vec<u16>,
    next_stamps: Vec<u64>,
    next_placements: Vec<Placement>,
}

impl Screen {
    pub fn new(size: Size) -> Self {
        Self {
            size,
            shown: Vec::new(),
            stamps: Vec::new(),
            placements: Vec::new(),
            cursor: None,
            cursor_visible: None,
            cursor_shape: None,
            features: Drawing::PLAIN,
            composer: Composer::new(Drawing::PLAIN),
            writer: Writer::default(),
            pictures: Vec::new(),
            gallery: Gallery::default(),
            line: Vec::new(),
            written_rows: Vec::new(),
            next_stamps: Vec::new(),
            next_placements: Vec::new(),
        }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// Terminals crop or rewrap as they please, so after a change of size everything is drawn again.
    pub fn resize(&mut self, size: Size) {
        if size != self.size {
            *self = Self::new(size);
        }
    }

    /// Forgets what the terminal shows. The next frame clears it and draws everything.
    pub fn invalidate(&mut self) {
        *self = Self::new(self.size);
    }

    /// The size of the terminal's cells, at which an image can keep its own size.
    pub fn set_cell_pixels(&mut self, cell_pixels: Option<(u16, u16)>) {
        self.gallery.cell_pixels = cell_pixels;
    }

    /// The terminal could not read the image with this id, so a box takes its place.
    pub fn refuse_image(&mut self, id: u32) {
        self.gallery.refuse(id);
    }

    /// Whether the last frame left images for the next to send.
    pub fn is_behind(&self) -> bool {
        self.gallery.is_behind
    }

    /// Appends what turns the last frame into this one: nothing if they look the same. The terminal must get all of
    /// it, or the screen be invalidated.
    pub fn draw(&mut self, layers: &[Layer], cursor: Option<Cursor>, capabilities: &Capabilities, out: &mut Vec<u8>) {
        if self.size.cols == 0 || self.size.rows == 0 {
            return;
        }
        let start = out.len();
        let cleared = self.shown.is_empty();
        if cleared {
            self.clear(out);
        }
        if self.features != capabilities.drawing {
            self.features = capabilities.drawing;
            self.stamps.fill(STALE);
        }
        self.place(layers);
        self.find_pictures(layers, capabilities.kitty_graphics);
        self.written_rows.clear();
        let mut scrolled = false;
        if self.next_stamps != self.stamps {
            // Terminals disagree on what scrolling does to images.
            scrolled = !self.gallery.shows_any() && self.scroll(out);
            self.repaint(layers, out);
        }
        if capabilities.kitty_graphics {
            self.show_pictures(layers, out);
        }
        let cursor = self.choose_cursor(cursor);
        std::mem::swap(&mut self.placements, &mut self.next_placements);
        std::mem::swap(&mut self.stamps, &mut self.next_stamps);

        let guarded = cleared || out.len() - start > if scrolled { UNGUARDED_BYTES / 2 } else { UNGUARDED_BYTES };
        let synchronized = guarded && self.features.synchronized_output;
        if synchronized {
            out.splice(start..start, *b"\x1b[?2026h");
        } else if guarded && self.cursor_visible != Some(false) {
            out.splice(start..start, HIDE_CURSOR.iter().copied());
            self.cursor_visible = Some(false);
        }
        self.show_cursor(cursor, out);
        if synchronized {
            out.extend_from_slice(b"\x1b[?2026l");
        }
    }

    fn clear(&mut self, out: &mut Vec<u8>) {
        let (cols, rows) = (usize::from(self.size.cols), usize::from(self.size.rows));
        out.extend_from_slice(CLEAR);
        (self.writer.col, self.writer.row) = (Some(0), Some(0));
        self.shown = vec![BLANK; cols * rows];
        self.line = vec![BLANK; cols];
        self.stamps = vec![STALE; rows];
    }

    fn place(&mut self, layers: &[Layer]) {
        let screen = Rect::new(0, 0, self.size.cols, self.size.rows);
        self.next_stamps.clear();
        self.next_stamps.resize(self.stamps.len(), !STALE);
        self.next_placements.resize_with(layers.len(), Placement::default);
        for (placement, layer) in self.next_placements.iter_mut().zip(layers) {
            placement.describe(layer, screen, &self.placements);
            placement.stamp(layer, &mut self.next_stamps);
        }
    }

    fn find_pictures(&mut self, layers: &[Layer], can_show: bool) {
        let before = std::mem::take(&mut self.pictures);
        for (placement, layer) in self.next_placements.iter().zip(layers) {
            match placement.source {
                Source::Held => self.pictures.extend(before.iter().filter(|old| old.layer == layer.key).cloned()),
                _ => Picture::find(layer, placement.area, &mut self.pictures),
            }
        }
        for picture in &mut self.pictures {
            picture.is_boxed = !can_show || picture.lack.is_some() || self.gallery.is_refused(picture);
            if picture.is_boxed {
                let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&*picture);
                let rows = picture.area.top().into()..picture.area.bottom().into();
                self.next_stamps[rows].iter_mut().for_each(|stamp| *stamp = mix(*stamp, hash));
            }
        }
    }

    fn show_pictures(&mut self, layers: &[Layer], out: &mut Vec<u8>) {
        let mut parts = Vec::new();
        for pictures in self.pictures.chunk_by(|one, next| one.layer == next.layer) {
            let Some(index) = layers.iter().position(|layer| layer.key == pictures[0].layer) else { continue };
            for area in uncovered(&self.next_placements, index) {
                parts.extend(pictures.iter().filter(|found| !found.is_boxed).filter_map(|found| found.cut(area)));
            }
        }
        self.gallery.show(&parts, layers, |row| self.written_rows.contains(&row), &mut self.writer, out);
    }

    fn scroll(&mut self, out: &mut Vec<u8>) -> bool {
        let width = usize::from(self.size.cols);
        let mut scrolled: Vec<std::ops::Range<usize>> = Vec::new();
        for placement in &self.next_placements {
            let Some(index) = placement.earlier(&self.placements) else { continue };
            let Some(scroll) = Scroll::find(placement.area, &self.placements[index].marks, &placement.marks) else {
                continue;
            };
            let margins = self.features.side_margins;
            let Some(scroll) = scroll.weigh(&self.shown, width, &uncovered(&self.placements, index), margins) else {
                continue;
            };
            // A held pane's picture exists only on the screen, and rows that have moved are not where marks say.
            let held = self.next_placements.iter().filter(|other| other.source == Source::Held);
            let mut fixed =
                held.map(|other| other.area.top().into()..other.area.bottom().into()).chain(scrolled.clone());
            if fixed.any(|rows| rows.start < scroll.rows.end && scroll.rows.start < rows.end) {
                continue;
            }
            self.writer.set_pen(StyleId::DEFAULT, self.composer.tables(), out);
            scroll.apply(&mut self.shown, width, &mut self.writer, out);
            self.stamps[scroll.rows.clone()].fill(STALE);
            scrolled.push(if scroll.spans(width) { scroll.rows } else { 0..0 });
        }
        !scrolled.is_empty()
    }

    fn repaint(&mut self, layers: &[Layer], out: &mut Vec<u8>) {
        self.composer.begin_frame(layers.len(), self.features);
        for (y, shown) in (0..self.size.rows).zip(self.shown.chunks_exact_mut(self.line.len())) {
            let row = usize::from(y);
            if self.stamps[row] == self.next_stamps[row] {
                continue;
            }
            self.line.fill(BLANK);
            for (index, (layer, placement)) in layers.iter().zip(&self.next_placements).enumerate() {
                let crosses = |area: &Rect| (area.top()..area.bottom()).contains(&y);
                let cols = |area: Rect| usize::from(area.left())..usize::from(area.right());
                if !crosses(&placement.area) {
                    continue;
                }
                self.composer.paint(&mut self.line, cols(placement.area), y, layer, index);
                for picture in self.pictures.iter().filter(|found| found.is_boxed && found.layer == layer.key) {
                    picture.draw_box(&mut self.line, y, self.features.utf8);
                }
                if let (Source::Held, Some(earlier)) = (placement.source, placement.earlier(&self.placements)) {
                    for kept in uncovered(&self.placements, earlier).into_iter().filter(crosses).map(cols) {
                        self.line[kept.clone()].copy_from_slice(&shown[kept.clone()]);
                        mend(&mut self.line, kept);
                    }
                }
            }
            let (writer, tables, features) = (&mut self.writer, self.composer.tables(), self.features);
            let start = out.len();
            Repaint { writer, tables, features, out, row, wanted: &self.line, spoiled_to: 0 }.run(shown);
            self.written_rows.extend((out.len() > start).then_some(y));
        }
        self.writer.end_frame(out);
        self.composer.collect(&mut self.shown);
    }

    /// The cursor asked for, unless it belongs to a held pane, whose cursor stays as it was.
    fn choose_cursor(&self, wanted: Option<Cursor>) -> Option<Cursor> {
        let holder = |cursor: Cursor| {
            let top = topmost(&self.next_placements, cursor.col, cursor.row)?;
            (top.source == Source::Held).then_some(top.key)
        };
        let stays = match (self.cursor, wanted) {
            (Some(old), Some(new)) => holder(old).is_some() && holder(old) == holder(new),
            (Some(only), None) | (None, Some(only)) => holder(only).is_some(),
            (None, None) => true,
        };
        if stays { self.cursor } else { wanted.filter(|new| new.col < self.size.cols && new.row < self.size.rows) }
    }

    fn show_cursor(&mut self, cursor: Option<Cursor>, out: &mut Vec<u8>) {
        if let Some(Cursor { col, row, shape }) = cursor {
            let line = &self.shown[usize::from(row) * self.line.len()..][..self.line.len()];
            self.writer.move_along(line, col.into(), row.into(), out);
            if self.features.cursor_shapes && self.cursor_shape.replace(shape) != Some(shape) {
                out.extend_from_slice(b"\x1b[");
                number(shape.into(), out);
                out.extend_from_slice(b" q");
            }
        }
        if self.cursor_visible.replace(cursor.is_some()) != Some(cursor.is_some()) {
            out.extend_from_slice(if cursor.is_some() { b"\x1b[?25h" } else { HIDE_CURSOR });
        }
        self.cursor = cursor;
    }
}
