//! Any run of frames leaves the intended picture.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use ratatui::buffer::Buffer;
use ratatui::widgets::{Block, Paragraph, Widget};

use super::*;

const PANES: usize = 3;

#[derive(Clone, Debug)]
enum Change {
    Print(usize, String),
    /// Gives the pane a new area and, if the flag is set, that area's size.
    Place(usize, Rect, bool),
    Dialog(Option<Rect>),
    Select(usize, u16, u16, u16),
    /// Shows a copy of the pane's rows from this one on, or the live pane again.
    View(usize, Option<u16>),
    Resize(u16, u16),
}

fn output() -> impl Strategy<Value = String> {
    let fixed = |choices: &'static [&'static str]| select(choices).prop_map(String::from);
    let piece = prop_oneof![
        4 => "[a-c ]{1,14}",
        4 => "[a-z ]{8,30}\r\n",
        3 => fixed(&["日本", "語", "e\u{301}", "─│", "🙂", "✻", "Ж", "============", "              "]),
        2 => fixed(&["\r\n", "\r", "\x1b[K", "\x1b[1K", "\x1b[12X", "\x1b[L", "\x1b[2M", "\x1b[P", "\x1b[@", "\x1b[S", "\x1b[2T"]),
        1 => fixed(&["\x1b[2J", "\x1b[2;6r", "\x1b[r", "\x1b[?1049h", "\x1b[?1049l", "\x1b[?25l", "\x1b[?25h", "\x1b[99H"]),
        1 => fixed(&["\x1b]8;;http://a\x07", "\x1b]8;id=1;http://b\x07", "\x1b]8;;\x07", "\x1b]8;;\x07"]),
        3 => select(&["0", "0", "1", "2", "3", "4", "4:3", "7", "9", "22", "31", "44", "103", "38;5;99", "48;2;9;80;200", "58;5;3"][..])
            .prop_map(|code| format!("\x1b[{code}m")),
        1 => (1..14, 1..40).prop_map(|(row, col)| format!("\x1b[{row};{col}H")),
    ];
    prop::collection::vec(piece, 1..12).prop_map(|pieces| pieces.concat())
}

fn change() -> impl Strategy<Value = Change> {
    let area = || (0..44_u16, 0..10_u16, 0..40_u16, 0..14_u16).prop_map(|(x, y, w, h)| Rect::new(x, y, w, h));
    prop_oneof![
        24 => (0..PANES, output()).prop_map(|(pane, text)| Change::Print(pane, text)),
        2 => (0..PANES, area(), any::<bool>()).prop_map(|(pane, area, fit)| Change::Place(pane, area, fit)),
        2 => prop::option::of(area()).prop_map(Change::Dialog),
        2 => (0..PANES, 0..8_u16, 0..20_u16, 0..40_u16).prop_map(|(pane, row, from, to)| Change::Select(pane, row, from, to)),
        2 => (0..PANES, prop::option::of(0..3_u16)).prop_map(|(pane, top)| Change::View(pane, top)),
        1 => (2..70_u16, 1..16_u16).prop_map(|(cols, rows)| Change::Resize(cols, rows)),
    ]
}

fn features() -> impl Strategy<Value = Drawing> {
    let depth = select(&[Depth::TrueColor, Depth::TrueColor, Depth::Ansi256, Depth::Ansi16, Depth::Mono][..]);
    (depth, any::<[bool; 8]>()).prop_map(|(depth, on)| Drawing {
        depth,
        synchronized_output: on[0],
        italics: on[1],
        styled_underlines: on[2],
        hyperlinks: on[3],
        graphemes: on[4],
        side_margins: on[5],
        erases_in_color: on[6],
        repeats: on[7],
        ..RICH
    })
}

fn dialog(area: Rect) -> Sprite {
    let mut buffer = Buffer::empty(area);
    let look = ratatui::style::Style::new().bg(ratatui::style::Color::Rgb(40, 40, 90));
    Paragraph::new("Close 日本語?").block(Block::bordered()).style(look).render(area, &mut buffer);
    Sprite::from(&buffer)
}

