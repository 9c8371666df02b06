//! Reading a page, and waiting for it.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tau_protocol::methods::browser::{Get, PagePicture, PageView, Reading, Screenshot, Wait};
use tau_protocol::{ErrorCode, RpcError};
use tau_screenshot::file;
use tau_service::{Call, Result};

use crate::devtools::PATIENCE;
use crate::page::{Load, Page, State};
use crate::script::outcome;
use crate::string;

const DEFAULT_WAIT_MS: u64 = 10_000;
/// No event tells when an expression comes true.
const WAIT_PAUSE: Duration = Duration::from_millis(20);
const CONSOLE_ROWS: usize = 100;
const MAX_PICTURE_SIDE: f64 = 16_384.0;
/// Makes a value of what JSON has no form for.
const PLAIN: &str = "async function () { const plain = (it) => \
    it instanceof Node ? it.outerHTML ?? it.textContent \
    : it instanceof Error || ['function', 'bigint', 'symbol'].includes(typeof it) ? String(it) \
    : !it || typeof it != 'object' ? it : typeof it.toJSON == 'function' ? it.toJSON() \
    : Symbol.iterator in it ? [...it].map(plain) \
    : Object.fromEntries(Object.entries(it).map(([key, value]) => [key, plain(value)])); \
    const it = await this; \
    try { return plain(it) } catch (error) { throw `the value has no JSON form: ${error.message}` } }";
const TRUTHY: &str = "async function () { return Boolean(await (typeof this == 'function' ? this() : this)) }";

impl Page {
    /// Runs script as the console would. If its value is an object, `finish` is called on that.
    fn evaluate(&self, script: &str, finish: &str, patience: Duration) -> Result<Value> {
        let tab = self.tab()?;
        let call = |method, params| outcome(tab.devtools.call_within(patience, &tab.session, method, params)?);
        // The timeout ends a loop that would otherwise hang the page for good.
        let params = json!({"expression": script, "replMode": true, "userGesture": true, "timeout": PATIENCE.as_millis() as u64});
        let mut result = call("Runtime.evaluate", params)?;
        if let Some(id) = result["objectId"].as_str().map(str::to_owned) {
            let params =
                json!({"objectId": id, "functionDeclaration": finish, "awaitPromise": true, "returnByValue": true});
            let finished = call("Runtime.callFunctionOn", params);
            tab.post("Runtime.releaseObject", json!({"objectId": id}));
            result = finished?;
        }
        Ok(result.get("unserializableValue").unwrap_or(&result["value"]).clone())
    }

    pub fn eval(&self, script: &str) -> Result<Value> {
        self.evaluate(script, PLAIN, PATIENCE)
    }

    pub fn add_script(&self, script: &str) -> Result<Value> {
        self.evaluate(script, "function () {}", PATIENCE)
    }

    pub fn get(&self, Get { what, selector, attr, property, .. }: Get) -> Result<String> {
        if what == Reading::Text {
            return self.lines("text", selector.as_deref());
        }
        let value = self.run(string(&json!(what)), selector.as_deref(), json!(attr.or(property)))?;
        Ok(string(&value).to_owned())
    }

    /// What a function of the script says of the page and its frames.
    pub fn lines(&self, function: &str, selector: Option<&str>) -> Result<String> {
        Ok(self.gather(PATIENCE, function, selector, Value::Null)?.iter().map(string).collect::<Vec<_>>().join("\n"))
    }

    pub fn shows(&self, text: &str, any_case: bool, patience: Duration) -> Result<bool> {
        Ok(!self.gather(patience, "shows", None, json!({"text": text, "anyCase": any_case}))?.is_empty())
    }

