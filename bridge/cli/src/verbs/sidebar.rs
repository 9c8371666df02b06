//! Verbs that post to the sidebar, and read it back.

use clap::Args;
use tau_protocol::methods::notification;
use tau_protocol::methods::sidebar::{self, Progress, WorkspaceCard};
use tau_protocol::{NotificationId, SurfaceId};

use super::args::{NoArgs, OwnSurface};
use super::{plan, widget};
use crate::failure::{Failure, Outcome};
use crate::output::{Printable, rows};
use crate::session::Session;
use crate::verb::{Group, verb};

pub const GROUP: Group = Group {
    title: "The sidebar",
    verbs: &[
        verb!("sidebar", show, "Print all that the sidebar shows").examples(&["ht sidebar --json"]),
        verb!("set-status", set_status, "Show a pill")
            .examples(&["ht set-status build passing --icon check --color green", "ht set-status cpu_pct_warn 93"]),
        verb!("clear-status", clear_status, "Remove a pill").examples(&["ht clear-status build"]),
        verb!("set-progress", set_progress, "Set the workspace's progress bar")
            .examples(&["ht set-progress 0.4 --label tests"]),
        verb!("clear-progress", clear_progress, "Remove the progress bar").examples(&["ht clear-progress"]),
        verb!("log", log, "Add a line to the activity log").examples(&["ht log 'deploy failed' --level error"]),
        verb!("plan", plan::run, "List, publish and update plans").examples(&[
            r#"ht plan set --json '[{"id":"a","title":"Read the code","state":"active"},{"id":"b"}]'"#,
            "ht plan update a --state done",
        ]),
        verb!("widget", widget::run, "List, publish and remove widgets")
            .examples(&[r#"ht widget set ci '{"title":"CI","rows":[{"title":"lint","state":"done"}]}'"#]),
        verb!("notify", notify, "Give a toast, an unread mark and a desktop notification")
            .examples(&["ht notify Build 'all 412 tests pass'"]),
        verb!("list-notifications", list_notifications, "List the notifications")
            .examples(&["ht list-notifications --json"]),
        verb!("dismiss-notification", dismiss_notification, "Remove one notification")
            .examples(&["ht dismiss-notification notif:3"]),
        verb!("clear-notifications", clear_notifications, "Remove every notification")
            .examples(&["ht clear-notifications"]),
    ],
};

#[derive(Args)]
pub struct Place {
    /// The pane that it belongs to; by default the one that ht runs in
    #[arg(long, value_name = "S", global = true)]
    pub surface: Option<SurfaceId>,
    /// The workspace; by default that pane's, else the active one
    #[arg(long, value_name = "W", global = true)]
    pub workspace: Option<String>,
}

#[derive(Args)]
struct Show {
    /// Only this workspace
    #[arg(long, value_name = "W")]
    workspace: Option<String>,
}

fn show(session: &mut Session, args: Show) -> Outcome {
    let workspace_id = session.workspace(args.workspace.as_deref())?;
    session.show_as(&sidebar::Get { workspace_id }, |contents| {
        let notifications = contents.notifications.iter().map(|notification| {
            let mark = if notification.read { ' ' } else { '•' };
            format!("{mark} {}  {}  {}", notification.id, notification.title, notification.body)
        });
        let lines = contents.workspaces.iter().flat_map(card_lines).chain(notifications);
        rows(lines.map(|line| Printable(&line).to_string()))
    })
}

fn card_lines(card: &WorkspaceCard) -> Vec<String> {
    let progress = |progress: &Progress| {
        let percent = progress.value.map_or("…".into(), |value| format!("{:.0}%", value * 100.0));
        format!("progress {percent} {}", progress.label.as_deref().unwrap_or_default())
    };
    let mut lines = Vec::from_iter(card.branch.iter().map(|branch| format!("branch {branch}")));
    lines.extend(card.ports.iter().map(|port| format!("port {port}")));
    lines.extend(card.surfaces.iter().map(|surface| format!("{}  {}", surface.id, surface.title)));
    lines.extend(card.pills.iter().map(|pill| format!("{}: {}", pill.key, pill.value)));
    lines.extend(card.progress.iter().map(progress));
    lines.extend(card.plans.iter().flat_map(plan::lines));
    lines.extend(card.widgets.iter().flat_map(widget::lines));
    lines.extend(card.log.iter().map(|entry| format!("[{}] {}", entry.level, entry.message)));
    let heading = format!("{} {}  {}  {}", if card.active { '*' } else { ' ' }, card.id, card.name, card.cwd);
    [heading].into_iter().chain(lines.iter().map(|line| format!("    {}", line.trim_end()))).collect()
}

#[derive(Args)]
struct SetStatus {
    #[command(flatten)]
    place: Place,
    /// The label, then optionally a renderer and a tone: cpu_pct_warn
    key: String,
    #[arg(allow_hyphen_values = true)]
    value: String,
    /// A name such as bolt, or one character
    #[arg(long)]
    icon: Option<String>,
    /// #rrggbb, or a name such as green
    #[arg(long)]
    color: Option<String>,
}

fn set_status(session: &mut Session, SetStatus { place, key, value, icon, color }: SetStatus) -> Outcome {
    let (surface_id, workspace_id) = (place.surface, session.workspace(place.workspace.as_deref())?);
    session.show(&sidebar::SetStatus { workspace_id, surface_id, key, value, icon, color })
}

#[derive(Args)]
struct ClearStatus {
    #[command(flatten)]
    place: Place,
    key: String,
}

fn clear_status(session: &mut Session, ClearStatus { place, key }: ClearStatus) -> Outcome {
    let workspace_id = session.workspace(place.workspace.as_deref())?;
    session.show(&sidebar::ClearStatus { workspace_id, surface_id: place.surface, key })
}

#[derive(Args)]
struct SetProgress {
    #[command(flatten)]
    place: Place,
    /// From 0 to 1, or a percentage such as 40%
    #[arg(value_name = "N", value_parser = fraction, allow_negative_numbers = true)]
    value: f64,
    /// Shown beside the bar
    #[arg(long, allow_hyphen_values = true)]
    label: Option<String>,
}

fn fraction(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    let value = number.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    value.map(|number| number / whole).ok_or("progress is a number from 0 to 1, or a percentage such as 40%")
}

fn set_progress(session: &mut Session, SetProgress { place, value, label }: SetProgress) -> Outcome {
    let workspace_id = session.workspace(place.workspace.as_deref())?;
    session.show(&sidebar::SetProgress { workspace_id, surface_id: place.surface, value, label })
}

fn clear_progress(session: &mut Session, place: Place) -> Outcome {
    let workspace_id = session.workspace(place.workspace.as_deref())?;
    session.show(&sidebar::ClearProgress { workspace_id, surface_id: place.surface })
}

#[derive(Args)]
struct Log {
    #[command(flatten)]
    place: Place,
    #[arg(allow_hyphen_values = true, value_parser = not_blank)]
    message: String,
    /// info, success, warn or error
    #[arg(long, value_parser = level)]
    level: Option<String>,
    /// Who says it
    #[arg(long)]
    source: Option<String>,
}

fn not_blank(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("it is empty") } else { Ok(text.to_owned()) }
}

/// The socket takes any word, as τ-mux's clients expect.
fn level(word: &str) -> Result<String, &'static str> {
    let is_known = |word: &String| ["info", "success", "warn", "warning", "err", "error"].contains(&word.as_str());
    Some(word.to_lowercase()).filter(is_known).ok_or("a level is info, success, warn or error")
}

