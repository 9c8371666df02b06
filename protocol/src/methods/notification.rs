//! Methods for notifications.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Done, NotificationId, SurfaceId, WorkspaceId};

/// Gives a toast, an unread mark and a desktop notification.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Create {
    pub title: String,
    pub body: String,
    pub subtitle: Option<String>,
    /// The pane that it is about; by default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
}
method!(Create, "notification.create", changes -> Done);

/// Lists the notifications, oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct List {}
method!(List, "notification.list", reads -> Vec<Notification>);

/// Removes every notification.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Clear {}
method!(Clear, "notification.clear", changes -> Done);

/// Removes one notification.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Dismiss {
    pub id: NotificationId,
}
method!(Dismiss, "notification.dismiss", changes -> Done);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Notification {
    pub id: NotificationId,
    pub title: String,
    pub body: String,
    /// Milliseconds since 1970.
    pub time: u64,
    pub subtitle: Option<String>,
    /// The pane that it is about, which may have closed since.
    pub surface_id: Option<SurfaceId>,
    /// Where that pane was at the time.
    pub workspace_id: Option<WorkspaceId>,
    /// The user has looked at it, or at its pane.
    pub read: bool,
}

impl Notification {
    /// The title, or the body if there is none.
    pub fn headline(&self) -> &str {
        [&*self.title, &self.body].into_iter().find(|text| !text.is_empty()).unwrap_or("Notification")
    }

    /// What the headline leaves.
    pub fn rest(&self) -> &str {
        if self.title.is_empty() { "" } else { &self.body }
    }
}
