//! What a post looks like: its text and its buttons.

use serde_json::{Value, json};
use tau_protocol::methods::question::{AskUser, Ending, Kind, Question, RUN_ALWAYS, Resolution};
use tau_protocol::text::visible;

use super::post::{Notice, Post, Subject};
use crate::draft::{self, Draft, MAX_UNITS, Style};

/// The rest is for the last line, so that what fits at the first step fits at every one.
const CONTENT_UNITS: usize = MAX_UNITS - 256;
/// A phone shows about this much of a button.
const LABEL_UNITS: usize = 32;
/// Telegram shows at most 100 buttons, and one of them refuses.
const MAX_CHOICES: usize = 99;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Answer(String),
    Refuse,
    /// To a command's second step, or back.
    Step(bool),
    /// Text, then each of the keys.
    Type(&'static str, &'static [&'static str]),
}

pub struct Button {
    pub label: String,
    pub action: Action,
}

fn button(label: &str, action: Action) -> Button {
    Button { label: draft::cut(&visible(label), LABEL_UNITS), action }
}

pub struct Card {
    pub draft: Draft,
    rows: Vec<Vec<Button>>,
}

impl Card {
    pub fn of(post: &Post) -> Self {
        let (mut draft, hint, rows) = match &post.subject {
            Subject::Question(question) => ask(question, post.is_confirming),
            Subject::Notice(notice) => notify(notice),
            Subject::Letter(letter) => (Draft::of(&letter.text), "", Vec::new()),
            Subject::Remark(text) => (Draft::of(text), "", Vec::new()),
            Subject::Leftover => (Draft::default(), "", Vec::new()),
        };
        match &post.ending {
            Some(ending) => draft.add(&visible(ending), Style::Bold, MAX_UNITS),
            None => draft.add(hint, Style::Italic, MAX_UNITS),
        }
        Self { draft, rows: if post.is_live() { rows } else { Vec::new() } }
    }

    /// The `reply_markup`. A button's data is the secret and its number, far below the limit of 64 bytes.
    pub fn keyboard(&self, secret: &str) -> Option<Value> {
        let mut numbers = 0..;
        let mut key = |button: &Button| json!({"text": button.label, "callback_data": format!("{secret}.{}", numbers.next().unwrap_or(0))});
        let rows = Vec::from_iter(self.rows.iter().map(|row| Vec::from_iter(row.iter().map(&mut key))));
        (!rows.is_empty()).then(|| json!({"inline_keyboard": rows}))
    }

    pub fn into_button(self, number: usize) -> Option<Button> {
        self.rows.into_iter().flatten().nth(number)
    }
}

type Parts = (Draft, &'static str, Vec<Vec<Button>>);

fn ask(question: &Question, is_confirming: bool) -> Parts {
    let asked = &question.asked;
    let is_approval = asked.is_approval();
    let show = if is_approval { draft::exact } else { draft::lines };
    let mut draft = Draft::default();
    let mut add = |text: &str, style| draft.add(text, style, CONTENT_UNITS);
    let line = |text: &str| show(&visible(text));

    add(&format!("{}{}", if is_approval || asked.is_unsafe { "⚠ " } else { "" }, line(&asked.title)), Style::Bold);
    let asker = Vec::from_iter([&question.asker].into_iter().chain(&asked.agent_id).map(|part| line(part)));
    add(&draft::cut(&asker.join(" · "), 200), Style::Italic);
    asked.cwd.iter().for_each(|cwd| add(&format!("in {}", line(cwd)), Style::Plain));
    asked.reasons.iter().for_each(|reason| add(&format!("• {}", line(reason)), Style::Plain));
    add(&show(asked.body.as_deref().unwrap_or_default()), if is_approval { Style::Code } else { Style::Plain });

    let answers = asked.answers();
    let answer = |id: &str| Action::Answer(id.to_owned());
    let refuse = || button(if is_approval { "Refuse" } else { "Cancel" }, Action::Refuse);
    let (hint, rows) = match asked.kind {
        Kind::Yesno => {
            ("", vec![answers.iter().map(|it| button(it.label(), answer(&it.id))).collect(), vec![refuse()]])
        }
        Kind::Choice => {
            let labels = Vec::from_iter(answers.iter().take(MAX_CHOICES).map(|choice| line(choice.label())));
            let is_listed = labels.iter().any(|label| draft::units(label) > LABEL_UNITS || label.trim().is_empty());
            let rows = labels.into_iter().zip(&answers).zip(1..).map(|((label, choice), number)| {
                let label = if is_listed { format!("{number}. {label}") } else { label };
                add(if is_listed { &label } else { "" }, Style::Plain);
                vec![button(&label, answer(&choice.id))]
            });
            let rows = rows.chain([vec![refuse()]]).collect();
            (if answers.len() > MAX_CHOICES { "tau has one more choice." } else { "" }, rows)
        }
        Kind::Text => {
            let default = asked.default.iter().filter(|default| !default.is_empty());
            default.clone().for_each(|default| add(&format!("Default: {}", line(default)), Style::Plain));
            let buttons = default.map(|default| button("Use the default", answer(default))).chain([refuse()]);
            // A message that forces a reply cannot be edited to show the outcome.
            ("Reply to this message to answer.", vec![buttons.collect()])
        }
        // Back is where the first step's button was, so a double tap runs nothing.
        Kind::ConfirmCommand if is_confirming => {
            let (run, hint) = match asked.run_label.as_deref() {
                Some(label) => (label, "Approve exactly this?"),
                None => ("Run it", "Run exactly this?"),
            };
            let label = |id| if id == RUN_ALWAYS { "Run, and allow for this session" } else { run };
            let mut rows = vec![vec![button("Back", Action::Step(false)), refuse()]];
            rows.extend(answers.iter().map(|it| vec![button(label(it.id.as_str()), answer(&it.id))]));
            (hint, rows)
        }
        Kind::ConfirmCommand => ("", vec![vec![button("Approve…", Action::Step(true)), refuse()]]),
    };
    match (draft.is_cut, is_approval, asked.kind) {
        (true, true, _) => (draft, "Too long to show whole, so it can be approved only in tau.", vec![vec![refuse()]]),
        (true, false, Kind::Text) => (draft, "tau shows the rest. Reply to this message to answer.", rows),
        (true, false, _) => (draft, "tau shows the rest.", rows),
        (false, ..) => (draft, hint, rows),
    }
}

/// Whether a reply to the question's message answers it.
pub fn takes_reply(question: &Question) -> bool {
    question.asked.kind == Kind::Text && !(question.asked.is_approval() && ask(question, false).0.is_cut)
}

fn notify(Notice { notification, place, .. }: &Notice) -> Parts {
    let mut draft = Draft::default();
    let title = if notification.title.trim().is_empty() { "Notification" } else { &notification.title };
    draft.add(&visible(title), Style::Bold, CONTENT_UNITS / 4);
    draft.add(&visible(notification.subtitle.as_deref().unwrap_or_default()), Style::Plain, CONTENT_UNITS / 2);
    draft.add(&draft::lines(&notification.body), Style::Plain, CONTENT_UNITS - 200);
    draft.add(&visible(place), Style::Italic, CONTENT_UNITS);
    let rows = vec![
        vec![button("OK", Action::Type("", &["enter"])), button("No", Action::Type("", &["down", "enter"]))],
        vec![button("Continue", Action::Type("Continue", &["enter"])), button("Ctrl+C", Action::Type("", &["ctrl+c"]))],
    ];
    (draft, "", rows)
}

/// The last line of a question that was answered. `by` is a person, or tau.
pub fn answered(asked: &AskUser, value: &str, by: &str) -> String {
    match asked.kind {
        Kind::ConfirmCommand if value == RUN_ALWAYS => format!("✓ Approved for this session {by}"),
        Kind::ConfirmCommand => format!("✓ Approved {by}"),
        _ => {
            let choice = asked.answers().into_iter().find(|choice| choice.id == value);
            format!("✓ Answered {by}: {}", choice.as_ref().map_or(value, |choice| choice.label()))
        }
    }
}

/// The last line of a question that ended on tau's side.
pub fn resolved(asked: &AskUser, resolution: &Resolution) -> String {
    match resolution.action {
        // What was typed in the terminal may be a secret, and stays there.
        Ending::Ok if asked.kind == Kind::Text => "✓ Answered in tau".into(),
        Ending::Ok => answered(asked, resolution.value.as_deref().unwrap_or_default(), "in tau"),
        Ending::Timeout => "✗ Its time ran out".into(),
        Ending::Cancel => format!("✗ Ended in tau: {}", resolution.reason.as_deref().unwrap_or("refused")),
    }
}
