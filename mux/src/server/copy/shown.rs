//! How a pane that is scrolled back looks: its rows, its title's badges and the bar.

use tau_panes::scrollback::{Emphasis, Picture};
use tau_panes::{Attributes, Style, Underline};
use tau_protocol::SurfaceId;
use tau_themes::Theme;

use super::Scrollback;
use crate::chrome::bar::Mode;
use crate::chrome::{Badge, KeyHint, Tone};
use crate::draw::{Content, Cursor, Highlight, Layer};
use crate::outer::color_of;
use crate::server::Server;
use crate::server::connection::ConnectionId;

/// The DECSCUSR shape of copy mode's cursor: a steady block.
const BLOCK_CURSOR: u8 = 2;

#[derive(Default)]
pub struct Shown {
    picture: Picture,
    highlights: Vec<Highlight>,
    version: u64,
}

/// Each differs from the others by more than its colour.
fn style_of(emphasis: Emphasis, theme: &Theme) -> Style {
    let (background, attributes, underline) = match emphasis {
        Emphasis::Selection => return Style::default(),
        Emphasis::Match => (theme.secondary, Attributes::empty(), Underline::None),
        Emphasis::Current | Emphasis::Label => (theme.accent, Attributes::BOLD, Underline::Single),
    };
    Style {
        foreground: color_of(theme.on_accent),
        background: color_of(background),
        attributes,
        underline,
        ..Style::default()
    }
}

impl Scrollback {
    /// What is drawn in place of the pane's `live` layer.
    pub fn layer<'a>(&'a self, live: Layer<'a>) -> (Layer<'a>, Option<Cursor>) {
        let area = live.area;
        let Shown { picture: Picture { rows, tables, cursor: (col, row), .. }, highlights, version } = &self.shown;
        // A client that is smaller than the pane follows the cursor.
        let row_offset = (row + 1).saturating_sub(area.height.max(1));
        let content = Content::Rows { rows, tables, version: *version };
        let layer = Layer { content, row_offset, highlights, ..live };
        let cursor = Cursor { col: area.x + col, row: area.y + row - row_offset, shape: BLOCK_CURSOR };
        (layer, (self.is_copy_mode && self.viewer.hints.is_none() && *col < area.width).then_some(cursor))
    }
}

impl Server {
    pub(super) fn show_scrollback(&mut self, id: SurfaceId) {
        self.clients.values_mut().filter(|client| client.shows(id)).for_each(|client| client.frames.answer_user());
    }

    /// Call before a client's scene is set.
    pub fn picture_scrollbacks(&mut self, client: ConnectionId) {
        let shown = self.workspace_of(client).map(|workspace| workspace.recent.clone()).unwrap_or_default();
        for id in shown.into_iter().filter(|&id| self.is_scrolled(id)).collect::<Vec<_>>() {
            let version = self.next_serial();
            let Some(pane) = self.panes.get_mut(&id) else { continue };
            let Some(scrollback) = &mut pane.scrollback else { continue };
            scrollback.viewer.resize(pane.terminal.size());
            let theme = self.settings.theme_for(Some(self.model.host.dark));
            let picture = scrollback.viewer.picture();
            let highlights = picture.stretches.iter().map(|stretch| Highlight {
                row: stretch.row,
                cols: stretch.cols.clone(),
                style: style_of(stretch.emphasis, theme),
            });
            scrollback.shown = Shown { highlights: highlights.collect(), picture, version };
        }
    }

    pub fn scrollback_badges(&self, id: SurfaceId) -> Vec<Badge> {
        let Some(pane) = self.panes.get(&id) else { return Vec::new() };
        let Some(Scrollback { viewer, is_copy_mode, captured, missed, .. }) = pane.scrollback.as_deref() else {
            return Vec::new();
        };
        let line = if *is_copy_mode { viewer.cursor() } else { viewer.top() }.line;
        let badges = [
            missed.then(|| Badge::new("not found", Tone::Warn)),
            (pane.last_output > *captured).then(|| Badge::new("↓ new output", Tone::Muted)),
            Some(Badge::new(format!("{}/{}", line + 1, viewer.sheet().capture().line_count()), Tone::Info)),
        ];
        badges.into_iter().flatten().collect()
    }

    /// For the bar, if the client's focused pane is scrolled back.
    pub fn scrollback_mode(&self, client: ConnectionId) -> Option<Mode> {
        let scrollback = self.panes.get(&self.workspace_of(client)?.focus())?.scrollback.as_deref()?;
        let keys = self.copy_keys(client).hints();
        let (name, hints): (_, &[_]) = match scrollback {
            _ if scrollback.viewer.hints.is_some() => ("PICK", &[("a-z", "copy"), ("A-Z", "paste"), ("Esc", "leave")]),
            Scrollback { is_copy_mode: true, .. } => ("COPY", &keys),
            _ => ("SCROLL", &[("Esc", "back")]),
        };
        Some(Mode { name: name.into(), hints: hints.iter().map(|&(key, label)| KeyHint::new(key, label)).collect() })
    }
}
