//! The session that side sessions were forked from: importing their handoffs, and asking them for one.

use std::collections::HashSet;
use std::sync::Mutex;

use serde_json::json;
use tau_agent::text::one_line;
use tau_agent::{Result, anyhow, lock};
use tau_protocol::methods::agent::AgentState;
use tau_transcript::session::Session;

use crate::entries::{Deferral, Entry, Import, UNCONFIRMED, Wish};
use crate::launch::LABEL_CHARS;
use crate::progress::Attempt;
use crate::roster::{self, Member, Pending, Roster};
use crate::{Host, Opening, Start};

#[derive(Default)]
pub struct Parent {
    roster: Mutex<Roster>,
    /// Held from deciding on an import until it is done, the chooser included.
    importer: Mutex<Importer>,
}

#[derive(Default)]
struct Importer {
    /// The request ids of the handoffs to import once pi is free.
    chosen: HashSet<String>,
    /// It has looked for a message that a kill kept from following its import.
    has_caught_up: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checked {
    Done,
    /// A handoff waits for pi to be free.
    Waiting,
}

type Offer<'a> = (&'a Member, &'a Pending);

fn offers(members: &[Member]) -> Vec<Offer<'_>> {
    members.iter().flat_map(|member| member.pending.iter().map(move |pending| (member, pending))).collect()
}

fn request_id((_, pending): &Offer) -> String {
    pending.handoff.request.request_id.clone()
}

impl Parent {
    pub(crate) fn members(&self, host: &dyn Host) -> Result<Vec<Member>> {
        lock(&self.roster).members(host)
    }

    pub fn has_sides(host: &dyn Host) -> Result<bool> {
        Ok(!roster::splits(host)?.is_empty())
    }

    pub fn has_handoffs(&self, host: &dyn Host) -> Result<bool> {
        Ok(!offers(&self.members(host)?).is_empty())
    }

    /// Imports a lone handoff, or offers several. It is safe at any time, and never asks a side session for one.
    pub fn check(&self, host: &dyn Host) -> Result<Checked> {
        let mut importer = lock(&self.importer);
        let (members, wishes) = (self.members(host)?, Wish::all(host)?);
        members.iter().try_for_each(|member| return_message(host, member, &wishes))?;
        let offers = offers(&members);
        let is_chosen =
            |offer: &&Offer| wish_for(&wishes, offer.0, offer.1.handoff.attempt).is_some_and(|it| it.is_chosen);
        importer.chosen.extend(offers.iter().filter(is_chosen).map(request_id));
        let is_new = |offer: &Offer| !offer.1.is_deferred && !importer.chosen.contains(&request_id(offer));
        if offers.iter().any(is_new) {
            if !host.is_idle()? || (offers.len() > 1 && host.has_dialog()) {
                return Ok(Checked::Waiting);
            }
            importer.choose(host, &offers)?;
        }
        importer.import(host, &offers)
    }

    /// `/btw merge`
    pub fn merge(&self, host: &dyn Host, message: &str) -> Result<()> {
        let mut importer = lock(&self.importer);
        let members = self.members(host)?;
        let offers = offers(&members);
        if !offers.is_empty() {
            match importer.choose(host, &offers)? {
                Some((member, pending)) => wish(host, member, pending.handoff.attempt, true, message)?,
                None => tell_unsent(host, "No handoff was chosen", message),
            }
            if importer.import(host, &offers)? == Checked::Waiting && !importer.chosen.is_empty() {
                host.inform("The handoff will be imported when this turn is over.");
            }
            return Ok(());
        }
        let candidate = choose_candidate(host, &members)?;
        let Some(member) = candidate.filter(|member| member.progress.has_started) else {
            tell_unsent(host, "There is no handoff to ask for", message);
            return candidate.map_or(Ok(()), |member| ask(host, member));
        };
        let attempt = member.progress.attempts + usize::from(!member.progress.is_merging());
        wish(host, member, attempt, false, message)?;
        // The handoff can come before the other pane's answer does.
        drop(importer);
        ask(host, member).or_else(|error| wish(host, member, attempt, false, "").and(Err(error)))
    }

    /// Gives a side session a pane again, if it has none.
    pub fn reopen(&self, host: &dyn Host, id: &str) -> Result<()> {
        let members = self.members(host)?;
        let closed = members.iter().find(|member| member.id == id && member.pane.is_none());
        closed.map_or(Ok(()), |member| open(host, member, Start::Launch))
    }
}

fn wish_for<'a>(wishes: &'a [Wish], member: &Member, attempt: usize) -> Option<&'a Wish> {
    wishes.iter().rfind(|wish| wish.session_file == member.file && wish.attempt == attempt)
}

fn wish(host: &dyn Host, member: &Member, attempt: usize, is_chosen: bool, message: &str) -> Result<()> {
    Wish { session_file: member.file.clone(), attempt, is_chosen, message: message.to_owned() }.append(host)
}

fn tell_unsent(host: &dyn Host, why: &str, message: &str) {
    if !message.is_empty() {
        host.warn(&format!("{why}, so your message was not sent: {message}"));
    }
}

/// Gives the user back a message whose handoff has failed.
fn return_message(host: &dyn Host, member: &Member, wishes: &[Wish]) -> Result<()> {
    let attempt = member.progress.attempts;
    let waiting = wish_for(wishes, member, attempt).filter(|wish| !wish.is_chosen && !wish.message.is_empty());
    // A pi that still works may yet retry.
    if let (Some(waiting), Some((_, Attempt::Failed(why))), false) = (waiting, &member.progress.merge, is_busy(member))
    {
        wish(host, member, attempt, false, "")?;
        tell_unsent(host, &format!("\"{}\" gave no handoff ({why})", member.label), &waiting.message);
    }
    Ok(())
}

