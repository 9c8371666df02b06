//! Arguments that several verbs share.

use std::path;

use clap::Args;
use serde::de::DeserializeOwned;
use tau_protocol::methods::workspace;
use tau_protocol::{SurfaceId, WorkspaceId};

use crate::failure::Failure;
use crate::session::Session;

#[derive(Args)]
pub struct NoArgs {}

#[derive(Args)]
pub struct OwnSurface {
    /// The surface; by default the one that ht runs in, else the focused one
    #[arg(long, value_name = "S")]
    pub surface: Option<SurfaceId>,
}

#[derive(Args)]
pub struct FocusedSurface {
    /// The surface; by default the focused one
    #[arg(long, value_name = "S")]
    pub surface: Option<SurfaceId>,
}

impl Session {
    /// The workspace that `given` names: by its id, its number in the bar, or its name.
    pub fn workspace_named(&mut self, given: &str) -> Result<WorkspaceId, Failure> {
        if let Ok(id) = given.parse() {
            return Ok(id);
        }
        let all = self.call(&workspace::List {})?;
        let named = all.iter().zip(1..).filter(|(found, number)| found.name == given || given.parse() == Ok(*number));
        match Vec::from_iter(named.map(|(found, _): (_, usize)| found.id))[..] {
            [id] => Ok(id),
            [] => Err(Failure::error(format_args!("no workspace {given:?}; `ht list-workspaces` lists them"))),
            [one, other, ..] => Err(Failure::error(format_args!("{given:?} could be {one} or {other}; give the id"))),
        }
    }

    pub fn workspace(&mut self, given: Option<&str>) -> Result<Option<WorkspaceId>, Failure> {
        given.map(|given| self.workspace_named(given)).transpose()
    }
}

/// Parses a path for the server, whose working directory is not ours.
pub fn absolute_path(text: &str) -> Result<String, String> {
    let path = path::absolute(text).map_err(|error| format!("cannot resolve the path: {error}"))?;
    path.into_os_string().into_string().map_err(|path| format!("the path {path:?} is not UTF-8"))
}

/// Parses a pane's share of a split. Checked here too because JSON has no NaN, and would carry it as "absent".
pub fn ratio(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|ratio| *ratio > 0.0 && *ratio < 1.0).ok_or("a ratio lies between 0 and 1, as in 0.3")
}

/// JSON from the command line, or from standard input for `-`.
pub fn json_input<T: DeserializeOwned>(what: &str, argument: &str) -> Result<T, Failure> {
    let failed = |error: &dyn std::fmt::Display| Failure::error(format_args!("{what}: {error}"));
    let text = match argument {
        "-" => std::io::read_to_string(std::io::stdin()).map_err(|error| failed(&error))?,
        text => text.to_owned(),
    };
    let text = tau_protocol::surrogates::mend(text.trim_start_matches('\u{feff}'));
    serde_json::from_str(&text).map_err(|error| failed(&error))
}
