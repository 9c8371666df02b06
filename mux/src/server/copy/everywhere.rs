//! The dialog that searches every pane's history as the user types.

use std::cell::RefCell;
use std::rc::Rc;

use tau_panes::Size;
use tau_panes::history::LineId;
use tau_panes::input::{Key, MouseEvent};
use tau_panes::scrollback::{Hit, Pattern, Way};
use tau_protocol::SurfaceId;
use tau_themes::Theme;

use super::history::{Reach, Swept};
use super::search::Query;
use crate::chrome::dialog::{Dialog, Drawn, Item, Picker};
use crate::chrome::text::truncate;
use crate::server::Server;
use crate::server::client::{Outcome, Overlay};
use crate::server::connection::ConnectionId;
use crate::server::dispatch::Result;

/// More is quicker to narrow down than to read.
const HITS_PER_PANE: usize = 100;
/// How much of a line is listed before its match.
const LEAD_BYTES: usize = 40;
/// More than the list is wide.
const LABEL_BYTES: usize = 200;
const TITLE_COLS: u16 = 14;
/// The lines shown on either side of the selected one.
const CONTEXT_LINES: usize = 2;

#[derive(Clone)]
struct Place {
    surface: SurfaceId,
    line: LineId,
    context: Vec<String>,
}

struct Everywhere {
    /// Shared with the search that will fill it.
    picker: Rc<RefCell<Picker<Place>>>,
    client: ConnectionId,
    /// The serial of the latest search.
    sweep: u64,
}

impl Server {
    pub fn search_everywhere(&mut self, client: ConnectionId) {
        let picker = Rc::new(RefCell::new(Picker::fed("Search all panes")));
        self.open_overlay(client, Everywhere { picker, client, sweep: 0 });
    }

    fn item_of(&self, surface: SurfaceId, Hit { id, text, offset, context, .. }: Hit) -> Item<Place> {
        let start = text.floor_char_boundary(offset.saturating_sub(LEAD_BYTES));
        let label = format!(
            "{}{}",
            if start > 0 { "…" } else { "" },
            text[start..text.floor_char_boundary(start + LABEL_BYTES)].trim()
        );
        let pane = format!("{} {surface}", truncate(self.title(surface), TITLE_COLS));
        Item::new(label, Place { surface, line: id, context }).with_key(pane)
    }

    /// Opens copy mode on the match, with the search ready to be repeated.
    fn go_to_match(&mut self, client: ConnectionId, place: &Place, text: String) -> Result<()> {
        let id = place.surface;
        self.reveal(client, id)?;
        self.reconcile();
        self.thaw(id);
        self.enter_copy_mode(id)?;
        let scrollback = self.freeze(id)?;
        let (sheet, pattern) = (scrollback.viewer.sheet(), Pattern::typed(&text).ok());
        let found = pattern.as_ref().and_then(|pattern| sheet.find_on(pattern, sheet.capture().line_of(place.line)));
        scrollback.arrive(found);
        scrollback.viewer.pattern = pattern;
        self.copying.last_search = Some(Query { text, way: Way::Back });
        Ok(())
    }
}

fn preview(picker: &mut Picker<Place>) {
    picker.set_preview(picker.selected().map(|place| place.context.clone()).unwrap_or_default());
}

impl Everywhere {
    fn feed(
        &mut self,
        server: &mut Server,
        input: impl FnOnce(&mut Picker<Place>) -> Outcome<Place>,
    ) -> Outcome<Result<()>> {
        let mut picker = self.picker.borrow_mut();
        let before = picker.query().to_owned();
        let (outcome, text) = (input(&mut picker), picker.query().to_owned());
        preview(&mut picker);
        drop(picker);
        if text != before {
            self.search(server, &text);
        }
        outcome.map(|place| server.go_to_match(self.client, &place, text))
    }

    /// The panes that the client shows come first.
    fn search(&mut self, server: &mut Server, text: &str) {
        server.stop_sweep(self.sweep);
        let Some(pattern) = Pattern::typed(text).ok().filter(|_| !text.is_empty()) else {
            return self.picker.borrow_mut().set_items(Vec::new());
        };
        let mut panes = server.workspace_of(self.client).map(|shown| shown.recent.clone()).unwrap_or_default();
        panes.extend(server.panes.keys().filter(|id| !panes.contains(id)).collect::<Vec<_>>());
        let (picker, client) = (Rc::clone(&self.picker), self.client);
        let reach = Reach { limit: HITS_PER_PANE, context: CONTEXT_LINES };
        self.sweep = server.sweep(None, pattern, reach, panes, move |server, Swept { hits, .. }| {
            let hits = hits.into_iter().flat_map(|(id, hits)| hits.into_iter().map(move |hit| (id, hit)));
            let picker = &mut picker.borrow_mut();
            picker.set_items(hits.map(|(id, hit)| server.item_of(id, hit)).collect());
            preview(picker);
            server.clients.entry(client).and_modify(|client| client.frames.answer_user());
        });
    }
}

impl Overlay for Everywhere {
    fn on_key(&mut self, server: &mut Server, key: &Key) -> Outcome<Result<()>> {
        self.feed(server, |picker| picker.on_key(key))
    }

    fn on_paste(&mut self, server: &mut Server, text: &str) {
        let _ = self.feed(server, |picker| {
            picker.on_paste(text);
            Outcome::Open
        });
    }

    fn on_mouse(&mut self, server: &mut Server, event: &MouseEvent, screen: Size) -> Outcome<Result<()>> {
        self.feed(server, |picker| picker.on_mouse(event, screen))
    }

    fn render(&self, theme: &Theme, screen: Size) -> Vec<Drawn> {
        vec![self.picker.borrow().render(theme, screen)]
    }
}
