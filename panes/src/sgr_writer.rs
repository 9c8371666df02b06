//! Writes the shortest SGR sequence that turns one style into another.

use crate::style::{Attributes, Color, Rgb, Style, Underline};

/// Each attribute with the codes that set and clear it.
const ATTRIBUTE_CODES: [(Attributes, u8, u8); 8] = [
    (Attributes::BOLD, 1, 22),
    (Attributes::DIM, 2, 22),
    (Attributes::ITALIC, 3, 23),
    (Attributes::BLINK, 5, 25),
    (Attributes::REVERSE, 7, 27),
    (Attributes::HIDDEN, 8, 28),
    (Attributes::STRIKE, 9, 29),
    (Attributes::OVERLINE, 53, 55),
];

/// Appends what takes a terminal from `from` to `to`: nothing if they are equal.
pub fn write_sgr(from: &Style, to: &Style, out: &mut Vec<u8>) {
    if from == to {
        return;
    }
    out.extend_from_slice(b"\x1b[");
    if *to == Style::default() {
        out.push(b'm');
        return;
    }
    let start = out.len();
    write_changes(from, to, out);
    if *from != Style::default() {
        let middle = out.len();
        out.extend_from_slice(b"0;");
        write_changes(&Style::default(), to, out);
        if out.len() - middle < middle - start {
            out.drain(start..middle);
        } else {
            out.truncate(middle);
        }
    }
    out.pop();
    out.push(b'm');
}

/// Every parameter is followed by a semicolon.
fn write_changes(from: &Style, to: &Style, out: &mut Vec<u8>) {
    if from.attributes != to.attributes {
        let mut current = from.attributes;
        for (attribute, _, off) in ATTRIBUTE_CODES {
            if current.contains(attribute) && !to.attributes.contains(attribute) {
                write_numbers(&[off], b';', out);
                // One code clears both bold and dim.
                current -= if off == 22 { Attributes::BOLD | Attributes::DIM } else { attribute };
            }
        }
        for (attribute, on, _) in ATTRIBUTE_CODES {
            if (to.attributes - current).contains(attribute) {
                write_numbers(&[on], b';', out);
            }
        }
    }
    if from.underline != to.underline {
        match to.underline {
            Underline::None => write_numbers(&[24], b';', out),
            Underline::Single => write_numbers(&[4], b';', out),
            shape => write_numbers(&[4, shape as u8], b':', out),
        }
    }
    if from.foreground != to.foreground {
        write_color(to.foreground, 30, out);
    }
    if from.background != to.background {
        write_color(to.background, 40, out);
    }
    if from.underline_color != to.underline_color {
        // With colons, a terminal that lacks underline colours skips the whole parameter.
        match to.underline_color {
            Color::Default => write_numbers(&[59], b';', out),
            Color::Indexed(index) => write_numbers(&[58, 5, index], b':', out),
            Color::Rgb(Rgb(red, green, blue)) => {
                out.extend_from_slice(b"58:2::");
                write_numbers(&[red, green, blue], b':', out);
            }
        }
    }
}

fn write_color(color: Color, base: u8, out: &mut Vec<u8>) {
    match color {
        Color::Default => write_numbers(&[base + 9], b';', out),
        Color::Indexed(index @ 0..8) => write_numbers(&[base + index], b';', out),
        Color::Indexed(index @ 8..16) => write_numbers(&[base + 60 + index - 8], b';', out),
        Color::Indexed(index) => write_numbers(&[base + 8, 5, index], b';', out),
        Color::Rgb(Rgb(red, green, blue)) => write_numbers(&[base + 8, 2, red, green, blue], b';', out),
    }
}

fn write_numbers(numbers: &[u8], separator: u8, out: &mut Vec<u8>) {
    for &number in numbers {
        if number >= 100 {
            out.push(b'0' + number / 100);
        }
        if number >= 10 {
            out.push(b'0' + number / 10 % 10);
        }
        out.extend_from_slice(&[b'0' + number % 10, separator]);
    }
    out.pop();
    out.push(b';');
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sgr(from: Style, to: Style) -> String {
        let mut out = Vec::new();
        write_sgr(&from, &to, &mut out);
        String::from_utf8(out).unwrap().replace('\x1b', "^")
    }

    #[test]
    fn picks_the_shorter_of_changing_and_resetting() {
        let plain = Style::default();
        let red = Style { foreground: Color::Indexed(1), ..plain };
        let rich = Style { background: Color::Rgb(Rgb(1, 20, 200)), attributes: Attributes::all(), ..red };
        assert_eq!(sgr(red, red), "");
        assert_eq!(sgr(red, plain), "^[m");
        assert_eq!(sgr(rich, red), "^[0;31m");
        assert_eq!(sgr(red, rich), "^[1;2;3;5;7;8;9;53;48;2;1;20;200m");
        assert_eq!(sgr(rich, Style { attributes: Attributes::all() - Attributes::BOLD, ..rich }), "^[22;2m");
    }
}
