//! The methods, with their documented limits.

use std::sync::MutexGuard;
use std::time::{Duration, Instant};

use super::{ANN, BOT, EVE, Fault, GROUP, Shared, State, keys, token, user};
use crate::support::{Value, json, text};

/// The documentation allows "short bursts" over one message a second, and gives no number.
const BURST: usize = 3;

enum Error {
    /// The caller should have known.
    Breach(&'static str),
    Status(u16, String),
    RetryAfter(u64),
    Gateway,
}

type Answer = Result<Value, Error>;

fn require(holds: bool, rule: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Breach(rule)) }
}

fn units(value: &Value) -> u64 {
    value.as_str().map_or(0, |text| text.encode_utf16().count() as u64)
}

pub(super) fn answer(shared: &Shared, path: &str, params: &Value) -> (u16, String) {
    let (bot, method) = path.rsplit_once('/').unwrap();
    let mut state = shared.state.lock().unwrap();
    state.calls.push(method.into());
    let hangs = |state: &mut State| matches!(state.fault(method), Some(Fault::Hang));
    let mut state = shared.changed.wait_while(state, hangs).unwrap();
    let answer = match state.injected(method, path) {
        Err(error) => Err(error),
        Ok(()) if bot != format!("/bot{}", token()) => Err(Error::Status(401, "Unauthorized".into())),
        Ok(()) if method == "getUpdates" => {
            let answer;
            (state, answer) = get_updates(shared, state, params);
            state.injected(method, path).and(answer)
        }
        Ok(()) => state.call(method, params),
    };
    let (status, description, parameters) = match answer {
        Ok(result) => return (200, json!({"ok": true, "result": result}).to_string()),
        Err(Error::Gateway) => return (502, format!("<html>No way to {path}</html>")),
        Err(Error::Status(status, description)) => (status, description, json!({})),
        Err(Error::RetryAfter(seconds)) => (429, "Too Many Requests".into(), json!({"retry_after": seconds})),
        Err(Error::Breach(rule)) => {
            state.breaches.push(format!("{rule}: {method} {params}"));
            (400, format!("Bad Request: {rule}"), json!({}))
        }
    };
    (
        status,
        json!({"ok": false, "error_code": status, "description": description, "parameters": parameters}).to_string(),
    )
}

fn get_updates<'a>(
    shared: &Shared,
    mut state: MutexGuard<'a, State>,
    params: &Value,
) -> (MutexGuard<'a, State>, Answer) {
    let offset = params["offset"].as_i64().unwrap_or(0);
    state.updates.retain(|update| update["update_id"].as_i64().unwrap() >= offset);
    state.latest_poll += 1;
    shared.changed.notify_all();
    let (poll, time) = (state.latest_poll, Duration::from_secs(params["timeout"].as_u64().unwrap_or(0)));
    let is_quiet = |state: &mut State| {
        state.updates.is_empty()
            && state.latest_poll == poll
            && !state.is_stopped
            && state.fault("getUpdates").is_none()
    };
    let (state, _) = shared.changed.wait_timeout_while(state, time, is_quiet).unwrap();
    let answer = match state.latest_poll == poll {
        true => Ok(state.updates.iter().take(100).cloned().collect()),
        false => Err(Error::Status(409, "Conflict: terminated by other getUpdates request".into())),
    };
    (state, answer)
}

impl State {
    fn fault(&self, method: &str) -> Option<Fault> {
        self.faults.get(method).or(self.faults.get("*")).copied()
    }

    fn injected(&mut self, method: &str, path: &str) -> Result<(), Error> {
        match self.fault(method) {
            None | Some(Fault::Hang) => Ok(()),
            Some(Fault::Gateway) => Err(Error::Gateway),
            Some(Fault::Status(status)) => Err(Error::Status(status, format!("not for {path}"))),
            Some(Fault::RetryAfter(seconds)) => {
                self.faults.remove(method);
                self.barred_until = Some(Instant::now() + Duration::from_secs(seconds));
                Err(Error::RetryAfter(seconds))
            }
        }
    }

