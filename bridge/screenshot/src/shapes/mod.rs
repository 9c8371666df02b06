//! Characters that must meet their neighbours exactly, drawn to the cell instead of taken from a font.

mod blocks;
mod lines;
#[cfg(test)]
mod tests;

use zeno::{ArcSize, ArcSweep, Fill, PathBuilder, Stroke};

use crate::canvas::{Metrics, Stamp};

pub fn draw(character: char, metrics: Metrics) -> Option<Stamp> {
    let from = |first: char| character as u32 - first as u32;
    Some(match character {
        '─'..='╿' => lines::draw(character, metrics),
        '▀'..='▟' => blocks::element(character, metrics),
        '\u{1fb00}'..='\u{1fb3b}' => blocks::sextant(from('\u{1fb00}'), metrics),
        '\u{2800}'..='\u{28ff}' => braille(from('\u{2800}'), metrics),
        '\u{e0b0}'..='\u{e0b7}' => powerline(from('\u{e0b0}'), metrics),
        '⏺' | '⏵' | '⎿' => marker(character, metrics),
        _ => return None,
    })
}

/// Agents print these on every turn, and few fonts have them.
fn marker(character: char, metrics: Metrics) -> Stamp {
    let (x, y, mut path) = (metrics.width as f32 / 2.0, metrics.height as f32 / 2.0, Vec::new());
    let (radius, stroke) = (0.8 * x, metrics.stroke() as f32);
    match character {
        '⏺' => path.add_circle((x, y), radius),
        '⏵' => {
            path.move_to((x - radius, y - radius)).line_to((x + radius, y)).line_to((x - radius, y + radius)).close()
        }
        _ => {
            let (left, bottom) = ((x - stroke).floor(), metrics.baseline() as f32);
            path.add_rect((left, 0.0), stroke, bottom).add_rect((left, bottom), 2.0 * x, stroke)
        }
    };
    Stamp::of_path_in_cell(&path, Fill::NonZero, metrics)
}

fn braille(dots: u32, metrics: Metrics) -> Stamp {
    /// The column and row of each bit's dot.
    const PLACES: [(u8, u8); 8] = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)];
    let (width, height, mut path) = (metrics.width as f32, metrics.height as f32, Vec::new());
    for (_, (col, row)) in PLACES.into_iter().enumerate().filter(|(bit, _)| dots >> bit & 1 == 1) {
        let centre = ((f32::from(col) + 0.5) * width / 2.0, (f32::from(row) + 0.5) * height / 4.0);
        path.add_circle(centre, width * 0.16);
    }
    Stamp::of_path_in_cell(&path, Fill::NonZero, metrics)
}

/// The separators of shell prompts. Bit 0 asks for an outline, bit 1 points left, and bit 2 is round.
fn powerline(index: u32, metrics: Metrics) -> Stamp {
    let (width, height, mut path) = (metrics.width as f32, metrics.height as f32, Vec::new());
    let (base, tip, sweep) =
        if index & 2 == 0 { (0.0, width, ArcSweep::Positive) } else { (width, 0.0, ArcSweep::Negative) };
    path.move_to((base, 0.0));
    match index & 4 {
        0 => path.line_to((tip, height / 2.0)).line_to((base, height)),
        _ => path.arc_to(width, height / 2.0, zeno::Angle::ZERO, ArcSize::Small, sweep, (base, height)),
    };
    if index & 1 == 1 {
        return Stamp::of_path_in_cell(&path, Stroke::new(metrics.stroke() as f32), metrics);
    }
    path.close();
    Stamp::of_path_in_cell(&path, Fill::NonZero, metrics)
}
