//! Anyone's text, made safe to show and cut to a width.

use std::borrow::Cow;
use std::path::Path;

pub use tau_protocol::text::visible;
use unicode_segmentation::UnicodeSegmentation;

/// Each grapheme with the cells that it takes.
pub(super) fn cells(text: &str) -> impl DoubleEndedIterator<Item = (&str, u16)> {
    text.graphemes(true).map(|grapheme| (grapheme, tau_panes::width(grapheme) as u16))
}

/// The cells that the text takes once it is [`visible`], up to `u16::MAX`.
pub fn width(text: &str) -> u16 {
    cells(&visible(text)).fold(0, |sum, (_, width)| sum.saturating_add(width))
}

/// The text made [`visible`], with `…` for its end if it is wider than `columns`.
pub fn truncate(text: &str, columns: u16) -> Cow<'_, str> {
    let text = visible(text);
    if bytes_within(cells(&text), columns) == text.len() {
        return text;
    }
    let Some(room) = columns.checked_sub(1) else { return Cow::Borrowed("") };
    Cow::Owned(format!("{}…", &text[..bytes_within(cells(&text), room)]))
}

/// As [`truncate`], but keeps the end, which is what tells paths apart.
pub fn truncate_start(text: &str, columns: u16) -> Cow<'_, str> {
    let text = visible(text);
    if bytes_within(cells(&text).rev(), columns) == text.len() {
        return text;
    }
    let Some(room) = columns.checked_sub(1) else { return Cow::Borrowed("") };
    Cow::Owned(format!("…{}", &text[text.len() - bytes_within(cells(&text).rev(), room)..]))
}

/// The length of as many of these graphemes as fit.
pub(super) fn bytes_within<'a>(graphemes: impl Iterator<Item = (&'a str, u16)>, mut columns: u16) -> usize {
    let fitting = graphemes.map_while(|(grapheme, width)| {
        columns = columns.checked_sub(width)?;
        Some(grapheme.len())
    });
    fitting.sum()
}

/// The text's lines made [`visible`] and broken to fit, after a space where there is one. Nothing is left out.
pub fn wrap(text: &str, columns: u16) -> Vec<String> {
    let mut rows = Vec::new();
    for line in text.lines() {
        let line = visible(line);
        let mut rest = line.as_ref();
        loop {
            let end = match bytes_within(cells(rest), columns) {
                0 => cells(rest).next().map_or(0, |(grapheme, _)| grapheme.len()),
                fitting if fitting == rest.len() => fitting,
                fitting => {
                    let space = rest[..fitting].grapheme_indices(true).rfind(|(_, grapheme)| *grapheme == " ");
                    space.map_or(fitting, |(at, _)| at + 1)
                }
            };
            rows.push(rest[..end].to_owned());
            rest = &rest[end..];
            if rest.is_empty() {
                break;
            }
        }
    }
    rows
}

/// The path with `~` for the home directory.
pub fn shorten_home(path: &Path, home: Option<&Path>) -> String {
    // With `/` or nothing for a home, every path would get a tilde.
    match home.filter(|home| home.parent().is_some()).and_then(|home| path.strip_prefix(home).ok()) {
        Some(rest) if rest.as_os_str().is_empty() => "~".to_owned(),
        Some(rest) => format!("~/{}", rest.display()),
        None => path.display().to_string(),
    }
}
