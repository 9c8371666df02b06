//! Lines to requests, and replies to lines, in both dialects. No I/O.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use crate::{Event, Method, RpcError, SurfaceId};

/// The longest request line, without its newline. It bounds what one connection can make the server hold.
pub const MAX_REQUEST_BYTES: usize = 1 << 20;

/// The method name under which events are pushed.
pub const EVENT_METHOD: &str = "event";
/// The method name under which a surface's output is pushed.
pub const OUTPUT_METHOD: &str = "output";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dialect {
    JsonRpc,
    /// No `jsonrpc` member: errors are strings, and every request is answered.
    TauMux,
}

/// All that is needed to answer a request, now or later.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReplyTo {
    pub dialect: Dialect,
    /// The request's id as JSON text.
    pub id: String,
}

#[derive(Debug)]
pub struct Request<'a> {
    pub method: Cow<'a, str>,
    pub params: Option<&'a RawValue>,
    /// `None` for a notification, which gets no answer, not even an error.
    pub reply_to: Option<ReplyTo>,
    /// The surface that the caller says it runs in.
    pub caller: Option<SurfaceId>,
}

/// Something that is not a request, and the answer that it gets.
#[derive(Debug)]
pub struct Rejected {
    pub reply_to: ReplyTo,
    pub error: RpcError,
}

#[derive(Debug)]
pub enum Incoming<'a> {
    Blank,
    Single(Result<Request<'a>, Rejected>),
    /// Never empty. Gather the replies and pass them to [`write_batch`].
    Batch(Vec<Result<Request<'a>, Rejected>>),
}

impl Request<'_> {
    pub fn parse_params<P: DeserializeOwned>(&self) -> Result<P, RpcError> {
        crate::params::parse(self.params.map_or("{}", RawValue::get))
    }
}

impl ReplyTo {
    /// For a request whose id is missing or unreadable.
    fn anonymous(dialect: Dialect) -> Self {
        Self { dialect, id: if dialect == Dialect::JsonRpc { "null" } else { "0" }.to_owned() }
    }
}

impl Rejected {
    /// The answer to a line over [`MAX_REQUEST_BYTES`] that begins with `start`.
    pub fn oversized(start: &[u8]) -> Self {
        Self::unreadable(start, RpcError::limit("the request is over the limit of 1 MiB a line"))
    }

    fn unreadable(line: &[u8], error: RpcError) -> Self {
        const MARK: &[u8] = b"\"jsonrpc\"";
        let marked = line.starts_with(b"[") || line.windows(MARK.len()).any(|window| window == MARK);
        Self { reply_to: ReplyTo::anonymous(if marked { Dialect::JsonRpc } else { Dialect::TauMux }), error }
    }
}

/// Members stay raw so that a request with one of the wrong type is still answered under its id.
#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(borrow)]
    jsonrpc: Option<&'a RawValue>,
    #[serde(borrow, default, deserialize_with = "even_null")]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    method: Option<&'a RawValue>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(borrow)]
    caller: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// Tells a member that is null from one that is missing.
pub(crate) fn even_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<&'de RawValue>, D::Error> {
    <&RawValue>::deserialize(deserializer).map(Some)
}

fn text(raw: &RawValue) -> Option<Cow<'_, str>> {
    serde_json::from_str(raw.get()).ok().map(|Text(text)| text)
}

/// Reads one line, with or without its newline.
pub fn parse(line: &[u8]) -> Incoming<'_> {
    let line = line.trim_ascii();
    let reject = |error| Incoming::Single(Err(Rejected::unreadable(line, error)));
    match line.first() {
        None => Incoming::Blank,
        Some(_) if line.len() > MAX_REQUEST_BYTES => Incoming::Single(Err(Rejected::oversized(line))),
        Some(b'[') => match serde_json::from_slice::<Vec<&RawValue>>(line) {
            Ok(members) if members.is_empty() => reject(RpcError::invalid_request("the batch is empty")),
            Ok(members) => Incoming::Batch(members.into_iter().map(parse_batch_member).collect()),
            Err(error) => reject(not_json(&error)),
        },
        Some(_) => Incoming::Single(match parse_envelope(line) {
            Ok(envelope) => envelope.into_request(Dialect::TauMux),
            Err(error) => Err(Rejected::unreadable(line, error)),
        }),
    }
}

fn parse_batch_member(member: &RawValue) -> Result<Request<'_>, Rejected> {
    parse_envelope(member.get().as_bytes())
        .map_err(|error| Rejected { reply_to: ReplyTo::anonymous(Dialect::JsonRpc), error })?
        .into_request(Dialect::JsonRpc)
}

fn parse_envelope(json: &[u8]) -> Result<Envelope<'_>, RpcError> {
    if !json.starts_with(b"{") {
        serde_json::from_slice::<&RawValue>(json).map_err(|error| not_json(&error))?;
        return Err(RpcError::invalid_request("a request must be a JSON object"));
    }
    serde_json::from_slice(json)
        .map_err(|error| if error.is_data() { RpcError::invalid_request(error.to_string()) } else { not_json(&error) })
}

fn not_json(error: &serde_json::Error) -> RpcError {
    RpcError::parse(format!("the request is not valid JSON: {error}"))
}

