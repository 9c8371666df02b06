//! A git worktree for one agent, in a folder beside its repository.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::failure::Failure;

pub struct Worktree {
    pub branch: String,
    path: String,
    /// Where the caller stood, from the top of its own worktree.
    prefix: String,
    origin: String,
    is_branch_new: bool,
}

fn git(directory: &str, arguments: &[&str]) -> Result<String, Failure> {
    let output = Command::new("git").args(["-C", directory]).args(arguments).output();
    let output = output.map_err(|error| Failure::error(format!("cannot run git: {error}")))?;
    if !output.status.success() {
        return Err(Failure::error(format!("git: {}", String::from_utf8_lossy(&output.stderr))));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned())
}

impl Worktree {
    /// Checks out `branch`, which starts at HEAD if it is new. Without one, it is the first free `AGENT-N`.
    pub fn add(origin: &str, branch: Option<String>, agent: &str) -> Result<Self, Failure> {
        let shared = PathBuf::from(git(origin, &["rev-parse", "--path-format=absolute", "--git-common-dir"])?);
        let repository = shared.parent().filter(|_| shared.ends_with(".git")).unwrap_or(&shared);
        let path_of = |branch: &str| format!("{}-worktrees/{}", repository.display(), branch.replace('/', "-"));
        let exists = |branch: &str| git(origin, &["show-ref", "--verify", &format!("refs/heads/{branch}")]).is_ok();
        let is_free = |branch: &String| !exists(branch) && !Path::new(&path_of(branch)).exists();
        let branch =
            branch.or_else(|| (1..).map(|number| format!("{agent}-{number}")).find(is_free)).unwrap_or_default();
        let branch = git(origin, &["check-ref-format", "--branch", &branch])?;
        let (path, is_branch_new) = (path_of(&branch), !exists(&branch));
        // git would make the branch before it found this out.
        if Path::new(&path).exists() {
            return Err(Failure::error(format!(
                "{path} exists already; name another branch, or start there with --cwd"
            )));
        }
        let prefix = git(origin, &["rev-parse", "--show-prefix"])?;
        let place: &[&str] = if is_branch_new { &["-b", &branch, &path, "HEAD"] } else { &[&path, &branch] };
        git(origin, &[&["worktree", "add", "--quiet"], place].concat())?;
        Ok(Self { branch, path, prefix, origin: origin.to_owned(), is_branch_new })
    }

    /// The caller's place in the repository, if git tracks that.
    pub fn directory(&self) -> String {
        let inside = format!("{}/{}", self.path, self.prefix);
        if Path::new(&inside).is_dir() { inside.trim_end_matches('/').to_owned() } else { self.path.clone() }
    }

    /// For an agent that did not start. git refuses if that would lose any work.
    pub fn undo(self) {
        if git(&self.origin, &["worktree", "remove", &self.path]).is_ok() && self.is_branch_new {
            let _ = git(&self.origin, &["branch", "--delete", &self.branch]);
        }
    }
}
