//! `ht shell`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args, Subcommand};
use serde_json::{Value, json};
use tau_agent::text::printable;
use tau_agent::{Agent, Cancel, Context, Host, gate};
use tau_protocol::{ClientError, RpcError};
use tau_shell::Caller;
use tau_shell::request::*;

use super::args::json_input;
use crate::failure::{Failure, Outcome};
use crate::output;
use crate::session::Session;
use crate::verb::{Group, verb};

pub const GROUP: Group = Group {
    title: "Supervised shells",
    verbs: &[verb!("shell", run, "Drive, wait for and monitor interactive programs").examples(&[
        "ht shell start --mode hands-free --name repl -- python3",
        "ht shell send repl 'print(6 * 7)' --submit",
        "ht shell start --literal FAIL -- 'npm test -- --watch'",
        "ht shell spawn claude 'Review the diff' --mode dispatch --worktree",
        "ht shell wait calm-reef --end",
    ])],
};

macro_rules! examples {
    ($($line:literal),*) => { concat!("Examples:" $(, "\n  ht shell ", $line)*) };
}

#[derive(Args)]
struct Shell {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// List the sessions (the default)
    #[command(after_help = examples!("list --json"))]
    List,
    /// Start a command or a monitor, and print the session's id
    #[command(after_help = examples!("start --mode hands-free --name repl -- python3", "start --mode dispatch --background -- 'make test'", "start --literal FAIL -- 'npm test -- --watch'", "start --poll 5000 --regex 'CrashLoop|Error' -- kubectl get pods", "start --watch uploads --regex '[.]pdf$'"))]
    Start {
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        monitor: Box<Monitoring>,
        /// One word is a line for a shell; several are a program and its arguments
        #[arg(
            trailing_var_arg = true,
            value_name = "COMMAND",
            required_unless_present = "watch",
            conflicts_with = "watch"
        )]
        words: Vec<String>,
    },
    /// Start a coding agent, and print the session's id
    #[command(after_help = examples!("spawn claude 'Review the diff' --mode dispatch --worktree", "spawn --focus"))]
    Spawn {
        /// pi, codex, claude, cursor or one that you have configured; by default pi
        agent: Option<String>,
        /// Its first prompt
        prompt: Option<String>,
        /// Give it a git worktree of its own
        #[arg(long)]
        worktree: bool,
        #[command(flatten)]
        options: Options,
    },
    /// Print a session's last lines
    #[command(after_help = examples!("query repl --lines 50", "query repl --incremental"))]
    Query {
        id: String,
        /// At most 200; by default 20
        #[arg(long, value_name = "N")]
        lines: Option<usize>,
        /// At most 50000; by default 5000
        #[arg(long, value_name = "N")]
        max_chars: Option<usize>,
        /// Begin at this line, from 0
        #[arg(long, value_name = "N")]
        offset: Option<usize>,
        /// The text that was printed since the last drain
        #[arg(long)]
        drain: bool,
        /// The next lines that have not been seen
        #[arg(long)]
        incremental: bool,
    },
    /// Type into a session: bytes, text, a paste, keys and Enter, in that order
    #[command(after_help = examples!("send repl 'print(6 * 7)' --submit", "send editor --key escape", "send repl --key ctrl+c"))]
    #[command(group(ArgGroup::new("input").args(["text", "hex", "paste", "key", "submit"]).required(true).multiple(true)))]
    Send {
        id: String,
        /// Typed as it is, with no Enter
        text: Option<String>,
        /// Such as 1b or 0x03
        #[arg(long, value_name = "BYTES")]
        hex: Vec<String>,
        /// Sent as a paste, so that its lines do not run
        #[arg(long, value_name = "TEXT")]
        paste: Option<String>,
        /// Such as ctrl+c, up or escape; give it once for each key
        #[arg(long, value_name = "KEY")]
        key: Vec<String>,
        /// Press Enter
        #[arg(long)]
        submit: bool,
    },
    /// Print a session's next notices, waiting for them
    #[command(after_help = examples!("wait calm-reef --end", "wait calm-reef --timeout-ms 30000 --json"))]
    Wait {
        id: String,
        /// Go on until it has ended
        #[arg(long)]
        end: bool,
        /// Give up after this long, with status 2
        #[arg(long, value_name = "N")]
        timeout_ms: Option<u64>,
    },
    /// Change a session's timing
    #[command(after_help = examples!("configure calm-reef --quiet-ms 30000"))]
    #[command(group(ArgGroup::new("timing").args(["quiet_ms", "update_ms"]).required(true).multiple(true)))]
    Configure {
        id: String,
        /// No output for this long counts as quiet
        #[arg(long, value_name = "N")]
        quiet_ms: Option<u64>,
        /// The longest time between the updates of a hands-free session
        #[arg(long, value_name = "N")]
        update_ms: Option<u64>,
    },
    /// Take a session off the screen
    #[command(after_help = examples!("background repl"))]
    Background { id: String },
    /// Show a session in a floating pane
    #[command(after_help = examples!("attach repl --focus", "attach repl --mode hands-free"))]
    Attach {
        id: String,
        /// Change it to interactive, hands-free or dispatch
        #[arg(long, value_parser = mode(), hide_possible_values = true)]
        mode: Option<Mode>,
        /// Go to its pane
        #[arg(long)]
        focus: bool,
    },
    /// End a session, and keep its output for a while
    #[command(after_help = examples!("kill calm-reef"))]
    Kill { id: String },
    /// End a session, and forget it
    #[command(after_help = examples!("dismiss calm-reef", "dismiss --all"))]
    Dismiss {
        #[arg(required_unless_present = "all")]
        id: Option<String>,
        /// Every session, those of agents too
        #[arg(long)]
        all: bool,
    },
    /// Say how a monitor stands
    #[command(alias = "monitor_status")]
    #[command(after_help = examples!("monitor-status calm-reef"))]
    MonitorStatus { id: String },
    /// List a monitor's latest events
    #[command(alias = "monitor_events")]
    #[command(after_help = examples!("monitor-events calm-reef --since 12 --trigger FAIL"))]
    MonitorEvents {
        id: String,
        /// By default 20
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
        /// Skip this many of the newest
        #[arg(long, value_name = "N")]
        offset: Option<usize>,
        /// Only those after this event
        #[arg(long, value_name = "N")]
        since: Option<u64>,
        /// Only this trigger's; --literal and --regex name one by its pattern
        #[arg(long, value_name = "ID")]
        trigger: Option<String>,
    },
    /// Call interactive_shell as a model does, through the command gate and the limit on queries
    #[command(after_help = examples!(r#"call '{"action": "query", "sessionId": "repl", "outputLines": 5}'"#))]
    Call {
        /// The tool's arguments, or - for standard input
        #[arg(value_name = "JSON")]
        arguments: String,
    },
}

