//! Questions on screen. A new one shows as a banner that takes no keys; only the user's own key or click opens it.

use std::time::Duration;

use tau_panes::Size;
use tau_panes::input::{Key, KeyCode, MouseEvent};
use tau_protocol::methods::question::{Ending, Question, Resolution};
use tau_protocol::{QuestionId, RpcError};
use tau_themes::Theme;

use super::Asker;
use crate::chrome::dialog::{Banner, Dialog, Drawn, Pager, QuestionDialog, Reply};
use crate::chrome::{Badge, Tone};
use crate::server::Server;
use crate::server::actions::{Group, Target, action};
use crate::server::client::{Outcome, Overlay};
use crate::server::connection::ConnectionId;
use crate::server::dispatch::Result;

/// When a question goes while its dialog is open, keys that were meant for it are dropped until this long a pause.
const SETTLING: Duration = Duration::from_millis(700);
/// How long a dialog stays open for a question that was said to follow.
const NEXT_QUESTION: Duration = Duration::from_secs(5);

pub const GROUP: Group =
    Group { title: "Questions", actions: &[action("inbox", "a", "Answer a question", open_by_key)] };

fn open_by_key(server: &mut Server, at: Target) -> Result<()> {
    if !at.by_user {
        return Err(RpcError::refused(
            "only a key or a click opens the inbox, or it would catch keys meant for a pane",
        ));
    }
    let client = at.client()?;
    // After an upgrade the keys typed so far are replayed, and they must reach the same question or none.
    let Some(id) = server.questions.shown.remove(&client) else { return server.open_inbox(client) };
    let position = server.questions.open.keys().position(|&open| open == id);
    server.show_question(client, position.ok_or_else(|| RpcError::not_found("that question has gone"))?);
    Ok(())
}

struct Inbox {
    client: ConnectionId,
    id: QuestionId,
    dialog: QuestionDialog,
}

impl Inbox {
    fn follow(&self, server: &mut Server, outcome: Outcome<Reply>) -> Outcome<Result<()>> {
        if outcome != Outcome::Open {
            server.questions.shown.remove(&self.client);
        }
        match outcome {
            Outcome::Open => return Outcome::Open,
            Outcome::Done(Reply::Answer(value)) => {
                return Outcome::Done(server.answer_in_dialog(self.client, self.id, value));
            }
            Outcome::Cancelled => server.cancel_question(self.id, "refused by the user"),
            Outcome::Done(Reply::Skip(steps)) => {
                let position = server.questions.open.range(..self.id).count() as isize + steps;
                server.show_question(
                    self.client,
                    position.rem_euclid(server.questions.open.len().max(1) as isize) as usize,
                );
            }
        }
        Outcome::Done(Ok(()))
    }
}

impl Overlay for Inbox {
    fn on_key(&mut self, server: &mut Server, key: &Key) -> Outcome<Result<()>> {
        if *key != server.settings.keymap.prefix {
            let outcome = self.dialog.on_key(key);
            return self.follow(server, outcome);
        }
        server.questions.shown.remove(&self.client);
        server.questions.open.values_mut().for_each(|open| open.is_postponed = true);
        server.press_prefix(self.client);
        Outcome::Cancelled
    }

    fn on_paste(&mut self, _: &mut Server, text: &str) {
        self.dialog.on_paste(text);
    }

    fn on_mouse(&mut self, server: &mut Server, event: &MouseEvent, screen: Size) -> Outcome<Result<()>> {
        let outcome = self.dialog.on_mouse(event, screen);
        self.follow(server, outcome)
    }

    fn render(&self, theme: &Theme, screen: Size) -> Vec<Drawn> {
        vec![self.dialog.render(theme, screen)]
    }
}

/// Stands in for a dialog whose question has gone, so that a half-typed answer is not typed into a pane.
struct Retired {
    client: ConnectionId,
    notice: Pager,
    /// It closes after a pause in the typing, and not only on Enter or Escape.
    settles: bool,
}

impl Overlay for Retired {
    fn on_key(&mut self, server: &mut Server, key: &Key) -> Outcome<Result<()>> {
        // Keys that came before the next question showed were not meant for it.
        server.questions.awaited.remove(&self.client);
        let is_prefix = *key == server.settings.keymap.prefix;
        if !is_prefix && !matches!(key.code, KeyCode::Escape | KeyCode::Enter) {
            if self.settles {
                server.close_after(self.client, SETTLING);
            }
            return Outcome::Open;
        }
        server.questions.closing.remove(&self.client);
        if is_prefix {
            server.press_prefix(self.client);
        }
        Outcome::Cancelled
    }

    fn on_mouse(&mut self, _: &mut Server, _: &MouseEvent, _: Size) -> Outcome<Result<()>> {
        Outcome::Open
    }

