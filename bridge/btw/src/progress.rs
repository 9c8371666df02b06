//! How far a side session has come, read from its records. The side session and its parent judge by the same rules.

use tau_agent::pi::Pi;
use tau_transcript::fork::is_final;
use tau_transcript::session::{Record, Session};

use crate::entries::{Entry, Intent, Marker, Request};

/// What has become of an intent.
#[derive(Clone, Debug)]
pub enum Attempt {
    /// The prompt is yet to be sent, or to be answered.
    Owed,
    /// Why there will be no handoff.
    Failed(&'static str),
    Answered {
        request: Request,
        text: String,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// The goal has been submitted.
    pub has_started: bool,
    pub has_merged: bool,
    /// There are messages since the marker and the latest handoff.
    pub has_new_work: bool,
    /// And one of them is a finished answer.
    pub has_new_answer: bool,
    /// How many intents it has recorded, on any branch.
    pub attempts: usize,
    /// The latest intent, unless its request is recorded.
    pub merge: Option<(Intent, Attempt)>,
}

/// A recorded answer to a handoff prompt.
#[derive(Clone, Debug)]
pub struct Handoff {
    pub request: Request,
    pub text: String,
    /// The number of its intent, from 1.
    pub attempt: usize,
}

pub fn text_of(record: &Record) -> String {
    Pi::text_of(&record.value()["message"]["content"])
}

fn stop_reason(record: &Record) -> Option<String> {
    (record.role == "assistant").then(|| record.value()["message"]["stopReason"].as_str().map(str::to_owned))?
}

fn last_of<E: Entry>(records: &[&Record]) -> Option<(usize, E)> {
    records.iter().enumerate().rev().find_map(|(at, record)| Some((at, E::of(record)?)))
}

impl Progress {
    /// Of the branch that ends at `leaf`.
    pub fn of(session: &Session, leaf: &str) -> Self {
        let (branch, first_own) = (session.branch(leaf), first_own(session));
        let own = &branch[branch.partition_point(|record| session.index_of(&record.id) < Some(first_own))..];
        let merged = last_of::<Request>(own);
        let merged_at = merged.as_ref().map_or(0, |(at, _)| at + 1);
        let answer = merged.and_then(|(_, request)| own.iter().position(|record| record.id == request.answer_entry_id));
        let new = &own[answer.map_or(merged_at, |at| at + 1)..];
        Self {
            // On any branch, or going back with /tree would submit the goal again.
            has_started: session.records()[first_own..].iter().any(|record| record.role == "user"),
            has_merged: merged_at > 0,
            has_new_work: new.iter().any(|record| record.role == "user" || record.role == "assistant"),
            has_new_answer: new.iter().rev().any(|record| is_final(record)),
            attempts: count_intents(&session.records()[first_own..]),
            merge: latest_merge(&own[merged_at..]),
        }
    }

    /// A handoff has been asked for, and may still come.
    pub fn is_merging(&self) -> bool {
        matches!(self.merge, Some((_, Attempt::Owed | Attempt::Answered { .. })))
    }
}

/// The index of the first record that was not copied from the parent.
fn first_own(session: &Session) -> usize {
    session.records().iter().rposition(|record| record.custom_type == Marker::TYPE).map_or(0, |at| at + 1)
}

fn count_intents(records: &[Record]) -> usize {
    records.iter().filter(|record| record.custom_type == Intent::TYPE).count()
}

fn latest_merge(branch: &[&Record]) -> Option<(Intent, Attempt)> {
    let (at, intent) = last_of::<Intent>(branch)?;
    let attempt = judge(&intent, &branch[at].id, &branch[at + 1..]);
    Some((intent, attempt))
}

fn judge(intent: &Intent, intent_entry_id: &str, later: &[&Record]) -> Attempt {
    // The last, since the prompt is sent again if pi was killed before it was answered.
    let is_prompt = |record: &&Record| record.role == "user" && text_of(record) == intent.handoff_prompt;
    let Some(asked) = later.iter().rposition(is_prompt) else { return Attempt::Owed };
    let mut attempt = Attempt::Owed;
    for record in &later[asked + 1..] {
        let has_failed = matches!(attempt, Attempt::Failed(_));
        if has_failed && (record.role == "user" || record.kind == "custom_message") {
            break;
        }
        if record.role == "user" {
            return Attempt::Failed("another message came before the answer");
        }
        attempt = match stop_reason(record).as_deref() {
            None => continue,
            Some("toolUse") => Attempt::Owed,
            Some("aborted") => return Attempt::Failed("it was interrupted"),
            Some("stop") => {
                let text = text_of(record);
                if text.trim().is_empty() {
                    return Attempt::Failed("the answer was empty");
                }
                let request = Request {
                    request_id: intent.request_id.clone(),
                    intent_entry_id: intent_entry_id.to_owned(),
                    prompt_entry_id: later[asked].id.clone(),
                    answer_entry_id: record.id.clone(),
                };
                return Attempt::Answered { request, text };
            }
            // pi may yet retry these two.
            Some("length") => Attempt::Failed("the answer was cut off"),
            Some(_) => Attempt::Failed("the model gave an error"),
        };
    }
    attempt
}

/// The recorded requests, on any branch, that name the answer to their intent's exact prompt.
pub fn handoffs(session: &Session) -> Vec<Handoff> {
    let first_own = first_own(session);
    let verified = |record: &Record| {
        let recorded = Request::of(record)?;
        let (_, Attempt::Answered { request, text }) = latest_merge(&session.branch(&record.id))? else { return None };
        let attempt = count_intents(session.records().get(first_own..=session.index_of(&request.intent_entry_id)?)?);
        (request == recorded).then_some(Handoff { request, text, attempt })
    };
    session.records()[first_own..].iter().filter_map(verified).collect()
}
