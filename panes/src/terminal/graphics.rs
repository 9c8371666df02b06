//! Carries out the commands of the kitty graphics protocol.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Terminal;
use crate::graphics::command::{Command, Failure, NOT_DIRECT, NOT_FOUND, TOO_LARGE, TWO_NAMES};
use crate::graphics::upload::Upload;
use crate::graphics::{Graphics, Image, Lack, MAX_HELD_BYTES, Placement};
use crate::row::{Mark, MarkKind};

/// Where the ids that we give out begin, far from those that programs count up from 1.
const FIRST_GIVEN_ID: u32 = 1 << 31;

/// One row of a placement on the screen.
struct Covered {
    placement: Placement,
    row: u32,
    cols: Range<u32>,
    is_first: bool,
}

impl Terminal {
    #[inline]
    pub fn graphics(&self) -> &Graphics {
        &self.graphics
    }

    /// The data of the image with this serial, as it was transmitted.
    pub fn image_data(&self, serial: u32) -> Option<Vec<u8>> {
        self.graphics.images.get(&serial)?.data.read(self.history.store())
    }

    /// Drops the data of the images that were used longest ago, until at most `bytes` are held.
    pub fn trim_images(&mut self, bytes: usize) {
        let (grid, tables) = (&self.screen.grid, &self.tables);
        let shown = |graphics: &Graphics| {
            grid.iter().flat_map(|row| graphics.strips(row, tables)).map(|strip| strip.placement.image).collect()
        };
        self.graphics.trim(bytes, shown, self.history.store_mut());
        self.clock += 1;
    }

    /// Erases the data of images that neither screen shows, as when history is erased for good.
    pub fn erase_unseen_images(&mut self) {
        let rows = self.screen.grid.iter().chain(self.hidden_screen.grid.iter());
        let shown: BTreeSet<_> =
            rows.flat_map(|row| self.graphics.strips(row, &self.tables)).map(|strip| strip.placement.image).collect();
        for (_, image) in self.graphics.images.iter_mut().filter(|(serial, _)| !shown.contains(serial)) {
            image.evict(self.history.store_mut());
        }
    }

    pub(super) fn graphics_command(&mut self, text: &[u8]) {
        let Some((command, payload)) = Command::parse(text) else { return };
        if self.graphics.upload.as_ref().is_some_and(|upload| !upload.is_continued_by(&command, payload)) {
            self.graphics.abandon_upload(self.history.store_mut());
        }
        match command.action {
            _ if command.carries_data() => self.receive_chunk(command, payload),
            _ if command.id != 0 && command.number != 0 => self.answer_graphics(&command, Err(TWO_NAMES)),
            b'p' => {
                let found = self.graphics.named(command.id, command.number);
                let id = found.map_or(command.id, |serial| self.graphics.images[&serial].id);
                let outcome = found.ok_or(NOT_FOUND).and_then(|serial| self.place_image(serial, &command));
                self.answer_graphics(&Command { id, ..command }, outcome);
            }
            b'd' => self.delete_images(&command),
            b'a' | b'c' | b'f' => self.answer_graphics(&command, Err("ENOTSUP:animation is not supported")),
            _ => self.answer_graphics(&command, Err("EINVAL:unknown action")),
        }
    }

    fn answer_graphics(&mut self, command: &Command, outcome: Result<(), Failure>) {
        if command.hears_errors() && (command.quiet == 0 || outcome.is_err()) {
            let named = [("i", command.id), ("I", command.number), ("p", command.placement)];
            let keys = named.iter().filter(|(_, value)| *value != 0).map(|(key, value)| format!("{key}={value}"));
            let (keys, message) = (keys.collect::<Vec<_>>().join(","), outcome.err().unwrap_or("OK"));
            self.outbox.reply(format_args!("\x1b_G{keys};{message}\x1b\\"));
        }
    }

