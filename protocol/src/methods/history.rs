//! Methods about what has scrolled off the screen.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Done, SurfaceId};

/// Finds the lines that match, in the history and on the screen of every surface. A wrapped line counts as one.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Search {
    pub text: String,
    /// `text` is a regular expression.
    #[serde(default)]
    pub regex: bool,
    #[serde(default)]
    pub ignore_case: bool,
    /// Only this surface.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// The most lines from each surface, which are its newest; by default 1000.
    pub limit: Option<usize>,
}
method!(Search, "history.search", reads -> Matches);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Matches {
    /// By surface, and then oldest first.
    pub matches: Vec<Match>,
    /// Some surface had more than the limit.
    pub truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Match {
    pub surface_id: SurfaceId,
    /// From 1, the oldest line that the surface has.
    pub line: usize,
    /// The line. More than 1000 bytes from the start of the match, it is cut with `…`.
    pub text: String,
}

/// Erases a surface's history for good. Its screen stays.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Clear {
    /// By default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
}
method!(Clear, "history.clear", changes -> Done);

/// Brings back the history that a program erased with `CSI 3 J`, as `clear` does.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Recover {
    /// By default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
}
method!(Recover, "history.recover", changes -> Recovered);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Recovered {
    pub lines: usize,
}
