//! The agent that a tool, a hook or a handler works for.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::json;
use tau_protocol::config::Config;
use tau_protocol::{Client, ClientError, Method, SurfaceId, paths};

use crate::outbox::Outbox;
use crate::pi::Pi;
use crate::{Cancel, Output, Result, anyhow, lock, settings};

/// How long an exit waits for a server that does not answer.
const FLUSH_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    Pi,
    Claude,
    Codex,
    /// Another MCP client, or a script.
    Other,
}

impl Host {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pi => "pi",
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Other => "agent",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Pi => "Pi",
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Other => "An agent",
        }
    }
}

/// The conversation. Under pi it is filled in at `session_start`.
#[derive(Clone, Debug, Default)]
pub struct Session {
    pub id: Option<String>,
    /// The transcript, which pi writes only once there is a user message.
    pub file: Option<PathBuf>,
    pub cwd: PathBuf,
}

/// One for each process, or for each pane where a process serves several.
pub struct Agent {
    pub host: Host,
    pub socket: PathBuf,
    /// The agent's pane. `None` outside tau.
    pub surface: Option<SurfaceId>,
    /// The agent's environment, for the programs that it starts.
    pub env: BTreeMap<String, String>,
    /// config.toml as it was at the start, under the `PI_HT_*` variables.
    pub config: Config,
    /// Why some settings were not applied; for the host to show.
    pub problems: Vec<String>,
    session: Mutex<Session>,
    states: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
    outbox: OnceLock<Outbox>,
}

impl Agent {
    /// The agent that started this process. A host that knows better changes the fields before it shares them.
    pub fn from_environment(host: Host, socket: PathBuf) -> Self {
        let env = tau_protocol::process::environment();
        let (config, problems) = settings::load(&env);
        Self {
            host,
            surface: paths::own_surface(&socket),
            socket,
            env,
            config,
            problems,
            session: Mutex::new(Session { cwd: std::env::current_dir().unwrap_or_default(), ..Session::default() }),
            states: Mutex::default(),
            outbox: OnceLock::new(),
        }
    }

    /// `pi:surface:7`: the `agent_id` of its plans and questions.
    pub fn id(&self) -> String {
        self.surface.map_or_else(|| self.host.name().to_owned(), |surface| format!("{}:{surface}", self.host.name()))
    }

    /// Whether another agent's shell tool started it, so that the pane and its pills are not its own.
    pub fn is_nested(&self) -> bool {
        let marks = [(Host::Pi, "PI_SESSION_ID"), (Host::Claude, "CLAUDECODE"), (Host::Codex, "CODEX_THREAD_ID")];
        // Claude Code and Codex also mark their own hooks and servers.
        marks.iter().any(|&(host, mark)| (host == Host::Pi || host != self.host) && self.env.contains_key(mark))
    }

    /// Whether it works on one step of a Hyperchart run.
    pub fn is_chart_step(&self) -> bool {
        self.env.contains_key("TAU_CHART_STEP")
    }

    pub fn session(&self) -> Session {
        lock(&self.session).clone()
    }

    pub fn set_session(&self, session: Session) {
        *lock(&self.session) = session;
    }

    pub fn cwd(&self) -> PathBuf {
        lock(&self.session).cwd.clone()
    }

    /// A path as the model wrote it: `~` is the home, and a relative one starts in the agent's directory.
    pub fn resolve(&self, path: &str) -> PathBuf {
        self.cwd().join(paths::expand_home(path)).components().collect()
    }

    /// Whether a program of this name is on the agent's `PATH`.
    pub fn finds(&self, program: &str) -> bool {
        self.env.get("PATH").into_iter().flat_map(std::env::split_paths).any(|folder| folder.join(program).is_file())
    }

