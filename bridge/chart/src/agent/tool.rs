//! The `hyperchart` tool.

use anyhow::{Context as _, Result, bail, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tau_agent::{Context, Output, Tool, gate};
use tau_protocol::methods::question::{AskUser, Kind};

use super::delivery;
use crate::Places;
use crate::ops::{Answer, Front, How, Mode, Operation, Rewind, Start, View};

const MAX_RESULT_BYTES: usize = 64 * 1024;
const MAX_ERROR_CHARS: usize = 8000;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    List,
    Inspect,
    Run,
    Resume,
    Restart,
    Status,
    RunInspect,
    View,
    Steer,
    Stop,
    Delete,
    Branches,
    Fork,
    Rewind,
    Respond,
    Skill,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Params {
    action: Action,
    /// inspect, run, view: a chart's name or path.
    chart_path: Option<String>,
    export_name: Option<String>,
    /// run: the chart's arguments.
    args: Option<Map<String, Value>>,
    run_id: Option<String>,
    /// In place of runId. For a new run, the folder to make.
    run_dir: Option<String>,
    /// Needed if the run has several branches, and always for steer, fork (the new name), rewind and respond.
    branch_id: Option<String>,
    /// run, resume: several branches at once.
    branch_ids: Option<Vec<String>>,
    /// run, resume, restart: return at the end or at a gate.
    wait: Option<bool>,
    /// Only if the user accepts results of steps that were edited since.
    ignore_replay_warnings: Option<bool>,
    /// view: false only returns the URL.
    open: Option<bool>,
    /// stop: every run of this directory.
    all: Option<bool>,
    /// fork: the last record to share.
    from_seq_id: Option<u64>,
    /// respond: the gate. rewind: the record.
    seq_id: Option<u64>,
    /// rewind, steer: a state's path.
    state: Option<String>,
    /// rewind: "compatible", in place of state or seqId.
    to: Option<String>,
    mode: Option<Mode>,
    /// rewind: then resume the branch.
    start: Option<bool>,
    /// respond: one of the gate's allowedEvents.
    event: Option<String>,
    /// respond: the structured reply, if the gate takes one.
    output: Option<Value>,
    /// steer: what to tell the agent.
    message: Option<String>,
    /// Not supported: use view.
    verbose: Option<bool>,
}

pub fn declare() -> Tool {
    let description = "Lists, runs and manages Hyperchart workflows: durable statecharts of scripts, agents and user \
        gates. Runs are detached; pass wait instead of polling. Call respond only with an answer that the user gave, \
        copying runId, branchId, seqId and the event exactly. The action skill explains how to write a chart.";
    Tool::new("hyperchart", description, call)
        .primer("hyperchart runs the user's workflows. They show in the sidebar, and their gates in tau's inbox.")
}

struct Model<'a>(&'a Context);

impl Front for Model<'_> {
    fn tell(&self, progress: &str) {
        self.0.progress(&Output::text(progress));
    }

    fn confirm(&self, question: &str) -> Result<bool> {
        let answer = self.0.call(&AskUser {
            kind: Kind::Yesno,
            title: question.to_owned(),
            default: Some("no".into()),
            agent_id: Some(self.0.id()),
            approval: true,
            is_unsafe: true,
            ..AskUser::default()
        })?;
        Ok(answer.value.as_deref() == Some("yes"))
    }
}

fn call(context: &Context, params: Params) -> Result<Output> {
    let front = Model(context);
    let caller = super::caller(context, &front, true);
    let operation = params.operation(&caller.places)?;
    if let Some(command) = as_command(&operation) {
        gate::check(context, gate::Request::argv("hyperchart", &command))?;
    }
    let mut json = match delivery::perform(context, &caller, operation) {
        Ok(report) => report.json,
        Err(error) => return Ok(Output::error(format!("{error:#}").chars().take(MAX_ERROR_CHARS).collect::<String>())),
    };
    bound(&mut json);
    Ok(Output::text(json.to_string()).details(json))
}

/// An operation that executes a chart is judged as the command that does the same, like any script file.
fn as_command(operation: &Operation) -> Option<Vec<String>> {
    let words = match operation {
        Operation::Run(Start { chart: Some(chart), .. }) => vec!["run", chart],
        Operation::Run(Start { run_dir: Some(run), .. }) | Operation::Resume { run, .. } => vec!["resume", run],
        Operation::Restart { run, .. } => vec!["restart", run],
        Operation::Rewind(Rewind { run, .. }) => vec!["rewind", run],
        Operation::Inspect { chart, .. } => vec!["inspect", chart],
        Operation::View(View { chart: Some(chart), .. }) => vec!["view", "--chart", chart],
        _ => return None,
    };
    Some(["ht", "chart"].into_iter().chain(words).map(String::from).collect())
}

