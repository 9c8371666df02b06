//! A scripted model on loopback. Each API is a module that reads a [`Turn`] and writes a [`Reply`] as events.

mod chat_completions;
mod messages;
mod responses;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::{Value, json, text};

/// What one request asks, in terms that all APIs share.
#[derive(Clone, Debug)]
pub struct Turn {
    /// The text of every user message, oldest first, less the context that the agent itself puts in such messages.
    pub prompts: Vec<String>,
    /// The results of the tool calls since the last prompt.
    pub tool_results: Vec<String>,
    /// The request as it came.
    pub body: Value,
}

impl Turn {
    pub fn prompt(&self) -> &str {
        self.prompts.last().map_or("", String::as_str)
    }

    /// Whether the agent asks this for itself, as for a title, and not to answer the user.
    pub fn is_aside(&self) -> bool {
        self.body["tools"].as_array().is_none_or(Vec::is_empty) || self.body["text"]["format"].is_object()
    }

    fn new(body: &Value) -> Self {
        Self { prompts: Vec::new(), tool_results: Vec::new(), body: body.clone() }
    }

    fn add_prompt(&mut self, prompt: String) {
        self.prompts.push(prompt);
        self.tool_results.clear();
    }

    fn call_id(&self) -> String {
        format!("call_{}_{}", self.prompts.len(), self.tool_results.len())
    }
}

pub enum Reply {
    Text(String),
    /// A tool's name and arguments.
    Call(&'static str, Value),
    /// A command line, for whatever the agent calls its shell tool.
    Shell(String),
    /// An HTTP status and its message. The agents do not retry 400.
    Error(u16, &'static str),
}

/// What an API has to encode.
enum Answer {
    Text(String),
    Call(&'static str, Value),
}

struct Api {
    read: fn(&Value) -> Turn,
    write: fn(&Turn, Answer) -> String,
    /// The shell tool's name, and that of its argument.
    shell: (&'static str, &'static str),
}

/// The text of a string or of a list of parts.
fn content(value: &Value) -> String {
    match value {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        plain => text(plain),
    }
}

/// Server-sent events, each named for its `type`.
fn named_events(events: &[Value]) -> String {
    events.iter().map(|event| format!("event: {}\ndata: {event}\n\n", text(&event["type"]))).collect()
}

struct Shared {
    script: Box<dyn Fn(&Turn) -> Reply + Send + Sync>,
    turns: Mutex<Vec<Turn>>,
    stopped: AtomicBool,
}

pub struct Model {
    address: SocketAddr,
    shared: Arc<Shared>,
}

impl Model {
    /// The script sees only the request, so an agent's side requests cannot put it out of step.
    pub fn start(script: impl Fn(&Turn) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let shared = Arc::new(Shared { script: Box::new(script), turns: Mutex::default(), stopped: false.into() });
        let model = Self { address: listener.local_addr().unwrap(), shared: Arc::clone(&shared) };
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !shared.stopped.load(Ordering::SeqCst)) {
                let shared = Arc::clone(&shared);
                std::thread::spawn(move || serve(&stream, &shared));
            }
        });
        model
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// Every request so far.
    pub fn turns(&self) -> Vec<Turn> {
        self.shared.turns.lock().unwrap().clone()
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.shared.stopped.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(mut stream: &TcpStream, shared: &Shared) -> io::Result<()> {
    let (path, body) = read_request(stream)?;
    let api = match path.as_str() {
        "/v1/chat/completions" => chat_completions::API,
        "/v1/messages" => messages::API,
        "/v1/responses" => responses::API,
        _ => return stream.write_all(b"HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n"),
    };
    let turn = (api.read)(&serde_json::from_slice(&body)?);
    shared.turns.lock().unwrap().push(turn.clone());
    let answer = match (shared.script)(&turn) {
        Reply::Text(text) => Answer::Text(text),
        Reply::Call(name, arguments) => Answer::Call(name, arguments),
        Reply::Shell(line) => Answer::Call(api.shell.0, json!({api.shell.1: line})),
        Reply::Error(status, message) => {
            let error = json!({"type": "error", "error": {"type": "invalid_request_error", "message": message}});
            let head = "Content-Type: application/json\r\nConnection: close";
            return write!(stream, "HTTP/1.1 {status} Error\r\n{head}\r\n\r\n{error}");
        }
    };
    let events = (api.write)(&turn, answer);
    write!(stream, "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n{events}")
}

/// The path, without its query, and the body.
pub(super) fn read_request(stream: &TcpStream) -> io::Result<(String, Vec<u8>)> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let path = head.first().and_then(|line| line.split([' ', '?']).nth(1)).unwrap_or_default();
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    Ok((path.to_owned(), body))
}
