//! What the agents write to a hook. Both use one shape.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The tools whose `command` a shell runs. Codex's `apply_patch` has a `command` too, which is a patch.
const SHELLS: [&str; 3] = ["Bash", "Monitor", "PowerShell"];
/// The arguments that say what a call is about, the most telling first.
const SUBJECTS: [&str; 9] =
    ["command", "pattern", "file_path", "notebook_path", "path", "url", "query", "title", "description"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Name {
    SessionStart,
    UserPromptSubmit,
    PreToolUse,
    /// A skill or slash command has a shell command in its text, which is no tool call.
    PreSkillShellCommand,
    PermissionRequest,
    /// By the agent's automatic mode.
    PermissionDenied,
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
    /// How a session began, or who wrote a prompt.
    #[serde(default)]
    pub source: Value,
    /// Why it ended.
    #[serde(default)]
    pub reason: Value,
    #[serde(default)]
    error: Value,
    #[serde(default)]
    error_details: Value,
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

    /// Whether a command is about to run, even one that cannot be read. Monitor may watch a socket instead.
    pub fn is_gated(&self) -> bool {
        let is_shell = SHELLS.contains(&self.tool_name.as_str())
            && (self.tool_name != "Monitor" || !self.tool_input["command"].is_null());
        self.name == Name::PreSkillShellCommand || self.name == Name::PreToolUse && is_shell
    }

    /// A failed turn has only a code, such as `rate_limit`, unless it has details.
    pub fn error(&self) -> Option<&str> {
        self.error_details.as_str().filter(|details| !details.is_empty()).or(self.error.as_str())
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

    /// The call, for the log.
    pub fn call(&self) -> String {
        format!("{} {}", if self.tool() == "Bash" { "$" } else { self.tool() }, self.subject())
    }

    pub fn subject(&self) -> &str {
        SUBJECTS.iter().find_map(|name| self.tool_input[name].as_str()).unwrap_or_default()
    }
}
