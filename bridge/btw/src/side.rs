//! A side session: submitting its goal, and taking a merge from the intent to the recorded request.

use serde_json::json;
use tau_agent::{Result, ensure};
use tau_transcript::fork::new_id;
use tau_transcript::session::Session;

use crate::Host;
use crate::entries::{Entry, Intent, Marker};
use crate::progress::{Attempt, Progress};

const HANDOFF_PROMPT: &str = "This side session is ending. Write a concise handoff for the main session, which will \
    see your next answer and nothing else of what happened here. Give the outcome, the findings and decisions that \
    matter, the files that were changed, what was checked, and what is still open. Do no further work, and answer \
    with the handoff alone.";

pub struct Side {
    marker: Marker,
    session: Session,
    /// pi records a prompt a little after it takes it, so the file cannot say that these are on their way.
    has_sent_goal: bool,
    sent_request: Option<String>,
}

impl Side {
    /// `None` if the host's session is no side session.
    pub fn of(host: &dyn Host) -> Result<Option<Self>> {
        let Some(marker) = Marker::own(host)? else { return Ok(None) };
        let file = host.current()?.file;
        Ok(Some(Self { marker, session: Session::open_header(file)?, has_sent_goal: false, sent_request: None }))
    }

    fn progress(&mut self, host: &dyn Host) -> Result<Progress> {
        let leaf = host.current()?.leaf.unwrap_or_default();
        self.session.follow()?;
        Ok(Progress::of(&self.session, &leaf))
    }

    /// `/btw merge`
    pub fn merge(&mut self, host: &dyn Host, guidance: &str) -> Result<()> {
        let is_idle = host.is_idle()?;
        let progress = self.progress(host)?;
        if !is_idle && progress.is_merging() {
            host.inform("The handoff has already been asked for.");
            return Ok(());
        }
        ensure!(progress.has_started || !is_idle, "this side session has done nothing to hand off");
        if is_idle && guidance.is_empty() && progress.has_merged && !progress.has_new_work && progress.merge.is_none() {
            host.inform("Nothing is new since the last handoff.");
            return self.leave(host);
        }
        let is_written = matches!(progress.merge, Some((_, Attempt::Answered { .. })));
        if !is_written {
            let handoff_prompt = match guidance {
                "" => HANDOFF_PROMPT.to_owned(),
                _ => format!("{HANDOFF_PROMPT}\n\nThe user's guidance for the handoff: {guidance}"),
            };
            Intent { request_id: new_id(), handoff_prompt }.append(host)?;
            host.announce();
        }
        if !is_idle {
            host.inform("The handoff will be written when this turn is over.");
        }
        self.advance(host)
    }

    /// The agent has settled.
    pub fn settle(&mut self, host: &dyn Host) -> Result<()> {
        if let Some((intent, Attempt::Failed(why))) = self.progress(host)?.merge
            && self.sent_request.take_if(|sent| *sent == intent.request_id).is_some()
        {
            host.warn(&format!("No handoff was recorded: {why}. Run /btw merge to try again."));
        }
        self.advance(host)
    }

    /// Takes the step that the file calls for, if any. It is safe at any time.
    pub fn advance(&mut self, host: &dyn Host) -> Result<()> {
        // Idle before and after, so that what is read is not the middle of a turn.
        let was_idle = host.is_idle()?;
        let progress = self.progress(host)?;
        if !was_idle || !host.is_idle()? {
            return Ok(());
        }
        match progress.merge {
            Some((intent, Attempt::Owed)) if self.sent_request.as_ref() != Some(&intent.request_id) => {
                self.sent_request = Some(intent.request_id);
                host.prompt(json!(intent.handoff_prompt))
            }
            Some((_, Attempt::Answered { request, .. })) => {
                request.append(host)?;
                host.announce();
                if self.progress(host)?.has_new_work {
                    host.inform("The handoff is recorded. This session stays open, since it has gone on since then.");
                    return Ok(());
                }
                self.leave(host)
            }
            None if !progress.has_started && !self.has_sent_goal => {
                self.has_sent_goal = true;
                let text = json!({"type": "text", "text": self.marker.prompt});
                host.prompt([text].into_iter().chain(self.marker.images.iter().cloned()).collect())
            }
            _ => Ok(()),
        }
    }

    fn leave(&self, host: &dyn Host) -> Result<()> {
        host.leave(&self.marker).map_err(|error| error.context("the handoff is recorded, but this pane stays open"))
    }
}
