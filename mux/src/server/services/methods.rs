//! `service.*`.

use tau_protocol::methods::service::{List, Report, Restart, ServiceInfo, ServiceState, Stop};
use tau_protocol::methods::system::Acknowledged;
use tau_protocol::methods::telegram;
use tau_protocol::{Done, Method, RpcError};

use super::{Service, built_in, trouble};
use crate::chrome::Tone;
use crate::server::Server;
use crate::server::dispatch::{Answer, Call, Result};

const MAX_TROUBLE_BYTES: usize = 1024;

impl Service {
    fn phase(&self) -> ServiceState {
        match self.open_link() {
            Some(_) => ServiceState::Running,
            None if !self.is_over() => ServiceState::Stopping,
            None if self.restart.is_some() => ServiceState::Restarting,
            None if self.failures >= super::MAX_FAILURES => ServiceState::Failed,
            None => ServiceState::Stopped,
        }
    }
}

impl Answer for List {
    fn answer(self, server: &mut Server, _: &Call) -> Result<Vec<ServiceInfo>> {
        let unused = Service::default();
        let described = server.service_names().into_iter().map(|name| {
            let service = server.services.all.get(&name).unwrap_or(&unused);
            ServiceInfo {
                plugin: built_in(&name).is_none(),
                start: server.starts_with(&name).unwrap_or_default(),
                state: service.phase(),
                pid: service.process.as_ref().map(|process| process.pid),
                approves: service.state.link.and_then(|link| server.service_approves(link)).unwrap_or_default(),
                calls: service.state.calls.len(),
                error: service.error.clone(),
                log_path: server.service_log(&name).display().to_string(),
                name,
            }
        });
        Ok(described.collect())
    }
}

fn check_name(server: &Server, name: &str) -> Result<()> {
    server.starts_with(name).map(drop).ok_or_else(|| RpcError::not_found(format!("there is no service {name}")))
}

impl Answer for Restart {
    fn answer(self, server: &mut Server, _: &Call) -> Result<Done> {
        check_name(server, &self.name)?;
        if let Some(stand_in) = server.stand_in_for(&self.name) {
            return stand_in(Self::NAME).map(|_| Done);
        }
        server.stop_service(&self.name, true);
        server.service(&self.name).error.clone().map_or(Ok(Done), |error| Err(RpcError::spawn_failed(error)))
    }
}

impl Answer for Stop {
    fn answer(self, server: &mut Server, _: &Call) -> Result<Done> {
        check_name(server, &self.name)?;
        server.stop_service(&self.name, false);
        Ok(Done)
    }
}

impl Answer for Report {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        let name = server.service_on(call.connection).ok_or_else(|| RpcError::refused("only a service can report"))?;
        match self.trouble {
            Some(text) => {
                let message = format!("{name}: {}", &text[..text.floor_char_boundary(MAX_TROUBLE_BYTES)]);
                server.report_trouble(&trouble(&name), if self.needs_user { Tone::Error } else { Tone::Warn }, message);
            }
            None => server.clear_trouble(&trouble(&name)),
        }
        Ok(Done)
    }
}

/// A service cannot answer a call that ends it.
impl Answer for telegram::Restart {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Acknowledged> {
        Restart { name: telegram::SERVICE.into() }.answer(server, call).map(|Done| Acknowledged { ok: true })
    }
}
