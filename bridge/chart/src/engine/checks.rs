//! Type checks, each remembered for as long as the files that it read stay the same.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, anyhow};
use serde_json::json;

use super::{Engine, setup};
use crate::files::{self, digest};

/// The digest of each file; `None` for one whose absence counted.
type Sources = BTreeMap<PathBuf, Option<String>>;

fn digest_of(path: &Path) -> Option<String> {
    fs::read(path).ok().map(digest)
}

pub fn check(engine: &mut Engine, chart: &Path) -> Result<()> {
    let record = setup::engine_dir().join("checked").join(digest(chart.as_os_str().as_encoded_bytes()));
    let is_current = |sources: Sources| sources.into_iter().all(|(path, known)| digest_of(&path) == known);
    if files::read_if_sound(&record).is_some_and(is_current) {
        return Ok(());
    }
    let began = SystemTime::now();
    let read = engine.call("check", json!({"chartPath": chart}));
    let read =
        read.map_err(|error| anyhow!("{} does not compile. Correct it, and try again:\n{error}", chart.display()))?;
    let mut paths: Vec<PathBuf> = serde_json::from_value(read)?;
    paths.push(chart.to_owned());
    // A package.json decides how the modules below it resolve.
    let manifests = paths.iter().flat_map(|path| path.ancestors().skip(1)).map(|folder| folder.join("package.json"));
    let mut sources: Sources = manifests.chain(paths.iter().cloned()).map(|path| (path, None)).collect();
    sources.iter_mut().for_each(|(path, known)| *known = digest_of(path));
    let was_edited_meanwhile = |path| fs::metadata(path).and_then(|file| file.modified()).is_ok_and(|at| at >= began);
    if sources.keys().any(was_edited_meanwhile) { Ok(()) } else { files::write(&record, &sources) }
}
