//! The audit log: a JSON line for each command that was not plainly harmless.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use serde_json::{Value, json};
use tau_protocol::paths::private_directory;

use super::{Cause, Pass, Request, state_dir};
use crate::Context;

/// Past this the log becomes `audit.1.jsonl`, in place of the one before.
const MAX_BYTES: u64 = 16 << 20;

pub fn record(context: &Context, request: &Request, cwd: &str, outcome: Result<Pass, Cause>) {
    let entry = json!({
        "time": tau_protocol::now_ms(),
        "agent": context.id(),
        "session": context.session().id,
        "tool": request.tool,
        "cwd": cwd,
        "command": request.command,
        "reasons": request.reasons,
        "allowed": outcome.is_ok(),
        "decision": outcome.map_or_else(|cause| json!(cause), |pass| json!(pass)),
    });
    let path = state_dir(context).join("audit.jsonl");
    if fs::metadata(&path).is_ok_and(|file| file.len() > MAX_BYTES) {
        let _ = fs::rename(&path, path.with_extension("1.jsonl"));
    }
    if let Err(error) = append(&path, &entry) {
        let message = format!("tau cannot write {}: {error}", path.display());
        match context.pi() {
            Ok(pi) => pi.warn(&message),
            Err(_) => eprintln!("{message}"),
        }
    }
}

/// One write for a line, so that several agents can share a file. Only its owner can read it.
pub fn append(path: &Path, entry: &Value) -> io::Result<()> {
    private_directory(path.parent().unwrap_or(path))?;
    OpenOptions::new().create(true).append(true).mode(0o600).open(path)?.write_all(format!("{entry}\n").as_bytes())
}
