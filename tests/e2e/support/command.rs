//! Commands that run outside any terminal.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::process::{Child, Command, Stdio};

use super::{Value, process, until};

/// A command that was started. Dropping it ends it.
pub struct Running {
    child: Child,
    description: String,
    stdout: File,
    stderr: File,
}

#[derive(Debug)]
pub struct Outcome {
    pub command: String,
    /// `None` after a signal.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

fn contents(file: &File) -> String {
    let mut bytes = vec![0; file.metadata().unwrap().len() as usize];
    file.read_exact_at(&mut bytes, 0).unwrap();
    String::from_utf8_lossy(&bytes).into_owned()
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let [stdout, stderr] = [(); 2].map(|()| tempfile::tempfile().unwrap());
        command.stdin(Stdio::null()).stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap());
        let description = format!("{:?} {:?}", command.get_program(), command.get_args().collect::<Vec<_>>());
        Self { child: command.spawn().expect(&description), description, stdout, stderr }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// What it has printed so far.
    pub fn stdout(&self) -> String {
        contents(&self.stdout)
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    #[track_caller]
    pub fn finish(mut self) -> Outcome {
        let (_, status) = until(|| (&self.description, self.child.try_wait().unwrap()), |seen| seen.1.is_some());
        let (command, status) = (self.description.clone(), status.unwrap().code());
        Outcome { command, status, stdout: self.stdout(), stderr: contents(&self.stderr) }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if self.is_running() {
            process::kill_tree(self.pid());
            let _ = self.child.wait();
        }
    }
}

impl Outcome {
    /// The output, less its last newline, of a command that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, Some(0), "{} said: {}", self.command, self.stderr);
        self.stdout.strip_suffix('\n').unwrap_or(&self.stdout).to_owned()
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// Exit status 1, and a message that names the cause.
    #[track_caller]
    pub fn fails_with(self, cause: &str) {
        self.exits_with(1, cause);
    }

    #[track_caller]
    pub fn exits_with(self, status: i32, cause: &str) {
        let is_right = self.status == Some(status) && self.stderr.contains(cause);
        assert!(is_right, "expected {status} and {cause:?} from {self:#?}");
    }
}
