//! The method that starts the event stream.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Done, Event, EventKind, SurfaceId};

/// Has the server push `event` notifications on this connection from now on.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Subscribe {
    /// Only these kinds; all if empty.
    pub kinds: Vec<EventKind>,
    /// Only events about this surface.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
}
method!(Subscribe, "events.subscribe", reads -> Done);

impl Subscribe {
    pub fn wants(&self, event: &Event) -> bool {
        let kind = event.kind();
        kind == EventKind::Dropped
            || (self.kinds.is_empty() || self.kinds.contains(&kind))
                && (self.surface_id.is_none() || self.surface_id == event.surface_id())
    }
}
