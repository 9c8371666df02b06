//! Finding charts and their bundles by their files' names. Nothing is executed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use tau_protocol::paths::expand_home;

use crate::Places;
use crate::files::{entries, name_of};

const BUNDLE_ENTRY: &str = "chart.ts";

#[derive(Debug, Serialize)]
pub struct Chart {
    pub name: String,
    pub scope: &'static str,
    pub path: PathBuf,
    pub bundle: bool,
}

impl Places {
    fn scopes(&self) -> [(&'static str, PathBuf); 3] {
        let [project, shared] = self.project_charts();
        [("project", project), ("project", shared), ("user", self.user_charts())]
    }

    /// By name, each as that name resolves.
    pub fn charts(&self) -> Vec<Chart> {
        let mut charts = BTreeMap::new();
        for (scope, root) in self.scopes() {
            let mut found = Vec::new();
            collect(&root, &mut BTreeSet::new(), &mut found);
            for path in found {
                let relative = path.strip_prefix(&root).unwrap_or(&path).to_string_lossy();
                let bundle = relative.strip_suffix("/chart.ts");
                let name = bundle.or(relative.strip_suffix(".chart.ts")).unwrap_or(&relative).to_owned();
                let bundle = bundle.is_some();
                charts.entry(name.clone()).or_insert(Chart { name, scope, path, bundle });
            }
        }
        charts.into_values().collect()
    }

    /// A chart's name, or the path of its module or bundle.
    pub fn find_chart(&self, name: &str) -> Result<PathBuf> {
        let is_path = name.starts_with(['/', '.', '~']);
        let roots = self.scopes().into_iter().filter(|_| !is_path).map(|(_, root)| root).chain([self.cwd.clone()]);
        let spellings = ["/chart.ts", "", ".chart.ts", ".ts"].map(|ending| expand_home(&format!("{name}{ending}")));
        let mut paths = roots.flat_map(|root| spellings.clone().map(|spelling| root.join(spelling)));
        let found = paths.find(|path| path.is_file()).map(|path| path.components().collect());
        found.with_context(|| format!("there is no chart {name:?}. `ht chart list` shows those that there are"))
    }

    /// The pi extensions of this chart's bundle, and of every other trusted one that is not overridden.
    pub fn extensions(&self, chart: Option<&Path>) -> Vec<PathBuf> {
        let own = chart.filter(|chart| chart.ends_with(BUNDLE_ENTRY)).and_then(Path::parent);
        let charts = self.charts();
        let others = charts.iter().filter(|other| other.bundle && self.trusts(&other.path));
        let others = others.filter_map(|other| other.path.parent());
        let bundles = others.filter(|other| other.file_name() != own.and_then(Path::file_name)).chain(own);
        let folders = bundles.map(|bundle| bundle.join("extensions"));
        let folders = folders.flat_map(|folder| entries(&folder).into_iter().chain([folder]));
        folders.map(|folder| folder.join("index.ts")).filter(|entry| entry.is_file()).collect()
    }
}

fn collect(folder: &Path, seen: &mut BTreeSet<PathBuf>, found: &mut Vec<PathBuf>) {
    if !folder.canonicalize().is_ok_and(|real| seen.insert(real)) {
        return;
    }
    for path in entries(folder) {
        let name = name_of(&path);
        if name.starts_with('.') || name == "runs" || name == "node_modules" {
            continue;
        }
        if path.join(BUNDLE_ENTRY).is_file() {
            found.push(path.join(BUNDLE_ENTRY));
        } else if path.is_dir() {
            collect(&path, seen, found);
        } else if name.ends_with(".chart.ts") && path.is_file() {
            found.push(path);
        }
    }
}
