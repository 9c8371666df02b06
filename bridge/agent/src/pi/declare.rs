//! What a feature declares for pi alone: slash commands, event handlers and renderers.

use std::ops::Index;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Context, Result};

type Handler<A, T> = Box<dyn Fn(&Context, &A) -> Result<T> + Send + Sync>;

/// The fields of an event that its handler asked for, each under its path. What is missing is null.
///
/// A path starts in pi's event (`message.usage.cost.total`), or with `ctx.` or `pi.` in its API, and `()` calls a
/// method: `ctx.getContextUsage().percent`. `:200` at its end cuts a string to that length. Ask for little,
/// since some events carry the whole conversation.
#[derive(Debug, Default, Deserialize)]
pub struct Event(Value);

impl Event {
    /// Empty if the field is not a string.
    pub fn text(&self, field: &str) -> &str {
        self[field].as_str().unwrap_or_default()
    }
}

impl Index<&str> for Event {
    type Output = Value;

    fn index(&self, field: &str) -> &Value {
        &self.0[field]
    }
}

pub(crate) struct Observer {
    pub event: &'static str,
    pub fields: &'static [&'static str],
    pub handler: Handler<Event, ()>,
}

#[derive(Serialize)]
pub struct Hook {
    pub(crate) event: &'static str,
    pub(crate) fields: &'static [&'static str],
    pub(crate) only: Option<(&'static str, &'static [&'static str])>,
    #[serde(skip)]
    pub(crate) handler: Handler<Event, Value>,
}

impl Hook {
    /// pi waits for the hook only when this field has one of these values.
    pub fn only(&mut self, field: &'static str, values: &'static [&'static str]) {
        self.only = Some((field, values));
    }
}

#[derive(Serialize)]
pub struct Command {
    pub(super) name: &'static str,
    description: &'static str,
    /// A key, and the arguments that it runs the command with.
    shortcut: Option<(String, &'static str)>,
    #[serde(skip)]
    pub(super) handler: Handler<str, ()>,
    #[serde(skip)]
    pub(super) completer: Handler<str, Vec<Completion>>,
}

#[derive(Serialize)]
pub struct Completion {
    /// Replaces all that was typed after the command's name.
    pub value: String,
    pub label: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

impl Command {
    /// `name` has no slash. The handler gets the rest of the line and a thread, and its error is shown to the user.
    pub fn new(
        name: &'static str,
        description: &'static str,
        handler: impl Fn(&Context, &str) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        let completer = Box::new(|_: &Context, _: &str| Ok(Vec::new()));
        Self { name, description, shortcut: None, handler: Box::new(handler), completer }
    }

    /// Has a key of pi's editor, such as `alt+shift+p`, run it with these arguments. An empty key binds nothing.
    pub fn shortcut(self, key: &str, line: &'static str) -> Self {
        Self { shortcut: (!key.is_empty()).then(|| (key.to_lowercase(), line)), ..self }
    }

    /// Completes the arguments, given what has been typed of them.
    pub fn completions(self, with: impl Fn(&Context, &str) -> Result<Vec<Completion>> + Send + Sync + 'static) -> Self {
        Self { completer: Box::new(with), ..self }
    }

    /// Completes the first argument from a fixed list.
    pub fn words(self, words: &'static [&'static str]) -> Self {
        let completion =
            |word: &&str| Completion { value: word.to_string(), label: word.to_string(), description: None };
        self.completions(move |_, typed| {
            Ok(words.iter().filter(|word| word.starts_with(typed) && **word != typed).map(completion).collect())
        })
    }
}

/// Draws custom messages of one type as a title over plain text. A string in `details.title` or `details.text` takes
/// the place of the title or of the message's content.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Renderer {
    pub custom_type: &'static str,
    pub title: &'static str,
    /// How many lines show until the user expands it.
    pub collapsed_lines: usize,
}
