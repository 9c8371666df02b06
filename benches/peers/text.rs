//! Output to print, from words in no order that would compress well.

use std::fmt::Write;

struct Words {
    words: Vec<&'static str>,
    state: u64,
}

impl Words {
    fn new() -> Self {
        Self { words: include_str!("../../LICENSE").split(|c: char| !c.is_alphabetic()).collect(), state: 1 }
    }

    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.state >> 33) as usize % limit
    }

    fn line(&mut self, width: usize) -> String {
        let mut line = String::new();
        while line.len() < width {
            let index = self.below(self.words.len());
            line.extend([self.words[index], " "]);
        }
        line.truncate(width);
        line
    }
}

/// Lines of 30 to 95 columns with some colour, 72 bytes on average.
pub fn log(lines: usize) -> String {
    let (mut words, mut log) = (Words::new(), String::new());
    for number in 0..lines {
        let (color, hash, width) = (31 + words.below(6), words.below(1 << 30), 13 + words.below(66));
        writeln!(log, "\x1b[{color}m{number:07}\x1b[m {hash:08x} {}", words.line(width)).unwrap();
    }
    log
}

/// Pictures that each change every row of a screen, as an editor's do while it pages.
pub fn frames(count: usize, (cols, rows): (u16, u16)) -> String {
    let (mut words, mut frames) = (Words::new(), String::new());
    for row in (0..count).flat_map(|_| 1..=rows) {
        write!(frames, "\x1b[{row}H").unwrap();
        for _ in 0..cols / 20 {
            write!(frames, "\x1b[38;5;{}m{}", words.below(256), words.line(20)).unwrap();
        }
    }
    frames + "\x1b[m"
}
