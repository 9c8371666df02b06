//! Writing a side session's file.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::{Value, json};
use tau_agent::{Result, anyhow};
use tau_transcript::session::{Record, Session};

use crate::entries::new_id;
use crate::progress::is_final;

/// The branch, less the turn that no finished answer has closed yet.
pub fn settled<'a>(branch: &'a [&'a Record]) -> &'a [&'a Record] {
    let closed = branch.iter().rposition(|record| is_final(record)).map_or(0, |at| at + 1);
    let opens_turn = |record: &&Record| record.role == "user" || record.role == "assistant";
    &branch[..branch[closed..].iter().position(opens_turn).map_or(branch.len(), |at| closed + at)]
}

/// Writes a session beside `parent`: the records of `base` byte for byte, and then the `added` entries.
pub fn write(parent: &Session, id: &str, cwd: &Path, base: &[&Record], added: Vec<Value>) -> Result<PathBuf> {
    let now = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
    let file = parent.path().with_file_name(format!("{}_{id}.jsonl", now.replace([':', '.'], "-")));
    let (version, from) = (parent.header().version, parent.path());
    let header =
        json!({"type": "session", "version": version, "id": id, "timestamp": now, "cwd": cwd, "parentSession": from});
    let mut leaf = base.last().map(|record| record.id.clone());
    let mut tail = Vec::new();
    for mut entry in added {
        let id = new_id()?[..8].to_owned();
        (entry["id"], entry["timestamp"]) = (json!(id), json!(now));
        entry["parentId"] = json!(leaf.replace(id));
        tail.push(entry.to_string());
    }
    let header = header.to_string();
    let lines =
        [&*header].into_iter().chain(base.iter().map(|record| record.line())).chain(tail.iter().map(|line| &**line));
    // Under another name until it is whole, since pi lists every .jsonl.
    let partial = file.with_extension("partial");
    write_lines(&partial, lines).and_then(|()| fs::rename(&partial, &file)).map_err(|error| {
        let _ = fs::remove_file(&partial);
        anyhow!("cannot write {}: {error}", file.display())
    })?;
    Ok(file)
}

fn write_lines<'a>(path: &Path, mut lines: impl Iterator<Item = &'a str>) -> io::Result<()> {
    let mut file = BufWriter::new(File::options().write(true).create_new(true).mode(0o600).open(path)?);
    lines.try_for_each(|line| writeln!(file, "{line}"))?;
    file.flush()
}