    /// For its command lines. The gate reads bash, which the user's own shell may not be.
    pub fn default_shell(&self) -> &'static str {
        if self.finds("bash") { "bash" } else { "sh" }
    }

    /// This agent's one value of type `T`, made on first use: where a feature keeps its state.
    pub fn state<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let mut states = lock(&self.states);
        states.iter().find_map(|state| Arc::clone(state).downcast().ok()).unwrap_or_else(|| {
            let state = Arc::new(T::default());
            states.push(state.clone());
            state
        })
    }

    /// A new connection, on which the agent's pane is the caller.
    pub fn connect(&self) -> Result<Client, ClientError> {
        connect(&self.socket, self.surface)
    }

    /// Calls a method in the background, after all earlier posts. For pills and log lines: a failure is dropped.
    pub fn post<M: Method>(&self, params: &M) {
        let start = || {
            let (socket, surface) = (self.socket.clone(), self.surface);
            let log_at = self.config.bridge.debug.then(|| socket.clone());
            let report = move |message: String| log_at.iter().for_each(|socket| log(socket, &message));
            Outbox::start(move || connect(&socket, surface), report)
        };
        self.outbox.get_or_init(start).post(M::NAME, json!(params));
    }

    /// Waits for the posts so far. Call it before the process ends.
    pub fn flush(&self) {
        if let Some(outbox) = self.outbox.get() {
            outbox.flush(FLUSH_PATIENCE);
        }
    }

    /// Reports a failure that nobody waits for, if `bridge.debug` is on.
    pub fn debug(&self, message: impl Display) {
        if self.config.bridge.debug {
            log(&self.socket, message);
        }
    }
}

/// To a file, since an agent's standard error is its screen.
fn log(socket: &Path, message: impl Display) {
    let _ = crate::gate::append(&paths::state_dir(socket).join("bridge.log"), &json!(format!("{message:#}")));
}

fn connect(socket: &Path, caller: Option<SurfaceId>) -> Result<Client, ClientError> {
    Ok(Client::connect(socket)?.calling_as(caller))
}

/// An [`Agent`], during one call. Clone it into a thread to go on afterwards; see [`Context::detached`].
#[derive(Clone)]
pub struct Context {
    pub agent: Arc<Agent>,
    pub cancel: Cancel,
    pub(crate) pi: Option<Pi>,
}

impl Context {
    /// For a host that is not pi.
    pub fn new(agent: Arc<Agent>, cancel: Cancel) -> Self {
        Self { agent, cancel, pi: None }
    }

    /// For work that outlives this call, and that its cancellation must not end.
    pub fn detached(&self) -> Self {
        let cancel = Cancel::default();
        Self { agent: self.agent.clone(), pi: self.pi.as_ref().map(|pi| pi.scoped(None, &cancel)), cancel }
    }

    /// Whether a message can start a turn later, by [`Pi::wake`]. If not, a tool has to block until it has its result.
    pub fn can_wake(&self) -> bool {
        self.pi.is_some()
    }

    /// Always there in slash commands and event handlers, and in tools if [`Self::can_wake`].
    pub fn pi(&self) -> Result<&Pi> {
        self.pi.as_ref().ok_or_else(|| anyhow!("this works only in pi"))
    }

    /// Calls the server on a connection of its own. Cancelling ends the call, as [`Client::cancelled_by`] says.
    pub fn call<M: Method>(&self, params: &M) -> Result<M::Output, ClientError> {
        self.call_as(params)
    }

    /// Like [`Self::call`], reading the result as any type.
    pub fn call_as<M: Method, T: DeserializeOwned>(&self, params: &M) -> Result<T, ClientError> {
        self.connect()?.cancelled_by(&self.cancel).call_as(params)
    }

    /// Shows a running tool's result so far, where the host can.
    pub fn progress(&self, output: &Output) {
        if let Some(pi) = &self.pi {
            pi.post("update", json!([output]));
        }
    }
}

impl Deref for Context {
    type Target = Agent;

    fn deref(&self) -> &Agent {
        &self.agent
    }
}
