//! Keeping Telegram's messages in step with the server: which posts there are, and when each ends.

mod card;
mod delivery;
mod hearing;
mod likeness;
mod post;

use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::Instant;

use tau_protocol::methods::agent::AgentState;
use tau_protocol::methods::notification::Notification;
use tau_protocol::methods::question::{AskPending, Question};
use tau_protocol::methods::{surface, workspace};
use tau_protocol::{Event, SurfaceId};

use crate::update::Update;
use crate::{Api, Bot};
use delivery::Delivery;
pub use post::{Letter, secret};
use post::{Notice, Post, Subject};

/// With more notifications than this waiting for a chat, the oldest are left out.
const MAX_UNSENT_NOTICES: usize = 20;
const GONE: &str = "✗ It no longer waits";

pub enum Input {
    Event(Box<Event>),
    /// The sender is dropped once they have been dealt with.
    Updates(Vec<Update>, Sender<()>),
    Letter(i64, Letter),
    /// This server is the one that hears the bot's buttons.
    Listening,
    /// Telegram answers, at the start or after an outage.
    Online,
}

pub struct Mirror {
    bot: Arc<Bot>,
    api: Api,
    /// Oldest first.
    posts: Vec<Post>,
    delivery: Delivery,
    is_listening: bool,
}

impl Mirror {
    pub fn new(bot: Arc<Bot>, api: Api) -> Self {
        let (delivery, posts) = Delivery::resume(bot.settings.bot_id);
        Self { bot, api, posts, delivery, is_listening: false }
    }

    /// All that has happened is taken in before each call to Telegram, so nothing is sent that has ended meanwhile.
    pub fn run(mut self, inputs: &Receiver<Input>) {
        loop {
            let input = match self.deliver_next() {
                Some(next) => inputs.recv_timeout(next.saturating_duration_since(Instant::now())).ok(),
                None => inputs.recv().ok(),
            };
            input.into_iter().chain(inputs.try_iter()).for_each(|input| self.take(input));
        }
    }

    fn take(&mut self, input: Input) {
        match input {
            Input::Event(event) => self.follow(*event),
            Input::Updates(updates, _done) => updates.into_iter().for_each(|update| self.hear(update)),
            Input::Letter(chat, letter) => self.posts.push(Post::new(chat, Subject::Letter(letter))),
            Input::Listening => {
                self.is_listening = true;
                self.catch_up();
            }
            Input::Online => self.delivery.end_outage(),
        }
    }

    fn follow(&mut self, event: Event) {
        match event {
            // An upgrade drops the server's own questions without an event, and the next server asks them again.
            Event::QuestionAsked { question } if question.asker == "tau" => self.catch_up(),
            Event::QuestionAsked { question } => self.ask(*question),
            Event::QuestionResolved { resolution, .. } => {
                let unexplained = |post: &&mut Post| post.ending.as_deref().is_none_or(|ending| ending == GONE);
                for post in self.posts.iter_mut().filter(|post| post.asks(resolution.request_id)).filter(unexplained) {
                    let ending = post.question().map(|question| card::resolved(&question.asked, &resolution));
                    post.end(&ending.unwrap_or_default());
                }
            }
            Event::NotificationCreated { notification } => self.notify(notification),
            Event::NotificationRead { id } | Event::NotificationRemoved { id } => {
                self.end_notices("", |notice| notice.notification.id == id);
            }
            Event::SurfaceClosed { surface_id, .. }
            | Event::AgentGone { surface_id }
            | Event::AgentState { surface_id, state: AgentState::Working, .. } => self.end_notices_of(surface_id, ""),
            Event::Dropped { .. } => {
                self.end_notices("", |_| true);
                self.catch_up();
            }
            _ => {}
        }
    }

    /// For the questions whose events were missed.
    fn catch_up(&mut self) {
        let Ok(pending) = self.bot.link.call(&AskPending::default()).map(|list| list.pending) else { return };
        for post in self.posts.iter_mut().filter(|post| post.is_live() && post.question().is_some()) {
            if !pending.iter().any(|question| post.asks(question.request_id)) {
                post.end(GONE);
            }
        }
        pending.into_iter().for_each(|question| self.ask(question));
    }

    fn ask(&mut self, question: Question) {
        let settings = &self.bot.settings;
        let is_wanted = if question.asked.is_approval() { settings.approvals } else { settings.questions };
        if is_wanted && self.is_listening && !self.posts.iter().any(|post| post.asks(question.request_id)) {
            let question = Rc::new(question);
            let post = |chat| Post::new(chat, Subject::Question(Rc::clone(&question)));
            self.posts.extend(settings.chats().into_iter().map(post));
        }
    }

    fn notify(&mut self, notification: Notification) {
        // The pane has moved on from whatever its earlier buttons were about.
        notification.surface_id.inspect(|&id| self.end_notices_of(id, ""));
        let (settings, title) = (&self.bot.settings, notification.headline().to_lowercase());
        if !settings.notifications.iter().any(|part| part == "*" || title.contains(&part.to_lowercase())) {
            return;
        }
        let place = notification.surface_id.and_then(|id| self.place_of(id));
        let has_buttons = settings.notification_buttons && self.is_listening && place.is_some();
        let target = notification.surface_id.filter(|_| has_buttons);
        let notice = Rc::new(Notice { notification, place: place.unwrap_or_default(), target });
        for chat in settings.chats() {
            let is_unsent = |post: &Post| post.chat == chat && post.notice().is_some() && post.message_id.is_none();
            let unsent = Vec::from_iter((0..self.posts.len()).filter(|&index| is_unsent(&self.posts[index])));
            if unsent.len() >= MAX_UNSENT_NOTICES {
                self.posts.remove(unsent[0]);
                eprintln!("left out a notification for {chat}, since {MAX_UNSENT_NOTICES} newer ones wait");
            }
            self.posts.push(Post::new(chat, Subject::Notice(Rc::clone(&notice))));
        }
    }

    fn place_of(&self, id: SurfaceId) -> Option<String> {
        let surface = self.bot.link.call(&surface::List {}).ok()?.into_iter().find(|surface| surface.id == id)?;
        let workspaces = self.bot.link.call(&workspace::List {}).ok()?;
        let workspace = workspaces.into_iter().find(|workspace| workspace.id == surface.workspace_id)?;
        Some(format!("({} / {})", workspace.name, surface.title))
    }

    fn end_notices_of(&mut self, surface: SurfaceId, ending: &str) {
        self.end_notices(ending, |notice| notice.target == Some(surface));
    }

    fn end_notices(&mut self, ending: &str, is_over: impl Fn(&Notice) -> bool) {
        let over = self.posts.iter_mut().filter(|post| post.is_live() && post.notice().is_some_and(|it| is_over(it)));
        over.for_each(|post| post.end(ending));
    }
}
