//! Reading a pane, or a whole screen, as styled cells.

use std::collections::{BTreeMap, HashMap};
use std::os::unix::net::UnixStream;

use ratatui::layout::Rect;
use tau_panes::{Attributes, Cell, Color, ColorSlot, Rgb, Size, StyleId, Tables, Underline};
use tau_protocol::methods::cells::*;
use tau_protocol::{RpcError, SurfaceId, WorkspaceId};

use super::ClientState;
use crate::draw::{self, Content, Cursor, Layer};
use crate::outer::Outer;
use crate::server::Server;
use crate::server::connection::ConnectionId;
use crate::server::dispatch::{Answer, Call, Result};
use crate::server::model::View;

/// Enough for a 400x150 screen on which every cell differs. It bounds the answer, and how long it holds the loop.
const MAX_RUNS: usize = 65_536;
/// No connection and no process has these numbers.
const STAND_IN: (ConnectionId, u32) = (ConnectionId(0), u32::MAX);

const ATTRIBUTES: [(Attributes, CellAttribute); 8] = [
    (Attributes::BOLD, CellAttribute::Bold),
    (Attributes::DIM, CellAttribute::Dim),
    (Attributes::ITALIC, CellAttribute::Italic),
    (Attributes::BLINK, CellAttribute::Blink),
    (Attributes::REVERSE, CellAttribute::Inverse),
    (Attributes::HIDDEN, CellAttribute::Hidden),
    (Attributes::STRIKE, CellAttribute::Strike),
    (Attributes::OVERLINE, CellAttribute::Overline),
];

fn hex(Rgb(red, green, blue): Rgb) -> HexColor {
    HexColor([red, green, blue])
}

fn color(color: Color) -> Option<CellColor> {
    match color {
        Color::Default => None,
        Color::Indexed(index) => Some(CellColor::Indexed(index)),
        Color::Rgb(rgb) => Some(CellColor::Exact(hex(rgb))),
    }
}

fn style(id: StyleId, tables: &Tables) -> CellStyle {
    let style = tables.style(id);
    CellStyle {
        foreground: color(style.foreground),
        background: color(style.background),
        attributes: ATTRIBUTES.iter().filter(|(flag, _)| style.attributes.contains(*flag)).map(|it| it.1).collect(),
        underline: match style.underline {
            Underline::None => None,
            Underline::Single => Some(UnderlineShape::Single),
            Underline::Double => Some(UnderlineShape::Double),
            Underline::Curly => Some(UnderlineShape::Curly),
            Underline::Dotted => Some(UnderlineShape::Dotted),
            Underline::Dashed => Some(UnderlineShape::Dashed),
        },
        underline_color: color(style.underline_color),
        link: tables.link(id).map(|link| link.uri.clone()),
    }
}

fn cursor(Cursor { col, row, shape }: Cursor) -> CellCursor {
    let shape = match shape {
        3 | 4 => CursorShape::Underline,
        5 | 6 => CursorShape::Bar,
        _ => CursorShape::Block,
    };
    CellCursor { col, row, shape }
}

fn runs(line: &[Cell], tables: &Tables, mut number: impl FnMut(StyleId) -> usize) -> Vec<Run> {
    let is_simple = |cell: &Cell| !cell.is_wide() && !cell.is_spacer() && !cell.is_cluster();
    let written =
        line.iter().rposition(|cell| !cell.is_space() || cell.is_spacer() || cell.style() != StyleId::DEFAULT);
    let cells = &line[..written.map_or(0, |last| last + 1)];
    let together = |one: &Cell, next: &Cell| {
        next.is_spacer() || (is_simple(one) && is_simple(next) && one.style() == next.style())
    };
    let mut end = 0;
    let described = cells.chunk_by(together).map(|run| {
        let (col, width) = (end, run.len() as u16);
        end += width;
        let mut text = String::with_capacity(run.len());
        run.iter().for_each(|cell| text.push_str(tables.text(cell, &mut [0; 4])));
        Run { col, style: number(run[0].style()), text, width: (!is_simple(&run[0])).then_some(width) }
    });
    described.collect()
}

impl Answer for ReadSurface {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Cells> {
        let id = server.own_surface(call, self.surface_id)?;
        let terminal = &server.pane(id)?.terminal;
        let size = terminal.size();
        let layer = Layer::new(id.0, Rect::new(0, 0, size.cols, size.rows), Content::Pane(terminal));
        let at = layer.cursor();
        let cells = server.cells(size, &[layer], at, Some(id))?;
        Ok(Cells { surface_id: Some(id), mid_frame: terminal.synchronized(), ..cells })
    }
}

