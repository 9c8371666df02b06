//! How much of its context a session uses. Only its transcript says.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use serde_json::Value;

use super::event::Event;

/// Only the end is read, so that a long session costs no more than a short one.
const TAIL_BYTES: u64 = 128 << 10;

/// `34%`, or `12k tokens` if the size of the context is not known.
pub fn of(event: &Event) -> Option<String> {
    let mut file = File::open(event.transcript_path.as_ref().filter(|path| path.is_file())?).ok()?;
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(TAIL_BYTES))).ok()?;
    let mut tail = Vec::new();
    file.read_to_end(&mut tail).ok()?;
    let lines = tail.rsplit(|&byte| byte == b'\n').filter_map(|line| str::from_utf8(line).ok());
    let (tokens, window) = lines.filter(|line| line.contains("usage\"")).find_map(counted)?;
    Some(match window.or(event.context_window["context_window_size"].as_u64()).filter(|&window| window > 0) {
        Some(window) => format!("{:.0}%", tokens as f64 * 100.0 / window as f64),
        None => format!("{}k tokens", tokens.div_ceil(1000)),
    })
}

/// The tokens of a reply of Claude Code or in a count of Codex, and the context's size if the entry has it.
fn counted(line: &str) -> Option<(u64, Option<u64>)> {
    let entry: Value = serde_json::from_str(line).ok()?;
    let (claude, codex) = (&entry["message"]["usage"], &entry["payload"]["info"]);
    let parts = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens"];
    let counts = parts.iter().map(|part| &claude[part]).chain([&codex["last_token_usage"]["total_tokens"]]);
    let tokens = counts.filter_map(Value::as_u64).fold(0, u64::saturating_add);
    (tokens > 0 && entry["isSidechain"] != true).then(|| (tokens, codex["model_context_window"].as_u64()))
}
