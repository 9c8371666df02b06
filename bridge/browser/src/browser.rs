//! The service's state: one Chromium, its pages, and when they start and end.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::Child;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{env, fs, process, thread};

use serde_json::{Value, json};
use tau_agent::lock;
use tau_protocol::methods::browser::{Attach, Opened, PageInfo, Visit};
use tau_protocol::methods::{arrange, surface};
use tau_protocol::now_ms;
use tau_protocol::services::HT_VARIABLE;
use tau_protocol::{Direction, Done, Placement, RpcError, SurfaceId};
use tau_service::{Call, Link, Result};

use crate::devtools::DevTools;
use crate::history::History;
use crate::page::{Page, Tab};
use crate::{address, chromium, cookies, string};

/// With no page left, Chromium and the service end after this long without a call.
const LINGER: Duration = Duration::from_secs(1);
const EXIT_PATIENCE: Duration = Duration::from_secs(5);
const MAX_PAGES: usize = 32;
/// Chromium forgets these when it ends, which it does whenever no pane is open.
const SESSION_COOKIES: &str = "session-cookies.json";

pub struct Browser {
    folder: PathBuf,
    pub history: History,
    running: Mutex<Option<Running>>,
    pages: Mutex<BTreeMap<SurfaceId, Arc<Page>>>,
    /// Held while a page is made or removed.
    opening: Mutex<()>,
    /// Keeps an older answer about the panes from coming after a newer one.
    looking: Mutex<()>,
    /// How many calls have begun, and how many have ended.
    calls: Mutex<(u64, u64)>,
}

struct Running {
    devtools: Arc<DevTools>,
    child: Arc<Mutex<Child>>,
    /// Disconnects once the process has ended.
    ended: Receiver<()>,
}

impl Browser {
    pub fn new() -> Self {
        let folder = tau_protocol::state_dir(&tau_protocol::socket_path(None)).join("browser");
        let (running, pages, opening, looking, calls) = Default::default();
        Self { history: History(folder.join("history.jsonl")), folder, running, pages, opening, looking, calls }
    }

    /// Runs `work`, and afterwards ends the service if nothing else needs it.
    pub fn busy<T>(self: &Arc<Self>, work: impl FnOnce() -> T) -> T {
        lock(&self.calls).0 += 1;
        let result = work();
        let mut calls = lock(&self.calls);
        calls.1 += 1;
        if calls.0 == calls.1 && self.pages().is_empty() {
            let (browser, seen) = (Arc::clone(self), *calls);
            thread::spawn(move || {
                thread::sleep(LINGER);
                browser.quit_if(|| *lock(&browser.calls) == seen);
                if *lock(&browser.calls) == seen {
                    process::exit(0);
                }
            });
        }
        result
    }

    /// Starts Chromium unless it runs.
    pub fn devtools(self: &Arc<Self>) -> Result<Arc<DevTools>> {
        let mut running = lock(&self.running);
        if let Some(running) = running.as_ref().filter(|running| running.devtools.is_alive()) {
            return Ok(Arc::clone(&running.devtools));
        }
        // The last one holds the profile until it has gone.
        running.take().inspect(Running::end);
        let (child, commands, answers) = chromium::start(&self.folder)?;
        let (devtools, child) = (Arc::new(DevTools::new(commands)), Arc::new(Mutex::new(child)));
        let (alive, ended) = mpsc::channel();
        *running = Some(Running { devtools: Arc::clone(&devtools), child: Arc::clone(&child), ended });
        let (browser, heard) = (Arc::clone(self), Arc::clone(&devtools));
        thread::spawn(move || {
            heard.listen(answers, |event| browser.hear(&heard, event));
            browser.find_tab(|tab| Arc::ptr_eq(&tab.devtools, &heard)).for_each(|(page, _)| page.lose_tab());
            while matches!(lock(&child).try_wait(), Ok(None)) {
                thread::sleep(Duration::from_millis(10));
            }
            drop(alive);
        });
        devtools.call("", "Target.setDiscoverTargets", json!({"discover": true})).map_err(|_| {
            let log = self.folder.join(chromium::LOG);
            let said = fs::read_to_string(&log).unwrap_or_default();
            let last = said.lines().last().unwrap_or("it gave no reason");
            RpcError::spawn_failed(format!("the browser did not start: {last} (its log is {})", log.display()))
        })?;
        devtools.post("", "Browser.setDownloadBehavior", json!({"behavior": "deny"}));
        // Chromium drops the session cookies when its last window closes, so this one never does.
        devtools.call("", "Target.createTarget", json!({"url": address::BLANK, "newWindow": true}))?;
        let saved = self.folder.join(SESSION_COOKIES);
        if let Ok(data) = fs::read_to_string(&saved) {
            let restored = cookies::parse(&data, None).and_then(|parsed| cookies::set(&devtools, parsed));
            match restored {
                Ok(_) => drop(fs::remove_file(saved)),
                Err(error) => eprintln!("cannot restore the session cookies: {error}"),
            }
        }
        Ok(devtools)
    }

