//! The reference of config.toml, from its schema.

use serde_json::Value;
use tau_protocol::config::Config;

use crate::Page;

const INTRODUCTION: &str = "\
The file `config.toml` is optional, and so is each setting in it. A running server reads it again whenever it is \
saved. A mistake is reported with its line, and the last good settings stay; `tau config check` reports the same.

Each setting is shown with its default. `ht action` lists the actions that keys can run, and `tau config theme` the \
themes.

For example:
  [keys]
  prefix = \"C-a\"
  [keys.prefixed]
  v = \"split-right\"
  [theme]
  name = \"nord\"";

struct Section {
    name: String,
    about: String,
    settings: Vec<Setting>,
}

struct Setting {
    name: String,
    /// As TOML; `None` for a setting that is absent by default.
    default: Option<String>,
    about: String,
}

fn members(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn about(schema: &Value) -> String {
    let listed = schema["enum"].as_array().into_iter().flatten();
    let described = schema["oneOf"].as_array().into_iter().flatten().map(|choice| &choice["const"]);
    let choices = Vec::from_iter(listed.chain(described).filter_map(Value::as_str).map(|name| format!("`{name}`")));
    let text = schema["description"].as_str().unwrap_or_default().replace('\n', " ");
    if choices.is_empty() { text } else { format!("{text} One of {}.", choices.join(", ")) }
}

fn sections() -> Vec<Section> {
    let setting = |(name, schema): (&String, &Value)| Setting {
        name: name.clone(),
        default: Some(&schema["default"]).filter(|default| !default.is_null()).map(Value::to_string),
        about: about(schema),
    };
    let section = |(name, schema): (&String, &Value)| {
        // A section may be a table of tables, which the user names.
        let each = Some(&schema["additionalProperties"]).filter(|each| each.is_object());
        Section {
            name: each.map_or_else(|| name.clone(), |_| format!("{name}.NAME")),
            about: about(each.unwrap_or(schema)),
            settings: members(each.unwrap_or(schema)).map(setting).collect(),
        }
    };
    members(&Config::schema()).map(section).collect()
}

pub fn settings_page() -> Page {
    let mut page = Page::new("tau-config", 5, "The configuration file of tau");
    page.heading("DESCRIPTION").prose(INTRODUCTION).heading("SETTINGS");
    for section in sections() {
        page.subheading(&format!("[{}]", section.name)).prose(&section.about);
        for Setting { name, default, about } in section.settings {
            page.item(&default.map_or(name.clone(), |default| format!("{name} = {default}")), &about);
        }
    }
    page.finish()
}

/// The same as Markdown.
pub fn settings_tables() -> String {
    let mut text = String::new();
    for Section { name, about, settings } in sections() {
        text += &format!("\n### `[{name}]`\n\n{about}\n\n| Setting | Default | Meaning |\n|---|---|---|\n");
        for Setting { name, default, about } in settings {
            let default = default.map(|default| format!("`{default}`")).unwrap_or_default();
            text += &format!("| `{name}` | {default} | {} |\n", about.replace('|', "\\|"));
        }
    }
    text
}
