//! Telegram on loopback, written from the Bot API's documentation. The test plays the people in its chats.

mod methods;

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Instant, UNIX_EPOCH};

use super::model::read_request;
use super::{Sandbox, Value, json, text, until};

pub const BOT: i64 = 4242;
pub const SECRET: &str = "made-up-for-tests_0123456789abcdefg";
/// Two people who have started the bot, and a group that has it.
pub const ANN: i64 = 5_000_000_001;
pub const EVE: i64 = 666;
pub const GROUP: i64 = -1_000_000_000_077;

pub fn token() -> String {
    format!("{BOT}:{SECRET}")
}

/// What happens to a call in place of its answer.
#[derive(Clone, Copy)]
pub enum Fault {
    /// A gateway's error page, which quotes the URL.
    Gateway,
    /// An error of the API, which quotes the URL.
    Status(u16),
    RetryAfter(u64),
    /// No answer until the fault is lifted.
    Hang,
}

#[derive(Default)]
pub struct State {
    /// Every message, as it is now. Its id is its place, from 1.
    messages: Vec<Value>,
    /// Those not confirmed yet.
    pub updates: VecDeque<Value>,
    pub last_update: i64,
    /// The answer to each press, by its id.
    toasts: BTreeMap<String, Option<String>>,
    /// The method of every call so far.
    pub calls: Vec<String>,
    /// By method, or `*`.
    faults: BTreeMap<&'static str, Fault>,
    /// The calls that broke a documented rule, other than the rate.
    breaches: Vec<String>,
    /// How many calls were over the rate, or came before `retry_after` had passed.
    pub throttled: usize,
    barred_until: Option<Instant>,
    sent_at: BTreeMap<i64, Vec<Instant>>,
    latest_poll: usize,
    is_stopped: bool,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

pub struct BotApi {
    address: SocketAddr,
    shared: Arc<Shared>,
}

fn user(id: i64) -> Value {
    match id {
        BOT => json!({"id": id, "is_bot": true, "first_name": "Tau", "username": "tau_test_bot"}),
        _ => json!({"id": id, "is_bot": false, "first_name": if id == ANN { "Ann" } else { "Eve" }}),
    }
}

impl State {
    fn add_message(&mut self, chat: i64, from: i64, mut message: Value) -> Value {
        message["message_id"] = json!(self.messages.len() + 1);
        message["date"] = json!(UNIX_EPOCH.elapsed().unwrap().as_secs());
        message["from"] = user(from);
        message["chat"] = match chat {
            GROUP => json!({"id": chat, "type": "supergroup", "title": "Team"}),
            _ => json!({"id": chat, "type": "private", "first_name": user(chat)["first_name"]}),
        };
        self.messages.push(message.clone());
        message
    }
}

impl BotApi {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let api = Self { address: listener.local_addr().unwrap(), shared: Arc::default() };
        let shared = Arc::clone(&api.shared);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !shared.state.lock().unwrap().is_stopped) {
                let shared = Arc::clone(&shared);
                std::thread::spawn(move || serve(&stream, &shared));
            }
        });
        api
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Gives the sandbox the token, and a config.toml that names this server and has these further settings.
    pub fn configure(&self, tau: &Sandbox, settings: &str) {
        let file = format!("state/tau/.telegram/{BOT}.token");
        if tau.read(&file).is_empty() {
            tau.run(&format!("chmod 600 {}", tau.write(&file, token()))).ok();
        }
        let config = format!("[telegram]\napi_url = '{}'\nenabled = true\nbot_id = {BOT}\n{settings}\n", self.url());
        std::fs::rename(tau.write(".config/tau/draft", config), tau.path(".config/tau/config.toml")).unwrap();
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.shared.state.lock().unwrap()
    }

    pub fn count(&self, method: &str) -> usize {
        self.state().calls.iter().filter(|called| *called == method).count()
    }

    /// Until [`Self::mend`], except that a 429 happens once.
    pub fn fail(&self, method: &'static str, fault: Fault) {
        self.state().faults.insert(method, fault);
        self.shared.changed.notify_all();
    }

    pub fn mend(&self) {
        self.state().faults.clear();
        self.shared.changed.notify_all();
    }

    pub fn push(&self, kind: &str, content: Value) {
        let mut state = self.state();
        state.last_update += 1;
        let update = json!({"update_id": state.last_update, kind: content});
        state.updates.push_back(update);
        self.shared.changed.notify_all();
    }

    /// Waits until the bot has dealt with all that people did.
    #[track_caller]
    pub fn settle(&self) {
        until(|| self.state().updates.clone(), VecDeque::is_empty);
    }

    pub fn say(&self, from: i64, chat: i64, words: &str) -> Value {
        let message = self.state().add_message(chat, from, json!({"text": words}));
        self.push("message", message.clone());
        message
    }

    pub fn reply(&self, from: i64, to: &Value, words: &str) {
        let content = json!({"text": words, "reply_to_message": to});
        let message = self.state().add_message(to["chat"]["id"].as_i64().unwrap(), from, content);
        self.push("message", message);
    }

    /// Presses a button of the message as it is given, which may be an old picture of it. Gives the press's id.
    #[track_caller]
    pub fn tap(&self, from: i64, message: &Value, label: &str) -> String {
        let button = keys(message).find(|key| key["text"] == label).unwrap_or_else(|| panic!("{label}: {message:#}"));
        let id = format!("press{}", self.state().toasts.len());
        self.state().toasts.insert(id.clone(), None);
        let press = json!({"id": id, "from": user(from), "message": message, "data": button["callback_data"]});
        self.push("callback_query", press);
        id
    }

    /// Ann presses a button. Gives what the bot tells her.
    #[track_caller]
    pub fn press(&self, message: &Value, label: &str) -> String {
        let id = self.tap(ANN, message, label);
        until(|| self.state().toasts[&id].clone(), Option::is_some).unwrap()
    }

    /// The bot's messages as they are now.
    pub fn sent(&self) -> Vec<Value> {
        self.state().messages.iter().filter(|message| message["from"]["id"] == BOT).cloned().collect()
    }

    /// The bot's latest message with this text, once there is one.
    #[track_caller]
    pub fn wait_for(&self, part: &str) -> Value {
        let has = |message: &Value| text(&message["text"]).contains(part);
        until(|| self.sent(), |sent| sent.iter().any(has)).into_iter().rfind(has).unwrap()
    }
}

fn keys(message: &Value) -> impl Iterator<Item = &Value> {
    let rows = message["reply_markup"]["inline_keyboard"].as_array().into_iter().flatten();
    rows.flat_map(|row| row.as_array().unwrap())
}

pub fn buttons(message: &Value) -> Vec<String> {
    keys(message).map(|key| text(&key["text"])).collect()
}

impl Drop for BotApi {
    fn drop(&mut self) {
        self.state().is_stopped = true;
        self.mend();
        let _ = TcpStream::connect(self.address);
        let breaches = self.state().breaches.clone();
        assert!(std::thread::panicking() || breaches.is_empty(), "the Bot API's rules were broken: {breaches:#?}");
    }
}

fn serve(mut stream: &TcpStream, shared: &Shared) -> io::Result<()> {
    let (path, body) = read_request(stream)?;
    let (status, answer) = methods::answer(shared, &path, &serde_json::from_slice(&body)?);
    write!(stream, "HTTP/1.1 {status} Status\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{answer}", answer.len())
}
