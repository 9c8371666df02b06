//! Shapes meet their neighbours, and differ from each other.

use super::*;

const SCALES: [f64; 6] = [0.5, 0.7, 1.0, 1.5, 2.0, 4.0];

/// The left, right, top and bottom edge.
fn edges(character: char, metrics: Metrics) -> [Vec<u8>; 4] {
    let (pixels, width) = (draw(character, metrics).unwrap().coverage, metrics.width as usize);
    let column = |x: usize| pixels[x..].iter().step_by(width).copied().collect();
    [column(0), column(width - 1), pixels[..width].to_vec(), pixels[pixels.len() - width..].to_vec()]
}

#[test]
fn every_arm_meets_the_straight_line_of_its_weight() {
    let joining = [
        ('─', '│', ["┐┘┤┬┴┼╮╯╖╜╢╥╨╫╴", "┌└├┬┴┼╭╰╓╙╟╥╨╫╶", "└┘├┤┴┼╯╰╘╛╞╡╧╪╵", "┌┐├┤┬┼╭╮╒╕╞╡╤╪╷"]),
        ('━', '┃', ["┓┛┫┳┻╋┑┙╸", "┏┗┣┳┻╋┍┕╺", "┗┛┣┫┻╋┖┚╹", "┏┓┣┫┳╋┎┒╻"]),
        ('═', '║', ["╗╝╣╦╩╬╕╛╡╤╧╪", "╔╚╠╦╩╬╒╘╞╤╧╪", "╚╝╠╣╩╬╙╜╟╢╨╫", "╔╗╠╣╦╬╓╖╟╢╥╫"]),
    ];
    for metrics in SCALES.map(Metrics::at) {
        for (horizontal, vertical, by_side) in joining {
            for (side, characters) in by_side.into_iter().enumerate() {
                let straight = &edges(if side < 2 { horizontal } else { vertical }, metrics)[side ^ 1];
                assert!(straight.contains(&u8::MAX));
                for character in characters.chars() {
                    assert_eq!(&edges(character, metrics)[side], straight, "{character} {side} {}", metrics.width);
                }
            }
        }
    }
}

#[test]
fn blocks_that_complete_each_other_cover_each_pixel_once() {
    for metrics in SCALES.map(Metrics::at) {
        for set in ["█", "▀▄", "▌▐", "▘▝▖▗", "▚▞", "▛▗", "▜▖", "▙▝", "▟▘", "▔▇", "▉▕", "🬀🬻", "🬂🬋🬭"]
        {
            let stamps: Vec<Stamp> = set.chars().map(|character| draw(character, metrics).unwrap()).collect();
            let total = |at: usize| stamps.iter().map(|stamp| u32::from(stamp.coverage[at])).sum::<u32>();
            assert!((0..stamps[0].coverage.len()).all(|at| total(at) == 255), "{set} {}", metrics.width);
        }
    }
}

#[test]
fn no_two_characters_look_alike() {
    let all =
        ('─'..='▟').chain('\u{1fb00}'..='\u{1fb3b}').chain('\u{2800}'..='\u{28ff}').chain('\u{e0b0}'..='\u{e0b7}');
    let mut seen = std::collections::HashMap::new();
    for character in all {
        assert_eq!(seen.insert(draw(character, Metrics::at(2.0)).unwrap().coverage, character), None, "{character}");
    }
}
