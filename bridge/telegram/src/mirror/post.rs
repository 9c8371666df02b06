//! A message of ours, from when it is wanted until nothing more can happen to it.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use tau_protocol::methods::notification::Notification;
use tau_protocol::methods::question::Question;
use tau_protocol::methods::telegram::ChatMessage;
use tau_protocol::{QuestionId, SurfaceId};
use tau_service::Result;

/// How long `telegram.send` waits for its turn.
const LETTER_PATIENCE: Duration = Duration::from_secs(30);

/// The text of a `telegram.send`, whose caller waits.
pub struct Letter {
    pub text: String,
    pub receipt: Sender<Result<ChatMessage>>,
    pub deadline: Instant,
    is_withdrawn: Arc<AtomicBool>,
}

impl Letter {
    pub fn new(text: String, receipt: Sender<Result<ChatMessage>>, is_withdrawn: Arc<AtomicBool>) -> Self {
        Self { text, receipt, deadline: Instant::now() + LETTER_PATIENCE, is_withdrawn }
    }

    pub fn is_withdrawn(&self) -> bool {
        self.is_withdrawn.load(Ordering::Relaxed)
    }
}

pub struct Notice {
    pub notification: Notification,
    /// Its workspace and pane, in words.
    pub place: String,
    /// The pane that its buttons type into.
    pub target: Option<SurfaceId>,
}

pub enum Subject {
    Question(Rc<Question>),
    Notice(Rc<Notice>),
    Letter(Letter),
    /// What the bot says to a message that it cannot use.
    Remark(String),
    /// A message of an earlier run, whose buttons are still to be removed.
    Leftover,
}

pub struct Post {
    pub chat: i64,
    pub subject: Subject,
    pub message_id: Option<i64>,
    /// Starts the data of its buttons. It changes with them, and is never stored.
    pub secret: String,
    /// A command's second step shows.
    pub is_confirming: bool,
    /// The line that says how it ended, which may be empty.
    pub ending: Option<String>,
    /// Telegram does not show it as it is now.
    pub is_due: bool,
}

/// 128 random bits.
pub fn secret() -> String {
    let half = || getrandom::u64().expect("the system gives random numbers");
    format!("{:016x}{:016x}", half(), half())
}

impl Post {
    pub fn new(chat: i64, subject: Subject) -> Self {
        Self { chat, subject, message_id: None, secret: secret(), is_confirming: false, ending: None, is_due: true }
    }

    pub fn question(&self) -> Option<&Rc<Question>> {
        if let Subject::Question(question) = &self.subject { Some(question) } else { None }
    }

    pub fn notice(&self) -> Option<&Rc<Notice>> {
        if let Subject::Notice(notice) = &self.subject { Some(notice) } else { None }
    }

    pub fn asks(&self, id: QuestionId) -> bool {
        self.question().is_some_and(|question| question.request_id == id)
    }

    /// Whether it can be answered.
    pub fn is_live(&self) -> bool {
        self.ending.is_none() && (self.question().is_some() || self.notice().is_some_and(|it| it.target.is_some()))
    }

    pub fn go_to_step(&mut self, is_confirming: bool) {
        (self.is_confirming, self.secret, self.is_due) = (is_confirming, secret(), true);
    }

    pub fn end(&mut self, ending: &str) {
        (self.ending, self.is_due) = (Some(ending.to_owned()), true);
    }

    /// Lower goes first: somebody is waiting for a question, and nobody for a notification.
    pub fn rank(&self) -> u8 {
        match self.subject {
            Subject::Question(_) => u8::from(self.message_id.is_none()),
            Subject::Letter(_) | Subject::Remark(_) => 2,
            Subject::Notice(_) | Subject::Leftover => 3,
        }
    }
}
