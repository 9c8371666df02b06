//! What people press and write, and who is heard.

use std::rc::Rc;
use std::thread;
use std::time::Duration;

use serde_json::json;
use tau_protocol::methods::question::{AskAnswer, AskCancel, Question};
use tau_protocol::methods::surface::{SendKey, SendText};
use tau_protocol::methods::telegram::ChatDirection;
use tau_protocol::{RpcError, SurfaceId, now_ms};

use super::card::{self, Action, Button, Card};
use super::post::{Notice, Post, Subject};
use super::{GONE, Mirror, likeness};
use crate::update::{Message, Press, Update, User};
use crate::{draft, lock};

/// Telegram's limit for the answer to a press.
const TOAST_UNITS: usize = 200;
/// After this long, nobody knows what the pane would make of a key.
const NOTICE_LIFETIME_MS: u64 = 3_600_000;
/// Programs take keys that come together for a paste.
const KEY_GAP: Duration = Duration::from_millis(200);
const OUT_OF_DATE: &str = "This button is out of date.";
const ALTERED: &str = "This message is not as tau wrote it. Answer in tau.";

/// What to tell the person, if something went wrong.
type Heard = Result<(), String>;

impl Mirror {
    pub(super) fn hear(&mut self, update: Update) {
        if let Some(press) = update.callback_query.filter(|press| self.admits(&press.from, &press.message)) {
            let toast = self.press(&press).err().unwrap_or_default();
            self.acknowledge(&press, &toast);
        }
        let Some(message) = update.message else { return };
        let Some(from) = &message.from else { return };
        let chat = message.chat.id;
        if self.admits(from, &message) {
            let remark = self.read(&message, from).err();
            self.posts.extend(remark.map(|remark| Post::new(chat, Subject::Remark(remark))));
        } else if self.is_listed(from) && message.text.as_ref().is_some_and(|text| text.starts_with("/start")) {
            // Telegram's apps do not show a group's id.
            let remark = format!("For tau to use that group, put group = {chat} under [telegram] in config.toml.");
            self.posts.push(Post::new(from.id as i64, Subject::Remark(remark)));
        }
    }

    fn is_listed(&self, user: &User) -> bool {
        !user.is_bot && self.bot.settings.users.contains(&user.id)
    }

    /// By the sender, since anyone in a group can press its buttons.
    fn admits(&self, from: &User, message: &Message) -> bool {
        self.is_listed(from) && [from.id as i64, self.bot.settings.group].contains(&message.chat.id)
    }

    /// Stops the button's spinner. Late, that is of no use, so it is tried once at most.
    fn acknowledge(&mut self, press: &Press, toast: &str) {
        let params = json!({"callback_query_id": press.id, "text": draft::cut(toast, TOAST_UNITS)});
        if !self.delivery.is_barred()
            && let Err(failure) = self.api.call::<bool>("answerCallbackQuery", &params)
        {
            self.delivery.note(&failure);
        }
    }

    /// For an approval. A reply involves no button, so only a press needs the keyboard to be tau's.
    fn check_unaltered(&self, post: &Post, message: &Message, is_press: bool) -> Heard {
        let card = Card::of(post);
        let keyboard = self.api.as_sent(&json!(card.keyboard(&post.secret)).to_string());
        let is_same = likeness::has_text(message, &self.api.as_sent(&card.draft.text))
            && (!is_press || keyboard.parse().is_ok_and(|keyboard| likeness::has_keyboard(message, &keyboard)));
        let is_approval = post.question().is_some_and(|question| question.asked.is_approval());
        if is_same || !is_approval { Ok(()) } else { Err(ALTERED.into()) }
    }

