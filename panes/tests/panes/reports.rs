//! Questions, their answers, and the modes that shape input.

use tau_panes::{Host, InputModes, MouseEncoding, MouseTracking, Rgb};

use crate::term::term;

const ANSWERS: [(&str, &str); 24] = [
    ("␛[c", "␛[?62;22;52c"),
    ("␛[>c", "␛[>1;10;0c"),
    ("␛[5n", "␛[0n"),
    ("␛[6n", "␛[1;1R"),
    ("␛[?6n", "␛[?1;1;1R"),
    ("␛[>q", concat!("␛P>|tau ", env!("CARGO_PKG_VERSION"), "␛\\")),
    ("␛[4$p", "␛[4;2$y"),
    ("␛[?2027$p", "␛[?2027;3$y"),
    ("␛[?4242$p", "␛[?4242;0$y"),
    ("␛[?u", "␛[?0u"),
    ("␛[?4m", "␛[>4;0m"),
    ("␛[14t", "␛[4;384;640t"),
    ("␛[16t", "␛[6;16;8t"),
    ("␛[18t", "␛[8;24;80t"),
    ("␛[?996n", "␛[?997;1n"),
    ("␛]10;?\x07", "␛]10;rgb:e5e5/e5e5/e5e5\x07"),
    ("␛]11;?␛\\", "␛]11;rgb:0000/0000/0000␛\\"),
    ("␛]4;196;?\x07", "␛]4;196;rgb:ffff/0000/0000\x07"),
    ("␛[?15n␛[?25n␛[?26n", "␛[?13n␛[?21n␛[?27;1n"),
    ("␛[13t", "␛[3;0;0t"),
    ("␛P$q\"p␛\\␛P$q\"q␛\\", "␛P1$r62;1\"p␛\\␛P1$r0\"q␛\\"),
    ("␛P$qt␛\\␛P$q*|␛\\␛P$q$|␛\\", "␛P1$r24t␛\\␛P1$r24*|␛\\␛P1$r80$|␛\\"),
    ("␛P$qr␛\\", "␛P1$r1;24r␛\\"),
    ("␛P+q436f␛\\", "␛P1+r436F=323536␛\\"),
];

#[test]
fn answers_come_in_the_order_asked() {
    for (first, first_answer) in ANSWERS {
        for (second, second_answer) in ANSWERS {
            term(80, 24).feed(&format!("{first}{second}")).replies(&format!("{first_answer}{second_answer}")).shows("");
        }
    }
}

#[test]
fn no_answer_repeats_text_or_reads_the_clipboard() {
    term(9, 1).feed("␛]2;rm\x07␛[21t␛[20t␛]52;c;?\x07").replies("");
    term(9, 1).feed("␛P$qrm␛\\␛P+qrm␛\\").replies("␛P0$r␛\\␛P0+r␛\\");
}

#[test]
fn every_mode_reports_its_state() {
    for mode in [1, 5, 6, 7, 9, 12, 25, 45, 47, 66, 69, 1000, 1002, 1003, 1004, 1005, 1006, 1007, 1049, 2004, 2026] {
        let query = format!("␛[?{mode}$p");
        term(9, 2)
            .feed(&format!("␛[?{mode}h␛[?{mode}s{query}␛[?{mode}l{query}␛[?{mode}r{query}"))
            .replies(&format!("␛[?{mode};1$y␛[?{mode};2$y␛[?{mode};1$y"));
    }
}

#[test]
fn colours_are_the_hosts_until_a_program_sets_them() {
    let mut term = term(9, 1).feed("␛[?2031h");
    term.set_host(Host { background: Rgb(255, 255, 254), dark: false, ..Host::default() });
    term.replies("␛[?997;2n")
        .feed("␛]11;#102030\x07␛]11;?\x07␛]111\x07␛]11;?\x07")
        .replies("␛]11;rgb:1010/2020/3030\x07␛]11;rgb:ffff/ffff/fefe\x07");
}

#[test]
fn sizes_are_reported_in_band_on_request() {
    term(9, 1).resize(2, 2).feed("␛[?2048h").replies("␛[48;2;2;32;16t").resize(3, 1).replies("␛[48;1;3;16;24t");
}

#[test]
fn programs_choose_how_input_is_encoded() {
    let term = term(9, 1).feed("␛[?1;1002;1004;1006;2004h␛=␛[>4;2m␛[>5u␛[6 q␛[?25l");
    let expected = InputModes {
        application_cursor: true,
        application_keypad: true,
        newline: false,
        bracketed_paste: true,
        focus_reports: true,
        kitty_flags: 5,
        modify_other_keys: 2,
        mouse_tracking: MouseTracking::Drags,
        mouse_encoding: MouseEncoding::Sgr,
        alternate_scroll: true,
    };
    assert_eq!((term.input_modes(), term.0.cursor().shape, term.0.cursor().visible), (expected, 6, false));
}

#[test]
fn each_screen_has_its_own_stack_of_keyboard_flags() {
    term(9, 1).feed("␛[>1u␛[>3u␛[=4;2u␛[?u␛[<u␛[?u␛[<9u␛[?u").replies("␛[?7u␛[?1u␛[?0u");
    term(9, 1).feed("␛[>1u␛[?1049h␛[?u␛[>8u␛[?1049l␛[?u").replies("␛[?0u␛[?1u");
}
