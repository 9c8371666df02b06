//! A call's label and target, and the preview and copy text that its result gives it.

use std::time::Duration;

use serde_json::Value;

use super::record::Message;
use super::subagent;
use crate::entry::{NestedCall, Preview, Status, Tool};
use crate::text::{Text, headline, items};

/// Past this a diff is coarser, and still right.
const DIFF_PATIENCE: Duration = Duration::from_millis(200);

/// The arguments that say best what a call is about, in that order.
const TARGETS: &[&str] =
    &["command", "pattern", "path", "file_path", "url", "query", "question", "title", "name", "action", "task", "code"];

fn path(arguments: &Value) -> Text {
    Text::from(&arguments["path"]).or(&arguments["file_path"])
}

fn label_and_target(name: &str, arguments: &Value) -> (Text, Text) {
    let path = path(arguments);
    let skill = path.strip_suffix("/SKILL.md").and_then(|folder| folder.rsplit_once('/'));
    let skill = skill.filter(|(skills, _)| skills.rsplit('/').next() == Some("skills")).map(|(_, name)| name);
    let lines = match (arguments["offset"].as_u64(), arguments["limit"].as_u64()) {
        (None, None) => String::new(),
        (Some(first), None) => format!(":{first}-"),
        (first, Some(limit)) => {
            format!(":{}-{}", first.unwrap_or(1), first.unwrap_or(1).saturating_add(limit).saturating_sub(1))
        }
    };
    let named = TARGETS.iter().find_map(|name| arguments[name].as_str());
    let any = || arguments.as_object()?.values().find_map(Value::as_str);
    let target = headline(named.or_else(any).unwrap_or_default());
    let (label, target) = match (name, skill) {
        ("read", Some(skill)) => ("Skill".into(), skill.to_owned()),
        ("read", None) => ("Read".into(), format!("{path}{lines}")),
        ("grep" | "find", _) if !path.is_empty() => (super::system::title(name), format!("{target} in {path}")),
        ("ls", _) => ("List".into(), path.or(".").to_string()),
        ("bash" | "powershell" | "edit" | "write" | "grep" | "find" | "subagent" | "codemode", _) => {
            (super::system::title(name), target)
        }
        _ => (name.strip_prefix("mcp__").map_or_else(|| name.to_owned(), |mcp| mcp.replacen("__", ": ", 1)), target),
    };
    (label.into(), target.into())
}

pub fn call(call_id: Text, name: Text, arguments: &Value, status: Status) -> Tool {
    let (label, target) = label_and_target(&name, arguments);
    let content = arguments["content"].as_str().filter(|_| &*name == "write");
    let preview = content.map(|text| Preview::File { path: path(arguments), first_line: 1, text: text.into() });
    let input = match &*name {
        "bash" | "powershell" => Text::from(&arguments["command"]),
        "codemode" if arguments["code"].is_string() => Text::from(&arguments["code"]),
        "read" | "write" | "edit" | "ls" | "subagent" => Text::default(),
        _ if arguments.as_object().is_none_or(|members| members.is_empty()) => Text::default(),
        _ => format!("{arguments:#}").into(),
    };
    let mut tool = Tool { call_id, name, label, target, status, input, preview, ..Tool::default() };
    describe(&mut tool, arguments, &Value::Null);
    tool
}

/// Takes a call's result, or with `ended` false its output so far.
pub fn answer(tool: &mut Tool, arguments: &Value, result: &Message, ended: bool) {
    (tool.output, tool.images) = (result.content.text(), result.content.images());
    let last_line = tool.output.trim_end().rsplit('\n').next().unwrap_or_default();
    tool.status = match result.is_error {
        _ if !ended => Status::Running,
        Some(true) if matches!(last_line, "Command aborted" | "Operation aborted") => Status::Stopped,
        Some(true) => Status::Failed,
        _ => Status::Done,
    };
    tool.duration_ms = result.duration_ms.map(|duration| duration as u64);
    let nested = if result.nested_calls.is_null() { &result.details["nestedCalls"] } else { &result.nested_calls };
    tool.nested = items(&nested["calls"]).iter().map(nested_call).collect();
    describe(tool, arguments, &result.details);
}

