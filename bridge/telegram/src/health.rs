//! How the bot is doing, for `telegram.status` and for the server's list of troubles.

use std::collections::BTreeMap;
use std::sync::Mutex;

use tau_protocol::methods::service::Report;
use tau_protocol::methods::telegram::{BotState, BotStatus};
use tau_service::Link;

use crate::{Failure, lock};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Urgency {
    /// One failure, as after a laptop's sleep, is not worth a message.
    #[default]
    Passing,
    Lasting,
    NeedsUser,
}

#[derive(Default)]
struct Condition {
    listening: BotStatus,
    urgency: Urgency,
    /// Why the last message to a chat was not sent.
    unsent: BTreeMap<i64, Failure>,
    reported: Option<String>,
}

impl Condition {
    fn sending_trouble(&self) -> Option<String> {
        self.unsent.first_key_value().map(|(chat, why)| format!("a message to {chat} was not sent: {why}"))
    }
}

pub struct Health {
    link: Link,
    condition: Mutex<Condition>,
}

impl Health {
    pub fn new(link: Link) -> Self {
        let listening = BotStatus { state: BotState::Starting, ..BotStatus::default() };
        Self { link, condition: Mutex::new(Condition { listening, ..Condition::default() }) }
    }

    pub fn status(&self) -> BotStatus {
        let condition = lock(&self.condition);
        let error = condition.listening.error.clone().or_else(|| condition.sending_trouble());
        BotStatus { error, ..condition.listening.clone() }
    }

    pub fn name_bot(&self, username: String) {
        lock(&self.condition).listening.bot_username = Some(username);
    }

    pub fn polling(&self) {
        self.change(|it| {
            (it.listening.state, it.listening.error, it.urgency) = (BotState::Polling, None, Urgency::Passing);
            it.unsent.retain(|_, why| !matches!(why, Failure::Outage(_)));
        });
    }

    pub fn fail(&self, state: BotState, why: String, urgency: Urgency) {
        self.change(|it| (it.listening.state, it.listening.error, it.urgency) = (state, Some(why), urgency));
    }

    pub fn sent(&self, chat: i64) {
        self.change(|it| drop(it.unsent.remove(&chat)));
    }

    pub fn not_sent(&self, chat: i64, why: &Failure) {
        self.change(|it| drop(it.unsent.insert(chat, why.clone())));
    }

    fn change(&self, change: impl FnOnce(&mut Condition)) {
        let mut it = lock(&self.condition);
        change(&mut it);
        let listening = it.listening.error.as_ref().filter(|_| it.urgency != Urgency::Passing);
        let trouble = listening.cloned().or_else(|| it.sending_trouble());
        if trouble != it.reported {
            it.reported.clone_from(&trouble);
            let _ = self.link.call(&Report { trouble, needs_user: it.urgency == Urgency::NeedsUser });
        }
    }
}
