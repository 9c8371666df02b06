//! The way of a proposed plan: to its file, to the user, and only then to the sidebar.

use std::path::PathBuf;

use tau_protocol::methods::plan::Step;
use tau_protocol::methods::question::{AskUser, Choice, Kind};

use super::{file, publish};
use crate::tools::ask::question;
use crate::{Context, Result, ensure};

const MAX_STEPS: usize = 100;
/// What a dialog can hold, less room for the path.
const MAX_BYTES: usize = 250 * 1024;

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Accepted,
    Declined,
    /// With the user's feedback, if they gave any.
    Discussed(Option<String>),
}

pub fn check(steps: &[Step]) -> Result<()> {
    ensure!((1..=MAX_STEPS).contains(&steps.len()), "steps: a plan has from 1 to {MAX_STEPS}");
    for (index, step) in steps.iter().enumerate() {
        ensure!(!step.id.is_empty(), "steps: each needs an id");
        ensure!(steps[..index].iter().all(|other| other.id != step.id), "steps: the id {:?} is repeated", step.id);
    }
    Ok(())
}

/// Gives the verdict, and the file's path.
pub fn propose(context: &Context, name: &str, steps: &[Step], detail: &str) -> Result<(Verdict, PathBuf)> {
    check(steps)?;
    let markdown = file::markdown(name, steps, detail);
    ensure!(markdown.len() <= MAX_BYTES, "a plan has at most {} KiB", MAX_BYTES / 1024);
    let path = file::write(&context.cwd(), name, &markdown)?;
    let choices = [("accept", "Accept"), ("decline", "Decline"), ("discuss", "Discuss or revise")];
    let review = AskUser {
        body: Some(format!("Saved as {}\n\n{markdown}", path.display())),
        choices: choices.map(|(id, label)| Choice::new(id, label)).into(),
        markdown: true,
        default: Some("accept".into()),
        approval: true,
        continues_after: Some("discuss".into()),
        ..question(context, Kind::Choice, "Review proposed plan")
    };
    // The dialog stays open only for a question on the same connection.
    let mut form = context.connect()?.cancelled_by(&context.cancel);
    let verdict = match form.call(&review)?.value.as_deref() {
        Some("accept") => {
            publish(context, steps)?;
            Verdict::Accepted
        }
        Some("discuss") => {
            let feedback =
                AskUser { approval: true, ..question(context, Kind::Text, "What should change in the plan?") };
            Verdict::Discussed(form.call(&feedback)?.value)
        }
        _ => Verdict::Declined,
    };
    Ok((verdict, path))
}

impl Verdict {
    /// For the model.
    pub fn message(&self) -> String {
        match self {
            Self::Accepted => "The user accepted the plan, and it is in the sidebar. Carry it out.".into(),
            Self::Declined => "The user declined the plan. Do not carry it out.".into(),
            Self::Discussed(None) => "The user wants to discuss the plan first. Ask what they would change.".into(),
            Self::Discussed(Some(feedback)) => {
                format!("The user wants the plan revised, and then proposed again. Their feedback: {feedback}")
            }
        }
    }
}
