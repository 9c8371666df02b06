//! Views of the whole verb table. None is built on the way to running a verb.

use clap::error::ContextKind;
use clap::{Arg, Command};

use crate::failure::Failure;
use crate::session::Session;
use crate::verbs::{self, GROUPS};

const ABOUT: &str = "Drive tau from the command line";
const EXIT_STATUS: &str = "Exit status: 0 success, 1 error or wrong usage, 2 timeout, 3 refused or cancelled.";

/// tmux's commands, and what does the same here.
const FROM_TMUX: [(&[&str], &str); 14] = [
    (&["split-window", "splitw"], "`ht new-split right` for -h, and `ht new-split down` for -v"),
    (&["new-window", "neww", "new-session"], "`ht new-workspace`"),
    (&["select-window", "selectw"], "`ht select-workspace`"),
    (&["rename-window", "renamew"], "`ht rename-workspace`"),
    (&["kill-window", "killw"], "`ht close-workspace`"),
    (&["list-windows", "lsw", "list-sessions", "ls"], "`ht tree`"),
    (&["select-pane", "selectp"], "`ht focus-surface`"),
    (&["kill-pane", "killp"], "`ht close-surface`"),
    (&["send-keys"], "`ht send` for text, and `ht send-key` for keys"),
    (&["capture-pane", "capturep"], "`ht read-screen`"),
    (&["display-popup", "popup"], "`ht spawn --float --focus -- PROGRAM`"),
    (&["wait-for"], "`ht wait`"),
    (&["kill-server", "kill-session"], "`tau stop`"),
    (&["attach-session"], "`tau`"),
];

/// Every verb under one command, for man pages and completions.
pub fn command_tree() -> Command {
    Command::new("ht")
        .version(tau_protocol::VERSION)
        .about(ABOUT)
        .after_help(EXIT_STATUS)
        .arg(Arg::new("host").long("host").value_name("HOST").help("Run the verb on another machine, over SSH"))
        .args(Session::options())
        .subcommands(verbs::all().map(|verb| verb.command()))
}

/// The verbs by group, which clap's own help cannot show.
pub fn overview() -> String {
    let width = verbs::all().map(|verb| verb.name.len()).max().unwrap_or(0);
    let mut text = format!("{ABOUT}\n\nUsage: ht [--host HOST] [-L NAME] [--json] VERB [ARGUMENTS]\n");
    for group in GROUPS {
        text += &format!("\n{}:\n", group.title);
        for verb in group.verbs {
            text += &format!("  {:width$}  {}\n", verb.name, verb.summary);
        }
    }
    text + "\n`ht VERB --help` shows a verb's options and examples.\n" + EXIT_STATUS
}

pub fn unknown_verb(name: &str) -> Failure {
    if let Some((_, ours)) = FROM_TMUX.iter().find(|(names, _)| names.contains(&name)) {
        return Failure::usage(format_args!("Unknown command: {name}\nThat is tmux's. Here, use {ours}."));
    }
    let error = command_tree().try_get_matches_from(["ht", name]).err();
    let similar = error.as_ref().and_then(|error| error.get(ContextKind::SuggestedSubcommand));
    let suggestion = similar.map(|names| format!("Similar: {names}. ")).unwrap_or_default();
    Failure::usage(format_args!("Unknown command: {name}\n{suggestion}`ht --help` lists the verbs."))
}
