//! Running `tau` and `ht` on another machine, through the system's OpenSSH and the user's own configuration of it.

use std::ffi::OsString;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, IsTerminal};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::process::{Command, ExitStatus, Stdio};

use crate::VERSION;
use crate::paths::private_directory;

/// What `ssh` exits with when the fault is its own, and not the remote program's.
const SSH_FAILED: i32 = 255;

/// One connection serves every call for a while. A host that goes silent is given up on within 10 seconds.
const OPTIONS: [&str; 8] = [
    "ControlMaster=auto",
    "ControlPersist=120",
    "ConnectTimeout=8",
    "ServerAliveInterval=2",
    "ServerAliveCountMax=4",
    "LogLevel=ERROR",
    // Every key belongs to the panes, `~.` included.
    "EscapeChar=none",
    "RemoteCommand=none",
];

/// Runs in the remote `sh`, with our version and then the command, before a `RUN`. It is one line with no single quote
/// or backslash, so any login shell passes it on unchanged. A command over SSH does not get the user's own `PATH`.
const SCRIPT: &str = concat!(
    r#"PATH="$PATH:$HOME/.cargo/bin:$HOME/.local/bin"; ours="tau $1"; shift; "#,
    r#"fix="in a clone of $ours there, run: cargo install --locked --path ."; "#,
    r#"theirs=$(tau --version 2>/dev/null) || { echo "tau is not installed on $(uname -n); $fix" >&2; exit 1; }; "#,
    r#"[ "$theirs" = "$ours" ] || echo "$(uname -n) has $theirs and this is $ours; $fix && tau upgrade" >&2; "#,
);
const RUN: &str = r#"exec env "$@""#;
/// Without a terminal nothing hangs up on the program, so the end of its unused input does.
const RUN_UNTIL_HANG_UP: &str = r#"exec 3<&0; (cat <&3; kill -HUP $$) >/dev/null 2>&1 & exec env "$@" </dev/null 3<&-"#;

/// What the remote program reads.
#[derive(Clone, Copy, PartialEq)]
pub enum Input {
    Terminal,
    /// Our standard input, all of which `ssh` takes whether the program reads it or not.
    Ours,
    Nothing,
}

/// A destination as `ssh` takes it: a host, `user@host`, or a name from `~/.ssh/config`.
#[derive(Clone, Debug)]
pub struct Host(String);

impl std::str::FromStr for Host {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if name.is_empty() || name.starts_with('-') || name.contains(|c: char| c.is_whitespace() || c.is_control()) {
            return Err(format!("{name:?} is not a host, which looks like build or me@example.com"));
        }
        Ok(Self(name.to_owned()))
    }
}

impl std::fmt::Display for Host {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl Host {
    /// The `ssh` that runs `words` there, each arriving as one argument. Leading `NAME=value` words set variables.
    pub fn command(&self, words: &[OsString], input: Input) -> io::Result<Command> {
        let words = words.iter().map(|word| word.as_encoded_bytes());
        let line = shlex::bytes::try_join(words).map_err(io::Error::other)?;
        let run = if input == Input::Nothing { RUN_UNTIL_HANG_UP } else { RUN };
        let line = [format!("sh -c '{SCRIPT}{run}' sh {VERSION} ").as_bytes(), &line].concat();
        let mut ssh = Command::new("ssh");
        ssh.args(OPTIONS.iter().flat_map(|option| ["-o", option]));
        // `%C` alone is the same for two names that reach one address through different proxies.
        let mut name = DefaultHasher::new();
        self.0.hash(&mut name);
        ssh.arg("-S").arg(control_folder()?.join(format!("{:08x}%C", name.finish() as u32)));
        ssh.arg(if input == Input::Terminal { "-t" } else { "-T" });
        ssh.arg("--").arg(&self.0).arg(OsString::from_vec(line));
        Ok(ssh)
    }

    /// Runs this process's own command line there, less the `option` that named the host, and gives its exit status.
    pub fn run_own_command(&self, program: &str, option: &str, reads_input: bool) -> io::Result<u8> {
        let mut words: Vec<OsString> = [program.into()].into_iter().chain(std::env::args_os().skip(1)).collect();
        if let Some(at) = words.iter().position(|word| word == option || *word == *format!("{option}={self}")) {
            words.drain(at..=at + usize::from(words[at] == option));
        }
        // A job in the background is stopped if it touches the terminal.
        let our_group = crate::process::group_of(rustix::process::getpid());
        let has_terminal = rustix::termios::tcgetpgrp(io::stdin()).is_ok_and(|group| Some(group) == our_group);
        let input = match reads_input {
            _ if has_terminal && io::stdout().is_terminal() => Input::Terminal,
            true => Input::Ours,
            false => Input::Nothing,
        };
        let stdin = if input == Input::Nothing { Stdio::piped() } else { Stdio::inherit() };
        let mut ssh = self.command(&words, input)?.stdin(stdin).spawn().map_err(no_ssh)?;
        let _open_while_we_live = ssh.stdin.take();
        let status = ssh.wait()?;
        exit_status(status).ok_or_else(|| io::Error::other(format!("cannot reach {self}, or the link was lost")))
    }
}

/// The remote program's status; `None` if the link failed.
pub fn exit_status(ssh: ExitStatus) -> Option<u8> {
    ssh.code().filter(|&code| code != SSH_FAILED).map(|code| code as u8)
}

pub fn no_ssh(cause: io::Error) -> io::Error {
    io::Error::other(format!("cannot run ssh ({cause}); install OpenSSH's client"))
}

/// Whoever can reach a control socket can use its connection, so the folder must be ours alone.
fn control_folder() -> io::Result<std::path::PathBuf> {
    let folder = crate::paths::socket_dir().join("ssh");
    private_directory(&folder)?;
    for path in folder.ancestors().take(2) {
        let found = fs::symlink_metadata(path)?;
        if found.uid() != rustix::process::geteuid().as_raw() || found.mode() & 0o022 != 0 {
            return Err(io::Error::other(format!("{} is not yours alone", path.display())));
        }
    }
    Ok(folder)
}
