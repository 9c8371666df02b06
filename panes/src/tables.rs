//! What cells refer to by number: styles, links and grapheme clusters. Only the screens hold these numbers, so
//! whatever no screen shows can be collected.

use serde::{Deserialize, Serialize};

use crate::cell::{Cell, CellFlags, StyleId};
use crate::interner::Interner;
use crate::pen::{Pen, slot};
use crate::style::Style;
use crate::unicode::{is_one_grapheme, width};

/// Entries allowed beyond twice the live ones. A collection reads both screens, so it must stay rare.
const SPARE_ENTRIES: usize = 1024;

/// Three times the longest emoji. Marks piled higher than this are dropped.
const MAX_CLUSTER_BYTES: usize = 128;

/// An OSC 8 hyperlink.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Link {
    /// Empty if the program gave none.
    pub id: String,
    pub uri: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tables {
    styles: Interner<Pen>,
    links: Interner<Link>,
    clusters: Interner<Box<str>>,
    collect_at: usize,
    generation: u64,
    #[serde(skip)]
    recent: Box<Recent>,
}

/// Short cuts past hashing and segmenting.
#[derive(Clone, Debug)]
struct Recent {
    /// Guesses at the numbers of pens. They are checked, so none goes stale.
    pens: [u16; 512],
    /// What [`Tables::extend`] made of a cell without its style and a character.
    joins: [((Cell, char), Joined); 128],
}

/// The number and width of a cluster.
type Joined = Option<(u32, u8)>;

impl Default for Recent {
    fn default() -> Self {
        Self { pens: [0; _], joins: [Default::default(); _] }
    }
}

impl Default for Tables {
    fn default() -> Self {
        Self {
            styles: Interner::from_slots(vec![Some(Pen::default())]),
            links: Interner::default(),
            clusters: Interner::default(),
            collect_at: SPARE_ENTRIES,
            generation: 0,
            recent: Box::default(),
        }
    }
}

impl Tables {
    pub fn new() -> Self {
        Self::default()
    }

    #[inline]
    pub fn style(&self, id: StyleId) -> Style {
        self.pen(id).style()
    }

    #[inline]
    pub fn link(&self, id: StyleId) -> Option<&Link> {
        self.links.get(self.pen(id).link()?)
    }

    /// The cell's grapheme: a space for a blank, and nothing for either kind of spacer.
    #[inline]
    pub fn text<'a>(&'a self, cell: &Cell, buffer: &'a mut [u8; 4]) -> &'a str {
        match cell.character() {
            _ if cell.is_padding() => "",
            Some(character) => character.encode_utf8(buffer),
            None => self.clusters.get(cell.glyph()).map_or(" ", |cluster| cluster),
        }
    }

    /// Changes when numbers may have been given new meanings. Anything cached by [`StyleId`] must go then.
    #[inline]
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// How many styles, links and clusters are held.
    #[inline]
    pub fn entries(&self) -> usize {
        self.styles.len() + self.links.len() + self.clusters.len()
    }

    pub fn intern_style(&mut self, style: Style, link: Option<&Link>) -> StyleId {
        let link = link.map(|link| self.intern_link(link));
        self.intern_pen(Pen::new(style, link))
    }

    /// The cell for one grapheme. If it [is wide](Cell::is_wide), its [spacer](Cell::spacer) must follow it.
    pub fn intern_cell(&mut self, grapheme: &str, style: StyleId) -> Cell {
        let mut characters = grapheme.chars();
        let cell = match (characters.next(), characters.next()) {
            (None, _) => Cell::blank(style),
            (Some(only), None) => Cell::new(only, style),
            _ => Cell::blank(style).with_glyph(self.intern_cluster(grapheme)).with_flags(CellFlags::CLUSTER),
        };
        if width(grapheme) == 2 { cell.with_flags(CellFlags::WIDE) } else { cell }
    }

