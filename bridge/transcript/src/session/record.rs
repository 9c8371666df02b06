//! One line of a session file.

use std::ops::Range;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tau_protocol::surrogates;

/// The first line.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Header {
    pub id: String,
    pub cwd: String,
    pub timestamp: String,
    /// The file that this session was forked from.
    pub parent_session: Option<String>,
    /// Absent in version 1, whose entries have no ids.
    pub version: Option<u32>,
}

/// What pi calls an entry. Only its place in the tree is decoded; [`Record::parse`] gives the rest.
#[derive(Clone, Debug)]
pub struct Record {
    pub id: String,
    pub parent_id: Option<String>,
    /// The `type`: `message`, `custom`, `compaction` and so on.
    pub kind: String,
    /// A `message`'s role, else empty.
    pub role: String,
    /// The `customType` of a `custom` or `custom_message`, else empty.
    pub custom_type: String,
    pub timestamp: String,
    chunk: Arc<String>,
    span: Range<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope {
    r#type: String,
    id: Option<String>,
    parent_id: Option<String>,
    custom_type: Option<String>,
    #[serde(default)]
    timestamp: Value,
    message: Option<Message>,
}

#[derive(Deserialize)]
struct Message {
    role: Option<String>,
}

impl Record {
    /// `None` unless the span holds one whole JSON object with a `type`.
    pub(super) fn decode(chunk: &Arc<String>, span: Range<usize>) -> Option<Self> {
        let line = &chunk[span.clone()];
        let envelope: Envelope = line.starts_with('{').then(|| serde_json::from_str(line).ok())??;
        Some(Self {
            id: envelope.id.unwrap_or_default(),
            parent_id: envelope.parent_id,
            kind: envelope.r#type,
            role: envelope.message.and_then(|message| message.role).unwrap_or_default(),
            custom_type: envelope.custom_type.unwrap_or_default(),
            timestamp: envelope.timestamp.as_str().unwrap_or_default().to_owned(),
            chunk: Arc::clone(chunk),
            span,
        })
    }

    /// The JSON as pi wrote it, without the line ending.
    pub fn line(&self) -> &str {
        &self.chunk[self.span.clone()]
    }

    pub fn parse<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(self.line()).or_else(|_| serde_json::from_str(&surrogates::mend(self.line())))
    }

    /// The whole entry; null if it is nested too deeply to read.
    pub fn value(&self) -> Value {
        self.parse().unwrap_or_default()
    }
}
