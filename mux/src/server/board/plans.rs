//! Plans: the steps that an agent means to take.

use serde_json::Value;
use tau_protocol::methods::plan::{Clear, Complete, List, Plan, PlanList, Removed, Set, Step, StepState, Update};
use tau_protocol::now_ms;
use tau_protocol::{Event, SurfaceId, WorkspaceId};

use super::{check_count, check_name};
use crate::server::Server;
use crate::server::dispatch::{Answer, Call, Result};

/// For each workspace.
const MAX_PLANS: usize = 32;
const MAX_STEPS: usize = 200;
/// Starts the agent id of a plan that came as a pill.
const FROM_PILL: &str = "status:";

pub type PlanKey = (WorkspaceId, Option<String>);

fn key(workspace: WorkspaceId, agent: Option<String>) -> PlanKey {
    (workspace, agent.filter(|agent| !agent.is_empty()))
}

impl Answer for Set {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Plan> {
        check_name("agent_id", &self.agent_id)?;
        let (place, home) = server.place(call, self.workspace_id, self.surface_id)?;
        Ok(server.put_plan(key(home, self.agent_id), place.surface, read_steps(&self.steps)?))
    }
}

impl Answer for Update {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Option<Plan>> {
        check_name("title", &self.title)?;
        let (_, home) = server.place(call, self.workspace_id, self.surface_id)?;
        Ok(server.edit_plan(key(home, self.agent_id), |steps| {
            let step = steps.iter_mut().find(|step| step.id == self.step_id)?;
            step.state = self.state.unwrap_or(step.state);
            if let Some(title) = self.title.as_deref().map(str::trim).filter(|title| !title.is_empty()) {
                title.clone_into(&mut step.title);
            }
            Some(())
        }))
    }
}

impl Answer for Complete {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Option<Plan>> {
        let (_, home) = server.place(call, self.workspace_id, self.surface_id)?;
        Ok(server.edit_plan(key(home, self.agent_id), |steps| {
            steps.iter_mut().for_each(|step| step.state = StepState::Done);
            Some(())
        }))
    }
}

impl Answer for Clear {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Removed> {
        let (_, home) = server.place(call, self.workspace_id, self.surface_id)?;
        Ok(Removed { removed: server.remove_plan(key(home, self.agent_id)) })
    }
}

impl Answer for List {
    fn answer(self, server: &mut Server, _: &Call) -> Result<PlanList> {
        let plans = &server.board.plans;
        Ok(PlanList { plans: plans.oldest_first(plans.range(..)).into_iter().cloned().collect() })
    }
}

fn read_steps(given: &[Value]) -> Result<Vec<Step>> {
    check_count("steps", given.len(), MAX_STEPS)?;
    let mut steps: Vec<Step> = Vec::new();
    for step in given.iter().filter_map(Step::read) {
        check_name("a step's id", &step.id)?;
        check_name("a step's title", &step.title)?;
        match steps.iter_mut().find(|earlier| earlier.id == step.id) {
            Some(earlier) => *earlier = step,
            None => steps.push(step),
        }
    }
    Ok(steps)
}

impl Server {
    /// Oldest first.
    pub fn plans_in(&self, workspace: WorkspaceId) -> Vec<&Plan> {
        self.board.plans.oldest_first(self.board.plans.run((workspace, None), |(id, _)| *id == workspace))
    }

    /// The plan that the pill with this key stands for.
    pub fn plan_of_pill(&self, workspace: WorkspaceId, key: &str) -> Option<&Plan> {
        key.contains("plan").then(|| self.board.plans.get(&(workspace, Some(format!("{FROM_PILL}{key}")))))?
    }

    fn put_plan(&mut self, key: PlanKey, surface_id: Option<SurfaceId>, steps: Vec<Step>) -> Plan {
        let (workspace_id, agent_id) = key.clone();
        let plan = Plan { workspace_id, agent_id: agent_id.clone(), surface_id, steps, updated_at: now_ms() };
        self.emit(Event::Plan { workspace_id, agent_id, plan: Some(plan.clone()) });
        self.board.plans.insert(key, plan.clone());
        if let Some(oldest) = self.board.plans.surplus((workspace_id, None), |(id, _)| *id == workspace_id, MAX_PLANS) {
            self.remove_plan(oldest);
        }
        plan
    }

    fn edit_plan(&mut self, key: PlanKey, edit: impl FnOnce(&mut [Step]) -> Option<()>) -> Option<Plan> {
        let Plan { surface_id, mut steps, .. } = self.board.plans.get(&key)?.clone();
        edit(&mut steps)?;
        Some(self.put_plan(key, surface_id, steps))
    }

    /// Says whether there was one.
    pub fn remove_plan(&mut self, key: PlanKey) -> bool {
        let removed = self.board.plans.remove(&key).is_some();
        if removed {
            self.emit(Event::Plan { workspace_id: key.0, agent_id: key.1, plan: None });
        }
        removed
    }

    /// A pill whose key contains `plan` and whose value is a JSON array of steps is also a plan.
    pub(super) fn mirror_plan(
        &mut self,
        workspace: WorkspaceId,
        surface: Option<SurfaceId>,
        key: &str,
        value: Option<&str>,
    ) -> Result<()> {
        if !key.contains("plan") {
            return Ok(());
        }
        let given: Vec<Value> = value.and_then(|value| serde_json::from_str(value).ok()).unwrap_or_default();
        let (steps, key) = (read_steps(&given)?, (workspace, Some(format!("{FROM_PILL}{key}"))));
        if steps.is_empty() {
            self.remove_plan(key);
        } else {
            self.put_plan(key, surface, steps);
        }
        Ok(())
    }

    /// A plan whose key is taken in `home` stays where it is.
    pub(super) fn move_plans(&mut self, surface: SurfaceId, old: WorkspaceId, home: WorkspaceId) {
        for key in self.board.plans.keys_where(|(id, _), plan| *id == old && plan.surface_id == Some(surface)) {
            let moved = (home, key.1.clone());
            if let (Some(plan), None) = (self.board.plans.get(&key), self.board.plans.get(&moved)) {
                self.put_plan(moved, Some(surface), plan.steps.clone());
                self.remove_plan(key);
            }
        }
    }

    pub(super) fn prune_plans(&mut self) {
        let is_orphan = |(workspace, agent): &PlanKey, plan: &Plan| {
            let gone = plan.surface_id.filter(|id| !self.model.surfaces.contains_key(id)).zip(agent.as_ref());
            self.model.workspace(*workspace).is_err()
                || gone.is_some_and(|(id, agent)| agent.starts_with(FROM_PILL) || agent.ends_with(&id.to_string()))
        };
        for key in self.board.plans.keys_where(is_orphan) {
            self.remove_plan(key);
        }
    }
}
