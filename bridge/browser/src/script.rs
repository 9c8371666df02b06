//! Calling the functions of `script/` in a page and in its frames. Selectors and arguments travel as values.

use std::sync::LazyLock;
use std::time::Duration;

use serde_json::{Value, json};
use tau_protocol::{ErrorCode, RpcError};
use tau_service::Result;

use crate::console;
use crate::devtools::PATIENCE;
use crate::page::{Page, Tab};
use crate::string;

/// Our script lives in a world of its own, where the page's scripts can neither see nor change it.
pub const WORLD: &str = "tau";
/// A stuck advertisement must not hold up the reading of its page.
const FRAME_PATIENCE: Duration = Duration::from_secs(1);
const MAX_FRAMES: usize = 64;

/// The modules as one block, which keeps their names to itself.
static SCRIPT: LazyLock<String> = LazyLock::new(|| {
    let modules = [
        include_str!("script/elements.js"),
        include_str!("script/readable.js"),
        include_str!("script/snapshot.js"),
        include_str!("script/functions.js"),
    ];
    let lines = modules.into_iter().flat_map(str::lines).filter(|line| !line.starts_with("import "));
    let body: Vec<_> = lines.map(|line| line.trim_start_matches("export ")).collect();
    format!("\"use strict\"; if (typeof tau !== \"function\") {{\n{}\n}}", body.join("\n"))
});

/// Our world in one frame.
#[derive(Clone)]
struct World {
    /// A frame of another site has a process, and so a session, of its own.
    tab: Tab,
    context: Value,
    /// The names of the frames that lead here, which start its references.
    path: String,
    patience: Duration,
}

/// Where a selector led.
struct Found {
    value: Value,
    world: World,
    /// The frames on the way, outermost first: the world that each is in, and its reference there.
    frames: Vec<(World, String)>,
}

/// The result of running script, or what it threw.
pub fn outcome(mut answer: Value) -> Result<Value> {
    match &answer["exceptionDetails"] {
        Value::Null => Ok(answer["result"].take()),
        details => Err(RpcError::invalid_params(console::exception(details))),
    }
}

impl World {
    fn open(tab: Tab, frame: &str, path: String, patience: Duration) -> Result<Self> {
        let mut world = Self { tab, context: Value::Null, path, patience };
        let mut made = world.call("Page.createIsolatedWorld", json!({"frameId": frame, "worldName": WORLD}))?;
        world.context = made["executionContextId"].take();
        outcome(world.call("Runtime.evaluate", json!({"expression": *SCRIPT, "contextId": world.context}))?)?;
        Ok(world)
    }

    /// The script reports its own failures as values, so a refusal here means that the document was replaced.
    fn call(&self, method: &str, params: Value) -> Result<Value> {
        self.tab.devtools.call_within(self.patience, &self.tab.session, method, params).map_err(|error| {
            match error.code {
                ErrorCode::InvalidParams => {
                    RpcError::not_found(format!("the page changed meanwhile ({})", error.message))
                }
                _ => error,
            }
        })
    }

    fn apply(&self, function: &str, argument: Value) -> Result<Value> {
        let call = json!({
            "functionDeclaration": format!("(it) => {function}(it)"),
            "arguments": [{"value": argument}],
            "executionContextId": self.context,
            "awaitPromise": true,
        });
        outcome(self.call("Runtime.callFunctionOn", call)?)
    }
}

impl Page {
    fn main_world(&self, patience: Duration) -> Result<World> {
        let tab = self.tab()?;
        if let Some(context) = self.state().document.context.clone() {
            return Ok(World { tab, context, path: String::new(), patience });
        }
        let world = World::open(tab.clone(), &tab.target, String::new(), patience)?;
        self.state().document.context = Some(world.context.clone());
        Ok(world)
    }

    /// The world in the frame that has this name in `outer`.
    fn enter(&self, outer: &World, name: &str, patience: Duration) -> Result<World> {
        let element = json!({"objectId": outer.apply("tauElement", name.into())?["objectId"]});
        let described = outer.call("DOM.describeNode", element.clone());
        outer.tab.post("Runtime.releaseObject", element);
        let frame = string(&described?["node"]["frameId"]).to_owned();
        let session = self.state().frame_sessions.get(&frame).unwrap_or(&outer.tab.session).clone();
        World::open(Tab { session, ..outer.tab.clone() }, &frame, format!("{}{name}", outer.path), patience)
    }

