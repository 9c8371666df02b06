//! `ht browser`. Each subcommand is a row that maps its words to a method's params, which the service checks.

mod subcommands;

use std::{fs, io};

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use serde_json::{Value, json};
use tau_protocol::methods::browser::List;

use self::subcommands::SUBCOMMANDS;
use super::args::NoArgs;
use crate::failure::{Failure, Outcome};
use crate::output::{self, Printable, default_format, rows};
use crate::session::Session;
use crate::verb::{Group, verb};

pub const GROUP: Group = Group {
    title: "The browser",
    verbs: &[
        verb!("browser", browser, "Open, read and drive a browser pane").examples(&[
            "ht browser open-split localhost:3000",
            "ht browser fill '#email' ada@example.com",
            "ht browser browser:2 click @e4",
            "ht browser wait --text Welcome",
        ]),
        verb!("list-browsers", list, "List the browser panes").examples(&["ht list-browsers"]),
    ],
};

struct Request {
    subcommand: String,
    params: Value,
}

fn argument(spec: &'static str) -> Arg {
    let name = spec.trim_matches(['-', '=', '?']);
    let arg = Arg::new(name).help(subcommands::help(name).unwrap_or_default());
    match (spec.starts_with("--"), spec.ends_with('=')) {
        (true, true) => arg.long(name).value_name(name).allow_negative_numbers(true),
        (true, false) => arg.long(name).action(ArgAction::SetTrue),
        _ if name == "clear" => arg.value_name(name).value_parser(["clear", "list"]),
        _ => arg.value_name(name).required(!spec.ends_with('?')).allow_negative_numbers(true),
    }
}

fn pane_id(text: &str) -> Result<String, &'static str> {
    let is_id = text.starts_with("browser:") || text.starts_with("surface:");
    is_id.then(|| text.to_owned()).ok_or("this is not a subcommand, or a pane such as browser:2")
}

impl Args for Request {
    fn augment_args(command: Command) -> Command {
        let pane = Arg::new("pane").value_name("PANE").value_parser(pane_id);
        let surface = Arg::new("surface").long("surface").value_name("PANE").global(true);
        let command = command.arg(pane.help("Such as browser:2; by default the only browser pane"));
        command.arg(surface.help("The same as PANE")).subcommands(SUBCOMMANDS.iter().map(
            |(names, specs, summary, example)| {
                let mut names = names.split(' ');
                let name = names.next().unwrap_or_default();
                let example = format!("Example:\n  ht browser {name} {example}").trim_end().to_owned();
                let command = Command::new(name).visible_aliases(names).about(*summary).after_help(example);
                command.args(specs.split_whitespace().map(argument))
            },
        ))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Request {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut params = json!({"surface_id": matches.get_one::<String>("pane").or(matches.get_one("surface"))});
        let Some((subcommand, given)) = matches.subcommand() else {
            return Ok(Self { subcommand: "identify".to_owned(), params });
        };
        for id in given.ids().map(clap::Id::as_str).filter(|id| !["surface", "json", "server"].contains(id)) {
            let param = match id {
                "same-site" => "sameSite".to_owned(),
                "http-only" => "httpOnly".to_owned(),
                _ => id.replace('-', "_"),
            };
            params[param] = given.try_get_one::<String>(id).map_or_else(|_| json!(given.get_flag(id)), |it| json!(it));
        }
        Ok(Self { subcommand: subcommand.to_owned(), params })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|request| *self = request)
    }
}

fn browser(session: &mut Session, Request { subcommand, mut params }: Request) -> Outcome {
    let clears = params["clear"] == "clear";
    let method = match subcommand.as_str() {
        "view" => {
            let url = params["url"].as_str().map(str::to_owned);
            return tau_browser::view(session.socket.clone(), url).map_err(Failure::error);
        }
        "open" if params["surface_id"].is_string() => "navigate".to_owned(),
        "console" | "errors" => format!("{subcommand}_{}", if clears { "clear" } else { "list" }),
        "history" if clears => "clear_history".to_owned(),
        "keydown" | "keyup" => {
            params["only"] = subcommand["key".len()..].into();
            "press".to_owned()
        }
        other => other.replace('-', "_"),
    };
    (params["focus"], params["accept"]) = (json!(params["no_focus"] != true), json!(params["dismiss"] != true));
    if let Some(file) = params["file"].as_str() {
        let data = if file == "-" { io::read_to_string(io::stdin()) } else { fs::read_to_string(file) };
        params["data"] = data.map_err(|error| Failure::error(format_args!("cannot read {file}: {error}")))?.into();
    }
    let result = session.client()?.call_raw(&format!("browser.{method}"), &params)?;
    let result: Value = serde_json::from_str(result.get()).map_err(Failure::error)?;
    session.print(&result, |result| as_text(&format(&method, result)))?;
    match (method.as_str(), result["error"].as_str()) {
        ("open" | "open_split", Some(error)) => Err(Failure::error(error)),
        ("wait", _) if result == "timeout" => Err(Failure::silent(2)),
        _ => Ok(()),
    }
}

fn format(method: &str, result: &Value) -> String {
    let columns = |names: &[&str]| {
        let row = |item: &Value| names.iter().map(|name| default_format(&item[name])).collect::<Vec<_>>().join("  ");
        rows(result.as_array().into_iter().flatten().map(|item| row(item).trim_end().to_owned()))
    };
    match method {
        "open" | "open_split" => default_format(&result["id"]),
        "screenshot" => default_format(&result["path"]),
        "list" => columns(&["id", "url", "title"]),
        "history" => columns(&["url", "title"]),
        "console_list" | "errors_list" => columns(&["level", "text", "source"]),
        "eval" if !result.is_string() => output::json(result),
        _ => default_format(result),
    }
}

/// What a page wrote keeps its lines and tabs, and no other control characters.
fn as_text(text: &str) -> String {
    let piece = |piece: &str| {
        let body = piece.trim_end_matches(['\n', '\t']);
        format!("{}{}", Printable(body), &piece[body.len()..])
    };
    text.split_inclusive(['\n', '\t']).map(piece).collect()
}

fn list(session: &mut Session, _: NoArgs) -> Outcome {
    session.show_as(&List {}, |pages| as_text(&default_format(pages)))
}
