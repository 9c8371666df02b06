//! What a pi session hears of the runs that it began: a widget, the gate whose turn it is, and then end notices.

use std::collections::BTreeSet;
use std::sync::{Mutex, RwLock};
use std::thread;

use anyhow::Result;
use serde_json::{Value, json};
use tau_agent::pi::{Pi, Renderer};
use tau_agent::text::one_line;
use tau_agent::{Context, Registry, lock};

use crate::changes::{Changes, Waker};
use crate::ops::{Caller, Operation, Report, bury, elapsed, end_report, gate_digest, gate_line};
use crate::run::{Gate, Run, State};

/// The types and the receipts are those of Hyperchart's own extension, so that a session can move between the two.
const NOTICE: &str = "hyperchart-terminal";
const QUESTION: &str = "hyperchart-user-request";
const HOST: &str = "pi";
const YIELD: &str = "A Hyperchart run has a question for the user, which they see once your turn is over. Finish the \
    action that you are on, start nothing new, and end your turn by saying what is left to do. Do not answer the gate.";
const WIDGET_LINES: usize = 8;

#[derive(Default)]
struct Delivery {
    /// Set while a thread follows the session's runs.
    follower: Mutex<Option<Waker>>,
    /// The gates that the model has been shown.
    told: Mutex<BTreeSet<Key>>,
    /// The gates for which it was asked to end its turn.
    yielded: Mutex<BTreeSet<Key>>,
    /// Shared by the operations under way, whose results may tell of a gate.
    operating: RwLock<()>,
    /// The notices that pi has been given, and may not have saved yet.
    noticed: Mutex<BTreeSet<String>>,
    /// What the model is reminded of with each prompt.
    reminder: Mutex<Option<String>>,
}

type Key = (String, String, u64);

fn key(gate: &Value) -> Key {
    let text = |name: &str| gate[name].as_str().unwrap_or_default().to_owned();
    (text("runId"), text("branchId"), gate["seqId"].as_u64().unwrap_or_default())
}

pub fn register(registry: &mut Registry) {
    for event in ["session_start", "agent_settled"] {
        registry.on(event, &[], |context, _| {
            follow(context, false);
            Ok(())
        });
    }
    registry.intercept("before_agent_start", &[], |context, _| {
        let reminder = lock(&context.state::<Delivery>().reminder).clone();
        let message =
            |content| json!({"message": {"customType": "hyperchart-open-gate", "content": content, "display": false}});
        Ok(reminder.map(message).unwrap_or_default())
    });
    registry.renderer(Renderer { custom_type: NOTICE, title: "Hyperchart", collapsed_lines: 4 });
    registry.renderer(Renderer { custom_type: QUESTION, title: "Hyperchart asks", collapsed_lines: 12 });
}

/// Performs an operation. A run has its widget while the call that starts it waits.
pub fn perform(context: &Context, caller: &Caller, operation: Operation) -> Result<Report> {
    let delivery = context.state::<Delivery>();
    let operating = delivery.operating.read();
    if matches!(operation, Operation::Run(_) | Operation::Resume { .. } | Operation::Restart { .. }) {
        follow(context, true);
    }
    let report = crate::perform(caller, operation);
    if let (Ok(report), true) = (&report, caller.is_agent) {
        note_result(context, caller, &report.json);
    }
    drop(operating);
    follow(context, false);
    report
}

/// Follows the session's runs, if one is expected or it has any that are live or whose end it has not heard.
fn follow(context: &Context, is_expected: bool) {
    let (context, delivery) = (context.detached(), context.state::<Delivery>());
    let Some(session) = context.session().id.filter(|_| context.can_wake()) else { return };
    let mut follower = lock(&delivery.follower);
    if let Some(waker) = &*follower {
        return waker.wake();
    }
    let places = crate::Places::new(&context.cwd());
    if !is_expected && pending(&places, &session).is_empty() {
        return;
    }
    let watching = Changes::new().and_then(|mut changes| changes.add_root(&places.runs()).map(|_| changes));
    let Ok(mut changes) = watching.map_err(|error| context.debug(error)) else { return };
    *follower = Some(changes.waker());
    thread::spawn(move || {
        let (caller, mut widget) = (super::caller(&context, &(), true), Vec::new());
        loop {
            let runs = pending(&places, &session);
            deliver(&context, &caller, &session, &runs, &mut widget).unwrap_or_else(|error| context.debug(error));
            changes.wait(runs.iter().any(Run::is_live));
        }
    });
}

fn pending(places: &crate::Places, session: &str) -> Vec<Run> {
    let is_unheard = |run: &Run| run.notice().is_some_and(|notice| !notice.was_heard(HOST, session));
    let runs = places.session_runs(session).into_iter();
    runs.filter(|run| run.is_live() || run.status.state == State::Dead || is_unheard(run)).collect()
}

