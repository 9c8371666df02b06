//! The Telegram service: questions, approvals and notifications on the user's phone.
//!
//! `poll` listens to Telegram on one thread. `mirror` owns every message on another, and is the only one that sends, so
//! it knows a message's id before it hears an answer to it. The server never waits for either.

mod api;
mod draft;
mod files;
mod health;
mod history;
mod mirror;
mod pace;
mod poll;
pub mod setup;
mod token;
mod update;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, OnceLock};
use std::{io, panic, process, thread};

use tau_protocol::config::Telegram;
use tau_protocol::methods::telegram::{self, BotState, ChatHistory, ChatList, ChatMessage, StatusReport};
use tau_protocol::methods::{config, events};
use tau_protocol::{EventKind, RpcError};
use tau_service::lock;
use tau_service::{Call, Link, Result, Service};

pub use api::{Api, Failure};
use health::Health;
use history::History;
use mirror::{Input, Letter, Mirror};
pub use token::Token;

const DEFAULT_PAGE: usize = 50;
const MAX_PAGE: usize = 200;

/// What the threads share.
struct Bot {
    link: Link,
    /// Those in force in the server, never the file's: anyone can write that.
    settings: Telegram,
    /// The error says why there is no token.
    api: std::result::Result<Api, String>,
    health: Health,
    history: Mutex<History>,
    mirror: Sender<Input>,
}

pub fn serve(service: Service) -> io::Result<()> {
    let (mirror, inputs) = mpsc::channel();
    let bot = Arc::new(OnceLock::<Arc<Bot>>::new());
    let [for_status, for_chats, for_history, for_send] = [(); 4].map(|()| Arc::clone(&bot));
    let events = mirror.clone();
    service
        .method(move |_: telegram::Status, _| Ok(StatusReport { status: for_status.wait().health.status() }))
        .method(move |_: telegram::Chats, _| Ok(for_chats.wait().chats()))
        .method(move |page: telegram::History, _| for_history.wait().page(page))
        .method(move |send: telegram::Send, call| for_send.wait().send(send, call))
        .on_event(move |event| drop(events.send(Input::Event(Box::new(event)))))
        .on_start(move |link| match Bot::start(link, mirror, inputs) {
            Ok(started) => drop(bot.set(started)),
            Err(error) => {
                eprintln!("cannot start: {error}");
                process::exit(1);
            }
        })
        .run()
}

/// A service that has lost a thread would look well and do nothing.
fn spawn_vital(work: impl FnOnce() + Send + 'static) {
    thread::spawn(|| panic::catch_unwind(panic::AssertUnwindSafe(work)).unwrap_or_else(|_| process::exit(101)));
}

impl Bot {
    fn start(link: Link, mirror: Sender<Input>, inputs: Receiver<Input>) -> Result<Arc<Self>> {
        let settings: Telegram = serde_json::from_value(link.call(&config::Get {})?["telegram"].take())
            .map_err(|error| RpcError::internal(format!("cannot read [telegram]: {error}")))?;
        let api = match settings.enabled {
            true => Token::read(settings.bot_id).map(|token| Api::new(&settings, token)),
            false => Err("it is turned off".into()),
        };
        let (health, history) = (Health::new(link.clone()), Mutex::new(History::open(settings.bot_id)));
        let bot = Arc::new(Self { link, settings, api, health, history, mirror });
        match bot.api.clone() {
            Ok(api) => {
                use EventKind::*;
                let kinds = vec![
                    QuestionAsked,
                    QuestionResolved,
                    NotificationCreated,
                    NotificationRead,
                    NotificationRemoved,
                    SurfaceClosed,
                    AgentState,
                    AgentGone,
                ];
                bot.link.call(&events::Subscribe { kinds, surface_id: None })?;
                let (for_mirror, for_poll, mirror_api) = (Arc::clone(&bot), Arc::clone(&bot), api.clone());
                spawn_vital(move || Mirror::new(for_mirror, mirror_api).run(&inputs));
                spawn_vital(move || poll::run(&for_poll, &api));
            }
            Err(why) => bot.health.fail(BotState::Error, why, health::Urgency::NeedsUser),
        }
        Ok(bot)
    }

    fn chats(&self) -> ChatList {
        let history = lock(&self.history);
        let mut chats = Vec::from_iter(self.settings.chats().into_iter().map(|chat| history.describe(chat)));
        chats.sort_by_key(|chat| std::cmp::Reverse(chat.last_seen));
        ChatList { chats }
    }

    fn page(&self, telegram::History { chat_id, limit, before }: telegram::History) -> Result<ChatHistory> {
        let limit = limit.unwrap_or(DEFAULT_PAGE).min(MAX_PAGE);
        Ok(ChatHistory { messages: lock(&self.history).page(self.listed_chat(&chat_id)?, limit, before) })
    }

    /// Or any pane could write to a stranger in the user's bot's name.
    fn listed_chat(&self, id: &str) -> Result<i64> {
        let mut chats = self.settings.chats().into_iter().chain(self.settings.users.iter().map(|&user| user as i64));
        let unlisted = || RpcError::not_found(format!("the chat {id:?} is not in `users` or `group` of [telegram]"));
        chats.find(|chat| chat.to_string() == id.trim()).ok_or_else(unlisted)
    }

    fn send(&self, telegram::Send { chat_id, text }: telegram::Send, call: &Call) -> Result<ChatMessage> {
        let api = self.api.as_ref().map_err(|why| RpcError::not_found(format!("not sent: {why}")))?;
        let chat = self.listed_chat(&chat_id)?;
        let text = draft::lines(&api.redact(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").trim_end()));
        let length = draft::units(&text);
        if length == 0 {
            return Err(RpcError::invalid_params("text: there is nothing to send"));
        } else if length > draft::MAX_UNITS {
            let limit = draft::MAX_UNITS;
            return Err(RpcError::limit(format!("not sent: Telegram takes {limit} characters, and this has {length}")));
        }
        let (receipt, outcome) = mpsc::channel();
        let is_withdrawn = Arc::new(AtomicBool::new(false));
        let withdraw = Arc::clone(&is_withdrawn);
        call.on_cancel(move || withdraw.store(true, Ordering::Relaxed));
        let _ = self.mirror.send(Input::Letter(chat, Letter::new(text, receipt, is_withdrawn)));
        outcome.recv().map_err(|_| RpcError::cancelled("not sent"))?
    }
}
