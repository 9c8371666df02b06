//! The service: which code answers each method.

use std::io;
use std::sync::Arc;

use serde_json::{Value, json};
use tau_protocol::methods::browser::*;
use tau_protocol::methods::{events, surface};
use tau_protocol::{Done, Event, EventKind, Method, RpcError};
use tau_service::{Call, Result, Service};

use crate::browser::Browser;
use crate::console::{Console, is_error};
use crate::page::{Page, State};
use crate::{address, cookies, string};

struct Table {
    service: Service,
    browser: Arc<Browser>,
}

type Answer<M> = Result<<M as Method>::Output>;

impl Table {
    fn on<M: Method>(self, answer: impl Fn(&Arc<Browser>, M, &Call) -> Answer<M> + Send + Sync + 'static) -> Self {
        let browser = Arc::clone(&self.browser);
        let service = self.service.method(move |params, call| browser.busy(|| answer(&browser, params, call)));
        Self { service, ..self }
    }

    /// For the viewer's waiting, which is no reason to draw the page.
    fn watching<M: OnPane + 'static>(self, answer: fn(&Arc<Browser>, Arc<Page>, M, &Call) -> Answer<M>) -> Self {
        self.on(move |browser, params: M, call| answer(browser, browser.page(params.pane(), call)?, params, call))
    }

    fn with_call<M: OnPane + 'static>(
        self,
        answer: impl Fn(&Arc<Browser>, &Page, M, &Call) -> Answer<M> + Send + Sync + 'static,
    ) -> Self {
        self.on(move |browser, params: M, call| {
            let page = browser.page(params.pane(), call)?;
            page.awake(|| answer(browser, &page, params, call))
        })
    }

    fn page<M: OnPane + 'static>(self, answer: fn(&Page, M) -> Answer<M>) -> Self {
        self.with_call(move |_, page, params, _| answer(page, params))
    }

    fn state<M: OnPane<Output = Done> + 'static>(self, change: fn(&mut State, M)) -> Self {
        self.with_call(move |_, page, params: M, _| {
            page.change(|state| change(state, params));
            Ok(Done)
        })
    }
}

pub fn serve(service: Service) -> io::Result<()> {
    let browser = Arc::new(Browser::new());
    let table = Table { service, browser: Arc::clone(&browser) };
    let Table { service, browser: hearing } = viewer(cookie_jar(reading(acting(panes(table)))));
    let kinds = vec![EventKind::SurfaceClosed, EventKind::SurfaceExited, EventKind::SurfaceVisibility];
    let link = service.link();
    let served = service
        .on_start(|link| drop(link.call(&events::Subscribe { kinds, surface_id: None })))
        .on_event(move |event| match event {
            Event::SurfaceClosed { surface_id, .. } | Event::SurfaceExited { surface_id, .. } => {
                hearing.busy(|| hearing.close(surface_id));
            }
            _ => hearing.look_at_panes(&link),
        })
        .run();
    browser.quit_if(|| true);
    served
}

fn panes(table: Table) -> Table {
    table
        .on(|browser, it: Open, call| browser.open(it.url.as_deref(), None, it.focus != Some(false), call))
        .on(|browser, it: OpenSplit, call| {
            browser.open(it.url.as_deref(), Some(it.direction.unwrap_or_default()), it.focus != Some(false), call)
        })
        .on(|browser, _: List, _| Ok(browser.pages().iter().map(|page| page.info()).collect()))
        .on(|browser, _: History, _| Ok(browser.history.list()))
        .on(|browser, _: ClearHistory, _| match browser.history.clear() {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(RpcError::internal(error.to_string())),
            _ => Ok(Done),
        })
        .with_call(|browser, page, _: Close, call| {
            if page.owns_pane {
                call.call(&surface::Close { surface_id: Some(page.surface) })?;
            }
            browser.close(page.surface);
            Ok(Done)
        })
        .with_call(|browser, page, it: Navigate, call| {
            let url = address::resolve(&it.url, call.origin.cwd.as_deref())?;
            browser.revive(page).and_then(|_| page.navigate(&url))
        })
        .with_call(|browser, page, _: Reload, _| {
            let url = page.state().url.clone();
            if browser.revive(page)? { page.navigate(&url) } else { page.reload() }
        })
        .state(|state, it: Confine| state.confine(Some(it.folder.into())))
        .page(|page, _: Back| page.step(-1))
        .page(|page, _: Forward| page.step(1))
}