#[derive(Args)]
struct Options {
    /// interactive (the default): you drive; hands-free: the caller does; dispatch: closed once it falls quiet
    #[arg(long, value_parser = mode(), hide_possible_values = true)]
    mode: Option<Mode>,
    /// What to make its id from
    #[arg(long)]
    name: Option<String>,
    /// Its label in the sidebar
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    #[arg(long, value_name = "DIR")]
    cwd: Option<String>,
    /// Show no pane
    #[arg(long)]
    background: bool,
    /// Go to its pane
    #[arg(long, conflicts_with = "background")]
    focus: bool,
    /// Kill it after this long
    #[arg(long, value_name = "N")]
    timeout_ms: Option<u64>,
    /// No output for this long counts as quiet
    #[arg(long, value_name = "N")]
    quiet_ms: Option<u64>,
    /// Quiet closes nothing before this
    #[arg(long, value_name = "N")]
    grace_ms: Option<u64>,
}

#[derive(Args)]
#[command(next_help_heading = "Monitors")]
struct Monitoring {
    /// Monitor it for lines with this text
    #[arg(long, value_name = "TEXT")]
    literal: Vec<String>,
    /// Monitor it for lines that match
    #[arg(long, value_name = "R")]
    regex: Vec<String>,
    /// Rerun the command at this interval, and match its new lines
    #[arg(long, value_name = "MS", conflicts_with = "watch")]
    poll: Option<u64>,
    /// Match changes to the files at and below this path, and run no command
    #[arg(long, value_name = "PATH")]
    watch: Option<String>,
    /// Stop after this many events
    #[arg(long, value_name = "N")]
    max_events: Option<u64>,
    /// Keep each trigger silent for this long after it fires
    #[arg(long, value_name = "N")]
    cooldown_ms: Option<u64>,
    /// A command that judges each match
    #[arg(long, value_name = "COMMAND")]
    detector: Option<String>,
}

