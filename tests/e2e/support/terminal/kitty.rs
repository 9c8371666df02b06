//! A model of kitty's graphics, written from the protocol and laid over the emulator that draws the text.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::emulator::Emulator;
use crate::support::Screen;

const CELL: (usize, usize) = (10, 20);

type Keys = BTreeMap<String, String>;

#[derive(Default)]
pub struct Kitty {
    /// The start of a sequence whose end has not come.
    unread: Vec<u8>,
    upload: Option<(Keys, Vec<u8>)>,
    pub images: BTreeMap<usize, (Keys, Vec<u8>)>,
    /// By image and placement id: the keys, the column and the row.
    placements: BTreeMap<(usize, usize), (Keys, usize, usize)>,
    /// What a real terminal would have got wrong or refused.
    pub faults: Vec<String>,
}

fn number(keys: &Keys, key: &str) -> usize {
    keys.get(key).map_or(0, |value| value.parse().unwrap())
}

/// The length of the text or the sequence at the start, if it is all there.
fn piece(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [] | [0x1b] => None,
        [0x1b, b'_', ..] => bytes.windows(2).position(|pair| pair == b"\x1b\\").map(|at| at + 2),
        [0x1b, b'[', rest @ ..] => rest.iter().position(|byte| (b'@'..=b'~').contains(byte)).map(|at| at + 3),
        [_, rest @ ..] => Some(1 + rest.iter().position(|&byte| byte == 0x1b).unwrap_or(rest.len())),
    }
}

impl Kitty {
    pub fn feed(&mut self, emulator: &mut Emulator, bytes: &[u8]) -> String {
        let bytes = [&std::mem::take(&mut self.unread), bytes].concat();
        let (mut rest, mut answers) = (&bytes[..], String::new());
        while let Some(next) = piece(rest).and_then(|length| rest.split_off(..length)) {
            match next {
                [0x1b, b'_', b'G', body @ .., _, _] => {
                    answers += &self.command(str::from_utf8(body).unwrap(), emulator)
                }
                b"\x1b[>0q" => answers += "\x1bP>|kitty(0.42.0)\x1b\\",
                b"\x1b[16t" => answers += &format!("\x1b[6;{};{}t", CELL.1, CELL.0),
                // Alacritty would hold back the cursor's moves, by which images are placed.
                b"\x1b[?2026h" => {}
                _ => {
                    if next == b"\x1b[2J" {
                        (self.images, self.placements) = Default::default();
                    } else if matches!(next, [0x1b, b'[', .., b'S' | b'T' | b'L' | b'M']) && !self.placements.is_empty()
                    {
                        self.faults.push("scrolled while images were placed".into());
                    }
                    answers += &emulator.feed(next);
                }
            }
        }
        self.unread = rest.to_vec();
        answers
    }

    fn command(&mut self, body: &str, emulator: &Emulator) -> String {
        let (keys, payload) = body.split_once(';').unwrap_or((body, ""));
        // A command that a crash cut short runs on to the next terminator, and is dropped.
        let pairs = keys.split(',').map(|pair| pair.split_once('=').map(|(key, value)| (key.into(), value.into())));
        let (Some(keys), Ok(payload), false) =
            (pairs.collect::<Option<Keys>>(), BASE64_STANDARD.decode(payload), body.contains('\x1b'))
        else {
            return String::new();
        };
        let (image, placement) = (number(&keys, "i"), number(&keys, "p"));
        let text = |key: &str| keys.get(key).map_or("", String::as_str);
        match (text("a"), text("d")) {
            ("q", _) if self.upload.is_none() => return format!("\x1b_Gi={image};OK\x1b\\"),
            ("t" | "", _) if payload.len() <= 3072 && !keys.contains_key("t") => {
                let (_, data) = self.upload.get_or_insert_with(|| (keys.clone(), Vec::new()));
                data.extend(payload);
                if let Some((keys, data)) = self.upload.take_if(|_| text("m") != "1") {
                    let id = number(&keys, "i");
                    let format = number(&keys, "f");
                    if id == 0 || format == 24 && data.len() < 3 * number(&keys, "s") * number(&keys, "v") {
                        return String::new();
                    }
                    if format == 100 && !data.ends_with(b"IEND\xaeB`\x82") {
                        return format!("\x1b_Gi={id};EBADPNG:cut short\x1b\\");
                    }
                    self.images.insert(id, (keys, data));
                }
            }
            ("p", _) if text("C") == "1" => {
                let at = emulator.term.grid().cursor.point;
                if self.images.contains_key(&image) {
                    self.placements.insert((image, placement), (keys.clone(), at.column.0, at.line.0 as usize));
                }
            }
            ("d", "i") => drop(self.placements.remove(&(image, placement))),
            ("d", "I") => self.free(|id| id == image),
            ("d", "R") => self.free(|id| (number(&keys, "x")..=number(&keys, "y")).contains(&id)),
            ("d", "A") => self.placements.clear(),
            _ => self.faults.push(format!("{keys:?}")),
        }
        String::new()
    }

    fn free(&mut self, is_chosen: impl Fn(usize) -> bool) {
        self.images.retain(|&id, _| !is_chosen(id));
        self.placements.retain(|&(id, _), _| !is_chosen(id));
    }

    /// Lays the images over the text. A cell gets the red byte of the first RGB pixel in it, or `▒` for a PNG.
    pub fn cover(&self, screen: Screen) -> Screen {
        let mut lines: Vec<Vec<char>> = screen.lines.iter().map(|line| line.chars().collect()).collect();
        for ((image, _), (keys, left, top)) in &self.placements {
            let (format, data) = &self.images[image];
            let [x, y, w, h, c, r] = ["x", "y", "w", "h", "c", "r"].map(|key| number(keys, key));
            let (cols, rows) = if c > 0 { (c, r) } else { (w.div_ceil(CELL.0), h.div_ceil(CELL.1)) };
            for (col, row) in (0..cols).flat_map(|col| (0..rows).map(move |row| (col, row))) {
                let across = (col * w).checked_div(c).unwrap_or(col * CELL.0);
                let down = if c == 0 { row * CELL.1 } else { row * h / r };
                let Some(line) = lines.get_mut(top + row) else { continue };
                line.resize(line.len().max(left + col + 1), ' ');
                line[left + col] = match number(format, "f") {
                    24 => data[3 * ((y + down) * number(format, "s") + x + across)].into(),
                    _ => '▒',
                };
            }
        }
        Screen { lines: lines.into_iter().map(String::from_iter).collect() }
    }
}
