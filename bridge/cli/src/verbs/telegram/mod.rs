//! `ht telegram`

mod prompt;
mod setup;

use std::io::{self, IsTerminal, Read};

use clap::{Args, Subcommand};
use tau_protocol::methods::telegram::{self, BotStatus, ChatDirection};
use tau_protocol::text::visible;
use tau_protocol::{now_ms, utc_offset};

use crate::failure::{Failure, Outcome};
use crate::output::{default_format, rows};
use crate::session::Session;
use crate::verb::{Group, verb};

pub const GROUP: Group = Group {
    title: "Telegram",
    verbs: &[verb!("telegram", run, "Questions, approvals and messages on your phone").examples(&[
        "ht telegram setup",
        "ht telegram send 'The build is done'",
        "ht telegram read --limit 5",
    ])],
};

const CHAT_VARIABLE: &str = "HT_TELEGRAM_CHAT";
/// Far more than a message holds, and little enough to refuse an endless pipe at once.
const MAX_INPUT_BYTES: u64 = 64 << 10;

#[derive(Args)]
struct Telegram {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Connect a bot and your account, step by step
    Setup,
    /// Say whether the bot is listening; the default
    Status,
    /// Start the service afresh, which reads the token again
    Restart,
    /// List the chats that tau may write to
    #[command(visible_alias = "list")]
    Chats,
    /// Print a chat's latest messages
    #[command(visible_alias = "history")]
    Read {
        #[command(flatten)]
        chat: ChatOption,
        /// At most 200
        #[arg(long, value_name = "N", default_value_t = 20)]
        limit: usize,
    },
    /// Send a message, and fail unless Telegram took it
    Send {
        #[command(flatten)]
        chat: ChatOption,
        /// By default standard input
        text: Vec<String>,
    },
}

#[derive(Args)]
struct ChatOption {
    /// By default $HT_TELEGRAM_CHAT, else the most recent chat
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    chat: Option<String>,
}

impl ChatOption {
    fn id(self, session: &mut Session) -> Result<String, Failure> {
        if let Some(id) = self.chat.or_else(|| std::env::var(CHAT_VARIABLE).ok().filter(|id| !id.is_empty())) {
            return Ok(id);
        }
        let latest = session.call(&telegram::Chats {})?.chats.into_iter().next();
        latest.map(|chat| chat.id).ok_or_else(|| Failure::error("there is no chat yet; run `ht telegram setup`"))
    }
}

fn run(session: &mut Session, Telegram { command }: Telegram) -> Outcome {
    match command.unwrap_or(Command::Status) {
        Command::Setup => setup::run(session),
        Command::Status => session.show_as(&telegram::Status {}, |report| describe(&report.status)),
        Command::Restart => session.show(&telegram::Restart {}),
        Command::Chats => session.show_as(&telegram::Chats {}, |list| {
            rows(
                list.chats
                    .iter()
                    .map(|chat| format!("{}\t{}\t({})", chat.id, visible(&chat.name), seen(chat.last_seen))),
            )
        }),
        Command::Read { chat, limit } => {
            let page = telegram::History { chat_id: chat.id(session)?, limit: Some(limit), before: None };
            session.show_as(&page, |history| {
                rows(history.messages.iter().map(|message| {
                    let who = match message.direction {
                        ChatDirection::In => message.from_name.as_deref().unwrap_or("them"),
                        ChatDirection::Out => "you",
                    };
                    format!("[{}] {}: {}", clock(message.ts), visible(who), indented(&message.text))
                }))
            })
        }
        Command::Send { chat, text } => {
            let chat_id = chat.id(session)?;
            let text = if text.is_empty() || text == ["-"] { standard_input()? } else { text.join(" ") };
            let send = telegram::Send { chat_id, text };
            session.show_as(&send, |sent| format!("sent [{}]  {}", clock(sent.ts), indented(&sent.text)))
        }
    }
}

fn standard_input() -> Result<String, Failure> {
    if io::stdin().is_terminal() {
        eprintln!("Type the message, then Ctrl+D.");
    }
    let mut bytes = Vec::new();
    if io::stdin().take(MAX_INPUT_BYTES).read_to_end(&mut bytes).map_err(Failure::error)? as u64 == MAX_INPUT_BYTES {
        return Err(Failure::error("not sent: Telegram takes 4096 characters, and this has far more"));
    }
    String::from_utf8(bytes).map_err(|_| Failure::error("not sent: the input is not UTF-8 text"))
}

fn describe(status: &BotStatus) -> String {
    let bot = status.bot_username.as_ref().map(|name| format!(" (@{name})")).unwrap_or_default();
    let error = status.error.as_ref().map(|error| format!(": {error}")).unwrap_or_default();
    visible(&format!("{}{bot}{error}", default_format(&status.state))).into_owned()
}

/// So that a later line cannot pass for another message.
fn indented(text: &str) -> String {
    Vec::from_iter(text.split('\n').map(visible)).join("\n  ")
}

fn clock(ms: u64) -> String {
    let seconds = (ms / 1000) as i64;
    let minutes = (seconds + utc_offset(seconds)).rem_euclid(86_400) / 60;
    format!("{:02}:{:02}", minutes / 60, minutes % 60)
}

fn seen(ms: u64) -> String {
    match now_ms().saturating_sub(ms) / 1000 {
        _ if ms == 0 => "no messages yet".into(),
        seconds @ 0..60 => format!("last seen {seconds}s ago"),
        seconds @ 60..3600 => format!("last seen {}m ago", seconds / 60),
        seconds @ 3600..86_400 => format!("last seen {}h ago", seconds / 3600),
        seconds => format!("last seen {}d ago", seconds / 86_400),
    }
}
