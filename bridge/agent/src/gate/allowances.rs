//! Commands that the user has allowed for a session, each in one directory.
//!
//! A hook is a new process every time, so a session with an id keeps them in a file.

use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use serde_json::{Value, json};

use super::{audit, state_dir};
use crate::{Context, lock};

/// A session that allows nothing new for this long starts afresh.
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);

#[derive(Default)]
struct Unnamed(Mutex<Vec<Value>>);

pub fn has(context: &Context, cwd: &str, command: &str) -> bool {
    let entry = json!([cwd, command]);
    match file(context) {
        Some(file) if is_stale(&file) => false,
        Some(file) => {
            let line = entry.to_string();
            fs::read_to_string(file).is_ok_and(|text| text.lines().any(|allowed| allowed == line))
        }
        None => lock(&context.state::<Unnamed>().0).contains(&entry),
    }
}

pub fn add(context: &Context, cwd: &str, command: &str) {
    let entry = json!([cwd, command]);
    let Some(file) = file(context) else { return lock(&context.state::<Unnamed>().0).push(entry) };
    let others = fs::read_dir(folder(context)).into_iter().flatten().flatten().map(|other| other.path());
    others.filter(is_stale).for_each(|stale| drop(fs::remove_file(stale)));
    audit::append(&file, &entry).unwrap_or_else(|error| context.debug(error));
}

fn folder(context: &Context) -> PathBuf {
    state_dir(context).join("allowances")
}

fn file(context: &Context) -> Option<PathBuf> {
    let is_name = |id: &String| !id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    Some(folder(context).join(format!("{}-{}", context.host.name(), context.session().id.filter(is_name)?)))
}

fn is_stale(file: &PathBuf) -> bool {
    fs::metadata(file).and_then(|file| file.modified()).is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR))
}
