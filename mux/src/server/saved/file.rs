//! The state file. Every later release must open it, so fields are only added, with defaults, or `FORMAT` rises.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tau_protocol::{SurfaceId, WorkspaceId};

use super::disk::is_missing;
use crate::server::model::{Model, Surface, Workspace};
use crate::server::shells::Typed;

const FORMAT: u64 = 1;
pub const NAME: &str = "state.json";
/// Leaves room to count on from.
const MAX_ID: u64 = u64::MAX / 2;

#[derive(Serialize, Deserialize)]
pub struct State {
    format: u64,
    pub workspaces: Vec<Workspace>,
    pub surfaces: BTreeMap<SurfaceId, Surface>,
    pub active: Option<WorkspaceId>,
    pub last_workspace: u64,
    pub last_surface: u64,
}

/// Leaves out what dies with the processes.
pub fn encode(model: &Model, last_surface: u64) -> Vec<u8> {
    let lasting = |surface: &Surface| Surface {
        pid: 0,
        resume_token: String::new(),
        exit: None,
        note: None,
        supervised: false,
        attended: false,
        synchronized: false,
        first_command: None,
        // Arguments hold what variables expanded to, so they are kept only where nothing better is known.
        job: surface.job.as_ref().map(|argv| match surface.typed {
            Typed::Unknown => argv.clone(),
            _ => vec![surface.program.clone()],
        }),
        typed: surface.job.as_ref().map(|_| surface.typed.clone()).unwrap_or_default(),
        ..surface.clone()
    };
    let shown = model.surfaces.iter().filter(|(_, surface)| !surface.background);
    let state = State {
        format: FORMAT,
        workspaces: model.workspaces.to_vec(),
        surfaces: shown.map(|(&id, surface)| (id, lasting(surface))).collect(),
        active: model.active,
        last_workspace: model.last_workspace,
        last_surface,
    };
    serde_json::to_vec_pretty(&state).expect("the model is plain data")
}

/// Refuses whatever no server could have written, since the model relies on that.
pub fn decode(bytes: &[u8]) -> Result<State> {
    let json: serde_json::Value = serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))?;
    let format = json["format"].as_u64().context("it names no format")?;
    ensure!(format <= FORMAT, "a newer tau wrote it (format {format})");
    let state: State = serde_json::from_value(json)?;
    ensure!(state.last_workspace.max(state.last_surface) < MAX_ID, "its ids are out of range");
    let (mut placed, mut seen) = (Vec::new(), BTreeSet::new());
    for workspace in &state.workspaces {
        let (mut leaves, mut recent) = (workspace.shown(), workspace.recent.clone());
        leaves.sort();
        recent.sort();
        let belongs = |id: &SurfaceId| {
            state.surfaces.get(id).is_some_and(|found| found.workspace == workspace.id && !found.argv.is_empty())
        };
        ensure!(
            leaves == recent && leaves.iter().all(belongs),
            "the panes of {} do not match its layout",
            workspace.id
        );
        ensure!(workspace.id.0 <= state.last_workspace, "{} was never given out", workspace.id);
        ensure!(seen.insert(workspace.id), "{} is there twice", workspace.id);
        let has_size = workspace.area.cols.max(workspace.area.rows) <= tau_panes::MAX_DIMENSION;
        ensure!(has_size && workspace.tree.is_sound(), "the layout of {} is out of range", workspace.id);
        placed.extend(leaves);
    }
    placed.sort();
    ensure!(placed.iter().eq(state.surfaces.keys()), "a pane is in no layout, or in two places");
    for (id, surface) in &state.surfaces {
        ensure!((1..=state.last_surface).contains(&id.0), "{id} was never given out");
        ensure!(!surface.background, "{id} is both in a layout and in the background");
    }
    Ok(state)
}

/// `None` if nothing was saved.
pub fn read(directory: &Path) -> Result<Option<State>> {
    match fs::read(directory.join(NAME)) {
        Err(error) if is_missing(&error) => Ok(None),
        bytes => decode(&bytes?).map(Some),
    }
}

/// Moves the file to a name that nothing will overwrite.
pub fn keep_aside(directory: &Path) -> io::Result<PathBuf> {
    let mut names = (1..).map(|number| directory.join(format!("{NAME}.kept-{number}")));
    let aside = names.find(|path| !path.exists()).ok_or(io::ErrorKind::AlreadyExists)?;
    fs::rename(directory.join(NAME), &aside).map(|()| aside)
}
