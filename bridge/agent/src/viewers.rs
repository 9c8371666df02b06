//! Streams pi's reply to the viewers of its transcript before pi saves it, and resets the session when one asks.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};
use std::{fs, thread};

use serde_json::json;
use tau_transcript::live::{self, Request, State, Update};

use crate::pi::{Command, Event};
use crate::{Context, Registry, Result, ensure, lock};

/// pi lets only a slash command move the leaf.
const RESET_COMMAND: &str = "reset-to";
/// A viewer that is this many updates behind is dropped. It connects again, and gets the backlog.
const MAX_BEHIND: usize = 16 << 10;

const DELTA: &[&str] = &[
    "assistantMessageEvent.type",
    "assistantMessageEvent.contentIndex",
    "assistantMessageEvent.delta",
    "assistantMessageEvent.toolCall",
];

#[derive(Default)]
struct Viewers {
    socket: Option<PathBuf>,
    state: State,
    /// For a viewer that opens in mid-turn: the updates of the latest message, and the latest of each call.
    backlog: Vec<Arc<str>>,
    results: BTreeMap<String, Arc<str>>,
    queues: Vec<mpsc::SyncSender<Arc<str>>>,
}

fn line(update: &Update) -> Arc<str> {
    format!("{}\n", json!(update)).into()
}

impl Viewers {
    fn send(&mut self, update: Update) {
        let line = line(&update);
        self.queues.retain(|queue| queue.try_send(line.clone()).is_ok());
        match update {
            Update::Start(_) | Update::State(State { running: false, .. }) => {
                self.results.clear();
                self.backlog = vec![line];
            }
            Update::Delta { .. } | Update::Call { .. } | Update::End(_) => self.backlog.push(line),
            Update::Result { call_id, .. } => drop(self.results.insert(call_id, line)),
            Update::State(_) | Update::Answer { .. } => {}
        }
    }
}

fn viewers<T>(context: &Context, act: impl FnOnce(&mut Viewers) -> T) -> T {
    act(&mut lock(&context.state::<Mutex<Viewers>>()))
}

fn set_state(context: &Context, change: impl FnOnce(&mut State)) {
    viewers(context, |viewers| {
        change(&mut viewers.state);
        viewers.send(Update::State(viewers.state));
    });
}

pub fn feature(registry: &mut Registry) {
    registry.on("session_start", &["ctx.isIdle()"], listen);
    registry.on("session_shutdown", &[], |context, _| {
        Ok(viewers(context, |viewers| viewers.socket.take()).map_or(Ok(()), fs::remove_file)?)
    });
    let mut on_state = |event, change: fn(&mut State)| {
        registry.on(event, &[], move |context, _| {
            set_state(context, change);
            Ok(())
        });
    };
    on_state("agent_start", |state| state.running = true);
    on_state("agent_settled", |state| state.running = false);
    on_state("session_before_compact", |state| state.rearranging = true);
    on_state("session_compact", |state| state.rearranging = false);
    on_state("session_compact_failed", |state| state.rearranging = false);

    let mut forward = |event, fields, update: fn(&Event) -> Option<Update>| {
        registry.on(event, fields, move |context, event| {
            viewers(context, |viewers| update(event).into_iter().for_each(|update| viewers.send(update)));
            Ok(())
        });
    };
    forward("message_start", &["message"], |event| is_streamed(event).then(|| Update::Start(event["message"].clone())));
    forward("message_end", &["message"], |event| is_streamed(event).then(|| Update::End(event["message"].clone())));
    forward("message_update", DELTA, delta);
    forward("tool_execution_update", &["toolCallId", "partialResult"], |event| {
        let result = event["partialResult"].clone();
        Some(Update::Result { call_id: event.text("toolCallId").to_owned(), result, ended: false })
    });
    forward("tool_execution_end", &["toolCallId", "result", "isError"], |event| {
        let [content, details] = ["content", "details"].map(|member| &event["result"][member]);
        let result = json!({"content": content, "details": details, "isError": event["isError"]});
        Some(Update::Result { call_id: event.text("toolCallId").to_owned(), result, ended: true })
    });

    registry.command(Command::new(RESET_COMMAND, "Go back to an entry of this session, by its id", |context, id| {
        let outcome = reset(context, id);
        let error = outcome.as_ref().err().map(ToString::to_string);
        viewers(context, |viewers| viewers.send(Update::Answer { error }));
        outcome
    }));
}

/// A tool's result has been sent as it ended, and an extension's message is saved at once.
fn is_streamed(event: &Event) -> bool {
    matches!(event["message"]["role"].as_str(), Some("system" | "user" | "assistant"))
}

fn delta(event: &Event) -> Option<Update> {
    let block = event[DELTA[1]].as_u64()? as usize;
    match event.text(DELTA[0]) {
        kind @ ("text_delta" | "thinking_delta") => {
            Some(Update::Delta { block, thinking: kind == "thinking_delta", text: event.text(DELTA[2]).to_owned() })
        }
        "toolcall_end" => Some(Update::Call { block, call: event[DELTA[3]].clone() }),
        _ => None,
    }
}

fn reset(context: &Context, entry_id: &str) -> Result<()> {
    let pi = context.pi()?;
    ensure!(pi.is_idle()?, "Not while pi is running.");
    let from = pi.get("ctx.sessionManager.getLeafId()")?;
    set_state(context, |state| state.rearranging = true);
    let moved = pi.navigate_tree(entry_id);
    set_state(context, |state| state.rearranging = false);
    ensure!(moved?, "An extension cancelled the reset.");
    // pi's leaf is only in its memory until something is saved under it.
    pi.append_entry("tau-reset", json!({"fromId": from}))
}

fn listen(context: &Context, event: &Event) -> Result<()> {
    let Some(file) = context.session().file else { return Ok(()) };
    let socket = live::socket_path(&context.socket, &file)?;
    // Renamed into place, so that a viewer that sees it appear can connect.
    let unready = socket.with_file_name(std::process::id().to_string());
    let _ = fs::remove_file(&unready);
    let listener = UnixListener::bind(&unready)?;
    fs::rename(unready, &socket)?;
    viewers(context, |viewers| viewers.socket = Some(socket));
    set_state(context, |state| (state.connected, state.running) = (true, event["ctx.isIdle()"] == false));
    let context = context.detached();
    thread::spawn(move || {
        loop {
            let ((connection, _), context) = (live::accept_patiently(|| listener.accept()), context.clone());
            thread::spawn(move || serve(&context, &connection).map_err(|error| context.debug(error)));
        }
    });
    Ok(())
}

fn serve(context: &Context, connection: &UnixStream) -> Result<()> {
    let (queue, queued) = mpsc::sync_channel(MAX_BEHIND);
    let backlog: Vec<_> = viewers(context, |viewers| {
        viewers.queues.push(queue);
        let so_far = viewers.backlog.iter().chain(viewers.results.values()).cloned();
        so_far.chain([line(&Update::State(viewers.state))]).collect()
    });
    let mut writer = connection.try_clone()?;
    thread::spawn(move || {
        let _ = backlog.into_iter().chain(queued).try_for_each(|line| writer.write_all(line.as_bytes()));
        writer.shutdown(Shutdown::Both)
    });
    for request in BufReader::new(connection).lines() {
        let Request::Reset { entry_id } = serde_json::from_str(&request?)?;
        context.pi()?.run_command(&format!("/{RESET_COMMAND} {entry_id}"))?;
    }
    Ok(())
}
