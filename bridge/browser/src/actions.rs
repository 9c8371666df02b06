//! Acting on a page. Clicks and keys are the browser's own input events, which a page cannot tell from a person's.

use std::time::Duration;

use serde_json::{Value, json};
use tau_protocol::methods::browser::Stroke;
use tau_protocol::{Done, ErrorCode, RpcError};
use tau_service::Result;

use crate::devtools::PATIENCE;
use crate::page::{Load, Page, Tab};
use crate::{files, keys, list};

/// τ-mux's clients give up on a call after 5 s.
const LOAD_PATIENCE: Duration = Duration::from_secs(4);
const STUCK_AFTER: Duration = Duration::from_secs(1);
const MAX_TYPED_CHARACTERS: usize = 10_000;

impl Page {
    pub fn navigate(&self, url: &str) -> Result<Done> {
        let tab = self.tab_to_leave()?;
        let answer = tab.call("Page.navigate", json!({"url": url})).map_err(|error| {
            if error.code != ErrorCode::Timeout {
                return error;
            }
            // Until it ends, the browser holds back every call to the page.
            tab.post("Page.stopLoading", json!({}));
            RpcError::timeout(format!("cannot load {url}: no answer within {} s", PATIENCE.as_secs()))
        })?;
        self.settle();
        match answer["errorText"].as_str() {
            // The server's own error page is a page.
            None | Some("net::ERR_HTTP_RESPONSE_CODE_FAILURE") => Ok(Done),
            Some(files::REFUSED) if url.starts_with("file:") => {
                Err(RpcError::refused(format!("cannot load {url}: an agent's pane opens only files in its directory")))
            }
            Some(cause) => Err(RpcError::not_found(format!("cannot load {url}: {cause}"))),
        }
    }

    pub fn reload(&self) -> Result<Done> {
        self.load("Page.reload", json!({}))
    }

    pub fn step(&self, by: i64) -> Result<Done> {
        let history = self.tab()?.call("Page.getNavigationHistory", json!({}))?;
        let index = usize::try_from(history["currentIndex"].as_i64().unwrap_or_default() + by).ok();
        let entry = index.and_then(|index| list(&history["entries"]).get(index));
        let entry = entry.ok_or_else(|| RpcError::not_found("there is no page in that direction"))?;
        self.load("Page.navigateToHistoryEntry", json!({"entryId": entry["id"]}))
    }

    fn load(&self, method: &str, params: Value) -> Result<Done> {
        let tab = self.tab_to_leave()?;
        self.change(|state| state.load = Load::Requested);
        let answer = tab.call(method, params);
        self.settle();
        answer.map(|_| Done)
    }

    /// Ends a script that is stuck, since the next page would wait for it.
    fn tab_to_leave(&self) -> Result<Tab> {
        let tab = self.tab()?;
        let ping =
            || tab.devtools.call_within(STUCK_AFTER, &tab.session, "Runtime.evaluate", json!({"expression": ""}));
        let is_held_back = self.state().load == Load::Started;
        if !is_held_back && ping().is_err_and(|error| error.code == ErrorCode::Timeout) {
            tab.post("Runtime.terminateExecution", json!({}));
        }
        Ok(tab)
    }

    /// Gives a navigation time to end, so that the next call meets the new page.
    fn settle(&self) {
        let load = self.wait(LOAD_PATIENCE, |state| state.load == Load::Done).load;
        if load == Load::Requested {
            self.change(|state| state.load = Load::Done);
        }
    }

    /// Sends the events without waiting between them, and then waits for a navigation that they began.
    fn input(&self, method: &str, mut events: Vec<Value>) -> Result<Done> {
        let (tab, Some(last)) = (self.tab()?, events.pop()) else { return Ok(Done) };
        let was_loading = self.state().load != Load::Done;
        events.into_iter().for_each(|event| tab.post(method, event));
        tab.call(method, last)?;
        if !was_loading {
            // Input is acknowledged on another channel than the page's events. This answer comes after them.
            let _ =
                tab.devtools.call_within(LOAD_PATIENCE, &tab.session, "Runtime.evaluate", json!({"expression": ""}));
            self.settle();
        }
        Ok(Done)
    }

    /// With no clicks, it hovers.
    pub fn click(&self, selector: &str, clicks: u8) -> Result<Done> {
        let point = self.point(selector)?;
        let event = |kind: &str, count: u8| {
            let button = if count == 0 { "none" } else { "left" };
            json!({"type": kind, "x": point["x"], "y": point["y"], "button": button, "clickCount": count})
        };
        let presses = (1..=clicks).flat_map(|count| [event("mousePressed", count), event("mouseReleased", count)]);
        self.input("Input.dispatchMouseEvent", [event("mouseMoved", 0)].into_iter().chain(presses).collect())
    }

    pub fn check(&self, selector: &str, wanted: bool) -> Result<Done> {
        let is_checked = || self.run("checked", Some(selector), Value::Null);
        if is_checked()? != wanted {
            self.click(selector, 1)?;
            // The click may rightly have taken the element away.
            if is_checked().is_ok_and(|checked| checked != wanted) {
                return Err(RpcError::invalid_params(format!("{selector}: clicking it did not change it")));
            }
        }
        Ok(Done)
    }

    pub fn press(&self, key: &str, only: Option<Stroke>) -> Result<Done> {
        let strokes = keys::events(key)?.into_iter().zip([Stroke::Down, Stroke::Up]);
        let wanted = strokes.filter(|(_, stroke)| only.is_none_or(|only| only == *stroke));
        self.input("Input.dispatchKeyEvent", wanted.map(|(event, _)| event).collect())
    }

    pub fn type_text(&self, selector: Option<&str>, text: &str) -> Result<Done> {
        if text.chars().count() > MAX_TYPED_CHARACTERS {
            return Err(RpcError::limit(format!("type takes {MAX_TYPED_CHARACTERS} characters; use fill for more")));
        }
        if selector.is_some() {
            self.act("moveToEnd", selector, Value::Null)?;
        }
        let events: Result<Vec<_>> =
            text.replace("\r\n", "\n").chars().map(|key| keys::events(&key.to_string())).collect();
        self.input("Input.dispatchKeyEvent", events?.into_iter().flatten().collect())
    }

    /// Without a selector, the text goes in where the focus is, as a paste would.
    pub fn fill(&self, selector: &str, text: &str) -> Result<Done> {
        if !selector.is_empty() && self.run("beginFill", Some(selector), text.into())? == false {
            return Ok(Done);
        }
        match text {
            "" => self.press("Delete", None),
            _ => self.tab()?.call("Input.insertText", json!({"text": text})).map(|_| Done),
        }
    }

    /// Calls a function of the script for its effect.
    pub fn act(&self, function: &str, selector: Option<&str>, argument: Value) -> Result<Done> {
        self.run(function, selector, argument).map(|_| Done)
    }

    pub fn find(&self, query: String) -> Result<Done> {
        if self.run("find", None, query.as_str().into())? == false && !self.shows(&query, true, PATIENCE)? {
            return Err(RpcError::not_found(format!("{query:?} is not on the page")));
        }
        self.change(|state| (state.query, state.searches) = (query, state.searches + 1));
        Ok(Done)
    }
}
