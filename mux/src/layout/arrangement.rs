//! Where a tree's tiles fall in an area.

use std::ops::Range;

use ratatui::layout::{Position, Rect};
use tau_protocol::{Direction, SurfaceId};

use super::Framed;
use super::tree::{Axis, Tree, is_forwards};

/// The narrowest content: a wide character has to fit.
pub const MIN_COLS: u16 = 2;
/// The shortest content, not counting the title line.
pub const MIN_ROWS: u16 = 1;

/// One pane's place. Both rectangles are empty if the area has no room for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    pub surface: SurfaceId,
    /// The line above the content, which also parts stacked panes.
    pub title: Rect,
    pub content: Rect,
}

impl Tile {
    /// A tile that fills `area`. A single row goes to the content.
    pub fn new(surface: SurfaceId, area: Rect) -> Self {
        let area = if area.is_empty() { Rect { width: 0, height: 0, ..area } } else { area };
        let title = Rect { height: u16::from(area.height > 1), ..area };
        Self { surface, title, content: Rect { y: title.bottom(), height: area.height - title.height, ..area } }
    }

    /// The title line and the content together.
    pub fn area(&self) -> Rect {
        Rect { height: self.title.height + self.content.height, ..self.title }
    }
}

/// Tiles and separators, which cover the area exactly once, and the floats over them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Arrangement {
    /// In the order of [`Tree::leaves`].
    pub tiles: Vec<Tile>,
    /// The columns between side-by-side tiles.
    pub separators: Vec<Rect>,
    /// Bottom to top.
    pub floats: Vec<Framed>,
}

impl Arrangement {
    pub fn tile(&self, surface: SurfaceId) -> Option<&Tile> {
        self.tiles.iter().find(|tile| tile.surface == surface)
    }

    /// Where each pane's content is: the tiles, then the floats from the bottom.
    pub fn contents(&self) -> impl Iterator<Item = (SurfaceId, Rect)> {
        let tiles = self.tiles.iter().map(|tile| (tile.surface, tile.content));
        tiles.chain(self.floats.iter().map(|float| (float.surface, float.content)))
    }

    pub fn content(&self, surface: SurfaceId) -> Option<Rect> {
        self.contents().find(|&(id, _)| id == surface).map(|(_, content)| content)
    }

    /// The topmost float whose frame or content is at this cell.
    pub fn float_at(&self, position: Position) -> Option<&Framed> {
        self.floats.iter().rfind(|float| float.frame.contains(position))
    }

    pub fn tile_at(&self, position: Position) -> Option<&Tile> {
        self.tiles.iter().find(|tile| tile.area().contains(position))
    }
}

/// A rectangle within the unit square.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fraction {
    pub x: f64,
    pub y: f64,
    pub w: f64,
    pub h: f64,
}

impl Axis {
    /// Cells between two children.
    pub(super) fn gap(self) -> u16 {
        u16::from(self == Self::Horizontal)
    }

    /// The least that one tile takes.
    pub(super) fn tile_minimum(self) -> u16 {
        match self {
            Self::Horizontal => MIN_COLS,
            Self::Vertical => MIN_ROWS + 1,
        }
    }

    pub(super) fn across(self) -> Self {
        match self {
            Self::Horizontal => Self::Vertical,
            Self::Vertical => Self::Horizontal,
        }
    }

    pub(super) fn span(self, area: Rect) -> Range<u16> {
        match self {
            Self::Horizontal => area.left()..area.right(),
            Self::Vertical => area.top()..area.bottom(),
        }
    }

    pub(super) fn extent(self, area: Rect) -> u16 {
        let span = self.span(area);
        span.end - span.start
    }

    fn slice(self, area: Rect, span: Range<u16>) -> Rect {
        match self {
            Self::Horizontal => Rect { x: span.start, width: span.end - span.start, ..area },
            Self::Vertical => Rect { y: span.start, height: span.end - span.start, ..area },
        }
    }
}

/// One split's area, shared out.
pub(super) struct Division {
    pub children: [Rect; 2],
    pub separator: Rect,
}

pub(super) fn divide(area: Rect, axis: Axis, ratio: f64, children: &[Tree; 2]) -> Division {
    let (span, extent, gap) = (axis.span(area), axis.extent(area), axis.gap());
    let least = children[0].minimum(axis);
    let room = extent.saturating_sub(least).saturating_sub(gap);
    let first = if room < axis.tile_minimum() {
        extent
    } else {
        // Counting a gap after both children keeps nested even splits even.
        let wanted = ((f64::from(extent) + f64::from(gap)) * ratio).round() - f64::from(gap);
        (wanted as u16).clamp(least, least + room.saturating_sub(children[1].minimum(axis)))
    };
    let cut = span.start + first;
    let resume = cut.saturating_add(gap).min(span.end);
    Division {
        children: [axis.slice(area, span.start..cut), axis.slice(area, resume..span.end)],
        separator: axis.slice(area, cut..resume),
    }
}