impl Params {
    fn operation(self, places: &Places) -> Result<Operation> {
        ensure!(self.verbose != Some(true), "results are digests. The action view shows everything, in the browser");
        if let (Some(id), Some(dir)) = (&self.run_id, &self.run_dir) {
            let [id, dir] = [id, dir].map(|name| crate::places::canonical(&places.run_dir(name)));
            ensure!(id == dir, "runId and runDir name different runs");
        }
        ensure!(self.branch_id.is_none() || self.branch_ids.is_none(), "give branchId or branchIds, not both");
        ensure!(self.branch_ids.as_ref().is_none_or(|ids| !ids.is_empty()), "branchIds cannot be empty");
        let named = self.run_dir.or(self.run_id.clone());
        let run = || named.clone().context("this action needs runId or runDir");
        let (branch, chart, export) = (self.branch_id, self.chart_path, self.export_name);
        let exact_branch = || branch.clone().context("this action needs branchId");
        let (wait, ignore_replay_warnings) = (self.wait == Some(true), self.ignore_replay_warnings == Some(true));
        let how =
            How { branches: self.branch_ids.unwrap_or(Vec::from_iter(branch.clone())), wait, ignore_replay_warnings };
        Ok(match self.action {
            Action::List => Operation::List,
            Action::Skill => Operation::Skill,
            Action::Inspect => Operation::Inspect { chart: chart.context("inspect needs chartPath")?, export },
            Action::Run => Operation::Run(Start { chart, args: self.args, run_dir: named, export, how }),
            Action::Resume => Operation::Resume { run: run()?, how },
            Action::Restart => Operation::Restart { run: run()?, wait },
            Action::Status => Operation::Status { run: named, branch },
            Action::RunInspect => Operation::RunInspect { run: run()?, branch },
            Action::View => Operation::View(View {
                run: named,
                branch,
                chart,
                export,
                no_open: self.open == Some(false),
                close: false,
            }),
            Action::Steer => {
                let (state, message) = self.state.zip(self.message).context("steer needs state and message")?;
                Operation::Steer { run: run()?, branch: exact_branch()?, state, message: vec![message] }
            }
            Action::Stop if named.is_some() == (self.all == Some(true)) => {
                bail!("stop needs either a run or all: true")
            }
            Action::Stop => Operation::Stop { all: named.is_none(), run: named },
            Action::Delete => Operation::Delete { run: run()?, yes: false },
            Action::Branches => Operation::Branches { run: run()? },
            Action::Fork => Operation::Fork {
                run: run()?,
                branch: exact_branch()?,
                from: self.from_seq_id.context("fork needs fromSeqId")?,
            },
            Action::Rewind => {
                ensure!(self.to.as_deref().is_none_or(|to| to == "compatible"), "`to` can only be \"compatible\"");
                let (state, seq, to, mode) = (self.state, self.seq_id, self.to, self.mode.unwrap_or_default());
                let (run, branch, start) = (run()?, exact_branch()?, self.start == Some(true));
                Operation::Rewind(Rewind { run, branch, state, seq, to, mode, start, ignore_replay_warnings })
            }
            Action::Respond => {
                let (seq, event) = self.seq_id.zip(self.event).context("respond needs seqId and event")?;
                self.run_id.context("respond needs the exact runId")?;
                Operation::Respond(Answer { run: run()?, branch: exact_branch()?, seq, event, output: self.output })
            }
        })
    }
}

/// Leaves out whole items, and says how many. No name is ever shortened.
fn bound(result: &mut Value) {
    let mut omitted = 0;
    while result.to_string().len() > MAX_RESULT_BYTES - 64 {
        omitted += halve(result);
    }
    if omitted > 0 {
        result["omittedItems"] = json!(omitted);
    }
}

/// Takes items from the collection that most of the size is spread over.
fn halve(value: &mut Value) -> usize {
    let size = |value: &Value| value.to_string().len();
    let whole = size(value);
    let items: Vec<&mut Value> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(members) => members.values_mut().collect(),
        _ => {
            *value = Value::Null;
            return 1;
        }
    };
    let count = items.len();
    if let Some(largest) = items.into_iter().find(|item| size(item) * 5 > whole) {
        return halve(largest);
    }
    match value {
        Value::Array(items) => items.truncate(count / 2),
        Value::Object(members) => *members = std::mem::take(members).into_iter().take(count / 2).collect(),
        _ => {}
    }
    count - count / 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_result_loses_whole_items_and_no_part_of_a_name() {
        let name = |index: usize| format!("{}-{index}", "run".repeat(40));
        let runs = Vec::from_iter((0..5000).map(|index| json!({"runId": name(index)})));
        let mut result = json!({"runId": name(0), "runs": runs, "prompt": "x".repeat(200_000)});
        bound(&mut result);
        assert!(result.to_string().len() <= MAX_RESULT_BYTES);
        let kept = result["runs"].as_array().unwrap();
        assert_eq!((&kept[..], &result["runId"]), (&runs[..kept.len()], &json!(name(0))));
        assert_eq!(result["omittedItems"], 5000 - kept.len() + 1);
    }

    #[test]
    fn coordinates_that_disagree_or_are_missing_are_refused() {
        let places = Places { cwd: "/project".into(), pi: "/pi".into() };
        let refusal =
            |params| serde_json::from_value::<Params>(params).unwrap().operation(&places).unwrap_err().to_string();
        assert!(refusal(json!({"action": "stop", "runId": "a", "runDir": "b"})).contains("different runs"));
        assert!(refusal(json!({"action": "stop", "runId": "a", "all": true})).contains("either"));
        assert!(refusal(json!({"action": "stop"})).contains("either"));
        assert!(refusal(json!({"action": "run", "runId": "a", "branchIds": []})).contains("empty"));
        assert!(refusal(json!({"action": "rewind", "runId": "a", "seqId": 1})).contains("branchId"));
        assert!(refusal(json!({"action": "run_inspect", "runId": "a", "verbose": true})).contains("view"));
        let respond = json!({"action": "respond", "runDir": "a", "branchId": "main", "seqId": 1, "event": "GO"});
        assert!(refusal(respond).contains("exact runId"));
    }
}
