//! The ids of workspaces and surfaces.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::RpcError;

/// Declares an id that is written as `prefix:number`.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident, $prefix:literal, $noun:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u64);

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(formatter, concat!($prefix, ":{}"), self.0)
            }
        }

        impl FromStr for $name {
            type Err = RpcError;

            fn from_str(text: &str) -> Result<Self, RpcError> {
                parse_number(text, $prefix, $noun).map(Self)
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({
                    "type": "string",
                    "pattern": concat!("^", $prefix, ":[0-9]+$"),
                    "description": concat!("The id of a ", $noun, ", such as `", $prefix, ":1`. Ids are never reused."),
                })
            }
        }
    };
}

id!(
    /// Names a workspace: `ws:1`.
    WorkspaceId, "ws", "workspace"
);
id!(
    /// Names a surface: `surface:7`.
    SurfaceId, "surface", "surface"
);
id!(
    /// Names a notification: `notif:3`.
    NotificationId, "notif", "notification"
);
id!(
    /// Names a question: `req:3`.
    QuestionId, "req", "question"
);

fn parse_number(text: &str, prefix: &str, noun: &str) -> Result<u64, RpcError> {
    text.strip_prefix(prefix)
        .and_then(|rest| rest.strip_prefix(':'))
        .filter(|digits| !digits.starts_with('+'))
        .and_then(|digits| digits.parse().ok())
        .ok_or_else(|| RpcError::invalid_params(format!("{text:?} is not a {noun} id, which looks like {prefix}:1")))
}
