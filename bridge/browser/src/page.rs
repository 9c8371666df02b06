//! One pane's page: what its events have told us, and calls into it.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::{Value, json};
use tau_agent::lock;
use tau_protocol::methods::browser::{PageInfo, Viewport};
use tau_protocol::{ErrorCode, RpcError, SurfaceId};
use tau_service::Result;

use crate::console::{self, Console};
use crate::devtools::{self, DevTools};
use crate::{address, string};

/// Our script lives in a world of its own, where the page's scripts can neither see nor change it.
const WORLD: &str = "tau";
/// The block keeps its names to itself, and the test keeps two callers from both installing it.
const SCRIPT: &str = concat!("\"use strict\"; if (typeof tau !== \"function\") {", include_str!("page.js"), "}");
/// The size of a page that shows as text.
const DESKTOP: Viewport = Viewport { width: 1280, height: 800 };

pub struct Page {
    pub surface: SurfaceId,
    /// Whether the pane was opened for it, and so closes with it.
    pub owns_pane: bool,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Clone)]
pub struct Tab {
    pub devtools: Arc<DevTools>,
    /// Also the id of its main frame.
    pub target: String,
    pub session: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Load {
    #[default]
    Done,
    /// Asked for, and it may come to nothing.
    Requested,
    /// The old page is still there, and the browser holds our calls back.
    Started,
    Committed,
}

#[derive(Default)]
pub struct State {
    /// `None` after a crash.
    pub tab: Option<Tab>,
    pub is_closed: bool,
    /// Grows with each change that the viewer would show.
    pub version: u64,
    pub url: String,
    pub title: String,
    pub load: Load,
    pub document: Document,
    pub viewport: Option<Viewport>,
    pub picture: Option<String>,
    pub shows_console: bool,
    pub query: String,
    pub searches: u64,
    /// The text with which to accept the next dialog.
    pub next_answer: Option<String>,
    /// A reference is never given out twice, so an old one cannot mean a new element.
    pub last_reference: u64,
}

/// What ends with a navigation.
#[derive(Default)]
pub struct Document {
    context: Option<Value>,
    pub console: Console,
    pub dialog: String,
    /// The number of the reference to each DOM node.
    pub references: HashMap<u64, u64>,
}

impl Tab {
    pub fn call(&self, method: &str, params: Value) -> Result<Value> {
        self.devtools.call(&self.session, method, params)
    }

    pub fn post(&self, method: &str, params: Value) {
        self.devtools.post(&self.session, method, params);
    }

    pub fn close(&self) {
        self.devtools.post("", "Target.closeTarget", json!({"targetId": self.target}));
        self.devtools.abandon(&self.session);
    }

    /// Sizes the page, and starts or stops its pictures.
    pub fn show(&self, viewport: Option<&Viewport>) {
        let Viewport { width, height } = viewport.unwrap_or(&DESKTOP);
        self.post("Page.stopScreencast", json!({}));
        let metrics = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.post("Emulation.setDeviceMetricsOverride", metrics);
        if viewport.is_some() {
            self.post("Page.startScreencast", json!({"format": "png"}));
        }
    }
}

/// The result of running script, or what it threw.
pub fn outcome(mut answer: Value) -> Result<Value> {
    match &answer["exceptionDetails"] {
        Value::Null => Ok(answer["result"].take()),
        details => Err(RpcError::invalid_params(console::exception(details))),
    }
}

impl Page {
    pub fn new(surface: SurfaceId, owns_pane: bool) -> Self {
        let state = State { url: address::BLANK.to_owned(), version: 1, ..State::default() };
        Self { surface, owns_pane, state: Mutex::new(state), changed: Condvar::new() }
    }

    pub fn id(&self) -> String {
        format!("browser:{}", self.surface.0)
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state();
        state.version += 1;
        self.changed.notify_all();
        change(&mut state)
    }

    /// Returns early if the page is closed.
    pub fn wait(&self, patience: Duration, is_over: impl Fn(&State) -> bool) -> MutexGuard<'_, State> {
        let waited = self.changed.wait_timeout_while(self.state(), patience, |it| !it.is_closed && !is_over(it));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }

    pub fn tab(&self) -> Result<Tab> {
        self.state().tab.clone().ok_or_else(devtools::crashed)
    }

