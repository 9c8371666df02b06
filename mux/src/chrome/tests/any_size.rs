//! Whatever the size, the text and the input, the chrome stays on the screen and passes on no control character.

use proptest::prelude::*;
use proptest::sample::select;
use ratatui::layout::Position;
use tau_panes::input::{Key, Modifiers, MouseButton, MouseEvent, MouseKind};

use super::*;
use crate::chrome::dialog::{Confirm, Dialog, Pager, PaneNumbers, Prompt};

#[derive(Clone, Debug)]
enum Input {
    Key(Key),
    Paste(String),
    Mouse(MouseEvent),
}

fn any_size() -> impl Strategy<Value = Size> {
    prop_oneof![(0..20u16, 0..7u16), (0..130u16, 0..26u16)].prop_map(|(cols, rows)| Size::new(cols, rows))
}

fn any_text() -> impl Strategy<Value = String> {
    "[ab \n\t\x1b\u{9b}\u{202e}\u{301}\u{200b}\u{200d}\u{fe0f}\u{600}界👩🇩]{0,40}"
}

fn any_input() -> impl Strategy<Value = Input> {
    let names = "a G Space Left Right Up Down Home End PageUp PageDown BSpace DC Tab Enter C-w C-y C-k M-b M-d 1";
    let buttons = select(vec![(MouseKind::Press, MouseButton::Left), (MouseKind::Wheel, MouseButton::WheelDown)]);
    prop_oneof![
        4 => select(names.split(' ').collect::<Vec<_>>()).prop_map(|name| Input::Key(name.parse().unwrap())),
        1 => any_text().prop_map(Input::Paste),
        1 => (buttons, 0..80u16, 0..24u16).prop_map(|((kind, button), col, row)| {
            Input::Mouse(MouseEvent { kind, button, col, row, modifiers: Modifiers::empty() })
        }),
    ]
}

fn drive(mut dialog: impl Dialog, theme: &Theme, steps: &[(Size, Input)]) {
    for (size, input) in steps {
        match input {
            Input::Key(key) => drop(dialog.on_key(key)),
            Input::Paste(text) => dialog.on_paste(text),
            Input::Mouse(event) => drop(dialog.on_mouse(event, *size)),
        }
        overlay(*size, [dialog.render(theme, *size)]);
    }
}

proptest! {
    #[test]
    fn dialogs_stay_on_the_screen(
        text in any_text(), count in 0..20usize, steps in prop::collection::vec((any_size(), any_input()), 1..6),
    ) {
        let theme = Theme::default();
        let mut picker = Picker::new(&text, vec![Item::new(&text, ()).with_detail(&text).with_key(&text); count]);
        if count % 2 == 1 {
            picker.set_preview(vec![text.clone(); count]);
        }
        let group = KeyGroup { title: text.clone(), keys: vec![KeyHint::new(&text, &text); count / 2] };
        let help = KeyHelp::new(&text, vec![group; count % 5]);
        let size = steps[0].0;
        overlay(size, [help.render_panel(&theme, blank(size).area)]);
        drive(picker, &theme, &steps);
        drive(help, &theme, &steps);
        drive(Prompt::new(&text, &text), &theme, &steps);
        drive(Confirm::new(&text, text.repeat(count)), &theme, &steps);
        drive(Pager::new(&text, text.repeat(count)), &theme, &steps);
    }

    #[test]
    fn the_standing_chrome_stays_on_the_screen(
        size in any_size(), text in any_text(), count in 0..20usize, current in 0..20usize, width in 0..40u16,
        (x, y) in (0..30u16, 0..24u16),
    ) {
        let (theme, badge) = (Theme::default(), Badge::new(&text, Tone::Warn));
        let (mut screen, regions) = (blank(size), Regions::new(size, SidebarMode::Shown, width));

        let mut view = sample_sidebar(count, current);
        let row = Row { text: text.clone(), glyph: Some(badge.clone()), right: Some(badge.clone()), ..Row::default() };
        view.cards.iter_mut().for_each(|card| card.rows.resize(usize::from(x % 6), row.clone()));
        let area = regions.sidebar.unwrap_or(screen.area);
        lay(&mut screen, &sidebar::render(&view, &theme, area));
        prop_assert!(sidebar::hit(&view, area, Position::new(x, y)).is_none() || area.contains(Position::new(x, y)));

        let mut view = Bar { badges: vec![badge.clone(); count % 3], ..sample_bar(count, current) };
        view.message = Some(badge.clone()).filter(|_| x % 2 == 0);
        view.mode = prefix_mode().filter(|_| y % 2 == 0);
        view.tabs.iter_mut().for_each(|tab| tab.name.clone_from(&text));
        lay(&mut screen, &bar::render(&view, &theme, regions.bar));
        prop_assert!(bar::hit(&view, regions.bar, Position::new(x, y)).is_none() || y == regions.bar.y);

        let mut view = sample_borders(regions.panes);
        view.titles[0] = PaneTitle { number: count, title: text, badges: vec![badge], ..view.titles[0].clone() };
        let frame = borders::frame(&view.titles[0], &theme, regions.panes);
        for (_, buffer) in borders::render(&view, &theme).into_iter().chain(frame) {
            lay(&mut screen, &buffer);
        }
        overlay(size, PaneNumbers::new(&view).render(&theme));
    }
}
