//! [`Host`], for real pi in a tau pane.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use serde_json::{Value, json};
use tau_agent::pi::Call;
use tau_agent::{Context, Result, anyhow, ensure, lock};
use tau_protocol::methods::{agent, sidebar, surface, system, widget};
use tau_protocol::{ClientError, Direction, ErrorCode, Method, Placement, SurfaceId};

use super::{State, flags};
use crate::entries::{Entry, Import, Marker};
use crate::{Current, Host, Opening, Pane, Panes, Start};

/// A hidden pill that holds the id of a pane's side session. Setting it raises the event that wakes the parent.
pub const PILL: &str = "_btw";

pub fn widget_id(parent_session_id: &str) -> String {
    format!("btw:{parent_session_id}")
}

pub fn arguments(context: &Context) -> Result<Vec<String>> {
    Ok(serde_json::from_value(context.pi()?.get("argv")?)?)
}

pub fn withdraw(context: &Context) {
    context.post(&sidebar::ClearStatus { workspace_id: None, surface_id: context.surface, key: PILL.into() });
}

/// Has pi write its session file, which it otherwise leaves until the first message. Until then a kill, or a plain
/// exit, would take an imported handoff with it. pi has no public way to ask for this.
pub fn save(context: &Context) -> Result<()> {
    let pi = context.pi()?;
    ensure!(pi.get("ctx.sessionManager.flushed")?.is_boolean(), "this pi saves no session before its first message");
    // One call, so that no entry comes between writing the file and marking it as written.
    let mark = Call::new("set", json!([null, "flushed", true])).link(json!([0]), Call::get("ctx.sessionManager"));
    let write = Call::get("ctx.sessionManager._rewriteFile()");
    pi.run(&Call::new("where", json!([[], null, null])).link(json!([1]), write).link(json!([2]), mark)).map(drop)
}

fn pill(surface_id: Option<SurfaceId>, id: &str) -> sidebar::SetStatus {
    sidebar::SetStatus { workspace_id: None, surface_id, key: PILL.into(), value: id.into(), icon: None, color: None }
}

/// For a change that can be made twice, through a crash of the server.
fn insist<M: Method>(context: &Context, params: &M) -> Result<M::Output, ClientError> {
    context.call(params).or_else(|error| match error.code() {
        Some(ErrorCode::Interrupted) => context.call(params),
        _ => Err(error),
    })
}

fn may_have_happened(error: &ClientError) -> bool {
    use ErrorCode::{Cancelled, Internal, Interrupted, Timeout};
    matches!(error, ClientError::Unreadable(_))
        || matches!(error.code(), Some(Interrupted | Cancelled | Timeout | Internal))
}

fn spawn_request(context: &Context, file: &Path, label: &str, start: Start) -> Result<surface::Spawn> {
    let mut argv = vec!["pi".to_owned(), "--session".to_owned(), file.display().to_string()];
    argv.extend(flags::inherited(&arguments(context)?, &std::env::current_dir()?));
    argv.push(start.command().to_owned());
    Ok(surface::Spawn {
        argv,
        cwd: Some(context.cwd().display().to_string()),
        env: Some(context.env.clone()),
        placement: Placement::Split(Direction::Right),
        surface_id: context.surface,
        focus: true,
        title: Some(format!("btw: {label}")),
        ..surface::Spawn::default()
    })
}

impl Host for Context {
    fn current(&self) -> Result<Current> {
        let leaf = self.pi()?.get("ctx.sessionManager.getLeafId()")?.as_str().map(str::to_owned);
        let session = self.session();
        Ok(Current {
            id: session.id.unwrap_or_default(),
            file: session.file.unwrap_or_default(),
            cwd: session.cwd,
            leaf,
            surface: self.surface,
        })
    }

    fn settings(&self) -> Result<Vec<Value>> {
        let pi = self.pi()?;
        let (provider, model) = (pi.get("ctx.model.provider")?, pi.get("ctx.model.id")?);
        let model = model.is_string().then(|| json!({"type": "model_change", "provider": provider, "modelId": model}));
        let thinking = json!({"type": "thinking_level_change", "thinkingLevel": pi.get("pi.getThinkingLevel()")?});
        Ok(model.into_iter().chain([thinking]).collect())
    }

