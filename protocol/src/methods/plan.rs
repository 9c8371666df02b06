//! Methods for the plans that agents show in the sidebar: one for each workspace and agent.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{SurfaceId, WorkspaceId};

/// Publishes a plan, in place of the agent's earlier one.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Set {
    /// By default that of `surface_id`, else the caller's.
    #[serde(alias = "workspace")]
    pub workspace_id: Option<WorkspaceId>,
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// A plan whose agent id ends in its pane's id, such as `pi:surface:3`, goes when that pane does.
    pub agent_id: Option<String>,
    /// Each is `{id, title?, state?}`. One with no string id is dropped, an unknown state is `waiting`, and a repeated
    /// id keeps its first place and its last value.
    pub steps: Vec<Value>,
}
method!(Set, "plan.set", changes -> Plan);

/// Changes one step. Gives null if there is no such plan or step.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Update {
    #[serde(alias = "workspace")]
    pub workspace_id: Option<WorkspaceId>,
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    pub agent_id: Option<String>,
    pub step_id: String,
    pub state: Option<StepState>,
    pub title: Option<String>,
}
method!(Update, "plan.update", changes -> Option<Plan>);

/// Marks every step done, and keeps the plan. Gives null if there is none.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Complete {
    #[serde(alias = "workspace")]
    pub workspace_id: Option<WorkspaceId>,
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    pub agent_id: Option<String>,
}
method!(Complete, "plan.complete", changes -> Option<Plan>);

/// Removes a plan.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Clear {
    #[serde(alias = "workspace")]
    pub workspace_id: Option<WorkspaceId>,
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    pub agent_id: Option<String>,
}
method!(Clear, "plan.clear", changes -> Removed);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Removed {
    /// False if there was nothing to remove.
    pub removed: bool,
}

/// Lists the plans of all workspaces.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct List {}
method!(List, "plan.list", reads -> PlanList);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PlanList {
    pub plans: Vec<Plan>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub workspace_id: WorkspaceId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_id: Option<String>,
    /// The pane that published it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub surface_id: Option<SurfaceId>,
    pub steps: Vec<Step>,
    /// Milliseconds since 1970.
    pub updated_at: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    pub id: String,
    pub title: String,
    pub state: StepState,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum StepState {
    Done,
    Active,
    #[default]
    Waiting,
    Err,
}

impl StepState {
    pub fn glyph(self) -> &'static str {
        super::widget::RowState::from(self).glyph()
    }
}

impl Step {
    /// Reads one of the steps of `plan.set`.
    pub fn read(step: &Value) -> Option<Self> {
        let id = step["id"].as_str().filter(|id| !id.is_empty())?;
        let title = step["title"].as_str().map(str::trim).filter(|title| !title.is_empty()).unwrap_or(id);
        let state = StepState::deserialize(&step["state"]).unwrap_or_default();
        Some(Self { id: id.to_owned(), title: title.to_owned(), state })
    }
}
