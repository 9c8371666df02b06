//! The plug-in point. A crate exports a [`Feature`], and `FEATURES` in bridge/cli/src/features.rs lists it.
//!
//! Tools reach every host. Slash commands, event handlers and renderers are pi's, and other hosts ignore them. Outside
//! tau no feature is registered.
//!
//! Under pi the process lasts for one session: `/reload`, `/new`, a resume and a fork each end it with
//! `session_shutdown` and start another. If it dies, the extension starts another and sends `session_start` with the
//! reason `restart` to observers; if pi dies, they hear `session_shutdown` with the reason `killed`.
//! So keep what must last in the session file or in a service, and start threads from a
//! `session_start` observer, never from the feature function, which also runs for `pi --help` and delays pi's start.

use std::sync::Arc;

use serde_json::Value;

use crate::pi::{Command, Event, Hook, Observer, Renderer};
use crate::{Agent, BUILT_IN, Context, Result, Tool};

pub type Feature = fn(&mut Registry);

pub struct Registry {
    pub agent: Arc<Agent>,
    /// Those that are switched on.
    pub tools: Vec<Tool>,
    pub(crate) commands: Vec<Command>,
    pub(crate) observers: Vec<Observer>,
    pub(crate) hooks: Vec<Hook>,
    pub(crate) renderers: Vec<Renderer>,
}

impl Registry {
    /// This crate's features and then `features`.
    pub fn new(agent: Arc<Agent>, features: &[Feature]) -> Self {
        let (in_tau, enabled) = (agent.surface.is_some(), agent.config.bridge.enabled);
        let (tools, commands, observers, hooks, renderers) = Default::default();
        let mut registry = Self { agent, tools, commands, observers, hooks, renderers };
        crate::observe::indicator::feature(&mut registry);
        if in_tau {
            crate::gate::feature(&mut registry);
        }
        BUILT_IN.iter().chain(features).filter(|_| in_tau && enabled).for_each(|feature| feature(&mut registry));
        registry
    }

    pub fn tool(&mut self, tool: Tool) {
        if self.agent.config.bridge.tools.enabled && (tool.switch)(&self.agent.config) {
            self.tools.push(tool);
        }
    }

    pub fn command(&mut self, command: Command) {
        self.commands.push(command);
    }

    pub fn renderer(&mut self, renderer: Renderer) {
        self.renderers.push(renderer);
    }

    /// Hears one of pi's events, which pi does not wait for. Only `fields` are sent; see [`Event`].
    ///
    /// All observers share one thread and hear events in order. They may call pi and the server, but anything that
    /// waits for a person, a model or a program belongs on a thread. pi does wait, briefly, for `session_shutdown`.
    pub fn on(
        &mut self,
        event: &'static str,
        fields: &'static [&'static str],
        handler: impl Fn(&Context, &Event) -> Result<()> + Send + Sync + 'static,
    ) {
        self.observers.push(Observer { event, fields, handler: Box::new(handler) });
    }

    /// Answers one of pi's events, which waits. The handler has its own thread, is cancelled by Escape, and returns
    /// what a TypeScript handler would, or null. If a `tool_call` handler fails, pi asks the user.
    pub fn intercept(
        &mut self,
        event: &'static str,
        fields: &'static [&'static str],
        handler: impl Fn(&Context, &Event) -> Result<Value> + Send + Sync + 'static,
    ) -> &mut Hook {
        self.hooks.push_mut(Hook { event, fields, only: None, handler: Box::new(handler) })
    }

    /// What the model is told about tau, naming only the tools that `is_active` accepts. `None` if switched off.
    pub fn primer(&self, context: &Context, is_active: impl Fn(&Tool) -> bool) -> Option<String> {
        let surface = context.surface.filter(|_| context.config.bridge.primer)?;
        let mut primer = format!(
            "You are running in tau, a terminal multiplexer, in the pane {surface}, in {}. The user sees a sidebar \
             with your status, and may be looking at another pane.",
            context.cwd().display()
        );
        let paragraphs = self.tools.iter().filter(|tool| !tool.primer.is_empty() && is_active(tool));
        for paragraph in paragraphs.map(|tool| tool.primer.as_str()).chain(crate::gate::primer(context)) {
            primer.extend(["\n\n", paragraph]);
        }
        Some(primer)
    }
}
