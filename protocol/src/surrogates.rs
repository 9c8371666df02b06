//! Half of a surrogate pair, which JavaScript writes into JSON when it has cut a string within an emoji, and which
//! Rust's parsers refuse.

/// The JSON text, with U+FFFD for each half that stands alone.
pub fn mend(json: &str) -> String {
    replace_lone(json, |_| char::REPLACEMENT_CHARACTER.into())
}

/// The JSON text, with `replace` applied to the escape, such as `\ud83d`, of each half that stands alone.
pub fn replace_lone(json: &str, replace: impl Fn(&str) -> String) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut done, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(start) = rest.find('\\') {
        done += &rest[..start];
        rest = &rest[start..];
        let (length, is_lone) = match unit(rest) {
            Some(0xd800..=0xdbff) if matches!(unit(&rest[6..]), Some(0xdc00..=0xdfff)) => (12, false),
            Some(0xd800..=0xdfff) => (6, true),
            _ => (if rest.starts_with("\\\\") { 2 } else { 1 }, false),
        };
        let escape;
        (escape, rest) = rest.split_at(length);
        if is_lone { done += &replace(escape) } else { done += escape }
    }
    done + rest
}