    fn call(&mut self, method: &str, params: &Value) -> Answer {
        if let Some(left) = self.barred_until.and_then(|until| until.checked_duration_since(Instant::now())) {
            self.throttled += 1;
            return Err(Error::RetryAfter(left.as_secs() + 1));
        }
        match method {
            "getMe" => Ok(user(BOT)),
            "sendMessage" => {
                let (chat, content) = (params["chat_id"].as_i64().unwrap_or(0), content(params)?);
                require([ANN, EVE, GROUP].contains(&chat), "chat not found")?;
                self.keep_rate(chat)?;
                Ok(self.add_message(chat, BOT, content))
            }
            "editMessageText" => self.edit(params, content(params)?),
            "editMessageReplyMarkup" => self.edit(params, json!({"reply_markup": params["reply_markup"]})),
            "answerCallbackQuery" => {
                require(units(&params["text"]) <= 200, "MESSAGE_TOO_LONG")?;
                let toast = self.toasts.get_mut(&text(&params["callback_query_id"]));
                toast.ok_or(Error::Breach("query ID is invalid"))?.get_or_insert(text(&params["text"]));
                Ok(json!(true))
            }
            _ => Err(Error::Breach("no such method")),
        }
    }

    fn keep_rate(&mut self, chat: i64) -> Result<(), Error> {
        let earlier = self.sent_at.entry(chat).or_default();
        let ages = || earlier.iter().rev().map(|time| time.elapsed().as_secs() as usize);
        let is_too_fast = ages().enumerate().any(|(between, age)| between + 2 > BURST + age);
        if is_too_fast || chat < 0 && ages().filter(|&age| age < 60).count() >= 20 {
            self.throttled += 1;
            return Err(Error::RetryAfter(1));
        }
        earlier.push(Instant::now());
        Ok(())
    }

    fn edit(&mut self, params: &Value, content: Value) -> Answer {
        let is_meant =
            |it: &&mut Value| it["message_id"] == params["message_id"] && it["chat"]["id"] == params["chat_id"];
        let missing = || Error::Status(400, "Bad Request: message to edit not found".into());
        let message = self.messages.iter_mut().find(is_meant).ok_or_else(missing)?;
        let is_editable = message["from"]["id"] == BOT && message["reply_markup"]["force_reply"].is_null();
        require(is_editable, "message can't be edited")?;
        let before = message.clone();
        content.as_object().unwrap().iter().for_each(|(name, value)| message[name] = value.clone());
        match *message == before {
            true => Err(Error::Status(400, "Bad Request: message is not modified".into())),
            false => Ok(message.clone()),
        }
    }
}

fn content(params: &Value) -> Answer {
    let length = units(&params["text"]);
    require(length > 0 && !text(&params["text"]).trim().is_empty(), "message text is empty")?;
    require(length <= 4096, "message is too long")?;
    require(params["parse_mode"].is_null(), "this server reads no markup")?;
    let end = |entity: &Value| entity["offset"].as_u64().unwrap() + entity["length"].as_u64().unwrap();
    require(params["entities"].as_array().into_iter().flatten().all(|it| end(it) <= length), "entity out of range")?;
    let has_data = |key: &Value| key["callback_data"].as_str().is_some_and(|data| (1..=64).contains(&data.len()));
    require(keys(params).all(has_data), "BUTTON_DATA_INVALID")?;
    require(keys(params).all(|key| units(&key["text"]) > 0), "text buttons need a text")?;
    require(keys(params).count() <= 100, "reply markup is too long")?;
    let kept = ["text", "entities", "reply_markup", "link_preview_options"];
    Ok(Value::Object(kept.into_iter().map(|name| (name.into(), params[name].clone())).collect()))
}
