//! `ht_run_in_split`, and the tools for the panes that it starts. They reach no other pane.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tau_protocol::methods::surface::{self, SurfaceInfo};
use tau_protocol::{Direction, ErrorCode, Placement, SurfaceId};

use crate::gate::{self, Request, Typing};
use crate::text::one_line;
use crate::{Context, Output, Registry, Result, Tool, anyhow, ensure, lock};

/// The session entry that keeps a pane the agent's own after `/reload` or a resume.
const ENTRY: &str = "tau-pane";
const DEFAULT_LINES: usize = 50;
const MAX_LINES: usize = 2000;
const MAX_TEXT_BYTES: usize = 50_000;
const LINES_AFTER_WAIT: usize = 20;
const DEFAULT_WAIT_MS: u64 = 30_000;

/// The pid tells a pane from one that has its id on another server.
#[derive(Clone, Serialize, Deserialize)]
struct Started {
    id: SurfaceId,
    pid: u32,
    cwd: PathBuf,
}

struct Owned {
    started: Started,
    typing: Mutex<Typing>,
}

type Panes = Mutex<Vec<Arc<Owned>>>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Run {
    /// A shell command line.
    command: String,
    /// The side of your pane that it takes. By default right.
    direction: Option<Direction>,
    /// By default your working directory.
    cwd: Option<String>,
    /// The shell that runs the command. By default bash.
    shell: Option<String>,
    /// Its share of the room, between 0 and 1. By default half.
    ratio: Option<f64>,
    /// The pane's title.
    label: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Read {
    /// The id that ht_run_in_split gave.
    surface_id: String,
    /// How many of the last lines to give. By default 50, and at most 2000.
    lines: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Wait {
    /// The id that ht_run_in_split gave.
    surface_id: String,
    /// Until this text is on the screen, or is printed.
    text: Option<String>,
    /// Until a line matches this regular expression.
    regex: Option<String>,
    /// Until nothing has been printed for this long.
    quiet_ms: Option<u64>,
    /// Ignore what is on the screen already.
    new: Option<bool>,
    /// By default 30 seconds.
    timeout_ms: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Send {
    /// The id that ht_run_in_split gave.
    surface_id: String,
    /// Typed as it is.
    text: Option<String>,
    /// Pressed after the text, such as ctrl+c, up or escape.
    keys: Option<Vec<String>>,
    /// Press Enter last.
    submit: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Close {
    /// The id that ht_run_in_split gave.
    surface_id: String,
}

pub fn feature(registry: &mut Registry) {
    let tools = [
        Tool::new("ht_run_in_split", "Starts a command in a new pane beside yours, and gives the pane's id.", run)
            .primer(
                "Use ht_run_in_split for what keeps running or what the user should watch: a dev server, a watcher, a \
                 log. It returns at once, and the pane stays after the command ends. Run short commands as usual.",
            ),
        Tool::new(
            "ht_pane_wait",
            "Waits on a pane that you started, and gives its last lines. Give one of text, regex and quietMs, or none \
             to wait for its exit.",
            wait,
        )
        .primer("Use ht_pane_wait, and never sleep, to learn whether what you started has come up or ended.")
        .read_only(),
        Tool::new("ht_pane_read", "Gives the last lines of a pane that you started, and its status.", read).read_only(),
        Tool::new("ht_pane_send", "Types text or presses keys in a pane that you started.", send),
        Tool::new("ht_pane_close", "Closes a pane that you started, and ends its program.", close)
            .primer("Use ht_pane_close on the panes that nobody needs any more."),
    ];
    tools.into_iter().for_each(|tool| registry.tool(tool.switch(|config| config.bridge.tools.run_in_split)));
}

fn run(context: &Context, params: Run) -> Result<Output> {
    ensure!(!params.command.trim().is_empty(), "command: give one");
    ensure!(params.ratio.is_none_or(|ratio| ratio > 0.0 && ratio < 1.0), "ratio: it is between 0 and 1");
    let cwd = context.resolve(params.cwd.as_deref().unwrap_or_default());
    ensure!(cwd.is_dir(), "cwd: {} is not a directory", cwd.display());
    let shell = params.shell.filter(|shell| !shell.is_empty());
    let argv = [shell.as_deref().unwrap_or(context.default_shell()), "-c", &params.command].map(String::from);
    let request = match shell {
        Some(_) => Request::argv("ht_run_in_split", &argv),
        None => Request::line("ht_run_in_split", &params.command),
    };
    gate::check(context, request.cwd(&cwd))?;

    // Not cancellable, since a pane that nobody knows of would be left running.
    let surface::Spawned { id, pid } = context.connect()?.call(&surface::Spawn {
        argv: argv.into(),
        cwd: Some(cwd.display().to_string()),
        env: Some(context.env.clone()),
        placement: Placement::Split(params.direction.unwrap_or_default()),
        surface_id: context.surface,
        ratio: params.ratio,
        keep: true,
        title: Some(one_line(params.label.as_deref().unwrap_or(&params.command), 60)),
        ..surface::Spawn::default()
    })?;
    let started = Started { id, pid, cwd };
    if let Ok(pi) = context.pi() {
        pi.post("pi.appendEntry", json!([ENTRY, started]));
    }
    lock(&context.state::<Panes>()).push(Arc::new(Owned { started, typing: Mutex::default() }));
    Ok(Output::text(format!("Started in the pane {id}.")).details(json!({"surfaceId": id, "pid": pid})))
}

fn owned(context: &Context, id: &str) -> Result<(Arc<Owned>, SurfaceInfo)> {
    let id: SurfaceId = id.parse()?;
    let panes = context.state::<Panes>();
    let is_known = lock(&panes).iter().any(|pane| pane.started.id == id);
    if !is_known && let Ok(pi) = context.pi() {
        let saved = pi.entries(ENTRY)?.into_iter().filter_map(|entry| serde_json::from_value::<Started>(entry).ok());
        let saved = saved.filter(|started| started.id == id);
        lock(&panes).extend(saved.map(|started| Arc::new(Owned { started, typing: Typing::unknown().into() })));
    }
    let open = context.call(&surface::List {})?.into_iter().find(|info| info.id == id);
    let info = open.ok_or_else(|| anyhow!("there is no pane {id}; it may have been closed"))?;
    let pane = lock(&panes).iter().find(|pane| (pane.started.id, pane.started.pid) == (id, info.pid)).cloned();
    Ok((pane.ok_or_else(|| anyhow!("{id} is not a pane that you started with ht_run_in_split"))?, info))
}

fn read(context: &Context, params: Read) -> Result<Output> {
    report(context, &params.surface_id, "", params.lines.unwrap_or(DEFAULT_LINES).clamp(1, MAX_LINES))
}

/// `news`, the pane's status and its last lines.
fn report(context: &Context, id: &str, news: &str, lines: usize) -> Result<Output> {
    let (_, SurfaceInfo { id, exit, .. }) = owned(context, id)?;
    let request = surface::ReadText { surface_id: Some(id), lines: Some(lines), join: true, ..Default::default() };
    let text = context.call(&request)?;
    let start = text.ceil_char_boundary(text.len().saturating_sub(MAX_TEXT_BYTES));
    let status = match exit.map(surface::Exit::status) {
        None => "is running".to_owned(),
        Some(None) => "has exited".to_owned(),
        Some(Some(status)) => format!("has exited with status {status}"),
    };
    let cut = if start > 0 { "…" } else { "" };
    let output = Output::text(format!("{news}{id} {status}. Its last lines:\n{cut}{}", text[start..].trim_end()));
    Ok(output.details(json!({"surfaceId": id, "exit": exit})))
}

fn wait(context: &Context, params: Wait) -> Result<Output> {
    let (_, info) = owned(context, &params.surface_id)?;
    let timeout_ms = params.timeout_ms.unwrap_or(DEFAULT_WAIT_MS);
    let conditions = [params.text.is_some(), params.regex.is_some(), params.quiet_ms.is_some()];
    ensure!(conditions.iter().filter(|&&given| given).count() <= 1, "give at most one of text, regex and quietMs");
    let waited = context.call(&surface::Wait {
        surface_id: Some(info.id),
        exit: !conditions.contains(&true),
        text: params.text,
        regex: params.regex,
        quiet_ms: params.quiet_ms,
        new: params.new.unwrap_or(false),
        timeout_ms: Some(timeout_ms),
        ..surface::Wait::default()
    });
    let news = match &waited {
        Ok(surface::Waited { line: Some(line), .. }) => format!("Matched: {}\n", one_line(line, 500)),
        Ok(_) => String::new(),
        Err(error) => match error.code() {
            Some(ErrorCode::Timeout) => format!("Timed out after {timeout_ms} ms. "),
            _ => format!("The wait failed: {error}. "),
        },
    };
    Ok(Output { is_error: waited.is_err(), ..report(context, &params.surface_id, &news, LINES_AFTER_WAIT)? })
}

fn send(context: &Context, params: Send) -> Result<Output> {
    let (pane, info) = owned(context, &params.surface_id)?;
    let (text, mut keys) = (params.text.unwrap_or_default(), params.keys.unwrap_or_default());
    keys.extend((params.submit == Some(true)).then(|| "enter".to_owned()));
    ensure!(!text.is_empty() || !keys.is_empty(), "give text, keys or submit");
    ensure!(info.exit.is_none(), "the program in {} has exited", info.id);
    for key in &keys {
        key.parse::<tau_panes::input::Key>().map_err(|error| anyhow!("keys: {error}"))?;
    }

    let mut typing = lock(&pane.typing);
    let cwd = if info.cwd.is_empty() { pane.started.cwd.clone() } else { info.cwd.into() };
    let after = typing.check(context, Request::line("ht_pane_send", "").cwd(cwd), &text, &keys)?;
    // If sending fails, any part of it may have arrived.
    *typing = Typing::unknown();
    let surface_id = Some(info.id);
    if !text.is_empty() {
        context.call(&surface::SendText { surface_id, text: Some(text), ..surface::SendText::default() })?;
    }
    if !keys.is_empty() {
        context.call(&surface::SendKey { surface_id, key: None, keys })?;
    }
    *typing = after;
    Ok(Output::text(format!("Sent to {}.", info.id)))
}

fn close(context: &Context, params: Close) -> Result<Output> {
    let (_, SurfaceInfo { id, .. }) = owned(context, &params.surface_id)?;
    context.call(&surface::Close { surface_id: Some(id) })?;
    lock(&context.state::<Panes>()).retain(|pane| pane.started.id != id);
    Ok(Output::text(format!("Closed {id}.")))
}
