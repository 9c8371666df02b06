//! Forwarding calls to services, and their answers back. A call is sent at most once.

use std::time::{Duration, Instant};

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use tau_protocol::methods::browser;
use tau_protocol::services::{CANCEL_METHOD, Cancel, Forwarded, ForwardedCall, MAX_ANSWER_BYTES, Origin};
use tau_protocol::wire::{self, Request};
use tau_protocol::{ErrorCode, RpcError};

use crate::platform;
use crate::server::Server;
use crate::server::connection::ConnectionId;
use crate::server::dispatch::{Call, Result};

/// A call waits this long for a restart at most, and otherwise fails at once.
pub const MAX_WAIT: Duration = Duration::from_secs(1);
const MAX_CALLS: usize = 1024;
/// Calls are refused while a service has this much left to read.
const MAX_UNREAD_BYTES: usize = 8 << 20;
/// JSON-RPC's code for an error with none of its own.
const UNSPECIFIED: ErrorCode = ErrorCode::Other(-32000);

#[derive(Serialize, Deserialize)]
pub struct Pending {
    call: Call,
    /// The request, until it is sent.
    line: Option<String>,
}

/// Starts a forwarded method. It takes `&self`, so dispatch finds it only for a method that is not
/// [`Start`](crate::server::dispatch::Start).
pub trait Forward {
    fn start(&self, server: &mut Server, call: &Call) -> Result<()>;
}

impl<M: Forwarded> Forward for M {
    fn start(&self, server: &mut Server, call: &Call) -> Result<()> {
        server.forward(M::SERVICE, M::NAME, self, call)
    }
}

/// The params of a call that has none.
#[derive(Serialize, Deserialize)]
struct Nothing {}

/// A line from a service. Without a method, it is an answer.
#[derive(Deserialize)]
struct Line<'a> {
    id: Option<u64>,
    method: Option<IgnoredAny>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    #[serde(default, deserialize_with = "any_error")]
    error: Option<RpcError>,
}

/// Whatever shape a plugin gives its error, the caller must get an answer.
fn any_error<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Option<RpcError>, D::Error> {
    Ok(Option::<Value>::deserialize(deserializer)?.map(|error| {
        let code = error["code"].as_i64().and_then(|code| i32::try_from(code).ok()).map_or(UNSPECIFIED, Into::into);
        RpcError::new(code, error["message"].as_str().or(error.as_str()).map_or_else(|| error.to_string(), Into::into))
    }))
}

impl Server {
    /// Starts a method that is not in the table: the browser's, or a plugin's.
    pub fn forward_to_plugin(&mut self, request: &Request, call: &Call) -> Result<()> {
        if browser::NAMES.contains(&&*request.method) {
            return self.forward_unparsed(browser::SERVICE, request, call);
        }
        let mut plugins = self.settings.config.plugins.iter();
        let serving = plugins.find(|(_, plugin)| plugin.methods.iter().any(|method| *method == request.method));
        let name = serving.ok_or_else(|| RpcError::unknown_method(&request.method))?.0.clone();
        self.forward_unparsed(&name, request, call)
    }

    fn forward_unparsed(&mut self, name: &str, request: &Request, call: &Call) -> Result<()> {
        match request.params.filter(|params| params.get().starts_with('{')) {
            Some(params) => self.forward(name, &request.method, params, call),
            None => {
                request.parse_params().and_then(|Nothing {}| self.forward(name, &request.method, &Nothing {}, call))
            }
        }
    }

    fn origin(&self, call: &Call) -> Origin {
        let pid = self.peer_pid(call);
        Origin {
            surface_id: self.caller(call),
            workspace_id: self.own_workspace(call, None, None).ok(),
            pid,
            from_pane: self.service_approves(call.connection).is_some() || self.descends_from_pane(pid),
            cwd: platform::directory_of(pid).filter(|cwd| cwd.to_str().is_some()),
        }
    }

    fn forward(&mut self, name: &str, method: &str, params: &(impl Serialize + ?Sized), call: &Call) -> Result<()> {
        if let Some(stand_in) = self.stand_in_for(name) {
            self.reply(call, stand_in(method));
            return Ok(());
        }
        self.check_room(name)?;
        let id = self.next_serial();
        let request = ForwardedCall { jsonrpc: "2.0", id, method, params, origin: self.origin(call) };
        let line = serde_json::to_string(&request).map_err(|error| RpcError::internal(error.to_string()))? + "\n";
        let service = self.service(name);
        let link = service.open_link();
        let pending = Pending { call: call.clone(), line: link.is_none().then(|| line.clone()) };
        service.state.calls.insert(id, pending);
        match link {
            Some(link) => self.push(link, |out| out.extend_from_slice(line.as_bytes())),
            None if service.restart.is_none() => self.start_service(name),
            None => {}
        }
        Ok(())
    }