impl Tree {
    /// Where the area is too small for every tile's minimum, the last tiles are left out.
    pub fn arrange(&self, area: Rect) -> Arrangement {
        let mut arrangement = Arrangement::default();
        self.arrange_into(area, &mut arrangement);
        arrangement
    }

    /// The pane next to `surface`, wrapping round at the area's edge. Of several, it is the one that comes first in
    /// `recently_used`, which starts with the latest.
    pub fn neighbour(
        &self,
        surface: SurfaceId,
        direction: Direction,
        area: Rect,
        recently_used: &[SurfaceId],
    ) -> Option<SurfaceId> {
        let arrangement = self.arrange(area);
        let from = arrangement.tile(surface)?.area();
        let axis = Axis::of(direction);
        let follows = |before: Rect, after: Rect| {
            let (end, whole) = (axis.span(before).end, axis.span(area));
            axis.span(after).start == if end == whole.end { whole.start } else { end + axis.gap() }
        };
        let is_beside = |to: Rect| {
            let (ours, theirs) = (axis.across().span(from), axis.across().span(to));
            let overlaps = ours.start.max(theirs.start) < ours.end.min(theirs.end);
            overlaps && if is_forwards(direction) { follows(from, to) } else { follows(to, from) }
        };
        (arrangement.tiles.iter())
            .filter(|tile| tile.surface != surface && is_beside(tile.area()))
            .map(|tile| tile.surface)
            .min_by_key(|candidate| recently_used.iter().position(|used| used == candidate).unwrap_or(usize::MAX))
    }

    /// Each pane's share of the unit square, in the order of [`Tree::leaves`].
    pub fn fractions(&self) -> Vec<(SurfaceId, Fraction)> {
        let mut fractions = Vec::new();
        let mut pending = vec![(self, Fraction { x: 0.0, y: 0.0, w: 1.0, h: 1.0 })];
        while let Some((node, whole)) = pending.pop() {
            match node {
                Self::Leaf(surface) => fractions.push((*surface, whole)),
                Self::Split { axis, ratio, children } => {
                    let (w, h) = (whole.w * ratio, whole.h * ratio);
                    let (first, second) = match axis {
                        Axis::Horizontal => {
                            (Fraction { w, ..whole }, Fraction { x: whole.x + w, w: whole.w - w, ..whole })
                        }
                        Axis::Vertical => {
                            (Fraction { h, ..whole }, Fraction { y: whole.y + h, h: whole.h - h, ..whole })
                        }
                    };
                    pending.extend([(&children[1], second), (&children[0], first)]);
                }
            }
        }
        fractions
    }

    /// Whether every tile gets at least its minimum.
    pub fn fits(&self, area: Rect) -> bool {
        self.minimum(Axis::Horizontal) <= area.width && self.minimum(Axis::Vertical) <= area.height
    }

    /// The area of the node at the end of the path, if the tree is that deep.
    pub(super) fn area_at(&self, path: &[usize], area: Rect) -> Option<Rect> {
        let Some((&side, rest)) = path.split_first() else { return Some(area) };
        let Self::Split { axis, ratio, children } = self else { return None };
        children[side].area_at(rest, divide(area, *axis, *ratio, children).children[side])
    }

    fn minimum(&self, along: Axis) -> u16 {
        let Self::Split { axis, children, .. } = self else { return along.tile_minimum() };
        let (first, second) = (children[0].minimum(along), children[1].minimum(along));
        if *axis == along { first.saturating_add(second).saturating_add(along.gap()) } else { first.max(second) }
    }

    fn arrange_into(&self, area: Rect, arrangement: &mut Arrangement) {
        match self {
            Self::Leaf(surface) => arrangement.tiles.push(Tile::new(*surface, area)),
            Self::Split { axis, ratio, children } => {
                let division = divide(area, *axis, *ratio, children);
                if !division.separator.is_empty() {
                    arrangement.separators.push(division.separator);
                }
                children[0].arrange_into(division.children[0], arrangement);
                children[1].arrange_into(division.children[1], arrangement);
            }
        }
    }
}
