//! `ht_notify`

use schemars::JsonSchema;
use serde::Deserialize;
use tau_protocol::methods::notification;

use crate::{Context, Output, Registry, Result, Tool, ensure};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Notify {
    /// A few words.
    title: String,
    body: Option<String>,
    subtitle: Option<String>,
}

pub fn feature(registry: &mut Registry) {
    let tool = Tool::new("ht_notify", "Sends the user a notification, wherever they are looking.", notify).primer(
        "Use ht_notify for something that the user would want to hear about while they are away: once or twice in a \
         task, never for each step. The end of your run is announced without it.",
    );
    registry.tool(tool.switch(|config| config.bridge.tools.notify));
}

fn notify(context: &Context, Notify { title, body, subtitle }: Notify) -> Result<Output> {
    ensure!(!title.trim().is_empty(), "title: a notification needs one");
    context.call(&notification::Create {
        title,
        body: body.unwrap_or_default(),
        subtitle,
        surface_id: context.surface,
    })?;
    Ok(Output::text("Notification sent."))
}