fn mode() -> impl TypedValueParser<Value = Mode> {
    let words = PossibleValuesParser::new(["interactive", "hands-free", "dispatch", "monitor"]);
    words.try_map(|word| serde_json::from_value(word.into()))
}

impl Options {
    fn request(self, monitor: Option<Monitor>) -> Request {
        Request {
            action: Action::Start,
            mode: self.mode.or(monitor.as_ref().map(|_| Mode::Monitor)),
            name: self.name,
            reason: self.reason,
            cwd: self.cwd,
            background: Some(self.background),
            timeout: self.timeout_ms,
            hands_free: Some(HandsFree {
                quiet_threshold: self.quiet_ms,
                grace_period: self.grace_ms,
                ..Default::default()
            }),
            monitor,
            ..Request::default()
        }
    }
}

impl Monitoring {
    /// Each trigger goes by its pattern.
    fn monitor(self) -> Option<Monitor> {
        let trigger =
            |kind| move |pattern: String| Trigger { id: pattern.clone(), kind, pattern, ..Trigger::default() };
        let literals = self.literal.into_iter().map(trigger(TriggerKind::Literal));
        let monitor = Monitor {
            strategy: self.poll.map(|_| Strategy::PollDiff).or(self.watch.as_ref().map(|_| Strategy::FileWatch)),
            triggers: literals.chain(self.regex.into_iter().map(trigger(TriggerKind::Regex))).collect(),
            file_watch: self.watch.map(|path| FileWatch { path, recursive: Some(true), events: None }),
            poll: self.poll.map(|ms| Poll { interval_ms: Some(ms) }),
            persistence: self.max_events.map(|max| Persistence { max_events: Some(max), ..Default::default() }),
            throttle: self.cooldown_ms.map(|ms| Throttle { cooldown_ms: Some(ms), ..Default::default() }),
            detector: self.detector.map(|detector_command| Detector { detector_command, timeout_ms: None }),
        };
        (monitor != Monitor::default()).then_some(monitor)
    }
}

fn failure(error: tau_agent::Error) -> Failure {
    if error.is::<gate::Refusal>() {
        return Failure::refused(error);
    }
    let wire = error.downcast::<ClientError>().or_else(|error| error.downcast::<RpcError>().map(ClientError::Rpc));
    wire.map_or_else(|error| Failure::error(format_args!("{error:#}")), Failure::from)
}

