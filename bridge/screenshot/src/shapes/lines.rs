//! Box drawing.

use std::ops::Range;

use zeno::{PathBuilder, Stroke};

use crate::canvas::{Metrics, Stamp};

/// The left, right, upper and lower arm of each character from U+2500: none, light, heavy or double. Each digit is also
/// the arm's thickness in strokes.
const ARMS: &str = "\
    1100 2200 0011 0022 1100 2200 0011 0022 1100 2200 0011 0022 0101 0201 0102 0202 \
    1001 2001 1002 2002 0110 0210 0120 0220 1010 2010 1020 2020 0111 0211 0121 0112 \
    0122 0221 0212 0222 1011 2011 1021 1012 1022 2021 2012 2022 1101 2101 1201 2201 \
    1102 2102 1202 2202 1110 2110 1210 2210 1120 2120 1220 2220 1111 2111 1211 2211 \
    1121 1112 1122 2121 1221 2112 1212 2221 2212 2122 1222 2222 1100 2200 0011 0022 \
    3300 0033 0301 0103 0303 3001 1003 3003 0310 0130 0330 3010 1030 3030 0311 0133 \
    0333 3011 1033 3033 3301 1103 3303 3310 1130 3330 3311 1133 3333 0101 1001 1010 \
    0110 0000 0000 0000 1000 0010 0100 0001 2000 0020 0200 0002 1200 0012 2100 0021";
const DOUBLE: i32 = 3;

/// The pixels of a line of this thickness along the middle of `length`.
fn centred(length: i32, thickness: i32) -> Range<i32> {
    let start = (length - thickness) / 2;
    start..start + thickness
}

pub fn draw(character: char, metrics: Metrics) -> Stamp {
    let digits = &ARMS.as_bytes()[5 * (character as usize - '─' as usize)..];
    let [left, right, up, down] = [0, 1, 2, 3].map(|at| i32::from(digits[at] - b'0'));
    match character {
        '╭'..='╰' => arc(right > 0, down > 0, metrics),
        '╱'..='╳' => diagonals(character, metrics),
        '┄'..='┇' => dashed(3, left, up, metrics),
        '┈'..='┋' => dashed(4, left, up, metrics),
        '╌'..='╏' => dashed(2, left, up, metrics),
        _ => junction([[left, right], [up, down]], metrics),
    }
}

/// Sets a rectangle given along an axis, 0 for the horizontal one, and across it.
fn set(stamp: &mut Stamp, axis: usize, along: Range<i32>, across: Range<i32>, coverage: u8) {
    let (xs, ys) = if axis == 0 { (along, across) } else { (across, along) };
    stamp.set(xs, ys, coverage);
}

/// A double line is a wide one with a channel cut out, which gives its corners. Single lines go over that.
fn junction(arms: [[i32; 2]; 2], metrics: Metrics) -> Stamp {
    let (mut stamp, lengths, stroke) = (Stamp::cell(metrics), [metrics.width, metrics.height], metrics.stroke());
    // An arm runs from its edge to the far side of a crossing line that is `reach` strokes thick.
    let mut draw_arm = |axis: usize, side: usize, thickness: i32, reach: i32, coverage: u8| {
        let crossing = centred(lengths[axis], reach * stroke);
        let along = if side == 0 { 0..crossing.end } else { crossing.start..lengths[axis] };
        set(&mut stamp, axis, along, centred(lengths[1 - axis], thickness * stroke), coverage);
    };
    let all = [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter();
    let doubles = all.clone().filter(|&(axis, side)| arms[axis][side] == DOUBLE);
    let crossing = |axis: usize| arms[1 - axis][0].max(arms[1 - axis][1]).max(1);
    doubles.clone().for_each(|(axis, side)| draw_arm(axis, side, DOUBLE, crossing(axis), u8::MAX));
    doubles.for_each(|(axis, side)| draw_arm(axis, side, 1, 1, 0));
    for (axis, side) in all.filter(|&(axis, side)| arms[axis][side] != DOUBLE) {
        let stops_short = arms[1 - axis] == [DOUBLE; 2] && arms[axis][1 - side] == 0;
        draw_arm(axis, side, arms[axis][side], if stops_short { -1 } else { crossing(axis) }, u8::MAX);
    }
    stamp
}

fn dashed(dashes: i32, horizontal: i32, vertical: i32, metrics: Metrics) -> Stamp {
    let (mut stamp, lengths, axis) = (Stamp::cell(metrics), [metrics.width, metrics.height], usize::from(vertical > 0));
    let (length, across) = (lengths[axis], centred(lengths[1 - axis], (horizontal + vertical) * metrics.stroke()));
    let gap = (length / dashes / 3).max(1);
    for dash in 0..dashes {
        let along = length * dash / dashes + gap / 2..length * (dash + 1) / dashes - (gap + 1) / 2;
        set(&mut stamp, axis, along, across.clone(), u8::MAX);
    }
    stamp
}

fn arc(right: bool, down: bool, metrics: Metrics) -> Stamp {
    /// How far along its tangents a cubic's control points lie, for a quarter circle.
    const ROUNDNESS: f32 = 0.552;
    let stroke = metrics.stroke();
    let [x, y] =
        [metrics.width, metrics.height].map(|length| centred(length, stroke).start as f32 + stroke as f32 / 2.0);
    let [dx, dy] = [right, down].map(|forward| if forward { 1.0 } else { -1.0 });
    let (radius, beyond) = (x.min(metrics.width as f32 - x) - 1.0, metrics.height as f32);
    let (inset, mut path) = (radius * (1.0 - ROUNDNESS), Vec::new());
    path.move_to((x + dx * beyond, y)).line_to((x + dx * radius, y));
    path.curve_to((x + dx * inset, y), (x, y + dy * inset), (x, y + dy * radius)).line_to((x, y + dy * beyond));
    Stamp::of_path_in_cell(&path, Stroke::new(stroke as f32), metrics)
}

fn diagonals(character: char, metrics: Metrics) -> Stamp {
    let (width, height, mut path) = (metrics.width as f32, metrics.height as f32, Vec::new());
    if character != '╲' {
        path.move_to((2.0 * width, -height)).line_to((-width, 2.0 * height));
    }
    if character != '╱' {
        path.move_to((-width, -height)).line_to((2.0 * width, 2.0 * height));
    }
    Stamp::of_path_in_cell(&path, Stroke::new(metrics.stroke() as f32), metrics)
}
