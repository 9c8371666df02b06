//! The borders, the sidebar and the bar.

use insta::assert_snapshot;
use ratatui::layout::Position;
use ratatui::style::Color;

use super::*;
use crate::layout::Preset;

#[test]
fn the_sidebar_appears_from_110_columns_and_a_small_client_has_an_80x22_pane() {
    let regions = |cols, mode| Regions::new(Size::new(cols, 24), mode, SIDEBAR_WIDTH);
    let pane = Tree::Leaf(SurfaceId(1)).arrange(regions(80, SidebarMode::Auto).panes).tiles[0];
    assert_eq!(pane.content, Rect::new(0, 1, 80, 22));
    assert_eq!(regions(109, SidebarMode::Auto).sidebar, None);
    assert_eq!(
        regions(110, SidebarMode::Auto),
        Regions {
            sidebar: Some(Rect::new(0, 0, 26, 24)),
            bar: Rect::new(26, 23, 84, 1),
            panes: Rect::new(26, 0, 84, 23)
        }
    );
    assert!(regions(80, SidebarMode::Shown).sidebar.is_some() && regions(200, SidebarMode::Hidden).sidebar.is_none());
}

#[test]
fn whole_screens() {
    for size in [NORMAL, Size::new(120, 24), TINY] {
        assert_snapshot!(
            format!("screen_{}x{}", size.cols, size.rows),
            picture(&sample_screen(size, &Theme::default()))
        );
    }
}

#[test]
fn lines_meet_in_junctions_and_keep_the_terminals_background() {
    let mut screen = blank(Size::new(60, 9));
    let surfaces: Vec<_> = (1..=5).map(SurfaceId).collect();
    let mut view = sample_borders(screen.area);
    view.arrangement = Tree::preset(Preset::Tiled, &surfaces).unwrap().arrange(screen.area);
    view.titles[1].focused = false;
    for (_, buffer) in borders::render(&view, &Theme::default()) {
        lay(&mut screen, &buffer);
    }
    assert_snapshot!("junctions", picture(&screen));
    assert!(screen.content.iter().all(|cell| cell.bg == Color::Reset));
    assert_eq!(borders::hit(&view, Position::new(40, 0)), Some(SurfaceId(2)));
    assert_eq!(borders::hit(&view, Position::new(40, 1)), None);
}

#[test]
fn a_title_line_gives_up_its_note_then_its_title_then_its_badges() {
    let lines = [50, 30, 22, 14, 5, 2].map(|width| {
        let mut view = sample_borders(Rect::ZERO);
        view.arrangement = Tree::Leaf(SurfaceId(3)).arrange(Rect::new(0, 0, width, 2));
        picture(&borders::render(&view, &Theme::default())[0].1)
    });
    assert_snapshot!("title_lines", lines.join("\n"));
}

#[test]
fn a_floating_frame_leaves_its_inside_alone() {
    for (size, area) in [(NORMAL, Rect::new(20, 4, 40, 10)), (TINY, Rect::new(0, 0, 9, 3))] {
        let mut screen = blank(size);
        for (edge, buffer) in borders::frame(&sample_borders(area).titles[1], &Theme::default(), area) {
            assert!(!edge.intersects(area.inner(ratatui::layout::Margin::new(1, 1))));
            lay(&mut screen, &buffer);
        }
        assert_snapshot!(format!("frame_{}x{}", size.cols, size.rows), picture(&screen));
    }
}

#[test]
fn the_sidebar_scrolls_to_the_current_card_and_clicks_follow() {
    let (view, area) = (sample_sidebar(12, 8), Rect::new(0, 0, 26, 24));
    assert_snapshot!("sidebar_scrolled", picture(&sidebar::render(&view, &Theme::default(), area)));
    assert_snapshot!("sidebar_tiny", picture(&sidebar::render(&view, &Theme::default(), Rect::new(0, 0, 9, 4))));
    let hit = |y| sidebar::hit(&view, area, Position::new(5, y));
    let workspace = |number| Some(sidebar::Target::Workspace(WorkspaceId(number)));
    assert_eq!([hit(0), hit(1), hit(2), hit(3)], [None, workspace(3), workspace(4), workspace(4)]);
    assert_eq!([hit(4), hit(5), hit(23)], [Some(sidebar::Target::Surface(SurfaceId(6))), None, workspace(10)]);
}

#[test]
fn bars() {
    let message = Some(Badge::new("no room to split: the pane is 4x9 and must be at least 5x1", Tone::Error));
    let views = [
        Bar { mode: prefix_mode(), ..sample_bar(3, 1) },
        Bar { mode: prefix_mode(), ..sample_bar(0, 1) },
        Bar { message, ..sample_bar(3, 2) },
        Bar { badges: vec![Badge::new("2 clients", Tone::Info)], ..sample_bar(3, 1) },
        sample_bar(30, 1),
        sample_bar(30, 16),
        sample_bar(30, 30),
    ];
    for width in [80, 9] {
        let rows =
            views.each_ref().map(|view| picture(&bar::render(view, &Theme::default(), Rect::new(0, 0, width, 1))));
        assert_snapshot!(format!("bars_{width}"), rows.join("\n"));
    }
}

#[test]
fn beside_a_badge_the_hint_gives_way_to_the_last_tab() {
    let view = Bar { badges: vec![Badge::new("1 question", Tone::Warn)], ..sample_bar(4, 1) };
    let row = |width| picture(&bar::render(&view, &Theme::default(), Rect::new(0, 0, width, 1)));
    let narrowest = (20..200).map(row).find(|row| row.contains(&view.tabs[3].name)).unwrap();
    assert!(!narrowest.contains("keys") && row(200).contains("keys"), "{narrowest}");
}

#[test]
fn a_click_on_the_bar_selects_what_is_drawn_there() {
    let view = Bar { badges: vec![Badge::new("sync", Tone::Warn)], ..sample_bar(30, 16) };
    let area = Rect::new(0, 23, 80, 1);
    let row = picture(&bar::render(&view, &Theme::default(), area));
    let hit =
        |label| bar::hit(&view, area, Position::new(crate::chrome::text::width(&row[..row.find(label).unwrap()]), 23));
    assert_eq!(hit("15 release"), Some(bar::Target::Workspace(WorkspaceId(15))));
    assert_eq!(hit("›"), Some(bar::Target::Workspace(WorkspaceId(17))));
    assert_eq!([hit("sync"), hit("keys"), hit("τ")], [Some(bar::Target::Badge(0)), Some(bar::Target::Hint), None]);
}
