//! The verb that asks the user, and lists and answers questions.

use clap::{Args, Subcommand};
use tau_protocol::methods::question::*;
use tau_protocol::{ClientError, ErrorCode, QuestionId, RpcError, SurfaceId};

use super::args::absolute_path;
use crate::failure::{Failure, Outcome};
use crate::output::{Printable, rows};
use crate::session::Session;
use crate::verb::{Group, verb};

pub const GROUP: Group = Group {
    title: "Questions",
    verbs: &[verb!("ask", ask, "Ask the user and print the answer; exit 2 on a timeout, 3 if refused").examples(&[
        "ht ask yesno 'Deploy now?'",
        "ht ask choice 'Which one?' --choices dev,prod:Production --timeout 60000",
        "ht ask confirm-command 'Clean up?' --body 'rm -rf build'",
        "ht ask answer req:4 yes",
    ])],
};

#[derive(Args)]
struct Ask {
    #[command(subcommand)]
    what: What,
}

#[derive(Subcommand)]
enum What {
    /// Ask for yes or no
    Yesno(Asking),
    /// Ask for one of --choices
    Choice(Asking),
    /// Ask for a line of text
    Text(Asking),
    /// Ask whether the command in --body may run
    ConfirmCommand(Asking),
    /// List the questions that wait
    Pending {
        /// Only this pane's
        #[arg(long, value_name = "S")]
        surface: Option<SurfaceId>,
    },
    /// Answer a question
    Answer {
        id: QuestionId,
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Refuse a question
    Cancel {
        id: QuestionId,
        /// What the asker is told
        #[arg(long)]
        reason: Option<String>,
    },
}

#[derive(Args)]
struct Asking {
    /// The question
    #[arg(required_unless_present = "title")]
    question: Option<String>,
    /// The question, as an option
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// More text, or the command
    #[arg(long, allow_hyphen_values = true)]
    body: Option<String>,
    /// The choices, each ID or ID:LABEL
    #[arg(long, value_delimiter = ',')]
    choices: Vec<String>,
    /// The answer that is selected or typed at first
    #[arg(long, allow_hyphen_values = true)]
    default: Option<String>,
    /// Give up after this long
    #[arg(long, alias = "timeout-ms", value_name = "MS", allow_negative_numbers = true)]
    timeout: Option<i64>,
    /// Show it as a warning
    #[arg(long = "unsafe")]
    is_unsafe: bool,
    /// Let nothing that was started from a pane answer it
    #[arg(long)]
    approval: bool,
    /// Where the command would run; by default here
    #[arg(long, value_parser = absolute_path)]
    cwd: Option<String>,
    /// Why you ask; may be repeated
    #[arg(long)]
    reason: Vec<String>,
    /// Who asks
    #[arg(long)]
    agent: Option<String>,
    /// The pane that asks; by default the one that ht runs in
    #[arg(long, value_name = "S")]
    surface: Option<SurfaceId>,
}

fn ask(session: &mut Session, Ask { what }: Ask) -> Outcome {
    match what {
        What::Yesno(asking) => pose(session, Kind::Yesno, asking),
        What::Choice(asking) => pose(session, Kind::Choice, asking),
        What::Text(asking) => pose(session, Kind::Text, asking),
        What::ConfirmCommand(asking) => pose(session, Kind::ConfirmCommand, asking),
        What::Pending { surface } => session.show_as(&AskPending { surface_id: surface }, describe),
        What::Answer { id, value } => {
            let resolved = session.call(&AskAnswer { request_id: id, value })?;
            report(session, id, &resolved, "ok")
        }
        What::Cancel { id, reason } => {
            let resolved = session.call(&AskCancel { request_id: id, reason })?;
            report(session, id, &resolved, "ok (cancelled)")
        }
    }
}

fn choice(word: &str) -> Choice {
    let (id, label) = word.split_once(':').unwrap_or((word, word));
    Choice::new(id.trim(), label.trim())
}

fn pose(session: &mut Session, kind: Kind, args: Asking) -> Outcome {
    let asked = AskUser {
        surface_id: args.surface,
        kind,
        title: args.title.or(args.question).unwrap_or_default(),
        body: args.body,
        agent_id: args.agent,
        choices: args.choices.iter().filter(|word| !word.trim().is_empty()).map(|word| choice(word)).collect(),
        default: args.default,
        timeout_ms: args.timeout.map(|ms| ms as f64),
        is_unsafe: args.is_unsafe,
        approval: args.approval,
        cwd: args.cwd.or_else(|| absolute_path(".").ok().filter(|_| kind == Kind::ConfirmCommand)),
        reasons: args.reason,
        ..AskUser::default()
    };
    let resolution = session.client()?.call(&asked).map_err(|error| match (&error, error.code()) {
        (ClientError::NoServer(_), _) | (_, Some(ErrorCode::Interrupted)) => {
            ClientError::Rpc(RpcError::cancelled("the server went away"))
        }
        _ => error,
    })?;
    if session.json || resolution.action == Ending::Ok {
        session.print(&resolution, |resolution| resolution.value.clone().unwrap_or_default())?;
    }
    let error = match resolution.action {
        Ending::Ok => return Ok(()),
        Ending::Timeout => RpcError::timeout("nobody answered in time"),
        Ending::Cancel => RpcError::cancelled(resolution.reason.unwrap_or_default()),
    };
    Err(ClientError::Rpc(error).into())
}

fn report(session: &Session, id: QuestionId, resolved: &Resolved, done: &str) -> Outcome {
    if !resolved.resolved {
        return Err(Failure::error(format_args!("no question {id} is waiting")));
    }
    session.print(resolved, |_| done.to_owned())
}

fn describe(Pending { pending }: &Pending) -> String {
    if pending.is_empty() {
        return "(no pending questions)".to_owned();
    }
    rows(pending.iter().flat_map(|Question { request_id, asked, .. }| {
        let kind = crate::output::default_format(&asked.kind);
        let surface = asked.surface_id.map_or("-".to_owned(), |id| id.to_string());
        let heading = format!("{:<10} {kind:<16} {surface}  {}", request_id.to_string(), Printable(&asked.title));
        let body = asked.body.iter().flat_map(|body| body.lines()).map(|line| format!("   {}", Printable(line)));
        [heading].into_iter().chain(body)
    }))
}