impl<'a> Envelope<'a> {
    fn into_request(self, unmarked: Dialect) -> Result<Request<'a>, Rejected> {
        let dialect = if self.jsonrpc.is_some() { Dialect::JsonRpc } else { unmarked };
        let reply_to = match (dialect, self.id.map(RawValue::get)) {
            (Dialect::JsonRpc, None) => None,
            (_, None | Some("null")) => Some(ReplyTo::anonymous(dialect)),
            (Dialect::JsonRpc, Some(id)) if id.starts_with(['{', '[', 't', 'f']) => {
                let error = RpcError::invalid_request("id must be a string, a number or null");
                return Err(Rejected { reply_to: ReplyTo::anonymous(dialect), error });
            }
            (_, Some(id)) => Some(ReplyTo { dialect, id: id.to_owned() }),
        };
        match self.method_and_caller() {
            Ok((method, caller)) => Ok(Request { method, params: self.params, reply_to, caller }),
            Err(cause) => Err(Rejected {
                reply_to: reply_to.unwrap_or_else(|| ReplyTo::anonymous(dialect)),
                error: RpcError::invalid_request(cause),
            }),
        }
    }

    fn method_and_caller(&self) -> Result<(Cow<'a, str>, Option<SurfaceId>), &'static str> {
        if self.jsonrpc.is_some_and(|version| text(version).as_deref() != Some("2.0")) {
            return Err("jsonrpc must be \"2.0\"");
        }
        let method = self.method.and_then(text).ok_or("the request needs a method, as a string")?;
        let caller = self.caller.map(|raw| serde_json::from_str(raw.get())).transpose();
        Ok((method, caller.map_err(|_| "caller must be a surface id, such as surface:1")?))
    }
}

/// Appends the line that answers a request.
pub fn write_reply<T: Serialize>(out: &mut Vec<u8>, to: &ReplyTo, reply: &Result<T, RpcError>) {
    match reply {
        Ok(result) => write_result(out, to, result),
        Err(error) => write_error(out, to, error),
    }
}

/// Appends the line for a success.
pub fn write_result<T: Serialize + ?Sized>(out: &mut Vec<u8>, to: &ReplyTo, result: &T) {
    let start = open_reply(out, to, "result");
    match serde_json::to_writer(&mut *out, result) {
        Ok(()) => close_reply(out, to, start),
        Err(error) => {
            out.truncate(start);
            write_error(out, to, &RpcError::internal(format!("the result cannot be written as JSON: {error}")));
        }
    }
}

/// Appends the line for a failure.
pub fn write_error(out: &mut Vec<u8>, to: &ReplyTo, error: &RpcError) {
    let start = open_reply(out, to, "error");
    match to.dialect {
        Dialect::JsonRpc => serde_json::to_writer(&mut *out, error),
        // τ-mux's clients take an empty error for a success.
        Dialect::TauMux if error.message.is_empty() => serde_json::to_writer(&mut *out, "failed"),
        Dialect::TauMux => serde_json::to_writer(&mut *out, &error.message),
    }
    .expect("numbers and strings are always JSON");
    close_reply(out, to, start);
}

fn open_reply(out: &mut Vec<u8>, to: &ReplyTo, member: &str) -> usize {
    let start = out.len();
    let opening = if to.dialect == Dialect::JsonRpc { r#"{"jsonrpc":"2.0","id":"# } else { r#"{"id":"# };
    for part in [opening, &to.id, ",\"", member, "\":"] {
        out.extend_from_slice(part.as_bytes());
    }
    start
}

fn close_reply(out: &mut Vec<u8>, to: &ReplyTo, start: usize) {
    out.extend_from_slice(b"}\n");
    // τ-mux's clients decode each read by itself, which corrupts a character that spans two.
    if to.dialect == Dialect::TauMux && !out[start..].is_ascii() {
        let line = out.split_off(start);
        for unit in String::from_utf8_lossy(&line).encode_utf16() {
            if unit < 0x80 {
                out.push(unit as u8);
            } else {
                out.extend_from_slice(b"\\u");
                out.extend([12, 8, 4, 0].map(|shift| b"0123456789abcdef"[usize::from(unit >> shift & 0xf)]));
            }
        }
    }
}

/// Appends the answer to a batch, given its members' reply lines. A batch of notifications gets none.
pub fn write_batch(out: &mut Vec<u8>, reply_lines: &[u8]) {
    if let Some(replies) = reply_lines.strip_suffix(b"\n") {
        out.push(b'[');
        out.extend(replies.iter().map(|&byte| if byte == b'\n' { b',' } else { byte }));
        out.extend_from_slice(b"]\n");
    }
}

/// A request or a notification.
#[derive(Serialize)]
pub struct Outgoing<'a, P: ?Sized> {
    pub jsonrpc: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<u64>,
    pub method: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caller: Option<SurfaceId>,
    pub params: &'a P,
}

impl<P: Serialize + ?Sized> Outgoing<'_, P> {
    pub fn write(&self, out: &mut Vec<u8>) {
        serde_json::to_writer(&mut *out, self).expect("params and events have only strings as keys");
        out.push(b'\n');
    }
}

/// Appends a JSON-RPC request, for clients that do their own I/O. Without an id it is a notification.
pub fn write_request<M: Method>(out: &mut Vec<u8>, id: Option<u64>, params: &M) {
    Outgoing { jsonrpc: "2.0", id, method: M::NAME, caller: None, params }.write(out);
}

/// Appends a notification from the server.
pub fn write_notification<P: Serialize + ?Sized>(out: &mut Vec<u8>, method: &str, params: &P) {
    Outgoing { jsonrpc: "2.0", id: None, method, caller: None, params }.write(out);
}

/// Appends an event for a subscriber.
pub fn write_event(out: &mut Vec<u8>, event: &Event) {
    write_notification(out, EVENT_METHOD, event);
}

/// A line from the server in the JSON-RPC dialect: a reply, or a notification with `method` and `params`.
#[derive(Debug, Deserialize)]
pub struct Message<'a> {
    pub id: Option<u64>,
    #[serde(borrow, default, deserialize_with = "even_null")]
    pub result: Option<&'a RawValue>,
    pub error: Option<RpcError>,
    pub method: Option<&'a str>,
    #[serde(borrow)]
    pub params: Option<&'a RawValue>,
}
