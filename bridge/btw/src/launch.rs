//! `/btw GOAL`, and `/btw` alone.

use std::fs;

use serde_json::json;
use tau_agent::text::one_line;
use tau_agent::{Result, ensure};
use tau_transcript::fork::{self, Fork, new_id};
use tau_transcript::session::{Record, Session};

use crate::entries::{Entry, Marker, Split, UNCONFIRMED};
use crate::progress::text_of;
use crate::{Host, Opening, Parent, Start};

/// Fits a line of the chooser.
pub const LABEL_CHARS: usize = 60;

impl Parent {
    /// With an empty goal, the user picks an earlier message, and the fork is made just before that.
    pub fn launch(&self, host: &dyn Host, goal: &str) -> Result<()> {
        let current = host.current()?;
        let session = Session::open(&current.file)?;
        let mut branch = session.branch(current.leaf.as_deref().unwrap_or_default());
        let (mut prompt, mut images) = (goal.to_owned(), Vec::new());
        if goal.is_empty() {
            let Some(at) = pick_message(host, &branch)? else { return Ok(()) };
            prompt = text_of(branch[at]);
            images = branch[at].value()["message"]["content"].as_array().cloned().unwrap_or_default();
            images.retain(|part| part["type"] == "image");
            branch.truncate(at);
        }

        let base = fork::settled(&branch);
        let (id, label) = (new_id(), one_line(&prompt, LABEL_CHARS));
        let (base_leaf_id, parent_session_id) = (base.last().map(|record| record.id.clone()), Some(current.id));
        let marker = Marker {
            base_leaf_id: base_leaf_id.clone(),
            prompt,
            images,
            parent_pane_id: current.surface.map(|surface| surface.to_string()),
            parent_session_id: parent_session_id.clone(),
            session_id: Some(id.clone()),
        };
        let mut added = host.settings()?;
        added.extend(fork::disowning(base));
        added.push(json!({"type": "session_info", "name": format!("btw: {label}")}));
        added.push(json!({"type": "custom", "customType": Marker::TYPE, "data": marker}));
        let fork = Fork { parent: &session, id: &id, cwd: &current.cwd, records: base, added };
        let session_file = fork.write(current.file.parent().unwrap_or(&current.cwd))?;

        // Before the pane, so that no side session ever runs unknown to its parent.
        let split = Split { session_file, base_leaf_id, label, parent_session_id };
        split.append(host)?;
        match host.open(&split.session_file, &id, &split.label, Start::Launch) {
            Opening::Opened => Ok(()),
            Opening::Failed(error) => {
                let _ = fs::remove_file(&split.session_file);
                Err(error.context("the side session could not be opened"))
            }
            Opening::Doubtful(error) => {
                Split { label: format!("{UNCONFIRMED}{}", split.label), ..split }.append(host)?;
                host.warn(&format!(
                    "The side session is unconfirmed: {error}. If no pane opens, /btw merge offers it."
                ));
                Ok(())
            }
        }
    }
}

/// Its index in the branch.
fn pick_message(host: &dyn Host, branch: &[&Record]) -> Result<Option<usize>> {
    let asked = branch.iter().enumerate().rev().filter(|(_, record)| record.role == "user");
    let lines = asked.map(|(at, record)| (at, one_line(&text_of(record), LABEL_CHARS)));
    let (places, lines): (Vec<usize>, Vec<String>) = lines.filter(|(_, line)| !line.is_empty()).unzip();
    ensure!(!places.is_empty(), "there is no earlier message to choose; give a goal, as in /btw find the slow test");
    Ok(host.choose("Start a side session from which message?", &lines)?.map(|picked| places[picked]))
}
