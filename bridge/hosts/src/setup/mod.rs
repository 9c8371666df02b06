//! `ht setup`: works out the changes to an agent's files, and only then makes them.

mod claude;
mod codex;
mod file;
mod hooks;
mod json;
mod pi;

use std::path::{Path, PathBuf};

use serde::Serialize;
use tau_agent::{Host, Result, anyhow};

pub(crate) use claude::gate_skills;
pub use file::Edit;

/// The name of the MCP server, which the agents put before each tool's.
const SERVER: &str = "ht";

#[derive(Default, Serialize)]
pub struct Plan {
    /// The files that change.
    pub files: Vec<Edit>,
    /// What the user has to know or do.
    pub notes: Vec<String>,
}

/// What an agent's files are to say.
#[derive(Clone, Copy)]
struct Goal<'a> {
    /// The absolute path of `ht`.
    ht: &'a str,
    remove: bool,
}

impl Plan {
    /// Fails, with nothing changed, if any file cannot be edited safely.
    pub fn new(host: Host, ht: &Path, remove: bool) -> Result<Self> {
        let ht = ht.to_str().ok_or_else(|| anyhow!("the path of ht is not UTF-8: {}", ht.display()))?;
        let (goal, mut plan) = (Goal { ht, remove }, Self::default());
        match host {
            Host::Pi => pi::plan(&mut plan, goal)?,
            Host::Claude => claude::plan(&mut plan, goal)?,
            Host::Codex => codex::plan(&mut plan, goal)?,
            Host::Other => {}
        }
        Ok(plan)
    }

    pub fn apply(&self) -> Result<()> {
        self.files.iter().try_for_each(Edit::apply)
    }
}

impl Goal<'_> {
    /// Whether a program is this `ht`, or one that an earlier setup named.
    fn is_ht(&self, program: &str) -> bool {
        program == self.ht || Path::new(program).file_name().is_some_and(|name| name == "ht")
    }
}

/// The folder that an agent's variable names, if it is set.
fn folder_from(variable: &str) -> Option<PathBuf> {
    let folder = std::env::var(variable).ok().filter(|folder| !folder.is_empty())?;
    std::path::absolute(tau_protocol::paths::expand_home(&folder)).ok()
}

fn home() -> Result<PathBuf> {
    std::env::home_dir().ok_or_else(|| anyhow!("HOME is not set"))
}