    pub fn quit_if(&self, is_unused: impl FnOnce() -> bool) {
        let mut slot = lock(&self.running);
        let Some(running) = slot.take_if(|_| is_unused()) else { return };
        if let Ok(mut kept) = cookies::list(&running.devtools, None) {
            kept.retain(|cookie| cookie.expires.is_none());
            let write = |mut file: &fs::File| file.write_all(cookies::export(&kept, None).as_bytes());
            if let Err(error) = tau_protocol::files::replace(&self.folder.join(SESSION_COOKIES), 0o600, write) {
                eprintln!("cannot save the session cookies: {error}");
            }
        }
        running.end();
    }

    pub fn pages(&self) -> Vec<Arc<Page>> {
        lock(&self.pages).values().cloned().collect()
    }

    fn find_tab(&self, is_it: impl Fn(&Tab) -> bool) -> impl Iterator<Item = (Arc<Page>, Tab)> {
        self.pages().into_iter().filter_map(move |page| page.tab().ok().filter(&is_it).map(|tab| (page, tab)))
    }

    fn record_visit(&self, page: &Page) {
        let PageInfo { url, title, .. } = page.info();
        if url != address::BLANK
            && let Err(error) = self.history.add(&Visit { url, title, time: now_ms() })
        {
            eprintln!("cannot write the history: {error}");
        }
    }

    fn hear(self: &Arc<Self>, devtools: &DevTools, mut message: Value) {
        let event = message["params"].take();
        let (method, target) = (string(&message["method"]), &event["targetInfo"]);
        let session = string(&message["sessionId"]);
        if let Some((tab, page)) = self.pages().into_iter().find_map(|page| Some((page.tab_with(session)?, page))) {
            if method == "Page.frameStoppedLoading" && event["frameId"] == *tab.target {
                let (browser, page) = (Arc::clone(self), Arc::clone(&page));
                // The title has to be asked for, which this thread cannot wait on.
                thread::spawn(move || browser.record_visit(&page));
            }
            return page.hear(&tab, session, method, event);
        }
        // A pane has one page, so what would open in a new window takes its place.
        let Some((page, opener)) = self.find_tab(|tab| target["openerId"] == *tab.target).next() else { return };
        let (popup, url, mut state) = (string(&target["targetId"]), string(&target["url"]), page.state());
        if method == "Target.targetCreated" {
            state.popups.insert(popup.to_owned());
        }
        let may_follow = url.starts_with("http") || url.starts_with("file:") && state.url.starts_with("file:");
        if may_follow && state.popups.remove(popup) {
            devtools.close(popup);
            opener.post("Page.navigate", json!({"url": url}));
        }
    }

    /// Tells each page whether its pane is on a screen.
    pub fn look_at_panes(&self, link: &Link) {
        let _looking = lock(&self.looking);
        let (pages, Ok(surfaces)) = (self.pages(), link.call(&surface::List {})) else { return };
        for page in pages {
            page.set_visible(surfaces.iter().any(|surface| surface.id == page.surface && surface.visible));
        }
    }

    pub fn page(&self, id: Option<&str>, call: &Call) -> Result<Arc<Page>> {
        let mut pages = self.pages();
        if let Some(id) = id {
            let surface = id.replacen("browser:", "surface:", 1).parse::<SurfaceId>().ok();
            let found = pages.into_iter().find(|page| Some(page.surface) == surface);
            return found.ok_or_else(|| RpcError::not_found(format!("{id} is not a browser pane")));
        }
        let ids = pages.iter().map(|page| page.id()).collect::<Vec<_>>().join(", ");
        if pages.len() > 1 {
            let mut near = call.call(&surface::List {})?;
            near.retain(|surface| Some(surface.workspace_id) == call.origin.workspace_id);
            pages.retain(|page| near.iter().any(|surface| surface.id == page.surface));
        }
        match &pages[..] {
            [only] => Ok(Arc::clone(only)),
            _ if ids.is_empty() => Err(RpcError::not_found("no browser pane is open")),
            _ => Err(RpcError::invalid_params(format!("name one of the browser panes: {ids}"))),
        }
    }

