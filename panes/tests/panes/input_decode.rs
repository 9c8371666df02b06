//! What the outer terminal sends, whole and in pieces.

use std::time::Duration;

use proptest::prelude::*;
use tau_panes::Rgb;
use tau_panes::input::*;

/// Delivers each piece, then lets its number of milliseconds pass.
fn arrive(decoder: &mut Decoder, pieces: &[(&[u8], u64)]) -> Vec<Input> {
    let mut out = Vec::new();
    for (bytes, pause) in pieces {
        decoder.push(bytes, &mut out);
        let mut left = Duration::from_millis(*pause);
        while let Some(rest) = decoder.timeout().and_then(|wait| left.checked_sub(wait)) {
            decoder.expire(&mut out);
            left = rest;
        }
    }
    let mut joined = Vec::new();
    for input in out {
        match (joined.last_mut(), input) {
            (Some(Input::Paste(before)), Input::Paste(more)) => before.extend(more),
            (_, input) => joined.push(input),
        }
    }
    joined
}

const LONG: u64 = 60_000;

fn decode(bytes: impl AsRef<[u8]>) -> Vec<Input> {
    arrive(&mut Decoder::new(), &[(bytes.as_ref(), LONG)])
}

fn names(inputs: &[Input]) -> String {
    let name = |input: &Input| match input {
        Input::Key(event) => event.key.to_string(),
        Input::Mouse(_) => "mouse".into(),
        Input::Reply(_) => "reply".into(),
        other => format!("{other:?}"),
    };
    inputs.iter().map(name).collect::<Vec<_>>().join(" ")
}

fn typed(pieces: &[(&str, u64)]) -> String {
    let pieces: Vec<_> = pieces.iter().map(|(text, pause)| (text.as_bytes(), *pause)).collect();
    names(&arrive(&mut Decoder::new(), &pieces))
}

const KEYS: &[(&str, &[&str])] = &[
    ("Ctrl+B", &["\x02", "\x1b[98;5u", "\x1b[27;5;98~", "\x1b[98;69u", "\x1b[98;133u", "\x1b[27;5;66~"]),
    ("Ctrl+B", &["\x1b[1080::98;5u"]),
    ("Ctrl+Shift+B", &["\x1b[98;6u", "\x1b[98:66;6u", "\x1b[27;6;66~", "\x1b[66;6u"]),
    ("Alt+Shift+B", &["\x1bB", "\x1b[98;4u", "\x1b[27;4;66~"]),
    ("Ctrl+Alt+B", &["\x1b\x02", "\x1b[98;7u"]),
    ("%", &["%", "\x1b[53:37;2u", "\x1b[53;2u", "\x1b[53;2;37u", "\x1b[27;2;37~"]),
    ("1", &["\x1b[38:49;2u", "\x1b[27;2;49~", "\x1b[57400;129u"]),
    ("A", &["A", "\x1b[97;2u", "\x1b[97;65u", "\x1b[27;2;65~"]),
    ("и", &["и", "\x1b[1080::98u"]),
    ("Alt+Ö", &["\x1bö", "\x1b[246::59;3u"]),
    ("Ctrl+Space", &["\0", "\x1b[32;5u", "\x1b[27;5;32~"]),
    ("Enter", &["\r", "\x1b[13u", "\x1b[57414u"]),
    ("Shift+Enter", &["\x1b[13;2u", "\x1b[27;2;13~"]),
    ("Shift+Tab", &["\x1b[Z", "\x1b[9;2u", "\x1b[27;2;9~"]),
    ("Ctrl+Backspace", &["\x1b[127;5u", "\x1b[27;5;127~", "\x1b[27;5;8~"]),
    ("Esc", &["\x1b", "\x1b[27u"]),
    ("Up", &["\x1b[A", "\x1bOA", "\x1b[1;129A", "\x1b[57419u"]),
    ("Alt+Up", &["\x1b[1;3A", "\x1b\x1b[A", "\x1b\x1bOA"]),
    ("Ctrl+Up", &["\x1b[1;5A", "\x1bO5A", "\x1bOa"]),
    ("Home", &["\x1b[H", "\x1bOH", "\x1b[1~", "\x1b[7~"]),
    ("Shift+Delete", &["\x1b[3;2~", "\x1b[3$"]),
    ("F1", &["\x1bOP", "\x1b[P", "\x1b[11~", "\x1b[[A"]),
    ("Ctrl+F3", &["\x1b[1;5R", "\x1b[13;5~", "\x1b[13^"]),
    ("F13", &["\x1b[25~", "\x1b[57376u"]),
    ("KP7", &["\x1bOw"]),
    ("Super+K", &["\x1b[107;9u"]),
    ("Alt+[", &["\x1b["]),
    ("Alt+]", &["\x1b]"]),
    ("Alt+_", &["\x1b_"]),
    ("Alt+Shift+P", &["\x1bP"]),
    ("Alt+Shift+O", &["\x1bO"]),
];