fn run(session: &mut Session, Shell { command }: Shell) -> Outcome {
    let context =
        Context::new(Arc::new(Agent::from_environment(Host::Other, session.socket.clone())), Cancel::default());
    let command = command.unwrap_or(Command::List);
    let as_model = matches!(command, Command::Call { .. });
    let focus = match &command {
        Command::Start { options, .. } | Command::Spawn { options, .. } => options.focus,
        command => matches!(command, Command::Attach { focus: true, .. }),
    };
    let caller = Caller::script(&context, as_model, focus);
    let request = match command {
        Command::Wait { id, end, timeout_ms } => return wait(session, &caller, &id, end, timeout_ms),
        Command::List => Request::default(),
        Command::Start { options, monitor, words } => {
            let command = match &words[..] {
                [] => None,
                [line] => Some(line.clone()),
                argv => Some(gate::Request::argv("", argv).command),
            };
            let request = Request { command, ..options.request(monitor.monitor()) };
            if request.mode == Some(Mode::Monitor) && request.monitor.as_ref().is_none_or(|it| it.triggers.is_empty()) {
                return Err(Failure::usage("a monitor needs something to look for: give --literal TEXT or --regex R"));
            }
            request
        }
        Command::Spawn { agent, prompt, worktree, options } => {
            let spawn = Spawn { agent, prompt, mode: None, worktree: worktree.then_some(true) };
            Request { spawn: Some(spawn), ..options.request(None) }
        }
        Command::Query { id, lines, max_chars, offset, drain, incremental } => Request {
            output_lines: lines,
            output_max_chars: max_chars,
            output_offset: offset,
            drain: Some(drain),
            incremental: Some(incremental),
            ..Request::of(Action::Query, id)
        },
        Command::Send { id, text, hex, paste, key, submit } => Request {
            input: text,
            input_hex: Some(hex),
            input_paste: paste,
            input_keys: Some(key),
            submit: Some(submit),
            ..Request::of(Action::Send, id)
        },
        Command::Configure { id, quiet_ms, update_ms } => {
            let timing = Timing { quiet_threshold: quiet_ms, update_interval: update_ms };
            Request { settings: Some(timing), ..Request::of(Action::Configure, id) }
        }
        Command::Background { id } => Request::of(Action::Background, id),
        Command::Attach { id, mode, .. } => Request { mode, ..Request::of(Action::Attach, id) },
        Command::Kill { id } => Request::of(Action::Kill, id),
        Command::Dismiss { id, all } => {
            Request { action: Action::Dismiss, session_id: id, all: Some(all), ..Default::default() }
        }
        Command::MonitorStatus { id } => Request::of(Action::MonitorStatus, id),
        Command::MonitorEvents { id, limit, offset, since, trigger } => Request {
            monitor_event_limit: limit,
            monitor_event_offset: offset,
            monitor_since_event_id: since,
            monitor_trigger_id: trigger,
            ..Request::of(Action::MonitorEvents, id)
        },
        Command::Call { arguments } => {
            let call = tau_shell::migrate(json_input("the arguments", &arguments)?).map_err(failure)?;
            serde_json::from_value(call).map_err(|error| Failure::error(format_args!("the arguments: {error}")))?
        }
    };
    let reply = caller.run(&request).map_err(failure)?;
    let bare = match request.action {
        Action::Start if !as_model => &reply.details["sessionId"],
        Action::Query if !as_model => &reply.details["output"],
        _ => &Value::Null,
    };
    session.print(&reply.details, |_| printable(bare.as_str().unwrap_or(&reply.text)))
}

/// As JSON, each notice has a line.
fn wait(session: &Session, caller: &Caller, id: &str, to_the_end: bool, timeout_ms: Option<u64>) -> Outcome {
    let deadline = timeout_ms.map(|ms| Instant::now() + Duration::from_millis(ms));
    output::exit_when_unread();
    loop {
        let left = deadline.map(|at| at.saturating_duration_since(Instant::now()).as_millis() as u64);
        let notices = caller.wait(id, left).map_err(failure)?;
        for notice in &notices {
            output::print(if session.json { json!(notice).to_string() } else { printable(&notice.text) })?;
        }
        match notices.last() {
            Some(notice) if notice.last || !to_the_end => return Ok(()),
            Some(_) if left != Some(0) => {}
            _ => return Err(ClientError::Rpc(RpcError::timeout(format!("the wait for session {id} timed out"))).into()),
        }
    }
}
