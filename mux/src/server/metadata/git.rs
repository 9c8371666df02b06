//! Looking at a repository without running anything that it configures.

use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use tau_protocol::methods::process::Git;

use super::manifest::read_small;
use crate::signals::wait_readable;

/// For all the commands of one look, and within the five seconds that τ-mux's clients wait.
const PATIENCE: Duration = Duration::from_secs(4);
const MAX_OUTPUT_BYTES: usize = 64 << 20;
const ABBREVIATED: usize = 7;
/// Otherwise git would run in each submodule, with that one's filters.
const SHALLOW: &str = "--ignore-submodules=dirty";

fn git_directory(cwd: &Path) -> Option<PathBuf> {
    cwd.ancestors().find_map(|directory| {
        let dot_git = directory.join(".git");
        // In a worktree or a submodule, it is a file that names the directory.
        let linked = read_small(&dot_git).and_then(|link| Some(directory.join(link.strip_prefix("gitdir:")?.trim())));
        Some(linked.unwrap_or(dot_git)).filter(|found| found.join("HEAD").is_file())
    })
}

/// The branch, or the abbreviated commit where there is none.
pub fn branch(cwd: &Path) -> Option<String> {
    let head = read_small(&git_directory(cwd)?.join("HEAD"))?;
    match head.trim().strip_prefix("ref: refs/heads/") {
        // A repository that keeps its refs in a reftable leaves this decoy.
        Some(".invalid") => Some(Reader::new(cwd).text(&["branch", "--show-current"]).ok()?.trim().to_owned()),
        Some(name) => Some(name[..name.floor_char_boundary(256)].to_owned()),
        None => head.get(..ABBREVIATED).filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit())).map(str::to_owned),
    }
    .filter(|name| !name.is_empty())
}

/// `None` outside any repository.
pub fn status(cwd: &Path) -> Option<Result<Git>> {
    git_directory(cwd).map(|_| Reader::new(cwd).status())
}

struct Reader<'a> {
    cwd: &'a Path,
    deadline: Instant,
    /// These come after all of the repository's own configuration.
    overrides: Vec<(OsString, &'static str)>,
}

impl<'a> Reader<'a> {
    fn new(cwd: &'a Path) -> Self {
        // The last shows whether this git takes them.
        let overrides = [("core.fsmonitor", ""), ("core.hooksPath", "/dev/null"), ("tau.overrides", "")];
        let overrides = overrides.map(|(name, value)| (name.into(), value)).into();
        Self { cwd, deadline: Instant::now() + PATIENCE, overrides }
    }

    fn status(mut self) -> Result<Git> {
        // Comparing a file runs its filter, and only a filter that is named can be turned off.
        let settings = self.run(&["config", "--list", "--name-only", "-z"])?;
        if !settings.ends_with(b"tau.overrides\0") {
            bail!("git 2.31 or later is needed, to turn off a repository's programs");
        }
        let filters = settings.split(|&byte| byte == 0).filter(|name| name.starts_with(b"filter."));
        self.overrides.extend(filters.map(|name| (OsStr::from_bytes(name).to_owned(), "")));

        let mut git = read_status(&self.text(&["status", "--porcelain=v2", "--branch", "-unormal", SHALLOW])?);
        if !git.head.is_empty() && git.staged + git.unstaged + git.conflicts > 0 {
            let changes = ["diff-index", "--numstat", "-M", "--no-ext-diff", "--no-textconv", SHALLOW, "HEAD", "--"];
            for line in self.text(&changes)?.lines() {
                let mut counts = line.split('\t').map(|count| count.parse().unwrap_or(0));
                git.insertions += counts.next().unwrap_or(0);
                git.deletions += counts.next().unwrap_or(0);
            }
        }
        Ok(git)
    }

    fn text(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(arguments)?).into_owned())
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        // From the root, so that a relative entry of `PATH` finds nothing in the repository.
        command.current_dir("/").arg("-C").arg(self.cwd).args(["--no-pager", "--no-optional-locks"]).args(arguments);
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_bytes().starts_with(b"GIT_")) {
            command.env_remove(name);
        }
        // A partial clone would fetch what it lacks, with its own ssh command or helper.
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
        command.env("GIT_CONFIG_COUNT", self.overrides.len().to_string());
        for (index, (name, value)) in self.overrides.iter().enumerate() {
            command.env(format!("GIT_CONFIG_KEY_{index}"), name).env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        command
    }

    fn run(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let mut command = self.command(arguments);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().context("cannot run git")?;
        let output = child.stdout.take().context("git has no output").and_then(|pipe| self.read_in_time(pipe));
        if output.is_err() {
            let _ = child.kill();
        }
        let status = child.wait()?;
        if output.is_ok() && !status.success() {
            bail!("`git {}` failed with {status}", arguments[0]);
        }
        output
    }

    fn read_in_time(&self, mut pipe: impl Read + AsFd) -> Result<Vec<u8>> {
        let (mut output, mut buffer) = (Vec::new(), [0; 16 * 1024]);
        while output.len() < MAX_OUTPUT_BYTES {
            let left = self.deadline.checked_duration_since(Instant::now());
            let left = left.with_context(|| format!("git took more than {} seconds", PATIENCE.as_secs()))?;
            if wait_readable([Some(pipe.as_fd())], Some(left))? == [true] {
                match pipe.read(&mut buffer)? {
                    0 => return Ok(output),
                    length => output.extend_from_slice(&buffer[..length]),
                }
            }
        }
        bail!("git printed more than {} MiB", MAX_OUTPUT_BYTES >> 20)
    }
}

/// Reads git's second porcelain format.
fn read_status(text: &str) -> Git {
    let mut git = Git::default();
    let count = |signed: &str| signed.trim_start_matches(['+', '-']).parse().unwrap_or(0);
    for line in text.lines() {
        match *line.splitn(4, ' ').collect::<Vec<_>>() {
            ["#", "branch.oid", id] if id != "(initial)" => git.head = id.chars().take(ABBREVIATED).collect(),
            ["#", "branch.head", name] => (git.branch, git.detached) = (name.into(), name == "(detached)"),
            ["#", "branch.upstream", name] => git.upstream = name.into(),
            ["#", "branch.ab", ahead, behind] => (git.ahead, git.behind) = (count(ahead), count(behind)),
            ["1" | "2", sides, ..] => {
                git.staged += u64::from(!sides.starts_with('.'));
                git.unstaged += u64::from(!sides.ends_with('.'));
            }
            ["u", ..] => git.conflicts += 1,
            ["?", ..] => git.untracked += 1,
            _ => {}
        }
    }
    git
}
