//! Markdown in a dialog. It is read for approval, so the source keeps its lines and all its words: only the marks of
//! headings, bold words and inline code give way to a style.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};
use ratatui::style::Modifier;

use super::canvas::count;
use super::style::Tone;
use super::text;

/// Part of a row, in one style.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Span {
    pub tone: Tone,
    pub modifier: Modifier,
    pub text: String,
}

/// How one byte of the source shows.
#[derive(Clone, Copy, Default, PartialEq)]
struct Look {
    tone: Tone,
    modifier: Modifier,
    is_hidden: bool,
    /// It is a list item's bullet or number.
    is_marker: bool,
}

/// The length of a heading's `## `. An underlined heading has none, whatever it begins with.
fn heading_mark(heading: &str) -> usize {
    let hashes = heading.len() - heading.trim_start_matches('#').len();
    if hashes > 0 && heading[hashes..].starts_with(' ') { hashes + 1 } else { 0 }
}

/// Markdown also finds emphasis in `__init__.py`, `2**3**4` and `**/cache/**`, which mean something else without it.
fn is_bold_prose(before: &str, bold: &str) -> bool {
    let opens_a_word = |words: &str| words.starts_with(|first: char| first.is_alphanumeric() || first == '`');
    let stands_apart = before.chars().next_back().is_none_or(|last| last.is_whitespace() || last == '(');
    stands_apart && bold.strip_prefix("**").is_some_and(opens_a_word) && !bold.ends_with("/**")
}

fn looks(source: &str) -> Vec<Look> {
    let mut looks = vec![Look::default(); source.len()];
    for (event, range) in Parser::new(source).into_offset_iter() {
        let part = &source[range.clone()];
        let leading = |marks: &[char]| part.len() - part.trim_start_matches(marks).len();
        let (tone, modifier, [opening, closing]) = match event {
            Event::Start(Tag::Heading { .. }) => (Some(Tone::Accent), Modifier::BOLD, [heading_mark(part), 0]),
            Event::Start(Tag::Strong) if is_bold_prose(&source[..range.start], part) => (None, Modifier::BOLD, [2, 2]),
            // Nothing tells `*this*` from a pattern of file names.
            Event::Start(Tag::Emphasis) => (None, Modifier::ITALIC, [0, 0]),
            Event::Code(_) => (Some(Tone::Info), Modifier::empty(), [leading(&['`']); 2]),
            Event::Start(Tag::CodeBlock(_)) => (Some(Tone::Info), Modifier::empty(), [0, 0]),
            Event::Start(Tag::Item) => {
                let marker = part.len() - part.trim_start().trim_start_matches(|c: char| !c.is_whitespace()).len();
                looks[range][..marker].fill(Look { tone: Tone::Accent, is_marker: true, ..Look::default() });
                continue;
            }
            _ => continue,
        };
        for (at, look) in looks[range].iter_mut().enumerate() {
            (look.tone, look.modifier) = (tone.unwrap_or(look.tone), look.modifier | modifier);
            look.is_hidden |= at < opening || at + closing >= part.len();
        }
    }
    looks
}

fn spans(text: &str, looks: &[Look], range: Range<usize>) -> Vec<Span> {
    let mut start = range.start;
    let span = |run: &[Look]| {
        start += run.len();
        Span { tone: run[0].tone, modifier: run[0].modifier, text: text[start - run.len()..start].to_owned() }
    };
    looks[range].chunk_by(Look::eq).map(span).collect()
}

/// The rows at this width. A line that is wrapped goes on under its own text, past its indent and its bullet.
pub(super) fn rows(source: &str, width: u16) -> Vec<Vec<Span>> {
    let (all, mut rows) = (looks(source), Vec::new());
    for line in source.lines() {
        let (mut shown, mut looks) = (String::new(), Vec::new());
        let own = &all[line.as_ptr().addr() - source.as_ptr().addr()..];
        for (at, character) in line.char_indices().filter(|&(at, _)| !own[at].is_hidden) {
            match character {
                '-' | '*' if own[at].is_marker => shown.push('•'),
                _ => shown += &text::visible(character.encode_utf8(&mut [0; 4])),
            }
            looks.resize(shown.len(), own[at]);
        }
        // It had only marks, as an empty heading does.
        if shown.trim().is_empty() && !line.trim().is_empty() {
            continue;
        }
        let lead = shown.char_indices().take_while(|&(at, character)| character == ' ' || looks[at].is_marker);
        let indent = count(lead.count()).min(width / 2);
        let mut start = shown.char_indices().nth(indent.into()).map_or(shown.len(), |(at, _)| at);
        let mut row = spans(&shown, &looks, 0..start);
        // Without its end, an empty line would be no line.
        for piece in text::wrap(&format!("{}\n", &shown[start..]), width - indent) {
            row.extend(spans(&shown, &looks, start..start + piece.len()));
            start += piece.len();
            let blanks = Span { tone: Tone::Plain, modifier: Modifier::empty(), text: " ".repeat(indent.into()) };
            rows.push(std::mem::replace(&mut row, vec![blanks]));
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn shown(source: &str, width: u16) -> Vec<String> {
        rows(source, width).into_iter().map(|row| row.into_iter().map(|span| span.text).collect()).collect()
    }

    #[test]
    fn marks_give_way_to_styles_and_nothing_else_is_hidden() {
        let source =
            "## Plan\r\n\r\n- **Run** `rm *a*`, *then* rest\n  1. snake_case\n\n```sh\n# a\x1b\n```\n[a](b) <!-- c -->";
        let expected = [
            "Plan",
            "",
            "• Run rm *a*, ",
            "  *then* rest",
            "  1. snake_case",
            "",
            "```sh",
            "# a^[",
            "```",
            "[a](b) <!-- c -->",
        ];
        assert_eq!(shown(source, 17), expected);
        let spans = rows(source, 80).concat();
        let style = |text| spans.iter().find(|span| span.text == text).map(|span| (span.tone, span.modifier)).unwrap();
        assert_eq!([style("Plan"), style("Run")], [(Tone::Accent, Modifier::BOLD), (Tone::Plain, Modifier::BOLD)]);
        assert_eq!([style("rm *a*").0, style("# a^[").0], [Tone::Info; 2]);
        assert_eq!(style("*then*").1, Modifier::ITALIC);
    }

    #[test]
    fn what_only_looks_like_a_mark_stays() {
        for line in ["rm -r /tmp/*/cache/*", "rm *log*", "__init__.py", "2**3**4", "rm **/a/**", "+ added", "#1 a\n==="]
        {
            assert_eq!(shown(line, 80).join("\n"), line);
        }
        assert_eq!(shown("## #12 (**all**)", 80), ["#12 (all)"]);
    }

    proptest! {
        #[test]
        fn every_word_shows(source in "([a界*_`~#>\\[\\]1. \n\r\t\u{a0}-]|```|- ){0,40}", width in 0..20u16) {
            let letters = |text: &str| String::from_iter(text.matches(['a', '界', '1']));
            prop_assert_eq!(letters(&shown(&source, width).concat()), letters(&source));
        }
    }
}
