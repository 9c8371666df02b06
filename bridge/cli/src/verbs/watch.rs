//! Verbs that read surfaces and wait for them.

use clap::{ArgGroup, Args};
use tau_protocol::methods::agent::{self, AgentState};
use tau_protocol::methods::events::Subscribe;
use tau_protocol::methods::surface::{self, Exit, ReadText};
use tau_protocol::{Client, EventKind, SurfaceId};

use super::args::{FocusedSurface, OwnSurface};
use crate::failure::Outcome;
use crate::output;
use crate::session::Session;
use crate::verb::{Group, verb};

pub const GROUP: Group = Group {
    title: "Reading and waiting",
    verbs: &[
        verb!("read-screen", read_screen, "Print a surface's text")
            .aliases(&["capture-pane"])
            .examples(&["ht read-screen --lines 20", "ht read-screen --surface surface:2 --scrollback --join"]),
        verb!("wait", wait, "Wait for a surface's text, silence, exit or agent").examples(&[
            "ht wait --surface surface:2 --exit",
            "ht wait --surface surface:2 --state idle,blocked",
            "ht wait --surface surface:2 --new --regex '^(PASS|FAIL)' --timeout-ms 60000",
        ]),
        super::run::VERB,
        verb!("events", events, "Print events as they happen, one JSON object a line")
            .examples(&["ht events --kind surface.exited,bell"]),
    ],
};

#[derive(Args)]
struct ReadScreen {
    #[command(flatten)]
    target: FocusedSurface,
    /// Only the last N lines, reaching into history
    #[arg(long, value_name = "N")]
    lines: Option<usize>,
    /// Begin with the history
    #[arg(long)]
    scrollback: bool,
    /// Join rows that were wrapped
    #[arg(long)]
    join: bool,
    /// Keep colours and styles
    #[arg(long)]
    ansi: bool,
}

fn read_screen(session: &mut Session, ReadScreen { target, lines, scrollback, join, ansi }: ReadScreen) -> Outcome {
    let text = session.call(&ReadText { surface_id: target.surface, lines, scrollback, join, ansi })?;
    // A whole history is too long to copy again.
    output::write((if session.json { output::json(&text) } else { text } + "\n").as_bytes())
}

#[derive(Args)]
#[command(group = ArgGroup::new("condition").required(true))]
struct Wait {
    #[command(flatten)]
    target: OwnSurface,
    /// Until the program ends; prints its exit status
    #[arg(long, group = "condition")]
    exit: bool,
    /// Until the screen or later output has this text; prints the line
    #[arg(long, group = "condition", allow_hyphen_values = true)]
    text: Option<String>,
    /// Until a line matches; prints the line
    #[arg(long, group = "condition", allow_hyphen_values = true)]
    regex: Option<String>,
    /// Until there has been no output for this long
    #[arg(long, group = "condition", value_name = "MS")]
    quiet: Option<u64>,
    /// Until its agent is working, blocked, done, idle or failed; prints which
    #[arg(long, group = "condition", value_delimiter = ',')]
    state: Vec<AgentState>,
    /// Match later output only, not what is on the screen
    #[arg(long, conflicts_with_all = ["exit", "quiet", "state"])]
    new: bool,
    /// Give up after this long, with exit status 2
    #[arg(long, value_name = "MS")]
    timeout_ms: Option<u64>,
}

fn wait(session: &mut Session, Wait { target, exit, text, regex, quiet, state, new, timeout_ms }: Wait) -> Outcome {
    if !state.is_empty() {
        let params = agent::Wait { surface_id: target.surface, states: state, turn: None, timeout_ms };
        return session.show_as(&params, |info| info.state.to_string());
    }
    let params = surface::Wait {
        surface_id: target.surface,
        exit,
        text,
        regex,
        quiet_ms: quiet,
        new,
        timeout_ms,
        resumed: false,
    };
    session.show_as(&params, |waited| match &waited.line {
        Some(line) => line.clone(),
        None if exit => waited.exit.and_then(Exit::status).map_or("unknown".to_owned(), |status| status.to_string()),
        None => "OK".to_owned(),
    })
}

#[derive(Args)]
struct Events {
    /// Only events about this surface
    #[arg(long, value_name = "S")]
    surface: Option<SurfaceId>,
    /// Only these kinds, such as surface.exited
    #[arg(long, value_delimiter = ',')]
    kind: Vec<EventKind>,
}

fn events(session: &mut Session, args: Events) -> Outcome {
    let filter = Subscribe { kinds: args.kind, surface_id: args.surface };
    let mut events = Client::connect(&session.socket)?.subscribe(filter)?;
    output::exit_when_unread();
    while let Some(event) = events.next_raw()? {
        output::print(event)?;
    }
    Ok(())
}
