//! `[telegram]`

use std::net::IpAddr;

use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

/// Questions and notifications on your phone. `ht telegram setup` writes this section. A change that lets more be
/// answered from there waits for your approval.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Telegram {
    /// While this is false the service does not run.
    pub enabled: bool,
    /// The number before the colon in the bot's token. The token itself is in a file of its own.
    pub bot_id: u64,
    /// The ids of the people who are heard, and who get the messages. An empty list admits nobody.
    pub users: Vec<u64>,
    /// The id of a group that gets the messages in their place, or 0. There too only `users` are heard.
    pub group: i64,
    /// Mirror the questions that are not approvals.
    pub questions: bool,
    /// Mirror the approvals.
    pub approvals: bool,
    /// Mirror the notifications whose title holds one of these texts, in any case. `"*"` is all of them.
    pub notifications: Vec<String>,
    /// Give a pane's notification buttons that type into that pane.
    pub notification_buttons: bool,
    /// The Bot API's server: `https://`, or `http://` on loopback.
    #[serde(deserialize_with = "checked_url")]
    pub api_url: String,
}

impl Default for Telegram {
    fn default() -> Self {
        Self {
            enabled: false,
            bot_id: 0,
            users: Vec::new(),
            group: 0,
            questions: true,
            approvals: true,
            notifications: Vec::new(),
            notification_buttons: false,
            api_url: "https://api.telegram.org".into(),
        }
    }
}

impl Telegram {
    /// The title of the question that the server asks before it loosens these.
    pub const QUESTION: &str = "Let Telegram answer for you?";

    /// Whether somebody could answer or type something that they could not under `before`.
    pub fn loosens(&self, before: &Self) -> bool {
        self.enabled
            && (!before.enabled
                || (self.bot_id, self.group, &self.api_url) != (before.bot_id, before.group, &before.api_url)
                || self.users.iter().any(|user| !before.users.contains(user))
                || self.approvals && !before.approvals
                || self.notification_buttons && !before.notification_buttons)
    }

    /// The chats that get the messages. A private chat has its user's id.
    pub fn chats(&self) -> Vec<i64> {
        let mut chats = Vec::new();
        for chat in self.users.iter().map(|&user| if self.group == 0 { user as i64 } else { self.group }) {
            if !chats.contains(&chat) {
                chats.push(chat);
            }
        }
        chats
    }

    pub fn is_on_loopback(&self) -> bool {
        is_loopback(&self.api_url)
    }
}

fn is_loopback(url: &str) -> bool {
    let authority = url.split('/').nth(2).unwrap_or_default();
    let host = authority.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(authority, |it| it.0);
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// The token is part of every request's path, so it must not cross a network in the clear.
fn checked_url<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let url = String::deserialize(deserializer)?.trim_end_matches('/').to_owned();
    let is_plain = url.chars().all(|c| c.is_ascii_alphanumeric() || "-._~:/[]".contains(c));
    if is_plain && (url.starts_with("https://") || url.starts_with("http://") && is_loopback(&url)) {
        return Ok(url);
    }
    Err(D::Error::custom("`api_url` is https://HOST, or http:// with a loopback address, and has no user or query"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_goes_without_tls() {
        let is_taken = |url: &&str| toml::from_str::<Telegram>(&format!("api_url = '{url}'")).is_ok();
        let good = ["https://bots.example/api/", "http://127.0.0.1:8081", "http://localhost", "http://[::1]:80/a"];
        assert!(good.iter().all(is_taken));
        let bad = ["http://a.example", "http://127.0.0.1.example", "http://localhost:1@a.example", "https://", "a", ""];
        assert_eq!(bad.into_iter().find(is_taken), None);
    }

    #[test]
    fn whatever_widens_who_or_what_is_heard_loosens() {
        let before = Telegram { enabled: true, users: vec![1], approvals: false, ..Telegram::default() };
        let loosens = |change: fn(&mut Telegram)| {
            let mut after = before.clone();
            change(&mut after);
            after.loosens(&before)
        };
        assert!(before.loosens(&Telegram { enabled: false, ..before.clone() }));
        assert!(loosens(|after| after.users.push(2)));
        assert!(loosens(|after| after.bot_id = 2));
        assert!(loosens(|after| after.group = -2));
        assert!(loosens(|after| after.api_url = "http://localhost".into()));
        assert!(loosens(|after| after.approvals = true));
        assert!(loosens(|after| after.notification_buttons = true));
        assert!(!loosens(|after| after.users.clear()));
        assert!(!loosens(|after| after.notifications.push("*".into())));
        assert!(!loosens(|after| (after.enabled, after.bot_id) = (false, 2)));
    }
}
