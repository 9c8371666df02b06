//! Where a chart's agents are defined, and what their roles and toolsets stand for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tau_protocol::paths::expand_home;

use crate::{Places, files};

/// As the runner takes it.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Agents {
    /// The first has precedence.
    pub agent_dirs: Vec<PathBuf>,
    pub model_roles: BTreeMap<String, String>,
    pub toolsets: BTreeMap<String, Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    roles: BTreeMap<String, String>,
    toolsets: BTreeMap<String, Vec<String>>,
    /// Overrides the rest of its file for steps that pi runs, which here is all of them.
    pi: Option<Box<Settings>>,
}

impl Places {
    /// An untrusted project has no say, even in a chart of the user's own.
    pub fn agents(&self, chart: &Path) -> Result<Agents> {
        let mut agents = Agents::default();
        let project_charts = self.project_charts().into_iter().rev().filter(|folder| self.trusts(folder));
        for folder in [self.user_charts()].into_iter().chain(project_charts) {
            let mut section: Option<Box<Settings>> = files::read(&folder.join("settings.json"))?;
            while let Some(settings) = section {
                agents.model_roles.extend(settings.roles);
                agents.toolsets.extend(settings.toolsets);
                section = settings.pi;
            }
        }
        let project = Some(self.project_with([".pi", ".agents"])).filter(|project| self.trusts(project));
        let folders = &mut agents.agent_dirs;
        folders.push(chart.with_file_name("agents"));
        folders.extend(project.iter().flat_map(|project| [project.join(".pi/agents"), project.join(".agents")]));
        folders.extend([expand_home("~/.agents"), self.pi.join("agents")]);
        for base in [self.pi.clone()].into_iter().chain(project.map(|project| project.join(".pi"))) {
            folders.extend(packages(&base).iter().flat_map(|source| package_agents(source, &base)));
        }
        Ok(agents)
    }

    /// Whether pi loads Hyperchart's own extension here. It would refuse to start with a second tool of that name.
    pub fn has_original_extension(&self) -> bool {
        let sources = [self.pi.clone(), self.cwd.join(".pi")].into_iter().flat_map(|base| packages(&base));
        sources.into_iter().any(|source| source.contains("pi-hyperchart") || source.contains("surprisal-io/hyperchart"))
    }
}

/// The sources of the packages that pi's settings in this folder install.
fn packages(base: &Path) -> Vec<String> {
    let settings: Value = files::read_if_sound(&base.join("settings.json")).unwrap_or_default();
    let packages = settings["packages"].as_array().into_iter().flatten();
    packages.filter_map(|package| package.as_str().or(package["source"].as_str())).map(Into::into).collect()
}

fn package_agents(source: &str, base: &Path) -> Vec<PathBuf> {
    let root = match source.strip_prefix("npm:") {
        Some(named) => {
            let version = named.rfind('@').filter(|&at| at > 0).unwrap_or(named.len());
            base.join("npm/node_modules").join(&named[..version])
        }
        None => base.join(expand_home(source.trim_start_matches("file:"))),
    };
    let manifest: Value = files::read_if_sound(&root.join("package.json")).unwrap_or_default();
    let lists = [&manifest["pi-subagents"]["agents"], &manifest["pi"]["subagents"]["agents"]];
    let declared = lists.into_iter().filter_map(Value::as_array).flatten().filter_map(Value::as_str);
    declared.chain(["agents"]).map(|folder| root.join(folder)).filter(|folder| folder.is_dir()).collect()
}
