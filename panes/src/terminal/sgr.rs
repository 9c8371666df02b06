//! Applies SGR parameters to the pen.

use std::cell::Cell;

use super::Terminal;
use super::params::Params;
use crate::pen::{Pen, PenEdit, slot};
use crate::scan::{self, WINDOW};
use crate::style::{Attributes, Color, Rgb, Underline};

const KNOWN_SLOTS: usize = 512;

thread_local! {
    /// What recent parameter strings do. Programs repeat a few, and reading their digits is most of the cost of
    /// coloured output.
    static KNOWN: [Cell<(u128, PenEdit)>; KNOWN_SLOTS] = const { [const { Cell::new((0, PenEdit::NONE)) }; _] };
}

impl Terminal {
    pub(super) fn select_rendition(&mut self, params: &Params) {
        self.set_pen(apply(params, self.caret.pen));
    }

    /// Carries out the escape sequence at the start of `bytes` if it is a short, plain SGR. Returns its length.
    #[inline(always)]
    pub(super) fn select_known_rendition(&mut self, bytes: &[u8]) -> Option<usize> {
        let [_, b'[', body @ ..] = bytes else { return None };
        let window = body.first_chunk::<WINDOW>()?;
        let len = scan::prefix_len(window, b'0'..=b';');
        body.get(len).filter(|&&last| last == b'm')?;
        // Padded with ones, so that no key equals that of an empty slot.
        let key = u128::from_le_bytes(*window) | u128::MAX.unbounded_shl(8 * len as u32);
        let edit = KNOWN.with(|known| {
            let entry = &known[slot(key as u64, (key >> 64) as u64, KNOWN_SLOTS)];
            if entry.get().0 != key {
                entry.set((key, read_edit(body)?));
            }
            Some(entry.get().1)
        })?;
        self.set_pen(edit.apply(self.caret.pen));
        Some(len + 3)
    }

    #[inline(always)]
    fn set_pen(&mut self, pen: Pen) {
        self.caret.pen = pen;
        self.template = None;
        self.collect_if_full();
    }
}

#[inline(never)]
fn read_edit(body: &[u8]) -> Option<PenEdit> {
    let mut params = Params::default();
    params.read_plain(body)?;
    Some(PenEdit::of(|pen| apply(&params, pen)))
}

fn apply(params: &Params, mut pen: Pen) -> Pen {
    let values = params.all();
    let mut at = 0;
    while let Some(&code) = values.get(at) {
        let subparams = params.subparams(at);
        at += 1 + subparams.len();
        match code {
            0 => pen.reset_style(),
            1 => pen.add(Attributes::BOLD),
            2 => pen.add(Attributes::DIM),
            3 => pen.add(Attributes::ITALIC),
            4 => pen.set_underline(match subparams {
                [0, ..] => Underline::None,
                [2, ..] => Underline::Double,
                [3, ..] => Underline::Curly,
                [4, ..] => Underline::Dotted,
                [5, ..] => Underline::Dashed,
                _ => Underline::Single,
            }),
            5 | 6 => pen.add(Attributes::BLINK),
            7 => pen.add(Attributes::REVERSE),
            8 => pen.add(Attributes::HIDDEN),
            9 => pen.add(Attributes::STRIKE),
            21 => pen.set_underline(Underline::Double),
            22 => pen.remove(Attributes::BOLD | Attributes::DIM),
            23 => pen.remove(Attributes::ITALIC),
            24 => pen.set_underline(Underline::None),
            25 => pen.remove(Attributes::BLINK),
            27 => pen.remove(Attributes::REVERSE),
            28 => pen.remove(Attributes::HIDDEN),
            29 => pen.remove(Attributes::STRIKE),
            30..=37 => pen.set_foreground(Color::Indexed(code as u8 - 30)),
            39 => pen.set_foreground(Color::Default),
            40..=47 => pen.set_background(Color::Indexed(code as u8 - 40)),
            49 => pen.set_background(Color::Default),
            53 => pen.add(Attributes::OVERLINE),
            55 => pen.remove(Attributes::OVERLINE),
            59 => pen.set_underline_color(Color::Default),
            90..=97 => pen.set_foreground(Color::Indexed(code as u8 - 90 + 8)),
            100..=107 => pen.set_background(Color::Indexed(code as u8 - 100 + 8)),
            38 | 48 | 58 => {
                let color = match *subparams {
                    [] => {
                        let (color, used) = extended_color(&values[at..]);
                        at += used;
                        color
                    }
                    // The standard form has a colour space before the channels.
                    [2, _, red, green, blue, ..] => extended_color(&[2, red, green, blue]).0,
                    _ => extended_color(subparams).0,
                };
                match (code, color) {
                    (38, Some(color)) => pen.set_foreground(color),
                    (48, Some(color)) => pen.set_background(color),
                    (_, Some(color)) => pen.set_underline_color(color),
                    (_, None) => {}
                }
            }
            _ => {}
        }
    }
    pen
}

/// The colour, if it is valid, and how many values it took.
#[inline(always)]
fn extended_color(values: &[u16]) -> (Option<Color>, usize) {
    match *values {
        [2, red, green, blue, ..] => {
            ((red | green | blue < 256).then_some(Color::Rgb(Rgb(red as u8, green as u8, blue as u8))), 4)
        }
        [5, index, ..] => (u8::try_from(index).ok().map(Color::Indexed), 2),
        _ => (None, values.len()),
    }
}
