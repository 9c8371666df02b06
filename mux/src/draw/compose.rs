//! Stacks layers into one row of the screen, in the screen's own numbering and within what the terminal can show.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use tau_panes::graphics::PLACEHOLDER;
use tau_panes::{Attributes, Cell, CellFlags, Color, ColorSlot, Link, Row, Style, StyleId, Tables, Terminal};

use super::{Highlight, Layer, glyph};
use crate::outer::Drawing;

/// Composed rows always hold a space for a blank, so that equal looks are equal cells.
pub(super) const BLANK: Cell = Cell::new(' ', StyleId::DEFAULT);
/// The longest URI that VTE and iTerm2 accept.
const MAX_URI_BYTES: usize = 2083;
/// More than the styles on a typical screen.
const CACHE_SLOTS: usize = 256;
/// Entries allowed beyond twice the live ones. Dropping the dead ones reads the whole screen, so it must stay rare.
const SPARE_ENTRIES: usize = 1024;

pub(super) struct Composer {
    /// What the cells of the screen refer to.
    tables: Tables,
    collect_at: usize,
    /// Styles already translated in this frame, by the layer's number and the style's.
    cache: Box<[(u64, StyleId); CACHE_SLOTS]>,
    /// The number of this frame's first layer. Each layer of each frame has its own, which expires the cache.
    first_layer: u32,
    next_layer: u32,
    features: Drawing,
}

impl Composer {
    pub fn new(features: Drawing) -> Self {
        Self {
            tables: Tables::new(),
            collect_at: SPARE_ENTRIES,
            cache: Box::new([(0, StyleId::DEFAULT); CACHE_SLOTS]),
            first_layer: 0,
            next_layer: 1,
            features,
        }
    }

    pub fn tables(&self) -> &Tables {
        &self.tables
    }

    pub fn begin_frame(&mut self, layers: usize, features: Drawing) {
        if self.next_layer.checked_add(layers as u32).is_none() {
            self.cache.fill((0, StyleId::DEFAULT));
            self.next_layer = 1;
        }
        (self.first_layer, self.next_layer) = (self.next_layer, self.next_layer + layers as u32);
        self.features = features;
    }

    /// Drops the styles and clusters that are no longer shown, if there are many. This renumbers `shown`.
    pub fn collect(&mut self, shown: &mut [Cell]) {
        if self.tables.entries() < self.collect_at {
            return;
        }
        let old = std::mem::take(&mut self.tables);
        let (mut from, mut to) = (StyleId::DEFAULT, StyleId::DEFAULT);
        for cell in shown {
            if cell.style() != from {
                from = cell.style();
                to = self.tables.intern_style(old.style(from), old.link(from));
            }
            *cell = self.restyle(*cell, to, Some(&old));
        }
        self.collect_at = 2 * self.tables.entries() + SPARE_ENTRIES;
    }

    /// Paints `cols` of the screen's row `y` from the frame's layer number `index`.
    pub fn paint(&mut self, line: &mut [Cell], cols: Range<usize>, y: u16, layer: &Layer, index: usize) {
        let content_row = layer.content_row(y);
        let cells = layer.content.row(content_row).map_or(&[][..], Row::cells);
        let cells = &cells[..cells.len().min(cols.len())];
        let (written, rest) = line[cols.clone()].split_at_mut(cells.len());
        let number = u64::from(self.first_layer + index as u32) << 32;
        let unstyled =
            recoloring(layer).map_or(StyleId::DEFAULT, |_| self.translate_style(StyleId::DEFAULT, number, layer));
        let (mut from, mut to) = (StyleId::DEFAULT, unstyled);
        for (target, &cell) in written.iter_mut().zip(cells) {
            if cell.style() != from {
                from = cell.style();
                to = self.translate_style(from, number, layer);
            }
            *target = match cell.is_ascii() {
                true => Cell::new(char::from((cell.glyph() as u8).max(b' ')), to),
                false => self.translate_glyph(cell, to, layer.content.tables()),
            };
        }
        rest.fill(Cell::new(' ', unstyled));
        mend(line, cols.clone());
        for highlight in layer.highlights.iter().filter(|highlight| usize::from(highlight.row) == content_row) {
            self.highlight(&mut line[cols.clone()], highlight);
        }
    }

    #[inline]
    fn translate_style(&mut self, id: StyleId, layer_number: u64, layer: &Layer) -> StyleId {
        let tag = layer_number | id.index() as u64;
        let slot = (id.index() + (layer_number >> 32) as usize * 67) % CACHE_SLOTS;
        if self.cache[slot].0 != tag {
            self.cache[slot] = (tag, self.intern_style(id, layer));
        }
        self.cache[slot].1
    }

    fn intern_style(&mut self, id: StyleId, layer: &Layer) -> StyleId {
        let source = layer.content.tables();
        let link = source.link(id).filter(|_| self.features.hyperlinks).and_then(|link| outer_link(link, layer.key));
        let style = recoloring(layer).map_or(source.style(id), |terminal| recolored(source.style(id), terminal));
        self.tables.intern_style(self.features.reduce(style), link.as_ref())
    }

