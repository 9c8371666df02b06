//! Whether a message still shows what tau wrote.
//!
//! Whoever has the token can read a message's buttons and edit it, and so could have the user approve one thing while
//! seeing another.

use serde_json::Value;

use crate::draft::units;
use crate::update::Message;

/// tau's own styles, and what Telegram marks by itself. Others, such as a spoiler, can hide or replace text.
const PLAIN_ENTITIES: [&str; 10] =
    ["bold", "italic", "pre", "url", "email", "mention", "hashtag", "cashtag", "bot_command", "phone_number"];

/// Telegram trims white space, but never joins words or lines.
fn words(text: &str) -> Vec<Vec<&str>> {
    text.lines().map(|line| Vec::from_iter(line.split_whitespace())).filter(|words| !words.is_empty()).collect()
}

pub fn has_text(message: &Message, written: &str) -> bool {
    let shown = message.text.as_deref().unwrap_or_default();
    // Padding could push a line out of sight.
    units(shown) <= units(written)
        && words(shown) == words(written)
        && message.entities.iter().all(|entity| PLAIN_ENTITIES.contains(&entity.kind.as_str()))
}

/// Or "Refuse" could carry the data of "Run it".
pub fn has_keyboard(message: &Message, written: &Value) -> bool {
    buttons(&message.reply_markup) == buttons(written)
}

fn buttons(keyboard: &Value) -> Vec<(Vec<Vec<&str>>, &Value)> {
    let rows = keyboard["inline_keyboard"].as_array().into_iter().flatten();
    let keys = rows.filter_map(Value::as_array).flatten();
    keys.map(|key| (words(key["text"].as_str().unwrap_or_default()), &key["callback_data"])).collect()
}
