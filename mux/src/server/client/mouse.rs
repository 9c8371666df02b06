//! The mouse. A press decides whom the gesture belongs to, and the drags and the release that follow go there.

use std::time::{Duration, Instant};

use ratatui::layout::{Position, Rect};
use tau_panes::MouseTracking;
use tau_panes::input::{Key, KeyCode, KeyEvent, Modifiers, MouseButton, MouseEvent, MouseKind, encode_mouse};
use tau_panes::scrollback::Unit;
use tau_protocol::SurfaceId;

use super::drag::{Edges, Grab};
use crate::chrome::{bar, borders, sidebar};
use crate::server::Server;
use crate::server::actions::Action;
use crate::server::connection::ConnectionId;
use crate::server::dispatch::Result;

/// The longest gap within a double or triple click.
const CLICK_GAP: Duration = Duration::from_millis(400);

#[derive(Default)]
pub struct Mouse {
    pub(super) grab: Option<Grab>,
    /// When and where the last press was, and how many it made in a row.
    last_press: Option<(Instant, Position, u8)>,
}

impl Mouse {
    /// From 1 to 3, and then round again.
    fn count_press(&mut self, at: Position) -> u8 {
        let earlier = self.last_press.filter(|&(when, place, _)| place == at && when.elapsed() < CLICK_GAP);
        self.last_press.insert((Instant::now(), at, earlier.map_or(0, |(.., count)| count) % 3 + 1)).2
    }
}

/// What is under the pointer.
enum Spot {
    Content(SurfaceId),
    Frame(SurfaceId, Rect),
    /// A title line or a separator.
    Border,
    Bar,
    /// A row of the sidebar, or a toast.
    Sidebar(sidebar::Target),
    /// The line that announces a question.
    Banner,
}

/// What the terminal must report, given what the focused program has asked for.
pub fn tracking(is_enabled: bool, has_overlay: bool, asked: MouseTracking) -> MouseTracking {
    let own = if is_enabled { MouseTracking::Drags } else { MouseTracking::Off };
    if has_overlay { own } else { own.max(asked) }
}

impl Server {
    pub(super) fn take_mouse(&mut self, id: ConnectionId, event: &MouseEvent) -> Result<()> {
        let Some(client) = self.clients.get_mut(&id) else { return Ok(()) };
        let at = Position::new(event.col, event.row);
        match (event.kind, client.mouse.grab.take()) {
            (MouseKind::Drag | MouseKind::Release | MouseKind::Wheel, Some(grab)) => return self.drag(id, grab, event),
            // A second button while one is down is the same program's.
            (MouseKind::Press, Some(grab @ Grab::Program(_))) if event.button != MouseButton::Left => {
                return self.drag(id, grab, event);
            }
            _ if client.overlay.is_some() => return self.mouse_in_overlay(id, event),
            _ => {}
        }
        let (spot, focus) = (self.spot(id, at), self.workspace_of(id).map(|workspace| workspace.focus()));
        let is_enabled = self.settings.config.mouse.enabled;
        if matches!(event.kind, MouseKind::Press | MouseKind::Wheel) {
            self.claim(id);
        }
        match (event.kind, spot) {
            (_, Some(Spot::Content(pane))) if self.wants_mouse(pane, event) && (is_enabled || Some(pane) == focus) => {
                if event.kind == MouseKind::Press {
                    self.focus_surface(pane)?;
                    self.reconcile();
                    self.grab(id, Grab::Program(pane));
                }
                self.report_mouse(id, pane, event)
            }
            _ if !is_enabled => Ok(()),
            (MouseKind::Press, Some(spot)) => self.press(id, spot, event),
            (MouseKind::Wheel, Some(Spot::Content(pane))) => self.wheel(pane, self.wheel_rows(event)),
            (MouseKind::Wheel, Some(Spot::Bar)) => match self.wheel_rows(event).signum() {
                0 => Ok(()),
                -1 => self.run_action_for(id, Action::named("previous-workspace")?),
                _ => self.run_action_for(id, Action::named("next-workspace")?),
            },
            _ => Ok(()),
        }
    }

    fn spot(&self, id: ConnectionId, at: Position) -> Option<Spot> {
        let scene = &self.clients.get(&id)?.scene;
        let arrangement = &scene.borders.view.arrangement;
        Some(match (arrangement.float_at(at), arrangement.tile_at(at)) {
            _ if scene.banner.view.as_ref().is_some_and(|it| it.area(scene.banner.area).contains(at)) => Spot::Banner,
            _ if scene.bar.area.contains(at) => Spot::Bar,
            _ if let Some(target) = self.sidebar_target_at(id, at) => Spot::Sidebar(target),
            (Some(float), _) if float.content.contains(at) => Spot::Content(float.surface),
            (Some(float), _) => Spot::Frame(float.surface, float.frame),
            (None, Some(tile)) if tile.content.contains(at) => Spot::Content(tile.surface),
            (None, _) => Spot::Border,
        })
    }

    /// Shift keeps the mouse from a program, as it does in a terminal.
    fn wants_mouse(&self, pane: SurfaceId, event: &MouseEvent) -> bool {
        let is_overruled = event.modifiers.contains(Modifiers::SHIFT) && self.settings.config.mouse.enabled;
        let asks = self.pane(pane).is_ok_and(|pane| pane.terminal.input_modes().mouse_tracking != MouseTracking::Off);
        asks && self.is_running(pane) && !self.is_scrolled(pane) && !is_overruled
    }

    fn is_running(&self, pane: SurfaceId) -> bool {
        self.model.surface(pane).is_ok_and(|surface| surface.exit.is_none())
    }