    fn translate_glyph(&mut self, cell: Cell, style: StyleId, source: &Tables) -> Cell {
        let width = cell.flags() & (CellFlags::WIDE | CellFlags::SPACER);
        if !self.features.utf8 {
            let first = source.text(&cell, &mut [0; 4]).chars().next();
            return Cell::new(first.map_or(' ', glyph::ascii), style);
        }
        match cell.character() {
            _ if cell.is_wrap_spacer() => Cell::new(' ', style),
            // Passed on, it would name an image of the outer terminal's, which may be another pane's.
            Some(PLACEHOLDER) => Cell::new(' ', style),
            Some(character) if character.is_control() => {
                Cell::new(char::REPLACEMENT_CHARACTER, style).with_flags(width)
            }
            Some(character) => Cell::new(character, style).with_flags(width),
            None => {
                let mut buffer = [0; 4];
                let text = source.text(&cell, &mut buffer);
                if text.starts_with(PLACEHOLDER) {
                    return Cell::new(' ', style);
                }
                let text = if text.contains(char::is_control) { glyph::REPLACEMENT } else { text };
                self.tables.intern_cell(text, style).without_flags(CellFlags::WIDE).with_flags(width)
            }
        }
    }

    /// The same glyph in another style. A cluster is looked up in `from`, or else in our own tables.
    fn restyle(&mut self, cell: Cell, style: StyleId, from: Option<&Tables>) -> Cell {
        let bare = cell.character().map(|character| Cell::new(character, style)).unwrap_or_else(|| {
            let text = from.unwrap_or(&self.tables).text(&cell, &mut [0; 4]).to_owned();
            self.tables.intern_cell(&text, style).without_flags(CellFlags::WIDE)
        });
        bare.with_flags(cell.flags())
    }

    fn highlight(&mut self, cells: &mut [Cell], highlight: &Highlight) {
        let mut end = usize::from(highlight.cols.end).min(cells.len());
        let mut start = usize::from(highlight.cols.start);
        if start >= end {
            return;
        }
        start -= usize::from(cells[start].is_spacer());
        end += usize::from(cells[end - 1].is_wide());
        let patch = self.features.reduce(highlight.style);
        for run in cells[start..end].chunk_by_mut(|one, next| one.style() == next.style()) {
            let link = self.tables.link(run[0].style()).cloned();
            let style = self.tables.intern_style(patched(self.tables.style(run[0].style()), patch), link.as_ref());
            for cell in run {
                *cell = self.restyle(*cell, style, None);
            }
        }
    }
}

/// Blanks the halves of wide glyphs that were cut at either end of `cols`.
pub(super) fn mend(line: &mut [Cell], cols: Range<usize>) {
    if cols.is_empty() {
        return;
    }
    let halves = [
        (cols.start.wrapping_sub(1), CellFlags::WIDE),
        (cols.start, CellFlags::SPACER),
        (cols.end - 1, CellFlags::WIDE),
        (cols.end, CellFlags::SPACER),
    ];
    for (col, half) in halves {
        if let Some(cell) = line.get_mut(col).filter(|cell| cell.flags().contains(half)) {
            *cell = Cell::new(' ', cell.style());
        }
    }
}

/// Applies what a program changed for its whole terminal, which must not reach the outer one: its palette, its
/// default colours and reverse video.
fn recolored(mut style: Style, terminal: &Terminal) -> Style {
    let replace = |color: Color, default: Option<ColorSlot>| {
        let slot = match color {
            Color::Default => default,
            Color::Indexed(index) => Some(ColorSlot::Indexed(index)),
            Color::Rgb(_) => None,
        };
        slot.and_then(|slot| terminal.color_overrides().get(&slot)).map_or(color, |rgb| Color::Rgb(*rgb))
    };
    style.foreground = replace(style.foreground, Some(ColorSlot::Foreground));
    style.background = replace(style.background, Some(ColorSlot::Background));
    style.underline_color = replace(style.underline_color, None);
    if terminal.reverse_video() {
        style.attributes ^= Attributes::REVERSE;
    }
    style
}

/// The layer's terminal, if it is to be [`recolored`].
fn recoloring<'a>(layer: &Layer<'a>) -> Option<&'a Terminal> {
    layer.terminal.filter(|terminal| terminal.reverse_video() || !terminal.color_overrides().is_empty())
}

fn patched(style: Style, patch: Style) -> Style {
    fn or<T: Default + PartialEq>(new: T, old: T) -> T {
        if new == T::default() { old } else { new }
    }
    let attributes = style.attributes | (patch.attributes - Attributes::REVERSE);
    Style {
        foreground: or(patch.foreground, style.foreground),
        background: or(patch.background, style.background),
        underline_color: or(patch.underline_color, style.underline_color),
        underline: or(patch.underline, style.underline),
        attributes: match patch.background {
            Color::Default => attributes ^ Attributes::REVERSE,
            _ => attributes - Attributes::REVERSE,
        },
    }
}

/// The link as the outer terminal gets it: printable ASCII only, and with an id that joins its rows and that no
/// other pane can clash with.
fn outer_link(link: &Link, layer_key: u64) -> Option<Link> {
    if link.uri.is_empty() || link.uri.len() > MAX_URI_BYTES {
        return None;
    }
    let mut uri = String::with_capacity(link.uri.len());
    for byte in link.uri.bytes() {
        match byte {
            b'!'..=b'~' => uri.push(char::from(byte)),
            _ => write!(uri, "%{byte:02X}").ok()?,
        }
    }
    let mut hasher = DefaultHasher::new();
    (layer_key, link).hash(&mut hasher);
    Some(Link { id: format!("{:x}", hasher.finish() as u32), uri })
}
