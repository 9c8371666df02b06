//! Writing a new session that begins with another's records.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::{Value, json};
use tau_protocol::files;

use crate::library::random_hex;
use crate::session::{Record, Session};

pub struct Fork<'a> {
    pub parent: &'a Session,
    /// From [`new_id`].
    pub id: &'a str,
    pub cwd: &'a Path,
    /// A branch of the parent, or the start of one.
    pub records: &'a [&'a Record],
    /// Entries to follow those. They get their ids and times here.
    pub added: Vec<Value>,
}

impl Fork<'_> {
    /// Gives the file's absolute path, since pi starts in the session's directory.
    pub fn write(self, folder: &Path) -> io::Result<PathBuf> {
        let now = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
        let path = std::path::absolute(folder)?.join(format!("{}_{}.jsonl", now.replace([':', '.'], "-"), self.id));
        let written =
            fs::create_dir_all(folder).and_then(|()| files::replace(&path, 0o600, |file| self.write_lines(file, &now)));
        written.map_err(|error| io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display())))?;
        Ok(path)
    }

    fn write_lines(self, file: &File, now: &str) -> io::Result<()> {
        let mut file = BufWriter::new(file);
        let header = json!({
            "type": "session",
            "version": self.parent.header().version.unwrap_or(1),
            "id": self.id,
            "timestamp": now,
            "cwd": self.cwd.to_string_lossy(),
            "parentSession": self.parent.path().to_string_lossy(),
        });
        writeln!(file, "{header}")?;
        let mut previous: Option<&str> = None;
        for record in self.records {
            if record.parent_id.as_deref() == previous {
                writeln!(file, "{}", record.line())?;
            } else {
                // Its parent was torn, and pi would end the history here.
                let mut mended = record.value();
                mended["parentId"] = json!(previous);
                writeln!(file, "{mended}")?;
            }
            previous = Some(&record.id);
        }
        let mut previous = previous.map(str::to_owned);
        for mut entry in self.added {
            let id = random_hex()?[..8].to_owned();
            (entry["id"], entry["timestamp"]) = (json!(id), json!(now));
            entry["parentId"] = json!(previous.replace(id));
            writeln!(file, "{entry}")?;
        }
        file.flush()
    }
}

/// A UUID of version 7, as those of pi's sessions are.
pub fn new_id() -> String {
    uuid::Uuid::now_v7().to_string()
}

/// Whether it is an answer with which the agent was done.
pub fn is_final(record: &Record) -> bool {
    record.role == "assistant" && record.value()["message"]["stopReason"] == "stop"
}

/// The branch, less the turn that no finished answer has closed yet.
pub fn settled<'a>(branch: &'a [&'a Record]) -> &'a [&'a Record] {
    let closed = branch.iter().rposition(|record| is_final(record)).map_or(0, |at| at + 1);
    let opens_turn = |record: &&Record| record.role == "user" || record.role == "assistant";
    &branch[..branch[closed..].iter().position(opens_turn).map_or(branch.len(), |at| closed + at)]
}

/// Entries for a fork that works beside its parent, which would otherwise take the parent's plan and browser pane for
/// its own. The last entry of each type is the one in force.
pub fn disowning(records: &[&Record]) -> Vec<Value> {
    let held = ["tau-plan", "tau-browser"].into_iter().filter(|kind| records.iter().any(|it| it.custom_type == *kind));
    held.map(|kind| json!({"type": "custom", "customType": kind, "data": {}})).collect()
}
