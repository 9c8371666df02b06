//! A change that loosens `[safety]` or `[telegram]` waits for the user, since an agent can write the file too.

use serde::Serialize;
use serde::de::DeserializeOwned;
use tau_protocol::QuestionId;
use tau_protocol::config::{Config, Safety, Telegram};
use tau_protocol::methods::question::{AskUser, Kind};

use crate::chrome::Tone;
use crate::server::Server;
use crate::server::journal::Recorded;

/// The journal's sections for each [`Held::in_force`].
pub const GUARDED: [&str; 2] = [Safety::SECTION, Telegram::SECTION];

#[derive(Default)]
pub struct Approval {
    safety: Held<Safety>,
    telegram: Held<Telegram>,
}

#[derive(Default)]
struct Held<T> {
    /// Recorded, so that a crash or an upgrade is no way round the question.
    in_force: Recorded<Option<T>>,
    /// What the user was asked about last. After a refusal it stays, so that other edits do not ask again.
    asked: Option<(T, QuestionId)>,
}

/// A section of the file that only the user may loosen.
trait Guarded: Clone + PartialEq + Serialize + DeserializeOwned + 'static {
    const SECTION: &str;
    const TITLE: &str;
    const RISK: &str;

    /// Its approval, and the settings in force.
    fn parts(server: &mut Server) -> (&mut Held<Self>, &mut Self);
    /// What the user has to agree to, if this is looser than `now`.
    fn loosenings(&self, now: &Self) -> Option<String>;
    /// This, less whatever in it is looser than `now`.
    fn tightening_only(&self, now: &Self) -> Self;
}

impl Guarded for Safety {
    const SECTION: &str = "safety";
    const TITLE: &str = "Loosen the safety settings?";
    const RISK: &str = "agents could then run more without asking you";

    fn parts(server: &mut Server) -> (&mut Held<Self>, &mut Self) {
        (&mut server.approval.safety, &mut server.settings.config.safety)
    }

    fn loosenings(&self, now: &Self) -> Option<String> {
        let mode = (self.mode < now.mode).then(|| format!("mode = {}", serde_json::json!(self.mode)));
        let allowed = self.allow.iter().filter(|it| !now.allow.contains(it)).map(|it| format!("allow {it:?}"));
        let undenied = now.deny.iter().filter(|it| !self.deny.contains(it)).map(|it| format!("no longer deny {it:?}"));
        let launches = self.looser_launches(now).into_iter().map(|(command, decision)| {
            let command = command.map_or("any other command".into(), |command| format!("{command:?}"));
            format!("launch_policy = {} for {command}", serde_json::json!(decision))
        });
        let lines = mode.into_iter().chain(allowed).chain(undenied).chain(launches);
        self.loosens(now).then(|| Vec::from_iter(lines).join("\n"))
    }

    fn tightening_only(&self, now: &Self) -> Self {
        let mut safety = Self { mode: self.mode.max(now.mode), ..self.clone() };
        safety.allow.retain(|entry| now.allow.contains(entry));
        safety.deny.extend(now.deny.iter().filter(|entry| !self.deny.contains(entry)).cloned());
        if !self.looser_launches(now).is_empty() {
            safety.launch_policy.clone_from(&now.launch_policy);
        }
        safety
    }
}

impl Guarded for Telegram {
    const SECTION: &str = "telegram";
    const TITLE: &str = Self::QUESTION;
    const RISK: &str = "these users, or whoever runs this server, could then answer in your name";

    fn parts(server: &mut Server) -> (&mut Held<Self>, &mut Self) {
        (&mut server.approval.telegram, &mut server.settings.config.telegram)
    }

