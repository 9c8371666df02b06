//! An upgrade reads the screens that the release before it saved.

use tau_panes::history::{History, MemoryStore};
use tau_panes::{ReadOptions, Size, Terminal};

/// The file is as a release wrote it, and never changes. A new format adds one beside it.
#[test]
fn a_snapshot_of_format_1_opens() {
    let mut fresh = Terminal::new(Size::new(10, 3), History::in_memory());
    let output = "\x1b]2;title\x07old\r\n\x1b[1;38;2;1;2;3m界e\u{301} wraps round\r\n\x1b]8;;http://a\x07link\x1b[?2004h\x1b[?1049halt\x1b[4";
    fresh.feed(output.as_bytes());
    let mut stored = Terminal::restore(include_bytes!("snapshot-1.bin"), Box::new(MemoryStore::default())).unwrap();
    for more in ["mx", "\x1b[?1049l!"] {
        let [stored, fresh] = [&mut stored, &mut fresh].map(|terminal| {
            terminal.feed(more.as_bytes());
            let options = ReadOptions { scrollback: true, ansi: true, ..ReadOptions::default() };
            (terminal.read_text(options), terminal.title().to_owned(), terminal.input_modes(), terminal.cursor())
        });
        assert_eq!(stored, fresh);
    }
}
