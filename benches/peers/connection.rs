//! Lines of JSON, to tau's socket or to an `ht` that serves an agent.

use std::io::{BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Child;
use std::time::Duration;

use serde_json::{Value, json};

use crate::figures::timed;
use crate::session::Session;

pub struct Connection(BufReader<UnixStream>);

pub fn request(method: &str, params: Value) -> String {
    format!("{}\n", json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
}

impl Connection {
    pub fn open(session: &Session) -> Self {
        Self(BufReader::new(UnixStream::connect(session.path("socket")).unwrap()))
    }

    /// As an agent in the first pane would start it. It ends when the connection is dropped.
    pub fn to_command(session: &Session, line: &str) -> (Self, Child) {
        let (ours, theirs) = UnixStream::pair().unwrap();
        let [input, output] = [(); 2].map(|()| OwnedFd::from(theirs.try_clone().unwrap()));
        let child = session.command(line).env("HT_SURFACE", "surface:1").stdin(input).stdout(output).spawn();
        (Self(BufReader::new(ours)), child.unwrap())
    }

    pub fn send(&mut self, message: &Value) {
        self.0.get_mut().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    pub fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.0.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    /// Sends the requests together, and returns the last reply.
    pub fn exchange(&mut self, requests: &str, count: usize) -> String {
        self.0.get_mut().write_all(requests.as_bytes()).unwrap();
        let mut line = String::new();
        for _ in 0..count {
            line.clear();
            self.0.read_line(&mut line).unwrap();
            assert!(line.contains("\"result\"") && !line.contains("\"isError\":true"), "{requests}{line}");
        }
        line
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        serde_json::from_str::<Value>(&self.exchange(&request(method, params), 1)).unwrap()["result"].take()
    }

    pub fn time(&mut self, method: &str, params: Value) -> Duration {
        let request = request(method, params);
        timed(|| drop(self.exchange(&request, 1)))
    }

    pub fn spawn(&mut self, script: &str) -> Value {
        let size = json!({"cols": 200, "rows": 50});
        let params = json!({"argv": ["sh", "-c", script], "placement": "background", "size": size, "keep": true});
        self.call("surface.spawn", params)["id"].take()
    }
}
