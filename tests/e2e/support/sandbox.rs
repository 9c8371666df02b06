//! A scratch home with a socket of its own, and the server that runs there.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::{Connection, Outcome, Running, Signal, Value, json, process, until};

/// The shell's prompt, as it reads on a row that is trimmed on the right.
pub const PROMPT: &str = "sh$";
/// How long a server gets to stop by itself when the sandbox is dropped.
const GRACE: Duration = Duration::from_secs(5);

fn binaries() -> PathBuf {
    let ours = Path::new(env!("CARGO_BIN_EXE_tau")).parent().unwrap();
    std::env::var_os("TAU_BINARIES").map_or(ours.to_owned(), |folder| fs::canonicalize(folder).unwrap())
}

/// The path of the `tau` or `ht` under test.
pub fn built(name: &str) -> String {
    binaries().join(name).display().to_string()
}

pub struct Sandbox {
    _directory: TempDir,
    /// Also the directory that commands start in.
    pub home: PathBuf,
    pub socket: PathBuf,
    env: BTreeMap<String, String>,
}

impl Sandbox {
    /// A sandbox with no server yet.
    pub fn new() -> Self {
        // Not $TMPDIR, which may be too long for a socket's path.
        let directory = tempfile::Builder::new().prefix("tau-test").tempdir_in("/tmp").unwrap();
        let root = directory.path().canonicalize().unwrap();
        let (home, socket) = (root.join("home"), root.join("socket"));
        let mut sandbox = Self { _directory: directory, home, socket, env: BTreeMap::new() };
        sandbox.set_env("HOME", sandbox.path(""));
        sandbox.set_env("HT_SOCKET_PATH", sandbox.socket.display().to_string());
        sandbox.set_env("PATH", format!("{}:{}:/usr/bin:/bin", sandbox.path("bin"), binaries().display()));
        sandbox.set_env("XDG_STATE_HOME", sandbox.path("state"));
        sandbox.set_env("SHELL", "/bin/sh");
        sandbox.set_env("PS1", format!("{PROMPT} "));
        sandbox.set_env("LANG", "C.UTF-8");
        sandbox.set_env("TERM", "xterm-256color");
        sandbox.set_env("COLORTERM", "truecolor");
        // A login shell reads /etc/profile, which may replace both.
        sandbox.write(".profile", format!("PS1='{PROMPT} '\nPATH='{}'\n", sandbox.env["PATH"]));
        sandbox.mkdir("bin");
        sandbox
    }

    /// A sandbox whose server runs, with one shell and nobody attached.
    #[track_caller]
    pub fn started() -> Self {
        let sandbox = Self::new();
        sandbox.start();
        sandbox
    }

    /// For every command from now on.
    pub fn set_env(&mut self, name: &str, value: impl Into<String>) {
        self.env.insert(name.to_owned(), value.into());
    }

    /// The absolute path of a file in the home.
    pub fn path(&self, name: &str) -> String {
        self.home.join(name).display().to_string().trim_end_matches('/').to_owned()
    }

