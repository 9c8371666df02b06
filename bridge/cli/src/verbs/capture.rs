//! Verbs that take a picture of a surface or follow its output.

use std::fs;
use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use clap::{Args, ValueEnum};
use tau_protocol::Client;
use tau_protocol::methods::{cells, output::Subscribe};

use super::args::OwnSurface;
use crate::failure::{Failure, Outcome};
use crate::output::{self, Printable};
use crate::session::Session;
use crate::verb::{Group, verb};

pub const GROUP: Group = Group {
    title: "Capturing",
    verbs: &[
        verb!("screenshot", screenshot, "Draw a surface or the whole screen as a PNG")
            .examples(&["ht screenshot -o pane.png", "ht screenshot window --scale 2"]),
        verb!("read-cells", read_cells, "Print a surface or the whole screen as styled cells, in JSON")
            .examples(&["ht read-cells --surface surface:2"]),
        verb!("follow", follow, "Print a surface's output as it comes, until its program ends")
            .examples(&["ht follow --surface surface:2"]),
    ],
};

#[derive(Clone, Copy, ValueEnum)]
enum Whole {
    #[value(alias = "workspace")]
    Window,
}

#[derive(Args)]
struct Subject {
    #[command(flatten)]
    target: OwnSurface,
    /// The same as --full-window
    #[arg(value_name = "window")]
    whole: Option<Whole>,
    /// The whole screen, with borders, bar and sidebar
    #[arg(long)]
    full_window: bool,
    /// The whole screen as it shows this workspace
    #[arg(long, value_name = "W")]
    workspace: Option<String>,
}

impl Subject {
    fn is_whole(&self) -> bool {
        self.full_window || self.whole.is_some() || self.workspace.is_some()
    }
}

#[derive(Args)]
struct Screenshot {
    #[command(flatten)]
    subject: Subject,
    /// A file, a folder, or - for standard output; by default a new file in the temporary folder
    #[arg(long, short, value_name = "PATH")]
    output: Option<String>,
    /// From 0.5 to 4; at 1 a cell is 10 by 22 pixels
    #[arg(long, value_name = "N", value_parser = number)]
    scale: Option<f64>,
}

/// JSON has no NaN, and would carry it as "absent".
fn number(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("it is not a number")
}

fn screenshot(session: &mut Session, Screenshot { subject, output, scale }: Screenshot) -> Outcome {
    let to_stdout = matches!(output.as_deref(), Some("-" | "/dev/stdout"));
    let workspace_id = session.workspace(subject.workspace.as_deref())?;
    let picture = session.call(&cells::Screenshot {
        surface_id: subject.target.surface,
        full_window: subject.is_whole(),
        workspace_id,
        output: output.filter(|_| !to_stdout),
        scale,
    })?;
    if to_stdout {
        let png = fs::read(&picture.path).and_then(|png| fs::remove_file(&picture.path).map(|()| png));
        return output::write(&png.map_err(|error| Failure::error(format_args!("{}: {error}", picture.path)))?);
    }
    session.print(&picture, |picture| match picture.surface_id {
        Some(id) => format!("{}  (cropped to {id})", Printable(&picture.path)),
        None => Printable(&picture.path).to_string(),
    })
}

fn read_cells(session: &mut Session, subject: Subject) -> Outcome {
    let workspace_id = session.workspace(subject.workspace.as_deref())?;
    match subject.is_whole() {
        true => session.show(&cells::ReadScreen { workspace_id }),
        false => session.show(&cells::ReadSurface { surface_id: subject.target.surface }),
    }
}

#[derive(Args)]
struct Follow {
    /// The surface
    #[arg(long, value_name = "S")]
    surface: tau_protocol::SurfaceId,
    /// The bytes as the program wrote them, escape sequences included
    #[arg(long)]
    raw: bool,
}

fn follow(session: &mut Session, Follow { surface, raw }: Follow) -> Outcome {
    let mut client = Client::connect(&session.socket)?;
    client.call(&Subscribe { surface_id: Some(surface), raw })?;
    output::exit_when_unread();
    loop {
        let piece = client.next_output()?;
        if session.json {
            output::print(serde_json::to_string(&piece).map_err(Failure::error)?)?;
        } else {
            if piece.missed > 0 {
                let _ = writeln!(io::stderr(), "ht: fell behind, and missed {} bytes", piece.missed);
            }
            output::write(piece.text.as_bytes())?;
            output::write(&BASE64_STANDARD.decode(&piece.base64).map_err(Failure::error)?)?;
        }
        if piece.ended {
            return Ok(());
        }
    }
}
