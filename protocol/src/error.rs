//! The error that a method answers with.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RpcError {
    pub code: ErrorCode,
    pub message: String,
}

macro_rules! codes {
    ($($(#[$doc:meta])* $variant:ident = $number:literal, $constructor:ident;)*) => {
        /// The kind of a failure. The numbers never change.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(from = "i32", into = "i32")]
        pub enum ErrorCode {
            $($(#[$doc])* $variant,)*
            /// A code from a newer server or from a service.
            Other(i32),
        }

        impl From<i32> for ErrorCode {
            fn from(number: i32) -> Self {
                match number {
                    $($number => Self::$variant,)*
                    other => Self::Other(other),
                }
            }
        }

        impl From<ErrorCode> for i32 {
            fn from(code: ErrorCode) -> Self {
                match code {
                    $(ErrorCode::$variant => $number,)*
                    ErrorCode::Other(number) => number,
                }
            }
        }

        impl RpcError {
            $(
                $(#[$doc])*
                pub fn $constructor(message: impl Into<String>) -> Self {
                    Self::new(ErrorCode::$variant, message)
                }
            )*
        }
    };
}

codes! {
    /// The line is not JSON.
    Parse = -32700, parse;
    /// The JSON is not a request.
    InvalidRequest = -32600, invalid_request;
    /// No such method is served.
    MethodNotFound = -32601, method_not_found;
    /// A parameter is missing or has a wrong value.
    InvalidParams = -32602, invalid_params;
    /// A fault in the server.
    Internal = -32603, internal;
    /// No workspace, surface or action has that name.
    NotFound = -32001, not_found;
    /// The pane is too small to split.
    NoRoom = -32002, no_room;
    /// The program could not be started.
    SpawnFailed = -32003, spawn_failed;
    /// The time ran out.
    Timeout = -32004, timeout;
    /// The user or the policy said no.
    Refused = -32005, refused;
    /// The call was withdrawn before it finished.
    Cancelled = -32006, cancelled;
    /// A stated limit was passed.
    Limit = -32007, limit;
    /// The client and the server are different releases.
    VersionMismatch = -32008, version_mismatch;
    /// The server went away during the call, which may or may not have happened.
    Interrupted = -32009, interrupted;
}

impl RpcError {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    /// In τ-mux's words, which its clients match on.
    pub fn unknown_method(name: &str) -> Self {
        Self::method_not_found(format!("Unknown method: {name}"))
    }
}

impl fmt::Display for RpcError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for RpcError {}
