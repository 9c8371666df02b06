//! The parts of the Bot API's objects that tau reads.

use serde::Deserialize;
use serde_json::Value;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Update {
    pub message: Option<Message>,
    pub callback_query: Option<Press>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct User {
    pub id: u64,
    pub is_bot: bool,
    first_name: String,
    last_name: Option<String>,
    pub username: Option<String>,
}

impl User {
    pub fn name(&self) -> String {
        self.last_name.as_ref().map_or_else(|| self.first_name.clone(), |last| format!("{} {last}", self.first_name))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Chat {
    pub id: i64,
    title: Option<String>,
    first_name: Option<String>,
}

impl Chat {
    pub fn name(&self) -> Option<String> {
        self.title.clone().or_else(|| self.first_name.clone())
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Message {
    pub message_id: i64,
    /// Seconds since 1970.
    pub date: u64,
    pub chat: Chat,
    pub from: Option<User>,
    pub text: Option<String>,
    pub entities: Vec<Entity>,
    pub reply_markup: Value,
    pub reply_to_message: Option<Box<Message>>,
}

#[derive(Deserialize)]
pub struct Entity {
    #[serde(rename = "type")]
    pub kind: String,
}

/// A `CallbackQuery`. Its `data` is whatever the sender's client says, and need not be a button's.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Press {
    pub id: String,
    pub from: User,
    pub message: Message,
    pub data: String,
}
