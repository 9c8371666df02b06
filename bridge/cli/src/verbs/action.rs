//! Verbs that reach any action or method by name.

use clap::Args;
use serde_json::Value;
use tau_protocol::methods::action;

use super::args::{OwnSurface, json_input};
use crate::failure::{Failure, Outcome};
use crate::output::{self, Printable, rows};
use crate::session::Session;
use crate::verb::{Group, verb};

pub const GROUP: Group = Group {
    title: "By name",
    verbs: &[
        verb!("action", action, "Run what a key would, or list the actions").examples(&["ht action", "ht action zoom"]),
        verb!("call", call, "Call any method and print its result")
            .examples(&["ht call system.status", r#"ht call surface.read_text '{"lines": 5}'"#]),
    ],
};

#[derive(Args)]
struct Action {
    #[command(flatten)]
    target: OwnSurface,
    /// The action; without one, list them all
    name: Option<String>,
}

fn action(session: &mut Session, args: Action) -> Outcome {
    if let Some(name) = args.name {
        return session.show(&action::Run { name, surface_id: args.target.surface });
    }
    session.show_as(&action::List {}, |actions| {
        let width = actions.iter().map(|action| action.name.len()).max().unwrap_or(0);
        rows(actions.iter().map(|action| {
            let keys = if action.keys.is_empty() { String::new() } else { format!("  [{}]", action.keys.join(" ")) };
            format!("{:width$}  {}{}", action.name, action.summary, Printable(&keys))
        }))
    })
}

#[derive(Args)]
struct Call {
    /// A method that `ht capabilities` lists
    method: String,
    /// Its params as a JSON object, or - to read them from standard input
    #[arg(value_name = "JSON", default_value = "{}")]
    params: String,
}

fn call(session: &mut Session, args: Call) -> Outcome {
    let params: Value = json_input("the params are not valid JSON", &args.params)?;
    let result = session.client()?.call_raw(&args.method, &params)?;
    let result: Value = serde_json::from_str(result.get()).map_err(Failure::error)?;
    session.print(&result, output::default_format)
}
