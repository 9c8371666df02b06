//! `/spawn`, `/attach` and `/dismiss`.

use anyhow::{Result, anyhow, bail, ensure};
use tau_agent::pi::{Command, Completion};
use tau_agent::text::one_line;
use tau_agent::{Context, Registry};
use tau_protocol::config::InteractiveShell;

use super::settings::Settings;
use super::{Caller, listener};
use crate::request::{Action, Mode, Origin, Request, Spawn};

const USAGE: &str = "/spawn [agent] [fresh|fork] [--worktree] [\"prompt\"] [--hands-free|--dispatch]";
const NEWEST: &str = "--newest";

pub fn register(registry: &mut Registry, settings: &InteractiveShell) {
    let agents = |context: &Context, typed: &str| {
        Ok(complete(Settings::load(context)?.commands.into_keys().map(|name| (name, None)), typed))
    };
    let command = Command::new("spawn", "Open another agent in a floating pane", spawn).completions(agents);
    registry.command(command.shortcut(&settings.spawn_shortcut, ""));
    let sessions = |context: &Context, typed: &str| {
        Ok(complete(list(context)?.into_iter().map(|(id, about)| (id, Some(about))), typed))
    };
    let command = Command::new("attach", "Go to a shell session", attach).completions(sessions);
    registry.command(command.shortcut(&settings.focus_shortcut, NEWEST));
    registry.command(Command::new("dismiss", "End a shell session and forget it", dismiss).completions(sessions));
}

fn complete(words: impl Iterator<Item = (String, Option<String>)>, typed: &str) -> Vec<Completion> {
    let fitting = words.filter(|(word, _)| word.starts_with(typed) && word != typed);
    fitting.map(|(value, description)| Completion { label: value.clone(), value, description }).collect()
}

fn user(context: &Context, focus: bool) -> Caller<'_> {
    Caller { is_model: false, focus, ..Caller::model(context) }
}

/// The prompt is all that lies between the first quote and the last of its kind, so it needs no escapes.
fn parse_spawn(line: &str) -> Result<Request> {
    let mut spawn = Spawn::default();
    let mut words = line.to_owned();
    if let Some((start, quote)) = line.char_indices().find(|(_, c)| "\"'“‘".contains(*c)) {
        let close = match quote {
            '“' => '”',
            '‘' => '’',
            same => same,
        };
        let quoted = line[start + quote.len_utf8()..].rsplit_once(close);
        let (prompt, rest) = quoted.ok_or_else(|| anyhow!("the prompt's quote is not closed"))?;
        (spawn.prompt, words) =
            (Some(prompt.replace(&format!("\\{close}"), &close.to_string())), format!("{} {rest}", &line[..start]));
    }
    let mut mode = None;
    for word in words.split_whitespace() {
        match word {
            "fresh" => spawn.mode = Some(Origin::Fresh),
            "fork" => spawn.mode = Some(Origin::Fork),
            "--worktree" => spawn.worktree = Some(true),
            "--hands-free" | "--dispatch" => {
                ensure!(mode.is_none(), "give --hands-free or --dispatch, not both");
                mode = Some(if word == "--dispatch" { Mode::Dispatch } else { Mode::HandsFree });
            }
            _ if spawn.agent.is_none() && !word.starts_with('-') => spawn.agent = Some(word.into()),
            _ => bail!("{word:?} does not fit, and a prompt needs quotes: {USAGE}"),
        }
    }
    Ok(Request { action: Action::Start, spawn: Some(spawn), mode, ..Request::default() })
}

fn spawn(context: &Context, line: &str) -> Result<()> {
    let request = parse_spawn(line)?;
    let reply = user(context, request.mode.is_none()).run(&request)?;
    listener::listen(context);
    context.pi()?.notify(&reply.text);
    Ok(())
}

/// Each session's id, and a few words on it.
fn list(context: &Context) -> Result<Vec<(String, String)>> {
    let reply = user(context, false).run(&Request::default())?;
    let sessions = reply.details["sessions"].as_array().into_iter().flatten();
    Ok(Vec::from_iter(sessions.map(|session| {
        let [id, status, label] =
            ["sessionId", "status", "reason"].map(|key| session[key].as_str().unwrap_or_default());
        (id.to_owned(), format!("{status}, {}", one_line(label, 60)))
    })))
}

/// The session that was named, or that the user picks.
fn choose(context: &Context, named: &str, title: &str) -> Result<Option<String>> {
    if !named.is_empty() {
        return Ok(Some(named.to_owned()));
    }
    let mut sessions = list(context)?;
    ensure!(!sessions.is_empty(), "there are no shell sessions");
    let labels = Vec::from_iter(sessions.iter().map(|(id, about)| format!("{id} ({about})")));
    Ok(context.pi()?.select(title, &labels)?.map(|index| sessions.swap_remove(index).0))
}

/// The latest of this agent's sessions: one on the screen before a hidden one, and one that runs before one that ended.
fn newest(context: &Context) -> Result<String> {
    let reply = user(context, false).run(&Request::default())?;
    let sessions = reply.details["sessions"].as_array().into_iter().flatten();
    let own = sessions.filter(|session| session["yours"] == true && session["surfaceId"].is_string());
    let best = own.max_by_key(|session| (session["background"] == false, session["completionReason"].is_null()));
    let id = best.and_then(|session| session["sessionId"].as_str());
    Ok(id.ok_or_else(|| anyhow!("this conversation has no shell session; /spawn starts one"))?.to_owned())
}

fn attach(context: &Context, line: &str) -> Result<()> {
    let chosen = if line == NEWEST { Some(newest(context)?) } else { choose(context, line, "Attach which session?")? };
    if let Some(id) = chosen {
        user(context, true).run(&Request::of(Action::Attach, id))?;
        listener::listen(context);
    }
    Ok(())
}

fn dismiss(context: &Context, line: &str) -> Result<()> {
    if let Some(id) = choose(context, line, "Dismiss which session?")? {
        // As a script, so that an agent that waits for it is told.
        let reply = Caller::script(context, false, false).run(&Request::of(Action::Dismiss, id))?;
        context.pi()?.notify(&reply.text);
    }
    Ok(())
}

#[test]
fn a_spawn_line_is_read_in_any_order() {
    let read = |line| parse_spawn(line).map(|request| (request.spawn.unwrap(), request.mode));
    let prompt = Some("don't say \"fork\"".to_owned());
    let expected = Spawn { agent: Some("codex".into()), mode: None, worktree: Some(true), prompt };
    for line in
        [r#"codex --worktree "don't say "fork"" --dispatch"#, r#"--dispatch “don't say "fork"” codex --worktree"#]
    {
        assert_eq!(read(line).unwrap(), (expected.clone(), Some(Mode::Dispatch)));
    }
    assert_eq!(read("fork").unwrap().0.mode, Some(Origin::Fork));
    for (line, cause) in
        [("pi review this", "needs quotes"), ("\"open", "not closed"), ("--dispatch --hands-free", "both")]
    {
        assert!(read(line).unwrap_err().to_string().contains(cause), "{line}");
    }
}
