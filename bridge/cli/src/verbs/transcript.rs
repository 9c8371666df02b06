//! Reading pi's conversations. None of it needs a server.

use std::io::{self, BufWriter, ErrorKind};
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use serde_json::json;
use tau_transcript::library::Library;
use tau_transcript::page::serve::Server;
use tau_transcript::{Transcript, json, page, pane, present};

use crate::failure::{Failure, Outcome};
use crate::session::Session;
use crate::verb::{Group, verb};

pub const GROUP: Group = Group {
    title: "Transcripts",
    verbs: &[verb!("transcript", transcript, "Read a pi conversation in a pane, in a browser or as one HTML file")
        .examples(&["ht transcript view", "ht transcript export session.jsonl --output review.html"])],
};

#[derive(Args)]
struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Read it in this terminal, following the agent
    View(Source),
    /// Print its entries and branches as JSON
    Json(Source),
    /// Write one HTML file that needs no network, and print its path
    Export {
        #[command(flatten)]
        source: Source,
        /// The file to write, or - for standard output; by default the session's name with .html, here
        #[arg(long, short)]
        output: Option<PathBuf>,
    },
    /// Serve it as a live page on loopback, and print the address with its token
    Serve {
        #[command(flatten)]
        source: Source,
        /// By default a free one
        #[arg(long)]
        port: Option<u16>,
    },
}

#[derive(Args)]
struct Source {
    /// A session file, or a session's id; by default the latest session of this directory
    file: Option<PathBuf>,
    /// Show the branch that ends at this entry, and not the active one
    #[arg(long, value_name = "ID")]
    leaf: Option<String>,
    /// pi's folder, if pi was given this option
    #[arg(long, value_name = "DIR")]
    agent_dir: Option<PathBuf>,
    /// pi's folder of sessions, if pi was given this option
    #[arg(long, value_name = "DIR")]
    session_dir: Option<PathBuf>,
}

fn transcript(session: &mut Session, Arguments { action }: Arguments) -> Outcome {
    let (Action::View(source) | Action::Json(source) | Action::Export { source, .. } | Action::Serve { source, .. }) =
        &action;
    let library = Library { agent_dir: source.agent_dir.clone(), session_dir: source.session_dir.clone() };
    let (file, leaf) = (library.find(source.file.as_deref()).map_err(failure)?, source.leaf.as_deref());
    let open = || Transcript::open(&file, leaf, library.catalog()).map_err(failure);
    let stdout = || BufWriter::with_capacity(64 << 10, io::stdout().lock());
    match &action {
        Action::View(_) => pane::run(open()?, library, &session.socket).map_err(failure),
        Action::Json(_) => json::write(&open()?, stdout()).map_err(failure),
        Action::Export { output: Some(dash), .. } if dash == "-" => page::export(&open()?, stdout()).map_err(failure),
        Action::Export { output, .. } => {
            let here = || Path::new(file.file_name().unwrap_or_default()).with_extension("html");
            export(session, &open()?, &output.clone().unwrap_or_else(here))
        }
        Action::Serve { port, .. } => {
            let server = Server::bind(&file, leaf, library.catalog(), &session.socket, port.unwrap_or(0));
            let server = server.map_err(failure)?;
            let url = server.url().map_err(failure)?;
            session.print(&json!({"url": url}), |_| url.clone())?;
            server.run()
        }
    }
}

fn export(session: &Session, transcript: &Transcript, output: &Path) -> Outcome {
    let cannot = |why: &dyn std::fmt::Display| Failure::error(format_args!("cannot write {}: {why}", output.display()));
    if tau_transcript::session::Session::open_header(output).is_ok() {
        return Err(cannot(&"it is a pi session"));
    }
    // A conversation can hold secrets, so only its owner reads the page until they say otherwise.
    let written = tau_protocol::files::replace(output, 0o600, |file| page::export(transcript, BufWriter::new(file)));
    written.map_err(|error| cannot(&error))?;
    let problems = transcript.problems();
    if problems != Default::default() && !session.json {
        eprintln!("Warning: {}", present::problems(&problems));
    }
    let path = output.to_string_lossy();
    session.print(&json!({"path": path, "problems": problems}), |_| path.to_string())
}

fn failure(error: io::Error) -> Failure {
    if error.kind() == ErrorKind::BrokenPipe { Failure::silent(0) } else { Failure::error(error) }
}
