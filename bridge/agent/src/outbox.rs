//! Calls whose results nobody needs. One thread sends them in order, so a clear never overtakes its set.

use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::Duration;

use serde_json::Value;
use tau_protocol::{Client, ClientError, ErrorCode};

/// Past this the server is stuck, and updates are dropped so that the agent goes on.
const MAX_QUEUED: usize = 1024;

enum Item {
    Call(&'static str, Value),
    Flush(mpsc::Sender<()>),
}

pub struct Outbox(SyncSender<Item>);

impl Outbox {
    pub fn start(
        connect: impl Fn() -> Result<Client, ClientError> + Send + 'static,
        report: impl Fn(String) + Send + 'static,
    ) -> Self {
        let (sender, items) = mpsc::sync_channel(MAX_QUEUED);
        thread::spawn(move || {
            let mut client = None;
            for item in items {
                match item {
                    Item::Flush(done) => drop(done),
                    Item::Call(method, params) => {
                        let mut send = || {
                            let mut open = client.take().map_or_else(&connect, Ok)?;
                            open.call_raw(method, &params).map(|_| client = Some(open))
                        };
                        // A kept connection may be to a server that has since been replaced.
                        let sent = send().or_else(|error| match error.code() {
                            Some(ErrorCode::Interrupted) => send(),
                            _ => Err(error),
                        });
                        if let Err(error) = sent {
                            report(format!("{method}: {error}"));
                        }
                    }
                }
            }
        });
        Self(sender)
    }

    pub fn post(&self, method: &'static str, params: Value) {
        let _ = self.0.try_send(Item::Call(method, params));
    }

    pub fn flush(&self, patience: Duration) {
        let (done, flushed) = mpsc::channel();
        let _ = self.0.try_send(Item::Flush(done));
        let _ = flushed.recv_timeout(patience);
    }
}
