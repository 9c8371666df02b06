//! Times the emulator on recorded output: `cargo bench -p tau-panes --bench feed -- FILE...`.
//!
//! Files are fed as a PTY delivers them: in 4 KiB pieces, with CR before each LF. The best of several rounds counts.

use std::hint::black_box;
use std::time::{Duration, Instant};

use tau_panes::history::History;
use tau_panes::{Size, Terminal};

const SIZE: Size = Size::new(174, 48);
const PIECE: usize = 4096;
const ROUNDS: usize = 7;

fn main() -> std::io::Result<()> {
    for path in std::env::args().skip(1).filter(|argument| !argument.starts_with('-')) {
        let bytes = std::fs::read(&path)?.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]);
        let mut terminal = Terminal::new(SIZE, History::in_memory());
        let feed = best(|| bytes.chunks(PIECE).for_each(|piece| terminal.feed(piece)));
        let mut saved = Vec::new();
        let snapshot = best(|| {
            saved.clear();
            terminal.snapshot(black_box(&mut saved));
        });
        let resize = best(|| [Size::new(100, 30), SIZE].into_iter().for_each(|size| terminal.resize(size))) / 2;
        let speed = bytes.len() as f64 / feed.as_secs_f64() / 1e6;
        let per_line = terminal.history().stored_bytes() / terminal.history().len().max(1);
        let saved = saved.len() / 1000;
        println!(
            "{path}: {speed:.0} MB/s, {per_line} B a line, snapshot {snapshot:.0?} ({saved} KB), resize {resize:.0?}"
        );
    }
    Ok(())
}

fn best(mut work: impl FnMut()) -> Duration {
    let round = |_| {
        let start = Instant::now();
        work();
        start.elapsed()
    };
    (0..ROUNDS).map(round).min().unwrap_or_default()
}