/// A command that the user ran with `!`.
pub fn shell(message: &Message) -> Tool {
    let (status, ending) = match (message.cancelled, message.exit_code) {
        (Some(true), _) => (Status::Stopped, String::new()),
        (_, Some(0)) => (Status::Done, String::new()),
        (_, Some(code)) => (Status::Failed, format!("Command exited with code {code}")),
        (_, None) => (Status::Unknown, String::new()),
    };
    let mut tool = Tool {
        name: "bash".into(),
        label: "You ran".into(),
        target: headline(&message.command).into(),
        input: message.command.clone(),
        output: Text::join([message.output.clone(), ending.into()]),
        status,
        ..Tool::default()
    };
    describe(&mut tool, &Value::Null, &Value::Null);
    tool
}

fn describe(tool: &mut Tool, arguments: &Value, details: &Value) {
    match &*tool.name {
        "read" if tool.status == Status::Done && tool.images.is_empty() => {
            let first_line = arguments["offset"].as_u64().unwrap_or(1);
            tool.preview = Some(Preview::File { path: path(arguments), first_line, text: tool.output.clone() });
        }
        "edit" => {
            let asked = || tool.preview.take().or_else(|| requested_edits(arguments));
            let made = details["patch"].as_str().map(|text| Preview::Diff { path: path(arguments), text: text.into() });
            tool.preview = made.or_else(asked);
        }
        "bash" => tool.preview = is_patch(&tool.output).then(|| Preview::Patch { text: tool.output.clone() }),
        "subagent" => subagent::describe(tool, arguments, details),
        _ => {}
    }
    let shown = match &tool.preview {
        Some(Preview::File { text, .. } | Preview::Diff { text, .. }) if tool.status != Status::Failed => text,
        _ => &tool.output,
    };
    tool.copy = shown.clone().or(tool.input.clone()).or(tool.target.clone());
}

/// For an edit whose result has no patch: one that failed, still runs, or is from an older pi.
fn requested_edits(arguments: &Value) -> Option<Preview> {
    let edits = items(&arguments["edits"]).iter().chain([arguments]);
    let edits: Vec<_> = edits.filter_map(|edit| edit["oldText"].as_str().zip(edit["newText"].as_str())).collect();
    let mut text = String::new();
    for (number, (old, new)) in (1..).zip(&edits) {
        text += &format!("@@ edit {number} of {} @@\n", edits.len());
        let diff = similar::TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(*old, *new);
        for change in diff.iter_all_changes() {
            text += &format!("{}{change}", change.tag());
        }
    }
    (!text.is_empty()).then(|| Preview::Diff { path: path(arguments), text: text.into() })
}

pub fn unified_diff(path: &str, old: &str, new: &str) -> Text {
    let diff = similar::TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(old, new);
    diff.unified_diff().missing_newline_hint(false).header(path, path).to_string().into()
}

fn is_patch(output: &str) -> bool {
    let starts_line = |at: usize| at == 0 || output.as_bytes()[at - 1] == b'\n';
    let follows_old_name = |at: usize| output[..at].rsplit('\n').next().is_some_and(|line| line.starts_with("--- "));
    memchr::memmem::find_iter(output.as_bytes(), "diff --git ").any(starts_line)
        || memchr::memmem::find_iter(output.as_bytes(), "\n+++ ").any(follows_old_name)
}

fn nested_call(call: &Value) -> NestedCall {
    let (label, target) = label_and_target(&Text::from(&call["name"]), &call["arguments"]);
    let status = match call["status"].as_str().unwrap_or_default() {
        "ok" | "done" | "success" | "completed" => Status::Done,
        "error" | "failed" | "blocked" => Status::Failed,
        "aborted" | "cancelled" => Status::Stopped,
        _ => Status::Unknown,
    };
    NestedCall { label, target, status, error: Text::from(&call["error"]) }
}