    /// The pane's cell that is nearest to the pointer, and how many rows below the pane the pointer is.
    pub(super) fn cell_in(&self, id: ConnectionId, pane: SurfaceId, at: Position) -> Option<((u16, u16), isize)> {
        let area = self.clients.get(&id)?.scene.place_of(pane).filter(|area| !area.is_empty())?;
        let (col, row) = (at.x.clamp(area.x, area.right() - 1), at.y.clamp(area.y, area.bottom() - 1));
        Some(((col - area.x, row - area.y), at.y as isize - row as isize))
    }

    pub(super) fn report_mouse(&mut self, id: ConnectionId, pane: SurfaceId, event: &MouseEvent) -> Result<()> {
        let cell = self.cell_in(id, pane, Position::new(event.col, event.row)).filter(|_| self.is_running(pane));
        let (Some(((col, row), _)), mut bytes) = (cell, Vec::new()) else { return Ok(()) };
        let modes = self.pane(pane)?.terminal.input_modes();
        match encode_mouse(&MouseEvent { col, row, ..*event }, &modes, self.model.host.cell_pixels, &mut bytes) {
            true => self.type_into(pane, &bytes),
            false => Ok(()),
        }
    }

    /// Downwards.
    pub(super) fn wheel_rows(&self, event: &MouseEvent) -> isize {
        let rows = isize::from(self.settings.config.mouse.scroll_rows);
        match event.button {
            MouseButton::WheelUp => -rows,
            MouseButton::WheelDown => rows,
            _ => 0,
        }
    }

    /// A full-screen program that takes no mouse gets arrow keys, so that a pager scrolls.
    fn wheel(&mut self, pane: SurfaceId, rows: isize) -> Result<()> {
        let terminal = &self.pane(pane)?.terminal;
        let modes = terminal.input_modes();
        let takes_keys =
            terminal.is_alternate() && modes.alternate_scroll && modes.mouse_tracking == MouseTracking::Off;
        if !takes_keys || self.is_scrolled(pane) || !self.is_running(pane) {
            return self.scroll(pane, rows);
        }
        let arrow = KeyEvent::from(Key::from(if rows < 0 { KeyCode::Up } else { KeyCode::Down }));
        self.press_keys(pane, std::iter::repeat_n(&arrow, rows.unsigned_abs()))
    }

    pub(super) fn grab(&mut self, id: ConnectionId, grab: Grab) {
        self.clients.entry(id).and_modify(|client| client.mouse.grab = Some(grab));
    }

    fn press(&mut self, id: ConnectionId, spot: Spot, event: &MouseEvent) -> Result<()> {
        let Some(client) = self.clients.get_mut(&id) else { return Ok(()) };
        let (at, scene) = (Position::new(event.col, event.row), &client.scene);
        let presses = client.mouse.count_press(at);
        client.frames.answer_user();
        match (event.button, spot) {
            (MouseButton::Left, Spot::Content(pane)) => self.press_on_text(id, pane, event, presses),
            (MouseButton::Middle, Spot::Content(pane)) => {
                self.focus_surface(pane)?;
                self.paste_last_copy(pane)
            }
            (MouseButton::Right, Spot::Content(pane)) => self.focus_surface(pane),
            (MouseButton::Left, Spot::Frame(pane, frame)) => {
                self.grab(id, Grab::Frame { pane, frame, from: at, edges: Edges::at(frame, at) });
                self.focus_surface(pane)
            }
            (MouseButton::Left, Spot::Border) => {
                let (title, area) = (borders::hit(&scene.borders.view, at), scene.borders.area);
                let tiled = self.workspace_of(id).filter(|workspace| !workspace.zoomed);
                if let Some((home, border)) = tiled.and_then(|it| Some((it.id, it.tree.border_at(at, area)?))) {
                    self.grab(id, Grab::Border { home, border, area });
                }
                title.map_or(Ok(()), |pane| if presses == 2 { self.zoom(pane, None) } else { self.focus_surface(pane) })
            }
            (MouseButton::Left, Spot::Banner) => self.run_action_for(id, Action::named("inbox")?),
            (MouseButton::Left, Spot::Bar) => match bar::hit(&scene.bar.view, scene.bar.area, at) {
                Some(bar::Target::Workspace(workspace)) => self.select_workspace(workspace, Some(id)),
                Some(bar::Target::Hint) => self.run_action_for(id, Action::named("show-keys")?),
                Some(bar::Target::Badge(0)) if self.inbox_badge().is_some() => {
                    self.run_action_for(id, Action::named("inbox")?)
                }
                Some(bar::Target::Badge(_)) | None => Ok(()),
            },
            (MouseButton::Left, Spot::Sidebar(target)) => self.activate_sidebar_target(id, target),
            _ => Ok(()),
        }
    }

    /// One press selects nothing until it is dragged.
    fn press_on_text(&mut self, id: ConnectionId, pane: SurfaceId, event: &MouseEvent, presses: u8) -> Result<()> {
        self.focus_surface(pane)?;
        let Some((cell, _)) = self.cell_in(id, pane, Position::new(event.col, event.row)) else { return Ok(()) };
        if presses > 1 {
            self.grab(id, Grab::Selection { pane, scrolling: None });
            return self.point_at(pane, cell, Some(if presses == 2 { Unit::Word } else { Unit::Line }));
        }
        let unit = if event.modifiers.contains(Modifiers::ALT) { Unit::Block } else { Unit::Character };
        self.grab(id, Grab::Text { pane, cell, unit });
        if self.is_scrolled(pane) { self.point_at(pane, cell, None) } else { Ok(()) }
    }
}
