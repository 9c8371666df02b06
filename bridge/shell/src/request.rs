//! The arguments of `interactive_shell`. The doc comments are what the model reads.

use anyhow::{Result, anyhow, bail, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tau_panes::input::Key;

pub use crate::monitor::spec::*;
use crate::name_of;

/// Declares objects that refuse unknown members, and whose members are written in camel case.
macro_rules! objects {
    ($($item:item)*) => {
        $(
            #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
            #[serde(rename_all = "camelCase", deny_unknown_fields)]
            $item
        )*
    };
}
pub(crate) use objects;

/// Declares sets of words, which are written in kebab case.
macro_rules! words {
    ($($item:item)*) => {
        $(
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
            #[serde(rename_all = "kebab-case")]
            $item
        )*
    };
}
pub(crate) use words;

words! {
    pub enum Action {
        Start, Query, Send, Configure, Background, Attach, #[default] List, Dismiss, Kill,
        #[serde(rename = "monitor_status")] MonitorStatus,
        #[serde(rename = "monitor_events")] MonitorEvents,
        Wait,
    }
    pub enum Mode { #[default] Interactive, HandsFree, Dispatch, Monitor }
    pub enum Origin { #[default] Fresh, Fork }
    pub enum UpdateMode { #[default] OnQuiet, Interval }
}

objects! {
    pub struct Request {
        pub action: Action,
        /// The id that start gave. For every action but start and list.
        pub session_id: Option<String>,
        /// start: a shell command line. Give command or spawn.
        pub command: Option<String>,
        /// start: a coding agent.
        pub spawn: Option<Spawn>,
        /// start, attach: interactive (the default), where the user drives; hands-free, where you do; dispatch, for
        /// a task whose end you are told of; monitor, hidden, for being told of matches.
        pub mode: Option<Mode>,
        /// start: by default your working directory.
        pub cwd: Option<String>,
        /// start: a name to make the session's id from.
        pub name: Option<String>,
        /// start: a label that the user sees.
        pub reason: Option<String>,
        /// start, attach: show no pane. Not for interactive.
        pub background: Option<bool>,
        /// start: kill it after this many ms. wait: give up after this many, by default 50000.
        pub timeout: Option<u64>,
        pub hands_free: Option<HandsFree>,
        pub monitor: Option<Monitor>,
        /// start: the last lines, in the notice of its end. On by default.
        pub handoff_preview: Option<Handoff>,
        /// start: also write the last lines to a file at its end. Off by default.
        pub handoff_snapshot: Option<Handoff>,
        /// query: by default 20, at most 200.
        pub output_lines: Option<usize>,
        /// query: by default 5000, at most 50000.
        pub output_max_chars: Option<usize>,
        /// query: begin at this line of all its output, from 0.
        pub output_offset: Option<usize>,
        /// query: the unrendered text that it printed since the last drain.
        pub drain: Option<bool>,
        /// query: the next lines that you have not seen.
        pub incremental: Option<bool>,
        /// send: bytes such as 1b or 0x03. Sent first.
        pub input_hex: Option<Vec<String>>,
        /// send: text to type. It is not submitted.
        pub input: Option<String>,
        /// send: text to paste, after input.
        pub input_paste: Option<String>,
        /// send: keys such as ctrl+c, up or escape, after the text.
        pub input_keys: Option<Vec<String>>,
        /// send: press Enter last.
        pub submit: Option<bool>,
        /// configure: new values, in ms.
        pub settings: Option<Timing>,
        /// dismiss: all your sessions.
        pub all: Option<bool>,
        /// monitor_events: by default the newest 20.
        pub monitor_event_limit: Option<usize>,
        /// monitor_events: skip this many of the newest.
        pub monitor_event_offset: Option<usize>,
        /// monitor_events: only those after this one.
        pub monitor_since_event_id: Option<u64>,
        /// monitor_events: only this trigger's.
        pub monitor_trigger_id: Option<String>,
    }

    pub struct Spawn {
        /// pi (the default), codex, claude, cursor, or one that the user has configured.
        pub agent: Option<String>,
        /// fork gives pi a copy of this conversation.
        pub mode: Option<Origin>,
        /// Run it in a git worktree of its own.
        pub worktree: Option<bool>,
        pub prompt: Option<String>,
    }

    /// start: the timing of hands-free and dispatch, in ms.
    pub struct HandsFree {
        pub update_mode: Option<UpdateMode>,
        /// The longest time between updates. By default 60000.
        pub update_interval: Option<u64>,
        /// By default 8000.
        pub quiet_threshold: Option<u64>,
        /// Quiet closes nothing before this. By default 15000.
        pub grace_period: Option<u64>,
        /// By default 1500.
        pub update_max_chars: Option<usize>,
        /// For all updates together. By default 100000.
        pub max_total_chars: Option<usize>,
        /// By default only in dispatch.
        pub auto_exit_on_quiet: Option<bool>,
    }

    pub struct Handoff {
        pub enabled: Option<bool>,
        pub lines: Option<usize>,
        pub max_chars: Option<usize>,
    }

    pub struct Timing {
        pub update_interval: Option<u64>,
        pub quiet_threshold: Option<u64>,
    }
}

impl Action {
    /// The members that go with it.
    fn members(self) -> &'static str {
        match self {
            Self::Start => {
                "command spawn mode cwd name reason background timeout handsFree monitor handoffPreview handoffSnapshot"
            }
            Self::Query => "sessionId outputLines outputMaxChars outputOffset drain incremental",
            Self::Send => "sessionId inputHex input inputPaste inputKeys submit",
            Self::Configure => "sessionId settings",
            Self::Background | Self::Kill | Self::MonitorStatus => "sessionId",
            Self::Attach => "sessionId mode background",
            Self::List => "",
            Self::Dismiss => "sessionId all",
            Self::MonitorEvents => {
                "sessionId monitorEventLimit monitorEventOffset monitorSinceEventId monitorTriggerId"
            }
            Self::Wait => "sessionId timeout",
        }
    }
}

/// What `send` writes, in this order.
pub struct Input {
    pub bytes: Vec<u8>,
    pub paste: String,
    pub keys: Vec<String>,
}

pub(crate) fn positive<N: Default + PartialEq>(name: &str, value: Option<N>) -> Result<()> {
    ensure!(value != Some(N::default()), "{name}: it must be above 0; leave it out for the default");
    Ok(())
}

impl Request {
    pub fn of(action: Action, session_id: impl Into<String>) -> Self {
        Self { action, session_id: Some(session_id.into()), ..Self::default() }
    }

    /// Finds every mistake that shows without looking at a file or a session.
    pub fn check(&self) -> Result<()> {
        let (action, known) = (name_of(self.action), self.action.members());
        for (name, value) in json!(self).as_object().into_iter().flatten() {
            let fits = value.is_null() || name == "action" || known.split(' ').any(|member| member == name);
            ensure!(fits, "{name}: it does not go with the action {action}; leave it out");
        }
        let needs_id = known.starts_with("sessionId") && self.all != Some(true);
        ensure!(!needs_id || self.session_id.is_some(), "sessionId: {action} needs one");
        ensure!(needs_id || self.session_id.is_none(), "give sessionId or all, not both");
        positive("outputLines", self.output_lines)?;
        positive("outputMaxChars", self.output_max_chars)?;
        positive("monitorEventLimit", self.monitor_event_limit)?;
        let is_unwatched = self.background == Some(true) && self.mode == Some(Mode::Interactive);
        ensure!(!is_unwatched, "background: nobody could drive a hidden interactive session");
        match self.action {
            Action::Start => self.check_start()?,
            Action::Send => drop(self.input()?),
            Action::Attach => ensure!(self.mode != Some(Mode::Monitor), "mode: only start can make a monitor"),
            Action::Query => {
                let ways = [self.drain == Some(true), self.incremental == Some(true), self.output_offset.is_some()];
                ensure!(ways.iter().filter(|&&way| way).count() < 2, "give one of drain, incremental and outputOffset");
            }
            Action::Configure => {
                let timing = self.settings.clone().unwrap_or_default();
                ensure!(timing != Timing::default(), "settings: give updateInterval or quietThreshold");
                positive("settings.updateInterval", timing.update_interval)?;
                positive("settings.quietThreshold", timing.quiet_threshold)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Some providers fill in an empty `spawn` beside a command.
    pub(crate) fn agent(&self) -> Option<&Spawn> {
        let is_blank = |text: &Option<String>| text.as_deref().is_none_or(str::is_empty);
        self.spawn.as_ref().filter(|spawn| {
            let is_plain = spawn.worktree != Some(true) && spawn.mode != Some(Origin::Fork);
            !(self.command.is_some() && is_plain && is_blank(&spawn.agent) && is_blank(&spawn.prompt))
        })
    }

    fn check_start(&self) -> Result<()> {
        let mode = self.mode.unwrap_or_default();
        ensure!((mode == Mode::Monitor) == self.monitor.is_some(), "monitor and the mode monitor go together");
        match (&self.command, self.agent(), self.monitor.as_ref().map(Monitor::strategy)) {
            (None, None, Some(Strategy::FileWatch)) => {}
            (_, _, Some(Strategy::FileWatch)) => bail!("file-watch runs no program; leave out command and spawn"),
            (Some(_), Some(_), _) => bail!("give command or spawn, not both"),
            (None, None, _) => bail!("give command or spawn"),
            (Some(command), ..) => ensure!(!command.trim().is_empty(), "command: it is empty"),
            (None, _, Some(Strategy::PollDiff)) => bail!("poll-diff needs a command, and not a spawn"),
            (None, Some(spawn), _) => {
                let has_prompt = spawn.prompt.as_ref().is_some_and(|prompt| !prompt.trim().is_empty());
                ensure!(has_prompt || mode != Mode::Dispatch, "spawn.prompt: a dispatched agent needs one");
            }
        }
        let is_unwatched = self.background == Some(true) && mode == Mode::Interactive;
        ensure!(!is_unwatched, "background: give the mode hands-free or dispatch");
        let timing = self.hands_free.clone().unwrap_or_default();
        positive("timeout", self.timeout)?;
        positive("handsFree.updateInterval", timing.update_interval)?;
        positive("handsFree.quietThreshold", timing.quiet_threshold)?;
        self.monitor.as_ref().map_or(Ok(()), Monitor::check)
    }

    pub(crate) fn input(&self) -> Result<Input> {
        let mut bytes = Vec::new();
        for hex in self.input_hex.iter().flatten() {
            let digits = hex.trim().trim_start_matches("0x").trim_start_matches("0X");
            let nibbles: Option<Vec<u32>> = digits.chars().map(|digit| digit.to_digit(16)).collect();
            let nibbles = nibbles.filter(|nibbles| matches!((nibbles.len(), nibbles.len() % 2), (1, _) | (2.., 0)));
            let nibbles = nibbles.ok_or_else(|| anyhow!("inputHex: {hex:?} is no byte, like 1b; nothing was sent"))?;
            bytes.extend(nibbles.chunks(2).map(|pair| pair.iter().fold(0, |byte, nibble| byte * 16 + nibble) as u8));
        }
        bytes.extend(self.input.as_deref().unwrap_or_default().as_bytes());
        let mut keys = self.input_keys.clone().unwrap_or_default();
        for key in &keys {
            key.parse::<Key>().map_err(|error| anyhow!("inputKeys: {error}; nothing was sent"))?;
        }
        keys.extend((self.submit == Some(true)).then(|| "enter".to_owned()));
        let paste = self.input_paste.clone().unwrap_or_default();
        ensure!(bytes.len() + paste.len() + keys.len() > 0, "give input, inputKeys, inputHex, inputPaste or submit");
        Ok(Input { bytes, paste, keys })
    }
}
