//! Verbs that search, erase and recover history.

use clap::Args;
use tau_protocol::SurfaceId;
use tau_protocol::methods::history::{self, Clear, Match, Recover};

use super::args::OwnSurface;
use crate::failure::{Failure, Outcome};
use crate::output::{Printable, rows};
use crate::session::Session;
use crate::verb::{Group, verb};

pub const GROUP: Group = Group {
    title: "History",
    verbs: &[
        verb!("search", search, "Print the matching lines of every surface's history; exit 1 if none")
            .examples(&["ht search 'connection refused'", "ht search --regex -i 'error|panic' --limit 5"]),
        verb!("clear-history", clear, "Erase a surface's history for good").examples(&["ht clear-history"]),
        verb!("recover-history", recover, "Bring back history that a program erased")
            .examples(&["ht recover-history --surface surface:2"]),
    ],
};

#[derive(Args)]
struct Search {
    /// What to find within one line
    text: String,
    /// Take TEXT as a regular expression
    #[arg(long)]
    regex: bool,
    /// Match either case
    #[arg(long, short)]
    ignore_case: bool,
    /// Only this surface
    #[arg(long, value_name = "S")]
    surface: Option<SurfaceId>,
    /// The newest N lines of each surface; by default 1000
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

fn search(session: &mut Session, Search { text, regex, ignore_case, surface, limit }: Search) -> Outcome {
    let found = session.call(&history::Search { text, regex, ignore_case, surface_id: surface, limit })?;
    let row = |Match { surface_id, line, text }: &Match| format!("{surface_id}:{line}: {}", Printable(text));
    session.print(&found, |found| rows(found.matches.iter().map(row)))?;
    if found.truncated && !session.json {
        eprintln!("ht: older matches were left out; --limit shows more");
    }
    if found.matches.is_empty() { Err(Failure::silent(1)) } else { Ok(()) }
}

fn clear(session: &mut Session, OwnSurface { surface }: OwnSurface) -> Outcome {
    session.show(&Clear { surface_id: surface })
}

fn recover(session: &mut Session, OwnSurface { surface }: OwnSurface) -> Outcome {
    session.show_as(&Recover { surface_id: surface }, |recovered| format!("lines recovered: {}", recovered.lines))
}