    fn loosenings(&self, now: &Self) -> Option<String> {
        let lines = |it: &Self| {
            [
                format!("users = {:?}", it.users),
                format!("bot_id = {}", it.bot_id),
                format!("api_url = {:?}", it.api_url),
                format!("group = {}", it.group),
                format!("approvals = {}", it.approvals),
                format!("notification_buttons = {}", it.notification_buttons),
            ]
        };
        let marked = lines(self).into_iter().zip(lines(now));
        let marked = marked.map(|(line, old)| if now.enabled && line != old { line + "  # changed" } else { line });
        self.loosens(now).then(|| Vec::from_iter(marked).join("\n"))
    }

    fn tightening_only(&self, now: &Self) -> Self {
        if !self.loosens(now) {
            return self.clone();
        }
        Self {
            users: self.users.iter().filter(|user| now.users.contains(user)).copied().collect(),
            questions: self.questions,
            approvals: self.approvals && now.approvals,
            notifications: self.notifications.clone(),
            notification_buttons: self.notification_buttons && now.notification_buttons,
            ..now.clone()
        }
    }
}

impl Server {
    /// Only a server with no predecessor takes the file's word.
    pub fn load_guarded_settings(&mut self) -> serde_json::Result<()> {
        self.load_guarded::<Safety>()?;
        self.load_guarded::<Telegram>()
    }

    fn load_guarded<T: Guarded>(&mut self) -> serde_json::Result<()> {
        let recorded = self.journal.load(T::SECTION)?;
        let (held, now) = T::parts(self);
        held.in_force = recorded;
        *now = held.in_force.get_or_insert_with(|| now.clone()).clone();
        Ok(())
    }

    pub fn stage_guarded_settings(&mut self) {
        self.journal.stage(Safety::SECTION, &mut self.approval.safety.in_force);
        self.journal.stage(Telegram::SECTION, &mut self.approval.telegram.in_force);
    }

    /// Leaves in `wanted` what may apply now. The user is asked about the rest.
    pub(super) fn hold_back_loosening(&mut self, wanted: &mut Config) {
        wanted.safety = self.hold_back(&wanted.safety);
        wanted.telegram = self.hold_back(&wanted.telegram);
    }

    fn hold_back<T: Guarded>(&mut self, wanted: &T) -> T {
        let (held, now) = T::parts(self);
        let now = now.clone();
        if held.asked.as_ref().is_some_and(|(asked, _)| asked != wanted) {
            self.withdraw::<T>();
        }
        if let Some(changes) = wanted.loosenings(&now).filter(|_| T::parts(self).0.asked.is_none()) {
            self.ask_to_loosen(wanted.clone(), changes);
        }
        let allowed = wanted.tightening_only(&now);
        *T::parts(self).0.in_force = Some(allowed.clone());
        allowed
    }

    /// The next reload asks afresh.
    pub(super) fn withdraw_loosening_questions(&mut self) {
        self.withdraw::<Safety>();
        self.withdraw::<Telegram>();
    }

    fn withdraw<T: Guarded>(&mut self) {
        if let Some((_, question)) = T::parts(self).0.asked.take() {
            self.cancel_question(question, "the configuration was read again");
        }
    }

    fn ask_to_loosen<T: Guarded>(&mut self, wanted: T, changes: String) {
        let question = AskUser {
            kind: Kind::ConfirmCommand,
            title: T::TITLE.into(),
            body: Some(changes),
            run_label: Some("Apply the change".into()),
            reasons: vec![format!("config.toml has changed, and {}", T::RISK)],
            ..AskUser::default()
        };
        let approved = wanted.clone();
        let asking = self.ask_user(question, move |server, resolution| {
            if resolution.approves() {
                let (held, now) = T::parts(server);
                (*held.in_force, held.asked, *now) = (Some(approved.clone()), None, approved);
                server.follow_service_settings();
            }
        });
        match asking {
            Ok(question) => T::parts(self).0.asked = Some((wanted, question)),
            Err(error) => {
                self.report_trouble(T::SECTION, Tone::Warn, format!("[{}] was not loosened: {error}", T::SECTION));
            }
        }
    }
}
