//! One file's change. Its byte order mark, line endings, mode and any link to it stay.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use serde::Serialize;
use tau_agent::{Result, ensure};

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

    fn write(&self) -> Result<()> {
        let check = || {
            ensure!(read(&self.path)? == self.before, "another program has just changed it; run this again");
            Ok(())
        };
        if self.after.is_empty() {
            return check().and_then(|()| Ok(fs::remove_file(&self.path)?));
        }
        let target = if self.path.is_symlink() { self.path.canonicalize()? } else { self.path.clone() };
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(self.after.as_bytes())?;
        if let Ok(old) = fs::metadata(&target) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.as_file().sync_all()?;
        check()?;
        draft.persist(&target)?;
        Ok(())
    }
}

fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => Ok(Some(read?)),
    }
}
