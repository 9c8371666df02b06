//! Actions on the sidebar and on notifications.

use tau_protocol::RpcError;

use super::{Group, Target, action};
use crate::chrome::sidebar;
use crate::server::Server;
use crate::server::dispatch::Result;

pub const GROUP: Group = Group {
    title: "Sidebar",
    actions: &[
        action("focus-sidebar", "B", "Move about the sidebar", |server, at| {
            server.browse_sidebar(at.client()?, sidebar::Target::Workspace(at.workspace));
            Ok(())
        }),
        action("notifications", "N", "List the notifications", |server, at| server.list_notifications(at.client()?)),
        action("go-to-unread", "U", "Go to the latest unread", go_to_unread),
        action("clear-notifications", "", "Clear the notifications", |server, _| {
            server.clear_notifications();
            Ok(())
        }),
        action("show-activity", "", "Show the activity log", |server, at| {
            server.show_activity(at.client()?, at.workspace)
        }),
    ],
};

fn go_to_unread(server: &mut Server, at: Target) -> Result<()> {
    let latest = server.unread().next_back().ok_or_else(|| RpcError::not_found("no notification is unread"))?;
    server.follow_notification(at.client()?, latest.id)
}
