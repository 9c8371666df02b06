//! The border of a split: finding it, and moving it while all others stay put.

use ratatui::layout::{Position, Rect};
use tau_protocol::{Direction, SurfaceId};

use super::arrangement::divide;
use super::tree::{Axis, Tree, is_forwards};

/// A separator column, or the title lines between stacked panes. It names nothing once its split is gone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Border {
    path: Vec<usize>,
    axis: Axis,
}

impl Tree {
    /// Moves the pane's right or lower border, or else its opposite one, as tmux's `resize-pane` does. The border
    /// stops where a pane beside it reaches its minimum. Returns whether it moved.
    pub fn resize(&mut self, surface: SurfaceId, direction: Direction, cells: u16, area: Rect) -> bool {
        let distance = if is_forwards(direction) { i32::from(cells) } else { -i32::from(cells) };
        self.border_of(surface, Axis::of(direction))
            .is_some_and(|border| self.move_border(&border, area, |cut| cut + distance))
    }

    pub fn border_at(&self, position: Position, area: Rect) -> Option<Border> {
        let (mut node, mut area, mut path) = (self, area, Vec::new());
        while let Self::Split { axis, ratio, children } = node {
            let division = divide(area, *axis, *ratio, children);
            let second = division.children[1];
            let line = match axis {
                Axis::Horizontal => division.separator,
                Axis::Vertical => Rect { height: second.height.min(1), ..second },
            };
            if line.contains(position) {
                return Some(Border { path, axis: *axis });
            }
            let side = division.children.iter().position(|child| child.contains(position))?;
            path.push(side);
            (node, area) = (&children[side], division.children[side]);
        }
        None
    }

    /// Brings the border as near to the pointer as it can go. Returns whether it moved.
    pub fn drag(&mut self, border: &Border, position: Position, area: Rect) -> bool {
        let pointer = match border.axis {
            Axis::Horizontal => position.x,
            Axis::Vertical => position.y,
        };
        self.move_border(border, area, |_| i32::from(pointer))
    }

    fn border_of(&self, surface: SurfaceId, along: Axis) -> Option<Border> {
        let mut path = self.path_to(surface)?;
        let mut node = self;
        let mut splits = Vec::new();
        for (depth, &side) in path.iter().enumerate() {
            let Self::Split { axis, children, .. } = node else { return None };
            splits.push((depth, *axis, side));
            node = &children[side];
        }
        // Directly nested splits on one axis look like a single row of panes, so they act as one.
        let mut row = splits.iter().rev().skip_while(|split| split.1 != along).take_while(|split| split.1 == along);
        let nearest = row.clone().next()?;
        path.truncate(row.find(|(_, _, side)| *side == 0).unwrap_or(nearest).0);
        Some(Border { path, axis: along })
    }

    fn move_border(&mut self, border: &Border, area: Rect, destination: impl FnOnce(i32) -> i32) -> bool {
        let Some(area) = self.area_at(&border.path, area) else { return false };
        let node = self.node_mut(&border.path);
        let fits = node.fits(area);
        let Self::Split { axis, ratio, children } = node else { return false };
        if *axis != border.axis || !fits {
            return false;
        }
        let before = divide(area, *axis, *ratio, children).children;
        let cut = axis.span(before[0]).end;
        let lowest = cut - children[0].slack(before[0], *axis, 1);
        let highest = cut + children[1].slack(before[1], *axis, 0);
        let moved = destination(cut.into()).clamp(lowest.into(), highest.into()) as u16;
        if moved != cut {
            node.pin(border.axis, area, area, Some(moved));
        }
        moved != cut
    }

    /// How far the start (0) or end (1) of this subtree can move in before a tile there reaches its minimum.
    fn slack(&self, area: Rect, along: Axis, edge: usize) -> u16 {
        let Self::Split { axis, ratio, children } = self else {
            return along.extent(area).saturating_sub(along.tile_minimum());
        };
        let areas = divide(area, *axis, *ratio, children).children;
        let slack_of = |side: usize| children[side].slack(areas[side], along, edge);
        if *axis == along { slack_of(edge) } else { slack_of(0).min(slack_of(1)) }
    }

    /// Sets ratios so that borders fall in `new` where they fell in `old`, but for this split's own if `cut` is given.
    fn pin(&mut self, along: Axis, old: Rect, new: Rect, cut: Option<u16>) {
        let Self::Split { axis, ratio, children } = self else { return };
        if old == new && cut.is_none() {
            return;
        }
        let before = divide(old, *axis, *ratio, children).children;
        if *axis == along {
            let first = cut.unwrap_or(along.span(before[0]).end) - along.span(new).start;
            let gap = f64::from(along.gap());
            *ratio = (f64::from(first) + gap) / (f64::from(along.extent(new)) + gap);
        }
        let after = divide(new, *axis, *ratio, children).children;
        for side in 0..2 {
            children[side].pin(along, before[side], after[side], None);
        }
    }
}
