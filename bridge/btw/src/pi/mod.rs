//! The command and the event handlers that connect [`Side`] and [`Parent`] to pi.

mod flags;
mod host;
mod watch;

use std::collections::HashMap;
use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

use tau_agent::pi::{Command, Event, Renderer};
use tau_agent::{Context, Registry, Result, bail, ensure, lock};
use tau_protocol::SurfaceId;

use crate::entries::{Entry, Import};
use crate::{Host, Parent, Side, Start};

/// How long the bridge of a pi that was killed may take to let go of its session.
const CLAIM_PATIENCE: Duration = Duration::from_secs(2);
const CLAIM_RETRY: Duration = Duration::from_millis(20);
const OPEN_ELSEWHERE: &str = "this session is also open in another pi, which has its side sessions and handoffs";

#[derive(Default)]
struct State {
    parent: Parent,
    /// Set once the session has side sessions.
    bell: OnceLock<watch::Bell>,
    side: Mutex<Option<Side>>,
    claim: Mutex<Claim>,
    has_dialog: AtomicBool,
    /// The panes that this bridge opened, and their session files.
    opened: Mutex<HashMap<SurfaceId, PathBuf>>,
}

/// Two pi processes on one file do not see each other's entries, and would both import a handoff. So only the one that
/// holds a lock on the file acts.
#[derive(Default)]
enum Claim {
    #[default]
    Untried,
    Held {
        _locked: File,
    },
    /// For good, since this pi's entries are out of date even after the other has ended.
    Lost,
}

pub fn feature(registry: &mut Registry) {
    if registry.agent.is_nested() {
        return;
    }
    let description = "Fork this conversation into a side pane, or merge a side session's handoff";
    registry.command(Command::new("btw", description, command).words(&["merge"]));
    registry.renderer(Renderer { custom_type: Import::TYPE, title: "Handoff", collapsed_lines: 20 });
    registry.on("session_start", &["reason", "ctx.hasUI"], |context, event| {
        if event["ctx.hasUI"] == true {
            report(context, begin(context, event));
        }
        Ok(())
    });
    for event in ["agent_settled", "session_compact", "session_compact_failed", "session_tree"] {
        registry.on(event, &[], |context, _| {
            let state = context.state::<State>();
            state.ring();
            if let Some(side) = &mut *lock(&state.side) {
                report(context, side.settle(context));
                context.announce();
            }
            Ok(())
        });
    }
    registry.on("message_end", &["message.role"], |context, event| {
        if event["message.role"] == "user" && lock(&context.state::<State>().side).is_some() {
            // pi writes the prompt, which the parent's sidebar looks for, before it answers a call.
            context.current()?;
            context.announce();
        }
        Ok(())
    });
    for (event, is_open) in [("ui_prompt_start", true), ("ui_prompt_end", false)] {
        registry.on(event, &[], move |context, _| {
            let state = context.state::<State>();
            state.has_dialog.store(is_open, Ordering::Relaxed);
            state.ring();
            Ok(())
        });
    }
    registry.on("session_shutdown", &[], |context, _| {
        let state = context.state::<State>();
        *lock(&state.claim) = Claim::Lost;
        if lock(&state.side).take().is_some() {
            host::withdraw(context);
        }
        Ok(())
    });
}

fn report<T>(context: &Context, result: Result<T>) -> Option<T> {
    result.inspect_err(|error| context.warn(&format!("/btw: {error:#}"))).ok()
}

fn begin(context: &Context, event: &Event) -> Result<()> {
    let state = context.state::<State>();
    if Parent::has_sides(context)? {
        state.watch(context)?;
    }
    let mut side = state.side(context)?;
    let Some(side) = &mut *side else {
        // A side session that was killed in this pane may have left its pill.
        host::withdraw(context);
        return Ok(());
    };
    context.announce();
    // A command from pi's arguments comes once pi has loaded everything, and so is the better moment.
    let is_command = |argument: &String| [Start::Launch, Start::Merge].iter().any(|start| start.command() == argument);
    if event["reason"] == "startup" && host::arguments(context)?.iter().any(is_command) {
        return Ok(());
    }
    side.advance(context)
}

fn command(context: &Context, line: &str) -> Result<()> {
    ensure!(context.pi()?.has_ui(), "/btw works only in an interactive pi");
    let state = context.state::<State>();
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let result = match (word, rest.trim()) {
        ("--launch", "") => match &mut *state.side(context)? {
            Some(side) => side.advance(context),
            None => bail!("this is not a side session"),
        },
        ("merge", guidance) => merge(context, &state, guidance),
        _ => launch(context, &state, line),
    };
    state.ring();
    result
}

fn launch(context: &Context, state: &State, goal: &str) -> Result<()> {
    let Some(file) = context.session().file else {
        bail!("/btw needs a saved session, and this pi was started with --no-session")
    };
    if !file.exists() {
        host::save(context)?;
    }
    state.watch(context)?;
    state.parent.launch(context, goal)
}

fn merge(context: &Context, state: &State, guidance: &str) -> Result<()> {
    if Parent::has_sides(context)? {
        state.watch(context)?;
    }
    // A side session takes in the handoffs of its own side sessions before it gives one.
    if !state.parent.has_handoffs(context)?
        && let Some(side) = &mut *state.side(context)?
    {
        return side.merge(context, guidance);
    }
    state.parent.merge(context, guidance)
}

impl State {
    fn ring(&self) {
        self.bell.get().into_iter().for_each(watch::Bell::ring);
    }

    fn watch(&self, context: &Context) -> Result<()> {
        self.claim(context)?;
        self.bell.get_or_init(|| watch::start(context));
        Ok(())
    }

    /// Looks if need be, since a command can overtake `session_start`.
    fn side(&self, context: &Context) -> Result<MutexGuard<'_, Option<Side>>> {
        let mut side = lock(&self.side);
        if side.is_none()
            && let Some(found) = Side::of(context)?
        {
            self.claim(context)?;
            *side = Some(found);
        }
        Ok(side)
    }

    fn claim(&self, context: &Context) -> Result<()> {
        let mut claim = lock(&self.claim);
        if let (Claim::Untried, Some(path)) = (&*claim, context.session().file) {
            let (file, began) = (File::open(path)?, Instant::now());
            *claim = loop {
                match file.try_lock() {
                    Err(TryLockError::WouldBlock) if began.elapsed() > CLAIM_PATIENCE => break Claim::Lost,
                    Err(TryLockError::WouldBlock) => std::thread::sleep(CLAIM_RETRY),
                    // Some network file systems have no locks.
                    Ok(()) | Err(TryLockError::Error(_)) => break Claim::Held { _locked: file },
                }
            };
        }
        ensure!(!matches!(*claim, Claim::Lost), OPEN_ELSEWHERE);
        Ok(())
    }
}
