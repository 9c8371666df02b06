//! Forks and rewinds. Each appends one line to the log.

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::{Caller, How, Report, Rewind, bury, starting};
use crate::engine::require_chart;
use crate::places::quoted;
use crate::run::Run;

fn require_at_rest(caller: &Caller, run: &Run) -> Result<()> {
    ensure!(!run.is_live(), "the run is live. Run `{}` first", run.command("stop"));
    if let Some(tear) = run.log()?.tear() {
        bail!(tear);
    }
    bury(caller, run)
}

pub fn fork(caller: &Caller, run: &Run, branch: &str, from: u64) -> Result<Report> {
    // It names the branch's workspace.
    let is_name = !branch.trim().is_empty() && !matches!(branch, "." | "..") && !branch.contains(['/', '\\', '\0']);
    ensure!(is_name && branch.len() <= 128, "{branch:?} cannot name a branch: use a file name of up to 128 bytes");
    require_at_rest(caller, run)?;
    caller.engine()?.call("fork", json!({"runDir": run.dir, "branchId": branch, "fromSeqId": from}))?;
    let text = format!("Forked at record {from}. `{} --branch {}` starts it", run.command("resume"), quoted(branch));
    Ok(Report::new(json!({"runId": run.id, "branchId": branch, "headSeqId": from, "started": false}), text))
}

pub fn rewind(caller: &Caller, run: &Run, rewind: Rewind) -> Result<Report> {
    let Rewind { branch, state, seq, to, mode, start, ignore_replay_warnings, .. } = rewind;
    let previous = run.log()?.head(&branch)?;
    require_chart(&caller.places, &run.meta.chart_path)?;
    require_at_rest(caller, run)?;
    let mut engine = caller.engine()?;
    let mut params = json!({
        "runDir": run.dir, "branchId": branch, "cwd": run.meta.work_dir, "state": state, "seqId": seq, "to": to,
        "mode": mode,
    });
    let mut reasked = Vec::new();
    let head = loop {
        engine.call("rewind", params.clone())?;
        let log = run.log()?;
        let Some(gate) = run.settled_gate(&log, &branch, |_| true)? else { break log.head(&branch)? };
        reasked.push(gate.action_uid.state.clone());
        params = json!({
            "runDir": run.dir, "branchId": branch, "cwd": run.meta.work_dir, "seqId": gate.seq_id, "mode": "before",
        });
    };
    let mut text =
        head.map_or(format!("Rewound {branch} to its start"), |head| format!("Rewound {branch} to record {head}"));
    if !reasked.is_empty() {
        text += &format!(", before the answered gate {}, so that it asks again", reasked.join(", "));
    }
    if start {
        let how = How { branches: vec![branch.clone()], wait: false, ignore_replay_warnings };
        let resumed = starting::resume(caller, run.reopen()?, how);
        text += &format!("\n{}", resumed.map_err(|error| error.context(format!("{text}, but it did not start")))?.text);
    }
    let json = json!({
        "runId": run.id, "branchId": branch, "previousHeadSeqId": previous, "headSeqId": head, "asksAgain": reasked,
        "started": start,
    });
    Ok(Report::new(json, text))
}
