//! A change that loosens `[safety]` waits for the user, since an agent can write the file too.

use tau_protocol::QuestionId;
use tau_protocol::config::Safety;
use tau_protocol::methods::question::{AskUser, Kind};

use crate::chrome::Tone;
use crate::server::Server;
use crate::server::journal::Recorded;

/// The journal's section for [`Approval::in_force`].
pub const SAFETY: &str = "safety";

#[derive(Default)]
pub struct Approval {
    /// Recorded, so that a crash or an upgrade is no way round the question.
    in_force: Recorded<Option<Safety>>,
    /// What the user was asked about last. After a refusal it stays, so that other edits do not ask again.
    asked: Option<(Safety, QuestionId)>,
}

/// `wanted`, less whatever in it is looser than `now`.
fn tightening_only(wanted: &Safety, now: &Safety) -> Safety {
    let mut safety = Safety { mode: wanted.mode.max(now.mode), ..wanted.clone() };
    safety.allow.retain(|entry| now.allow.contains(entry));
    safety.deny.extend(now.deny.iter().filter(|entry| !wanted.deny.contains(entry)).cloned());
    if !wanted.looser_launches(now).is_empty() {
        safety.launch_policy.clone_from(&now.launch_policy);
    }
    safety
}

/// A line for each way in which `wanted` is looser than `now`.
fn loosenings(wanted: &Safety, now: &Safety) -> String {
    let mode = (wanted.mode < now.mode).then(|| format!("mode = {}", serde_json::json!(wanted.mode)));
    let allowed = wanted.allow.iter().filter(|it| !now.allow.contains(it)).map(|it| format!("allow {it:?}"));
    let undenied = now.deny.iter().filter(|it| !wanted.deny.contains(it)).map(|it| format!("no longer deny {it:?}"));
    let launches = wanted.looser_launches(now).into_iter().map(|(command, decision)| {
        let command = command.map_or("any other command".into(), |command| format!("{command:?}"));
        format!("launch_policy = {} for {command}", serde_json::json!(decision))
    });
    Vec::from_iter(mode.into_iter().chain(allowed).chain(undenied).chain(launches)).join("\n")
}

impl Server {
    /// Only a server with no predecessor takes the file's word.
    pub fn load_safety(&mut self) -> serde_json::Result<()> {
        self.approval.in_force = self.journal.load(SAFETY)?;
        let safety = &mut self.settings.config.safety;
        *safety = self.approval.in_force.get_or_insert_with(|| safety.clone()).clone();
        Ok(())
    }

    pub fn stage_safety(&mut self) {
        self.journal.stage(SAFETY, &mut self.approval.in_force);
    }

    /// The part of `wanted` that may apply now. The user is asked about the rest.
    pub(super) fn hold_back_loosening(&mut self, wanted: &Safety) -> Safety {
        let now = self.settings.config.safety.clone();
        if self.approval.asked.as_ref().is_some_and(|(asked, _)| asked != wanted) {
            self.withdraw_safety_question();
        }
        if wanted.loosens(&now) && self.approval.asked.is_none() {
            self.ask_to_loosen(wanted.clone(), loosenings(wanted, &now));
        }
        let allowed = tightening_only(wanted, &now);
        *self.approval.in_force = Some(allowed.clone());
        allowed
    }

    /// The next reload asks afresh.
    pub(super) fn withdraw_safety_question(&mut self) {
        if let Some((_, question)) = self.approval.asked.take() {
            self.cancel_question(question, "the configuration was read again");
        }
    }

    fn ask_to_loosen(&mut self, wanted: Safety, changes: String) {
        let question = AskUser {
            kind: Kind::ConfirmCommand,
            title: "Loosen the safety settings?".into(),
            body: Some(changes),
            reasons: vec!["config.toml has changed, and agents could then run more without asking you".into()],
            ..AskUser::default()
        };
        let approved = wanted.clone();
        let asking = self.ask_user(question, move |server, resolution| {
            if resolution.approves() {
                *server.approval.in_force = Some(approved.clone());
                (server.settings.config.safety, server.approval.asked) = (approved, None);
            }
        });
        match asking {
            Ok(question) => self.approval.asked = Some((wanted, question)),
            Err(error) => self.report_trouble("safety", Tone::Warn, format!("[safety] was not loosened: {error}")),
        }
    }
}
