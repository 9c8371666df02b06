//! The verb for Hyperchart workflows.

use std::env;
use std::io::{self, IsTerminal, Write};

use clap::Args;
use tau_chart::{Caller, Front, Operation, Refused};
use tau_protocol::paths;

use crate::failure::{Failure, Outcome};
use crate::output::Printable;
use crate::session::Session;
use crate::verb::{Group, verb};

pub const GROUP: Group = Group {
    title: "Workflows",
    verbs: &[verb!("chart", chart, "Run and manage Hyperchart workflows").examples(&[
        r#"ht chart run release --args '{"version": "2.4.0"}' --wait"#,
        r#"ht chart respond release-20270104-120000 main 15 SHIP --output '{"note": "Go"}'"#,
        "ht chart rewind release-20270104-120000 --branch main --state approve --start",
    ])],
};

#[derive(Args)]
struct Chart {
    #[command(subcommand)]
    operation: Operation,
}

struct Terminal;

impl Front for Terminal {
    fn tell(&self, progress: &str) {
        progress.lines().for_each(|line| _ = writeln!(io::stderr(), "{}", Printable(line)));
    }

    fn confirm(&self, question: &str) -> tau_agent::Result<bool> {
        tau_agent::ensure!(io::stdin().is_terminal(), "there is no terminal to confirm on. Pass --yes");
        write!(io::stderr(), "{} [y/N] ", Printable(question))?;
        let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
        Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
    }
}

fn chart(session: &mut Session, Chart { operation }: Chart) -> Outcome {
    let cwd = env::current_dir().map_err(Failure::error)?;
    let mut caller =
        Caller { surface: paths::own_surface(&session.socket), ..Caller::new(&cwd, &session.socket, &Terminal) };
    // An agent's shell tool is held to the rules of its `hyperchart` tool.
    if ["PI_SESSION_ID", "CLAUDECODE", "CODEX_THREAD_ID"].iter().any(|mark| env::var_os(mark).is_some()) {
        caller = caller.by_agent(env::var("PI_SESSION_ID").ok());
    }
    let report = tau_chart::perform(&caller, operation).map_err(|error| match error.downcast_ref::<Refused>() {
        Some(refusal) => Failure::refused(format_args!("Refused: {refusal}")),
        None => Failure::error(format_args!("{error:#}")),
    })?;
    if !report.json.is_null() {
        let lines = Vec::from_iter(report.text.lines().map(|line| Printable(line).to_string()));
        session.print(&report.json, |_| lines.join("\n"))?;
    }
    if report.failed { Err(Failure::silent(1)) } else { Ok(()) }
}
