//! What goes over tau's socket: ids, methods, events and errors, their encoding, and a blocking client.

pub mod client;
pub mod config;
mod error;
mod event;
mod geometry;
mod id;
pub mod layout_file;
pub mod methods;
mod params;
pub mod paths;
pub mod process;
pub mod remote;
pub mod schema;
pub mod services;
pub mod trust;
pub mod wire;

pub use client::{Client, ClientError};
pub use error::{ErrorCode, RpcError};
pub use event::{Event, EventKind};
pub use geometry::{Axis, Direction, LayoutNode, Placement, Preset, Rect, Size};
pub use id::{NotificationId, QuestionId, SurfaceId, WorkspaceId};
pub use methods::{Done, Method};
pub use paths::{config_dir, socket_path, state_dir};

/// The release of tau that this crate belongs to.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Now, as times go over the socket: in milliseconds since 1970.
pub fn now_ms() -> u64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}