fn replies() -> Vec<(&'static str, Reply)> {
    vec![
        ("\x1b[?62;4;22c", Reply::PrimaryAttributes(vec![62, 4, 22])),
        ("\x1b[>41;390;0c", Reply::Other(b"\x1b[>41;390;0c".into())),
        ("\x1b[?2026;2$y", Reply::Mode { mode: 2026, state: ModeState::Reset }),
        ("\x1b[?31u", Reply::KittyKeyboard(31)),
        ("\x1bP>|kitty(0.40.1)\x1b\\", Reply::Version("kitty(0.40.1)".into())),
        ("\x1b]10;rgb:d0d0/80ff/0000\x1b\\", Reply::Foreground(Rgb(0xd0, 0x80, 0))),
        ("\x1b]11;rgb:1/22/abc\x07", Reply::Background(Rgb(0x11, 0x22, 0xab))),
        ("\x1b]4;12;#0a0b0c\x07", Reply::Palette { index: 12, color: Rgb(10, 11, 12) }),
        ("\x1b[6;18;8t", Reply::CellPixels { width: 8, height: 18 }),
        ("\x1b[12;40R", Reply::Other(b"\x1b[12;40R".into())),
        ("\x1b[?997;1n", Reply::ColorScheme { dark: true }),
        ("\x1bP1$r0;4:3m\x1b\\", Reply::Other(b"\x1bP1$r0;4:3m\x1b\\".into())),
        ("\x1bP1+r524742=38\x1b\\", Reply::Capability { name: "RGB".into(), value: Some("8".into()) }),
        ("\x1bP0+r5463\x1b\\", Reply::Capability { name: "Tc".into(), value: None }),
        ("\x1b_Gi=31;OK\x1b\\", Reply::Graphics { id: Some(31), message: "OK".into() }),
        ("\x1b]52;c;aGk=\x07", Reply::Other(b"\x1b]52;c;aGk=\x07".into())),
        ("\x1b[4;2$y", Reply::Other(b"\x1b[4;2$y".into())),
    ]
}

#[test]
fn a_key_is_the_same_in_every_protocol() {
    for (name, forms) in KEYS {
        for form in *forms {
            let [Input::Key(event)] = &decode(form)[..] else { panic!("{form:?} gave {:?}", decode(form)) };
            assert_eq!((event.key, &event.raw[..]), (name.parse().unwrap(), form.as_bytes()), "{form:?}");
            assert_eq!(event.key.to_string(), *name);
        }
    }
}

#[test]
fn replies_are_parsed() {
    for (bytes, reply) in replies() {
        assert_eq!(decode(bytes), [Input::Reply(reply)]);
    }
}

#[test]
fn a_reply_cut_anywhere_during_a_probe_types_nothing() {
    for (bytes, reply) in replies() {
        for cut in 1..bytes.len() {
            let mut decoder = Decoder::new();
            decoder.expect_replies(true);
            let (head, rest) = bytes.as_bytes().split_at(cut);
            assert_eq!(arrive(&mut decoder, &[(head, 300), (rest, LONG)]), [Input::Reply(reply.clone())], "{cut}");
        }
    }
}

