//! Gates as questions: one at a time for each session, or for each directory's runs that have none.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use anyhow::Result;
use tau_agent::Cancel;
use tau_agent::text::one_line;
use tau_protocol::Client;
use tau_protocol::methods::question::{AskUser, Choice, Ending, Kind};

use super::{form, widget};
use crate::ops::{Answer, Caller, Operation, perform};
use crate::run::{Gate, Run};

/// Within the limit of a question's body, at four bytes each.
const PROMPT_CHARS: usize = 50_000;

type Owner = (PathBuf, Option<String>);

/// Once its thread has ended, the gate was answered, or refused and left open.
struct Asking {
    gate: PathBuf,
    cancel: Cancel,
    thread: JoinHandle<()>,
}

impl Drop for Asking {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

pub struct Inbox {
    socket: PathBuf,
    asking: BTreeMap<Owner, Asking>,
}

fn owner(run: &Run) -> Owner {
    (run.meta.work_dir.clone(), run.meta.origin_session_id.clone())
}

impl Inbox {
    pub fn new(socket: PathBuf) -> Self {
        Self { socket, asking: BTreeMap::new() }
    }

    pub fn refresh<'a>(&mut self, live: impl Iterator<Item = &'a Run>) {
        let mut open: BTreeMap<Owner, Vec<(&Run, Gate)>> = BTreeMap::new();
        for run in live {
            open.entry(owner(run)).or_default().extend(run.answerable_gates().into_iter().map(|gate| (run, gate)));
        }
        self.asking
            .retain(|owner, asking| open.get(owner).into_iter().flatten().any(|(_, gate)| gate.dir == asking.gate));
        for (owner, gates) in open {
            if self.asking.contains_key(&owner) {
                continue;
            }
            let Some(first) = Gate::first(gates.iter().map(|(_, gate)| gate.clone())) else { continue };
            gates.into_iter().filter(|(_, gate)| gate.dir == first.dir).for_each(|(run, gate)| self.ask(run, gate));
        }
    }

    /// The user chose a gate's row, which brings back a refused one or lets a later one go first.
    pub fn raise(&mut self, run: &Run, row: &str) {
        let Some(gate) = run.answerable_gates().into_iter().find(|gate| widget::row_id(gate) == row) else { return };
        if self.asking.get(&owner(run)).is_none_or(|asking| asking.gate != gate.dir || asking.thread.is_finished()) {
            self.ask(run, gate);
        }
    }

    fn ask(&mut self, run: &Run, gate: Gate) {
        let (owner, dir, cancel) = (owner(run), gate.dir.clone(), Cancel::default());
        let (run, socket, withdrawn) = (run.clone(), self.socket.clone(), cancel.clone());
        let thread = thread::spawn(move || {
            if let Err(error) = converse(&run, &gate, &socket, &withdrawn) {
                eprintln!("the gate {} {} was not answered: {error:#}", run.id, gate.seq_id);
            }
        });
        self.asking.insert(owner, Asking { gate: dir, cancel, thread });
    }
}

/// Asks until the engine accepts an answer or the user refuses.
fn converse(run: &Run, gate: &Gate, socket: &Path, cancel: &Cancel) -> Result<()> {
    gate.mark_shown()?;
    let mut client = Client::connect(socket)?.cancelled_by(cancel);
    let mut objection = gate
        .rejection
        .as_ref()
        .map(|rejection| rejection["reason"].as_str().unwrap_or("a validator refused it").to_owned());
    let (mut event, mut output) = (None, None);
    let title =
        one_line(&format!("{}: {}", run.meta.chart_id, gate.prompt.trim().lines().next().unwrap_or_default()), 300);
    let prompt = prompt(run, gate);
    let mut ask = |question: AskUser| -> Result<String> {
        let is_said = question.title.ends_with(&prompt);
        let place = format!("{} · {} · {}\nEsc leaves the gate open.", run.id, gate.branch_id, gate.action_uid.state);
        let parts = [question.body.clone(), Some(prompt.clone()).filter(|_| !is_said), Some(place)];
        let body = Some(Vec::from_iter(parts.into_iter().flatten()).join("\n\n"));
        let agent_id = Some(format!("chart:{}", one_line(&run.meta.chart_id, 200)));
        let answer = client.call(&AskUser { title: one_line(&question.title, 300), body, agent_id, ..question })?;
        answer.value.filter(|_| answer.action == Ending::Ok).ok_or_else(|| anyhow::anyhow!("it was left open"))
    };
    loop {
        let chosen = ask(AskUser {
            kind: Kind::Choice,
            title: title.clone(),
            body: objection.take().map(|why| format!("The last answer was not accepted: {}", one_line(&why, 1000))),
            choices: gate.answers().into_iter().map(|event| Choice::new(event, event)).collect(),
            default: event.take(),
            continues: gate.reply.is_some(),
            ..AskUser::default()
        })?;
        event = Some(chosen.clone());
        if let Some(reply) = &gate.reply {
            let filled = form::fill(&chosen, &reply["schema"], output.as_ref(), &mut ask)?;
            if !form::confirm(&chosen, output.insert(filled), &mut ask)? {
                continue;
            }
        }
        let (name, branch) = (run.dir.to_string_lossy().into_owned(), gate.branch_id.clone());
        let answer = Answer { run: name, branch, seq: gate.seq_id, event: chosen, output: output.clone() };
        match perform(&Caller::new(&run.meta.work_dir, socket, &()), Operation::Respond(answer)) {
            Ok(_) => return Ok(()),
            Err(error) => objection = Some(format!("{error:#}")),
        }
    }
}

fn prompt(run: &Run, gate: &Gate) -> String {
    let whole = gate.prompt.trim();
    let mut prompt: String = whole.chars().take(PROMPT_CHARS).collect();
    if prompt.len() < whole.len() {
        prompt += &format!("…\n`{} --json` has the rest.", run.command("status"));
    }
    let hints = Vec::from_iter(gate.options.iter().map(String::as_str).filter(|hint| !gate.answers().contains(hint)));
    if !hints.is_empty() {
        prompt += &format!("\n\nOptions: {}", one_line(&hints.join(", "), 1000));
    }
    prompt
}
