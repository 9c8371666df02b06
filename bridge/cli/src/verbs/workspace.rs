//! Verbs that list, open, choose and close workspaces.

use clap::Args;
use tau_protocol::methods::{system, workspace};

use super::args::{NoArgs, absolute_path};
use crate::failure::Outcome;
use crate::output::{Printable, rows};
use crate::session::Session;
use crate::verb::{Group, verb};

pub const GROUP: Group = Group {
    title: "Workspaces",
    verbs: &[
        verb!("tree", tree, "Show every workspace with its surfaces").examples(&["ht tree"]),
        verb!("list-workspaces", list, "List the workspaces").examples(&["ht list-workspaces --json"]),
        verb!("current-workspace", current, "Describe the active workspace").examples(&["ht current-workspace"]),
        verb!("new-workspace", create, "Open a workspace and print its id")
            .examples(&["ht new-workspace --name api --cwd services/api"]),
        verb!("select-workspace", select, "Make a workspace the active one")
            .examples(&["ht select-workspace --workspace ws:2", "ht select-workspace --workspace api"]),
        verb!("next-workspace", next, "Select the next workspace").examples(&["ht next-workspace"]),
        verb!("previous-workspace", previous, "Select the previous workspace").examples(&["ht previous-workspace"]),
        verb!("rename-workspace", rename, "Name a workspace").examples(&["ht rename-workspace review"]),
        verb!("close-workspace", close, "Close a workspace and end its programs")
            .examples(&["ht close-workspace --workspace ws:2"]),
    ],
};

fn marker(active: bool) -> char {
    if active { '*' } else { ' ' }
}

fn tree(session: &mut Session, _: NoArgs) -> Outcome {
    session.show_as(&system::Tree {}, |workspaces| {
        let mut lines = Vec::new();
        for workspace in workspaces {
            let name = Printable(&workspace.name);
            lines.push(format!("{} {} \"{name}\"", marker(workspace.active), workspace.workspace));
            lines.extend(workspace.surfaces.iter().map(|surface| {
                let suffix = if surface.focused { " [focused]" } else { "" };
                format!("    {} pid={} \"{}\"{suffix}", surface.id, surface.pid, Printable(&surface.title))
            }));
        }
        rows(lines)
    })
}

fn list(session: &mut Session, _: NoArgs) -> Outcome {
    session.show_as(&workspace::List {}, |workspaces| {
        rows(workspaces.iter().map(|workspace| {
            let suffix = if workspace.active { " [selected]" } else { "" };
            format!("{} {}  {}{suffix}", marker(workspace.active), workspace.id, Printable(&workspace.name))
        }))
    })
}

fn current(session: &mut Session, _: NoArgs) -> Outcome {
    session.show(&workspace::Current {})
}

#[derive(Args)]
struct Create {
    /// The workspace's name
    #[arg(long, allow_hyphen_values = true)]
    name: Option<String>,
    /// The directory of its shell
    #[arg(long, value_name = "DIR", value_parser = absolute_path)]
    cwd: Option<String>,
    /// Stay in the current workspace
    #[arg(long)]
    no_focus: bool,
}

fn create(session: &mut Session, Create { name, cwd, no_focus }: Create) -> Outcome {
    session.show_as(&workspace::Create { name, cwd, focus: !no_focus }, |created| created.id.to_string())
}

#[derive(Args)]
struct Select {
    /// The workspace: its id, number or name
    #[arg(long, value_name = "W")]
    workspace: String,
}

fn select(session: &mut Session, args: Select) -> Outcome {
    let workspace_id = session.workspace_named(&args.workspace)?;
    session.show(&workspace::Select { workspace_id })
}

fn next(session: &mut Session, _: NoArgs) -> Outcome {
    session.show(&workspace::Next {})
}

fn previous(session: &mut Session, _: NoArgs) -> Outcome {
    session.show(&workspace::Previous {})
}

#[derive(Args)]
struct Rename {
    /// The workspace; by default the one that ht runs in, else the active one
    #[arg(long, value_name = "W")]
    workspace: Option<String>,
    /// The new name
    #[arg(allow_negative_numbers = true)]
    name: String,
}

fn rename(session: &mut Session, args: Rename) -> Outcome {
    let workspace_id = session.workspace(args.workspace.as_deref())?;
    session.show(&workspace::Rename { workspace_id, surface_id: None, name: args.name })
}

#[derive(Args)]
struct Close {
    /// The workspace: its id, number or name
    // No default: in τ-mux the bare verb does nothing, and here it would end programs.
    #[arg(long, value_name = "W")]
    workspace: String,
}

fn close(session: &mut Session, args: Close) -> Outcome {
    let workspace_id = session.workspace(Some(&args.workspace))?;
    session.show(&workspace::Close { workspace_id, surface_id: None })
}