    /// The cell, not yet marked wide, and the width of `base` followed by `next`, if they are one grapheme.
    pub(crate) fn extend(&mut self, base: Cell, next: char) -> Option<(Cell, usize)> {
        let key = (base.without_style(), next);
        let slot = slot(key.0.bits(), next.into(), self.recent.joins.len());
        if self.recent.joins[slot].0 != key {
            self.recent.joins[slot] = (key, self.join(base, next));
        }
        let (cluster, width) = self.recent.joins[slot].1?;
        Some((Cell::blank(base.style()).with_glyph(cluster).with_flags(CellFlags::CLUSTER), width.into()))
    }

    fn join(&mut self, base: Cell, next: char) -> Joined {
        let mut text = self.text(&base, &mut [0; 4]).to_owned();
        text.push(next);
        if !is_one_grapheme(&text) {
            return None;
        }
        if text.len() > MAX_CLUSTER_BYTES {
            return Some((base.glyph(), 1 + u8::from(base.is_wide())));
        }
        Some((self.intern_cluster(&text), width(&text).max(1) as u8))
    }

    #[inline]
    pub(crate) fn pen(&self, id: StyleId) -> Pen {
        self.styles.get(id.0).copied().unwrap_or_default()
    }

    #[inline(always)]
    pub(crate) fn intern_pen(&mut self, pen: Pen) -> StyleId {
        let slot = pen.slot(self.recent.pens.len());
        let guess = self.recent.pens[slot].into();
        if self.styles.get(guess) == Some(&pen) { StyleId(guess) } else { self.look_up_pen(pen, slot) }
    }

    #[inline(never)]
    fn look_up_pen(&mut self, pen: Pen, slot: usize) -> StyleId {
        let id = self.styles.intern(&pen, || pen);
        self.recent.pens[slot] = id as u16;
        StyleId(id)
    }

    pub(crate) fn intern_link(&mut self, link: &Link) -> u32 {
        self.links.intern(link, || link.clone())
    }

    fn intern_cluster(&mut self, cluster: &str) -> u32 {
        self.clusters.intern(cluster, || cluster.into())
    }

    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        self.entries() >= self.collect_at
    }

    /// Whether everything that `cell` refers to exists.
    pub(crate) fn knows_cell(&self, cell: Cell) -> bool {
        let glyph_exists = cell.character().is_some_and(|character| !character.is_control())
            || (cell.is_cluster() && self.clusters.get(cell.glyph()).is_some());
        glyph_exists && self.styles.get(cell.style().0).is_some()
    }

    pub(crate) fn knows_pen(&self, pen: Pen) -> bool {
        pen.link().is_none_or(|link| self.links.get(link).is_some())
    }

    pub(crate) fn is_sound(&self) -> bool {
        self.styles.get(0) == Some(&Pen::default())
            && self.styles.slots().iter().flatten().all(|&pen| self.knows_pen(pen))
    }

    /// Drops everything that neither `cells` nor `pens` refer to.
    pub(crate) fn collect(&mut self, cells: impl Iterator<Item = Cell>, pens: impl Iterator<Item = Pen>) {
        let mut styles = vec![false; self.styles.slots().len()];
        let mut clusters = vec![false; self.clusters.slots().len()];
        let mut links = vec![false; self.links.slots().len()];
        let mut cells_read = 0;
        styles[StyleId::DEFAULT.index()] = true;
        cells.for_each(|cell| {
            cells_read += 1;
            styles[cell.style().index()] = true;
            if cell.is_cluster() {
                clusters[cell.glyph() as usize] = true;
            }
        });
        self.styles.sweep(|id| styles[id]);
        for link in self.styles.slots().iter().flatten().copied().chain(pens).filter_map(Pen::link) {
            links[link as usize] = true;
        }
        self.links.sweep(|id| links[id]);
        self.clusters.sweep(|id| clusters[id]);
        self.collect_at = 2 * self.entries() + SPARE_ENTRIES.max(cells_read / 16);
        self.generation += 1;
        self.recent.joins.fill(Default::default());
    }
}
