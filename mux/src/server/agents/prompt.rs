//! `agent.prompt`: paste into an empty input box, see the text there, press Enter, and see a turn begin.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tau_protocol::methods::agent::{AgentState, Prompt, Prompted, Source};
use tau_protocol::now_ms;
use tau_protocol::{RpcError, SurfaceId};

use super::calls::{Pending, Task};
use super::rules::{Picture, words};
use super::state::{Claim, is_at_rest};
use crate::server::Server;
use crate::server::dispatch::{Call, Result, Start};

const MAX_PROMPT_BYTES: usize = 1 << 20;
const LOOK_EVERY: Duration = Duration::from_millis(10);
/// How long the screen may lag behind the end of the last turn.
const REDRAW: Duration = Duration::from_secs(2);
/// How long an agent has to start, to show the text, or to act on Enter.
const STEP_LIMIT: Duration = Duration::from_secs(20);
/// Agents take an Enter that follows text more closely than this for part of a paste.
const BURST: Duration = Duration::from_millis(150);
/// An agent that is still loading ignores Enter, so it is pressed again while the text is still in the box.
const ENTER_AGAIN: Duration = Duration::from_secs(1);

#[derive(Clone, Serialize, Deserialize)]
pub struct Submission {
    text: String,
    step: Step,
    /// The agent's count of turns before Enter.
    turn: u64,
    /// The screen before the paste.
    before: String,
    presses: u32,
    /// The pane's last input, as long as that is ours.
    #[serde(skip)]
    typed: Option<Instant>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Step {
    Unsent,
    Pasted,
    Shown,
    Entered,
}

fn checked_text(text: &str) -> Result<String> {
    if text.len() > MAX_PROMPT_BYTES {
        return Err(RpcError::limit(format!("a prompt has at most {} MiB", MAX_PROMPT_BYTES >> 20)));
    }
    let text = text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n");
    match text.chars().find(|&character| character.is_control() && !"\n\t".contains(character)) {
        Some(control) => Err(RpcError::invalid_params(format!("text: the agent would take {control:?} for a key"))),
        None if words(&text).next().is_none() => Err(RpcError::invalid_params("text: the prompt is empty")),
        None => Ok(text),
    }
}

/// A box shows a long text's end only, or stands in for it with a label such as `[Pasted text #1 +40 lines]`.
pub(super) fn shows(draft: &str, text: &str) -> bool {
    let (draft, text): (String, String) = (words(draft).collect(), words(text).collect());
    let is_label = draft.to_lowercase().starts_with("[paste") && draft.find(']') == Some(draft.len() - 1);
    is_label || (!draft.is_empty() && text.ends_with(&draft))
}

impl Start for Prompt {
    fn start(self, server: &mut Server, call: &Call) -> Result<()> {
        let (id, text) = (server.own_surface(call, Some(self.surface_id))?, checked_text(&self.text)?);
        let is_prompt = |pending: &Pending| matches!(pending.carried.task, Task::Prompt(_));
        if server.agents.calls.values().any(|pending| pending.carried.surface == id && is_prompt(pending)) {
            return Err(RpcError::refused(format!("another prompt is being submitted to {id}")));
        }
        server.refresh_agent(id);
        let submission =
            Submission { text, step: Step::Unsent, turn: 0, before: String::new(), presses: 0, typed: None };
        server.begin_agent_call(call, id, Task::Prompt(submission))
    }
}

impl Server {
    pub(super) fn advance_prompt(&mut self, serial: u64) {
        let Some(mut pending) = self.agents.calls.remove(&serial) else { return };
        let (id, elapsed) = (pending.carried.surface, pending.began.elapsed());
        let Task::Prompt(submission) = &mut pending.carried.task else { return };
        let step = submission.step;
        let result = match step {
            Step::Unsent => self.paste_prompt(id, submission, elapsed).map(|()| None),
            _ => self.enter_prompt(id, submission, elapsed),
        };
        if submission.step != step {
            pending.began = Instant::now();
        }
        pending.timer = Some(self.reactor.after(LOOK_EVERY, move |server| server.advance_prompt(serial)));
        self.agents.calls.insert(serial, pending);
        match result.transpose() {
            Some(result) => self.finish_agent_call(serial, result),
            None => self.look_at_agent(id),
        }
    }

    fn draft(&self, id: SurfaceId) -> Option<String> {
        self.agent_screen(id).and_then(|(kind, picture)| kind.draft(&picture))
    }

    fn shows_dialog(&self, id: SurfaceId) -> bool {
        [self.agent_state(id), self.read_agent_screen(id).map(|read| read.state)].contains(&Some(AgentState::Blocked))
    }

