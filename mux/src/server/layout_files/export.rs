//! From a workspace to a layout file.

use std::path::Path;

use tau_protocol::SurfaceId;
use tau_protocol::layout_file::{Layout, Pane, Split, is_typable};
use tau_protocol::methods::layout::Export;

use crate::chrome::text::shorten_home;
use crate::layout::{Axis, Float, Tree};
use crate::server::Server;
use crate::server::dispatch::{Answer, Call, Result};
use crate::server::model::Workspace;
use crate::server::shells::Typed;

struct Writer<'a> {
    server: &'a Server,
    workspace: &'a Workspace,
    base: Option<&'a Path>,
    /// The pane in which the caller is the job, which is no command to run again.
    saving: Option<SurfaceId>,
    /// Comments for the top of the file.
    notes: String,
    /// Some command is a job's arguments, since its line is not known.
    has_bare_program: bool,
}

impl Answer for Export {
    fn answer(self, server: &mut Server, call: &Call) -> Result<String> {
        let id = server.own_workspace(call, self.workspace_id, None)?;
        server.model.workspace(id)?.shown().into_iter().for_each(|surface| server.inspect_pane(surface));
        let (workspace, pid) = (server.model.workspace(id)?, server.peer_pid(call));
        let is_job = |&surface: &SurfaceId| server.pane(surface).is_ok_and(|pane| pane.foreground_pid() == Some(pid));
        let (saving, base) = (workspace.shown().into_iter().find(is_job), self.base.as_deref().map(Path::new));
        let mut writer = Writer { server, workspace, base, saving, notes: String::new(), has_bare_program: false };
        let root = writer.part(&workspace.tree);
        let (split, mut pane) = if root.pane.is_empty() { (None, vec![root]) } else { (root.split, root.pane) };
        pane.extend(workspace.floats.iter().map(|&Float { surface, x, y, size, .. }| Pane {
            float: true,
            place: Some([x, y, size.cols, size.rows]),
            ..writer.pane(surface)
        }));
        if writer.has_bare_program {
            writer.notes +=
                "# Check the commands: some may lack a variable, pipe or redirection that was typed with them.\n";
        }
        Ok(writer.notes + &Layout { name: workspace.name.clone(), cwd: None, split, pane }.to_toml())
    }
}

impl Writer<'_> {
    fn part(&mut self, tree: &Tree) -> Pane {
        match *tree {
            Tree::Leaf(id) => self.pane(id),
            Tree::Split { axis, .. } => {
                let mut pane = Vec::new();
                self.list(tree, axis, 100.0, &mut pane);
                let split = Some(if axis == Axis::Horizontal { Split::Columns } else { Split::Rows });
                Pane { split, pane, ..Pane::default() }
            }
        }
    }

    /// Splits along one axis become one list.
    fn list(&mut self, tree: &Tree, along: Axis, percent: f64, parts: &mut Vec<Pane>) {
        match tree {
            Tree::Split { axis, ratio, children } if *axis == along => {
                self.list(&children[0], along, percent * ratio, parts);
                self.list(&children[1], along, percent * (1.0 - ratio), parts);
            }
            _ => parts.push(Pane { size: Some(((percent * 10.0).round() / 10.0).max(1.0)), ..self.part(tree) }),
        }
    }

    fn pane(&mut self, id: SurfaceId) -> Pane {
        let surface = &self.server.model.surfaces[&id];
        let argv = if surface.shell { surface.job.as_ref() } else { Some(&surface.argv) };
        let argv = argv.filter(|_| self.saving != Some(id));
        let mut command = argv.and_then(|argv| shlex::try_join(argv.iter().map(String::as_str)).ok());
        let mut cwd = Path::new(surface.started_in.as_ref().unwrap_or(&surface.cwd));
        match &surface.typed {
            _ if command.is_none() || !surface.shell => {}
            Typed::Line { text, cwd: typed_in } => (command, cwd) = (Some(text.clone()), Path::new(typed_in)),
            Typed::Private => {
                command = None;
                self.notes += &format!("# The command of {id} is left out: it may hold a secret.\n");
            }
            Typed::Unknown => self.has_bare_program = true,
        }
        if command.take_if(|line| !is_typable(line)).is_some() {
            self.notes += &format!("# The command of {id} is left out: it is not one short line.\n");
        }
        let cwd = match self.base.and_then(|base| cwd.strip_prefix(base).ok()) {
            Some(inside) if inside.starts_with("~") => Some(format!("./{}", inside.display())),
            Some(inside) => Some(inside.to_string_lossy().into_owned()).filter(|inside| !inside.is_empty()),
            None => Some(shorten_home(cwd, std::env::home_dir().as_deref())),
        };
        Pane { name: surface.name.clone(), cwd, command, focus: self.workspace.focus() == id, ..Pane::default() }
    }
}
