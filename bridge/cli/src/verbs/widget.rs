//! `ht widget`.

use clap::{Args, Subcommand};
use serde_json::{Map, Value, json};
use tau_protocol::config::suggest;
use tau_protocol::methods::widget::{self, Lifetime, RowState, Widget};
use tau_protocol::parse_params;

use super::args::json_input;
use super::sidebar::Place;
use crate::failure::{Failure, Outcome};
use crate::output::{Printable, rows};
use crate::session::Session;

#[derive(Args)]
pub struct WidgetArgs {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// List the widgets (the default)
    List,
    /// Publish a widget, or replace it
    Set {
        id: String,
        /// The other params of widget.set as a JSON object, or - for standard input
        #[arg(value_name = "JSON")]
        members: String,
        #[command(flatten)]
        place: Place,
        /// Leave it there after its pane has gone
        #[arg(long)]
        keep: bool,
    },
    /// Remove a widget
    Remove { id: String },
}

pub fn run(session: &mut Session, WidgetArgs { command }: WidgetArgs) -> Outcome {
    match command.unwrap_or(Command::List) {
        Command::List => session.show_as(&widget::List {}, |widgets| {
            rows(widgets.iter().flat_map(lines).map(|line| Printable(&line).to_string()))
        }),
        Command::Set { id, members, place, keep } => {
            let mut members: Map<String, Value> = json_input("the widget", &members)?;
            members.insert("id".into(), id.into());
            let given = read(&members.into()).map_err(|cause| Failure::error(format_args!("the widget: {cause}")))?;
            let workspace_id = session.workspace(place.workspace.as_deref())?.or(given.workspace_id);
            session.show(&Widget {
                workspace_id,
                surface_id: place.surface.or(given.surface_id),
                lifetime: if keep { Lifetime::Manual } else { given.lifetime },
                ..given
            })
        }
        Command::Remove { id } => session.show_as(&widget::Remove { id }, |result| {
            if result.removed { "ok (widget removed)" } else { "(no widget to remove)" }.into()
        }),
    }
}

/// The socket ignores members that it does not know, for the sake of newer clients. Here one is a slip of the hand.
fn read(given: &Value) -> Result<Widget, String> {
    let widget: Widget = parse_params(&given.to_string()).map_err(|error| error.message)?;
    // That member is written only when it is set.
    check_members(given, &json!(Widget { under_pane: true, ..widget.clone() })).map(|()| widget)
}

fn check_members(given: &Value, known: &Value) -> Result<(), String> {
    match (given, known) {
        (Value::Array(given), Value::Array(known)) => {
            given.iter().zip(known).try_for_each(|(given, known)| check_members(given, known))
        }
        (Value::Object(given), Value::Object(known)) => given.iter().try_for_each(|(name, value)| {
            let unknown = || format!("unknown member `{name}`{}", suggest(name, known.keys().map(String::as_str)));
            check_members(value, known.get(name).or(known.get(&format!("{name}_id"))).ok_or_else(unknown)?)
        }),
        (Value::Array(_), Value::Object(_)) => Err(format!("{given} must be an object")),
        _ => Ok(()),
    }
}

pub fn lines(widget: &Widget) -> Vec<String> {
    let line = |start: String, title: &str, note: &Option<String>| {
        format!("{start}  {title}  {}", note.as_deref().unwrap_or_default()).trim_end().to_owned()
    };
    let rows = widget.rows.iter().map(|row| {
        let indent = "  ".repeat(usize::from(row.depth) + 1);
        line(indent + row.state.map_or(" ", RowState::glyph), &row.title, &row.note)
    });
    [line(widget.id.clone(), &widget.title, &widget.note)].into_iter().chain(rows).collect()
}
