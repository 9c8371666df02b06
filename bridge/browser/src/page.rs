//! One pane's page: what its events have told us.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::{Value, json};
use tau_agent::lock;
use tau_protocol::SurfaceId;
use tau_protocol::methods::browser::{PageInfo, Viewport};
use tau_service::Result;

use crate::console::Console;
use crate::devtools::{self, DevTools};
use crate::rest::Attention;
use crate::script::WORLD;
use crate::{address, string};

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
    pub window: u64,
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
    /// By frame: the sessions of those that run in another process.
    pub frame_sessions: HashMap<String, String>,
    /// The windows that the page opened and that have no address yet.
    pub popups: HashSet<String>,
    pub attention: Attention,
    /// The only folder whose files may be opened.
    pub folder: Option<PathBuf>,
}

/// What ends with a navigation.
#[derive(Default)]
pub struct Document {
    pub context: Option<Value>,
    pub console: Console,
    pub dialog: String,
}

impl Tab {
    pub fn call(&self, method: &str, params: Value) -> Result<Value> {
        self.devtools.call(&self.session, method, params)
    }

    pub fn post(&self, method: &str, params: Value) {
        self.devtools.post(&self.session, method, params);
    }

    /// Asks for the console, for news of changes, and for the same of the frames that other processes run.
    fn listen(&self) {
        self.post("Runtime.enable", json!({}));
        self.post("Log.enable", json!({}));
        self.post("Runtime.addBinding", json!({"name": "tauChanged", "executionContextName": WORLD}));
        let frames = json!({"autoAttach": true, "waitForDebuggerOnStart": false, "flatten": true, "filter": [{"type": "iframe"}]});
        self.post("Target.setAutoAttach", frames);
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
        self.change_unseen(|state| {
            state.version += 1;
            change(state)
        })
    }

    /// For what the viewer does not show.
    pub fn change_unseen<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state();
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
        let window = devtools.call("", "Browser.getWindowForTarget", json!({"targetId": target}))?["windowId"].as_u64();
        let session = string(&attached["sessionId"]).to_owned();
        let tab = Tab { devtools, target, session, window: window.unwrap_or_default() };
        tab.post("Inspector.enable", json!({}));
        tab.post("Page.enable", json!({}));
        tab.listen();
        tab.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}))?;
        self.change(|state| {
            tab.show(state.viewport.as_ref());
            (state.tab, state.document, state.attention.is_resting) = (Some(tab), Document::default(), false);
            state.confine(state.folder.clone());
        });
        Ok(())
    }

    /// Closes its tab, or what a crash left of it.
    pub fn lose_tab(&self) {
        self.change(|state| {
            state.load = Load::Done;
            let Some(tab) = state.tab.take() else { return };
            state.frame_sessions.drain().for_each(|(_, session)| tab.devtools.abandon(&session));
            state.popups.drain().for_each(|popup| tab.devtools.close(&popup));
            tab.devtools.close(&tab.target);
            tab.devtools.abandon(&tab.session);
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

    /// The tab, if `session` is its own or that of one of its frames.
    pub fn tab_with(&self, session: &str) -> Option<Tab> {
        let state = self.state();
        let is_frame = state.frame_sessions.values().any(|it| it == session);
        state.tab.as_ref().filter(|tab| is_frame || tab.session == session).cloned()
    }

    pub fn hear(&self, tab: &Tab, session: &str, method: &str, mut event: Value) {
        let is_main = event["frameId"] == *tab.target;
        match method {
            "Inspector.targetCrashed" | "Inspector.detached" if session == tab.session => self.lose_tab(),
            "Target.attachedToTarget" => self.change(|state| {
                let session = string(&event["sessionId"]).to_owned();
                state.frame_sessions.insert(string(&event["targetInfo"]["targetId"]).to_owned(), session.clone());
                Tab { session, ..tab.clone() }.listen();
            }),
            "Target.detachedFromTarget" => {
                tab.devtools.abandon(string(&event["sessionId"]));
                self.change(|state| state.frame_sessions.retain(|_, session| event["sessionId"] != **session));
            }
            "Fetch.requestPaused" => self.state().judge_request(tab, &event),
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