    pub fn mkdir(&self, name: &str) -> String {
        fs::create_dir_all(self.home.join(name)).unwrap();
        self.path(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        let path = self.home.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self.path(name)
    }

    /// Empty if there is no such file yet.
    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.home.join(name)).unwrap_or_default()).into_owned()
    }

    /// Puts a shell script on the `PATH`, and returns its path.
    pub fn script(&self, name: &str, body: &str) -> String {
        self.install(&self.write(&format!("{name}.source"), format!("#!/bin/sh\n{body}\n")), name)
    }

    /// Puts a copy of a program on the `PATH`, as a new file, and returns its path.
    pub fn install(&self, source: &str, name: &str) -> String {
        // Another test's fork could inherit a file that we write ourselves, and then it cannot be executed.
        self.run(&format!("install -m 755 '{source}' bin/{name}")).ok();
        self.path(&format!("bin/{name}"))
    }

    /// The folder of the server's log and saved state.
    pub fn state_dir(&self) -> PathBuf {
        Path::new(self.status()["log_path"].as_str().unwrap()).parent().unwrap().to_owned()
    }

    /// A command with the sandbox's environment and no other. The line is split as a shell would, but not expanded.
    pub fn command(&self, line: &str) -> Command {
        let words = shlex::split(line).unwrap();
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).env_clear().envs(&self.env).current_dir(&self.home);
        command
    }

    pub fn launch(&self, line: &str) -> Running {
        Running::start(&mut self.command(line))
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> Outcome {
        self.launch(line).finish()
    }

    /// Runs a shell script.
    #[track_caller]
    pub fn sh(&self, script: &str) -> Outcome {
        Running::start(self.command("sh -c").arg(script)).finish()
    }

    /// The output of an `ht` command that must succeed.
    #[track_caller]
    pub fn ht(&self, arguments: &str) -> String {
        self.run(&format!("ht {arguments}")).ok()
    }

    #[track_caller]
    pub fn connect(&self) -> Connection {
        Connection::open(&self.socket)
    }

    /// The result of a call that must succeed.
    #[track_caller]
    pub fn call(&self, method: &str, params: Value) -> Value {
        self.connect().call(method, params)
    }

    /// The result of a method that needs no params.
    #[track_caller]
    pub fn get(&self, method: &str) -> Value {
        self.call(method, json!({}))
    }

    /// A connection that receives every event from now on.
    #[track_caller]
    pub fn events(&self) -> Connection {
        let mut connection = self.connect();
        connection.call("events.subscribe", json!({}));
        connection
    }

    #[track_caller]
    pub fn status(&self) -> Value {
        self.get("system.status")
    }

    #[track_caller]
    pub fn server_pid(&self) -> u32 {
        self.status()["server_pid"].as_u64().unwrap() as u32
    }

    /// Waits until it runs.
    #[track_caller]
    pub fn service_pid(&self, name: &str) -> u32 {
        let find = || self.get("service.list").as_array()?.iter().find(|it| it["name"] == name)?["pid"].as_u64();
        until(find, Option::is_some).unwrap() as u32
    }

    #[track_caller]
    pub fn keeper_pid(&self) -> u32 {
        self.status()["keeper_pid"].as_u64().unwrap() as u32
    }

    #[track_caller]
    pub fn start(&self) {
        self.run("tau start").ok();
    }

    #[track_caller]
    pub fn stop(&self) {
        self.run("tau stop").ok();
    }

    /// Kills the server, and returns once another answers.
    #[track_caller]
    pub fn crash(&self) {
        let old = self.server_pid();
        process::kill(old);
        assert_ne!(self.server_pid(), old);
    }

    /// Returns once a new server answers.
    #[track_caller]
    pub fn upgrade(&self) {
        let old = self.server_pid();
        self.run("tau upgrade").ok();
        assert_ne!(self.server_pid(), old);
    }

    #[track_caller]
    pub fn wait_until_stopped(&self) {
        until(|| self.lock_holder(), Option::is_none);
    }

    /// The keeper's pid from the lock beside the socket, which works even while the server hangs.
    fn lock_holder(&self) -> Option<String> {
        let path = self.socket.with_extension("lock");
        File::open(&path).ok()?.try_lock_shared().err()?;
        fs::read_to_string(path).ok()
    }

    fn log(&self) -> Option<String> {
        let mut folders = fs::read_dir(self.home.join("state/tau")).ok()?.flatten();
        folders.find_map(|folder| fs::read_to_string(folder.path().join("server.log")).ok())
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        let log = self.log().unwrap_or_default();
        let (began, mut asked) = (Instant::now(), None);
        while let Some(holder) = self.lock_holder().filter(|_| began.elapsed() < 2 * GRACE) {
            match holder.trim().parse() {
                Ok(keeper) if began.elapsed() > GRACE => process::kill_tree(keeper),
                Ok(keeper) if asked.replace(keeper) != Some(keeper) => {
                    process::signal(keeper, Signal::TERM);
                    process::signal(keeper, Signal::CONT);
                }
                _ => {}
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        if std::thread::panicking() {
            eprintln!("The server's log:\n{log}");
        } else {
            // The keeper hides a crash so well that a test could pass over one.
            assert!(!log.contains("panicked"), "the server's log has a panic:\n{log}");
        }
    }
}
