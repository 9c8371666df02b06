//! An agent's pane opens only the files of its project, so that a page is no way round its host's own permissions.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::page::{State, Tab};
use crate::string;

/// How Chromium names the failure of a request that was refused here.
pub const REFUSED: &str = "net::ERR_BLOCKED_BY_CLIENT";

impl State {
    pub fn confine(&mut self, folder: Option<PathBuf>) {
        if let (Some(tab), Some(_)) = (&self.tab, &folder) {
            // Not only documents: a file of variables runs as a script, and an image shows in a screenshot.
            tab.post("Fetch.enable", json!({"patterns": [{"urlPattern": "file:*"}]}));
        }
        self.folder = folder;
    }

    pub fn judge_request(&self, tab: &Tab, paused: &Value) {
        let id = &paused["requestId"];
        match self.folder.as_deref().is_none_or(|folder| is_within(string(&paused["request"]["url"]), folder)) {
            true => tab.post("Fetch.continueRequest", json!({"requestId": id})),
            false => tab.post("Fetch.failRequest", json!({"requestId": id, "errorReason": "BlockedByClient"})),
        }
    }
}

fn is_within(url: &str, folder: &Path) -> bool {
    let path = url.strip_prefix("file://").and_then(|rest| rest.split(['?', '#']).next()).unwrap_or_default();
    let path: Vec<u8> = percent_encoding::percent_decode_str(path).collect();
    let path = Path::new(OsStr::from_bytes(&path));
    // A file that is missing is judged by its folder, so that its error says that it is missing.
    let real = path.ancestors().find_map(|path| path.canonicalize().ok()).filter(|_| path.is_absolute());
    real.zip(folder.canonicalize().ok()).is_some_and(|(real, folder)| real.starts_with(folder))
}
