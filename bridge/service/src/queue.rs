//! The thread that hears things in order. It is not the one that reads, so its work may call the server.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::{io, process, thread};

use tau_protocol::SurfaceId;
use tau_protocol::methods::output::Output;

use crate::Listener;

/// With this much output waiting to be heard, more is left out.
const MAX_QUEUED_BYTES: usize = 8 << 20;

pub struct Queue {
    work: Sender<Box<dyn FnOnce() + Send>>,
    queued_bytes: Arc<AtomicUsize>,
    /// The bytes left out of a surface's output since its last piece.
    missed: HashMap<SurfaceId, u64>,
}

impl Queue {
    pub fn start() -> io::Result<Self> {
        let (work, jobs) = mpsc::channel::<Box<dyn FnOnce() + Send>>();
        thread::Builder::new().spawn(move || {
            // A service that has lost an event is better started afresh.
            catch_unwind(AssertUnwindSafe(|| jobs.iter().for_each(|job| job()))).unwrap_or_else(|_| process::exit(101));
        })?;
        Ok(Self { work, queued_bytes: Arc::default(), missed: HashMap::new() })
    }

    pub fn push(&self, job: impl FnOnce() + Send + 'static) {
        let _ = self.work.send(Box::new(job));
    }

    pub fn push_output(&mut self, mut output: Output, hear: Listener<Output>) {
        output.missed += self.missed.remove(&output.surface_id).unwrap_or_default();
        let length = output.text.len() + output.base64.trim_end_matches('=').len() * 3 / 4;
        if !output.ended && self.queued_bytes.load(Ordering::Relaxed) > MAX_QUEUED_BYTES {
            self.missed.insert(output.surface_id, output.missed + length as u64);
            return;
        }
        let queued_bytes = Arc::clone(&self.queued_bytes);
        queued_bytes.fetch_add(length, Ordering::Relaxed);
        self.push(move || {
            hear(output);
            queued_bytes.fetch_sub(length, Ordering::Relaxed);
        });
    }
}
