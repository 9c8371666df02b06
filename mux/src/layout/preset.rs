//! tmux's five ready-made layouts.

use tau_protocol::{Preset, SurfaceId};

use super::tree::{Axis, Tree};

/// The main pane's share: clearly the largest, while the others stay usable.
const MAIN_RATIO: f64 = 0.6;

impl Tree {
    /// Lays the surfaces out in order. `None` if there are none.
    pub fn preset(preset: Preset, surfaces: &[SurfaceId]) -> Option<Self> {
        let leaves: Vec<Self> = surfaces.iter().copied().map(Self::Leaf).collect();
        let (main, others) = leaves.split_first()?;
        let beside_main = |axis: Axis| Self::pair(axis, MAIN_RATIO, main.clone(), even(axis.across(), others));
        Some(match preset {
            _ if others.is_empty() => main.clone(),
            Preset::EvenHorizontal => even(Axis::Horizontal, &leaves),
            Preset::EvenVertical => even(Axis::Vertical, &leaves),
            Preset::MainHorizontal => beside_main(Axis::Vertical),
            Preset::MainVertical => beside_main(Axis::Horizontal),
            Preset::Tiled => {
                let row_count = (leaves.len() - 1).isqrt() + 1;
                let rows = leaves.chunks(leaves.len().div_ceil(row_count));
                even(Axis::Vertical, &rows.map(|row| even(Axis::Horizontal, row)).collect::<Vec<_>>())
            }
        })
    }
}

/// Equal shares for one or more parts. Halving keeps the tree shallow.
fn even(axis: Axis, parts: &[Tree]) -> Tree {
    if let [only] = parts {
        return only.clone();
    }
    let (first, second) = parts.split_at(parts.len() / 2);
    Tree::pair(axis, first.len() as f64 / parts.len() as f64, even(axis, first), even(axis, second))
}
