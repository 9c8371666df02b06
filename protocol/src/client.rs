//! A blocking client: one call at a time, and going on after the server is replaced where that is safe.

use std::fmt;
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::net::Shutdown;
use std::ops::Range;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use interprocess::local_socket::GenericFilePath;
use interprocess::local_socket::prelude::*;
use interprocess::os::unix::uds_local_socket::Stream;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::methods::events::Subscribe;
use crate::methods::output::Output;
use crate::wire::{EVENT_METHOD, MAX_REQUEST_BYTES, Message, OUTPUT_METHOD, Outgoing, Rejected};
use crate::{Cancel, ErrorCode, Event, Method, RpcError, SurfaceId, paths};

/// A call that loses this many servers in quick succession may be what kills them.
const MAX_QUICK_LOSSES: u32 = 8;
/// A connection that lasted this long was not lost to the call.
const STABLE_AFTER: Duration = Duration::from_millis(100);

#[derive(Debug)]
pub enum ClientError {
    /// Nothing listens at this path.
    NoServer(PathBuf),
    /// Another user listens at this path.
    ForeignOwner(PathBuf),
    Connect(PathBuf, io::Error),
    /// The server's answer does not have the expected shape.
    Unreadable(serde_json::Error),
    /// The call failed. A lost connection is [`ErrorCode::Interrupted`].
    Rpc(RpcError),
}

impl ClientError {
    pub fn code(&self) -> Option<ErrorCode> {
        if let Self::Rpc(error) = self { Some(error.code) } else { None }
    }
}

impl fmt::Display for ClientError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoServer(path) => {
                write!(formatter, "tau is not running at {}; start it with `tau start`", path.display())
            }
            Self::ForeignOwner(path) => write!(formatter, "the socket {} belongs to another user", path.display()),
            Self::Connect(path, error) => write!(formatter, "cannot connect to {}: {error}", path.display()),
            Self::Unreadable(error) => write!(formatter, "cannot read the server's answer: {error}"),
            Self::Rpc(error) => error.fmt(formatter),
        }
    }
}

impl std::error::Error for ClientError {}

/// Connects to the socket at `path` and checks that our own user listens there.
pub fn connect_stream(path: &Path) -> Result<UnixStream, ClientError> {
    let failed = |error: io::Error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::ConnectionRefused => ClientError::NoServer(path.to_owned()),
        _ => ClientError::Connect(path.to_owned(), error),
    };
    let stream = path.to_fs_name::<GenericFilePath>().and_then(Stream::connect).map_err(failed)?;
    if stream.peer_creds().map_err(failed)?.euid() != Some(rustix::process::geteuid().as_raw()) {
        return Err(ClientError::ForeignOwner(path.to_owned()));
    }
    Ok(OwnedFd::from(stream).into())
}

pub struct Client {
    path: PathBuf,
    /// `None` from a loss until the next call.
    stream: Option<BufReader<UnixStream>>,
    caller: Option<SurfaceId>,
    last_id: u64,
    line: Vec<u8>,
    cancel: Option<Cancel>,
}

impl Client {
    pub fn connect(path: impl Into<PathBuf>) -> Result<Self, ClientError> {
        let path = path.into();
        let stream = Some(BufReader::new(connect_stream(&path)?));
        Ok(Self { caller: paths::own_surface(&path), path, stream, last_id: 0, line: Vec::new(), cancel: None })
    }

    /// Names the pane that calls, for a process whose environment does not.
    pub fn calling_as(self, caller: Option<SurfaceId>) -> Self {
        Self { caller, ..self }
    }

    /// Cancelling closes the connection, which withdraws a question or a wait. That call and all later ones give
    /// [`ErrorCode::Cancelled`].
    pub fn cancelled_by(self, cancel: &Cancel) -> Self {
        Self { cancel: Some(cancel.clone()), ..self }
    }

    fn check_cancel(&self) -> Result<(), ClientError> {
        match self.cancel.as_ref().is_some_and(Cancel::is_cancelled) {
            true => Err(ClientError::Rpc(RpcError::cancelled("the call was cancelled"))),
            false => Ok(()),
        }
    }

    /// Calls a method and waits for its result. Only a [`Method::READ_ONLY`] call is ever sent twice.
    pub fn call<M: Method>(&mut self, params: &M) -> Result<M::Output, ClientError> {
        self.call_as(params)
    }

    /// Like [`Self::call`], reading the result as any type. `Box<RawValue>` keeps members that this release lacks.
    pub fn call_as<M: Method, T: DeserializeOwned>(&mut self, params: &M) -> Result<T, ClientError> {
        let started = Instant::now();
        let params = |repeating: bool| {
            let resumed = if repeating { params.resumed(started.elapsed()) } else { None };
            to_json(resumed.as_ref().unwrap_or(params))
        };
        let result = self.exchange(M::NAME, M::READ_ONLY, &params)?;
        serde_json::from_slice(&self.line[result]).map_err(ClientError::Unreadable)
    }

