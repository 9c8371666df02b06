//! What the user's terminal sends, decoded, and encoded again for a pane. The first two bytes choose the pane's modes.

#![no_main]

use tau_panes::input::{Decoder, Input, Key, encode_focus, encode_key, encode_mouse, encode_paste};
use tau_panes::{InputModes, MouseEncoding, MouseTracking};

/// No UTF-8 has this byte. Here it is a silence.
const PAUSE: u8 = 0xff;
const PASTE_END: &[u8] = b"\x1b[201~";

fn modes(keyboard: u8, other: u8) -> InputModes {
    use MouseEncoding::*;
    InputModes {
        kitty_flags: keyboard % 32,
        modify_other_keys: keyboard / 32 % 3,
        application_cursor: other & 1 != 0,
        application_keypad: other & 2 != 0,
        newline: other & 4 != 0,
        mouse_encoding: [X10, Utf8, Sgr, Urxvt, SgrPixels][usize::from(other / 16 % 5)],
        mouse_tracking: MouseTracking::Motion,
        bracketed_paste: true,
        focus_reports: true,
        alternate_scroll: true,
    }
}

/// With each paste in one piece.
fn decode(bytes: &[u8], piece: usize, expects_replies: bool) -> Vec<Input> {
    let (mut decoder, mut inputs) = (Decoder::new(), Vec::new());
    decoder.expect_replies(expects_replies);
    for burst in bytes.split(|&byte| byte == PAUSE) {
        burst.chunks(piece).for_each(|piece| decoder.push(piece, &mut inputs));
        decoder.expire(&mut inputs);
    }
    for wait in 0.. {
        let Some(_) = decoder.timeout() else { break };
        assert!(wait < 8, "the decoder keeps a timer running");
        decoder.expire(&mut inputs);
    }
    inputs.dedup_by(|later, earlier| match (later, earlier) {
        (Input::Paste(later), Input::Paste(earlier)) => {
            earlier.append(later);
            true
        }
        _ => false,
    });
    inputs
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let &[keyboard, other, ref bytes @ ..] = input else { return };
    let (modes, expects_replies, piece) = (modes(keyboard, other), other & 8 != 0, bytes.len() % 7 + 1);
    let (inputs, pieces) = (decode(bytes, usize::MAX, expects_replies), decode(bytes, piece, expects_replies));
    // After a pause, how bytes arrive is what tells typing from the rest of a sequence.
    if !bytes.contains(&PAUSE) {
        assert_eq!(inputs, pieces);
    }
    let mut out = Vec::new();
    for input in inputs.iter().chain(&pieces) {
        match input {
            Input::Key(event) => {
                encode_key(event, &modes, &mut out);
                let _ = event.key.to_string().parse::<Key>();
            }
            Input::Mouse(event) => drop(encode_mouse(event, &modes, (9, 300), &mut out)),
            Input::Focus(focused) => drop(encode_focus(*focused, &modes, &mut out)),
            _ => {}
        }
    }
    if let Ok(Ok(key)) = str::from_utf8(bytes).map(str::parse::<Key>) {
        encode_key(&key.into(), &modes, &mut out);
    }

    let pasted = encode_paste(bytes.to_vec(), &modes);
    let end = pasted.windows(PASTE_END.len()).position(|window| window == PASTE_END);
    assert_eq!(end, Some(pasted.len() - PASTE_END.len()), "a paste ends early");
});
