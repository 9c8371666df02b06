//! A `subagent` call's tasks and their outcomes, in Leyline's dialect and in that of pi's example extension.

use std::collections::{HashMap, VecDeque};

use serde::Deserialize;
use serde_json::Value;

use super::record::Content;
use super::research;
use crate::entry::{ChildSession, Status, Subagent, Task, Tool, Usage};
use crate::text::{Text, count, headline, items};

pub fn describe(tool: &mut Tool, arguments: &Value, details: &Value) {
    let (mode, asked) = match (items(&arguments["chain"]), items(&arguments["tasks"])) {
        ([], []) if arguments["task"].is_string() => ("single", std::slice::from_ref(arguments)),
        ([], tasks) => ("parallel", tasks),
        (chain, _) => ("chain", chain),
    };
    let results = items(&details["results"]);
    let running = tool.status == Status::Running;
    let mut subagent = Subagent {
        mode: Text::from(&details["mode"]).or(mode),
        background: !matches!(details["background"], Value::Null | Value::Bool(false)),
        research: !results.is_empty()
            && results.iter().all(|result| result["agent"] == "researcher" || result["research"].is_object()),
        results_unavailable: results.is_empty() && !running,
        ..Subagent::default()
    };
    let mut chain_broke = false;
    for (asked, result) in pair(asked, results) {
        let status = match result {
            Some(result) => outcome(result, running, subagent.background),
            None if chain_broke || tool.status == Status::NotStarted => Status::NotStarted,
            None if running => Status::Queued,
            None => Status::Unknown,
        };
        chain_broke |= &*subagent.mode == "chain" && matches!(status, Status::Failed | Status::Stopped);
        *subagent.counts.entry(status).or_default() += 1;
        subagent.tasks.push(task(asked, result.unwrap_or(&Value::Null), status));
    }
    if subagent.research {
        tool.label = "Research".into();
    }
    tool.target = match subagent.tasks.as_slice() {
        // Some subagent tools also list or manage agents.
        [] => return,
        [task] => format!("{}: {}", task.agent, task.title),
        tasks if subagent.research => count(tasks.len(), "thread"),
        tasks if &*subagent.mode == "chain" => format!("{} in a chain", count(tasks.len(), "task")),
        tasks => format!("{} in parallel", count(tasks.len(), "task")),
    }
    .into();
    tool.subagent = Some(subagent);
}

/// Keeps the order in which the tasks were asked for. A chain rewrites its prompts, so the rest go by position.
fn pair<'a>(asked: &'a [Value], results: &'a [Value]) -> Vec<(&'a Value, Option<&'a Value>)> {
    let name = |task: &'a Value| (task["agent"].as_str(), task["task"].as_str());
    let mut places: HashMap<_, VecDeque<usize>> = HashMap::new();
    asked.iter().enumerate().for_each(|(place, task)| places.entry(name(task)).or_default().push_back(place));
    let mut pairs: Vec<_> = asked.iter().map(|task| (task, None)).collect();
    let mut unplaced = VecDeque::new();
    for result in results {
        match places.get_mut(&name(result)).and_then(VecDeque::pop_front) {
            Some(place) => pairs[place].1 = Some(result),
            None => unplaced.push_back(result),
        }
    }
    pairs.iter_mut().filter(|pair| pair.1.is_none()).for_each(|pair| pair.1 = unplaced.pop_front());
    pairs.extend(unplaced.into_iter().map(|result| (result, Some(result))));
    pairs
}

/// The exit code comes last, since a failed task can have 0.
fn outcome(result: &Value, call_is_running: bool, background: bool) -> Status {
    let [status, stop_reason] = ["status", "stopReason"].map(|name| result[name].as_str().unwrap_or_default());
    match (status, stop_reason, result["exitCode"].as_i64()) {
        ("aborted" | "stopped" | "cancelled", ..) | (_, "aborted", _) => Status::Stopped,
        ("queued" | "pending", ..) if call_is_running => Status::Queued,
        ("running", ..) | ("", _, Some(-1)) if call_is_running => Status::Running,
        ("queued" | "pending", ..) if !background => Status::NotStarted,
        ("queued" | "pending" | "running", ..) => Status::Unknown,
        ("error" | "failed", ..) | (_, "error", _) | (_, _, Some(1..)) => Status::Failed,
        ("done" | "completed", ..) | ("", _, Some(0)) => Status::Done,
        _ => Status::Unknown,
    }
}

fn task(asked: &Value, result: &Value, status: Status) -> Task {
    let prompt = Text::from(&result["task"]).or(&asked["task"]);
    let replies = items(&result["messages"]).iter().rev().filter(|message| message["role"] == "assistant");
    let mut texts = replies.filter_map(|reply| Some(Content::deserialize(&reply["content"]).ok()?.text()));
    let (usage, thread) = (&result["usage"], &result["research"]);
    let parts = ["input", "output", "cacheRead", "cacheWrite", "inputTokens", "outputTokens"];
    let sum = || parts.iter().filter_map(|part| usage[part].as_u64()).fold(0, u64::saturating_add);
    let stderr = if status == Status::Failed { &result["stderr"] } else { &Value::Null };
    Task {
        agent: Text::from(&result["agent"]).or(&asked["agent"]),
        title: Text::from(&thread["title"]).or(headline(&prompt)),
        prompt,
        status,
        output: texts.find(|text| !text.is_empty()).unwrap_or_default().or(&thread["summary"]),
        error: Text::from(&result["error"]).or(&result["errorMessage"]).or(stderr),
        model: Text::from(&result["model"]),
        usage: Usage {
            tokens: usage["totalTokens"].as_u64().unwrap_or_else(sum),
            cost: usage["cost"].as_f64().unwrap_or_default(),
        },
        child_session: child_session(&result["childSession"]),
        thread_id: Text::from(&thread["threadId"]),
        sources: items(&thread["sources"]).iter().map(research::source).collect(),
    }
}

pub fn child_session(child: &Value) -> Option<ChildSession> {
    let [id, path, cwd] = ["id", "path", "cwd"].map(|name| Text::from(&child[name]));
    (!path.is_empty()).then_some(ChildSession { id, path, cwd })
}