impl Answer for ReadScreen {
    fn answer(self, server: &mut Server, _: &Call) -> Result<Cells> {
        let workspace = self.workspace_id.map_or_else(|| server.model.active_workspace().map(|it| it.id), Ok)?;
        let mut clients = server.latest_client.into_iter().chain(server.client_ids());
        if let Some(id) = clients.find(|&id| server.workspace_of(id).is_some_and(|shown| shown.id == workspace)) {
            return server.cells_of_client(id);
        }
        let cells = server.add_stand_in(workspace).and_then(|()| server.cells_of_client(STAND_IN.0));
        server.clients.remove(&STAND_IN.0);
        server.model.views.remove(&STAND_IN.1);
        cells
    }
}

impl Server {
    /// Adds a client that is drawn nowhere, of the size that gives the workspace the room that it has. It must be
    /// removed within the turn.
    fn add_stand_in(&mut self, workspace: WorkspaceId) -> Result<()> {
        let area = self.model.workspace(workspace)?.area;
        let sizes = [self.settings.config.sidebar.width, 0].map(|extra| Size::new(area.cols + extra, area.rows + 1));
        let mut choices = [None, Some(true), Some(false)].into_iter().flat_map(|sidebar| sizes.map(|it| (it, sidebar)));
        let fitting = choices.find(|&(size, sidebar)| self.settings.regions(size, sidebar).panes.width == area.cols);
        let (size, sidebar) = fitting.unwrap_or((sizes[1], Some(false)));

        let env = BTreeMap::from([("COLORTERM".to_owned(), "truecolor".to_owned())]);
        let mut outer = Outer::new(&env);
        outer.assume_dark(self.model.host.dark);
        let state = ClientState::new(STAND_IN.1, size, outer);
        let adopted = UnixStream::pair().and_then(|(tty, _)| self.adopt_client(STAND_IN.0, tty.into(), state));
        adopted.map_err(|error| RpcError::limit(format!("cannot compose a screen: {error}")))?;
        self.model.views.insert(STAND_IN.1, View { workspace, previous: None, sidebar, in_dialog: false });
        Ok(())
    }

    fn cells_of_client(&mut self, id: ConnectionId) -> Result<Cells> {
        self.set_scene(id);
        let client = self.clients.get(&id).ok_or_else(|| RpcError::internal("the client has gone"))?;
        let (layers, at) = client.scene.layers(&self.panes, None);
        let mid_frame = layers.iter().any(|layer| matches!(layer.content, Content::Held(_)));
        Ok(Cells { mid_frame, ..self.cells(client.state.size, &layers, at, client.scene.focus)? })
    }

    fn cells(&self, size: Size, layers: &[Layer], at: Option<Cursor>, focus: Option<SurfaceId>) -> Result<Cells> {
        let (mut rows, mut styles, mut numbers, mut count) = (Vec::new(), Vec::new(), HashMap::new(), 0);
        draw::read_rows(size, layers, |line, tables| {
            let row = runs(line, tables, |id| {
                *numbers.entry(id.index()).or_insert_with(|| {
                    styles.push(style(id, tables));
                    styles.len() - 1
                })
            });
            count += row.len();
            rows.push(row);
            let too_many = || RpcError::limit(format!("the screen has more than {MAX_RUNS} runs of cells"));
            (count <= MAX_RUNS).then_some(()).ok_or_else(too_many)
        })?;
        let host = |slot| hex(self.model.host.color(slot));
        let overrides = focus.and_then(|id| self.panes.get(&id)).map(|pane| pane.terminal.color_overrides());
        let own = |slot| overrides.and_then(|colors| colors.get(&slot)).copied().map(hex);
        let colors = TerminalColors {
            foreground: host(ColorSlot::Foreground),
            background: host(ColorSlot::Background),
            cursor: own(ColorSlot::Cursor).or(own(ColorSlot::Foreground)).unwrap_or(host(ColorSlot::Cursor)),
            palette: (0..=u8::MAX).map(|index| host(ColorSlot::Indexed(index))).collect(),
        };
        let size = tau_protocol::Size { cols: size.cols, rows: size.rows };
        Ok(Cells { surface_id: None, size, rows, styles, cursor: at.map(cursor), colors, mid_frame: false })
    }
}
