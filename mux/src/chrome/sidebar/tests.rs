//! Status keys and their renderers.

use super::pill::Key;
use super::row::Meter;
use super::*;

/// 2027-01-04 11:10:10 in UTC, an hour east of Greenwich.
const CLOCK: Clock = Clock { now_ms: 1_799_061_010_000, utc_offset: |_| 3600 };

#[test]
fn a_key_is_read_from_the_right_and_its_first_part_is_always_the_label() {
    let read = |key| {
        let key = Key::parse(key);
        (key.hidden, key.label.clone(), key.show("50", CLOCK).text, key.tone)
    };
    assert_eq!(read("cpu_pct_warn"), (false, "cpu".into(), "50%".into(), Some(Tone::Warn)));
    assert_eq!(read("_disk_free_bytes_pct"), (true, "disk free".into(), "50 B".into(), None));
    assert_eq!(read("pct_ok"), (false, "pct".into(), "50".into(), Some(Tone::Ok)));
    assert_eq!(read("a_ok_PCT"), (false, "a ok PCT".into(), "50".into(), None));
}

#[test]
fn each_renderer_shows_its_value_and_what_it_cannot_read_stays_text() {
    for (renderer, value, expected) in [
        ("num", "-1234567.891", "-1,234,567.89"),
        ("count", "123", "123"),
        ("num", "NaN", "NaN"),
        ("bytes", "1536", "1.5 KiB"),
        ("bytes", "0", "0 B"),
        ("ms", "250", "250ms"),
        ("ms", "4200", "4.2s"),
        ("duration", "3725", "1h 02m"),
        ("pct", "0.34", "34%"),
        ("pct", "1", "1%"),
        ("pct", "lots", "lots"),
        ("bar", "3|8|GB", "3/8GB"),
        ("gauge", "3|0", "3|0"),
        ("rating", "3.6", "★★★★☆"),
        ("currency", "0.012", "$0.012"),
        ("currency", "-5|CHF", "-5.00 CHF"),
        ("time", "1799061010", "12:10"),
        ("clock", "1799061010000", "12:10:10"),
        ("date", "2027-01-04T23:30:00Z", "2027-01-05"),
        ("date", "9e17", "9e17"),
        ("eta", "1799061100", "in 1m 30s"),
        ("eta", "5", "due"),
        ("bool", "Yes", "✓ yes"),
        ("status", "error: disk full", "✗ disk full"),
        ("pie", "a:1,b:3", "b 75%"),
        ("donut", r#"[{"label":"a","value":2}]"#, "a 100%"),
        ("kv", r#"{"a":1,"b":"c"}"#, "a=1 b=c"),
        ("array", r#"[["a",1],["b",2]]"#, "a 1 · b 2"),
        ("tags", "a, b", "#a #b"),
        ("link", "Docs|https://example.com", "Docs"),
        ("file", "src/main.rs", "main.rs"),
    ] {
        assert_eq!(Key::parse(&format!("x_{renderer}")).show(value, CLOCK).text, expected, "{renderer}");
    }
    let meter = |key, value| Key::parse(key).show(value, CLOCK).meter;
    assert_eq!(meter("x_sparkline", "10, 17 12"), Some(Meter::Levels(vec![0, 7, 2])));
    assert_eq!(meter("x_vbar", "7,14"), Some(Meter::Levels(vec![4, 7])));
    assert_eq!(meter("x_bar", "300"), Some(Meter::Fill(1000)));
}
