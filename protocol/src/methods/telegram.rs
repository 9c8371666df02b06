//! Methods of the Telegram service.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::system::Acknowledged;
use crate::{Method, RpcError, params};

pub const SERVICE: &str = "telegram";

/// The answer to a call while the service is not set up.
pub fn while_off(method: &str) -> Result<Value, RpcError> {
    match method {
        Status::NAME => Ok(json!(StatusReport::default())),
        Chats::NAME => Ok(json!(ChatList::default())),
        _ => Err(RpcError::not_found("Telegram is off; `ht telegram setup` turns it on")),
    }
}

/// Says whether the Telegram bot is listening.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Status {}
method!(Status, "telegram.status", reads -> StatusReport, by "telegram");

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "TelegramStatus")]
pub struct StatusReport {
    pub status: BotStatus,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BotStatus {
    pub state: BotState,
    /// What is wrong. While it polls, why the last message was not sent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bot_username: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BotState {
    /// It is not set up.
    #[default]
    Disabled,
    /// Telegram has not answered yet.
    Starting,
    /// It hears buttons and messages.
    Polling,
    /// Another program listens to the same bot.
    Conflict,
    /// Telegram cannot be reached, or refuses the token.
    Error,
}

/// Lists the chats that tau may write to, the most recent first.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Chats {}
method!(Chats, "telegram.chats", reads -> ChatList, by "telegram");

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ChatList {
    pub chats: Vec<Chat>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Chat {
    pub id: String,
    pub name: String,
    /// The time of its last message in milliseconds since 1970, or 0.
    pub last_seen: u64,
}

/// Gives a chat's latest messages, oldest first: what listed users wrote, and what `telegram.send` sent.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct History {
    #[serde(alias = "chatId", deserialize_with = "params::text")]
    pub chat_id: String,
    /// By default 50, and at most 200.
    #[serde(default, deserialize_with = "params::optional_number")]
    pub limit: Option<usize>,
    /// Only messages with a lower `id`.
    #[serde(default, deserialize_with = "params::optional_number")]
    pub before: Option<u64>,
}
method!(History, "telegram.history", reads -> ChatHistory, by "telegram");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ChatHistory {
    pub messages: Vec<ChatMessage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChatMessage {
    pub id: u64,
    pub chat_id: String,
    pub direction: ChatDirection,
    pub text: String,
    /// Milliseconds since 1970.
    pub ts: u64,
    pub from_name: Option<String>,
    /// Telegram's id for it.
    pub tg_message_id: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChatDirection {
    In,
    Out,
}

/// Sends text to one of `telegram.chats`, and answers once Telegram has taken it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Send {
    #[serde(alias = "chatId", deserialize_with = "params::text")]
    pub chat_id: String,
    /// At most 4,096 UTF-16 units.
    pub text: String,
}
method!(Send, "telegram.send", changes -> ChatMessage, by "telegram");

/// Starts the Telegram service afresh, which reads the token again.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Restart {}
method!(Restart, "telegram.restart", changes -> Acknowledged);
