//! Verbs for layout files, and for trusting the projects that bring them.

use std::io::{ErrorKind, Write};
use std::path::{self, Path, PathBuf};
use std::{env, fs};

use clap::Args;
use tau_protocol::layout_file::{Layout, Location};
use tau_protocol::methods::layout;
use tau_protocol::methods::question::{AskUser, Kind, MayApprove};
use tau_protocol::paths::SURFACE_VARIABLE;
use tau_protocol::{Client, ClientError, trust};

use super::args::absolute_path;
use crate::failure::{Failure, Outcome};
use crate::output::{Printable, rows};
use crate::session::Session;
use crate::verb::{Group, verb};

pub const GROUP: Group = Group {
    title: "Layout files and projects",
    verbs: &[
        verb!("save-layout", save, "Write a workspace to a layout file")
            .examples(&["ht save-layout", "ht save-layout review --workspace ws:2"]),
        verb!("open-layout", open, "Open a layout file as a new workspace, and print its id").examples(&[
            "ht open-layout",
            "ht open-layout review",
            "ht open-layout --check demo.toml",
        ]),
        verb!("trust", trust, "Let a project's files start programs")
            .examples(&["ht trust", "ht trust --remove ../fork"]),
    ],
};

fn here() -> Result<String, Failure> {
    absolute_path(".").map_err(Failure::error)
}

fn shown(path: &Path) -> String {
    Printable(&path.to_string_lossy()).to_string()
}

#[derive(Args)]
struct Save {
    /// A path, a name to keep among your own layouts, or - for standard output [default: .tau/layout.toml]
    layout: Option<String>,
    /// The workspace; by default the one that ht runs in, else the active one
    #[arg(long, value_name = "W")]
    workspace: Option<String>,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

fn save(session: &mut Session, args: Save) -> Outcome {
    let given = args.layout.as_deref().unwrap_or(".tau/layout.toml");
    let Location { path, base, .. } = Location::of(Some(given), here()?.as_ref());
    let workspace_id = session.workspace(args.workspace.as_deref())?;
    let export = layout::Export { workspace_id, base: Some(base.to_string_lossy().into_owned()) };
    if given == "-" {
        return session.show_as(&export, |text| text.trim_end().to_owned());
    }
    if !args.force && path.symlink_metadata().is_ok() {
        return Err(Failure::error(format_args!("{} exists; --force replaces it", path.display())));
    }
    let text = session.call(&export)?;
    fs::create_dir_all(path.parent().unwrap_or(&path))
        .and_then(|()| tau_protocol::files::replace(&path, 0o666, |mut file| file.write_all(text.as_bytes())))
        .map_err(|error| Failure::error(format_args!("cannot write {}: {error}", path.display())))?;
    session.print(&path.to_string_lossy(), |_| shown(&path))
}

#[derive(Args)]
struct Open {
    /// A path, or the name of one of your own layouts [default: the nearest .tau/layout.toml]
    layout: Option<String>,
    /// Stay in the current workspace
    #[arg(long)]
    no_focus: bool,
    /// Run nothing: check the file and print what it would open
    #[arg(long)]
    check: bool,
}

fn open(session: &mut Session, Open { layout, no_focus, check }: Open) -> Outcome {
    if check {
        let layout = Location::of(layout.as_deref(), here()?.as_ref()).read().map_err(Failure::error)?;
        let lines = |layout: &Layout| rows(layout.to_toml().lines().map(|line| Printable(line).to_string()));
        return session.print(&layout, lines);
    }
    session.show_as(&layout::Open { layout, cwd: Some(here()?), no_focus }, |opened| opened.id.to_string())
}

#[derive(Args)]
struct Trust {
    /// The project
    #[arg(value_name = "DIR", default_value = ".")]
    directory: PathBuf,
    /// Stop trusting it
    #[arg(long, group = "instead")]
    remove: bool,
    /// Change nothing: exit with 0 if it is trusted, else with 3
    #[arg(long, group = "instead")]
    check: bool,
    /// List the trusted directories
    #[arg(long, group = "instead", conflicts_with = "directory")]
    list: bool,
}

fn trust(session: &mut Session, args: Trust) -> Outcome {
    if args.list {
        let all = Vec::from_iter(trust::all().iter().map(|path| path.to_string_lossy().into_owned()));
        return session.print(&all, |all| rows(all.iter().map(|path| Printable(path).to_string())));
    }
    let failed = |error| Failure::error(format_args!("{}: {error}", args.directory.display()));
    // A directory that has been deleted can still be removed from the list.
    let gone = |error| if args.remove { path::absolute(&args.directory) } else { Err(error) };
    let directory = args.directory.canonicalize().or_else(gone).map_err(failed)?;
    if args.remove {
        if trust::all().contains(&directory) {
            trust::revoke(&directory).map_err(failed)?;
        }
        if let Some(root) = trust::trusted_root(&directory) {
            return Err(Failure::error(format_args!("it is still trusted as part of {}; remove that", root.display())));
        }
    } else if !directory.is_dir() {
        return Err(failed(ErrorKind::NotADirectory.into()));
    } else if !args.check && !trust::is_trusted(&directory) {
        approve(session, &directory)?;
        trust::grant(&directory).map_err(failed)?;
    }
    let trusted = trust::is_trusted(&directory);
    let result = serde_json::json!({ "directory": directory.to_string_lossy(), "trusted": trusted });
    session.print(&result, |_| format!("{} is {}trusted", shown(&directory), if trusted { "" } else { "not " }))?;
    if args.check && !trusted { Err(Failure::refused("")) } else { Ok(()) }
}

/// From a pane, where an agent may be typing, the user is asked. That holds for a pane of another server too.
fn approve(session: &Session, directory: &Path) -> Outcome {
    let says_pane = env::var_os(SURFACE_VARIABLE).is_some();
    let mut client = match Client::connect(&session.socket) {
        Err(ClientError::NoServer(_)) if !says_pane => return Ok(()),
        connected => connected?,
    };
    if !says_pane && client.call(&MayApprove {})? {
        return Ok(());
    }
    let question = AskUser {
        kind: Kind::ConfirmCommand,
        title: "Trust this project?".into(),
        body: Some(directory.display().to_string()),
        run_label: Some("Trust it".into()),
        reasons: vec!["Its files, as they are now or later, could then start programs as you".into()],
        ..AskUser::default()
    };
    if client.call(&question)?.approves() { Ok(()) } else { Err(Failure::refused("Not trusted: the user said no.")) }
}
