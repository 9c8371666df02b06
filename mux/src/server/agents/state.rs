//! One agent's state, and how claims from different sources change it. No I/O, and no clock but the caller's.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tau_protocol::NotificationId;
use tau_protocol::methods::agent::AgentState::{self, Blocked, Done, Failed, Idle, Working};
use tau_protocol::methods::agent::{BlockedOn, Source};

const MAX_MESSAGE_CHARS: usize = 200;

/// What one source says.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Claim {
    pub source: Source,
    pub state: AgentState,
    pub blocked_on: BlockedOn,
    pub message: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Agent {
    pub name: String,
    /// The process whose end is the agent's. `None` once that has come, while its last state waits to be seen.
    pub pid: Option<u32>,
    /// The job that it is part of.
    pub group: u32,
    pub state: AgentState,
    pub blocked_on: BlockedOn,
    pub message: Option<String>,
    pub source: Source,
    pub since_ms: u64,
    /// The user has looked at the pane in this state.
    pub seen: bool,
    pub sends_osc: bool,
    pub turn: u64,
    pub in_turn: bool,
    /// How the last turn ended.
    pub outcome: AgentState,
    /// What told the user of this state. It goes when the state does, so that none calls for attention in vain.
    pub notification: Option<NotificationId>,
    /// No hook runs when a turn is interrupted or the agent is killed, so the server removes these.
    pub turn_pills: Vec<String>,
    pub pills: Vec<String>,
}

/// How long the screen must disagree with a state before it is believed instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    Disagreeing(Duration),
    /// With no output either. A working agent animates something, so this holds even if a rule has gone out of date.
    Silent(Duration),
}

pub fn is_at_rest(state: AgentState) -> bool {
    !matches!(state, Working | Blocked)
}

impl Agent {
    /// It counts as working until something says more: it is starting, or it runs without a screen.
    pub fn new(name: String, pid: u32, now_ms: u64) -> Self {
        Self { name, pid: Some(pid), group: pid, state: Working, since_ms: now_ms, ..Self::default() }
    }

    pub fn waits_for_user(&self) -> bool {
        self.state == Blocked || (matches!(self.state, Done | Failed) && !self.seen)
    }

    pub fn awaits_permission(&self) -> bool {
        self.state == Blocked && self.blocked_on == BlockedOn::Permission
    }

    /// Blocked by a wait that it does not know of itself, as at the command gate.
    pub fn is_held(&self) -> bool {
        (self.state, self.source, self.blocked_on) == (Blocked, Source::Report, BlockedOn::Question)
    }

    /// Hooks run late and out of order, so beside OSC 7501 they only add waits that the agent does not know of.
    /// And a hook that calls for attention while the input box shows is a reminder, not a dialog.
    pub fn heeds_report(&self, state: AgentState, screen: Option<AgentState>) -> bool {
        match state {
            Blocked if self.sends_osc => self.state == Working,
            Blocked => !(is_at_rest(self.state) && screen.is_some_and(is_at_rest)),
            Working if self.sends_osc => self.state == Blocked && self.source == Source::Report,
            _ => !self.sends_osc,
        }
    }

    pub fn accept(&mut self, Claim { source, state, blocked_on, message }: Claim, now_ms: u64) {
        self.sends_osc |= source == Source::Osc;
        let state = match state {
            // A screen cannot tell a finished turn from an interrupted one, nor a new error from an old one.
            Idle if source == Source::Screen && self.in_turn => Done,
            Failed if source == Source::Screen && !self.in_turn => Idle,
            // News stays until it is seen.
            Idle if matches!(self.state, Done | Failed) && !self.seen => return,
            other => other,
        };
        // The end of a quick turn may be all that is heard of it.
        let is_new_result = matches!(state, Done | Failed) && state != self.state;
        if !self.in_turn && (state == Working || is_new_result) {
            (self.turn, self.in_turn) = (self.turn + 1, true);
        }
        if is_at_rest(state) && self.in_turn {
            (self.outcome, self.in_turn) = (state, false);
        }
        if state != self.state {
            (self.since_ms, self.seen) = (now_ms, false);
        }
        let printable = |text: String| text.replace(char::is_control, " ").chars().take(MAX_MESSAGE_CHARS).collect();
        self.message = message.filter(|_| matches!(state, Blocked | Failed)).map(printable);
        (self.source, self.state, self.blocked_on) = (source, state, blocked_on);
    }

    pub fn see(&mut self) {
        self.seen = true;
        if self.state == Done {
            self.state = Idle;
        }
    }

    /// `None` if the screen agrees, or cannot overrule the source. `typed` is whether there was input in this state.
    pub fn patience(&self, screen: AgentState, typed: bool) -> Option<Patience> {
        let disagreeing = |ms| Some(Patience::Disagreeing(Duration::from_millis(ms)));
        let silent = |ms| Some(Patience::Silent(Duration::from_millis(ms)));
        let agrees = screen == self.state || (is_at_rest(screen) && is_at_rest(self.state));
        match (self.source, self.state, screen) {
            (Source::Process, _, _) => disagreeing(0),
            _ if agrees => None,
            // A screen is briefly at rest between the steps of a turn.
            (Source::Screen, _, Idle | Failed) => disagreeing(400),
            (Source::Screen, ..) => disagreeing(0),
            // The dialog is still drawn for a moment after its answer is reported.
            (_, _, Blocked) => disagreeing(750),
            (Source::Osc, Working, _) => silent(5000),
            (Source::Osc, ..) => None,
            (Source::Report, Blocked, Working) => disagreeing(500).filter(|_| typed),
            (Source::Report, _, Working) => disagreeing(1000),
            (Source::Report, ..) => silent(2000),
        }
    }
}