    fn ask(&self, world: &World, name: &str, selector: Option<&str>, argument: &Value) -> Result<Value> {
        let last = self.state().last_reference;
        let request =
            json!({"name": name, "selector": selector, "argument": argument, "path": world.path, "last": last});
        // One string crosses much faster than the same data as the protocol's objects.
        let answer: Value = serde_json::from_str(string(&world.apply("tau", request)?["value"]))
            .map_err(|error| RpcError::internal(error.to_string()))?;
        let mut state = self.state();
        state.last_reference = state.last_reference.max(answer["last"].as_u64().unwrap_or_default());
        answer["error"].as_str().map_or(Ok(()), |error| Err(RpcError::invalid_params(error))).map(|()| answer)
    }

    fn follow(&self, patience: Duration, function: &str, selector: Option<&str>, argument: &Value) -> Result<Found> {
        let attempt = || {
            let (mut world, mut frames) = (self.main_world(patience)?, Vec::new());
            let mut answer = self.ask(&world, function, selector, argument)?;
            while let Some(name) = answer["enter"].as_str() {
                let inner = self.enter(&world, name, patience)?;
                frames.push((std::mem::replace(&mut world, inner), format!("@{name}")));
                answer = self.ask(&world, function, answer["selector"].as_str(), argument)?;
            }
            Ok(Found { value: answer["value"].take(), world, frames })
        };
        let found = attempt().or_else(|error: RpcError| {
            if error.code != ErrorCode::NotFound {
                return Err(error);
            }
            self.state().document.context = None;
            attempt()
        });
        found.map_err(|error| about(selector, error))
    }

    pub fn run(&self, function: &str, selector: Option<&str>, argument: Value) -> Result<Value> {
        self.run_within(PATIENCE, function, selector, argument)
    }

    pub fn run_within(&self, patience: Duration, function: &str, selector: Option<&str>, with: Value) -> Result<Value> {
        Ok(self.follow(patience, function, selector, &with)?.value)
    }

    /// For a function that gives a list, in which `{frame, argument}` stands for the list of that frame.
    pub fn gather(
        &self,
        patience: Duration,
        function: &str,
        selector: Option<&str>,
        with: Value,
    ) -> Result<Vec<Value>> {
        let Found { value, world, .. } = self.follow(patience, function, selector, &with)?;
        let mut items = Vec::new();
        self.expand(&world, function, value, &mut items, &mut { MAX_FRAMES });
        Ok(items)
    }

    fn expand(&self, world: &World, function: &str, list: Value, items: &mut Vec<Value>, room: &mut usize) {
        let Value::Array(list) = list else { return };
        for item in list {
            let Some(name) = item["frame"].as_str() else {
                items.push(item);
                continue;
            };
            let Some(left) = room.checked_sub(1) else { continue };
            *room = left;
            let read = self.enter(world, name, FRAME_PATIENCE).and_then(|inner| {
                let inner = World { patience: world.patience, ..inner };
                Ok((self.ask(&inner, function, None, &item["argument"])?["value"].take(), inner))
            });
            if let Ok((list, inner)) = read {
                self.expand(&inner, function, list, items, room);
            }
        }
    }

    /// Scrolls to an element, and gives the point of the window at which a click reaches it.
    pub fn point(&self, selector: &str) -> Result<Value> {
        let aim = || {
            let Found { value, world, frames } = self.follow(PATIENCE, "point", Some(selector), &Value::Null)?;
            let point = frames.iter().rev().try_fold(value, |point, (outer, frame)| {
                Ok(self.ask(outer, "pointThrough", Some(frame), &point)?["value"].take())
            });
            Ok::<_, RpcError>((point.map_err(|error| about(Some(selector), error)), world))
        };
        let (point, world) = aim()?;
        if world.tab.session == self.tab()?.session {
            return point;
        }
        // The browser picks the process that gets a click by what was last drawn.
        self.run("drawn", None, Value::Null)?;
        self.ask(&world, "drawn", None, &Value::Null)?;
        aim()?.0
    }
}

fn about(selector: Option<&str>, error: RpcError) -> RpcError {
    match (error.code, selector) {
        (ErrorCode::InvalidParams, Some(selector)) => {
            RpcError::invalid_params(format!("{selector}: {}", error.message))
        }
        _ => error,
    }
}
