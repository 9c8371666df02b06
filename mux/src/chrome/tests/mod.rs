//! A sample workspace, and a screen that the chrome's buffers are laid on.

mod any_size;
mod dialogs;
mod screens;
mod text;

use std::path::Path;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use tau_panes::Size;
use tau_protocol::{Direction, SurfaceId, WorkspaceId};
use tau_themes::Theme;

use super::bar::{self, Bar, Mode, Tab};
use super::borders::{self, Borders, PaneTitle};
use super::dialog::{Drawn, Item, KeyGroup, KeyHelp, Picker};
use super::sidebar::{self, Card, Row, Sidebar};
use super::{Badge, KeyHint, Mark, Regions, SidebarMode, Tone};
use crate::layout::Tree;

const SIDEBAR_WIDTH: u16 = 26;
const NORMAL: Size = Size::new(80, 24);
const TINY: Size = Size::new(9, 3);
const WORKSPACES: [(&str, Mark); 3] = [("api", Mark::None), ("web", Mark::Activity), ("release notes", Mark::Bell)];

/// Panics if the buffer leaves the screen, or a wide character its buffer.
fn lay(screen: &mut Buffer, buffer: &Buffer) {
    for position in buffer.area.positions().filter(|_| !buffer.area.is_empty()) {
        let symbol = buffer[position].symbol();
        assert!(position.x + super::text::width(symbol) <= buffer.area.right(), "{symbol:?} hangs over the edge");
        assert_eq!(super::text::visible(symbol), symbol);
        screen[position] = buffer[position].clone();
    }
}

fn blank(size: Size) -> Buffer {
    Buffer::empty(Rect::new(0, 0, size.cols, size.rows))
}

fn picture(buffer: &Buffer) -> String {
    let row = |y| {
        let (mut row, mut x) = (String::new(), buffer.area.x);
        while x < buffer.area.right() {
            row.push_str(buffer[(x, y)].symbol());
            x += super::text::width(buffer[(x, y)].symbol());
        }
        row.trim_end().to_owned()
    };
    (buffer.area.top()..buffer.area.bottom()).map(row).collect::<Vec<_>>().join("\n")
}

fn overlay(size: Size, parts: impl IntoIterator<Item = Drawn>) -> Buffer {
    let mut screen = blank(size);
    for drawn in parts {
        assert!(drawn.cursor.is_none_or(|cursor| drawn.area.contains(cursor)));
        lay(&mut screen, &drawn.buffer);
    }
    screen
}

/// A tall pane beside two stacked ones, of which the upper has the focus.
fn sample_borders(area: Rect) -> Borders {
    let (mut tree, roomy) = (Tree::Leaf(SurfaceId(1)), Rect::new(0, 0, 80, 23));
    tree.split(SurfaceId(1), SurfaceId(2), Direction::Right, 0.5, roomy).unwrap();
    tree.split(SurfaceId(2), SurfaceId(3), Direction::Down, 0.5, roomy).unwrap();
    let titles = (1..).zip(["vim src/main.rs", "pi", "cargo test"]).map(|(number, title)| PaneTitle {
        surface: SurfaceId(number as u64),
        number,
        title: title.to_owned(),
        note: format!("surface:{number}"),
        badges: if number == 3 { vec![Badge::new("exited 1", Tone::Error)] } else { Vec::new() },
        focused: number == 2,
    });
    Borders { arrangement: tree.arrange(area), titles: titles.collect() }
}

fn sample_sidebar(workspaces: usize, current: usize) -> Sidebar {
    let cards = (1..=workspaces).zip(WORKSPACES.iter().cycle()).map(|(number, &(name, mark))| {
        let mut card = Card::new(WorkspaceId(number as u64), number, name, number == current, mark);
        let directory = Path::new("/home/me/src/shop").join(name);
        card.rows.push(Row::directory(&directory, Some(Path::new("/home/me"))));
        if number == 1 {
            let titles = sample_borders(Rect::ZERO).titles;
            card.rows.extend(titles.iter().map(|pane| Row::pane(pane.surface, &pane.title, pane.focused)));
        } else {
            card.rows.push(Row::pane(SurfaceId(number as u64 + 2), "zsh", true));
        }
        card
    });
    Sidebar { note: String::new(), cards: cards.collect(), ..Sidebar::default() }
}

fn sample_bar(workspaces: usize, current: usize) -> Bar {
    let tabs = (1..=workspaces).zip(WORKSPACES.iter().cycle()).map(|(number, &(name, mark))| Tab {
        workspace: WorkspaceId(number as u64),
        number,
        name: name.to_owned(),
        current: number == current,
        mark,
    });
    Bar { tabs: tabs.collect(), hint: Some(KeyHint::new("C-b ?", "keys")), ..Bar::default() }
}

fn hints(keys: &[(&str, &str)]) -> Vec<KeyHint> {
    keys.iter().map(|&(key, label)| KeyHint::new(key, label)).collect()
}

fn prefix_mode() -> Option<Mode> {
    let hints = hints(&[("?", "keys"), ("%", "split"), ("c", "new"), ("z", "zoom"), ("d", "detach")]);
    Some(Mode { name: "PREFIX".to_owned(), hints })
}

fn sample_screen(size: Size, theme: &Theme) -> Buffer {
    let regions = Regions::new(size, SidebarMode::Auto, SIDEBAR_WIDTH);
    let mut screen = blank(size);
    if let Some(area) = regions.sidebar {
        lay(&mut screen, &sidebar::render(&sample_sidebar(3, 1), theme, area));
    }
    let tabs = if regions.sidebar.is_some() { 0 } else { 3 };
    lay(&mut screen, &bar::render(&sample_bar(tabs, 1), theme, regions.bar));
    for (_, buffer) in borders::render(&sample_borders(regions.panes), theme) {
        lay(&mut screen, &buffer);
    }
    screen
}

fn sample_picker() -> Picker<usize> {
    let items = [
        ("api", "~/src/shop/api", "C-b 1"),
        ("web", "~/src/shop/web", "C-b 2"),
        ("release notes", "~/notes/api", "C-b 3"),
        ("日本語", "~/翻訳", ""),
    ];
    let item = |(index, (label, detail, key))| Item::new(label, index).with_detail(detail).with_key(key);
    Picker::new("Workspaces", items.into_iter().enumerate().map(item).collect())
}

fn sample_help() -> KeyHelp {
    let group = |title: &str, keys: &[(&str, &str)]| KeyGroup { title: title.to_owned(), keys: hints(keys) };
    let panes = [("%", "Split right"), ("\"", "Split down"), ("z", "Zoom"), ("x", "Close the pane"), ("q", "Numbers")];
    let workspaces = [("c", "New workspace"), ("n", "Next"), ("p", "Previous"), (",", "Rename"), ("w", "Choose")];
    let layout = [("Space", "Next layout"), ("C-Left", "Move the border left"), ("{", "Swap with the previous")];
    let session = [("d", "Detach"), (":", "Command line"), ("?", "These keys")];
    let groups = [
        group("Panes", &panes),
        group("Layout", &layout),
        group("Workspaces", &workspaces),
        group("Session", &session),
    ];
    KeyHelp::new("Keys after C-b", groups.into())
}
