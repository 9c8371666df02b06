//! An agent tool, declared once. pi's tool, the MCP tool and the primer's paragraph are derived from it.
//!
//! ```
//! use tau_agent::{Context, Output, Registry, Result, Tool};
//!
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! #[serde(rename_all = "camelCase", deny_unknown_fields)]
//! struct Greet {
//!     /// The model reads this comment.
//!     name: String,
//! }
//!
//! fn greet(_: &Context, params: Greet) -> Result<Output> {
//!     Ok(Output::text(format!("Hello, {}", params.name)))
//! }
//!
//! pub fn feature(registry: &mut Registry) {
//!     let tool = Tool::new("ht_greet", "Greets someone.", greet).primer("Use ht_greet to say hello.");
//!     registry.tool(tool.switch(|config| config.bridge.tools.notify));
//! }
//! ```

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tau_protocol::config::Config;

use crate::{Context, Result, anyhow, catching};

type Handler = Box<dyn Fn(&Context, Value) -> Result<Output> + Send + Sync>;

pub struct Tool {
    pub name: &'static str,
    pub description: String,
    /// When to use it, naming it. Part of the primer while the tool is on.
    pub primer: String,
    /// pi knows it but offers it to the model only after [`crate::pi::Pi::activate_tool`]. Other hosts list it at once.
    pub deferred: bool,
    /// It changes nothing, so a host need not ask before calling it.
    pub read_only: bool,
    /// A provider that can should hold the model to the schema.
    pub strict: bool,
    pub(crate) migration: Option<fn(Value) -> Result<Value>>,
    pub(crate) switch: fn(&Config) -> bool,
    schema: fn() -> Value,
    handler: Handler,
}

/// The params of a tool that has none.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoParams {}

impl Tool {
    /// The handler has a thread to itself and may block. An error reaches the model as a failed call.
    pub fn new<P: DeserializeOwned + JsonSchema>(
        name: &'static str,
        description: impl Into<String>,
        handler: impl Fn(&Context, P) -> Result<Output> + Send + Sync + 'static,
    ) -> Self {
        let handler = move |context: &Context, params: Value| {
            handler(context, serde_json::from_value(params).map_err(|error| anyhow!("invalid arguments: {error}"))?)
        };
        Self {
            name,
            description: description.into(),
            primer: String::new(),
            deferred: false,
            read_only: false,
            strict: false,
            migration: None,
            switch: |_| true,
            schema: schema_of::<P>,
            handler: Box::new(handler),
        }
    }

    pub fn primer(self, paragraph: impl Into<String>) -> Self {
        Self { primer: paragraph.into(), ..self }
    }

    /// The setting that turns it on. `bridge.tools.enabled` applies as well.
    pub fn switch(self, switch: fn(&Config) -> bool) -> Self {
        Self { switch, ..self }
    }

    pub fn deferred(self, deferred: bool) -> Self {
        Self { deferred, ..self }
    }

    pub fn read_only(self) -> Self {
        Self { read_only: true, ..self }
    }

    pub fn strict(self) -> Self {
        Self { strict: true, ..self }
    }

    /// Rewrites arguments of a form that the schema does not show, before they are checked.
    pub fn migration(self, migration: fn(Value) -> Result<Value>) -> Self {
        Self { migration: Some(migration), ..self }
    }

    pub(crate) fn migrate(&self, params: Value) -> Result<Value> {
        self.migration.unwrap_or(Ok)(params)
    }

    /// The JSON Schema of its params: an object, with no references and no nulls, which some providers refuse.
    pub fn schema(&self) -> Value {
        (self.schema)()
    }

    /// Runs it. A null member counts as absent.
    pub fn call(&self, context: &Context, mut params: Value) -> Output {
        match &mut params {
            Value::Null => params = json!({}),
            Value::Object(members) => members.retain(|_, value| !value.is_null()),
            _ => {}
        }
        catching(|| (self.handler)(context, self.migrate(params)?))
            .unwrap_or_else(|error| Output::error(format!("{error:#}")))
    }
}

fn schema_of<P: JsonSchema>() -> Value {
    let mut settings = SchemaSettings::draft07();
    (settings.inline_subschemas, settings.meta_schema) = (true, None);
    let mut schema = settings.with_transform(simplify).into_generator().into_root_schema_for::<P>();
    schema.remove("title");
    schema.remove("description");
    schema.ensure_object().entry("properties").or_insert(json!({}));
    schema.to_value()
}

/// Leaves "optional" to `required`, and drops the formats that only Rust knows.
fn simplify(schema: &mut schemars::Schema) {
    schemars::transform::transform_subschemas(&mut simplify, schema);
    let Some(members) = schema.as_object_mut() else { return };
    members.retain(|name, value| name != "format" && !value.is_null());
    for (name, null) in [("type", json!("null")), ("enum", Value::Null), ("anyOf", json!({"type": "null"}))] {
        let Some(Value::Array(options)) = members.get_mut(name) else { continue };
        options.retain(|option| *option != null);
        match (name, options.clone().as_slice()) {
            ("type", [only]) => members[name] = only.clone(),
            ("anyOf", [Value::Object(only)]) => {
                members.remove(name);
                for (name, value) in only {
                    members.entry(name).or_insert(value.clone());
                }
            }
            _ => {}
        }
    }
}

/// A tool's result. As JSON it is pi's shape, and `content` is MCP's too.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    pub content: Vec<Content>,
    /// Saved in pi's session and not shown to the model.
    pub details: Value,
    pub is_error: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Content {
    Text {
        text: String,
    },
    /// `data` is Base64.
    Image {
        data: String,
        mime_type: String,
    },
}

impl Output {
    pub fn text(text: impl Into<String>) -> Self {
        Self { content: vec![Content::Text { text: text.into() }], ..Self::default() }
    }

    /// A failure that can carry details. Without them, return an `Err`.
    pub fn error(text: impl Into<String>) -> Self {
        Self { is_error: true, ..Self::text(text) }
    }

    pub fn image(mut self, bytes: &[u8], mime_type: &str) -> Self {
        self.content.push(Content::Image { data: BASE64_STANDARD.encode(bytes), mime_type: mime_type.to_owned() });
        self
    }

    pub fn details(self, details: impl Serialize) -> Self {
        Self { details: json!(details), ..self }
    }
}