#[test]
fn the_late_rest_of_a_sequence_is_never_typed() {
    let reports = ["\x1b[<64;10;5M", "\x1b[M`*%", "\x1b[1;5A", "\x1b[I", "\x1b[200~"];
    for bytes in replies().iter().map(|reply| reply.0).chain(reports) {
        for cut in 1..bytes.len() {
            let (head, rest) = bytes.as_bytes().split_at(cut);
            let inputs = arrive(&mut Decoder::new(), &[(head, 300), (rest, LONG)]);
            // Bytes that are a key by themselves cannot wait that long.
            let was_key = cut == 1 || cut == 2 && head[1] != b'[';
            assert_eq!(inputs[usize::from(was_key)..], decode(bytes), "{bytes:?} cut at {cut}");
        }
    }
}

#[test]
fn escape_is_delivered_within_ten_milliseconds() {
    assert_eq!(typed(&[("\x1b", 10)]), "Esc");
    assert_eq!(typed(&[("\x1b\x1b", 10)]), "Esc Esc");
    assert_eq!(typed(&[("\x1b\x1b[<6", 10)]), "Esc");
    assert_eq!(typed(&[("\x1b", 30), ("\x1b[<64;10;5M", 0)]), "Esc mouse");
    assert_eq!(typed(&[("\x1b\x1b[<64;10;5M", 0)]), "Esc mouse");
    assert_eq!(typed(&[("\x1b\x1b[<6", 300), ("4;10;5M", 0)]), "Esc mouse");
    assert_eq!(typed(&[("\x1b\x1b[?62c\x1b\x1b[13;2u", 0)]), "Esc reply Esc Shift+Enter");
    assert_eq!(typed(&[("\x1b", 30), ("\x1b[A", 0)]), "Esc Up");
}

#[test]
fn typing_after_escape_or_an_alt_chord_stays_typing() {
    assert_eq!(typed(&[("\x1b", 50), (":", 0)]), "Esc :");
    assert_eq!(typed(&[("\x1b", 50), ("[", 50), ("A", 0)]), "Esc [ A");
    assert_eq!(typed(&[("\x1b", 50), ("P", 10)]), "Esc P");
    assert_eq!(typed(&[("\x1b", 50), ("OA", 0)]), "Esc O A");
    assert_eq!(typed(&[("\x1b", 50), ("[c", 0)]), "Esc [ c");
    assert_eq!(typed(&[("\x1b]", 100), ("1", 10)]), "Alt+] 1");
    assert_eq!(typed(&[("\x1b[", 600), ("A", 0)]), "Alt+[ A");
    assert_eq!(typed(&[("\x1b[x\x1b]x\x1b_x\x1bPx\x1bO!", 0)]), "Alt+[ x Alt+] x Alt+_ x Alt+Shift+P x Alt+Shift+O !");
}

#[test]
fn a_sequence_that_never_ends_does_not_take_the_keyboard() {
    assert_eq!(typed(&[("\x1b]11;rgb:00", 100), ("\x03", 0)]), "Ctrl+C");
    assert_eq!(typed(&[("\x1b[<64;1", 100), ("\x1b[A", 0)]), "Up");
    assert_eq!(typed(&[("\x1bP>|xt", LONG), ("a", 0)]), "a");
}

#[test]
fn giant_sequences_are_dropped_in_bounded_memory() {
    for (start, end) in [("\x1b]52;c;", "\x1b\\"), ("\x1b[", "u"), ("\x1b_Gi=1;", "\x07")] {
        for len in (4085..4100).chain([1 << 20]) {
            let mut decoder = Decoder::new();
            assert_eq!(arrive(&mut decoder, &[(start.as_bytes(), 0), (&vec![b'1'; len], 0)]), []);
            assert!(postcard::to_stdvec(&decoder).unwrap().len() < 5000);
            let rest: Vec<(&[u8], u64)> = end.as_bytes().chunks(1).chain([&b"a"[..]]).map(|byte| (byte, 0)).collect();
            assert_eq!(names(&arrive(&mut decoder, &rest)).trim_start_matches("reply "), "a");
        }
    }
}

