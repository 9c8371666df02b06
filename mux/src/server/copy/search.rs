//! Searching one pane from copy mode, as the user types.

use tau_panes::Size;
use tau_panes::input::{Key, KeyCode, MouseEvent, MouseKind};
use tau_panes::scrollback::{Found, Pattern, Point, Seek, Sheet, Way};
use tau_protocol::SurfaceId;
use tau_themes::Theme;

use super::Scrollback;
use crate::chrome::dialog::{Dialog, Drawn, SearchLine};
use crate::server::Server;
use crate::server::client::{Outcome, Overlay};
use crate::server::connection::ConnectionId;
use crate::server::dispatch::Result;

#[derive(Clone)]
pub struct Query {
    pub text: String,
    pub way: Way,
}

/// Where the view was before a search began.
#[derive(Clone, Copy)]
pub struct Origin {
    top: Point,
    cursor: Point,
}

/// As far as it gets in that many goes.
fn repeat(sheet: &Sheet, seek: &Seek, from: Point, way: Way, times: usize, wanted: &dyn Fn() -> bool) -> Option<Found> {
    let next = |from: Point| sheet.seek(seek, from, way, wanted).filter(|_| wanted());
    let mut found = next(from)?;
    for _ in 1..times {
        let Some(further) = next(found.start()) else { break };
        found = further;
    }
    Some(found)
}

impl Scrollback {
    pub(super) fn arrive(&mut self, found: Option<Found>) {
        self.missed = found.is_none();
        found.inspect(|found| self.viewer.show(found));
    }
}

impl Server {
    pub(super) fn seek(&mut self, id: SurfaceId, seek: Seek, way: Way, times: usize) -> Result<()> {
        let from = self.freeze(id)?.viewer.cursor();
        self.work_on(id, move |sheet, wanted| repeat(sheet, &seek, from, way, times, wanted), Scrollback::arrive)
    }

    /// Searches from `origin`, or else from the cursor.
    pub(super) fn search(&mut self, id: SurfaceId, query: Query, times: usize, origin: Option<Origin>) -> Result<()> {
        let from = origin.map_or(self.freeze(id)?.viewer.cursor(), |origin| origin.cursor);
        let find = move |sheet: &Sheet, wanted: &dyn Fn() -> bool| {
            let pattern = Pattern::typed(&query.text).ok();
            let found = pattern.clone().and_then(|it| repeat(sheet, &Seek::Text(it), from, query.way, times, wanted));
            (pattern, found)
        };
        self.work_on(id, find, move |scrollback, (pattern, found)| {
            origin.inspect(|origin| scrollback.viewer.restore(origin.top, origin.cursor));
            scrollback.viewer.pattern = pattern;
            scrollback.arrive(found);
        })
    }

    pub(super) fn open_search_line(&mut self, client: ConnectionId, id: SurfaceId, way: Way) -> Result<()> {
        let viewer = &self.freeze(id)?.viewer;
        let origin = Origin { top: viewer.top(), cursor: viewer.cursor() };
        let line = SearchLine::new(if way == Way::Back { "Search up" } else { "Search down" });
        self.open_overlay(client, Searching { line, id, way, origin });
        Ok(())
    }
}

struct Searching {
    line: SearchLine,
    id: SurfaceId,
    way: Way,
    origin: Origin,
}

impl Searching {
    fn query(&self) -> Query {
        Query { text: self.line.text().to_owned(), way: self.way }
    }

    fn follow(&self, server: &mut Server) -> Result<()> {
        if self.line.text().is_empty() {
            return self.go_back(server);
        }
        server.search(self.id, self.query(), 1, Some(self.origin))
    }

    fn go_back(&self, server: &mut Server) -> Result<()> {
        let scrollback = server.freeze(self.id)?;
        (scrollback.task, scrollback.missed, scrollback.viewer.pattern) = (None, false, None);
        scrollback.viewer.restore(self.origin.top, self.origin.cursor);
        Ok(())
    }

    /// On an empty line, this brings back the last search.
    fn step(&mut self, server: &mut Server, way: Way) -> Result<()> {
        self.way = way;
        if self.line.text().is_empty() {
            let Some(last) = &server.copying.last_search else { return Ok(()) };
            self.line.on_paste(&last.text);
        }
        server.search(self.id, self.query(), 1, None)
    }

    fn accept(&mut self, server: &mut Server) -> Result<()> {
        if self.line.text().is_empty() {
            self.step(server, self.way)?;
        }
        server.copying.last_search = Some(self.query()).filter(|query| !query.text.is_empty());
        Ok(())
    }
}

impl Overlay for Searching {
    fn on_key(&mut self, server: &mut Server, key: &Key) -> Outcome<Result<()>> {
        if !server.is_scrolled(self.id) {
            return Outcome::Cancelled;
        }
        let before = self.line.text().to_owned();
        let followed = match self.line.on_key(key) {
            Outcome::Cancelled => return Outcome::Done(self.go_back(server)),
            Outcome::Done(()) => return Outcome::Done(self.accept(server)),
            Outcome::Open if key.code == KeyCode::Up || *key == Key::ctrl('r') => self.step(server, Way::Back),
            Outcome::Open if key.code == KeyCode::Down || *key == Key::ctrl('s') => self.step(server, Way::Forward),
            Outcome::Open if self.line.text() != before => self.follow(server),
            Outcome::Open => Ok(()),
        };
        if followed.is_ok() { Outcome::Open } else { Outcome::Done(followed) }
    }

    fn on_paste(&mut self, server: &mut Server, text: &str) {
        self.line.on_paste(text);
        if server.is_scrolled(self.id) {
            let _ = self.follow(server);
        }
    }

    fn on_mouse(&mut self, _: &mut Server, event: &MouseEvent, _: Size) -> Outcome<Result<()>> {
        if event.kind == MouseKind::Press { Outcome::Cancelled } else { Outcome::Open }
    }

    fn render(&self, theme: &Theme, screen: Size) -> Vec<Drawn> {
        vec![self.line.render(theme, screen)]
    }
}