    fn press(&mut self, press: &Press) -> Heard {
        let (secret, number) = press.data.split_once('.').ok_or(OUT_OF_DATE)?;
        let is_pressed = |post: &Post| post.is_live() && post.secret == secret && post.chat == press.message.chat.id;
        let index = self.posts.iter().position(is_pressed).ok_or(OUT_OF_DATE)?;
        let post = &self.posts[index];
        let button = number.parse().ok().and_then(|number| Card::of(post).into_button(number));
        let Button { label, action } = button.ok_or(OUT_OF_DATE)?;
        if action != Action::Refuse {
            self.check_unaltered(post, &press.message, true)?;
        }
        match (action, post.question().cloned(), post.notice().cloned()) {
            (Action::Step(is_confirming), ..) => {
                self.posts[index].go_to_step(is_confirming);
                Ok(())
            }
            (Action::Answer(value), Some(question), _) => self.answer(&question, Some(value), &press.from),
            (Action::Refuse, Some(question), _) => self.answer(&question, None, &press.from),
            (Action::Type(text, keys), _, Some(notice)) => {
                self.type_for(&notice, text, keys, &format!("✓ {label}, by {}", press.from.name()))
            }
            _ => Err(OUT_OF_DATE.into()),
        }
    }

    fn read(&mut self, message: &Message, from: &User) -> Heard {
        let chat = message.chat.id;
        if message.text.is_some() {
            let mut history = lock(&self.bot.history);
            if history.has(message) {
                return Ok(());
            }
            history.add(ChatDirection::In, message);
        }
        let mut asking = self.posts.iter().filter(|post| post.chat == chat && post.is_live());
        let is_ours = |it: &&Message| it.from.as_ref().is_some_and(|from| from.id == self.bot.settings.bot_id);
        let Some(original) = message.reply_to_message.as_deref().filter(is_ours) else {
            let waits = chat > 0 && asking.any(|post| post.question().is_some_and(|it| card::takes_reply(it)));
            return if waits { Err("To answer a question, reply to its message.".into()) } else { Ok(()) };
        };
        let post = asking.find(|post| post.message_id == Some(original.message_id));
        let Some((post, question)) = post.and_then(|post| Some((post, Rc::clone(post.question()?)))) else {
            // A script may be waiting to read a reply to its own message.
            let is_to_letter = lock(&self.bot.history).has(original);
            return if is_to_letter { Ok(()) } else { Err("No question waits for that reply.".into()) };
        };
        if !card::takes_reply(&question) {
            return Err("A reply does not answer that question.".into());
        }
        self.check_unaltered(post, original, false)?;
        self.answer(&question, Some(message.text.clone().ok_or("The answer has to be text.")?), from)
    }

    /// `None` refuses. The server decides who was first.
    fn answer(&mut self, question: &Question, value: Option<String>, from: &User) -> Heard {
        let (link, request_id, by) = (&self.bot.link, question.request_id, format!("by {}", from.name()));
        let (ending, result) = match value {
            Some(value) => (card::answered(&question.asked, &value, &by), link.call(&AskAnswer { request_id, value })),
            None => {
                let reason = Some(format!("refused on Telegram {by}"));
                (format!("✗ Refused {by}"), link.call(&AskCancel { request_id, reason }))
            }
        };
        let was_first = result.map_err(|error| error.message)?.resolved;
        let posts = self.posts.iter_mut().filter(|post| post.asks(request_id));
        posts.for_each(|post| post.end(if was_first { &ending } else { GONE }));
        if was_first { Ok(()) } else { Err("Too late: it no longer waits.".into()) }
    }

    fn type_for(&mut self, notice: &Notice, text: &str, keys: &[&str], ending: &str) -> Heard {
        let surface = notice.target.ok_or(OUT_OF_DATE)?;
        let typed = match now_ms().saturating_sub(notice.notification.time) < NOTICE_LIFETIME_MS {
            true => self.type_into(surface, text, keys).map_err(|error| format!("Not typed: {error}")),
            false => Err(OUT_OF_DATE.into()),
        };
        self.end_notices_of(surface, typed.as_ref().map_or_else(|why| why.as_str(), |()| ending));
        typed
    }

    /// The server refuses while the pane shows a permission prompt, which the phone has not seen.
    fn type_into(&self, surface: SurfaceId, text: &str, keys: &[&str]) -> Result<(), RpcError> {
        let (link, surface_id) = (&self.bot.link, Some(surface));
        if !text.is_empty() {
            link.call(&SendText { surface_id, text: Some(text.into()), ..SendText::default() })?;
        }
        for (index, &key) in keys.iter().enumerate() {
            if index > 0 || !text.is_empty() {
                thread::sleep(KEY_GAP);
            }
            link.call(&SendKey { surface_id, key: Some(key.into()), keys: Vec::new() })?;
        }
        Ok(())
    }
}
