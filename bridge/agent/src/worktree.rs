//! A git worktree for one agent, in a folder beside its repository.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Result, anyhow, bail};

pub struct Worktree {
    /// If it is detached, the name of its folder.
    pub branch: String,
    pub path: String,
    /// Where the caller stood, from the top of its own worktree.
    prefix: String,
    origin: String,
    is_branch_new: bool,
}

fn git(directory: &str, arguments: &[&str]) -> Result<String> {
    let output = Command::new("git").args(["-C", directory]).args(arguments).output();
    let output = output.map_err(|error| anyhow!("cannot run git: {error}"))?;
    if !output.status.success() {
        bail!("git: {}", String::from_utf8_lossy(&output.stderr).trim_end());
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned())
}

impl Worktree {
    /// Checks out `branch`, which starts at HEAD if it is new. Without one, it is the first free `AGENT-N`.
    pub fn add(origin: &str, branch: Option<String>, agent: &str) -> Result<Self> {
        Self::create(origin, branch, agent, false)
    }

    /// Checks out HEAD on no branch, as the first free `AGENT-N`.
    pub fn detached(origin: &str, agent: &str) -> Result<Self> {
        Self::create(origin, None, agent, true)
    }

    fn create(origin: &str, branch: Option<String>, agent: &str, detach: bool) -> Result<Self> {
        let shared = PathBuf::from(git(origin, &["rev-parse", "--path-format=absolute", "--git-common-dir"])?);
        let repository = shared.parent().filter(|_| shared.ends_with(".git")).unwrap_or(&shared);
        let path_of = |branch: &str| format!("{}-worktrees/{}", repository.display(), branch.replace('/', "-"));
        let exists = |branch: &str| git(origin, &["show-ref", "--verify", &format!("refs/heads/{branch}")]).is_ok();
        let is_free = |branch: &String| !exists(branch) && !Path::new(&path_of(branch)).exists();
        let branch =
            branch.or_else(|| (1..).map(|number| format!("{agent}-{number}")).find(is_free)).unwrap_or_default();
        let branch = git(origin, &["check-ref-format", "--branch", &branch])?;
        let (path, is_branch_new) = (path_of(&branch), !detach && !exists(&branch));
        // git would make the branch before it found this out.
        if Path::new(&path).exists() {
            bail!("{path} exists already; name another branch, or start there with --cwd");
        }
        let prefix = git(origin, &["rev-parse", "--show-prefix"])?;
        let place: &[&str] = match (detach, is_branch_new) {
            (true, _) => &["--detach", &path, "HEAD"],
            (_, true) => &["-b", &branch, &path, "HEAD"],
            _ => &[&path, &branch],
        };
        git(origin, &[&["worktree", "add", "--quiet"], place].concat())?;
        Ok(Self { branch, path, prefix, origin: origin.to_owned(), is_branch_new })
    }

    /// The caller's place in the repository, if git tracks that.
    pub fn directory(&self) -> String {
        let inside = format!("{}/{}", self.path, self.prefix);
        if Path::new(&inside).is_dir() { inside.trim_end_matches('/').to_owned() } else { self.path.clone() }
    }

    /// For an agent that did not start. git refuses if that would lose any work. Says whether it is gone.
    pub fn undo(self) -> bool {
        let removal = ["-c", "status.showUntrackedFiles=normal", "worktree", "remove", &self.path];
        let is_gone = git(&self.origin, &removal).is_ok();
        if is_gone && self.is_branch_new {
            let _ = git(&self.origin, &["branch", "--delete", &self.branch]);
        }
        is_gone
    }
}