    fn receive_chunk(&mut self, chunk: Command, payload: &[u8]) {
        let upload = self.graphics.upload.get_or_insert_with(|| Upload::new(chunk));
        upload.command.quiet = upload.command.quiet.max(chunk.quiet);
        upload.add(payload, !chunk.more, self.history.store_mut());
        let Some(mut upload) = self.graphics.upload.take_if(|_| !chunk.more) else { return };
        let (mut command, mut outcome) = (upload.command, upload.check());
        if command.id != 0 && command.number != 0 {
            outcome = Err(TWO_NAMES);
        } else if command.action == b'q' && !self.host.shows_images {
            // Programs that ask have something better than a box to fall back on.
            outcome = Err("ENOTSUP:the terminal shows no images");
        }
        if command.action == b'q' || outcome.is_err() {
            upload.data.release(self.history.store_mut());
        }
        // A program that hears of a failure deals with it. For one that does not, a box says what went wrong.
        if command.action != b'q' && (outcome.is_ok() || !command.hears_errors()) {
            let serial = self.keep_image(&mut command, upload, outcome.err());
            if command.action == b'T' {
                outcome = outcome.and(self.place_image(serial, &command));
            }
            self.trim_images(MAX_HELD_BYTES);
        }
        self.answer_graphics(&command, outcome);
    }

    /// Gives `command` the image's id if it had only a number.
    fn keep_image(&mut self, command: &mut Command, upload: Upload, failure: Option<Failure>) -> u32 {
        if let Some(old) = self.graphics.named(command.id, 0) {
            self.graphics.remove_image(old, self.history.store_mut());
        }
        let (used, encoding) = (self.graphics.next_serial(), upload.encoding());
        if command.id == 0 && command.number != 0 {
            let mut ids = FIRST_GIVEN_ID | used..u32::MAX;
            command.id = ids.find(|&id| self.graphics.named(id, 0).is_none()).unwrap_or(0);
        }
        let lack = failure.map(|failure| match failure {
            NOT_DIRECT => Lack::NotDirect,
            TOO_LARGE => Lack::TooLarge,
            _ => Lack::Damaged,
        });
        let image = Image { id: command.id, number: command.number, encoding, data: upload.data, lack, used };
        self.graphics.images.insert(used, image);
        used
    }

    fn place_image(&mut self, image: u32, command: &Command) -> Result<(), Failure> {
        if command.parent != 0 {
            return Err("ENOTSUP:relative placements are not supported");
        }
        let serial = self.graphics.next_serial();
        let found = self.graphics.images.get_mut(&image).ok_or(NOT_FOUND)?;
        if found.lack.is_some() && command.hears_errors() {
            return Err(NOT_FOUND);
        }
        found.used = serial;
        let new = Placement::new(serial, image, &found.encoding, command, self.host.cell_pixels);
        if found.encoding.format == 24 && !command.is_virtual {
            self.drop_frames_under(&new);
        }
        let is_replaced = |old: &Placement| {
            old.image == image && old.id == new.id && (new.id != 0 || (old.margin.is_some() && command.is_virtual))
        };
        self.graphics.placements.retain(|_, old| !is_replaced(old));
        self.graphics.placements.insert(serial, new);
        self.drop_dead_marks();
        if !command.is_virtual {
            self.mark_rows(&new, !command.keeps_cursor);
        }
        self.trim_images(MAX_HELD_BYTES);
        Ok(())
    }

    /// Video players send each frame as a new, nameless image over the last, and never delete one.
    fn drop_frames_under(&mut self, opaque: &Placement) {
        let shape = |placement: &Placement| (placement.across, placement.down, placement.z);
        let corner = (self.caret.col as u32, self.caret.row as u32);
        for Covered { placement, row, cols, is_first } in self.covered() {
            let is_nameless = self.graphics.images.get(&placement.image).is_some_and(|image| image.id == 0);
            if is_first && is_nameless && (cols.start, row) == corner && shape(&placement) == shape(opaque) {
                self.graphics.remove_image(placement.image, self.history.store_mut());
            }
        }
    }