impl Importer {
    /// Takes a lone offer. Of several the user may take one, and the rest are deferred.
    fn choose<'a>(&mut self, host: &dyn Host, offers: &[Offer<'a>]) -> Result<Option<Offer<'a>>> {
        let line = |(member, pending): &Offer| {
            format!(
                "{}: {}",
                one_line(&member.label, LABEL_CHARS / 2),
                one_line(&pending.handoff.text, LABEL_CHARS / 2)
            )
        };
        let picked = match offers {
            [_] => Some(0),
            _ => host.choose("Import which handoff?", &Vec::from_iter(offers.iter().map(line)))?,
        };
        self.chosen.extend(picked.map(|at| request_id(&offers[at])));
        let passed = offers.iter().filter(|offer| !offer.1.is_deferred).map(request_id);
        let request_ids: Vec<String> = passed.filter(|id| !self.chosen.contains(id)).collect();
        if !request_ids.is_empty() {
            Deferral { request_ids }.append(host)?;
        }
        Ok(picked.map(|at| offers[at]))
    }

    /// Sends the last import's message, if no prompt has followed that import.
    fn catch_up(&mut self, host: &dyn Host) -> Result<Checked> {
        if let Some(last) = Import::all(host)?.pop().filter(|last| !last.message.is_empty())
            // A fork can have a copy of the import, without the prompt that followed it in the parent.
            && roster::splits(host)?.iter().any(|split| split.session_file == last.session_file)
        {
            if !host.is_idle()? {
                return Ok(Checked::Waiting);
            }
            let session = Session::open(host.current()?.file)?;
            let mut later = session.records().iter().rev().take_while(|record| record.custom_type != Import::TYPE);
            if !later.any(|record| record.role == "user") {
                host.prompt(json!(last.message))?;
            }
        }
        self.has_caught_up = true;
        Ok(Checked::Done)
    }

    fn import(&mut self, host: &dyn Host, offers: &[Offer]) -> Result<Checked> {
        if !self.has_caught_up && self.catch_up(host)? == Checked::Waiting {
            return Ok(Checked::Waiting);
        }
        for (member, Pending { handoff, .. }) in offers {
            let request = &handoff.request;
            if !self.chosen.contains(&request.request_id) {
                continue;
            }
            // In this order: pi may hold an import back during a turn, and has added it by the time it is idle.
            if !host.is_idle()? {
                return Ok(Checked::Waiting);
            }
            if Import::all(host)?.iter().all(|import| import.request_id != request.request_id) {
                let wishes = Wish::all(host)?;
                let message = wish_for(&wishes, member, handoff.attempt).map(|wish| wish.message.clone());
                let details = Import {
                    request_id: request.request_id.clone(),
                    session_file: member.file.clone(),
                    answer_entry_id: request.answer_entry_id.clone(),
                    message: message.unwrap_or_default(),
                };
                host.import(&format!("From the side session \"{}\":\n\n{}", member.label, handoff.text), &details)?;
                if !details.message.is_empty() {
                    host.prompt(json!(details.message))?;
                }
            }
            self.chosen.remove(&request.request_id);
        }
        Ok(Checked::Done)
    }
}

fn is_busy(member: &Member) -> bool {
    member.pane.is_some_and(|pane| matches!(pane.state, Some(AgentState::Working | AgentState::Blocked)))
}

fn is_candidate(member: &Member) -> bool {
    let progress = &member.progress;
    match member.pane {
        Some(_) => progress.has_new_answer && !progress.is_merging() && !is_busy(member),
        None => progress.has_new_answer || progress.is_merging() || member.is_unconfirmed(),
    }
}

fn choose_candidate<'a>(host: &dyn Host, members: &'a [Member]) -> Result<Option<&'a Member>> {
    let line = |member: &&Member| match member.pane {
        None if member.is_unconfirmed() => format!("{UNCONFIRMED}{}", member.label),
        None => format!("{} (closed)", member.label),
        Some(_) => member.label.clone(),
    };
    let candidates: Vec<&Member> = members.iter().filter(|member| is_candidate(member)).collect();
    match candidates[..] {
        [] if members.is_empty() => host.inform("There are no side sessions. Start one with /btw GOAL."),
        [] => host.inform("No handoff is waiting, and no side session has finished new work."),
        [only] if !only.is_unconfirmed() => return Ok(Some(only)),
        _ => {
            let picked = host.choose("Merge which side session?", &Vec::from_iter(candidates.iter().map(line)))?;
            return Ok(picked.map(|at| candidates[at]));
        }
    }
    Ok(None)
}

/// Has the side session write its handoff; or, if it never began, begin.
fn ask(host: &dyn Host, member: &Member) -> Result<()> {
    // The chooser may have been open for long.
    let pane = host.panes()?.get(&member.id).copied();
    match pane {
        Some(_) if !member.progress.has_started => Ok(()),
        Some(pane) => {
            host.inform(&format!("Asking \"{}\" for its handoff.", member.label));
            let refused = |error| anyhow!("{error:#}. Run /btw merge in {} yourself", pane.surface);
            host.dispatch(pane.surface).map_err(refused)
        }
        None if member.progress.is_merging() || !member.progress.has_started => open(host, member, Start::Launch),
        None => open(host, member, Start::Merge),
    }
}

fn open(host: &dyn Host, member: &Member, start: Start) -> Result<()> {
    match host.open(&member.file, &member.id, &member.label, start) {
        Opening::Opened => Ok(()),
        Opening::Failed(error) | Opening::Doubtful(error) => {
            Err(anyhow!("{error:#}. Open it with pi --session {}, and run /btw merge there", member.file.display()))
        }
    }
}
