//! `tau list`: the user's servers, found by the note that each leaves in its state directory.

use std::collections::BTreeMap;
use std::io::Write;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::Result;
use serde::Serialize;
use tau_protocol::methods::system::{ServerStatus, Status};
use tau_protocol::paths::private_directory;
use tau_protocol::{Client, ClientError, files, paths};

use super::say;
use crate::chrome::text::visible;

/// Holds the path of the server's socket.
const NOTE: &str = "socket-path";
/// One stuck server must not hide the others.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Serialize)]
struct Listed {
    /// For `-L`; the socket's path if the server has no name.
    name: String,
    /// Null if it does not answer.
    status: Option<ServerStatus>,
}

/// Called by a server as it starts.
pub fn enlist(socket: &Path) {
    let folder = paths::state_dir(socket);
    if !folder.join(NOTE).exists() {
        let write =
            |()| files::replace(&folder.join(NOTE), 0o600, |mut file| file.write_all(socket.as_os_str().as_bytes()));
        let _ = private_directory(&folder).and_then(write);
    }
}

fn running() -> Vec<Listed> {
    let folders = fs::read_dir(paths::state_root()).into_iter().flatten().flatten();
    let notes = folders.filter_map(|folder| fs::read(folder.path().join(NOTE)).ok());
    let sockets = notes.map(|path| PathBuf::from(std::ffi::OsString::from_vec(path)));
    let mut found: BTreeMap<PathBuf, Option<ServerStatus>> = sockets.map(|socket| (socket, None)).collect();
    let (sender, answers) = mpsc::channel();
    for socket in found.keys().cloned() {
        let sender = sender.clone();
        thread::spawn(move || {
            let answer = Client::connect(&socket).and_then(|mut server| server.call(&Status {}));
            let _ = sender.send((answer, socket));
        });
    }
    drop(sender);
    let deadline = Instant::now() + PATIENCE;
    while let Ok((answer, socket)) = answers.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
        match answer {
            Err(ClientError::NoServer(_)) => found.remove(&socket),
            answer => found.insert(socket, answer.ok()),
        };
    }
    let name = |socket: &Path| socket.strip_prefix(paths::socket_dir()).unwrap_or(socket).display().to_string();
    found.into_iter().map(|(socket, status)| Listed { name: name(&socket), status }).collect()
}

pub fn run(json: bool) -> Result<()> {
    let servers = running();
    if json {
        say(serde_json::to_string_pretty(&servers)?);
    } else if servers.is_empty() {
        say("no server is running");
    } else {
        let width = servers.iter().map(|server| server.name.chars().count()).fold("NAME".len(), usize::max);
        say(format_args!("{:width$}  WORKSPACES  PANES  ATTACHED  VERSION", "NAME"));
        for Listed { name, status } in servers {
            let about = status.map_or("does not answer".to_owned(), |status| {
                format!("{:<10}  {:<5}  {:<8}  {}", status.workspaces, status.surfaces, status.clients, status.version)
            });
            say(format_args!("{:width$}  {about}", visible(&name)));
        }
    }
    Ok(())
}
