//! What services keep in the journal: state that must outlive them and may not go to disk.

use std::collections::BTreeMap;

use tau_protocol::methods::service::{Keep, Kept};
use tau_protocol::{Done, RpcError};

use crate::server::Server;
use crate::server::board::Shelf;
use crate::server::dispatch::{Answer, Call, Result};

const MAX_KEYS: usize = 1024;
const MAX_BYTES: usize = 64 << 20;

/// By service and key.
pub type Memory = Shelf<(String, String), String>;

impl Server {
    pub fn load_service_memory(&mut self) -> serde_json::Result<()> {
        Shelf::load(&self.journal, "kept/").map(|memory| self.services.memory = memory)
    }

    fn calling_service(&self, call: &Call) -> Result<String> {
        let name = self.service_on(call.connection);
        name.ok_or_else(|| RpcError::refused("only a service can do this, on the connection that it inherited"))
    }

    fn keeping(&mut self, call: &Call) -> Option<&mut String> {
        Some(&mut self.connections.get_mut(&call.connection)?.state.service.as_mut()?.keeping)
    }

    fn kept_for<'a>(&'a self, service: &'a str) -> impl Iterator<Item = (&'a String, &'a String)> {
        let own = self.services.memory.run((service.to_owned(), String::new()), move |(owner, _)| owner == service);
        own.map(|((_, key), value)| (key, value))
    }
}

impl Answer for Keep {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        let service = server.calling_service(call)?;
        let Some(value) = self.value else {
            server.services.memory.remove(&(service, self.key));
            return Ok(Done);
        };
        let value = server.keeping(call).map(std::mem::take).unwrap_or_default() + &value;
        let others = server.kept_for(&service).filter(|(key, _)| **key != self.key);
        let sizes = Vec::from_iter(others.chain([(&self.key, &value)]).map(|(key, value)| key.len() + value.len()));
        if sizes.len() > MAX_KEYS || sizes.iter().sum::<usize>() > MAX_BYTES {
            return Err(RpcError::limit(format!("a service can keep {MAX_KEYS} keys and {} MiB", MAX_BYTES >> 20)));
        }
        match server.keeping(call).filter(|_| self.more) {
            Some(keeping) => *keeping = value,
            None => _ = server.services.memory.insert((service, self.key), value),
        }
        Ok(Done)
    }
}

impl Answer for Kept {
    fn answer(self, server: &mut Server, call: &Call) -> Result<BTreeMap<String, String>> {
        let service = server.calling_service(call)?;
        Ok(server.kept_for(&service).map(|(key, value)| (key.clone(), value.clone())).collect())
    }
}
