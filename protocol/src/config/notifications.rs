//! `[notifications]`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How you are told of a notification, beside its unread mark.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Notifications {
    /// How long a toast stays. With 0 there are none.
    pub toast_seconds: u16,
    /// Pass it to the desktop through your terminal.
    pub desktop: bool,
    /// A bell in a pane that you are not looking at is a notification.
    pub bell: bool,
}

impl Default for Notifications {
    fn default() -> Self {
        Self { toast_seconds: 5, desktop: true, bell: true }
    }
}
