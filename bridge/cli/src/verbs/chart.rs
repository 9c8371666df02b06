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
    // pi's shell tool names its session, which then hears of the run and is held to an agent's rules.
    let pi_session = env::var("PI_SESSION_ID").ok();
    let (surface, is_agent) = (paths::own_surface(&session.socket), pi_session.is_some());
    let caller = Caller { surface, session: pi_session, is_agent, ..Caller::new(&cwd, &session.socket, &Terminal) };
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