    fn paste_prompt(&mut self, id: SurfaceId, submission: &mut Submission, elapsed: Duration) -> Result<()> {
        let Some(agent) = self.live_agent(id) else {
            // A shell may not have started it yet.
            self.inspect_pane(id);
            let program = &self.model.surface(id)?.program;
            let error = RpcError::not_found(format!("{id} runs {program}, which is not a known agent"));
            return if elapsed < REDRAW { Ok(()) } else { Err(error) };
        };
        let (name, pane) = (&agent.name, self.pane(id)?);
        let refuse = |why: &str| Err(RpcError::refused(format!("{name} in {id} {why}; nothing was typed")));
        let refuse_after = |limit: Duration, why: &str| if elapsed < limit { Ok(()) } else { refuse(why) };
        match agent.state {
            _ if !self.settings.agents.get(name).is_some_and(|kind| kind.has_input_box()) => {
                return refuse("has no `input` pattern in the configuration, so a draft could not be seen");
            }
            AgentState::Blocked => return refuse("has a dialog open"),
            AgentState::Working if agent.source == Source::Process => return refuse_after(STEP_LIMIT, "is not ready"),
            AgentState::Working => return refuse("is working (`ht wait --state idle` waits for it)"),
            _ if self.shows_dialog(id) => return refuse_after(REDRAW, "has a dialog open"),
            _ => {}
        }
        match self.draft(id) {
            None if agent.turn == 0 => return refuse_after(STEP_LIMIT, "shows no input box"),
            None => return refuse_after(REDRAW, "shows no input box"),
            Some(draft) if !draft.is_empty() => return refuse_after(REDRAW, "has a draft in its input box"),
            Some(_) if pane.last_input.is_some_and(|at| at.elapsed() < BURST) => {
                return refuse_after(REDRAW, "is being typed into");
            }
            Some(_) if submission.text.contains(['\n', '\t']) && !pane.terminal.input_modes().bracketed_paste => {
                return refuse_after(REDRAW, "takes no pastes, so a line break or a tab would act as a key");
            }
            Some(_) => submission.before = Picture::of(&pane.terminal).text,
        }
        self.paste_into(id, submission.text.as_bytes())?;
        (submission.step, submission.typed) = (Step::Pasted, self.pane(id)?.last_input);
        Ok(())
    }

    fn enter_prompt(
        &mut self,
        id: SurfaceId,
        submission: &mut Submission,
        elapsed: Duration,
    ) -> Result<Option<Prompted>> {
        let agent = self.live_agent(id).ok_or_else(|| RpcError::not_found(format!("{id}: the agent has ended")))?;
        let (name, step) = (&agent.name, submission.step);
        let is_shown = self.draft(id).is_some_and(|draft| shows(&draft, &submission.text));
        if step == Step::Entered && agent.turn > submission.turn {
            return Ok(Some(Prompted { turn: Some(submission.turn + 1) }));
        }
        if step == Step::Entered && !is_shown {
            return self.await_turn(id, submission, elapsed);
        }
        let give_up =
            |why: &str| Err(RpcError::refused(format!("{name} in {id} {why}; the prompt was typed but not submitted")));
        let is_due = match step {
            _ if self.shows_dialog(id) => return give_up("opened a dialog"),
            _ if self.pane(id)?.last_input != submission.typed => return give_up("got other input meanwhile"),
            Step::Entered if elapsed > STEP_LIMIT => return give_up("does not act on Enter"),
            _ if elapsed > STEP_LIMIT => return give_up("does not show the prompt in its input box"),
            Step::Entered => elapsed > ENTER_AGAIN * submission.presses,
            Step::Shown => is_shown && elapsed > BURST && !agent.in_turn,
            _ => {
                submission.step = if is_shown { Step::Shown } else { step };
                false
            }
        };
        if is_due {
            submission.turn = agent.turn;
            self.press_enter(id)?;
            (submission.step, submission.typed) = (Step::Entered, self.pane(id)?.last_input);
            submission.presses += 1;
        }
        Ok(None)
    }

    /// The prompt has left the box. Claude Code reports nothing of a turn that is over within one frame, so a screen
    /// that has changed and come to rest stands for one.
    fn await_turn(&mut self, id: SurfaceId, submission: &Submission, elapsed: Duration) -> Result<Option<Prompted>> {
        let (pane, is_empty) = (self.pane(id)?, self.draft(id).is_none_or(|draft| draft.is_empty()));
        if submission.text.starts_with(['/', '!']) && is_empty && elapsed > REDRAW {
            return Ok(Some(Prompted { turn: None }));
        }
        let has_settled = is_empty
            && elapsed.min(pane.last_output.elapsed()) > REDRAW
            && pane.last_input == submission.typed
            && Picture::of(&pane.terminal).text != submission.before;
        let result =
            self.read_agent_screen(id).map(|read| read.state).filter(|&state| has_settled && is_at_rest(state));
        if let Some((state, mut agent)) = result.zip(self.live_agent(id).cloned()) {
            let source = agent.source;
            agent.accept(Claim { source, state: AgentState::Working, ..Claim::default() }, now_ms());
            let state = if state == AgentState::Idle { AgentState::Done } else { state };
            self.claim_state(id, agent, Claim { source, state, ..Claim::default() });
        } else if elapsed > STEP_LIMIT {
            return Err(RpcError::refused(format!("the agent in {id} got the prompt and Enter, but began no turn")));
        }
        Ok(None)
    }
}
