//! Shortening text for pills, logs and titles.

/// The words of `text` on one line, with no control characters, cut to `limit` characters with an ellipsis.
pub fn one_line(text: &str, limit: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let mut line: Vec<char> = words.flat_map(|word| " ".chars().chain(word.chars())).skip(1).take(limit + 1).collect();
    if line.len() > limit {
        line.truncate(limit.saturating_sub(1));
        line.push('…');
    }
    line.into_iter().collect()
}

/// `text` with its lines and tabs, and with no other control characters.
pub fn printable(text: &str) -> String {
    text.chars().filter(|&c| !c.is_control() || c == '\n' || c == '\t').collect()
}

/// `text` with everything that could hide or reorder a part of it written as an escape.
pub fn spelled_out(text: &str) -> String {
    let shows = |c: char| matches!(c, '\n' | '\\' | '\'' | '"') || c.escape_debug().len() == 1;
    text.chars().map(|c| if shows(c) { c.to_string() } else { c.escape_debug().to_string() }).collect()
}

/// `4.2s`, or `3m 07s`.
pub fn duration(time: std::time::Duration) -> String {
    match time.as_secs() {
        ..60 => format!("{:.1}s", time.as_secs_f64()),
        seconds => format!("{}m {:02}s", seconds / 60, seconds % 60),
    }
}
