//! Runs the short commands of a monitor, which need no terminal.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use rustix::process::{Pid, Signal, kill_process_group};
use tau_agent::Cancel;

const MAX_OUTPUT_BYTES: u64 = 1 << 20;

#[derive(Clone)]
pub struct Runner {
    pub shell: String,
    pub cwd: PathBuf,
    pub env: BTreeMap<String, String>,
    /// Set when the session ends.
    pub cancel: Cancel,
}

impl Runner {
    /// Its status and output. Without `input`, that includes its errors. A failure reads on from "the command".
    pub fn run(&self, line: &str, input: Option<&str>, timeout: Duration) -> Result<(ExitStatus, String)> {
        let (mut reader, writer) = std::io::pipe()?;
        let errors = if input.is_some() { Stdio::null() } else { writer.try_clone()?.into() };
        let mut child = (Command::new(&self.shell).args(["-c", line]).current_dir(&self.cwd))
            .env_clear()
            .envs(&self.env)
            .stdin(Stdio::piped())
            .stdout(writer)
            .stderr(errors)
            .process_group(0)
            .spawn()
            .map_err(|error| anyhow!("could not start: {error}"))?;
        let (group, input) = (Pid::from_child(&child), input.unwrap_or_default().to_owned());
        let (sender, done) = mpsc::channel();
        let cancelled = sender.clone();
        let _waker = self.cancel.on_cancel(move || drop(cancelled.send(None)));
        thread::spawn(move || {
            // It need not read its input.
            let _ = child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
            let mut output = Vec::new();
            let _ = reader.by_ref().take(MAX_OUTPUT_BYTES + 1).read_to_end(&mut output);
            drop(reader);
            let _ = sender.send(Some((child.wait(), output)));
        });
        let Ok(Some((status, output))) = done.recv_timeout(timeout) else {
            let _ = kill_process_group(group, Signal::KILL);
            return Err(anyhow!("did not end within {} ms", timeout.as_millis()));
        };
        ensure!(output.len() as u64 <= MAX_OUTPUT_BYTES, "printed more than {} MiB", MAX_OUTPUT_BYTES >> 20);
        Ok((status?, String::from_utf8_lossy(&output).into_owned()))
    }
}
