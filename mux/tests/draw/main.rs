//! Everything drawn is replayed in an independent emulator, and judged by the picture that results.

mod cases;
mod random;

use alacritty_terminal::event::VoidListener;
use alacritty_terminal::index::{Column, Line};
use alacritty_terminal::term::cell::Flags;
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, Term, TermMode};
use alacritty_terminal::vte::ansi::{self, Processor};
use ratatui::layout::Rect;
use tau_panes::history::History;
use tau_panes::{Attributes, Color, Rgb, Size, Style, Terminal, Underline};
use tau_themes::Depth;

use tau_mux::draw::*;
use tau_mux::outer::{Capabilities, Drawing};

/// All that Alacritty has.
const RICH: Drawing = Drawing {
    depth: Depth::TrueColor,
    utf8: true,
    synchronized_output: true,
    italics: true,
    styled_underlines: true,
    hyperlinks: true,
    graphemes: false,
    side_margins: false,
    erases_in_color: true,
    repeats: true,
    cursor_shapes: true,
};

/// One cell as the eye sees it. The right half of a wide glyph is all defaults.
#[derive(Clone, Debug, Default, PartialEq)]
struct Seen {
    text: String,
    style: Style,
    link: Option<String>,
}

impl Seen {
    fn new(text: &str, mut style: Style, link: Option<&str>) -> Self {
        let inked =
            style.underline != Underline::None || style.attributes.intersects(Attributes::REVERSE | Attributes::STRIKE);
        if text == " " && !inked {
            style = Style { background: style.background, ..Style::default() };
        }
        if text.is_empty() { Self::default() } else { Self { text: text.into(), style, link: link.map(Into::into) } }
    }
}

/// A screen and the terminal that it draws on.
struct Client {
    screen: Screen,
    capabilities: Capabilities,
    alacritty: Term<VoidListener>,
    parser: Processor,
    /// Stands in for Alacritty, which has no side margins.
    own: Terminal,
}

fn pane(cols: u16, rows: u16, output: &str) -> Terminal {
    let mut terminal = Terminal::new(Size::new(cols, rows), History::default());
    terminal.feed(output.as_bytes());
    terminal
}

fn live(key: u64, x: u16, y: u16, terminal: &Terminal) -> Layer<'_> {
    Layer::new(key, Rect::new(x, y, terminal.size().cols, terminal.size().rows), Content::Pane(terminal))
}

impl Client {
    fn new(cols: u16, rows: u16, drawing: Drawing) -> Self {
        let config = Config { scrolling_history: 0, ..Config::default() };
        Self {
            screen: Screen::new(Size::new(cols, rows)),
            capabilities: Capabilities { drawing, ..Capabilities::default() },
            alacritty: Term::new(config, &TermSize::new(cols.into(), rows.into()), VoidListener),
            parser: Processor::new(),
            own: pane(cols, rows, "\x1b[?1049h"),
        }
    }

    fn resize(&mut self, size: Size) {
        self.screen.resize(size);
        self.alacritty.resize(TermSize::new(size.cols.into(), size.rows.into()));
        self.own.resize(size);
    }

    /// Draws with the top layer's cursor.
    fn draw(&mut self, layers: &[Layer]) -> String {
        let mut out = Vec::new();
        self.screen.draw(layers, layers.last().and_then(Layer::cursor), &self.capabilities, &mut out);
        self.parser.advance(&mut self.alacritty, &out);
        self.own.feed(&out);
        String::from_utf8(out).unwrap()
    }

    fn cursor(&self) -> Option<(u16, u16)> {
        let point = self.alacritty.grid().cursor.point;
        self.alacritty.mode().contains(TermMode::SHOW_CURSOR).then_some((point.column.0 as u16, point.line.0 as u16))
    }

    fn line(&self, row: u16) -> String {
        let text: String = (0..self.screen.size().cols).map(|col| self.seen(col, row).text).collect();
        text.trim_end().to_owned()
    }

    fn seen(&self, col: u16, row: u16) -> Seen {
        if self.capabilities.drawing.side_margins {
            let (cell, tables) = (self.own.row(row).cell(col.into()), self.own.tables());
            let link = tables.link(cell.style()).map(|link| &*link.uri);
            return Seen::new(tables.text(&cell, &mut [0; 4]), tables.style(cell.style()), link);
        }
        let cell = &self.alacritty.grid()[Line(row.into())][Column(col.into())];
        if cell.flags.contains(Flags::WIDE_CHAR_SPACER) {
            return Seen::default();
        }
        let color = |color| match color {
            ansi::Color::Spec(rgb) => Color::Rgb(Rgb(rgb.r, rgb.g, rgb.b)),
            ansi::Color::Indexed(index) => Color::Indexed(index),
            ansi::Color::Named(named) => u8::try_from(named as usize).map_or(Color::Default, Color::Indexed),
        };
        let attributes = [
            (Flags::BOLD, Attributes::BOLD),
            (Flags::DIM, Attributes::DIM),
            (Flags::ITALIC, Attributes::ITALIC),
            (Flags::INVERSE, Attributes::REVERSE),
            (Flags::STRIKEOUT, Attributes::STRIKE),
        ];
        let style = Style {
            foreground: color(cell.fg),
            background: color(cell.bg),
            underline_color: cell.underline_color().map_or(Color::Default, color),
            underline: match cell.flags & Flags::ALL_UNDERLINES {
                Flags::UNDERLINE => Underline::Single,
                Flags::UNDERCURL => Underline::Curly,
                _ => Underline::None,
            },
            attributes: attributes
                .into_iter()
                .filter(|(flag, _)| cell.flags.contains(*flag))
                .map(|pair| pair.1)
                .collect(),
        };
        let text: String = [cell.c].iter().chain(cell.zerowidth().unwrap_or_default()).collect();
        Seen::new(&text, style, cell.hyperlink().as_ref().map(|link| link.uri()))
    }
}
