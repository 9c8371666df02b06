//! The workspaces and the surfaces. Each is a section of the journal, so a change costs the same among 500 as among 2.

use std::cell::{Cell, OnceCell};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;

use tau_protocol::{SurfaceId, WorkspaceId};

use super::{Model, Surface, Workspace};
use crate::server::journal::{Journal, Recorded};

const REST: &str = "model";
const ORDER: &str = "order";
const WORKSPACE: &str = "model/ws:";
const SURFACE: &str = "model/surface:";

#[derive(Default)]
pub struct Workspaces {
    list: Vec<Workspace>,
    unrecorded: Cell<BTreeSet<WorkspaceId>>,
    is_reordered: Cell<bool>,
}

impl Workspaces {
    pub fn at_mut(&mut self, position: usize) -> &mut Workspace {
        self.unrecorded.get_mut().insert(self.list[position].id);
        &mut self.list[position]
    }

    pub fn insert(&mut self, position: usize, workspace: Workspace) {
        self.is_reordered.set(true);
        self.unrecorded.get_mut().insert(workspace.id);
        self.list.insert(position, workspace);
    }

    pub fn push(&mut self, workspace: Workspace) {
        self.insert(self.list.len(), workspace);
    }

    pub fn remove(&mut self, position: usize) -> Workspace {
        self.is_reordered.set(true);
        self.unrecorded.get_mut().insert(self.list[position].id);
        self.list.remove(position)
    }
}

impl Deref for Workspaces {
    type Target = [Workspace];

    fn deref(&self) -> &[Workspace] {
        &self.list
    }
}

#[derive(Default)]
pub struct Surfaces {
    map: BTreeMap<SurfaceId, Surface>,
    unrecorded: Cell<BTreeSet<SurfaceId>>,
    /// Sorted, and made again after any change.
    by_workspace: OnceCell<Vec<(WorkspaceId, SurfaceId)>>,
}

impl Surfaces {
    fn changing(&mut self, id: SurfaceId) -> &mut BTreeMap<SurfaceId, Surface> {
        self.unrecorded.get_mut().insert(id);
        self.by_workspace.take();
        &mut self.map
    }

    pub fn get_mut(&mut self, id: SurfaceId) -> Option<&mut Surface> {
        self.changing(id).get_mut(&id)
    }

    pub fn insert(&mut self, id: SurfaceId, surface: Surface) {
        self.changing(id).insert(id, surface);
    }

    pub fn remove(&mut self, id: SurfaceId) -> Option<Surface> {
        self.changing(id).remove(&id)
    }

    pub fn in_workspace(&self, workspace: WorkspaceId) -> impl Iterator<Item = SurfaceId> {
        let pairs = self.by_workspace.get_or_init(|| {
            let mut pairs = Vec::from_iter(self.map.iter().map(|(&id, surface)| (surface.workspace, id)));
            pairs.sort_unstable();
            pairs
        });
        let from_first = &pairs[pairs.partition_point(|&(home, _)| home < workspace)..];
        from_first.iter().map_while(move |&(home, id)| (home == workspace).then_some(id))
    }
}

impl Deref for Surfaces {
    type Target = BTreeMap<SurfaceId, Surface>;

    fn deref(&self) -> &Self::Target {
        &self.map
    }
}

pub fn stage(model: &mut Recorded<Model>, journal: &mut Journal) {
    if !journal.stage(REST, model) {
        return;
    }
    if model.workspaces.is_reordered.take() {
        journal.stage_value(ORDER.into(), &Vec::from_iter(model.workspaces.iter().map(|workspace| workspace.id)));
    }
    for id in model.workspaces.unrecorded.take() {
        journal.stage_entry(format!("{WORKSPACE}{}", id.0), model.workspace(id).ok());
    }
    for id in model.surfaces.unrecorded.take() {
        journal.stage_entry(format!("{SURFACE}{}", id.0), model.surfaces.get(&id).map(|surface| (id, surface)));
    }
}

pub fn load(journal: &Journal) -> serde_json::Result<Recorded<Model>> {
    let (mut model, order) = (journal.load::<Model>(REST)?, journal.load::<Vec<WorkspaceId>>(ORDER)?);
    let all = journal.load_all::<Workspace>(WORKSPACE)?.into_iter().map(|workspace| (workspace.id, workspace));
    let mut all = BTreeMap::from_iter(all);
    model.workspaces.list = order.iter().filter_map(|id| all.remove(id)).collect();
    model.surfaces.map = journal.load_all::<(SurfaceId, Surface)>(SURFACE)?.into_iter().collect();
    Ok(model)
}
