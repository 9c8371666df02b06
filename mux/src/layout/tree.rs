//! The split tree, and the edits that change its shape.

use std::fmt;

use ratatui::layout::Rect;
use serde::{Deserialize, Serialize};
use tau_protocol::{Direction, SurfaceId};

use super::arrangement::{MIN_COLS, MIN_ROWS, Tile, divide};

/// Splits above any one leaf. Each costs three levels of JSON, and serde_json reads no more than 128.
pub const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Axis {
    /// Side by side.
    Horizontal,
    /// Stacked.
    Vertical,
}

impl Axis {
    pub fn of(direction: Direction) -> Self {
        match direction {
            Direction::Left | Direction::Right => Self::Horizontal,
            Direction::Up | Direction::Down => Self::Vertical,
        }
    }
}

/// Whether coordinates grow in this direction.
pub(super) fn is_forwards(direction: Direction) -> bool {
    matches!(direction, Direction::Right | Direction::Down)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tree {
    Leaf(SurfaceId),
    Split {
        axis: Axis,
        /// The share of the first child, which is the left or upper one.
        ratio: f64,
        children: Box<[Tree; 2]>,
    },
}

/// Why a split was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoRoom {
    /// Both sizes are of the pane's content, as columns and rows.
    TooSmall {
        has: (u16, u16),
        needs: (u16, u16),
    },
    TooDeep,
    NotTiled(SurfaceId),
}

impl fmt::Display for NoRoom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooSmall { has, needs } => write!(
                f,
                "no room to split: the pane is {}x{} and must be at least {}x{}",
                has.0, has.1, needs.0, needs.1
            ),
            Self::TooDeep => write!(f, "no room to split: the pane is already {MAX_DEPTH} splits deep"),
            Self::NotTiled(surface) => write!(f, "cannot split {surface}: it is not a tiled pane"),
        }
    }
}

impl std::error::Error for NoRoom {}

impl Tree {
    pub(super) fn pair(axis: Axis, ratio: f64, first: Self, second: Self) -> Self {
        Self::Split { axis, ratio, children: Box::new([first, second]) }
    }

    /// Every surface, left or upper child first. Pane numbers follow this order.
    pub fn leaves(&self) -> Vec<SurfaceId> {
        let mut leaves = Vec::new();
        let mut pending = vec![self];
        while let Some(node) = pending.pop() {
            match node {
                Self::Leaf(surface) => leaves.push(*surface),
                Self::Split { children, .. } => pending.extend(children.iter().rev()),
            }
        }
        leaves
    }

    /// Whether every ratio is a share.
    pub fn is_sound(&self) -> bool {
        let Self::Split { ratio, children, .. } = self else { return true };
        (0.0..=1.0).contains(ratio) && children.iter().all(Self::is_sound)
    }

    pub fn contains(&self, surface: SurfaceId) -> bool {
        self.path_to(surface).is_some()
    }

    /// Puts `new` on the `direction` side of `target`, with that share of its space. No other tile moves.
    pub fn split(
        &mut self,
        target: SurfaceId,
        new: SurfaceId,
        direction: Direction,
        ratio_of_new: f64,
        area: Rect,
    ) -> Result<(), NoRoom> {
        let (path, _) = self.room_to_split(target, Axis::of(direction), area)?;
        let (first, second) = if is_forwards(direction) { (target, new) } else { (new, target) };
        let ratio = ratio_of_first(direction, ratio_of_new);
        *self.node_mut(&path) = Self::pair(Axis::of(direction), ratio, Self::Leaf(first), Self::Leaf(second));
        Ok(())
    }

    /// The content area that [`Tree::split`] would give the new pane.
    pub fn size_after_split(
        &self,
        target: SurfaceId,
        direction: Direction,
        ratio_of_new: f64,
        area: Rect,
    ) -> Result<Rect, NoRoom> {
        let axis = Axis::of(direction);
        let (_, tile) = self.room_to_split(target, axis, area)?;
        let leaves = [Self::Leaf(target), Self::Leaf(target)];
        let halves = divide(tile, axis, ratio_of_first(direction, ratio_of_new), &leaves).children;
        Ok(Tile::new(target, halves[usize::from(is_forwards(direction))]).content)
    }

    /// Gives the surface's space to its sibling. Does nothing if the surface is absent or the only one.
    pub fn remove(&mut self, surface: SurfaceId) {
        let Some(path) = self.path_to(surface) else { return };
        let Some((side, path)) = path.split_last() else { return };
        let parent = self.node_mut(path);
        if let Self::Split { children, .. } = parent {
            *parent = std::mem::replace(&mut children[1 - side], Self::Leaf(surface));
        }
    }

    /// Puts `new` in the place of `old`, if that is here.
    pub fn replace(&mut self, old: SurfaceId, new: SurfaceId) {
        if let Some(path) = self.path_to(old) {
            *self.node_mut(&path) = Self::Leaf(new);
        }
    }

    /// Moves each pane to the next tile, or to the previous one as tmux's `C-o` does.
    pub fn rotate(&mut self, forwards: bool) {
        let mut leaves = self.leaves();
        if forwards {
            leaves.rotate_right(1);
        } else {
            leaves.rotate_left(1);
        }
        self.relabel(&mut leaves.into_iter());
    }

    /// Which child to take at each split on the way to the surface.
    pub(super) fn path_to(&self, surface: SurfaceId) -> Option<Vec<usize>> {
        match self {
            Self::Leaf(leaf) => (*leaf == surface).then(Vec::new),
            Self::Split { children, .. } => children.iter().enumerate().find_map(|(side, child)| {
                let mut path = child.path_to(surface)?;
                path.insert(0, side);
                Some(path)
            }),
        }
    }

    /// The node at the end of the path, or the leaf that cuts it short.
    pub(super) fn node_mut(&mut self, path: &[usize]) -> &mut Self {
        path.iter().fold(self, |node, &side| match node {
            Self::Split { children, .. } => &mut children[side],
            leaf => leaf,
        })
    }

    fn room_to_split(&self, target: SurfaceId, axis: Axis, area: Rect) -> Result<(Vec<usize>, Rect), NoRoom> {
        let path = self.path_to(target).ok_or(NoRoom::NotTiled(target))?;
        let tile = self.area_at(&path, area).ok_or(NoRoom::NotTiled(target))?;
        let content = Tile::new(target, tile).content;
        // The extra cell is the separator, or the second title line.
        let needs = match axis {
            Axis::Horizontal => (2 * MIN_COLS + 1, MIN_ROWS),
            Axis::Vertical => (MIN_COLS, 2 * MIN_ROWS + 1),
        };
        if content.width < needs.0 || content.height < needs.1 {
            return Err(NoRoom::TooSmall { has: (content.width, content.height), needs });
        }
        if path.len() >= MAX_DEPTH {
            return Err(NoRoom::TooDeep);
        }
        Ok((path, tile))
    }

    fn relabel(&mut self, surfaces: &mut impl Iterator<Item = SurfaceId>) {
        match self {
            Self::Leaf(surface) => *surface = surfaces.next().unwrap_or(*surface),
            Self::Split { children, .. } => children.iter_mut().for_each(|child| child.relabel(surfaces)),
        }
    }
}

fn ratio_of_first(direction: Direction, ratio_of_new: f64) -> f64 {
    // JSON cannot hold NaN, so a checkpoint with one would not load.
    let ratio = if ratio_of_new.is_nan() { 0.5 } else { ratio_of_new.clamp(0.0, 1.0) };
    if is_forwards(direction) { 1.0 - ratio } else { ratio }
}
