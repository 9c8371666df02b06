//! The `surface.*` methods that type into a pane.

use tau_panes::input::{Key, KeyEvent};
use tau_protocol::methods::surface::{SendKey, SendText};
use tau_protocol::{Done, RpcError};

use crate::server::Server;
use crate::server::dispatch::{Answer, Call, Result};
use crate::server::pane::MAX_INPUT_BYTES;

impl Answer for SendText {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        let begun = server.connections.get_mut(&call.connection).and_then(|connection| connection.state.sending.take());
        let (id, mut text) = match begun {
            Some((id, _)) if self.surface_id.is_some_and(|named| named != id) => {
                return Err(RpcError::invalid_params(format!(
                    "the text begun for {id} was not finished; none of it was sent"
                )));
            }
            Some(begun) => begun,
            None => (server.focused_surface(call, self.surface_id)?, Vec::new()),
        };
        text.extend_from_slice(&self.bytes()?);
        if text.len() > MAX_INPUT_BYTES {
            return Err(RpcError::limit(format!(
                "one text has at most {} MiB; none of it was sent",
                MAX_INPUT_BYTES >> 20
            )));
        }
        if self.more {
            server
                .connections
                .entry(call.connection)
                .and_modify(|connection| connection.state.sending = Some((id, text)));
        } else if self.paste {
            server.paste_into(id, text)?;
        } else {
            server.type_into(id, &text)?;
        }
        Ok(Done)
    }
}

impl Answer for SendKey {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        let id = server.focused_surface(call, self.surface_id)?;
        let parse = |name: &str| {
            name.parse::<Key>().map(KeyEvent::from).map_err(|error| RpcError::invalid_params(error.to_string()))
        };
        let keys = self.names()?.map(parse).collect::<Result<Vec<_>>>()?;
        server.press_keys(id, &keys).map(|()| Done)
    }
}