    fn add_page(self: &Arc<Self>, surface: SurfaceId, owns_pane: bool, call: &Call) -> Result<Arc<Page>> {
        if self.pages().len() >= MAX_PAGES {
            return Err(RpcError::limit(format!("there can be {MAX_PAGES} browser panes")));
        }
        let page = Arc::new(Page::new(surface, owns_pane));
        page.open_tab(self.devtools()?)?;
        lock(&self.pages).insert(surface, Arc::clone(&page));
        self.look_at_panes(&call.link);
        let resting = Arc::clone(&page);
        thread::spawn(move || resting.rest_while_unused());
        Ok(page)
    }

    /// Without a direction, the pane gets a workspace of its own.
    pub fn open(
        self: &Arc<Self>,
        url: Option<&str>,
        side: Option<Direction>,
        focus: bool,
        call: &Call,
    ) -> Result<Opened> {
        let url = address::resolve(url.unwrap_or(address::BLANK), call.origin.cwd.as_deref())?;
        let ht = env::var(HT_VARIABLE).map_err(|error| RpcError::internal(format!("{HT_VARIABLE}: {error}")))?;
        self.devtools()?;
        let opening = lock(&self.opening);
        let pane = call.call(&surface::Spawn {
            argv: vec![ht, "browser".to_owned(), "view".to_owned()],
            placement: side.map_or(Placement::Background, Placement::Split),
            focus: focus && side.is_some(),
            ..surface::Spawn::default()
        })?;
        let surface_id = Some(pane.id);
        let placed = match side {
            Some(_) => Ok(()),
            None => call.call(&arrange::Move { surface_id, workspace_id: None, focus }).map(drop),
        };
        let page = placed.and_then(|()| self.add_page(pane.id, true, call));
        let page = page.inspect_err(|_| drop(call.call(&surface::Close { surface_id })))?;
        drop(opening);
        let loaded = if url == address::BLANK { Ok(Done) } else { page.awake(|| page.navigate(&url)) };
        Ok(Opened { id: page.id(), error: loaded.err().map(|error| error.message) })
    }

    pub fn attach(self: &Arc<Self>, asked: Attach, call: &Call) -> Result<Arc<Page>> {
        let surface = call.origin.surface_id.ok_or_else(|| RpcError::invalid_params("the viewer runs in a pane"))?;
        let url = address::resolve(asked.url.as_deref().unwrap_or(address::BLANK), call.origin.cwd.as_deref())?;
        let _opening = lock(&self.opening);
        if let Some(page) = lock(&self.pages).get(&surface) {
            return Ok(Arc::clone(page));
        }
        // The news of its closing may have come before this call.
        if !call.call(&surface::List {})?.iter().any(|listed| listed.id == surface && listed.exit.is_none()) {
            return Err(RpcError::not_found(format!("{surface} has closed")));
        }
        let page = self.add_page(surface, false, call)?;
        page.state().confine(asked.folder.map(Into::into));
        page.tab()?.post("Page.navigate", json!({"url": url}));
        Ok(page)
    }

    /// Gives a crashed page a new tab, and says whether it needed one.
    pub fn revive(self: &Arc<Self>, page: &Page) -> Result<bool> {
        let _opening = lock(&self.opening);
        if page.state().is_closed || page.tab().is_ok_and(|tab| tab.devtools.is_alive()) {
            return Ok(false);
        }
        page.open_tab(self.devtools()?).map(|()| true)
    }

    pub fn close(&self, surface: SurfaceId) {
        let _opening = lock(&self.opening);
        let removed = lock(&self.pages).remove(&surface);
        if let Some(page) = removed {
            page.change(|state| state.is_closed = true);
            page.lose_tab();
        }
    }
}

impl Running {
    fn end(&self) {
        self.devtools.post("", "Browser.close", json!({}));
        let _ = self.ended.recv_timeout(EXIT_PATIENCE);
        let mut child = lock(&self.child);
        let _ = child.kill().and_then(|()| child.wait());
    }
}
