//! What the user does in a pane that another program supervises. The server only tells that program.

use tau_protocol::methods::shell::Gesture;
use tau_protocol::{Event, RpcError, SurfaceId};

use super::{Group, Target, action};
use crate::server::Server;
use crate::server::dispatch::Result;

pub const GROUP: Group = Group {
    title: "Supervised shells",
    actions: &[
        action("send-output", "C-t", "Send the output to the agent", |server, at| {
            tell(server, at, Gesture::SendOutput)
        }),
        action("return-control", "C-g", "Hand control to the agent", |server, at| {
            tell(server, at, Gesture::ReturnControl)
        }),
    ],
};

fn tell(server: &mut Server, at: Target, gesture: Gesture) -> Result<()> {
    if !at.by_user {
        return Err(RpcError::refused("only the user can do this, by a key or the palette"));
    }
    if !server.model.surface(at.surface)?.supervised {
        return Err(RpcError::not_found("no agent supervises this pane"));
    }
    server.emit(Event::SurfaceGesture { surface_id: at.surface, gesture });
    Ok(())
}

impl Server {
    pub fn report_typing(&mut self, surface_id: SurfaceId) {
        if self.model.surface(surface_id).is_ok_and(|surface| surface.supervised) {
            self.emit(Event::SurfaceGesture { surface_id, gesture: Gesture::Typed });
        }
    }
}
