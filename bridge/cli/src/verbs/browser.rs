//! `ht browser`. Each subcommand is a row that maps its words to a method's params, which the service checks.

use std::{fs, io};

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use serde_json::{Value, json};
use tau_protocol::methods::browser::List;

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
        verb!("list-browsers", list, "List the browser panes"),
    ],
};

/// The names of a subcommand, its arguments and its summary. The method has the first name, with `_` for `-`.
///
/// An argument is a param's name: `name` is required, `name?` optional, `--name=` an option and `--name` a switch.
const SUBCOMMANDS: &[(&str, &str, &str)] = &[
    ("open new", "url? --no-focus", "Open a browser pane in a new workspace; with a pane named, go there"),
    ("open-split split", "url? direction? --no-focus", "Open a browser pane beside this one"),
    ("view", "url?", "Show a page in this pane, until Ctrl+Q"),
    ("list", "", "List the browser panes"),
    ("identify", "", "Describe the pane; the default"),
    ("close", "", "Close the pane"),
    ("navigate goto", "url", "Go to an address"),
    ("back", "", "Go back"),
    ("forward", "", "Go forward"),
    ("reload", "", "Load the page again"),
    ("url get-url", "", "Print the address"),
    ("snapshot", "", "Print the accessibility tree, with references that serve as selectors"),
    ("screenshot", "--output= --full-page", "Save a PNG of the page"),
    ("get", "what selector? --attr= --property=", "Print title, url, text, html, value, attr, count, box or styles"),
    ("is", "check selector", "Print whether an element is visible, enabled or checked"),
    (
        "wait",
        "--selector= --text= --url-contains= --load-state= --function= --timeout-ms=",
        "Wait for the page; exit with 2 if the time runs out",
    ),
    ("click", "selector", "Click an element"),
    ("dblclick", "selector", "Click an element twice"),
    ("hover", "selector", "Move the mouse over an element"),
    ("focus", "selector", "Focus an element"),
    ("check", "selector", "Check a checkbox or a radio button"),
    ("uncheck", "selector", "Uncheck a checkbox"),
    ("type", "selector text", "Type at the end of a field, key by key"),
    ("fill", "selector text?", "Replace the text of a field"),
    ("select", "selector value", "Choose an option"),
    ("press", "key", "Press a key, such as Enter or Control+a"),
    ("keydown", "key", "Send a key going down"),
    ("keyup", "key", "Send a key going up"),
    ("scroll", "--selector= --dx= --dy=", "Scroll the page or an element, by pixels"),
    ("scroll-into-view", "selector", "Scroll to an element"),
    ("highlight", "selector", "Outline an element for two seconds"),
    ("dialog", "text? --dismiss", "Accept the next confirm or prompt"),
    ("find find-in-page", "query", "Show the next place with this text"),
    ("stop-find", "", "End the search"),
    ("eval", "script", "Run JavaScript, and print its value"),
    ("addscript", "script", "Run JavaScript"),
    ("addstyle", "css", "Add a style sheet"),
    ("console console-list", "clear?", "Print the console, or clear it"),
    ("errors errors-list", "clear?", "Print the console's errors, or clear them"),
    ("history", "clear?", "Print the pages that were loaded, or forget them"),
    ("console-clear", "", "Empty the console"),
    ("errors-clear", "", "Take the errors off the console"),
    ("clear-history", "", "Forget the pages that were loaded"),
    ("devtools", "", "Show or hide the console in the pane"),
    ("cookie-list cookies", "domain?", "List the cookies"),
    ("cookie-get", "url", "List the cookies that apply to an address"),
    ("cookie-set", "name value --domain= --path= --expires= --same-site= --secure --http-only", "Set a cookie"),
    ("cookie-delete", "domain name path?", "Delete a cookie"),
    ("cookie-clear", "domain?", "Delete all cookies, or a domain's"),
    ("cookie-import", "file --format=", "Set the cookies in a json or netscape file, or in - for standard input"),
    ("cookie-export", "--format=", "Print all cookies as json or netscape"),
    ("cookie-capture", "", "Print the page's cookies as a Cookie header has them"),
];

struct Request {
    subcommand: String,
    params: Value,
}

fn argument(spec: &'static str) -> Arg {
    let name = spec.trim_matches(['-', '=', '?']);
    let arg = Arg::new(name);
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
        command.arg(surface.help("The same as PANE")).subcommands(SUBCOMMANDS.iter().map(|(names, specs, summary)| {
            let mut names = names.split(' ');
            let command = Command::new(names.next().unwrap_or_default()).visible_aliases(names).about(*summary);
            command.args(specs.split_whitespace().map(argument))
        }))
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
