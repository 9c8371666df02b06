//! What is kept in session files. The names are those of pi-btw-with-imports, and what tau adds is optional.

use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tau_agent::Result;
use tau_transcript::session::Record;

use crate::Host;

/// Starts the label of a side session whose pane may never have opened.
pub const UNCONFIRMED: &str = "[unconfirmed] ";

/// The `data` of a `custom` entry, or the `details` of a `custom_message`.
pub trait Entry: Serialize + DeserializeOwned {
    const TYPE: &'static str;

    fn of(record: &Record) -> Option<Self> {
        let data = (record.custom_type == Self::TYPE).then(|| record.value()["data"].take())?;
        serde_json::from_value(data).ok()
    }

    /// Those on every branch of the host's session, oldest first.
    fn all(host: &dyn Host) -> Result<Vec<Self>> {
        Ok(host.entries(Self::TYPE)?.into_iter().filter_map(|data| serde_json::from_value(data).ok()).collect())
    }

    fn append(&self, host: &dyn Host) -> Result<()> {
        host.append(Self::TYPE, serde_json::to_value(self)?)
    }
}

macro_rules! entries {
    ($($(#[$doc:meta])* $name:ident = $type:literal { $($fields:tt)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $name { $($fields)* }

        impl Entry for $name {
            const TYPE: &'static str = $type;
        }
    )*};
}

entries! {
    /// In the parent, before the pane opens. A later one for the same file replaces it.
    Split = "split-fork-record" {
        pub session_file: PathBuf,
        pub base_leaf_id: Option<String>,
        pub label: String,
        /// A fork of the parent has a copy of this entry, and must not import the same handoff.
        pub parent_session_id: Option<String>,
    }

    /// In the side session, after the copied conversation.
    Marker = "split-fork-child" {
        pub base_leaf_id: Option<String>,
        pub prompt: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub images: Vec<Value>,
        pub parent_pane_id: Option<String>,
        pub parent_session_id: Option<String>,
        /// A fork of the side session has a copy of this entry, and is no side session.
        pub session_id: Option<String>,
    }

    /// In the side session, before its agent is asked for the handoff.
    Intent = "split-merge-intent" {
        pub request_id: String,
        pub handoff_prompt: String,
    }

    /// In the side session, once that very prompt has been answered.
    Request = "split-merge-request" {
        pub request_id: String,
        pub intent_entry_id: String,
        pub prompt_entry_id: String,
        pub answer_entry_id: String,
    }

    /// In the parent. The handoff and the proof of its import are one line, so neither exists without the other.
    Import = "split-merge-result" {
        pub request_id: String,
        pub session_file: PathBuf,
        pub answer_entry_id: String,
        /// The user's prompt that is to come next.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        pub message: String,
    }

    /// In the parent: what `/btw merge` asked for there. A later one for the same handoff replaces it.
    Wish = "split-merge-wish" {
        pub session_file: PathBuf,
        /// The number of the side session's intent, from 1. If that fails, no later handoff gets the message.
        pub attempt: usize,
        /// The handoff was there, and the user picked it.
        pub is_chosen: bool,
        pub message: String,
    }

    /// In the parent: handoffs that the user passed over in the chooser.
    Deferral = "split-merge-deferred" {
        pub request_ids: Vec<String>,
    }
}

impl Marker {
    /// The marker that makes the host's session a side session.
    pub fn own(host: &dyn Host) -> Result<Option<Self>> {
        let Some(marker) = Self::all(host)?.pop() else { return Ok(None) };
        let id = host.current()?.id;
        Ok(marker.session_id.as_ref().is_none_or(|owner| *owner == id).then_some(marker))
    }
}
