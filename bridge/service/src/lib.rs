//! Writing a service: one connection to the server, with concurrent calls in both directions, and events.
//!
//! ```no_run
//! # use tau_protocol::methods::{events, system};
//! fn serve(service: tau_service::Service) -> std::io::Result<()> {
//!     service
//!         .method(|_: system::Version, call| call.call(&system::Version {}))
//!         .on_start(|link| drop(link.call(&events::Subscribe::default())))
//!         .on_event(|event| eprintln!("{event:?}"))
//!         .run()
//! }
//! ```

mod call;
mod link;
mod queue;

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader};
use std::os::fd::{BorrowedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread;

use serde::Deserialize;
use serde_json::value::{RawValue, to_raw_value};
use tau_protocol::methods::output::Output;
use tau_protocol::services::{CANCEL_METHOD, Cancel, DESCRIPTOR_VARIABLE, Origin};
use tau_protocol::wire::{EVENT_METHOD, OUTPUT_METHOD};
use tau_protocol::{Event, Method, RpcError};

pub use call::Call;
pub use link::Link;
use queue::Queue;
pub use tau_protocol::lock;

pub type Result<T> = std::result::Result<T, RpcError>;

type Handler = Arc<dyn Fn(&RawValue, &Call) -> Result<Box<RawValue>> + Send + Sync>;
type Listener<T> = Arc<dyn Fn(T) + Send + Sync>;

pub struct Service {
    link: Link,
    stream: UnixStream,
    /// With whether the method runs in order.
    methods: HashMap<&'static str, (Handler, bool)>,
    on_start: Option<Box<dyn FnOnce(Link) + Send>>,
    on_event: Listener<Event>,
    on_output: Listener<Output>,
}

/// A line from the server: a call, a notification or an answer.
#[derive(Deserialize)]
struct Line {
    id: Option<u64>,
    method: Option<String>,
    params: Option<Box<RawValue>>,
    #[serde(default)]
    origin: Origin,
    result: Option<Box<RawValue>>,
    error: Option<RpcError>,
}

impl Service {
    /// Takes the connection that the server gave this process. Programs that it starts will not inherit it.
    pub fn inherit() -> io::Result<Self> {
        let number = std::env::var(DESCRIPTOR_VARIABLE).ok().and_then(|text| text.parse::<RawFd>().ok());
        let number = number.filter(|&number| number > 2);
        let number = number.ok_or_else(|| io::Error::other("a service is started by the server"))?;
        // SAFETY: the descriptor is only marked and duplicated, which fails harmlessly if it is not open.
        let inherited = unsafe { BorrowedFd::borrow_raw(number) };
        rustix::io::fcntl_setfd(inherited, rustix::io::FdFlags::CLOEXEC)?;
        Self::on(inherited.try_clone_to_owned()?.into())
    }

    /// A service on any stream, such as a test's.
    pub fn on(stream: UnixStream) -> io::Result<Self> {
        Ok(Self {
            link: Link::new(stream.try_clone()?),
            stream,
            methods: HashMap::new(),
            on_start: None,
            on_event: Arc::new(drop),
            on_output: Arc::new(drop),
        })
    }

    /// For calling the server from any thread. Answers arrive only while [`Self::run`] runs.
    pub fn link(&self) -> Link {
        self.link.clone()
    }

    /// Answers a method. Each call has a thread of its own, so it may take as long as it likes.
    pub fn method<M: Method>(self, answer: impl Fn(M, &Call) -> Result<M::Output> + Send + Sync + 'static) -> Self {
        self.add(answer, false)
    }

    /// Answers a method on the thread that hears events and output, in the order of arrival. It should be quick.
    pub fn method_in_order<M: Method>(
        self,
        answer: impl Fn(M, &Call) -> Result<M::Output> + Send + Sync + 'static,
    ) -> Self {
        self.add(answer, true)
    }

    fn add<M: Method>(
        mut self,
        answer: impl Fn(M, &Call) -> Result<M::Output> + Send + Sync + 'static,
        in_order: bool,
    ) -> Self {
        let handler = move |params: &RawValue, call: &Call| {
            let output = answer(tau_protocol::parse_params(params.get())?, call)?;
            to_raw_value(&output).map_err(|error| RpcError::internal(error.to_string()))
        };
        self.methods.insert(M::NAME, (Arc::new(handler), in_order));
        self
    }

    /// Runs first on the thread that hears events: the place to subscribe, and to start threads.
    pub fn on_start(self, start: impl FnOnce(Link) + Send + 'static) -> Self {
        Self { on_start: Some(Box::new(start)), ..self }
    }

    /// Hears what `events.subscribe` asked for. Kinds that this release does not know are skipped.
    pub fn on_event(self, hear: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self { on_event: Arc::new(hear), ..self }
    }

    /// Hears what `surface.subscribe_output` asked for. What it is too slow for is counted in [`Output::missed`].
    pub fn on_output(self, hear: impl Fn(Output) + Send + Sync + 'static) -> Self {
        Self { on_output: Arc::new(hear), ..self }
    }

    /// Serves until the server closes the connection, and cancels the calls that still run. Then exit, promptly.
    pub fn run(mut self) -> io::Result<()> {
        let mut queue = Queue::start()?;
        if let Some(start) = self.on_start.take() {
            let link = self.link();
            queue.push(move || start(link));
        }
        let (mut reader, mut line) = (BufReader::with_capacity(64 << 10, self.stream.try_clone()?), Vec::new());
        let mut outcome = Ok(());
        while outcome.is_ok() && reader.read_until(b'\n', &mut line).is_ok() && line.ends_with(b"\n") {
            outcome = serde_json::from_slice(&line).map(|line| self.hear(line, &mut queue));
            line.clear();
            line.shrink_to(1 << 20);
        }
        self.link.close();
        Ok(outcome?)
    }

    fn hear(&self, line: Line, queue: &mut Queue) {
        let params = line.params.unwrap_or_default();
        match (line.id, line.method.as_deref()) {
            (Some(id), None) => self.link.answered(id, line.error.map_or(Ok(line.result.unwrap_or_default()), Err)),
            (Some(id), Some(method)) => self.begin(self.link.begin_call(id, line.origin), method, params, queue),
            (None, Some(CANCEL_METHOD)) => {
                if let Ok(Cancel { id }) = serde_json::from_str(params.get()) {
                    self.link.cancel_call(id);
                }
            }
            (None, Some(EVENT_METHOD)) => {
                if let Ok(event) = serde_json::from_str(params.get()) {
                    let hear = Arc::clone(&self.on_event);
                    queue.push(move || hear(event));
                }
            }
            (None, Some(OUTPUT_METHOD)) => {
                if let Ok(output) = serde_json::from_str(params.get()) {
                    queue.push_output(output, Arc::clone(&self.on_output));
                }
            }
            (None, _) => {}
        }
    }

    fn begin(&self, call: Call, method: &str, params: Box<RawValue>, queue: &Queue) {
        let Some((handler, in_order)) = self.methods.get(method).cloned() else {
            let advice = format!("the running service does not know {method}; `ht services restart` updates it");
            return self.link.finish_call(call.id, Err(RpcError::method_not_found(advice)));
        };
        let (id, link) = (call.id, self.link());
        let work = move || {
            let result = catch_unwind(AssertUnwindSafe(|| handler(&params, &call)));
            link.finish_call(id, result.unwrap_or_else(|_| Err(RpcError::internal("a fault in the service"))));
        };
        if in_order {
            queue.push(work);
        } else if let Err(error) = thread::Builder::new().spawn(work) {
            self.link.finish_call(id, Err(RpcError::limit(format!("the service cannot take another call: {error}"))));
        }
    }
}
