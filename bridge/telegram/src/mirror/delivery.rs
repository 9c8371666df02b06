//! Sending and editing posts, as fast as Telegram allows.

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use serde_json::{Value, json};
use tau_protocol::methods::telegram::ChatDirection;
use tau_protocol::{ErrorCode, RpcError};

use super::Mirror;
use super::card::Card;
use super::post::{Post, Subject};
use crate::pace::{self, Pace};
use crate::update::Message;
use crate::{Failure, files, lock};

/// JSON-RPC's code for an error with none of its own.
const NOT_SENT: ErrorCode = ErrorCode::Other(-32000);

#[derive(Default)]
pub struct Delivery {
    pace: Pace,
    /// After a 429.
    barred_until: Option<Instant>,
    /// During an outage.
    retry_at: Option<Instant>,
    failures: u32,
    /// The chat and id of each message that shows buttons, as the file has them for the next run.
    with_buttons: Vec<(i64, i64)>,
    path: PathBuf,
}

impl Delivery {
    /// Also gives what the last run left behind.
    pub fn resume(bot_id: u64) -> (Self, Vec<Post>) {
        let path = files::own(&format!("{bot_id}.buttons.json"));
        let with_buttons: Vec<(i64, i64)> =
            serde_json::from_slice(&fs::read(&path).unwrap_or_default()).unwrap_or_default();
        let leftover = |&(chat, id): &(i64, i64)| Post { message_id: Some(id), ..Post::new(chat, Subject::Leftover) };
        let posts = with_buttons.iter().map(leftover).collect();
        (Self { with_buttons, path, ..Self::default() }, posts)
    }

    pub fn end_outage(&mut self) {
        (self.retry_at, self.failures) = (None, 0);
    }

    pub fn is_barred(&self) -> bool {
        self.barred_until.is_some_and(|until| until > Instant::now())
    }

    pub fn note(&mut self, failure: &Failure) {
        match failure {
            Failure::Wait(pause) => self.barred_until = Some(Instant::now() + *pause),
            Failure::Outage(_) => {
                self.failures += 1;
                self.retry_at = Some(Instant::now() + pace::backoff(self.failures));
            }
            _ => {}
        }
    }

    /// A letter is tried even during an outage, so that its caller hears the cause at once.
    fn ready_at(&self, post: &Post, now: Instant) -> Instant {
        let paced = self.pace.ready_at(post.chat).filter(|_| post.message_id.is_none());
        let retry = self.retry_at.filter(|_| !matches!(post.subject, Subject::Letter(_)));
        [paced, retry, self.barred_until].into_iter().flatten().fold(now, Instant::max)
    }

    fn record(&mut self, posts: &[Post]) {
        let with_buttons = Vec::from_iter(posts.iter().filter_map(|post| Some((post.chat, post.message_id?))));
        if with_buttons != self.with_buttons {
            let written = files::replace(&self.path, json!(with_buttons).to_string().as_bytes());
            written.unwrap_or_else(|error| eprintln!("cannot write {}: {error}", self.path.display()));
            self.with_buttons = with_buttons;
        }
    }
}

impl Mirror {
    /// Makes at most one call to Telegram, and says when to come back.
    pub(super) fn deliver_next(&mut self) -> Option<Instant> {
        let now = Instant::now();
        self.drop_needless(now);
        let due = self.posts.iter().enumerate().filter(|(_, post)| post.is_due);
        let next = due.map(|(index, post)| (self.delivery.ready_at(post, now), post.rank(), index)).min();
        let (ready_at, _, index) = next?;
        if ready_at == now {
            if !self.deliver(index) {
                self.posts.remove(index);
            }
            self.delivery.record(&self.posts);
        }
        Some(ready_at)
    }

    fn drop_needless(&mut self, now: Instant) {
        self.posts.retain(|post| match &post.subject {
            Subject::Question(_) => post.is_live() || post.message_id.is_some(),
            Subject::Letter(letter) => {
                let ready_at = self.delivery.ready_at(post, now);
                if ready_at > letter.deadline {
                    let why = match self.delivery.is_barred() {
                        true => Failure::Wait(ready_at - now).to_string(),
                        false => "too many messages wait for this chat".into(),
                    };
                    let _ = letter.receipt.send(Err(RpcError::limit(format!("not sent: {why}"))));
                }
                ready_at <= letter.deadline && !letter.is_withdrawn()
            }
            _ => true,
        });
    }

    /// Says whether the post is still needed.
    fn deliver(&mut self, index: usize) -> bool {
        let post = &mut self.posts[index];
        let (method, params) = request(post);
        let is_new = post.message_id.is_none();
        let failure = match self.api.call::<Message>(method, &params) {
            Ok(message) => {
                self.delivery.end_outage();
                self.bot.health.sent(post.chat);
                if is_new {
                    self.delivery.pace.count(post.chat, Instant::now());
                    post.message_id = Some(message.message_id);
                }
                if let Subject::Letter(letter) = &post.subject {
                    let _ = letter.receipt.send(Ok(lock(&self.bot.history).add(ChatDirection::Out, &message)));
                }
                post.is_due = false;
                return post.is_live();
            }
            Err(failure) => failure,
        };
        eprintln!("{method} to {}: {failure}", post.chat);
        self.delivery.note(&failure);
        let is_passing = matches!(failure, Failure::Wait(_) | Failure::Outage(_));
        if is_new && (!is_passing || self.delivery.failures > 1) {
            self.bot.health.not_sent(post.chat, &failure);
        }
        match (&post.subject, &failure) {
            (_, Failure::Wait(_)) => true,
            // A second try could double it.
            (Subject::Letter(letter), _) => {
                let verdict = if is_passing { "not known to be sent" } else { "not sent" };
                let _ = letter.receipt.send(Err(RpcError::new(NOT_SENT, format!("{verdict}: {failure}"))));
                false
            }
            _ if is_passing => true,
            // An edit is also refused when its first try, whose answer was lost, did happen.
            _ => {
                post.is_due = false;
                !is_new && post.is_live()
            }
        }
    }
}

fn request(post: &Post) -> (&'static str, Value) {
    if let Subject::Leftover = post.subject {
        return ("editMessageReplyMarkup", json!({"chat_id": post.chat, "message_id": post.message_id}));
    }
    let card = Card::of(post);
    let mut params = card.draft.params(post.chat);
    if let Some(keyboard) = card.keyboard(&post.secret) {
        params["reply_markup"] = keyboard;
    }
    let Some(id) = post.message_id else { return ("sendMessage", params) };
    params["message_id"] = id.into();
    ("editMessageText", params)
}
