//! Opening a pane's history in the user's editor.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tau_protocol::{RpcError, SurfaceId};

use super::Desktop;
use crate::server::Server;
use crate::server::connection::ConnectionId;
use crate::server::dispatch::Result;
use crate::server::pane::resume::new_token;
use crate::server::settings::FALLBACK_SHELL;
use crate::server::surfaces::Program;

/// The editors that open `+N` as a line and not as a file.
const TAKE_A_LINE: [&str; 11] =
    ["vi", "vim", "nvim", "view", "nano", "emacs", "emacsclient", "micro", "hx", "kak", "less"];
/// Where files are held in memory, on systems that have such a place.
const SHARED_MEMORY: &str = "/dev/shm";

/// A file that only its owner can read.
fn write_privately(text: &str) -> io::Result<PathBuf> {
    let folder = if Path::new(SHARED_MEMORY).is_dir() { SHARED_MEMORY.into() } else { std::env::temp_dir() };
    let path = folder.join(format!("tau-history-{:.12}.txt", new_token()));
    let mut file = File::options().write(true).create_new(true).mode(0o600).open(&path)?;
    file.write_all(text.as_bytes()).inspect_err(|_| drop(fs::remove_file(&path)))?;
    Ok(path)
}

/// Edits the file that is `$1` and then removes it. An editor that fails leaves its words on the screen.
fn script(desktop: &Desktop, line: usize) -> String {
    let takes_line = desktop.editor_name().is_none_or(|name| TAKE_A_LINE.contains(&name.as_str()));
    let (editor, line) =
        (desktop.editor().unwrap_or("vi"), if takes_line { format!("+{line}") } else { String::new() });
    format!(
        "trap 'rm -f \"$1\"' EXIT; trap exit HUP TERM; trap : INT\n\
         {editor} {line} \"$1\" || {{ echo 'The editor failed. Press Enter.'; read -r _; }}"
    )
}

impl Server {
    pub fn edit_history(&mut self, client: ConnectionId, id: SurfaceId) -> Result<()> {
        let pane = self.pane(id)?;
        let (capture, line) = match &pane.scrollback {
            Some(scrollback) => (Arc::clone(scrollback.viewer.sheet().capture()), scrollback.viewer.cursor().line),
            None => (Arc::new(pane.terminal.capture()), usize::MAX),
        };
        let write = move || {
            let (text, line) = capture.text(line.min(capture.line_count() - 1));
            write_privately(&text).map(|path| (path, line))
        };
        let open = move |server: &mut Server, written: io::Result<(PathBuf, usize)>| {
            let written = written.map_err(|error| RpcError::internal(format!("cannot write the history: {error}")));
            let opened = written.and_then(|(path, line)| {
                server.open_editor(client, id, &path, line).inspect_err(|_| drop(fs::remove_file(&path)))
            });
            server.tell_failure(client, opened);
        };
        self.reactor.offload(write, open).detach();
        Ok(())
    }

    /// It floats over the whole workspace, so that no other pane changes size.
    fn open_editor(&mut self, client: ConnectionId, id: SurfaceId, path: &Path, line: usize) -> Result<()> {
        let desktop = self.clients.get(&client).map(|client| client.state.desktop.clone()).unwrap_or_default();
        let argv = [FALLBACK_SHELL, "-c", &script(&desktop, line), "sh", &path.to_string_lossy()].map(str::to_owned);
        let name = Some(format!("history of {id}"));
        let program = Program { argv: argv.into(), cwd: self.directory_of(id), name, ..Program::default() };
        let workspace = self.model.workspace(self.model.surface(id)?.workspace)?;
        let editor = self.start_floating(program, workspace.id, Some(workspace.area))?;
        self.focus_surface(editor)
    }
}
