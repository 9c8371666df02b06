//! Puts a model's typing through the command gate where a shell may read it. An editor or a REPL is not judged.

use std::sync::Mutex;

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;
use tau_agent::gate::{self, Typing};
use tau_agent::lock;
use tau_protocol::methods::shell::{Act, ShellReply};

use super::{Caller, TOOL};
use crate::request::Request;

const SHELLS: &str = "sh bash zsh fish dash ksh mksh ash csh tcsh nu pwsh xonsh elvish $SHELL ${SHELL}";
/// What is typed into these reaches a shell that the pane's processes do not show.
const RELAYS: &str = "ssh mosh mosh-client telnet su sudo doas docker podman kubectl adb tmux screen zellij tau script";

/// Calls of one message run side by side, and each must be judged with what the one before it typed.
#[derive(Default)]
struct Turn(Mutex<()>);

#[derive(Deserialize)]
struct Pane {
    command: String,
    cwd: String,
    processes: Vec<String>,
    typing: Option<Typing>,
    line_mode: bool,
}

/// Whether a command line has a shell that takes its commands from the terminal.
fn has_prompt(command: &str) -> bool {
    let is_in = |list: &str, word: &str| {
        let name = word.trim_matches(['"', '\'']).rsplit('/').next().unwrap_or_default().trim_start_matches('-');
        list.split(' ').any(|known| known == name)
    };
    command.split([';', '&', '|', '\n', '(', ')']).any(|simple| {
        let words = Vec::from_iter(simple.split_whitespace());
        words.iter().enumerate().any(|(index, word)| {
            // Only a script or `-c` straight after it rules a prompt out.
            let has_script =
                |next: &&str| *next == "-c" || *next == "-lc" || !next.starts_with(['-', '+', '<', '>', '2']);
            is_in(RELAYS, word) || is_in(SHELLS, word) && !words.get(index + 1).is_some_and(has_script)
        })
    })
}

impl Caller<'_> {
    pub(super) fn send_through_gate(&self, request: &Request) -> Result<ShellReply> {
        let turn = self.context.state::<Turn>();
        let _turn = lock(&turn.0);
        let pane = Pane::deserialize(self.context.call(&Act { rehearse: true, ..self.act(request) })?.details)?;
        // A shell that is yet to start will read what waits for it, so the command and a waiting line count too.
        let typing =
            if pane.line_mode || pane.processes.iter().chain([&pane.command]).any(|command| has_prompt(command)) {
                let input = request.input()?;
                let text = String::from_utf8_lossy(&input.bytes) + input.paste.as_str();
                let line = gate::Request::line(TOOL, "").cwd(pane.cwd);
                pane.typing.unwrap_or_else(Typing::unknown).check(self.context, line, &text, &input.keys)?
            } else {
                Typing::default()
            };
        Ok(self.context.call(&Act { typing: json!(typing), ..self.act(request) })?)
    }
}

#[test]
fn a_prompt_is_told_from_a_script() {
    for command in
        ["bash", "-zsh", "/bin/sh -i", "cd x && exec bash --rcfile rc", "env A=1 $SHELL", "ssh box", "cat|sh"]
    {
        assert!(has_prompt(command), "{command}");
    }
    for command in ["vim notes.sh", "python3 -q", "bash -c vim x", "sh ./install.sh", "npm run dev"] {
        assert!(!has_prompt(command), "{command}");
    }
}
