//! What goes over tau's socket: ids, methods, events and errors, their encoding, and a blocking client.
//!
//! It also holds what the server and its clients must read alike: the configuration, layout files, trust and paths.
//! [`Cancel`], [`lock`] and [`files`] are here because all clients need them.

mod cancel;
pub mod client;
mod clock;
pub mod config;
mod error;
mod event;
pub mod files;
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
pub mod surrogates;
pub mod text;
pub mod trust;
pub mod wire;

pub use cancel::{Cancel, OnCancel};
pub use client::{Client, ClientError};
pub use clock::{now_ms, utc_offset};
pub use error::{ErrorCode, RpcError};
pub use event::{Event, EventKind};
pub use geometry::{Axis, Direction, LayoutNode, Placement, Preset, Rect, Size};
pub use id::{NotificationId, QuestionId, SurfaceId, WorkspaceId};
pub use methods::{Done, Method};
pub use params::parse as parse_params;
pub use paths::{config_dir, socket_path, state_dir};

/// The release of tau that this crate belongs to.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Ignores poisoning: a handler that panics fails alone, so the locks that it held must stay usable.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
