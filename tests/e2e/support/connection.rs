//! A raw connection to the socket or to a command, which shares no code with tau's own client.

use std::io::{BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Child, Command};

use super::{PATIENCE, Value, json};

pub struct Connection {
    reader: BufReader<UnixStream>,
}

impl Connection {
    #[track_caller]
    pub fn open(socket: &Path) -> Self {
        Self::over(UnixStream::connect(socket).unwrap())
    }

    /// Starts a command, and connects to its standard input and output. Unlike a pipe, this gives up on silence.
    pub fn to_command(mut command: Command) -> (Self, Child) {
        let (ours, theirs) = UnixStream::pair().unwrap();
        command.stdin(OwnedFd::from(theirs.try_clone().unwrap())).stdout(OwnedFd::from(theirs));
        (Self::over(ours), command.spawn().unwrap())
    }

    fn over(stream: UnixStream) -> Self {
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_write_timeout(Some(PATIENCE)).unwrap();
        Self { reader: BufReader::new(stream) }
    }

    #[track_caller]
    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.reader.get_mut().write_all(bytes.as_ref()).unwrap();
    }

    pub fn finish_writing(&mut self) {
        self.reader.get_ref().shutdown(Shutdown::Write).unwrap();
    }

    /// The next line, or an empty one once the server has closed the connection.
    #[track_caller]
    pub fn line(&mut self) -> String {
        let mut line = String::new();
        self.reader.read_line(&mut line).unwrap();
        line
    }

    #[track_caller]
    pub fn receive(&mut self) -> Value {
        serde_json::from_str(&self.line()).expect("the connection was closed")
    }

    /// Sends a line and returns the next message.
    #[track_caller]
    pub fn exchange(&mut self, line: impl AsRef<[u8]>) -> Value {
        self.write([line.as_ref(), b"\n"].concat());
        self.receive()
    }

    /// Sends a JSON-RPC request, without waiting for its answer.
    #[track_caller]
    pub fn request(&mut self, id: u64, method: &str, params: Value) {
        self.write(format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})));
    }

    /// Sends a request that waits, and returns once the server has begun it.
    #[track_caller]
    pub fn begin(&mut self, id: u64, method: &str, params: Value) {
        self.request(id, method, params);
        assert_eq!(self.call("system.ping", json!({})), "PONG");
    }

    /// The result of a call that must succeed.
    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.request(0, method, params);
        let mut reply = self.receive();
        assert!(reply["id"] == 0 && reply.get("result").is_some(), "{method} gave {reply}");
        reply["result"].take()
    }

    /// The error of a call that must fail.
    #[track_caller]
    pub fn error(&mut self, method: &str, params: Value) -> Value {
        self.request(0, method, params);
        let mut reply = self.receive();
        assert!(reply["error"].is_object(), "{method} gave {reply}");
        reply["error"].take()
    }

    /// The next event of this type, skipping others.
    #[track_caller]
    pub fn event(&mut self, kind: &str) -> Value {
        loop {
            let event = self.receive()["params"].take();
            if event["type"] == kind {
                return event;
            }
        }
    }
}
