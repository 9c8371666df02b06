//! All that `/btw` asks of pi and of tau.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tau_agent::{Error, Result};
use tau_protocol::SurfaceId;
use tau_protocol::methods::agent::AgentState;

use crate::entries::{Import, Marker};

/// The session that pi has open.
#[derive(Clone, Debug, Default)]
pub struct Current {
    pub id: String,
    pub file: PathBuf,
    pub cwd: PathBuf,
    /// Where the active branch ends.
    pub leaf: Option<String>,
    pub surface: Option<SurfaceId>,
}

/// Where a side session is open.
#[derive(Clone, Copy, Debug)]
pub struct Pane {
    pub surface: SurfaceId,
    /// `None` while pi starts.
    pub state: Option<AgentState>,
}

/// By session id.
pub type Panes = HashMap<String, Pane>;

/// What a side session's pi is told first. It is a constant, since anyone can read a command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// Go on with whatever the file says is owed: the goal, or a handoff.
    Launch,
    Merge,
}

impl Start {
    pub fn command(self) -> &'static str {
        match self {
            Self::Launch => "/btw --launch",
            Self::Merge => "/btw merge",
        }
    }
}

pub enum Opening {
    Opened,
    /// Certainly no pane has opened.
    Failed(Error),
    Doubtful(Error),
}

pub trait Host {
    fn current(&self) -> Result<Current>;
    /// The entries that give a new session this one's model and thinking level, without ids.
    fn settings(&self) -> Result<Vec<Value>>;
    /// See [`crate::entries::Entry::all`].
    fn entries(&self, custom_type: &str) -> Result<Vec<Value>>;
    fn append(&self, custom_type: &str, data: Value) -> Result<()>;
    fn is_idle(&self) -> Result<bool>;
    /// Submits a user message: a string, or a list of parts.
    fn prompt(&self, content: Value) -> Result<()>;
    /// Adds a handoff and starts no turn. If a turn is under way, pi adds it before it is idle again.
    fn import(&self, text: &str, details: &Import) -> Result<()>;
    fn has_dialog(&self) -> bool;
    fn choose(&self, title: &str, options: &[String]) -> Result<Option<usize>>;
    fn inform(&self, text: &str);
    fn warn(&self, text: &str);

    fn panes(&self) -> Result<Panes>;
    /// Starts pi on a side session, in a split to the right.
    fn open(&self, file: &Path, id: &str, label: &str, start: Start) -> Opening;
    /// Submits `/btw merge` in another pane.
    fn dispatch(&self, surface: SurfaceId) -> Result<()>;
    /// Tells the parent that this side session's file has changed.
    fn announce(&self);
    /// Focuses the parent's pane, and then ends this pi.
    fn leave(&self, marker: &Marker) -> Result<()>;
}