/// Works out one cell from the layers alone. A wide glyph shows only if both of its halves do.
fn intended(layers: &[Layer], size: Size, features: Drawing, col: u16, row: u16) -> Seen {
    let owner = |col: u16| layers.iter().rposition(|layer| col < size.cols && layer.area.contains((col, row).into()));
    let Some(layer) = owner(col).map(|index| &layers[index]) else { return Seen::new(" ", Style::default(), None) };
    let (x, y, tables) = (col - layer.area.x, row - layer.area.y + layer.row_offset, layer.content.tables());
    let cell = layer.content.row(y.into()).map(|cells| cells.cell(x.into())).unwrap_or_default();
    let partner = if cell.is_wide() { col + 1 } else { col - u16::from(cell.is_spacer()) };
    let mut buffer = [0; 4];
    let text =
        if owner(partner) != owner(col) || cell.is_wrap_spacer() { " " } else { tables.text(&cell, &mut buffer) };
    let mut style = features.reduce(tables.style(cell.style()));
    let partner_x = (partner < size.cols.min(layer.area.right())).then_some(partner - layer.area.x);
    let touches = |cols: &std::ops::Range<u16>| cols.contains(&x) || partner_x.is_some_and(|x| cols.contains(&x));
    if layer.highlights.iter().any(|highlight| highlight.row == y && touches(&highlight.cols)) {
        style.attributes ^= Attributes::REVERSE;
    }
    Seen::new(text, style, tables.link(cell.style()).filter(|_| features.hyperlinks).map(|link| &*link.uri))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_terminal_ends_up_showing_the_intended_picture(
        features in features(),
        frames in prop::collection::vec(prop::collection::vec(change(), 1..4), 1..16),
    ) {
        let mut client = Client::new(60, 12, features);
        let mut areas = [Rect::new(0, 0, 35, 12), Rect::new(36, 1, 24, 10), Rect::new(28, 8, 14, 3)];
        let filler: String = ('a'..'n').map(|letter| format!("\r\n{}", format!("{letter}.").repeat(12))).collect();
        let mut panes = areas.map(|area| pane(area.width, area.height, &filler));
        let mut selections: [Vec<Highlight>; PANES] = Default::default();
        let (mut tops, mut sprite) = ([None; PANES], None);
        for (version, changes) in (0..).zip(frames) {
            for change in changes {
                match change {
                    Change::Print(pane, text) => panes[pane].feed(text.as_bytes()),
                    Change::Place(pane, area, fit) => {
                        areas[pane] = area;
                        if fit {
                            panes[pane].resize(Size::new(area.width, area.height));
                        }
                    }
                    Change::Dialog(area) => sprite = area.map(|area| (area, dialog(area))),
                    Change::Select(pane, row, from, to) => {
                        selections[pane] = vec![Highlight { row, cols: from..to, style: Style::default() }];
                    }
                    Change::View(pane, top) => tops[pane] = top,
                    Change::Resize(cols, rows) => client.resize(Size::new(cols, rows)),
                }
            }
            let copies: [Option<Vec<_>>; PANES] = std::array::from_fn(|at| {
                tops[at].map(|top| (top..panes[at].size().rows).map(|y| panes[at].row(y).clone()).collect())
            });
            let mut layers: Vec<Layer> = (0..PANES).map(|at| {
                let content = match &copies[at] {
                    Some(rows) => Content::Rows { rows, tables: panes[at].tables(), version },
                    None => Content::Pane(&panes[at]),
                };
                Layer { highlights: &selections[at], ..Layer::new(at as u64, areas[at], content) }
            }).collect();
            layers.extend(sprite.iter().map(|(area, sprite)| Layer::new(9, *area, Content::Sprite(sprite))));

            let sent = client.draw(&layers);
            let size = client.screen.size();
            for (col, row) in (0..size.rows).flat_map(|row| (0..size.cols).map(move |col| (col, row))) {
                let expected = intended(&layers, size, features, col, row);
                prop_assert_eq!(client.seen(col, row), expected, "column {}, row {} after {:?}", col, row, sent);
            }
            let cursor = layers.last().and_then(Layer::cursor).map(|cursor| (cursor.col, cursor.row));
            prop_assert_eq!(client.cursor(), cursor.filter(|&(col, row)| col < size.cols && row < size.rows));
            prop_assert_eq!(client.draw(&layers), "");
        }
    }
}
