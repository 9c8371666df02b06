//! Text of which parts are not known until the command runs. Each such part is one Unicode noncharacter, which says
//! where it came from, so that words and streams stay plain strings.

pub const UNKNOWN: char = '\u{FDD0}';
pub const DOWNLOADED: char = '\u{FDD1}';
/// The paths that a walk of a directory tree yields.
pub const FOUND: char = '\u{FDD2}';
/// The ids that a search of the process table yields.
pub const PROCESSES: char = '\u{FDD3}';
/// All that is typed at the command while it runs, which nobody will judge.
pub const TYPED: &str = "\u{FDD4}";

pub fn is_unknown(c: char) -> bool {
    (UNKNOWN..='\u{FDD4}').contains(&c)
}

pub fn has_unknown(text: &str) -> bool {
    !text.is_ascii() && text.contains(is_unknown)
}

pub fn unknown() -> String {
    UNKNOWN.to_string()
}

/// Unknown text that keeps the origins of the texts that it was made from.
pub fn derived_from<'a>(sources: impl IntoIterator<Item = &'a str>) -> String {
    let mut derived = unknown();
    for origin in sources.into_iter().filter(|text| !text.is_ascii()).flat_map(str::chars) {
        if (UNKNOWN..=PROCESSES).contains(&origin) && !derived.contains(origin) {
            derived.push(origin);
        }
    }
    derived
}

pub fn basename(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Resolves the escapes that `$'…'`, `printf` and `echo` share.
pub fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push_str(before);
        let (c, length) = match after.chars().next() {
            Some('n') => ('\n', 1),
            Some('r') => ('\r', 1),
            Some('t') => ('\t', 1),
            Some('x') => numeric_escape(after, 1, 2, 16),
            Some('u') => numeric_escape(after, 1, 4, 16),
            Some('U') => numeric_escape(after, 1, 8, 16),
            Some('0'..='7') => numeric_escape(after, 0, 3, 8),
            Some(c @ ('\\' | '\'' | '"')) => (c, 1),
            _ => ('\\', 0),
        };
        // A NUL cuts a word short in some shells and is dropped by others.
        plain.push(if c == '\0' { UNKNOWN } else { c });
        rest = &after[length..];
    }
    plain + rest
}

/// The character, and how many bytes of `text` spell it.
fn numeric_escape(text: &str, start: usize, most_digits: usize, radix: u32) -> (char, usize) {
    let end = start + text[start..].chars().take(most_digits).take_while(|c| c.is_digit(radix)).count();
    u32::from_str_radix(&text[start..end], radix).ok().and_then(char::from_u32).map_or(('\\', 0), |c| (c, end))
}
