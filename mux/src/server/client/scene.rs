//! What one client shows, bottom to top: panes, then the chrome, which is rendered again only when its view changes.

use std::collections::BTreeMap;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use tau_protocol::SurfaceId;
use tau_themes::{Depth, Theme};

use crate::chrome::bar::{self, Bar};
use crate::chrome::borders::{self, Borders, PaneTitle};
use crate::chrome::dialog::{Banner, LongMessage, Toast};
use crate::chrome::sidebar::{self, Sidebar};
use crate::draw::{Content, Cursor, Layer, Sprite};
use crate::server::Server;
use crate::server::connection::ConnectionId;
use crate::server::pane::Pane;

/// The DECSCUSR shape of a dialog's cursor: a steady bar.
const TYPING_CURSOR: u8 = 6;

#[derive(Default)]
pub struct Scene {
    /// The panes that show, and where: the tiles, then the floats from the bottom.
    pub stage: Vec<(SurfaceId, Rect)>,
    pub focus: Option<SurfaceId>,
    /// For the terminal's window.
    pub title: String,
    pub has_overlay: bool,
    /// The theme as it was given, the terminal's depth, and the theme fitted to that.
    theme: Option<(Theme, Depth, Theme)>,
    pub borders: Part<Borders>,
    /// One for each float.
    frames: Vec<Part<Option<PaneTitle>>>,
    pub bar: Part<Bar>,
    pub sidebar: Part<Sidebar>,
    pub toasts: Part<Vec<Toast>>,
    pub banner: Part<Option<Banner>>,
    long_message: Part<Option<LongMessage>>,
    overlay: Vec<(Rect, Sprite)>,
    overlay_cursor: Option<Position>,
}

/// A piece of chrome, with the view that it was rendered from.
#[derive(Default)]
pub struct Part<V> {
    pub view: V,
    pub area: Rect,
    sprites: Vec<(Rect, Sprite)>,
}

impl<V: PartialEq> Part<V> {
    fn update(&mut self, view: V, area: Rect, render: impl FnOnce(&V) -> Vec<(Rect, Buffer)>) {
        if self.view != view || self.area != area {
            let buffers = if area.is_empty() { Vec::new() } else { render(&view) };
            self.sprites = buffers.iter().map(|(area, buffer)| (*area, buffer.into())).collect();
            (self.view, self.area) = (view, area);
        }
    }
}

impl Scene {
    pub fn place_of(&self, surface: SurfaceId) -> Option<Rect> {
        self.stage.iter().find(|(shown, _)| *shown == surface).map(|&(_, area)| area)
    }

    /// With `only`, the other panes stay as they were drawn.
    pub fn layers<'a>(
        &'a self,
        panes: &'a BTreeMap<SurfaceId, Pane>,
        only: Option<SurfaceId>,
    ) -> (Vec<Layer<'a>>, Option<Cursor>) {
        let (mut layers, mut cursor) = (Vec::new(), None);
        for &(id, area) in &self.stage {
            let Some(Pane { terminal, scrollback, .. }) = panes.get(&id) else { continue };
            let is_held = terminal.synchronized() || only.is_some_and(|only| only != id);
            let layer = Layer::new(id.0, area, if is_held { Content::Held(terminal) } else { Content::Pane(terminal) });
            let (layer, own) = scrollback.as_ref().map_or((layer, layer.cursor()), |shown| shown.layer(layer));
            if self.focus == Some(id) {
                cursor = own;
            }
            layers.push(layer);
        }
        // Surface ids count up from 1, so keys that count down never meet them.
        let mut keys = (0..u64::MAX).rev();
        let mut add = |layers: &mut Vec<Layer<'a>>, sprites: &'a [(Rect, Sprite)]| {
            let keyed = sprites.iter().zip(&mut keys);
            layers.extend(keyed.map(|((area, sprite), key)| Layer::new(key, *area, Content::Sprite(sprite))));
        };
        let floats = layers.split_off(layers.len().saturating_sub(self.frames.len()));
        add(&mut layers, &self.borders.sprites);
        for (float, frame) in floats.into_iter().zip(&self.frames) {
            layers.push(float);
            add(&mut layers, &frame.sprites);
        }
        for sprites in [
            &self.bar.sprites,
            &self.toasts.sprites,
            &self.sidebar.sprites,
            &self.long_message.sprites,
            &self.banner.sprites,
            &self.overlay,
        ] {
            add(&mut layers, sprites);
        }
        let cursor = cursor.filter(|at| {
            let top = layers.iter().rfind(|layer| layer.area.contains(Position::new(at.col, at.row)));
            top.map(|layer| SurfaceId(layer.key)) == self.focus
        });
        let typing = self.overlay_cursor.map(|at| Cursor { col: at.x, row: at.y, shape: TYPING_CURSOR });
        (layers, if self.has_overlay { typing } else { cursor })
    }
}

