//! `ht_screenshot`

use std::fs;

use anyhow::Context as _;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tau_protocol::methods::cells::Screenshot;

use crate::{Context, Output, Registry, Result, Tool};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Capture {
    /// A pane, such as surface:3. By default your own.
    surface_id: Option<String>,
    /// Also save the PNG at this path.
    output: Option<String>,
    /// Show the whole screen, with every pane and the sidebar.
    full_window: Option<bool>,
}

pub fn feature(registry: &mut Registry) {
    let tool = Tool::new("ht_screenshot", "Gives a picture of a terminal pane, or of the whole screen.", capture)
        .primer("Use ht_screenshot when colours or layout matter, as in a full-screen program.");
    registry.tool(tool.switch(|config| config.bridge.tools.screenshot));
}

fn capture(context: &Context, params: Capture) -> Result<Output> {
    let output = params.output.filter(|path| !path.is_empty()).map(|path| context.resolve(&path));
    let picture = context.call(&Screenshot {
        surface_id: params.surface_id.map(|id| id.parse()).transpose()?.or(context.surface),
        full_window: params.full_window.unwrap_or(false),
        output: output.as_ref().map(|path| path.display().to_string()),
        ..Screenshot::default()
    })?;
    let png = fs::read(&picture.path).with_context(|| format!("cannot read {}", picture.path))?;
    let subject = picture.surface_id.map_or("the screen".to_owned(), |id| id.to_string());
    let mut text = format!("A picture of {subject}, {}x{} pixels.", picture.width, picture.height);
    match output {
        Some(_) => text += &format!(" Saved as {}.", picture.path),
        None => fs::remove_file(&picture.path).unwrap_or_else(|error| context.debug(error)),
    }
    Ok(Output::text(text).image(&png, "image/png").details(json!({"path": output.and(Some(picture.path))})))
}
