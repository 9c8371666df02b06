//! Holds the front end and its fast paths equal to vte feeding the slow ones.

#[path = "../../tests/panes/streams.rs"]
mod streams;

use proptest::prelude::*;

use super::parser::Dispatch;
use super::{ReadOptions, Terminal};
use crate::Size;
use crate::history::History;

struct Plain(Terminal);

impl vte::Perform for Plain {
    fn print(&mut self, character: char) {
        match u8::try_from(character) {
            Ok(0x7f) => {}
            Ok(byte @ ..0x7f) => {
                let character = self.0.caret.charsets.translate(byte);
                self.0.print(character);
            }
            _ => self.0.print(character),
        }
    }

    fn execute(&mut self, byte: u8) {
        self.0.control(byte);
    }

    fn csi_dispatch(&mut self, params: &vte::Params, intermediates: &[u8], ignore: bool, last: char) {
        Dispatch(&mut self.0).csi_dispatch(params, intermediates, ignore, last);
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], ignore: bool, last: u8) {
        Dispatch(&mut self.0).esc_dispatch(intermediates, ignore, last);
    }

    fn osc_dispatch(&mut self, fields: &[&[u8]], bell: bool) {
        self.0.operating_system_command(&fields.join(&b';'), if bell { "\x07" } else { "\x1b\\" });
    }
}

proptest! {
    #![proptest_config(streams::seeded(3000))]

    #[test]
    fn the_front_end_equals_plain_vte(output in streams::output(), (cols, rows) in streams::size()) {
        let [mut fast, plain] = [(); 2].map(|()| Terminal::new(Size::new(cols, rows), History::in_memory()));
        let mut plain = Plain(plain);
        fast.feed(output.as_bytes());
        vte::Parser::new().advance(&mut plain, output.as_bytes());
        let [fast, plain] = [fast, plain.0].map(|mut terminal| {
            let text = terminal.read_text(ReadOptions { scrollback: true, ansi: true, ..ReadOptions::default() });
            (text, terminal.cursor(), terminal.input_modes(), terminal.take_replies(), terminal.take_events())
        });
        prop_assert_eq!(fast, plain);
    }
}
