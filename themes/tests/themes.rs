//! The built-in themes, reducing their colours, and reading theme files.

use tau_themes::{Depth, Paint, Theme, contrast, to_16, to_256};

fn paints(t: &Theme) -> [Paint; 14] {
    [
        t.background,
        t.panel,
        t.selection,
        t.text,
        t.muted,
        t.faint,
        t.border,
        t.accent,
        t.on_accent,
        t.secondary,
        t.ok,
        t.warn,
        t.error,
        t.info,
    ]
}

#[test]
fn every_theme_is_readable_at_every_depth() {
    let mut faults = Vec::new();
    for name in Theme::names().filter(|name| *name != "terminal") {
        for depth in [Depth::TrueColor, Depth::Ansi256, Depth::Ansi16] {
            let t = Theme::builtin(name).unwrap().for_depth(depth);
            assert_eq!(t.name, name);
            assert!(paints(&t).iter().all(|paint| paint.reduce(depth) == *paint), "{name} {depth:?}");
            let mut needs = vec![(t.on_accent, t.accent, 4.5), (t.text, t.selection, 4.5)];
            for ground in [t.background, t.panel] {
                needs.extend([(t.text, ground, 4.5), (t.faint, ground, 2.0), (t.border, ground, 1.15)]);
                needs.push((t.selection, ground, 1.15));
                for label in [t.muted, t.accent, t.secondary, t.ok, t.warn, t.error, t.info] {
                    needs.extend([(label, ground, 3.0), (label, t.selection, 2.4)]);
                }
            }
            for (ink, ground, least) in needs {
                let ratio = contrast(ink, ground).unwrap();
                if ratio < least {
                    faults.push(format!("{name} {depth:?}: {ink:?} on {ground:?} is {ratio}, under {least}"));
                }
            }
            assert!(t.ok != t.error && t.ok != t.warn && t.warn != t.error, "{t:?}");
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_terminal_theme_uses_only_the_terminals_colours() {
    let theme = Theme::builtin("terminal").unwrap();
    assert!(paints(&theme).iter().all(|paint| matches!(paint, Paint::Default | Paint::Indexed(0..16))));
    assert_eq!(theme.for_depth(Depth::Ansi16), theme);
    assert_eq!(paints(&theme.for_depth(Depth::Mono)), [Paint::Default; 14]);
}

#[test]
fn reduction_keeps_exact_colours_and_hues() {
    for index in 16..=255 {
        let (red, green, blue) = Paint::Indexed(index).rgb().unwrap();
        assert_eq!(to_256(red, green, blue), index);
    }
    for index in (0..16).filter(|index| *index != 3) {
        let (red, green, blue) = Paint::Indexed(index).rgb().unwrap();
        assert_eq!(to_16(red, green, blue), index);
    }
    assert_eq!(to_16(0xa6, 0xe3, 0xa1), 10);
}

#[test]
fn a_file_changes_only_what_it_names() {
    let text = "\u{feff}accent = \"#F80\"\r\nok = 34\r\nwarn = 'Bright Yellow'\r\nextends = \"nord\"\r\n";
    let expected = Theme {
        name: "custom".into(),
        accent: Paint::Rgb(255, 136, 0),
        ok: Paint::Indexed(34),
        warn: Paint::Indexed(11),
        ..Theme::builtin("nord").unwrap()
    };
    assert_eq!(Theme::parse(text), Ok(expected));
}

#[test]
fn a_light_background_starts_from_the_light_theme() {
    let theme = Theme::parse("background = \"#ffffff\"").unwrap();
    assert_eq!((theme.dark, theme.text), (false, Theme::builtin("tau-light").unwrap().text));
}

#[test]
fn mistakes_give_the_line_and_a_way_out() {
    for (line, advice) in [
        ("acent = \"red\"", "did you mean `accent`?"),
        ("extends = \"drakula\"", "did you mean `dracula`?"),
        ("[colors]", "use one of background"),
        ("ok = \"#12345\"", "#rrggbb"),
        ("ok = \"#ééé\"", "#rrggbb"),
        ("ok = 256", "0 to 255"),
        ("ok = #123456", "in quotes"),
        ("dark = \"yes\"", "true or false"),
    ] {
        let error = Theme::parse(&format!("name = \"mine\"\n\n{line}\n")).unwrap_err();
        assert!(error.line == 3 && error.message.contains(advice), "{line}: {error}");
    }
}