    fn mark_rows(&mut self, placement: &Placement, moves_cursor: bool) {
        let (col, top) = (self.caret.col, self.caret.row);
        for row in 0..placement.down.cells {
            if moves_cursor && row > 0 {
                self.index();
            }
            let y = if moves_cursor { self.caret.row } else { top + usize::from(row) };
            if y < self.rows {
                let mark = Mark { kind: MarkKind::Image { placement: placement.serial, row }, col: col as u32 };
                self.edit_row(y).add_mark(mark);
                if !moves_cursor && y + 1 == self.rows && row + 1 < placement.down.cells {
                    self.graphics.overhang.retain(|old| self.screen.grid[y].marks().contains(old));
                    self.graphics.overhang.push(mark);
                }
            }
        }
        if moves_cursor {
            (self.caret.col, self.caret.pending_wrap) = (col + usize::from(placement.across.cells), false);
            if self.caret.col >= self.cols {
                self.caret.col = self.margins.left;
                self.index();
            }
        }
    }

    /// Row `y` has just scrolled in, and images that ended at the screen's edge go on into it.
    #[cold]
    pub(super) fn extend_images(&mut self, y: usize) {
        if y + 1 < self.rows {
            return;
        }
        for mark in std::mem::take(&mut self.graphics.overhang) {
            let MarkKind::Image { placement, row } = mark.kind else { continue };
            let goes_on =
                self.graphics.placements.get(&placement).is_some_and(|found| row < found.down.cells.saturating_sub(1));
            if goes_on && (y == 0 || self.screen.grid[y - 1].marks().contains(&mark)) {
                let next = Mark { kind: MarkKind::Image { placement, row: row + 1 }, ..mark };
                self.edit_row(y).add_mark(next);
                self.graphics.overhang.push(next);
            }
        }
    }

    fn drop_dead_marks(&mut self) {
        let placements = &self.graphics.placements;
        for y in 0..self.rows {
            self.screen.grid[y].retain_marks(|mark| mark.image().is_none_or(|serial| placements.contains_key(&serial)));
        }
        self.clock += 1;
    }

    fn covered(&self) -> Vec<Covered> {
        let marks = self.screen.grid.iter().zip(0..).flat_map(|(row, y)| row.marks().iter().map(move |mark| (mark, y)));
        let cover = |(mark, row): (&Mark, u32)| {
            let placement = *self.graphics.placements.get(&mark.image()?)?;
            let cols = mark.col..mark.col.saturating_add(placement.across.cells.into());
            Some(Covered { placement, row, cols, is_first: matches!(mark.kind, MarkKind::Image { row: 0, .. }) })
        };
        marks.filter_map(cover).collect()
    }

    /// A capital letter also frees the images that are left with no placement.
    fn delete_images(&mut self, command: &Command) {
        let (what, (x, y)) = (command.deletes.to_ascii_lowercase(), command.corner);
        let mut images: BTreeSet<u32> = match what {
            b'i' => self.graphics.named(command.id, 0).into_iter().collect(),
            b'n' => self.graphics.named(0, command.number).into_iter().collect(),
            b'r' => {
                let within = self.graphics.images.iter().filter(|(_, image)| (x.max(1)..=y).contains(&image.id));
                within.map(|(&serial, _)| serial).collect()
            }
            _ => BTreeSet::new(),
        };
        let (col, row) = match what {
            b'c' => (self.caret.col as u32, self.caret.row as u32),
            _ => (x.wrapping_sub(1), y.wrapping_sub(1)),
        };
        let is_hit = |covered: &Covered| {
            let (in_col, in_row) = (covered.cols.contains(&col), covered.row == row);
            match what {
                0 | b'a' => true,
                b'c' | b'p' => in_col && in_row,
                b'q' => in_col && in_row && covered.placement.z == command.z,
                b'x' => in_col,
                b'y' => in_row,
                b'z' => covered.placement.z == command.z,
                _ => false,
            }
        };
        let only = if what == b'r' { 0 } else { command.placement };
        self.graphics.placements.retain(|_, found| !images.contains(&found.image) || (only != 0 && found.id != only));
        for Covered { placement, .. } in self.covered().into_iter().filter(is_hit) {
            self.graphics.placements.remove(&placement.serial);
            images.insert(placement.image);
        }
        for serial in images {
            let is_freed = command.deletes.is_ascii_uppercase()
                || self.graphics.images.get(&serial).is_some_and(|image| image.id == 0);
            if is_freed && self.graphics.placements.values().all(|placement| placement.image != serial) {
                self.graphics.remove_image(serial, self.history.store_mut());
            }
        }
        self.drop_dead_marks();
    }
}
