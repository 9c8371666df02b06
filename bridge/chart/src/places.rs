//! The folders that pi's own host uses, as seen from one working directory.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tau_protocol::{paths, trust};

use crate::ops::Refused;

#[derive(Clone, Debug)]
pub struct Places {
    /// Canonical. Runs belong to it.
    pub cwd: PathBuf,
    /// pi's folder of settings.
    pub pi: PathBuf,
}

impl Places {
    pub fn new(cwd: &Path) -> Self {
        Self { cwd: canonical(cwd), pi: canonical(&paths::pi_dir()) }
    }

    pub fn user_charts(&self) -> PathBuf {
        self.pi.join("hypercharts")
    }

    pub fn runs(&self) -> PathBuf {
        self.user_charts().join("runs")
    }

    /// The nearest folder, from here upwards, that holds one of these.
    pub(crate) fn project_with(&self, markers: [&str; 2]) -> &Path {
        let is_marked = |folder: &&Path| markers.iter().any(|marker| folder.join(marker).is_dir());
        self.cwd.ancestors().find(is_marked).unwrap_or(&self.cwd)
    }

    /// The first has precedence.
    pub(crate) fn project_charts(&self) -> [PathBuf; 2] {
        let project = self.project_with([".pi", ".hypercharts"]);
        [project.join(".pi/hypercharts"), project.join(".hypercharts")]
    }

    /// Whether what is at this path may run, or decide what runs.
    pub(crate) fn trusts(&self, path: &Path) -> bool {
        // A link in the user's own folder is their choice, wherever it leads. `..` is no link.
        let is_plain = path.components().all(|part| part != std::path::Component::ParentDir);
        let own = self.user_charts();
        let is_own = |path: &Path| path.starts_with(&own) && !path.starts_with(self.runs());
        let is_trusted = |path: &Path| {
            let resolved = canonical(path);
            is_own(&resolved) || resolved.ancestors().find(|folder| folder.is_dir()).is_some_and(trust::is_trusted)
        };
        // Guards, agents and extensions come from beside a chart, also if it is only a link to a trusted one.
        let beside = path.parent().filter(|_| !path.is_dir());
        (is_plain && is_own(path)) || (is_trusted(path) && beside.is_none_or(is_trusted))
    }

    pub(crate) fn require_trust(&self, chart: &Path) -> Result<()> {
        if self.trusts(chart) {
            return Ok(());
        }
        let beside = canonical(chart.parent().unwrap_or(chart));
        let chart = if self.trusts(&beside) { canonical(chart) } else { beside.join(crate::files::name_of(chart)) };
        let project = self.project_with([".pi", ".hypercharts"]);
        let folder = if chart.starts_with(project) && project != paths::expand_home("~") {
            project
        } else {
            chart.parent().unwrap_or(&chart)
        };
        let (chart, folder) = (chart.display(), quoted(&folder.to_string_lossy()));
        Err(Refused(format!(
            "loading {chart} runs its code, and its project is not trusted. Read it, then run `ht trust {folder}`"
        ))
        .into())
    }
}

/// `$XDG_DATA_HOME/tau/chart`.
pub fn data_dir() -> PathBuf {
    paths::xdg_home("XDG_DATA_HOME", ".local/share").join("tau/chart")
}

pub fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// A word of a command that a message suggests.
pub fn quoted(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| format!("{word:?}"), Into::into)
}

/// After an upgrade the running binary has no name, and the one in its place serves as well.
pub fn ht() -> Result<PathBuf> {
    match env::var_os(tau_protocol::services::HT_VARIABLE) {
        Some(path) => Ok(path.into()),
        None => Ok(env::current_exe()?.to_string_lossy().trim_end_matches(" (deleted)").into()),
    }
}
