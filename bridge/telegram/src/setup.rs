//! The steps of `ht telegram setup` that need no terminal.

use std::thread;
use std::time::{Duration, Instant};

use tau_protocol::config::Telegram;
use toml_edit::{Array, DocumentMut, Item, Value};

use crate::draft::Draft;
use crate::update::Message;
use crate::{Api, Failure, pace};

const PAIRING_TIME: Duration = Duration::from_secs(600);
const MAX_FAILURES: u32 = 5;

pub struct Person {
    pub id: u64,
    pub name: String,
    pub username: Option<String>,
}

/// Anyone can write to a bot, so the user is the one who knows this.
pub fn pairing_code() -> String {
    crate::mirror::secret()[..12].to_owned()
}

fn sender_of(message: Message, code: &str) -> Option<Person> {
    let from = message.from.filter(|from| !from.is_bot && from.id as i64 == message.chat.id)?;
    let has_code = message.text?.split_whitespace().any(|word| word.eq_ignore_ascii_case(code));
    has_code.then(|| Person { id: from.id, name: from.name(), username: from.username })
}

/// Waits for somebody to send the code in a private chat. `None` if the time ran out.
pub fn pair(api: &Api, code: &str) -> Result<Option<Person>, Failure> {
    let (began, mut offset, mut failures) = (Instant::now(), None, 0);
    while began.elapsed() < PAIRING_TIME {
        match api.updates(&mut offset, true) {
            Ok(updates) => {
                failures = 0;
                if let Some(person) = updates.into_iter().find_map(|update| sender_of(update.message?, code)) {
                    // Confirms the code's message, which would otherwise show in the history.
                    let _ = api.updates(&mut offset, false);
                    return Ok(Some(person));
                }
            }
            Err(Failure::Wait(pause)) => thread::sleep(pause.min(PAIRING_TIME)),
            // A running service gives way after its own 409.
            Err(Failure::Conflict(_) | Failure::Outage(_)) if failures < MAX_FAILURES => {
                thread::sleep(pace::backoff(failures));
                failures += 1;
            }
            Err(failure) => return Err(failure),
        }
    }
    Ok(None)
}

pub fn send_test(api: &Api, user: u64) -> Result<(), Failure> {
    let draft = Draft::of("This is tau's test message. Once setup has finished, its questions come here.");
    api.call::<Message>("sendMessage", &draft.params(user as i64)).map(drop)
}

/// The text of config.toml with what setup decides. Comments and all other settings stay.
pub fn configure(text: &str, settings: &Telegram) -> Result<String, toml_edit::TomlError> {
    let mut document: DocumentMut = text.parse()?;
    let section = document.entry("telegram").or_insert_with(toml_edit::table);
    let users = Array::from_iter(settings.users.iter().map(|&user| user as i64));
    let values = [("enabled", Value::from(true)), ("bot_id", (settings.bot_id as i64).into()), ("users", users.into())];
    for (key, mut value) in values {
        if let Some(old) = section.get(key).and_then(Item::as_value) {
            *value.decor_mut() = old.decor().clone();
        }
        section[key] = Item::Value(value);
    }
    Ok(document.to_string())
}

#[cfg(test)]
mod tests {
    use tau_protocol::config::{Config, TomlFile};

    use super::*;

    #[test]
    fn each_way_to_write_the_section_keeps_its_other_settings_and_comments() {
        let wanted = Telegram { enabled: true, bot_id: 5, users: vec![7], questions: false, ..Telegram::default() };
        for text in [
            "[telegram]\nenabled = false # mine\nquestions = false\n[mouse]\n",
            "telegram.questions = false # mine\n[mouse]",
            "telegram = { questions = false, users = [1] } # mine",
        ] {
            let text = configure(text, &wanted).unwrap();
            assert!(text.contains("# mine"), "{text}");
            assert_eq!(TomlFile { path: "a".into(), text }.parse::<Config>().unwrap().telegram, wanted);
        }
    }
}