#[test]
fn invalid_utf8_reaches_the_pane_unchanged() {
    let bytes = b"caf\xe9 \xff\xf0\x9f!\x1b\xe9";
    let mut out = Vec::new();
    for input in decode(bytes) {
        let Input::Key(event) = input else { panic!("{input:?}") };
        encode_key(&event, &Default::default(), &mut out);
    }
    assert_eq!(out, bytes);
}

#[test]
fn a_paste_streams_and_holds_no_keys() {
    let data: String = (0..70_000).map(|n| format!("{n}\x02\x1b[A\x1b[201\r\n")).collect();
    let bytes = format!("\x1b[200~{data}\x1b[201~x");
    let pieces: Vec<_> = bytes.as_bytes().chunks(4093).map(|piece| (piece, LONG)).collect();
    let inputs = arrive(&mut Decoder::new(), &pieces);
    assert!(inputs[..3] == [Input::PasteStart, Input::Paste(data.into()), Input::PasteEnd]);
    assert_eq!(names(&inputs[3..]), "x");
    assert_eq!(arrive(&mut Decoder::new(), &[(b"\x1b[200~ab", 0)]), [Input::PasteStart, Input::Paste(b"ab".into())]);
}

fn stream() -> impl Strategy<Value = Vec<u8>> {
    let mut known: Vec<&str> = KEYS.iter().flat_map(|key| key.1).copied().collect();
    known.extend(replies().iter().map(|reply| reply.0));
    known.extend(["\x1b[200~", "\x1b[201~", "\x1b[201~", "\x1b[<0;3;4m", "\x1b[M", "\x1b[O", "🚀"]);
    let part = (prop::sample::select(known), 1..40usize).prop_map(|(text, len)| text.bytes().take(len).collect());
    let noise = prop::collection::vec(prop::sample::select(&b"\x1b\x1b[]OP_G019;:<$\\\x07~uAM\xc3\xff"[..]), 1..6);
    prop::collection::vec(prop_oneof![part, noise], 1..20).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(crate::streams::seeded(2000))]

    #[test]
    fn neither_splitting_nor_saving_changes_what_is_decoded(
        bytes in stream(), size in 1..8usize, cut: prop::sample::Index,
    ) {
        let (head, rest) = bytes.split_at(cut.index(bytes.len()));
        let mut decoder = Decoder::new();
        let mut pieces: Vec<_> = bytes.chunks(size).map(|piece| (piece, 0)).collect();
        pieces.push((b"", LONG));
        prop_assert_eq!(arrive(&mut Decoder::new(), &pieces), decode(&bytes));

        arrive(&mut decoder, &[(head, 0)]);
        let mut restored = postcard::from_bytes(&postcard::to_stdvec(&decoder).unwrap()).unwrap();
        prop_assert_eq!(arrive(&mut restored, &[(rest, LONG)]), arrive(&mut decoder, &[(rest, LONG)]));
    }

    #[test]
    fn the_keyboard_works_again_after_any_input(
        bytes in stream(), size in 1..8usize, pause in 0..700u64, probing: bool,
    ) {
        let mut decoder = Decoder::new();
        decoder.expect_replies(probing);
        let mut pieces: Vec<_> = bytes.chunks(size).map(|piece| (piece, pause)).collect();
        pieces.push((b"\x1b[201~", LONG));
        arrive(&mut decoder, &pieces);
        prop_assert_eq!(decoder.timeout(), None);
        prop_assert_eq!(names(&arrive(&mut decoder, &[(b"a", 0)])), "a");
    }
}
