//! tmux's five ready-made layouts.

use tau_protocol::SurfaceId;

use super::tree::{Axis, Tree};

/// The main pane's share: clearly the largest, while the others stay usable.
const MAIN_RATIO: f64 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    EvenHorizontal,
    EvenVertical,
    /// The first pane on top, the others side by side below it.
    MainHorizontal,
    /// The first pane on the left, the others stacked beside it.
    MainVertical,
    Tiled,
}

impl Preset {
    /// In the order of tmux's `M-1` to `M-5`.
    pub const ALL: [Self; 5] =
        [Self::EvenHorizontal, Self::EvenVertical, Self::MainHorizontal, Self::MainVertical, Self::Tiled];

    pub fn name(self) -> &'static str {
        match self {
            Self::EvenHorizontal => "even-horizontal",
            Self::EvenVertical => "even-vertical",
            Self::MainHorizontal => "main-horizontal",
            Self::MainVertical => "main-vertical",
            Self::Tiled => "tiled",
        }
    }

    pub fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::ALL.len()]
    }
}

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
