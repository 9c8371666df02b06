//! A scripted model on loopback. Each API is a module that reads a [`Turn`] and writes a [`Reply`] as events.

mod chat_completions;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::Value;

/// What one request asks, in terms that all APIs share.
#[derive(Clone, Debug)]
pub struct Turn {
    /// The text of every user message, oldest first.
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
}

pub enum Reply {
    Text(String),
    /// A tool's name and arguments.
    Call(&'static str, Value),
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
    let (read_turn, write_reply) = match path.as_str() {
        "/v1/chat/completions" => (chat_completions::turn, chat_completions::events),
        _ => return stream.write_all(b"HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n"),
    };
    let turn = read_turn(serde_json::from_slice(&body)?);
    shared.turns.lock().unwrap().push(turn.clone());
    let events = write_reply(&turn, (shared.script)(&turn));
    write!(stream, "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n{events}")
}

/// The path, without its query, and the body.
fn read_request(stream: &TcpStream) -> io::Result<(String, Vec<u8>)> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let path = head.first().and_then(|line| line.split([' ', '?']).nth(1)).unwrap_or_default();
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    Ok((path.to_owned(), body))
}
