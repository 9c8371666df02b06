//! The environment that a pane's program starts with.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::Path;

use tau_protocol::paths::SOCKET_VARIABLE;

use super::Server;
use crate::keeper::socket::beside;
use crate::log::log;

/// Variables that describe the terminal, the shell or the agent run that a process was started from. A program that
/// inherits one takes itself to be there. Users' own settings, those for agents included, all pass.
const INHERITED_CONTEXT: &str = "
    _ COLUMNS LINES OLDPWD SHLVL TERMCAP COLORFGBG WINDOW WINDOWID STY TMUX TMUX_PANE TERM_SESSION_ID TERMINAL_EMULATOR
    LC_TERMINAL LC_TERMINAL_VERSION VTE_VERSION XTERM_VERSION XTERM_SHELL XTERM_LOCALE TERM_FEATURES __CFBundleIdentifier
    ITERM_SESSION_ID ITERM_PROFILE KITTY_WINDOW_ID KITTY_PID KITTY_LISTEN_ON KITTY_PUBLIC_KEY KITTY_INSTALLATION_DIR
    KITTY_SHELL_INTEGRATION WEZTERM_PANE WEZTERM_UNIX_SOCKET WEZTERM_EXECUTABLE WEZTERM_EXECUTABLE_DIR
    WT_SESSION WT_PROFILE_ID TILIX_ID TERMINATOR_UUID VSCODE_INJECTION VSCODE_PID CURSOR_TRACE_ID ZED_TERM INSIDE_EMACS
    ZELLIJ ZELLIJ_SESSION_NAME ZELLIJ_PANE_ID HERDR_ENV HERDR_PANE_ID HERDR_TAB_ID HERDR_WORKSPACE_ID HERDR_SOCKET_PATH
    NVIM VIM_TERMINAL HT_WORKSPACE_ID TAU_LINK HT_SERVICE_FD AI_AGENT
    CLAUDECODE CLAUDE_PID CLAUDE_PROJECT_DIR CLAUDE_ENV_FILE CLAUDE_CODE_CHILD_SESSION CLAUDE_CODE_SESSION_ID
    CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_EXECPATH CLAUDE_CODE_SSE_PORT CLAUDE_CODE_MESSAGING_SOCKET
    CODEX_THREAD_ID CODEX_SESSION_ID CODEX_CI CODEX_SANDBOX CODEX_SANDBOX_NETWORK_DISABLED
    PI_CODING_AGENT PI_SESSION_ID PI_SESSION_FILE GEMINI_CLI OPENCODE OPENCODE_PID CURSOR_AGENT";
const INHERITED_CONTEXT_PREFIXES: [&str; 6] =
    ["GHOSTTY_", "ALACRITTY_", "KONSOLE_", "GNOME_TERMINAL_", "WARP_", "HYPERTERM_"];

/// Variables that belong to a login, and are taken from each client that attaches.
const SESSION: [&str; 9] = [
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "DBUS_SESSION_BUS_ADDRESS",
    "KRB5CCNAME",
    "SSH_ASKPASS",
    "SSH_CLIENT",
    "SSH_CONNECTION",
    "SSH_TTY",
];

const SSH_AGENT: &str = "SSH_AUTH_SOCK";

pub type Environment = BTreeMap<OsString, OsString>;

fn is_context(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    INHERITED_CONTEXT.split_ascii_whitespace().any(|known| known == name)
        || INHERITED_CONTEXT_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

impl Server {
    /// The caller's environment, or else the server's, as a pane gets it.
    pub fn pane_environment(&self, given: Option<BTreeMap<String, String>>) -> Environment {
        let mut env: Environment = match given {
            Some(given) => given.into_iter().map(|(name, value)| (name.into(), value.into())).collect(),
            None => self.login_environment(),
        };
        env.retain(|name, _| !is_context(name));
        let link = beside(&self.estate.socket, "agent");
        if let Some(agent) = env.get_mut(OsStr::new(SSH_AGENT))
            && link.read_link().is_ok_and(|target| target == *agent)
        {
            *agent = link.into();
        }
        let ours = [
            ("TERM", "xterm-256color"),
            ("COLORTERM", "truecolor"),
            ("TERM_PROGRAM", "tau"),
            ("TERM_PROGRAM_VERSION", tau_protocol::VERSION),
            // pi decides by the environment, and does not know our name.
            ("PI_HYPERLINKS", "1"),
        ];
        env.extend(ours.map(|(name, value)| (name.into(), value.into())));
        // A pane outlasts the terminal that it began on, and one without images gets a box. Only "off" is respected.
        let images = env.entry("PI_IMAGE_PROTOCOL".into()).or_default();
        if !["none", "0"].iter().any(|off| images.eq_ignore_ascii_case(off)) {
            *images = "kitty".into();
        }
        env.insert(SOCKET_VARIABLE.into(), self.estate.socket.clone().into());
        if !["LC_ALL", "LC_CTYPE", "LANG"].iter().any(|name| env.contains_key(OsStr::new(name))) {
            env.insert("LANG".into(), if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" }.into());
        }
        env
    }

    fn login_environment(&self) -> Environment {
        let mut env: Environment = std::env::vars_os().collect();
        for (name, value) in &self.model.session_env {
            match value {
                Some(value) => env.insert(name.into(), value.into()),
                None => env.remove(OsStr::new(name)),
            };
        }
        let agent = beside(&self.estate.socket, "agent");
        if agent.is_symlink() {
            env.insert(SSH_AGENT.into(), agent.into());
        }
        env
    }

    /// Takes what belongs to the login from a client's environment.
    pub fn adopt_session(&mut self, env: &BTreeMap<String, String>) {
        self.model.session_env = SESSION.iter().map(|&name| (name.to_owned(), env.get(name).cloned())).collect();
        self.follow_ssh_agent(env.get(SSH_AGENT).map(Path::new));
    }

    /// The first panes open before any client has attached.
    pub fn follow_starters_ssh_agent(&self) {
        self.follow_ssh_agent(std::env::var_os(SSH_AGENT).as_deref().map(Path::new));
    }

    /// Panes reach the SSH agent through a link, so that it can be pointed at a later login's agent.
    pub fn follow_ssh_agent(&self, agent: Option<&Path>) {
        let link = beside(&self.estate.socket, "agent");
        let Some(agent) = agent.filter(|&agent| agent.is_absolute() && agent != link) else { return };
        let fresh = link.with_added_extension("new");
        let _ = std::fs::remove_file(&fresh);
        if let Err(error) = std::os::unix::fs::symlink(agent, &fresh).and_then(|()| std::fs::rename(&fresh, &link)) {
            log!("cannot link to the SSH agent: {error}");
        }
    }
}