    pub fn open_tab(&self, devtools: Arc<DevTools>) -> Result<()> {
        // In a window of its own, no page is a background tab, which would not be drawn.
        let created = devtools.call("", "Target.createTarget", json!({"url": address::BLANK, "newWindow": true}))?;
        let target = string(&created["targetId"]).to_owned();
        let attached = devtools.call("", "Target.attachToTarget", json!({"targetId": target, "flatten": true}))?;
        let tab = Tab { devtools, target, session: string(&attached["sessionId"]).to_owned() };
        for method in ["Inspector.enable", "Page.enable", "Runtime.enable", "Log.enable"] {
            tab.post(method, json!({}));
        }
        tab.post("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        tab.call("Runtime.addBinding", json!({"name": "tauChanged", "executionContextName": WORLD}))?;
        self.change(|state| {
            tab.show(state.viewport.as_ref());
            (state.tab, state.document) = (Some(tab), Document::default());
        });
        Ok(())
    }

    /// Closes its tab, or what a crash left of it.
    pub fn lose_tab(&self) {
        self.change(|state| {
            state.load = Load::Done;
            state.tab.take().inspect(Tab::close);
        });
    }

    pub fn info(&self) -> PageInfo {
        // The browser answers this itself, even for a page that hangs. No event tells of a title that a script set.
        let asked = |tab: Tab| tab.devtools.call("", "Target.getTargetInfo", json!({"targetId": tab.target}));
        let target = self.tab().and_then(asked);
        let mut state = self.state();
        if let Ok(target) = target {
            state.title = string(&target["targetInfo"]["title"]).to_owned();
        }
        PageInfo {
            id: self.id(),
            surface_id: Some(self.surface),
            url: state.url.clone(),
            title: state.title.clone(),
            zoom: 1,
            partition: "tau".to_owned(),
            loading: state.load != Load::Done,
            errors: state.document.console.errors,
            crashed: state.tab.is_none(),
        }
    }

    pub fn hear(&self, tab: &Tab, method: &str, mut event: Value) {
        let is_main = event["frameId"] == *tab.target;
        match method {
            "Inspector.targetCrashed" | "Inspector.detached" => self.lose_tab(),
            "Runtime.bindingCalled" => self.change(|_| ()),
            "Runtime.consoleAPICalled" => self.change(|state| state.document.console.hear_call(&event)),
            "Runtime.exceptionThrown" => {
                self.change(|state| state.document.console.hear_exception(&event["exceptionDetails"]));
            }
            "Log.entryAdded" => self.change(|state| state.document.console.hear_log(&event["entry"])),
            "Page.frameRequestedNavigation" if is_main && event["disposition"] == "currentTab" => {
                self.change(|state| state.load = Load::Requested);
            }
            "Page.frameStartedLoading" if is_main => self.change(|state| state.load = Load::Started),
            "Page.frameStoppedLoading" if is_main => self.change(|state| state.load = Load::Done),
            "Page.navigatedWithinDocument" if is_main => self.change(|state| {
                state.url = string(&event["url"]).to_owned();
                state.load = if state.load == Load::Requested { Load::Done } else { state.load };
            }),
            "Page.frameNavigated" if event["frame"]["id"] == *tab.target => self.change(|state| {
                let frame = &event["frame"];
                let url = format!("{}{}", string(&frame["url"]), string(&frame["urlFragment"]));
                state.url = frame["unreachableUrl"].as_str().map_or(url, str::to_owned);
                state.load = if state.load == Load::Done { Load::Done } else { Load::Committed };
                state.document = Document::default();
            }),
            "Page.screencastFrame" => {
                tab.post("Page.screencastFrameAck", json!({"sessionId": event["sessionId"]}));
                if let Value::String(png) = event["data"].take() {
                    self.change(|state| state.picture = Some(png));
                }
            }
            "Page.javascriptDialogOpening" => self.change(|state| answer_dialog(state, tab, &event)),
            _ => {}
        }
    }

    fn context(&self, tab: &Tab) -> Result<Value> {
        if let Some(context) = self.state().document.context.clone() {
            return Ok(context);
        }
        let mut world = tab.call("Page.createIsolatedWorld", json!({"frameId": tab.target, "worldName": WORLD}))?;
        let context = world["executionContextId"].take();
        outcome(tab.call("Runtime.evaluate", json!({"expression": SCRIPT, "contextId": context}))?)?;
        self.state().document.context = Some(context.clone());
        Ok(context)
    }

    /// Calls a function of page.js. The selector and the argument travel as values, never as source.
    pub fn run(&self, function: &str, selector: Option<&str>, argument: Value) -> Result<Value> {
        let tab = self.tab()?;
        let attempt = || {
            let context = self.context(&tab)?;
            let subject = match selector.and_then(|selector| selector.strip_prefix("@e")) {
                Some(number) => self.referenced(&tab, &context, number)?,
                None => json!({"value": selector}),
            };
            let call = json!({
                "functionDeclaration": "(name, subject, argument) => tau(name, subject, argument)",
                "arguments": [{"value": function}, subject, {"value": argument}],
                "executionContextId": context,
                "returnByValue": true,
            });
            let answer = tab.call("Runtime.callFunctionOn", call);
            if subject["objectId"].is_string() {
                tab.post("Runtime.releaseObject", subject);
            }
            outcome(answer?)
        };
        // The script reports its own failures as values, so this one means that the document was replaced.
        let mut result = attempt().or_else(|error: RpcError| {
            self.state().document.context = None;
            if error.code == ErrorCode::InvalidParams { attempt() } else { Err(error) }
        })?;
        match result["value"]["error"].as_str() {
            Some(error) => Err(RpcError::invalid_params(format!("{}: {error}", selector.unwrap_or("the page")))),
            None => Ok(result["value"]["value"].take()),
        }
    }

    fn referenced(&self, tab: &Tab, context: &Value, number: &str) -> Result<Value> {
        let stale = || RpcError::not_found(format!("@e{number} is not on this page; take a new snapshot"));
        let wanted: u64 = number.parse().map_err(|_| stale())?;
        let node = self.state().document.references.iter().find(|(_, it)| **it == wanted).map(|(node, _)| *node);
        let params = json!({"backendNodeId": node.ok_or_else(stale)?, "executionContextId": context});
        Ok(json!({"objectId": tab.call("DOM.resolveNode", params).map_err(|_| stale())?["object"]["objectId"]}))
    }
}

/// A dialog stops its page, so each is answered at once.
fn answer_dialog(state: &mut State, tab: &Tab, dialog: &Value) {
    let kind = string(&dialog["type"]);
    let answer = if matches!(kind, "confirm" | "prompt") { state.next_answer.take() } else { Some(String::new()) };
    let verdict = if answer.is_some() { "accepted" } else { "dismissed" };
    let text = answer.as_deref().filter(|text| !text.is_empty()).unwrap_or(string(&dialog["defaultPrompt"]));
    tab.post("Page.handleJavaScriptDialog", json!({"accept": answer.is_some(), "promptText": text}));
    state.document.dialog = format!("{kind} {verdict}: {}", string(&dialog["message"]));
    state.document.console.add("dialog", &state.document.dialog, "");
}