fn acting(table: Table) -> Table {
    table
        .page(|page, it: Click| page.click(&it.selector, 1))
        .page(|page, it: DoubleClick| page.click(&it.selector, 2))
        .page(|page, it: Hover| page.click(&it.selector, 0))
        .page(|page, it: Check| page.check(&it.selector, true))
        .page(|page, it: Uncheck| page.check(&it.selector, false))
        .page(|page, it: Type| page.type_text(it.selector.as_deref(), &it.text))
        .page(|page, it: Fill| page.fill(&it.selector, &it.text))
        .page(|page, it: Press| page.press(&it.key, it.only))
        .page(|page, it: Focus| page.act("focus", Some(&it.selector), Value::Null))
        .page(|page, it: ScrollIntoView| page.act("reveal", Some(&it.selector), Value::Null))
        .page(|page, it: Highlight| page.act("highlight", Some(&it.selector), Value::Null))
        .page(|page, it: Select| page.act("select", Some(&it.selector), it.value.into()))
        .page(|page, it: Scroll| page.act("scroll", it.selector.as_deref(), json!([it.dx, it.dy])))
        .page(|page, it: AddStyle| page.act("addStyle", None, it.css.into()))
        .page(|page, it: AddScript| page.add_script(&it.script).map(|_| Done))
        .page(|page, it: Find| page.find(it.query))
        .page(|page, _: StopFind| page.find(String::new()))
        .state(|state, it: Dialog| state.next_answer = it.accept.then(|| it.text.unwrap_or_default()))
        .state(|state, _: Devtools| state.shows_console ^= true)
        .state(|state, _: ConsoleClear| state.document.console = Console::default())
        .state(|state, _: ErrorsClear| state.document.console.clear_errors())
}

fn reading(table: Table) -> Table {
    table
        .page(|page, _: Identify| Ok(page.info()))
        .page(|page, _: Url| Ok(page.state().url.clone()))
        .page(|page, it: Eval| page.eval(&it.script))
        .page(|page, it: Get| page.get(it))
        .page(|page, it: Is| Ok(page.run(string(&json!(it.check)), Some(&it.selector), Value::Null)?.to_string()))
        .page(|page, it: Snapshot| page.lines("snapshot", it.selector.as_deref()))
        .page(|page, _: ConsoleList| Ok(page.state().document.console.entries.clone().into()))
        .page(|page, _: ErrorsList| {
            Ok(page.state().document.console.entries.iter().filter(|entry| is_error(entry)).cloned().collect())
        })
        .with_call(|_, page, it: Screenshot, call| page.screenshot(&it, call))
        .with_call(|_, page, it: Wait, call| Ok(if page.wait_for(&it, call)? { "true" } else { "timeout" }.to_owned()))
}

fn cookie_jar(table: Table) -> Table {
    table
        .on(|browser, it: CookieList, _| cookies::list(&*browser.devtools()?, it.domain.as_deref()))
        .on(|browser, it: CookieGet, _| cookies::for_url(&*browser.devtools()?, &address::resolve(&it.url, None)?))
        .on(|browser, it: CookieSet, _| cookies::set(&*browser.devtools()?, vec![it.cookie]).map(|_| Done))
        .on(|browser, it: CookieDelete, _| {
            let devtools = browser.devtools()?;
            let mut found = cookies::list(&devtools, Some(&it.domain))?;
            found.retain(|cookie| {
                cookie.name == it.name
                    && cookie.domain.trim_start_matches('.').eq_ignore_ascii_case(it.domain.trim_start_matches('.'))
                    && (it.path.is_none() || cookie.path == it.path)
            });
            Ok(if cookies::delete(&devtools, found)? > 0 { "OK" } else { "NOT_FOUND" }.to_owned())
        })
        .on(|browser, it: CookieClear, _| {
            let devtools = browser.devtools()?;
            let deleted = cookies::delete(&devtools, cookies::list(&devtools, it.domain.as_deref())?)?;
            if it.domain.is_none() {
                // Partitioned cookies do not expire by name and domain alone.
                devtools.call("", "Storage.clearCookies", json!({}))?;
            }
            Ok(Deleted { deleted })
        })
        .on(|browser, it: CookieImport, _| {
            let parsed = cookies::parse(&it.data, it.format)?;
            Ok(Imported { imported: cookies::set(&*browser.devtools()?, parsed)? })
        })
        .on(|browser, it: CookieExport, _| Ok(cookies::export(&cookies::list(&*browser.devtools()?, None)?, it.format)))
        .page(|page, _: CookieCapture| {
            let url = page.state().url.clone();
            let found = cookies::for_url(&page.tab()?.devtools, &url)?;
            Ok(found.iter().map(|cookie| format!("{}={}", cookie.name, cookie.value)).collect::<Vec<_>>().join("; "))
        })
}

fn viewer(table: Table) -> Table {
    table
        .on(|browser, it: Attach, call| Ok(browser.attach(it, call)?.info()))
        .watching(|browser, page, _: Hold, call| {
            page.wait_during(call, |_| false);
            if !page.state().is_closed {
                browser.close(page.surface);
            }
            Ok(Done)
        })
        .watching(|_, page, it: Watch, call| Ok(page.watch(it.after, call)))
        .state(|state, it: Show| {
            if state.viewport != it.viewport {
                state.tab.iter().for_each(|tab| tab.show(it.viewport.as_ref()));
                (state.viewport, state.picture) = (it.viewport, None);
            }
        })
        .page(|page, it: Mouse| {
            page.tab()?.post("Input.dispatchMouseEvent", it.event);
            Ok(Done)
        })
}
