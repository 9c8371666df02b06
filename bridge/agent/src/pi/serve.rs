//! `ht bridge`: reads the extension's messages and hands them to the features.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{self, BufRead};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Event, Pi};
use crate::{Agent, Cancel, Context, Feature, Host, Registry, Result, Session, Tool, anyhow, catching, lock};

/// How long the observers get to tidy up once pi has gone.
const EXIT_PATIENCE: Duration = Duration::from_secs(2);
const SESSION_ID: &str = "ctx.sessionManager.getSessionId()";
const SESSION_FILE: &str = "ctx.sessionManager.getSessionFile()";
const ACTIVE_TOOLS: &str = "pi.getActiveTools()";

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Message {
    Event { name: String, data: Event },
    Request { id: u64, target: Target, index: Key, data: Value },
    Cancel { id: u64 },
    Result { id: u64, value: Option<Value>, error: Option<String> },
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Target {
    Tool,
    Hook,
    Command,
    Completion,
    Shutdown,
}

/// Tools and commands go by name, since a restarted bridge may have other ones than those that pi was told of.
#[derive(Deserialize)]
#[serde(untagged)]
enum Key {
    Place(usize),
    Name(String),
}

impl Key {
    fn find<'a, T>(&self, list: &'a [T], name_of: fn(&T) -> &str) -> Result<&'a T> {
        let found = match self {
            Self::Place(place) => list.get(*place),
            Self::Name(name) => list.iter().find(|item| name_of(item) == name),
        };
        found.ok_or_else(|| anyhow!("this has been switched off since pi started"))
    }
}

enum Queued {
    Event(String, Event),
    /// Answers the request with this id, once the events before it have had their effect.
    Shutdown(u64),
}

struct Bridge {
    registry: Registry,
    /// That of the observers, which nothing cancels.
    context: Context,
    pi: Pi,
    running: Mutex<HashMap<u64, Cancel>>,
}

/// Serves the extension on standard input and output, until the input ends.
pub fn serve(socket: PathBuf, features: &[Feature]) -> io::Result<()> {
    let mut agent = Agent::from_environment(Host::Pi, socket);
    if let Some(path) = agent.env.get("PI_HT_BRIDGE_SOCKET_PATH").filter(|path| !path.is_empty()) {
        agent.socket = path.into();
    }
    let agent = Arc::new(agent);
    let pi = Pi { link: Arc::default(), scope: None, cancel: Cancel::default() };
    let context = Context { agent: agent.clone(), cancel: Cancel::default(), pi: Some(pi.clone()) };
    let mut registry = Registry::new(agent, features);
    let bridge = Arc::new_cyclic(|bridge: &std::sync::Weak<Bridge>| {
        if context.surface.is_some() && context.config.bridge.enabled && context.config.bridge.primer {
            let bridge = bridge.clone();
            registry.intercept("before_agent_start", &[ACTIVE_TOOLS], move |context, event| {
                bridge.upgrade().map_or(Ok(Value::Null), |bridge| bridge.add_primer(context, event))
            });
        }
        Bridge { registry, context, pi, running: Mutex::default() }
    });
    bridge.pi.link.send(&bridge.manifest());

    let (queue, queued) = mpsc::channel();
    let observer = bridge.clone();
    let (alive, ended) = mpsc::channel::<()>();
    thread::spawn(move || {
        queued.into_iter().for_each(|item| observer.observe(item));
        observer.context.flush();
        drop(alive);
    });
    let mut has_shut_down = false;
    for line in io::stdin().lock().lines() {
        // Going on after a bad line could leave pi waiting for ever. This way it starts another bridge.
        let message = serde_json::from_str(&line?)?;
        has_shut_down |= matches!(message, Message::Request { target: Target::Shutdown, .. });
        bridge.receive(message, &queue);
    }
    bridge.pi.cancel.cancel();
    lock(&bridge.running).values().for_each(Cancel::cancel);
    if !has_shut_down && bridge.context.session().id.is_some() {
        let _ = queue.send(Queued::Event("session_shutdown".into(), Event::deserialize(json!({"reason": "killed"}))?));
    }
    drop(queue);
    let _ = ended.recv_timeout(EXIT_PATIENCE);
    Ok(())
}

/// Answers the extension with a tool's arguments in today's form, or with why they have none.
pub fn migrate(socket: PathBuf, features: &[Feature], tool: &str, arguments: Value) -> Value {
    let registry = Registry::new(Arc::new(Agent::from_environment(Host::Pi, socket)), features);
    match Key::Name(tool.into()).find(&registry.tools, |tool| tool.name).and_then(|tool| tool.migrate(arguments)) {
        Ok(value) => json!({"value": value}),
        Err(error) => json!({"error": format!("{error:#}")}),
    }
}

