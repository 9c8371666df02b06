//! A program's output, between resizes. Cutting it up and restoring checkpoints must change nothing.

#![no_main]

use tau_fuzz::{Step, apply, browse, observe, snapshot, steps, terminal};
use tau_panes::Terminal;
use tau_panes::history::MemoryStore;

libfuzzer_sys::fuzz_target!(|script: &[u8]| {
    let store = MemoryStore::default();
    let (mut whole, mut cut) = (terminal(MemoryStore::default()), terminal(store.clone()));
    for step in steps(script) {
        apply(&mut whole, step);
        match step {
            Step::Output(bytes) => bytes.chunks(script.len() % 13 + 1).for_each(|piece| cut.feed(piece)),
            Step::Event(letter, a, b) => {
                apply(&mut cut, step);
                assert!(whole.is_sound());
                match letter {
                    b'k' => cut = Terminal::restore(&snapshot(&cut), Box::new(store.clone())).unwrap(),
                    b'v' => browse(&whole, &[a, b, a ^ b, a.wrapping_add(b), b]),
                    _ => {}
                }
            }
        }
        assert_eq!(whole.take_replies(), cut.take_replies());
        assert_eq!(whole.take_events(), cut.take_events());
        assert_eq!(whole.take_tap(), cut.take_tap());
    }
    let restored = Terminal::restore(&snapshot(&cut), Box::new(store)).unwrap();
    assert!(whole.is_sound());
    assert_eq!(observe(&whole), observe(&restored));
    assert!(!whole.read_text(Default::default()).contains(|c: char| c.is_control() && !"\n\t".contains(c)));
});
