//! What a client's environment says of its user: the editor, and how to reach the clipboard without the terminal.

use std::collections::BTreeMap;
use std::io::{self, Seek, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tau_protocol::config::CopyKeys;

use super::keys::Keys;
use crate::platform;
use crate::server::Server;
use crate::server::connection::ConnectionId;

const VARIABLES: &str = "VISUAL EDITOR HOME PATH LANG LC_ALL LC_CTYPE DISPLAY XAUTHORITY WAYLAND_DISPLAY XDG_RUNTIME_DIR \
                         DBUS_SESSION_BUS_ADDRESS SSH_CONNECTION SSH_TTY WSL_DISTRO_NAME WSL_INTEROP TERMUX_VERSION";
/// A clipboard tool that takes longer has no display to talk to.
const TOOL_PATIENCE: Duration = Duration::from_secs(5);
const TOOL_POLL: Duration = Duration::from_millis(5);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Desktop(BTreeMap<String, String>);

impl Desktop {
    pub fn new(env: &BTreeMap<String, String>) -> Self {
        let kept = VARIABLES.split_whitespace().filter_map(|name| env.get_key_value(name));
        Self(kept.filter(|(_, value)| !value.is_empty()).map(|(name, value)| (name.clone(), value.clone())).collect())
    }

    /// A shell's command line.
    pub fn editor(&self) -> Option<&str> {
        self.0.get("VISUAL").or(self.0.get("EDITOR")).map(String::as_str)
    }

    /// The editor's program, without its directory.
    pub fn editor_name(&self) -> Option<String> {
        shlex::split(self.editor()?)?.first()?.rsplit('/').next().map(str::to_owned)
    }

    /// As in tmux, vi's for an editor with "vi" in its name; and for the other modal ones.
    fn keys(&self) -> Keys {
        let is_modal = |name: String| name.contains("vi") || ["hx", "helix", "kak"].contains(&name.as_str());
        if self.editor_name().is_some_and(is_modal) { Keys::Vi } else { Keys::Emacs }
    }

    /// The commands that may reach the user's clipboard. Over SSH only a forwarded display is the user's own.
    pub fn clipboard_tools(&self) -> Vec<Vec<String>> {
        let has = |name: &str| self.0.contains_key(name);
        let is_local = !has("SSH_CONNECTION") && !has("SSH_TTY");
        let has_x = self.0.get("DISPLAY").is_some_and(|display| is_local || !display.starts_with(':'));
        let tools = [
            (is_local && cfg!(target_os = "macos"), "pbcopy"),
            (is_local && has("WAYLAND_DISPLAY"), "wl-copy"),
            (has_x, "xclip -selection clipboard"),
            (has_x, "xsel --clipboard --input"),
            (is_local && has("WSL_DISTRO_NAME"), "clip.exe"),
            (is_local && has("TERMUX_VERSION"), "termux-clipboard-set"),
        ];
        let usable = tools.into_iter().filter(|(is_usable, _)| *is_usable);
        usable.map(|(_, line)| line.split(' ').map(str::to_owned).collect()).collect()
    }

    /// Gives the text to each tool until one takes it. It blocks. Fails with `NotFound` if none is installed.
    pub fn hand_over(&self, tools: &[Vec<String>], text: &[u8]) -> io::Result<()> {
        let mut failure = io::Error::from(io::ErrorKind::NotFound);
        for (program, arguments) in tools.iter().filter_map(|tool| tool.split_first()) {
            match self.run(program, arguments, text) {
                Ok(()) => return Ok(()),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => failure = io::Error::other(format!("{program}: {error}")),
            }
        }
        Err(failure)
    }

    fn run(&self, program: &str, arguments: &[String], text: &[u8]) -> io::Result<()> {
        // Unlike a pipe, a file cannot block us on a tool that does not read.
        let mut input = platform::memory_file("tau-copy")?;
        input.write_all(text)?;
        input.rewind()?;
        let mut command = Command::new(program);
        command.args(arguments).env_clear().envs(&self.0).stdin(input).stdout(Stdio::null()).stderr(Stdio::null());
        let (mut child, began) = (command.spawn()?, Instant::now());
        while began.elapsed() < TOOL_PATIENCE {
            match child.try_wait()? {
                Some(status) if status.success() => return Ok(()),
                Some(status) => return Err(io::Error::other(status.to_string())),
                None => std::thread::sleep(TOOL_POLL),
            }
        }
        child.kill()?;
        child.wait()?;
        Err(io::ErrorKind::TimedOut.into())
    }
}

impl Server {
    pub(super) fn copy_keys(&self, client: ConnectionId) -> Keys {
        match self.settings.config.copy.keys {
            CopyKeys::Vi => Keys::Vi,
            CopyKeys::Emacs => Keys::Emacs,
            CopyKeys::Auto => self.clients.get(&client).map_or(Keys::Emacs, |client| client.state.desktop.keys()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn desktop(variables: &[(&str, &str)]) -> Desktop {
        Desktop::new(&variables.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect())
    }

    #[test]
    fn the_keys_follow_the_editors_own_name() {
        assert_eq!(desktop(&[("EDITOR", "/usr/bin/nvim -u NONE")]).keys(), Keys::Vi);
        assert_eq!(desktop(&[("EDITOR", "/home/david/bin/nano --view")]).keys(), Keys::Emacs);
        assert_eq!(desktop(&[("EDITOR", "vim"), ("VISUAL", "emacs")]).keys(), Keys::Emacs);
        assert_eq!(desktop(&[("EDITOR", "vim"), ("VISUAL", "")]).keys(), Keys::Vi);
    }

    #[test]
    fn over_ssh_the_servers_own_desktop_is_left_alone() {
        let over_ssh = |display| desktop(&[("SSH_TTY", "t"), ("WAYLAND_DISPLAY", "w"), ("DISPLAY", display)]);
        assert!(over_ssh(":0").clipboard_tools().is_empty());
        assert_eq!(over_ssh("localhost:10.0").clipboard_tools()[0][0], "xclip");
    }
}
