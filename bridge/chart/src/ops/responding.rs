//! Words for a live run: answers to its gates, and messages to its agents.

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Value, json};
use tau_agent::text::one_line;

use super::{Answer, Caller, Report};
use crate::places::quoted;
use crate::run::{Gate, Run};

pub fn gate_line(gate: &Gate) -> String {
    format!("gate {} {}: {} [{}]", gate.branch_id, gate.seq_id, one_line(&gate.prompt, 200), gate.answers().join(" "))
}

pub fn way_to_answer(gate: &Gate) -> String {
    let (run, branch, seq) = (quoted(&gate.run_id), quoted(&gate.branch_id), gate.seq_id);
    let output = if gate.reply.is_some() { " --output JSON" } else { "" };
    format!("Answer in tau's inbox, or with `ht chart respond {run} {branch} {seq} EVENT{output}`")
}

/// For a model. The engine refuses to describe a gate that it would have to shorten.
pub fn gate_digest(caller: &Caller, gate: &Gate) -> Result<Value> {
    caller.engine()?.call("gateDigest", gate.to_json()).map_err(|error| {
        anyhow!("{} is at a gate too large to show here. The user can answer it in tau's inbox: {error}", gate.run_id)
    })
}

pub fn respond(caller: &Caller, run: &Run, Answer { branch, seq, event, output, .. }: Answer) -> Result<Report> {
    if caller.is_agent {
        let is_own = run.meta.origin_session_id == caller.session;
        ensure!(
            is_own,
            "the run {} belongs to another session, or to the user. The user can answer it in tau's inbox",
            run.id
        );
    }
    let log = run.log()?;
    let history = log.history(log.head(&branch)?);
    let stale =
        || anyhow!("the gate {branch} {seq} is stale or unknown. `{}` shows the open ones", run.command("status"));
    history.iter().find(|record| record.seq_id == seq).ok_or_else(stale)?;
    let mut needs_chart = false;
    // The engine tells a repeated answer from a conflicting one.
    if !run.is_resolved(&branch, seq) {
        let gate = run.open_gates(&branch, &history).into_iter().find(|gate| gate.seq_id == seq).ok_or_else(stale)?;
        if !run.is_live() || !run.status.branch_ids.contains(&branch) {
            bail!("the branch is not running. Run `{} --branch {}` first", run.command("resume"), quoted(&branch));
        }
        let peers = caller.session.as_deref().filter(|_| caller.is_agent).map(|id| caller.places.session_runs(id));
        if let Some(first) = peers.as_deref().and_then(Gate::active) {
            let is_first = (&first.run_id, &first.branch_id, first.seq_id) == (&run.id, &branch, seq);
            ensure!(is_first, "it is not this gate's turn. First comes {} {}", first.run_id, gate_line(&first));
        }
        let fields = gate.reply.as_ref().and_then(|reply| reply["schema"]["properties"].as_object());
        if let Some(fields) = fields.filter(|_| output.is_none() && gate.answers().contains(&event.as_str())) {
            let fields = Vec::from_iter(fields.keys().map(String::as_str)).join(", ");
            bail!("this gate takes a reply. Give --output (output) a JSON object; its fields are: {fields}");
        }
        needs_chart = gate.reply.is_some_and(|reply| reply.get("runtimeContract").is_some());
    }
    let mut engine = caller.engine()?;
    if needs_chart {
        engine.load(&caller.places, &run.meta.chart_path, run.meta.export_name.as_deref())?;
    }
    let mut answer = json!({"type": event});
    output.into_iter().for_each(|output| answer["output"] = output);
    let mut json = json!({"runDir": run.dir, "runId": run.id, "branchId": branch, "seqId": seq, "event": answer});
    json["idempotent"] = engine.call("respond", json.clone())?;
    json["event"] = event.as_str().into();
    let text = if json["idempotent"] == true {
        format!("It was answered {event} already")
    } else {
        format!("Answered {event}")
    };
    Ok(Report::new(json, text))
}

pub fn steer(caller: &Caller, run: &Run, branch: &str, state: &str, message: &str) -> Result<Report> {
    ensure!(run.is_live(), "the run is not live, so no agent is at work. `{}` starts it", run.command("resume"));
    let walk = run.branch(&run.log()?, None, branch)?.walk;
    let working = Vec::from_iter(walk.open_visits().filter(|visit| visit.action == "agent").map(|visit| &*visit.state));
    let key = |state: &str| format!("{}:{state}:agent", run.meta.chart_id);
    let found = working.iter().find(|&&working| working == state || key(working) == state);
    let found =
        found.with_context(|| format!("no agent works on {state:?}. Agents work on: [{}]", working.join(", ")))?;
    let request = json!({"runDir": run.dir, "branchId": branch, "actionKey": key(found), "message": message});
    let queued = caller.engine()?.call("steer", request)?;
    let json =
        json!({"runId": run.id, "branchId": branch, "actionKey": key(found), "invokeSeqId": queued["invokeSeqId"]});
    Ok(Report::new(json, format!("Queued for {found}, which reads it after its current tool call")))
}
