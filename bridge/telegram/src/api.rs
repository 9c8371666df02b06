//! Calls to the Bot API. The token is in every URL, so no text leaves here unless it has been redacted.

#[cfg(test)]
mod tls_tests;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use rustls::crypto::CryptoProvider;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tau_protocol::config::Telegram;
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use crate::Token;
use crate::update::{Update, User};

/// For an answer, beyond the time that a poll asks Telegram to wait.
const PATIENCE: Duration = Duration::from_secs(15);
const LONG_POLL: Duration = Duration::from_secs(25);
const MAX_WAIT_SECONDS: u64 = 86_400;

#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    /// No answer, or a fault on Telegram's side. The call may have happened.
    Outage(String),
    /// 429
    Wait(Duration),
    /// 409
    Conflict(String),
    /// 401
    BadToken,
    /// The same call would fail again.
    Rejected(String),
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Outage(cause) => write!(formatter, "cannot reach Telegram ({cause})"),
            Self::Wait(pause) => write!(formatter, "Telegram asks to wait {} s", pause.as_secs_f32().ceil()),
            Self::Conflict(cause) => write!(formatter, "another program listens to this bot ({cause})"),
            Self::BadToken => write!(formatter, "Telegram does not accept the token"),
            Self::Rejected(cause) => write!(formatter, "Telegram refused ({cause})"),
        }
    }
}

#[derive(Clone)]
pub struct Api {
    agent: Agent,
    url: String,
    token: Token,
}

impl Api {
    pub fn new(settings: &Telegram, token: Token) -> Self {
        Self::trusting(RootCerts::WebPki, settings, token)
    }

    fn trusting(roots: RootCerts, settings: &Telegram, token: Token) -> Self {
        let mut config = Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(roots).unversioned_rustls_crypto_provider(ciphers()).build())
            .http_status_as_error(false)
            .max_redirects(0);
        if settings.is_on_loopback() {
            // A proxy would read the token of a call without TLS.
            config = config.proxy(None);
        }
        Self { agent: config.build().new_agent(), url: settings.api_url.clone(), token }
    }

    pub(crate) fn redact(&self, text: &str) -> String {
        self.token.redact(text)
    }

    /// The token is kept out of chats too.
    pub(crate) fn as_sent(&self, text: &str) -> String {
        self.token.mask(text)
    }

    /// The bot's name, without `@`.
    pub fn username(&self) -> Result<String, Failure> {
        self.call::<User>("getMe", &json!({})).map(|me| me.username.unwrap_or_default())
    }

    /// What has happened since the last call with this `offset`, which confirms what that call gave.
    pub(crate) fn updates(&self, offset: &mut Option<i64>, waits: bool) -> Result<Vec<Update>, Failure> {
        let wait = if waits { LONG_POLL } else { Duration::ZERO };
        let mut params = json!({"timeout": wait.as_secs(), "allowed_updates": ["message", "callback_query"]});
        if let Some(offset) = offset {
            params["offset"] = json!(offset);
        }
        let updates: Vec<Value> = self.call_within("getUpdates", &params, wait + PATIENCE)?;
        // After a quiet week Telegram counts from a random id, and an old offset could confirm what was never seen.
        *offset = updates.iter().filter_map(|update| update["update_id"].as_i64()?.checked_add(1)).max();
        // One that cannot be read must not hold up the rest.
        Ok(updates.into_iter().map(|update| serde_json::from_value(update).unwrap_or_default()).collect())
    }

    pub(crate) fn call<T: DeserializeOwned>(&self, method: &str, params: &Value) -> Result<T, Failure> {
        self.call_within(method, params, PATIENCE)
    }

    fn call_within<T: DeserializeOwned>(&self, method: &str, params: &Value, time: Duration) -> Result<T, Failure> {
        let outage = |error: ureq::Error| Failure::Outage(self.redact(&error.to_string()));
        let request = self.agent.post(format!("{}/bot{}/{method}", self.url, self.token.expose()));
        let request = request.config().timeout_global(Some(time)).build().content_type("application/json");
        let mut response = request.send(self.as_sent(&params.to_string())).map_err(outage)?;
        let body = response.body_mut().read_to_string().map_err(outage)?;
        read_answer(response.status().as_u16(), &self.redact(&body))
    }
}

#[allow(deprecated, reason = "it lacks post-quantum key exchange, but the provider with that needs aws-lc")]
fn ciphers() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn read_answer<T: DeserializeOwned>(status: u16, body: &str) -> Result<T, Failure> {
    let mut answer: Value = serde_json::from_str(body).unwrap_or_default();
    let foreign = || Failure::Outage(format!("HTTP {status}, and not the Bot API's answer"));
    if answer["ok"].as_bool().ok_or_else(foreign)? {
        return serde_json::from_value(answer["result"].take()).map_err(|_| foreign());
    }
    let cause = answer["description"].as_str().unwrap_or("no reason given");
    let cause = crate::draft::cut(&tau_protocol::text::visible(cause), 300);
    let hints = &answer["parameters"];
    Err(match answer["error_code"].as_u64().unwrap_or(status.into()) {
        429 => {
            Failure::Wait(Duration::from_secs(hints["retry_after"].as_u64().unwrap_or(5).clamp(1, MAX_WAIT_SECONDS)))
        }
        409 => Failure::Conflict(cause),
        401 => Failure::BadToken,
        400..500 => Failure::Rejected(match hints["migrate_to_chat_id"].as_i64() {
            Some(group) => format!("{cause}; set `group = {group}`"),
            None => cause,
        }),
        _ => Failure::Outage(cause),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_bot_apis_own_yes_is_a_success() {
        let failure = |status, body| read_answer::<bool>(status, body).unwrap_err().to_string();
        for body in ["<html>Log in to this network", "[]", r#"{"ok":true}"#, ""] {
            assert_eq!(failure(200, body), "cannot reach Telegram (HTTP 200, and not the Bot API's answer)");
        }
        let moved = r#"{"ok":false,"error_code":400,"description":"a\u001b","parameters":{"migrate_to_chat_id":-7}}"#;
        assert_eq!(failure(400, moved), "Telegram refused (a^[; set `group = -7`)");
        assert_eq!(failure(429, r#"{"ok":false,"parameters":{"retry_after":0}}"#), "Telegram asks to wait 1 s");
    }
}
