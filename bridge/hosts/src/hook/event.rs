//! What the agents write to a hook. Both use one shape.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

/// The tools whose `command` a shell runs. Codex's `apply_patch` has a `command` too, which is a patch.
const SHELLS: [&str; 3] = ["Bash", "Monitor", "PowerShell"];
/// The arguments that say what a call is about, the most telling first.
const SUBJECTS: [&str; 9] =
    ["command", "pattern", "file_path", "notebook_path", "path", "url", "query", "title", "description"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Name {
    SessionStart,
    UserPromptSubmit,
    PreToolUse,
    PermissionRequest,
    PostToolUse,
    PostToolUseFailure,
    PreCompact,
    PostCompact,
    Stop,
    StopFailure,
    SessionEnd,
    #[serde(other)]
    Other,
}

/// What is only shown is read as any value, so that a change to it cannot stop the gate.
#[derive(Debug, Deserialize)]
pub struct Event {
    #[serde(rename = "hook_event_name")]
    pub name: Name,
    #[serde(default)]
    pub session_id: String,
    /// Set within a subagent.
    pub agent_id: Option<Value>,
    pub transcript_path: Option<PathBuf>,
    cwd: Option<PathBuf>,
    #[serde(default)]
    pub prompt: String,
    #[serde(default)]
    pub tool_name: String,
    #[serde(default)]
    pub tool_input: Value,
    /// How a session began.
    #[serde(default)]
    pub source: Value,
    /// Why it ended.
    #[serde(default)]
    pub reason: Value,
    #[serde(default)]
    pub error: Value,
    /// The call failed because the user ended the turn.
    #[serde(default)]
    pub is_interrupt: Value,
    #[serde(default)]
    pub context_window: Value,
}

impl Event {
    pub fn cwd(&self) -> PathBuf {
        let given = self.cwd.clone().filter(|cwd| cwd.is_absolute());
        given.or_else(|| std::env::current_dir().ok()).unwrap_or_default()
    }

    /// Whether the call runs a command, even one that cannot be read. Monitor may watch a socket instead.
    pub fn is_shell_call(&self) -> bool {
        SHELLS.contains(&self.tool_name.as_str())
            && (self.tool_name != "Monitor" || !self.tool_input["command"].is_null())
    }

    /// The line that a shell tool would run.
    pub fn command(&self) -> Option<String> {
        match self.tool_input.get("command")? {
            Value::String(line) => Some(line.clone()),
            Value::Array(words) => shlex::try_join(words.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?).ok(),
            _ => None,
        }
    }

    /// The tool's name, less the prefix of tau's own.
    pub fn tool(&self) -> &str {
        self.tool_name.strip_prefix("mcp__ht__").unwrap_or(&self.tool_name)
    }

    pub fn subject(&self) -> &str {
        SUBJECTS.iter().find_map(|name| self.tool_input[name].as_str()).unwrap_or_default()
    }
}