fn log(session: &mut Session, Log { place, message, level, source }: Log) -> Outcome {
    let workspace_id = session.workspace(place.workspace.as_deref())?;
    session.show(&sidebar::Log { workspace_id, surface_id: place.surface, message, level, source })
}

#[derive(Args)]
struct Notify {
    #[command(flatten)]
    about: OwnSurface,
    /// The title, then the body, for those that are not given as options
    #[arg(value_name = "TEXT", num_args = 0..=2)]
    texts: Vec<String>,
    /// The first line
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// The text
    #[arg(long, allow_hyphen_values = true)]
    body: Option<String>,
    /// Who says it
    #[arg(long, allow_hyphen_values = true)]
    subtitle: Option<String>,
}

fn notify(session: &mut Session, Notify { about, texts, title, body, subtitle }: Notify) -> Outcome {
    let mut texts = texts.into_iter();
    let [title, body] = [title, body].map(|given| given.or_else(|| texts.next()).unwrap_or_default());
    if let Some(extra) = texts.next() {
        return Err(Failure::error(format_args!("{extra:?} is left over after the title and the body")));
    }
    if title.trim().is_empty() && body.trim().is_empty() {
        return Err(Failure::error("a notification needs a title or a body"));
    }
    session.show(&notification::Create { title, body, subtitle, surface_id: about.surface })
}

fn list_notifications(session: &mut Session, _: NoArgs) -> Outcome {
    session.show(&notification::List {})
}

#[derive(Args)]
struct Dismiss {
    /// Such as notif:3
    id: NotificationId,
}

fn dismiss_notification(session: &mut Session, Dismiss { id }: Dismiss) -> Outcome {
    session.show(&notification::Dismiss { id })
}

fn clear_notifications(session: &mut Session, _: NoArgs) -> Outcome {
    session.show(&notification::Clear {})
}
