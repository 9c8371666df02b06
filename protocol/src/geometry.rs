//! Sizes, directions and layouts as the wire spells them.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{RpcError, SurfaceId};

/// A size in cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Size {
    pub cols: u16,
    pub rows: u16,
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}x{}", self.cols, self.rows)
    }
}

impl FromStr for Size {
    type Err = RpcError;

    fn from_str(text: &str) -> Result<Self, RpcError> {
        text.split_once(['x', 'X', '×'])
            .and_then(|(cols, rows)| Some(Self { cols: cols.trim().parse().ok()?, rows: rows.trim().parse().ok()? }))
            .filter(|size| size.cols > 0 && size.rows > 0)
            .ok_or_else(|| RpcError::invalid_params(format!("{text:?} is not a size: write COLSxROWS, as in 80x24")))
    }
}

/// A side of a pane. `horizontal` is accepted for `right`, and `vertical` for `down`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase", try_from = "String")]
#[schemars(!try_from)]
pub enum Direction {
    #[default]
    Right,
    Down,
    Left,
    Up,
}

impl FromStr for Direction {
    type Err = RpcError;

    fn from_str(text: &str) -> Result<Self, RpcError> {
        match text.to_ascii_lowercase().as_str() {
            "right" | "horizontal" => Ok(Self::Right),
            "down" | "vertical" => Ok(Self::Down),
            "left" => Ok(Self::Left),
            "up" => Ok(Self::Up),
            _ => Err(RpcError::invalid_params(format!("{text:?} is not a direction: use right, down, left or up"))),
        }
    }
}

impl TryFrom<String> for Direction {
    type Error = RpcError;

    fn try_from(text: String) -> Result<Self, RpcError> {
        text.parse()
    }
}

/// Where a new surface goes: on one side of a pane, floating over the panes, or in the background, live but shown nowhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase", try_from = "String")]
#[schemars(!try_from)]
pub enum Placement {
    Background,
    Float,
    #[serde(untagged)]
    Split(Direction),
}

impl Default for Placement {
    fn default() -> Self {
        Self::Split(Direction::default())
    }
}

impl TryFrom<String> for Placement {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.as_str() {
            "background" => return Ok(Self::Background),
            "float" => return Ok(Self::Float),
            _ => {}
        }
        text.parse()
            .map(Self::Split)
            .map_err(|_| format!("{text:?} is not a placement: use right, down, left, up, float or background"))
    }
}

/// A ready-made layout, under tmux's name. The main pane is the first: on top, or on the left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    EvenHorizontal,
    EvenVertical,
    MainHorizontal,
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

impl FromStr for Preset {
    type Err = RpcError;

    fn from_str(text: &str) -> Result<Self, RpcError> {
        Self::ALL.into_iter().find(|preset| preset.name() == text).ok_or_else(|| {
            RpcError::invalid_params(format!("{text:?} is not a layout: use {}", Self::ALL.map(Self::name).join(", ")))
        })
    }
}

/// A pane's place, in fractions of its workspace from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub w: f64,
    pub h: f64,
}

/// `horizontal` is side by side, and `vertical` is stacked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Axis {
    Horizontal,
    Vertical,
}

/// A workspace's tree of splits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum LayoutNode {
    /// One pane.
    Leaf {
        #[serde(rename = "surfaceId")]
        surface_id: SurfaceId,
    },
    /// Two parts, of which the first takes `ratio` of the room.
    Split { direction: Axis, ratio: f64, children: Box<[LayoutNode; 2]> },
}
