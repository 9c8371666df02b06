//! The pages that were loaded, a line of JSON each.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use tau_protocol::files;
use tau_protocol::methods::browser::Visit;

const MAX_VISITS: usize = 1000;
/// Past this, the file is cut to the visits that are listed.
const MAX_BYTES: u64 = 8 << 20;
const MAX_VISIT_BYTES: usize = 4096;

pub struct History(pub PathBuf);

impl History {
    /// Newest first.
    pub fn list(&self) -> Vec<Visit> {
        let text = fs::read(&self.0).unwrap_or_default();
        let lines = text.rsplit(|&byte| byte == b'\n');
        lines.filter_map(|line| serde_json::from_slice(line).ok()).take(MAX_VISITS).collect()
    }

    pub fn add(&self, visit: &Visit) -> io::Result<()> {
        let line = |visit: &Visit| format!("{}\n", serde_json::json!(visit));
        if line(visit).len() > MAX_VISIT_BYTES {
            return Ok(());
        }
        let mut file = File::options().create(true).append(true).open(&self.0)?;
        file.write_all(line(visit).as_bytes())?;
        if file.metadata()?.len() > MAX_BYTES {
            let kept: String = self.list().iter().rev().map(line).collect();
            files::replace(&self.0, 0o600, |mut file| file.write_all(kept.as_bytes()))?;
        }
        Ok(())
    }

    pub fn clear(&self) -> io::Result<()> {
        fs::write(&self.0, "")
    }
}
