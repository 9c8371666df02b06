//! Methods that follow what a surface's program prints.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Done, SurfaceId};

/// Has the server push a surface's further output on this connection, as `output` notifications.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Subscribe {
    /// By default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// The bytes as the program wrote them, instead of their text.
    pub raw: bool,
}
method!(Subscribe, "surface.subscribe_output", reads -> Subscribed);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Subscribed {
    pub surface_id: SurfaceId,
}

/// Sends what is held back of a surface's output, and then no more.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Unsubscribe {
    /// By default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
}
method!(Unsubscribe, "surface.unsubscribe_output", reads -> Done);

/// The params of an `output` notification.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Output {
    pub surface_id: SurfaceId,
    /// How many bytes were left out just before this piece, because the subscriber was behind.
    #[serde(default)]
    pub missed: u64,
    /// The program has ended or the surface was closed, so this piece is the last.
    #[serde(default)]
    pub ended: bool,
    /// What was printed, without escape sequences. It keeps `\r`, `\n` and `\t`, and a move to another row is `\n`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub text: String,
    /// For a `raw` subscription.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub base64: String,
}
