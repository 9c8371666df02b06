//! One file's change. Its byte order mark, line endings, mode and any link to it stay.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use serde::Serialize;
use tau_agent::{Result, ensure};
use tau_protocol::files;

use super::Plan;

const MARK: &str = "\u{feff}";

#[derive(Serialize)]
pub struct Edit {
    pub path: PathBuf,
    /// A line for each setting, after `+`, `~` or `-`. A diff would also show its neighbours, which may be secrets.
    pub changes: Vec<String>,
    #[serde(skip)]
    before: Option<String>,
    /// Empty to delete the file.
    #[serde(skip)]
    after: String,
}

impl Plan {
    /// `rewrite` gets the text, empty if there is no file, and lists what it changes.
    pub fn edit(
        &mut self,
        path: PathBuf,
        rewrite: impl FnOnce(&str, &mut Vec<String>) -> Result<String>,
    ) -> Result<()> {
        let failure = || format!("nothing was changed, because of {}", path.display());
        let before = read(&path).with_context(failure)?;
        let text = before.as_deref().unwrap_or_default();
        let mut changes = Vec::new();
        let is_crlf = text.contains('\n') && text.matches('\n').count() == text.matches("\r\n").count();
        let plain = if is_crlf { text.replace("\r\n", "\n") } else { text.to_owned() };
        let mut after = rewrite(plain.trim_start_matches(MARK), &mut changes).with_context(failure)?;
        if changes.is_empty() {
            return Ok(());
        }
        let is_read_only = fs::metadata(&path).is_ok_and(|file| file.permissions().readonly());
        ensure!(!is_read_only, "{}: it is read-only", failure());
        if is_crlf {
            after = after.replace('\n', "\r\n");
        }
        if text.starts_with(MARK) && !after.is_empty() {
            after.insert_str(0, MARK);
        }
        // What a link points to belongs to the user's collection of settings, so it stays.
        if after.is_empty() && path.is_symlink() {
            after = if path.extension().is_some_and(|kind| kind == "json") { "{}\n" } else { "\n" }.into();
        }
        self.files.push(Edit { path, changes, before, after });
        Ok(())
    }
}

impl Edit {
    pub(super) fn apply(&self) -> Result<()> {
        self.write().with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn write(&self) -> io::Result<()> {
        let check = || match read(&self.path)? == self.before {
            true => Ok(()),
            false => Err(io::Error::other("another program has just changed it; run this again")),
        };
        if self.after.is_empty() {
            return check().and_then(|()| fs::remove_file(&self.path));
        }
        fs::create_dir_all(self.path.parent().unwrap_or(&self.path))?;
        files::replace(&self.path, 0o600, |mut file| {
            file.write_all(self.after.as_bytes()).and_then(|()| file.sync_all()).and_then(|()| check())
        })
    }
}

fn read(path: &Path) -> io::Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}
