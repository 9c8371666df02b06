//! A damaged checkpoint or block of history is refused, or else gives a terminal that works.
//!
//! An input is a checkpoint, or a script that is run to make one and then, after `DAMAGE`, what to do to it.

#![no_main]

use std::io;
use std::ops::Range;

use tau_fuzz::{apply, browse, observe, snapshot, steps, terminal};
use tau_panes::Terminal;
use tau_panes::history::{BlockStore, MemoryStore};

const DAMAGE: u8 = 0xfe;
/// Ends any sequence, and then uses each part of the state.
const WORKOUT: &[u8] = b"m=0;AAAA\x1b\\a\xcc\x81\x1b[2b\t\x1b[6n\x1b8\xe7\x95\x8c\x1b[2@\x1b[P\x1bM\x1b[L\xffv\x12\x43\
    \x1b_Gm=0;AAAA\x1b\\\x1b_Ga=p,i=1\x1b\\\x1b[23t\x1b[<u\x1b[14t\x1bP$qm\x1b\\\x1b[?1049h\x1b[?1049l\x1b8\xffr\x07\x0f\
    \xffu..\x1b[31mone two three\r\n\xff*\x02.\xffr\x21\x02\x1b_Ga=d,d=A\x1b\\\xffl\x03\x01\x1b[2J\xffi\0.";

/// Changes the blocks as they are read.
struct Decaying(MemoryStore, Vec<[u8; 4]>);

impl BlockStore for Decaying {
    fn append(&mut self, block: &[u8]) -> io::Result<u64> {
        self.0.append(block)
    }

    fn read(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        self.0.read(offset, into)?;
        for &[_, high, low, byte] in &self.1 {
            let at = usize::from(u16::from_be_bytes([high, low])) % into.len().max(1);
            into.get_mut(at).into_iter().for_each(|old| *old = byte);
        }
        Ok(())
    }

    fn release(&mut self, range: Range<u64>) {
        self.0.release(range);
    }
}

fn damaged(input: &[u8], store: &mut Decaying) -> Vec<u8> {
    let (script, damage) = input.split_at(input.iter().position(|&byte| byte == DAMAGE).unwrap_or(input.len()));
    let mut terminal = terminal(store.0.clone());
    steps(script).into_iter().for_each(|step| apply(&mut terminal, step));
    let mut bytes = snapshot(&terminal);
    for &edit @ [kind, high, low, byte] in damage.get(1..).unwrap_or_default().as_chunks().0 {
        let at = usize::from(u16::from_be_bytes([high, low])) % bytes.len();
        match kind % 8 {
            0 | 1 => store.1.push(edit),
            // The largest number of some width, in postcard's encoding.
            2 => drop(bytes.splice(at..=at, [&[0xff; 9][..usize::from(byte % 10)], &[byte >> 4]].concat())),
            3 => bytes.insert(at, byte),
            _ => bytes[at] = byte,
        }
    }
    bytes
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut store = Decaying(MemoryStore::default(), Vec::new());
    let bytes = if input.starts_with(&[1]) { input.to_vec() } else { damaged(input, &mut store) };
    let Ok(mut terminal) = Terminal::restore(&bytes, Box::new(store)) else { return };
    observe(&terminal);
    browse(&terminal, b"\x12\x6e\x44\x18\x38");
    (0..4).for_each(|serial| drop(terminal.image_data(serial)));
    steps(WORKOUT).into_iter().for_each(|step| apply(&mut terminal, step));
    observe(&terminal);
    assert!(terminal.is_sound());
});
