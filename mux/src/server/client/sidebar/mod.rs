//! A client's sidebar: what it lists, what choosing something does, its keys, and the toasts.

mod keys;
mod targets;
mod toasts;
mod view;

use tau_protocol::NotificationId;

use crate::server::reactor::Job;

#[derive(Default)]
pub struct SidebarTimers {
    /// Newest first, each with its end.
    toasts: Vec<(NotificationId, Job)>,
    /// The next second of a time that counts.
    next_second: Option<Job>,
}
