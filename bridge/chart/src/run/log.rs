//! log.jsonl: a tree of records, and the named heads that point into it. It is only ever read here.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::files::name_of;
use crate::places::quoted;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    pub seq_id: u64,
    pub parent_id: Option<u64>,
    /// The branch that wrote it. Others may share it.
    pub branch_id: String,
    pub timestamp: u64,
    pub r#type: String,
    pub kind: String,
    pub action_uid: ActionUid,
    pub event: Option<Event>,
    pub outcome: Value,
    pub args: Value,
    /// The map that spawned `instances`.
    pub path: String,
    pub instances: BTreeMap<String, IgnoredAny>,
    /// The state that failed with `error`.
    pub origin: String,
    pub error: Value,
    pub source: Value,
    pub caller_state: String,
    pub reply_event: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct ActionUid {
    pub state: String,
    pub action: String,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum Event {
    Completion { r#type: String },
    Other(IgnoredAny),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    branch_id: String,
    head_seq_id: Option<u64>,
    #[serde(default)]
    records: Vec<Record>,
}

#[derive(Debug, Default)]
pub struct Log {
    path: PathBuf,
    records: HashMap<u64, Record>,
    /// Oldest branch first.
    pub heads: Vec<(String, Option<u64>)>,
    /// The length of the whole lines, if half of one follows them.
    torn_at: Option<usize>,
}

impl Log {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let whole = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
        let mut log =
            Self { path: path.to_owned(), torn_at: (whole < bytes.len()).then_some(whole), ..Self::default() };
        let lines =
            bytes[..whole].split(|&byte| byte == b'\n').zip(1..).filter(|(line, _)| !line.trim_ascii().is_empty());
        for (line, number) in lines {
            // Node escapes half a surrogate pair, which no Rust string can hold.
            let parsed = serde_json::from_slice(line)
                .or_else(|_| serde_json::from_str(&tau_protocol::surrogates::mend(&String::from_utf8_lossy(line))));
            let Ok(Line { branch_id, head_seq_id, records }) = parsed else {
                bail!(
                    "line {number} of {} is damaged, and tau never rewrites a log. Restore the file from a copy, or \
                     run the chart anew",
                    path.display()
                );
            };
            log.records.extend(records.into_iter().map(|record| (record.seq_id, record)));
            match log.heads.iter_mut().find(|(branch, _)| *branch == branch_id) {
                Some((_, head)) => *head = head_seq_id,
                None => log.heads.push((branch_id, head_seq_id)),
            }
        }
        Ok(log)
    }

    /// What to tell the user of a last line that was cut short. While a runner writes, that is no fault.
    pub fn tear(&self) -> Option<String> {
        let path = quoted(&self.path.to_string_lossy());
        let run = quoted(&name_of(self.path.parent()?));
        self.torn_at.map(|length| {
            format!(
                "the log is torn: its last line was cut short, and tau never rewrites a log. `ht chart restart {run}` \
                 starts anew. To go on from the last whole record, keep a copy and run `truncate -s {length} {path}`"
            )
        })
    }

    pub fn head(&self, branch: &str) -> Result<Option<u64>> {
        let found = self.heads.iter().find(|(name, _)| name == branch).map(|(_, head)| *head);
        found.with_context(|| format!("there is no branch {branch:?}. The run has {}", self.names()))
    }

    /// The branch that was named, or the only one.
    pub fn choose(&self, branch: Option<&str>) -> Result<String> {
        match (branch, self.heads.as_slice()) {
            (Some(branch), _) => self.head(branch).map(|_| branch.to_owned()),
            (None, [(only, _)]) => Ok(only.clone()),
            (None, _) => bail!("the run has the branches {}. Name one with --branch (branchId)", self.names()),
        }
    }

    fn names(&self) -> String {
        self.heads.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ")
    }

    /// The chain of parents that ends at `head`, oldest first.
    pub fn history(&self, head: Option<u64>) -> Vec<&Record> {
        let find = |seq: Option<u64>| self.records.get(&seq?);
        let parent = |record: &&Record| find(record.parent_id.filter(|&parent| parent < record.seq_id));
        let mut records: Vec<&Record> = std::iter::successors(find(head), parent).collect();
        records.reverse();
        records
    }

    /// Whether this branch has, at any time, recorded what came of the action that `asked` began.
    pub fn has_outcome(&self, branch: &str, asked: &Record) -> bool {
        let is_same = |record: &Record| record.action_uid.state == asked.action_uid.state;
        let mut later = self.records.values().filter(|record| record.seq_id > asked.seq_id && is_same(record));
        later.any(|record| {
            let follows = || self.history(record.parent_id).iter().any(|earlier| earlier.seq_id == asked.seq_id);
            record.branch_id == branch && follows()
        })
    }

    /// The arguments that the run began with.
    pub fn args(&self) -> Option<&Value> {
        let given = self.records.values().filter(|record| record.r#type == "args");
        given.min_by_key(|record| record.seq_id).map(|record| &record.args)
    }
}
