//! Verbs that type into a surface.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::sync::mpsc;
use std::thread;

use clap::Args;
use tau_protocol::Method;
use tau_protocol::methods::surface::{SendKey, SendText};
use tau_protocol::wire::MAX_REQUEST_BYTES;

use super::args::FocusedSurface;
use crate::failure::{Failure, Outcome};
use crate::session::Session;
use crate::verb::{Group, verb};

pub const GROUP: Group = Group {
    title: "Typing",
    verbs: &[
        verb!("send", send, "Type text into a surface").examples(&[
            r"ht send --surface surface:2 'make test\n'",
            "ht send --literal -- --help",
            "ht send --paste -",
        ]),
        verb!("send-key", send_key, "Press keys in a surface")
            .examples(&["ht send-key ctrl+c", "ht send-key --surface surface:2 Escape F5 M-Left Enter"]),
    ],
};

/// JSON spends up to six bytes on one, and a request must fit in a line.
const CHUNK_BYTES: u64 = MAX_REQUEST_BYTES as u64 / 8;

#[derive(Args)]
struct Send {
    #[command(flatten)]
    target: FocusedSurface,
    /// Leave backslashes as they are
    #[arg(long)]
    literal: bool,
    /// Send it as one paste, bracketed if the program asked for that
    #[arg(long)]
    paste: bool,
    /// The text, in which \n and \r are Enter, \t is Tab, \x1b is Escape and \\ is a backslash; or - to send
    /// standard input unchanged
    #[arg(allow_negative_numbers = true)]
    text: OsString,
}

fn send(session: &mut Session, args: Send) -> Outcome {
    let mut input: Box<dyn BufRead + std::marker::Send> = match args.text.as_encoded_bytes() {
        b"-" => Box::new(BufReader::new(io::stdin())),
        text if args.literal => Box::new(Cursor::new(text.to_vec())),
        text => Box::new(Cursor::new(unescape(text))),
    };
    let mut read_piece = move || -> io::Result<SendText> {
        let mut chunk = Vec::new();
        let length = input.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)?;
        let more = length as u64 == CHUNK_BYTES && !input.fill_buf()?.is_empty();
        Ok(SendText { surface_id: args.target.surface, paste: args.paste, more, ..SendText::from_bytes(&chunk) })
    };
    let unreadable = |error| Failure::error(format_args!("cannot read standard input: {error}"));
    let mut piece = read_piece().map_err(unreadable)?;
    if piece.more {
        // Each piece is encoded while the server takes the one before.
        let (sender, encoded) = mpsc::sync_channel(1);
        let reader = thread::spawn(move || {
            while piece.more && sender.send(serde_json::value::to_raw_value(&piece)?).is_ok() {
                piece = read_piece()?;
            }
            Ok(piece)
        });
        for params in encoded {
            session.client()?.call_raw(SendText::NAME, &params)?;
        }
        piece = reader.join().expect("reading does not panic").map_err(unreadable)?;
    }
    session.show(&piece)
}

fn unescape(mut text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    loop {
        let (byte, rest) = match text {
            [] => return bytes,
            [b'\\', b'n' | b'r', rest @ ..] => (b'\r', rest),
            [b'\\', b't', rest @ ..] => (b'\t', rest),
            [b'\\', b'x', b'1', b'b', rest @ ..] => (0x1b, rest),
            [b'\\', b'\\', rest @ ..] => (b'\\', rest),
            [byte, rest @ ..] => (*byte, rest),
        };
        bytes.push(byte);
        text = rest;
    }
}

#[derive(Args)]
struct Keys {
    #[command(flatten)]
    target: FocusedSurface,
    /// Names such as enter, ctrl+c, shift+tab and F5, or tmux's, such as C-c, BSpace and M-Left
    #[arg(value_name = "KEY", required = true)]
    keys: Vec<String>,
}

fn send_key(session: &mut Session, Keys { target, keys }: Keys) -> Outcome {
    session.show(&SendKey { surface_id: target.surface, key: None, keys })
}

#[cfg(test)]
mod tests {
    use super::unescape;

    #[test]
    fn known_escapes_are_replaced_and_others_stay() {
        assert_eq!(unescape(br"a\n\r\t\x1b\q\x41\"), b"a\r\r\t\x1b\\q\\x41\\");
    }

    #[test]
    fn an_escaped_backslash_does_not_start_another_escape() {
        assert_eq!(unescape(br"\\n\\\n"), b"\\n\\\r");
    }
}