    fn check_room(&self, name: &str) -> Result<()> {
        let Some(service) = self.services.all.get(name) else { return Ok(()) };
        let pause = service.restart.as_ref().map(|(at, _)| at.saturating_duration_since(Instant::now()));
        if let Some((pause, error)) = pause.filter(|&pause| pause > MAX_WAIT).zip(service.error.as_ref()) {
            return Err(RpcError::spawn_failed(format!("{error}. It starts again in {} s", pause.as_secs() + 1)));
        }
        if service.state.calls.len() >= MAX_CALLS {
            return Err(RpcError::limit(format!("the service {name} has {MAX_CALLS} calls to answer already")));
        }
        let unread = match service.open_link().and_then(|link| self.connections.get(&link)) {
            Some(connection) => connection.state.outbox.unsent().len(),
            None => service.state.calls.values().filter_map(|pending| pending.line.as_ref()).map(String::len).sum(),
        };
        if unread > MAX_UNREAD_BYTES {
            return Err(RpcError::limit(format!("the service {name} is {} MiB behind", MAX_UNREAD_BYTES >> 20)));
        }
        Ok(())
    }

    /// Sends the calls that waited for the service to start.
    pub(super) fn send_calls(&mut self, name: &str) {
        let service = self.service(name);
        let Some(link) = service.open_link() else { return };
        let lines: String = service.state.calls.values_mut().filter_map(|pending| pending.line.take()).collect();
        self.push(link, |out| out.extend_from_slice(lines.as_bytes()));
    }

    /// Passes the line on if it is a service's answer, and says whether it was.
    pub fn take_answer(&mut self, connection: ConnectionId, line: &[u8]) -> bool {
        let Some(link) = self.connections.get(&connection).and_then(|found| found.state.service.as_ref()) else {
            return false;
        };
        let name = link.name.clone();
        let (id, result, error) = match serde_json::from_slice(line) {
            _ if line.trim_ascii().first().is_none_or(|&first| first == b'[') => return false,
            Ok(Line { method: Some(_), .. }) => return false,
            Ok(Line { id: Some(id), result, error, .. }) => (id, result, error),
            Err(error) if error.is_data() && matches!(wire::parse(line), wire::Incoming::Single(Ok(_))) => {
                return false;
            }
            // Nobody can tell which call this was for, and that call would wait for ever.
            _ => return self.break_off(connection, "sent a line that is neither a request nor an answer"),
        };
        if let Some(Pending { call, .. }) = self.service(&name).state.calls.remove(&id) {
            self.reply(&call, error.map_or(Ok(result), Err));
        }
        true
    }

    /// Call when a connection has sent a line that is too long.
    pub fn break_off_oversized(&mut self, connection: ConnectionId) {
        self.break_off(connection, &format!("sent a line of more than {} MiB", MAX_ANSWER_BYTES >> 20));
    }

    /// Ends the service that has this connection. Says whether there was one.
    fn break_off(&mut self, connection: ConnectionId, fault: &str) -> bool {
        let mut all = self.services.all.iter_mut();
        let Some((name, service)) = all.find(|(_, service)| service.state.link == Some(connection)) else {
            return false;
        };
        let name = name.clone();
        // A process that dies may leave half a line, and its death is the better explanation.
        if self.connections.get(&connection).is_some_and(|found| !found.state.finished) {
            service.fault.get_or_insert_with(|| format!("it {fault}"));
        }
        self.end_process(&name);
        true
    }

    /// Fails the calls that were sent to a service, and with `unsent` those that wait for it too.
    pub(super) fn fail_calls(&mut self, name: &str, unsent: bool, error: &RpcError) {
        let failed = self.service(name).state.calls.extract_if(.., |_, pending| unsent || pending.line.is_none());
        for (_, Pending { call, .. }) in failed.collect::<Vec<_>>() {
            self.reply::<()>(&call, Err(error.clone()));
        }
    }

    pub fn cancel_forwarded_calls(&mut self) {
        for name in self.services.all.keys().cloned().collect::<Vec<_>>() {
            self.fail_calls(&name, true, &RpcError::cancelled("the server is stopping"));
        }
    }

    /// A notification is not cancelled, since its caller never meant to stay.
    pub(super) fn cancel_calls_of(&mut self, connection: ConnectionId) {
        let mut cancelled = Vec::new();
        for service in self.services.all.values_mut() {
            let link = service.state.link;
            let gone = |_: &u64, it: &mut Pending| it.call.connection == connection && !it.call.is_notification();
            let sent = service.state.calls.extract_if(.., gone).filter(|(_, pending)| pending.line.is_none());
            cancelled.extend(sent.filter_map(|(id, _)| Some((link?, id))));
        }
        for (link, id) in cancelled {
            self.push(link, |out| wire::write_notification(out, CANCEL_METHOD, &Cancel { id }));
        }
    }
}
