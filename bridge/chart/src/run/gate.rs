//! The questions that a run puts to the user, and the order in which they are put.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::log::{ActionUid, Record};
use super::{Log, Run, State};
use crate::files;

const SHOWN: &str = "tau-shown";

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Gate {
    pub run_id: String,
    pub branch_id: String,
    pub seq_id: u64,
    pub action_uid: ActionUid,
    pub prompt: String,
    #[serde(default)]
    pub options: Vec<String>,
    events: Vec<String>,
    pub reply: Option<Value>,
    /// Why a validator refused the last answer.
    pub rejection: Option<Value>,
    #[serde(skip)]
    pub dir: PathBuf,
}

impl Gate {
    /// The events that answer it, the chart's options first.
    pub fn answers(&self) -> Vec<&str> {
        let mut events: Vec<&str> = self.events.iter().map(String::as_str).filter(|&event| event != "FAILED").collect();
        events.sort_by_key(|event| self.options.iter().position(|option| option == event).unwrap_or(usize::MAX));
        events
    }

    pub fn to_json(&self) -> Value {
        let mut gate = json!({
            "runId": self.run_id, "branchId": self.branch_id, "seqId": self.seq_id, "state": self.action_uid.state,
            "prompt": self.prompt, "options": self.options, "events": self.answers(),
        });
        self.reply.iter().for_each(|reply| gate["reply"] = reply.clone());
        gate
    }

    /// From now on it keeps its turn.
    pub fn mark_shown(&self) -> Result<()> {
        files::lock_file(&self.dir.join(SHOWN)).map(drop)
    }

    fn was_shown(&self) -> bool {
        self.dir.join(SHOWN).exists() || !files::entries(&self.dir.join("receipts")).is_empty()
    }

    /// The gate to put now, of one owner's runs: the one that was shown, else by run, branch and record.
    pub fn first(gates: impl IntoIterator<Item = Self>) -> Option<Self> {
        gates
            .into_iter()
            .min_by_key(|gate| (!gate.was_shown(), gate.run_id.clone(), gate.branch_id.clone(), gate.seq_id))
    }

    pub fn active(runs: &[Run]) -> Option<Self> {
        Self::first(runs.iter().flat_map(Run::answerable_gates))
    }
}

/// The records that put a question to which this history has no answer: a gate's start, or its validator's refusal.
fn asking<'a>(history: &[&'a Record]) -> Vec<&'a Record> {
    let gates = history.iter().filter(|record| record.action_uid.action == "user");
    let latest: HashMap<&str, &Record> = gates.map(|&record| (record.action_uid.state.as_str(), record)).collect();
    let asks = |record: &&Record| record.kind == "invoke" || (record.kind == "validated" && record.outcome != true);
    let mut asking = Vec::from_iter(latest.into_values().filter(asks));
    asking.sort_by_key(|record| record.seq_id);
    asking
}

impl Run {
    pub fn gate_dir(&self, branch: &str, seq: u64) -> PathBuf {
        self.dir.join("user-interactions").join(branch).join(seq.to_string())
    }

    /// Whether it was answered, or closed by a deadline.
    pub fn is_resolved(&self, branch: &str, seq: u64) -> bool {
        self.gate_dir(branch, seq).join("resolution.json").exists()
    }

    /// A rewind leaves requests behind, so only those in the branch's history count.
    pub fn open_gates(&self, branch: &str, history: &[&Record]) -> Vec<Gate> {
        let open = asking(history).into_iter().filter(|record| !self.is_resolved(branch, record.seq_id));
        open.filter_map(|record| {
            let dir = self.gate_dir(branch, record.seq_id);
            files::read_if_sound(&dir.join("request.json")).map(|gate| Gate { dir, ..gate })
        })
        .collect()
    }

    /// The start of a gate that the branch is at, and that the engine would pass with a stored answer that `counts`.
    pub fn settled_gate<'a>(
        &self,
        log: &'a Log,
        branch: &str,
        counts: impl Fn(&Record) -> bool,
    ) -> Result<Option<&'a Record>> {
        let history = log.history(log.head(branch)?);
        let spent = asking(&history).into_iter().find(|asked| self.is_resolved(branch, asked.seq_id) && counts(asked));
        let began = |asked: &Record| {
            let mut own = history.iter().copied().filter(|record| record.action_uid.state == asked.action_uid.state);
            own.rfind(|record| record.kind == "invoke")
        };
        Ok(spent.and_then(began))
    }

    pub fn answerable_gates(&self) -> Vec<Gate> {
        let may_have_any = self.status.state == State::Running && self.dir.join("user-interactions").exists();
        let Some(log) = may_have_any.then(|| self.log().ok()).flatten() else { return Vec::new() };
        let of = |branch: &String| self.open_gates(branch, &log.history(log.head(branch).ok().flatten()));
        self.status.branch_ids.iter().flat_map(of).collect()
    }
}
