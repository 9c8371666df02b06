//! When a client is drawn. An echo is drawn at once, output at the frame rate or when it comes to rest, and a slow
//! terminal skips frames.

use std::ops::Bound;
use std::time::{Duration, Instant};

use tau_panes::Size;
use tau_protocol::SurfaceId;

use super::Client;
use crate::attach::notice::Notice;
use crate::draw::Screen;
use crate::outer::Wanted;
use crate::server::Server;
use crate::server::connection::ConnectionId;
use crate::server::outbox::Flushed;
use crate::server::reactor::Job;

const FRAME: Duration = Duration::from_micros(16_667);
/// Output that has rested this long is taken to have ended, and gets its frame early.
pub const REST: Duration = Duration::from_micros(250);
/// How long a synchronized frame may stay unfinished before it is drawn all the same.
const SYNCHRONIZED_PATIENCE: Duration = Duration::from_secs(1);

pub struct Frames {
    screen: Screen,
    /// Something that the client shows has changed since the last whole frame.
    is_stale: bool,
    is_chrome_stale: bool,
    /// Draw a whole frame without waiting.
    is_urgent: bool,
    /// Draw this pane alone without waiting.
    echo: Option<SurfaceId>,
    rings: bool,
    /// When the last whole frame was due. One that came early is made up for, so the rate holds.
    last: Option<Instant>,
    /// When a pane that it shows last printed.
    printed: Option<Instant>,
    timer: Option<(Instant, Job)>,
}

impl Frames {
    pub fn new(size: Size) -> Self {
        let screen = Screen::new(size);
        Self {
            screen,
            is_stale: true,
            is_chrome_stale: true,
            is_urgent: true,
            echo: None,
            rings: false,
            last: None,
            printed: None,
            timer: None,
        }
    }

    pub fn changed(&mut self) {
        self.is_stale = true;
    }

    pub fn chrome_changed(&mut self) {
        (self.is_stale, self.is_chrome_stale) = (true, true);
    }

    /// The user did something, and is waiting to see it.
    pub fn answer_user(&mut self) {
        self.chrome_changed();
        self.is_urgent = true;
    }

    /// Forgets what the terminal shows.
    pub fn start_over(&mut self) {
        self.screen.invalidate();
        self.answer_user();
    }

    pub fn refuse_image(&mut self, id: u32) {
        self.screen.refuse_image(id);
    }

    /// When the next whole frame may be drawn.
    fn due(&self) -> Option<Instant> {
        let (last, rested) = (self.last?, self.printed.map(|printed| printed + REST));
        Some(rested.map_or(last + FRAME, |rested| rested.clamp(last, last + FRAME)))
    }

    fn begin_whole_frame(&mut self, now: Instant) {
        let slot = self.last.filter(|_| !self.is_urgent).map_or(now, |last| now.max(last + FRAME));
        (self.last, self.printed, self.timer) = (Some(slot), None, None);
        (self.is_stale, self.is_urgent) = (false, false);
    }

    /// Any number of bells between two frames ring once.
    pub fn ring(&mut self) {
        (self.rings, self.is_stale) = (true, true);
    }
}

fn wants_drawing(Client { frames, state, .. }: &Client) -> bool {
    (frames.is_stale || frames.echo.is_some()) && !state.outbox.is_blocked()
}

impl Server {
    /// Something that borders, bars or sidebars show has changed.
    pub fn chrome_changed(&mut self) {
        self.clients.values_mut().for_each(|client| client.frames.chrome_changed());
    }

    pub fn pane_changed(&mut self, id: SurfaceId, is_echo: bool) {
        let Some(pane) = self.panes.get(&id) else { return };
        for Client { frames, .. } in self.clients.values_mut().filter(|client| client.scene.place_of(id).is_some()) {
            // Two echoes at once need a whole frame.
            if is_echo && frames.echo.replace(id).is_none_or(|other| other == id) {
                continue;
            }
            (frames.is_stale, frames.printed) = (true, Some(pane.last_output));
            frames.is_urgent |= is_echo;
        }
    }

    /// Draws the pane before more of its output is parsed.
    pub fn draw_pane_now(&mut self, id: SurfaceId) {
        self.pane_changed(id, true);
        self.draw_clients();
    }

    pub fn draw_clients(&mut self) {
        // Whoever typed waits for nobody else's terminal.
        if let Some(typist) = self.latest_client.filter(|id| self.clients.get(id).is_some_and(wants_drawing)) {
            self.draw_if_due(typist);
        }
        let mut after = None;
        while let Some(id) = self.next_client_to_draw(after) {
            self.draw_if_due(id);
            after = Some(id);
        }
    }

    fn next_client_to_draw(&self, after: Option<ConnectionId>) -> Option<ConnectionId> {
        let mut later = self.clients.range((after.map_or(Bound::Unbounded, Bound::Excluded), Bound::Unbounded));
        later.find(|&(&id, client)| Some(id) != self.latest_client && wants_drawing(client)).map(|(&id, _)| id)
    }