    pub fn screenshot(&self, request: &Screenshot, call: &Call) -> Result<PagePicture> {
        let destination = file::destination(request.output.as_deref(), call.origin.cwd.as_deref())?;
        let (tab, mut params) = (self.tab()?, json!({"captureBeyondViewport": request.full_page}));
        if request.full_page {
            let metrics = tab.call("Page.getLayoutMetrics", json!({}))?;
            let side = |name: &str| metrics["cssContentSize"][name].as_f64().unwrap_or(1.0).min(MAX_PICTURE_SIDE);
            params["clip"] = json!({"x": 0, "y": 0, "width": side("width"), "height": side("height"), "scale": 1});
        }
        let png = BASE64_STANDARD.decode(string(&tab.call("Page.captureScreenshot", params)?["data"]));
        let png = png.map_err(|error| RpcError::internal(error.to_string()))?;
        let side = |at: usize| png.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |it| u32::from_be_bytes(*it));
        let path = destination.save(&self.id().replace(':', "-"), |mut file| file.write_all(&png))?;
        Ok(PagePicture { path, width: side(16), height: side(20) })
    }

    /// Gives whether the conditions came to hold in time.
    pub fn wait_for(&self, wait: &Wait, call: &Call) -> Result<bool> {
        if [&wait.selector, &wait.text, &wait.url_contains, &wait.function].iter().all(|it| it.is_none())
            && wait.load_state.is_none()
        {
            return Err(RpcError::invalid_params("give a selector, text, url_contains, load_state or function"));
        }
        let (began, patience) = (Instant::now(), Duration::from_millis(wait.timeout_ms.unwrap_or(DEFAULT_WAIT_MS)));
        let left = || patience.saturating_sub(began.elapsed());
        let holds = || -> Result<bool> {
            let (patience, selector) = (left().max(Duration::from_secs(1)), wait.selector.as_deref());
            if self.run_within(patience, "holds", None, json!(wait))? != true
                || selector.is_some() && self.run_within(patience, "exists", selector, Value::Null)? != true
                || !wait.text.as_deref().map_or(Ok(true), |text| self.shows(text, false, patience))?
            {
                return Ok(false);
            }
            let Some(function) = &wait.function else { return Ok(true) };
            match self.evaluate(function, TRUTHY, patience) {
                Ok(value) => Ok(!["null", "false", "0", "\"\"", "\"NaN\""].contains(&&*value.to_string())),
                Err(error) if error.message.contains("SyntaxError") => Err(error),
                // What it looks at may not exist yet.
                Err(_) => Ok(false),
            }
        };
        loop {
            let is_between_pages = || matches!(self.state().load, Load::Requested | Load::Started);
            match if is_between_pages() { Ok(false) } else { holds() } {
                Ok(true) => return Ok(true),
                Err(error)
                    if !matches!(error.code, ErrorCode::Timeout | ErrorCode::NotFound)
                        && self.state().load == Load::Done =>
                {
                    return Err(error);
                }
                _ if left().is_zero() || call.is_cancelled() => return Ok(false),
                _ => drop(self.wait(WAIT_PAUSE.min(left()), |_| false)),
            }
        }
    }

    /// Waits until `is_over`, the page's closing or the caller's leaving.
    pub fn wait_during(self: &Arc<Self>, call: &Call, is_over: impl Fn(&State) -> bool) {
        let has_left = Arc::new(AtomicBool::new(false));
        let (page, flag) = (Arc::clone(self), Arc::clone(&has_left));
        call.on_cancel(move || page.change(|_| flag.store(true, Ordering::Relaxed)));
        drop(self.wait(Duration::MAX, |state| is_over(state) || has_left.load(Ordering::Relaxed)));
    }

    pub fn watch(self: &Arc<Self>, after: u64, call: &Call) -> PageView {
        self.wait_during(call, |state| state.version > after);
        let mut state = self.state();
        let entries = &state.document.console.entries;
        let last = entries.iter().skip(entries.len().saturating_sub(CONSOLE_ROWS));
        let mut view = PageView {
            version: state.version,
            console: state.shows_console.then(|| last.cloned().collect()),
            query: state.query.clone(),
            searches: state.searches,
            dialog: state.document.dialog.clone(),
            folder: state.folder.as_ref().map(|folder| folder.display().to_string()),
            ..PageView::default()
        };
        view.png = state.picture.take();
        let wants_text = state.viewport.is_none() && state.load != Load::Started;
        drop(state);
        if wants_text {
            let lines = self.gather(PATIENCE, "read", None, Value::Null);
            view.lines = lines.ok().and_then(|lines| serde_json::from_value(lines.into()).ok());
        }
        PageView { page: self.info(), ..view }
    }
}