impl Server {
    /// Brings the client's scene up to date with the model.
    pub(super) fn set_scene(&mut self, id: ConnectionId) {
        self.picture_scrollbacks(id);
        let (Some(workspace), Some(regions)) = (self.workspace_of(id), self.regions(id)) else { return };
        let (focus, borders) = (workspace.focus(), self.borders_view(workspace, regions.panes));
        let title = format!("{} · {}", self.title(focus), self.workspace_name(workspace));
        let ((sidebar, area), toasts) = (self.sidebar_view(id), self.toasts_view(id));
        let bar = self.bar_view(id, regions.sidebar.is_none());
        let banner = self.question_banner(id);
        self.sidebar_was_made(id, &sidebar);

        let Some(client) = self.clients.get_mut(&id) else { return };
        let given = self.settings.theme_for(client.state.outer.colors().dark);
        let (scene, depth) = (&mut client.scene, client.state.outer.capabilities().chrome_depth());
        if scene.theme.as_ref().is_some_and(|(old, old_depth, _)| (old, *old_depth) != (given, depth)) {
            *scene = Scene::default();
        }
        let (.., theme) = &*scene.theme.get_or_insert_with(|| (given.clone(), depth, given.for_depth(depth)));
        scene.stage = borders.arrangement.contents().collect();
        scene.frames.resize_with(borders.arrangement.floats.len(), Part::default);
        for (part, float) in scene.frames.iter_mut().zip(&borders.arrangement.floats) {
            let title = borders.title_of(float.surface).filter(|_| float.content != float.frame).cloned();
            part.update(title, float.frame, |title| {
                title.iter().flat_map(|title| borders::frame(title, theme, float.frame)).collect()
            });
        }
        (scene.focus, scene.title, scene.has_overlay) = (Some(focus), title, client.overlay.is_some());
        scene.borders.update(borders, regions.panes, |view| borders::render(view, theme));
        let cut = client.message.as_ref().filter(|_| bar::cuts_message(&bar, regions.bar));
        let long_message = cut.map(|(message, _)| LongMessage(message.clone()));
        let own_pane = Toast::room(&toasts, &scene.borders.view.arrangement);
        // The banner, a long message and the toasts stand one below the other.
        let banner_area = banner.as_ref().map(|banner| banner.area(regions.panes));
        let top = banner_area.map_or(regions.panes.y + 1, Rect::bottom);
        let below_banner = Rect { y: top, height: regions.panes.bottom().saturating_sub(top), ..regions.panes };
        let notices = banner_area.into_iter().chain(long_message.as_ref().map(|message| message.area(below_banner)));
        let for_toasts =
            notices.fold(own_pane.unwrap_or(regions.panes), |room, notice| Toast::room_clear_of(notice, room));
        scene.long_message.update(long_message, below_banner, |view| {
            view.iter().map(|message| message.render(theme, below_banner)).collect()
        });
        scene.bar.update(bar, regions.bar, |view| vec![(regions.bar, bar::render(view, theme, regions.bar))]);
        scene.sidebar.update(sidebar, area, |view| vec![(area, sidebar::render(view, theme, area))]);
        scene.toasts.update(toasts, for_toasts, |view| Toast::render(view, theme, for_toasts));
        scene.banner.update(banner, regions.panes, |view| {
            view.iter()
                .map(|banner| banner.render(theme, regions.panes))
                .map(|drawn| (drawn.area, drawn.buffer))
                .collect()
        });
        let mut drawn =
            client.overlay.as_ref().map(|overlay| overlay.render(theme, client.state.size)).unwrap_or_default();
        drawn.extend(
            client.state.keys.has_paused().then(|| self.settings.keymap.panel().render_panel(theme, regions.panes)),
        );
        scene.overlay_cursor = drawn.iter().find_map(|part| part.cursor);
        scene.overlay = drawn.iter().map(|part| (part.area, (&part.buffer).into())).collect();
    }
}
