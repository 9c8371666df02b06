//! Seeded random output that reaches every part of the emulator. The parser's own tests use it too.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` search further.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

pub fn text() -> impl Strategy<Value = String> {
    let pieces = &[
        "a",
        "bc",
        " ",
        "the quick brown fox jumps",
        "é",
        "界",
        "日本",
        "\u{301}",
        "👩",
        "\u{200d}",
        "🏽",
        "🇩",
        "❤",
        "\u{fe0f}",
        "⌚\u{fe0e}",
    ];
    prop::collection::vec(select(pieces), 1..5).prop_map(|pieces| pieces.concat())
}

fn control_sequence() -> impl Strategy<Value = String> {
    let numbers = &[
        "",
        "0",
        "1",
        "1",
        "2",
        "2",
        "3",
        "4",
        "5",
        "7",
        "31",
        "44",
        "38;2;1;22;133",
        "48;5;9",
        "4:3",
        "00002",
        "9999",
        "70000",
    ];
    let functions = b"@ABCDEFGHHHIJKKLMPSTXZbcdfghlmmmmmnrrrsstu";
    let marker = prop_oneof![9 => Just(""), 1 => select(&["?", ">", "<", "="])];
    let intermediate = prop_oneof![20 => Just(""), 1 => select(&[" ", "$", "?", "\n", "\x18", "\x7f"])];
    let params =
        prop_oneof![30 => prop::collection::vec(select(numbers), 0..3), 1 => prop::collection::vec(Just("1"), 30..35)];
    (marker, params, intermediate, select(functions)).prop_map(|(marker, params, intermediate, last)| {
        format!("\x1b[{marker}{}{intermediate}{}", params.join(";"), char::from(last))
    })
}

/// Valid UTF-8, in which every sequence and string is finished.
pub fn output() -> impl Strategy<Value = String> {
    let controls = &["\r\n", "\r\n", "\r\n", "\n", "\r", "\t", "\x08", "\x0e", "\x0f", "\x07", "\x7f"];
    let escapes = &["7", "8", "D", "E", "H", "M", "N", "c", "(0", "(B", ")0", "#8", "[!p", "[3 q", "[?7$p"];
    let strings = &["]2;é;t\x07", "]8;;a:b\x1b\\", "]8;;\x07", "]133;A\x07", "]11;?\x1b\\", "]9;hi\x07", "_G\x1b\\"];
    let mode = (select(&[5, 6, 7, 45, 47, 69, 69, 1047, 1048, 1049, 2026]), select(&['h', 'l']));
    let piece = prop_oneof![
        10 => text(),
        5 => select(controls).prop_map(String::from),
        10 => control_sequence(),
        2 => select(escapes).prop_map(|escape| format!("\x1b{escape}")),
        1 => select(strings).prop_map(|string| format!("\x1b{string}")),
        2 => mode.prop_map(|(mode, switch)| format!("\x1b[?{mode}{switch}")),
    ];
    prop::collection::vec(piece, 1..60).prop_map(|pieces| pieces.concat())
}

pub fn size() -> impl Strategy<Value = (u16, u16)> {
    (prop_oneof![1..8u16, 1..50u16], 1..7u16)
}