/// What a tool's result has told the model is not told again.
fn note_result(context: &Context, caller: &Caller, result: &Value) {
    if result["boundary"] == "user" {
        lock(&context.state::<Delivery>().told).insert(key(&result["gate"]));
    }
    let ended = result["runDir"].as_str().filter(|_| result["final"] == true);
    let run = ended.and_then(|dir| caller.places.find_run(dir).ok());
    if let Some((notice, session)) = run.and_then(|run| run.notice()).zip(caller.session.as_ref()) {
        notice.mark_heard(HOST, session).unwrap_or_else(|error| context.debug(error));
    }
}

fn deliver(context: &Context, caller: &Caller, session: &str, runs: &[Run], widget: &mut Vec<String>) -> Result<()> {
    let (pi, delivery) = (context.pi()?, context.state::<Delivery>());
    let lines = Vec::from_iter(runs.iter().filter(|run| run.is_live()).flat_map(widget_lines).take(WIDGET_LINES));
    if lines != *widget {
        pi.set_widget("hyperchart", Some(&lines[..]).filter(|lines| !lines.is_empty()));
        *widget = lines;
    }
    runs.iter().try_for_each(|run| bury(caller, run))?;
    let gate = Gate::active(runs);
    *lock(&delivery.reminder) = gate.as_ref().map(|gate| {
        let coordinates = json!({"runId": gate.run_id, "branchId": gate.branch_id, "seqId": gate.seq_id});
        format!(
            "The Hyperchart gate {coordinates} is open. Call hyperchart's respond only if this prompt answers it. \
             Otherwise do what the prompt asks, and leave the gate open."
        )
    });
    // A message that waited in pi's queue would be lost with pi. `agent_settled` brings us back.
    if runs.is_empty() || !pi.is_idle()? {
        return gate.map_or(Ok(()), |gate| ask_to_yield(pi, &delivery, &gate));
    }
    if let Some(gate) = gate {
        let is_new = lock(&delivery.told).insert(key(&gate.to_json()));
        return if is_new { present(pi, caller, &gate) } else { Ok(()) };
    }
    let saved = sent(pi, NOTICE)?;
    for (run, notice) in runs.iter().rev().filter_map(|run| Some((run, run.notice()?))) {
        if saved.iter().any(|details| details["requestId"] == *notice.request_id) {
            notice.mark_heard(HOST, session)?;
            continue;
        }
        if lock(&delivery.noticed).insert(notice.request_id.clone()) {
            let text = end_report(run).text;
            let content = format!("The Hyperchart run {text}. The hyperchart tool's run_inspect has the details.");
            // It starts a turn, after which it is found saved and the next one is sent.
            return pi.wake(NOTICE, &content, json!({"requestId": notice.request_id, "runId": run.id, "text": text}));
        }
    }
    Ok(())
}

/// The details of the session's messages of one type.
fn sent(pi: &Pi, custom_type: &str) -> Result<Vec<Value>> {
    Ok(pi.pluck::<[Value; 1]>("customType", custom_type, &["details"])?.into_flattened())
}

fn was_presented(pi: &Pi, gate: &Gate) -> Result<bool> {
    Ok(sent(pi, QUESTION)?.iter().any(|details| key(details) == key(&gate.to_json())))
}

/// Asks a busy model, once for each gate that is new to it, to stop after its current tool calls.
fn ask_to_yield(pi: &Pi, delivery: &Delivery, gate: &Gate) -> Result<()> {
    let key = key(&gate.to_json());
    let is_untold = delivery.operating.try_write().is_ok() && !lock(&delivery.told).contains(&key);
    if is_untold && lock(&delivery.yielded).insert(key) && !was_presented(pi, gate)? {
        let message = json!({"customType": "hyperchart-yield", "content": YIELD, "display": false});
        pi.call("pi.sendMessage", json!([message, {"deliverAs": "steer"}]))?;
    }
    Ok(())
}

fn present(pi: &Pi, caller: &Caller, gate: &Gate) -> Result<()> {
    gate.mark_shown()?;
    if was_presented(pi, gate)? {
        return Ok(());
    }
    let content = gate_digest(caller, gate).map_or_else(
        |error| error.to_string(),
        |digest| format!("A Hyperchart run asks the user this. Never answer it yourself.\n{digest}"),
    );
    let text = format!("{} {}\nAnswer here in your own words, or in tau's inbox.", gate.run_id, gate_line(gate));
    let details = json!({"runId": gate.run_id, "branchId": gate.branch_id, "seqId": gate.seq_id, "text": text});
    pi.send_message(QUESTION, &content, details)
}

fn widget_lines(run: &Run) -> Vec<String> {
    let branches = run.live_branches().unwrap_or_default();
    let lines = branches.iter().map(|branch| {
        let name = if branch.id == "main" { run.id.clone() } else { format!("{} ({})", run.id, branch.id) };
        let (glyph, doing) = match branch.gates.first() {
            Some(gate) => ('◆', format!("{}: {}", gate.action_uid.state, gate.prompt)),
            None => ('●', branch.active().join(", ")),
        };
        one_line(&format!("{glyph} {name} · {} · {} · {doing}", branch.percentage(), elapsed(run)), 160)
    });
    lines.collect()
}