    fn render(&self, theme: &Theme, screen: Size) -> Vec<Drawn> {
        vec![self.notice.render_with_keys(theme, screen, Some(&[("Enter", "close")]))]
    }
}

impl Server {
    /// Opens the question that the banner shows, or else the oldest.
    fn open_inbox(&mut self, client: ConnectionId) -> Result<()> {
        if self.questions.open.is_empty() {
            self.show_message(client, Tone::Info, "no question is waiting");
        }
        self.show_question(
            client,
            self.questions.open.values().position(|open| !open.is_postponed).unwrap_or_default(),
        );
        Ok(())
    }

    /// Shows a question again after an upgrade, if replaying the client's keys has not.
    pub fn reopen_question(&mut self, client: ConnectionId) {
        if !self.has_overlay(client)
            && let Some(id) = self.questions.shown.remove(&client)
            && let Some(position) = self.questions.open.keys().position(|&open| open == id)
        {
            self.show_question(client, position);
        }
    }

    fn show_question(&mut self, client: ConnectionId, position: usize) {
        let Some(question) = self.questions.waiting().nth(position).cloned() else { return };
        let (id, place) = (question.request_id, (position + 1, self.questions.open.len()));
        self.open_overlay(client, Inbox { client, id, dialog: QuestionDialog::new(question, place) });
        self.questions.shown.insert(client, id);
    }

    /// The dialog of a form stays open between its questions, so that no key falls through to a pane.
    fn answer_in_dialog(&mut self, client: ConnectionId, id: QuestionId, value: String) -> Result<()> {
        let continuing = self.questions.open.get(&id).filter(|open| open.question.asked.is_continued_by(&value));
        let asker = continuing.and_then(|open| match &open.asker {
            Asker::Caller(call) => Some(call.connection),
            Asker::Server(_) => None,
        });
        self.answer_question(id, value)?;
        if let Some(asker) = asker {
            let notice = Pager::new("Answered", "The next question follows.");
            self.open_overlay(client, Retired { client, notice, settles: true });
            self.close_after(client, NEXT_QUESTION);
            self.questions.awaited.insert(client, asker);
        }
        Ok(())
    }

    /// Shows the newest question in the dialogs that wait for this asker.
    pub(super) fn continue_dialogs(&mut self, asker: ConnectionId) {
        let waiting: Vec<_> = self.questions.awaited.extract_if(.., |_, awaited| *awaited == asker).collect();
        for (client, _) in waiting {
            if self.has_overlay(client) {
                self.show_question(client, self.questions.open.len() - 1);
            }
        }
    }

    pub(super) fn retire_dialogs(&mut self, resolution: &Resolution) {
        let why = match resolution.action {
            Ending::Ok => "It was answered elsewhere.".to_owned(),
            Ending::Timeout => "Its time ran out.".to_owned(),
            Ending::Cancel => format!("It was withdrawn: {}.", resolution.reason.as_deref().unwrap_or_default()),
        };
        let showing: Vec<_> = self.questions.shown.extract_if(.., |_, id| *id == resolution.request_id).collect();
        for (client, _) in showing {
            self.open_overlay(
                client,
                Retired { client, notice: Pager::new("The question has gone", why.clone()), settles: true },
            );
            self.close_after(client, SETTLING);
        }
    }

    /// For a client that comes back without the dialog that it had open.
    pub fn stand_in_for_lost_dialog(&mut self, client: ConnectionId) {
        if self.view(client).is_some_and(|view| view.in_dialog) {
            let notice = Pager::new("The dialog was interrupted", "Nothing was answered. Press Enter to go on.");
            self.open_overlay(client, Retired { client, notice, settles: false });
        }
    }

    fn close_after(&mut self, client: ConnectionId, pause: Duration) {
        self.questions.closing.insert(client, self.reactor.after(pause, move |server| server.close_overlay(client)));
    }

    /// Reaches a user who is in another window.
    pub(super) fn announce_question(&mut self, question: &Question) {
        for client in self.clients.values_mut() {
            client.call_user(&question.asked.title, &question.asker);
        }
    }

    pub fn question_banner(&self, client: ConnectionId) -> Option<Banner> {
        let open =
            self.questions.open.values().find(|open| !open.is_postponed).filter(|_| !self.has_overlay(client))?;
        let key = self.settings.keymap.usual_keys("inbox").unwrap_or_else(|| "Click".to_owned());
        Some(Banner::new(&open.question, self.questions.open.len(), key))
    }

    pub fn inbox_badge(&self) -> Option<Badge> {
        let key = self.settings.keymap.usual_keys("inbox").map(|key| format!(" · {key}")).unwrap_or_default();
        match self.questions.open.len() {
            0 => None,
            1 => Some(Badge::new(format!("1 question{key}"), Tone::Warn)),
            waiting => Some(Badge::new(format!("{waiting} questions{key}"), Tone::Warn)),
        }
    }
}