    /// Calls a method by name, and never repeats it.
    pub fn call_raw(&mut self, method: &str, params: &impl Serialize) -> Result<Box<RawValue>, ClientError> {
        let result = self.exchange(method, false, &|_| to_json(params))?;
        serde_json::from_slice(&self.line[result]).map_err(ClientError::Unreadable)
    }

    /// Turns this connection into a stream of events.
    pub fn subscribe(mut self, filter: Subscribe) -> Result<Events, ClientError> {
        self.call(&filter)?;
        Ok(Events { client: self, filter })
    }

    /// The next piece of what `surface.subscribe_output` asked for. A subscription does not outlive a crash.
    pub fn next_output(&mut self) -> Result<Output, ClientError> {
        while let Some(message) = self.read_message()? {
            if let (Some(OUTPUT_METHOD), Some(output)) = (message.method, message.params) {
                return serde_json::from_str(output.get()).map_err(ClientError::Unreadable);
            }
        }
        Err(ClientError::Rpc(RpcError::interrupted("the server went away")))
    }

    /// Returns the result's place in `line`, since it may be a whole history.
    fn exchange(
        &mut self,
        method: &str,
        repeatable: bool,
        params: &dyn Fn(bool) -> Box<RawValue>,
    ) -> Result<Range<usize>, ClientError> {
        let mut losses = 0;
        while losses < MAX_QUICK_LOSSES {
            let sent = Instant::now();
            if let Some(result) = self.attempt(method, &params(losses > 0))? {
                return Ok(result);
            }
            self.stream = None;
            self.check_cancel()?;
            if !repeatable {
                let message = format!("the server went away during {method}, which may or may not have happened");
                return Err(ClientError::Rpc(RpcError::interrupted(message)));
            }
            losses = if sent.elapsed() < STABLE_AFTER { losses + 1 } else { 1 };
        }
        Err(ClientError::Rpc(RpcError::interrupted(format!("the server keeps closing the connection during {method}"))))
    }

    /// `None` if the connection was lost.
    fn attempt(&mut self, method: &str, params: &RawValue) -> Result<Option<Range<usize>>, ClientError> {
        self.check_cancel()?;
        self.last_id += 1;
        self.line.clear();
        Outgoing { jsonrpc: "2.0", id: Some(self.last_id), method, caller: self.caller, params }.write(&mut self.line);
        if self.line.len() > MAX_REQUEST_BYTES {
            return Err(ClientError::Rpc(Rejected::oversized(&[]).error));
        }
        let stream = match &mut self.stream {
            Some(stream) => stream,
            lost => lost.insert(BufReader::new(connect_stream(&self.path)?)),
        };
        let _waker = match &self.cancel {
            Some(cancel) => {
                let twin =
                    stream.get_ref().try_clone().map_err(|error| ClientError::Connect(self.path.clone(), error))?;
                Some(cancel.on_cancel(move || drop(twin.shutdown(Shutdown::Both))))
            }
            None => None,
        };
        if stream.get_mut().write_all(&self.line).is_err() {
            return Ok(None);
        }
        while let Some(message) = self.read_message()? {
            if let Some(error) = message.error {
                return Err(ClientError::Rpc(error));
            }
            if let Some(result) = message.result {
                let (address, length) = (result.get().as_ptr().addr(), result.get().len());
                let start = address - self.line.as_ptr().addr();
                return Ok(Some(start..start + length));
            }
        }
        Ok(None)
    }

    /// `None` if the connection was lost, even in the middle of a line.
    fn read_message(&mut self) -> Result<Option<Message<'_>>, ClientError> {
        self.line.clear();
        let read = self.stream.as_mut().is_some_and(|stream| stream.read_until(b'\n', &mut self.line).is_ok());
        if !read || !self.line.ends_with(b"\n") {
            return Ok(None);
        }
        serde_json::from_slice(&self.line).map(Some).map_err(ClientError::Unreadable)
    }
}

fn to_json<T: Serialize>(value: &T) -> Box<RawValue> {
    serde_json::value::to_raw_value(value).expect("params and events have only strings as keys")
}

/// A subscription. It ends when the server stops; if the server is replaced, it yields [`Event::Dropped`] and goes on.
pub struct Events {
    client: Client,
    filter: Subscribe,
}

impl Events {
    /// The next event as the server wrote it, including kinds that this release does not know.
    pub fn next_raw(&mut self) -> Result<Option<Box<RawValue>>, ClientError> {
        while let Some(message) = self.client.read_message()? {
            if let (Some(EVENT_METHOD), Some(event)) = (message.method, message.params) {
                return Ok(Some(event.to_owned()));
            }
        }
        self.client.stream = None;
        match self.client.call(&self.filter) {
            Ok(_) => Ok(Some(to_json(&Event::Dropped { reason: "the connection to the server was renewed".into() }))),
            Err(ClientError::NoServer(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

impl Iterator for Events {
    type Item = Result<Event, ClientError>;

    fn next(&mut self) -> Option<Self::Item> {
        let event = self.next_raw().transpose()?;
        Some(event.and_then(|event| serde_json::from_str(event.get()).map_err(ClientError::Unreadable)))
    }
}
