//! The session that side sessions were forked from: importing their handoffs, and asking them for one.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Mutex;

use serde_json::json;
use tau_agent::text::one_line;
use tau_agent::{Result, anyhow, lock};
use tau_protocol::methods::agent::AgentState;

use crate::entries::{Deferral, Entry, Import, UNCONFIRMED};
use crate::launch::LABEL_CHARS;
use crate::roster::{self, Member, Pending, Roster};
use crate::{Host, Opening, Start};

#[derive(Default)]
pub struct Parent {
    roster: Mutex<Roster>,
    /// Held from deciding on an import until it is done, the chooser included.
    wishes: Mutex<Wishes>,
}

/// What the user has asked for, and pi could not do yet.
#[derive(Default)]
struct Wishes {
    /// Request ids.
    chosen: HashSet<String>,
    /// To follow the next import from this file.
    guidance: HashMap<PathBuf, String>,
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
        let mut wishes = lock(&self.wishes);
        let members = self.members(host)?;
        let offers = offers(&members);
        let is_new = |offer: &Offer| !offer.1.is_deferred && !wishes.chosen.contains(&request_id(offer));
        if offers.iter().any(is_new) {
            if !host.is_idle()? || (offers.len() > 1 && host.has_dialog()) {
                return Ok(Checked::Waiting);
            }
            wishes.choose(host, &offers)?;
        }
        wishes.import(host, &offers)
    }

    /// `/btw merge`
    pub fn merge(&self, host: &dyn Host, guidance: &str) -> Result<()> {
        let mut wishes = lock(&self.wishes);
        let members = self.members(host)?;
        let offers = offers(&members);
        if !offers.is_empty() {
            if let Some(member) = wishes.choose(host, &offers)? {
                wishes.guide(member, guidance);
            }
            if wishes.import(host, &offers)? == Checked::Waiting {
                host.inform("The handoff will be imported when this turn is over.");
            }
            return Ok(());
        }
        let Some(member) = choose_candidate(host, &members)? else { return Ok(()) };
        wishes.guide(member, guidance);
        // The handoff can come before the other pane's answer does.
        drop(wishes);
        ask(host, member).inspect_err(|_| lock(&self.wishes).guide(member, ""))
    }

    /// Gives a side session a pane again, if it has none.
    pub fn reopen(&self, host: &dyn Host, id: &str) -> Result<()> {
        let members = self.members(host)?;
        let closed = members.iter().find(|member| member.id == id && member.pane.is_none());
        closed.map_or(Ok(()), |member| open(host, member, Start::Launch))
    }
}

impl Wishes {
    fn guide(&mut self, member: &Member, guidance: &str) {
        self.guidance.insert(member.file.clone(), guidance.to_owned());
    }

    /// Takes a lone offer. Of several the user may take one, and the rest are deferred.
    fn choose<'a>(&mut self, host: &dyn Host, offers: &[Offer<'a>]) -> Result<Option<&'a Member>> {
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
        Ok(picked.map(|at| offers[at].0))
    }

    fn import(&mut self, host: &dyn Host, offers: &[Offer]) -> Result<Checked> {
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
                let details = Import {
                    request_id: request.request_id.clone(),
                    session_file: member.file.clone(),
                    answer_entry_id: request.answer_entry_id.clone(),
                };
                host.import(&format!("From the side session \"{}\":\n\n{}", member.label, handoff.text), &details)?;
            }
            self.chosen.remove(&request.request_id);
            if let Some(guidance) = self.guidance.remove(&member.file).filter(|guidance| !guidance.is_empty()) {
                host.prompt(json!(guidance))?;
            }
        }
        Ok(Checked::Done)
    }
}

fn is_candidate(member: &Member) -> bool {
    let progress = &member.progress;
    match member.pane {
        Some(pane) => {
            let is_busy = matches!(pane.state, Some(AgentState::Working | AgentState::Blocked));
            progress.has_new_answer && !progress.is_merging() && !is_busy
        }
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
