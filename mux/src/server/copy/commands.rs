//! What each key of copy mode does.

use std::time::Instant;

use tau_panes::input::Key;
use tau_panes::scrollback::{Jump, Motion, Point, Seek, Unit, Way};
use tau_protocol::{RpcError, SurfaceId};

use super::Scrollback;
use super::keys::{Command, Keys};
use super::search::Query;
use crate::chrome::dialog::Prompt;
use crate::server::Server;
use crate::server::connection::ConnectionId;
use crate::server::dispatch::Result;

/// The most times that one command is repeated, which keeps it within a frame. A line's number may be greater.
const MAX_REPEATS: usize = 9999;

/// What earlier keys have left for later ones.
#[derive(Default)]
pub struct Pending {
    /// 0 while none has been typed.
    count: usize,
    /// A jump that lacks its character.
    unfinished: Option<Jump>,
    last_jump: Option<Jump>,
    mark: Option<Point>,
}

impl Server {
    pub(super) fn key_in_copy_mode(&mut self, client: ConnectionId, id: SurfaceId, key: Key) -> Result<()> {
        let keys = self.copy_keys(client);
        let Scrollback { viewer, pending, missed, .. } = self.freeze(id)?;
        let count = std::mem::take(&mut pending.count);
        *missed = false;
        if let Some(jump) = pending.unfinished.take() {
            if let Some(to) = key.typed() {
                viewer.apply(Motion::Jump(*pending.last_jump.insert(Jump { to, ..jump })), count.max(1));
            }
        } else if let Some(digit) = keys.digit(key, count > 0) {
            pending.count = count.saturating_mul(10).saturating_add(digit);
        } else if let Some(command) = keys.command(key) {
            return self.run_command(client, id, keys, command, count);
        }
        Ok(())
    }

    pub fn page_up(&mut self, client: ConnectionId, id: SurfaceId) -> Result<()> {
        self.enter_copy_mode(id)?;
        self.run_command(client, id, self.copy_keys(client), Command::Page(Way::Back), 0)
    }

    fn run_command(
        &mut self,
        client: ConnectionId,
        id: SurfaceId,
        keys: Keys,
        command: Command,
        count: usize,
    ) -> Result<()> {
        let Scrollback { viewer, pending, flash, .. } = self.freeze(id)?;
        if flash.take().is_some() {
            viewer.selection = None;
        }
        let times = count.clamp(1, MAX_REPEATS);
        let rows = |way: Way, each: usize| way.signed((each.max(1) * times).min(MAX_REPEATS));
        match command {
            Command::Move(motion) => viewer.apply(motion, times),
            Command::End(_) if count > 0 => viewer.apply(Motion::Line(count - 1), 1),
            Command::End(way) => viewer.apply(Motion::Line(if way == Way::Back { 0 } else { usize::MAX }), 1),
            Command::AskLine => self.ask_line(client, id),
            Command::Scroll(way) => viewer.scroll(rows(way, 1)),
            Command::Page(way) => viewer.page(rows(way, viewer.height().saturating_sub(2))),
            Command::HalfPage(way) => viewer.page(rows(way, viewer.height() / 2)),
            Command::Centre => viewer.centre(),
            Command::JumpTo(way) | Command::JumpBefore(way) => {
                pending.unfinished = Some(Jump { way, to: ' ', stops_short: command == Command::JumpBefore(way) });
                pending.count = count;
            }
            Command::JumpAgain(turn) => {
                if let Some(jump) = pending.last_jump {
                    viewer.apply(Motion::Jump(Jump { way: turned(jump.way, turn), ..jump }), times);
                }
            }
            Command::Search(way) => self.open_search_line(client, id, way)?,
            Command::SearchAgain(turn) => {
                if let Some(Query { text, way }) = self.copying.last_search.clone() {
                    self.search(id, Query { text, way: turned(way, turn) }, times, None)?;
                }
            }
            Command::SearchName(way) => {
                let (start, name) = viewer.sheet().name_at(viewer.cursor());
                if !name.is_empty() {
                    // From the start of the name, or a search back would only find that.
                    viewer.move_to(start);
                    let query = self.copying.last_search.insert(Query { text: regex::escape(&name), way }).clone();
                    self.search(id, query, times, None)?;
                }
            }
            Command::Prompt(way) => self.seek(id, Seek::Prompt, way, times)?,
            Command::Paragraph(way) => self.seek(id, Seek::Paragraph, way, times)?,
            Command::SetMark => pending.mark = Some(viewer.cursor()),
            Command::GoToMark => {
                if let Some(mark) = &mut pending.mark {
                    viewer.move_to(std::mem::replace(mark, viewer.cursor()));
                }
            }
            Command::Select(unit) => match &mut viewer.selection {
                Some(selection) if unit == Unit::Line => selection.unit = unit,
                _ => viewer.select(unit),
            },
            Command::SelectOrToggle(unit) => match &mut viewer.selection {
                Some(selection) if selection.unit == Unit::Block => selection.unit = keys.unit(),
                Some(selection) if selection.unit == Unit::Line => selection.unit = unit,
                Some(selection) => selection.unit = Unit::Block,
                None => viewer.select(unit),
            },
            Command::SwapEnds => viewer.swap_ends(),
            Command::Dismiss if viewer.selection.is_none() => self.thaw(id),
            Command::Deselect | Command::Dismiss => (viewer.selection, viewer.pattern) = (None, None),
            Command::Yank | Command::YankMore | Command::YankRest => {
                if command == Command::YankRest {
                    viewer.select(Unit::Between);
                    viewer.apply(Motion::LineEnd, 1);
                }
                self.copy_selection(client, id, command == Command::YankMore)?;
                self.thaw(id);
            }
            Command::Edit => self.edit_history(client, id)?,
            Command::Refresh => {
                let capture = self.pane(id)?.terminal.capture();
                let scrollback = self.freeze(id)?;
                scrollback.viewer.refresh(capture);
                (scrollback.captured, scrollback.pending.mark) = (Instant::now(), None);
            }
            Command::Leave => self.thaw(id),
        }
        Ok(())
    }

    fn ask_line(&mut self, client: ConnectionId, id: SurfaceId) {
        self.ask(client, Prompt::new("Go to line", "").with_placeholder("1 is the oldest"), move |server, text| {
            let not_a_number = |_| RpcError::invalid_params(format!("{text:?} is not a line's number"));
            let number: usize = text.trim().parse().map_err(not_a_number)?;
            server.freeze(id)?.viewer.apply(Motion::Line(number.saturating_sub(1)), 1);
            Ok(())
        });
    }
}

fn turned(way: Way, turn: Way) -> Way {
    if turn == Way::Back { way.reversed() } else { way }
}