    fn entries(&self, custom_type: &str) -> Result<Vec<Value>> {
        let found: Vec<[Option<Value>; 2]> = self.pi()?.pluck("customType", custom_type, &["data", "details"])?;
        Ok(found.into_iter().filter_map(|[data, details]| data.or(details)).collect())
    }

    fn append(&self, custom_type: &str, data: Value) -> Result<()> {
        self.pi()?.append_entry(custom_type, data)
    }

    fn is_idle(&self) -> Result<bool> {
        self.pi()?.is_idle()
    }

    fn prompt(&self, content: Value) -> Result<()> {
        self.pi()?.call("pi.sendUserMessage", json!([content, {"deliverAs": "followUp"}])).map(drop)
    }

    fn import(&self, text: &str, details: &Import) -> Result<()> {
        self.pi()?.send_message(Import::TYPE, text, details)
    }

    fn has_dialog(&self) -> bool {
        self.state::<State>().has_dialog.load(Ordering::Relaxed)
    }

    fn choose(&self, title: &str, options: &[String]) -> Result<Option<usize>> {
        // pi answers with the text, so equal ones need telling apart.
        let numbered = options.iter().zip(1..).map(|(option, number)| format!("{number}. {option}"));
        self.pi()?.select(title, &numbered.collect::<Vec<_>>())
    }

    fn inform(&self, text: &str) {
        self.pi().into_iter().for_each(|pi| pi.notify(text));
    }

    fn warn(&self, text: &str) {
        self.pi().into_iter().for_each(|pi| pi.warn(text));
    }

    fn panes(&self) -> Result<Panes> {
        let mut panes = Panes::new();
        for card in self.call(&sidebar::Get::default())?.workspaces {
            for pill in card.pills.into_iter().filter(|pill| pill.key == PILL) {
                let row = card.surfaces.iter().find(|row| Some(row.id) == pill.surface_id);
                panes.extend(row.map(|row| (pill.value, Pane { surface: row.id, state: row.agent_state })));
            }
        }
        Ok(panes)
    }

    fn open(&self, file: &Path, id: &str, label: &str, start: Start) -> Opening {
        let request = match spawn_request(self, file, label, start) {
            Ok(request) => request,
            Err(error) => return Opening::Failed(error),
        };
        let state = self.state::<State>();
        // Held so that the watcher cannot hear of the pane's end first.
        let mut opened = lock(&state.opened);
        match self.call(&request) {
            Ok(spawned) => {
                opened.insert(spawned.id, PathBuf::from(file));
                // For the time until its own bridge runs.
                let _ = insist(self, &pill(Some(spawned.id), id));
                Opening::Opened
            }
            Err(error) if may_have_happened(&error) => Opening::Doubtful(error.into()),
            Err(error) => Opening::Failed(error.into()),
        }
    }

    fn dispatch(&self, surface_id: SurfaceId) -> Result<()> {
        match self.call(&agent::Prompt { surface_id, text: Start::Merge.command().to_owned() }) {
            // A quick handoff can end pi before the server has answered. The sidebar shows any other end.
            Err(error) if self.panes()?.values().any(|pane| pane.surface == surface_id) => Err(error.into()),
            _ => Ok(()),
        }
    }

    fn announce(&self) {
        self.post(&pill(self.surface, &self.session().id.unwrap_or_default()));
    }

    fn leave(&self, marker: &Marker) -> Result<()> {
        // The parent's widget says where it runs now, which after a resume is another pane.
        let wanted = marker.parent_session_id.as_deref().map(widget_id);
        let shown = self.call(&widget::List {})?.into_iter().find(|widget| Some(&widget.id) == wanted.as_ref());
        let parent =
            shown.and_then(|widget| widget.surface_id).or_else(|| marker.parent_pane_id.as_ref()?.parse().ok());
        let surfaces = self.call(&surface::List {})?;
        let parent = parent.filter(|&id| Some(id) != self.surface && surfaces.iter().any(|surface| surface.id == id));
        let surface_id = parent.ok_or_else(|| anyhow!("the main session's pane is gone"))?;
        // Someone who has gone to another workspace is typing there.
        let identity = self.call(&system::Identify {})?;
        if identity.workspace_id == identity.active_workspace {
            insist(self, &surface::Focus { surface_id })?;
        }
        self.pi()?.shutdown();
        Ok(())
    }
}