impl Bridge {
    fn manifest(&self) -> Value {
        let Registry { tools, commands, observers, hooks, renderers, .. } = &self.registry;
        let mut events = BTreeMap::from([("session_start", BTreeSet::from(["ctx.cwd", SESSION_ID, SESSION_FILE]))]);
        for observer in observers {
            events.entry(observer.event).or_default().extend(observer.fields);
        }
        let tools: Vec<Value> = tools.iter().map(definition).collect();
        json!({
            "kind": "manifest",
            "tools": tools,
            "commands": commands,
            "renderers": renderers,
            "events": events,
            "hooks": hooks,
        })
    }

    fn receive(self: &Arc<Self>, message: Message, queue: &mpsc::Sender<Queued>) {
        match message {
            Message::Event { name, data } => {
                if name == "session_start" {
                    let text = |field| data[field].as_str().map(str::to_owned);
                    let (id, file) = (text(SESSION_ID), text(SESSION_FILE).map(PathBuf::from));
                    self.context.set_session(Session { id, file, cwd: data.text("ctx.cwd").into() });
                }
                let _ = queue.send(Queued::Event(name, data));
            }
            Message::Request { id, target: Target::Shutdown, .. } => {
                lock(&self.running).values().for_each(Cancel::cancel);
                let _ = queue.send(Queued::Shutdown(id));
            }
            Message::Request { id, target, index, data } => {
                let cancel = Cancel::default();
                lock(&self.running).insert(id, cancel.clone());
                let pi = Some(self.pi.scoped(Some(id), &cancel));
                let (bridge, context) = (self.clone(), Context { agent: self.context.agent.clone(), cancel, pi });
                thread::spawn(move || {
                    bridge.reply(id, catching(|| bridge.run(&context, target, index, data)));
                    lock(&bridge.running).remove(&id);
                });
            }
            Message::Cancel { id } => lock(&self.running).get(&id).into_iter().for_each(Cancel::cancel),
            Message::Result { id, value, error } => {
                self.pi.link.resolve(id, error.map_or(Ok(value.unwrap_or_default()), |error| Err(anyhow!(error))));
            }
        }
    }

    fn observe(&self, item: Queued) {
        match item {
            Queued::Event(name, event) => {
                for observer in self.registry.observers.iter().filter(|observer| observer.event == name) {
                    if let Err(error) = catching(|| (observer.handler)(&self.context, &event)) {
                        self.context.debug(error.context(name.clone()));
                    }
                }
            }
            Queued::Shutdown(id) => {
                self.context.flush();
                self.reply(id, Ok(Value::Null));
            }
        }
    }

    fn run(&self, context: &Context, target: Target, key: Key, data: Value) -> Result<Value> {
        let Registry { tools, commands, hooks, .. } = &self.registry;
        let typed = data.as_str().unwrap_or_default();
        let command = || key.find(commands, |command| command.name);
        Ok(match target {
            Target::Tool => json!(key.find(tools, |tool| tool.name)?.call(context, data)),
            Target::Hook => (key.find(hooks, |hook| hook.event)?.handler)(context, &Event::deserialize(data)?)?,
            Target::Command => json!((command()?.handler)(context, typed.trim())?),
            Target::Completion => json!((command()?.completer)(context, typed)?),
            Target::Shutdown => Value::Null,
        })
    }

    fn reply(&self, id: u64, result: Result<Value>) {
        self.pi.link.send(&match result {
            Ok(value) => json!({"kind": "result", "id": id, "value": value}),
            Err(error) => json!({"kind": "result", "id": id, "error": crate::text::printable(&format!("{error:#}"))}),
        });
    }

    /// As a section, since pi saves those in the session and a returned prompt it does not.
    fn add_primer(&self, context: &Context, event: &Event) -> Result<Value> {
        let is_active = |tool: &Tool| event[ACTIVE_TOOLS].as_array().is_some_and(|all| all.contains(&json!(tool.name)));
        if let Some(primer) = self.registry.primer(context, is_active) {
            context.pi()?.set("event.systemPromptOptions.sections", "tau", primer);
        }
        Ok(Value::Null)
    }
}

fn definition(tool: &Tool) -> Value {
    json!({
        "name": tool.name,
        "label": tool.name,
        "description": tool.description,
        "promptSnippet": tool.description.split_inclusive(". ").next().map(str::trim),
        "parameters": tool.schema(),
        "defaultActive": !tool.deferred,
        "constrainedSampling": if tool.strict { json!({"type": "json_schema", "strict": "prefer"}) } else { json!(false) },
        "migrates": tool.migration.is_some(),
        "annotations": {"readOnlyHint": tool.read_only},
    })
}