    fn draw_if_due(&mut self, id: ConnectionId) {
        let Some(Client { frames, .. }) = self.clients.get_mut(&id) else { return };
        let (now, echo) = (Instant::now(), frames.echo.take());
        let due = frames.due().unwrap_or(now);
        if frames.is_stale && (frames.is_urgent || (due <= now && echo.is_none())) {
            frames.begin_whole_frame(now);
            if std::mem::take(&mut frames.is_chrome_stale) {
                self.set_scene(id);
            }
            return self.draw(id, None);
        }
        if frames.is_stale {
            self.draw_by(id, due);
        }
        if echo.is_some() {
            self.draw(id, echo);
        }
    }

    fn draw_by(&mut self, id: ConnectionId, when: Instant) {
        let Some(Client { frames, .. }) = self.clients.get_mut(&id) else { return };
        if frames.timer.as_ref().is_none_or(|(set, _)| when < *set) {
            let draw = move |server: &mut Server| {
                if let Some(Client { frames, .. }) = server.clients.get_mut(&id) {
                    (frames.is_stale, frames.timer) = (true, None);
                }
            };
            frames.timer = Some((when, self.reactor.at(when, draw)));
        }
    }

    /// Draws a whole frame, or with `only` just that pane's changes.
    fn draw(&mut self, id: ConnectionId, only: Option<SurfaceId>) {
        if self.clients.get_mut(&id).is_some_and(|client| !client.tty.may_draw()) {
            return self.release_client(id, &Notice::Background {});
        }
        if let Some(limit) = self.hold_unfinished_frames(id, only) {
            self.draw_by(id, limit);
        }
        let Some(Client { state, frames, scene, .. }) = self.clients.get_mut(&id) else { return };
        let modes = scene
            .focus
            .and_then(|focus| self.panes.get(&focus))
            .map(|pane| pane.terminal.input_modes())
            .unwrap_or_default();
        let wanted = Wanted {
            mouse: super::mouse::tracking(self.settings.config.mouse.enabled, scene.has_overlay, modes.mouse_tracking),
            kitty_flags: modes.kitty_flags,
            application_keypad: modes.application_keypad,
            title: scene.title.clone(),
        };
        let out = &mut state.outbox.bytes;
        state.outer.set_modes(&wanted, out);
        if frames.screen.size() != state.size {
            frames.screen.resize(state.size);
        }
        let (layers, cursor) = scene.layers(&self.panes, only);
        frames.screen.set_cell_pixels(state.outer.cell_pixels().or(state.cell_pixels));
        frames.screen.draw(&layers, cursor, state.outer.capabilities(), out);
        if std::mem::take(&mut frames.rings) {
            state.outer.bell(out);
        }
        if frames.screen.is_behind() {
            self.draw_by(id, Instant::now() + FRAME);
        }
        self.flush_client(id);
    }

    /// Notes the panes that cannot be drawn yet, and returns when the first of them will be given up on.
    fn hold_unfinished_frames(&mut self, id: ConnectionId, only: Option<SurfaceId>) -> Option<Instant> {
        let shown =
            self.clients.get(&id)?.scene.stage.iter().filter(|(surface, _)| only.is_none_or(|only| only == *surface));
        let limits = shown.filter_map(|(surface, _)| {
            let pane = self.panes.get_mut(surface).filter(|pane| pane.terminal.synchronized())?;
            let limit = *pane.held_since.get_or_insert_with(Instant::now) + SYNCHRONIZED_PATIENCE;
            if limit <= Instant::now() {
                pane.terminal.end_synchronized();
                pane.held_since = None;
            }
            pane.held_since.and(Some(limit))
        });
        limits.min()
    }

    pub fn flush_client(&mut self, id: ConnectionId) {
        let Some(Client { state, tty, .. }) = self.clients.get_mut(&id) else { return };
        let retry =
            move |server: &mut Server| match server.clients.get_mut(&id).is_some_and(|client| client.tty.may_draw()) {
                true => server.flush_client(id),
                false => server.release_client(id, &Notice::Background {}),
            };
        if state.outbox.flush(tty.descriptor(), &self.reactor, retry) == Flushed::Broken {
            self.release_client(id, &Notice::Exit { message: "the terminal has gone".into() });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// When frames are drawn, in microseconds, for a pane that prints at these times.
    fn frames_for(printing: impl Iterator<Item = u64>) -> Vec<u128> {
        let (start, mut frames, mut drawn) = (Instant::now(), Frames::new(Size::new(1, 1)), Vec::new());
        frames.begin_whole_frame(start);
        for now in printing.chain([10_000_000]).map(|micros| start + Duration::from_micros(micros)) {
            if let Some(due) = frames.due().filter(|&due| frames.is_stale && due <= now) {
                frames.begin_whole_frame(due);
                drawn.push((due - start).as_micros());
            }
            (frames.is_stale, frames.printed) = (true, Some(now));
        }
        drawn
    }

    #[test]
    fn the_end_of_a_flood_is_drawn_without_waiting_for_its_frame() {
        assert_eq!(frames_for((0..=20_000).step_by(50)), [16_667, 20_250]);
    }

    #[test]
    fn output_that_keeps_resting_is_still_drawn_at_the_frame_rate() {
        for gap in [300, 1000, 7000] {
            let count = frames_for((0..1_000_000).step_by(gap)).len();
            assert!((59..=61).contains(&count), "{count} frames at a gap of {gap}");
        }
    }
}
