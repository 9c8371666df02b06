//! Quick select: a short label for each URL, path and hash in view.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::sheet::Wrapped;
use super::{Found, Point, Viewer};

/// The home row first.
const LETTERS: &[u8] = b"asdfjklghqweruioptyzxcvbnm";

/// Where two start together, the earlier kind wins.
const KINDS: [&str; 8] = [
    r#"(?-u:\b)[a-zA-Z][a-zA-Z0-9+.-]*://[^\s<>"'`│]+"#,
    // An address for mail, or for git over SSH.
    r"[a-zA-Z0-9_.+-]+@[a-zA-Z0-9-]+(?:\.[a-zA-Z0-9-]+)+(?::[a-zA-Z0-9_./~-]+)?",
    r"(?-u:\b)[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}(?-u:\b)",
    r"(?-u:\b)[0-9]{1,3}(?:\.[0-9]{1,3}){3}(?::[0-9]+)?(?-u:\b)",
    // A path, and a file's name, each perhaps with a line and a column.
    r"[\w.~@$+-]*(?:/[\w.~@$+%-]+)+/?(?::[0-9]+){0,2}",
    r"[\w.-]+\.[a-zA-Z][a-zA-Z0-9]{0,7}(?-u:\b)(?::[0-9]+){0,2}",
    r"(?-u:\b)(?:0x[0-9a-fA-F]+|(?:sha256:)?[0-9a-f]{7,128})(?-u:\b)",
    r"#[0-9a-fA-F]{6}(?-u:\b)",
];

static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(&KINDS.join("|")).expect("the kinds are valid"));

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    pub label: String,
    pub text: String,
    pub place: Found,
}

/// Equal texts share a label. No label begins another, and the newest texts have the shortest.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    pub all: Vec<Hint>,
    /// The start of a label.
    pub typed: String,
}

impl Hints {
    /// Takes a letter of a label, and gives the text once the label is whole. A wrong letter starts again.
    pub fn press(&mut self, letter: char) -> Option<String> {
        self.typed.push(letter);
        if self.open().next().is_none() {
            self.typed.clear();
        }
        self.all.iter().find(|hint| hint.label == self.typed).map(|hint| hint.text.clone())
    }

    /// Those that can still be chosen.
    pub fn open(&self) -> impl Iterator<Item = &Hint> {
        self.all.iter().filter(|hint| hint.label.starts_with(&self.typed))
    }
}

impl Viewer {
    pub fn find_hints(&self) -> Hints {
        let shown = self.shown();
        let mut targets = Vec::new();
        for number in shown.start.line..=shown.end.line {
            let line = self.sheet.line(number);
            let places = targets_of(&line).into_iter().map(|(bytes, text)| (line.cols_of(bytes), text));
            let in_view = places.filter(|(cols, _)| shown.contains(&Point::new(number, cols.start)));
            targets.extend(in_view.map(|(cols, text)| (Found { line: number, cols }, text)));
        }
        let mut texts: Vec<&str> = Vec::new();
        for (_, text) in targets.iter().rev() {
            if texts.len() < LETTERS.len().pow(2) && !texts.contains(&text.as_str()) {
                texts.push(text);
            }
        }
        let labels = labels(texts.len());
        let all = targets.iter().filter_map(|(place, text)| {
            let label = labels[texts.iter().position(|known| known == text)?].clone();
            Some(Hint { label, text: text.clone(), place: place.clone() })
        });
        Hints { all: all.collect(), typed: String::new() }
    }
}

/// The links that the program made, and then whatever else looks worth copying.
fn targets_of(line: &Wrapped) -> Vec<(Range<usize>, String)> {
    let (mut targets, mut at) = (Vec::<(Range<usize>, String)>::new(), 0);
    for run in &line.line.runs {
        match (&run.link, targets.last_mut()) {
            (Some(link), Some((bytes, uri))) if bytes.end == at && *uri == link.uri => bytes.end += run.len,
            (Some(link), _) => targets.push((at..at + run.len, link.uri.clone())),
            (None, _) => {}
        }
        at += run.len;
    }
    let links = targets.len();
    for found in PATTERN.find_iter(&line.line.text) {
        let text = without_punctuation(found.as_str());
        let bytes = found.start()..found.start() + text.len();
        let is_linked = targets[..links].iter().any(|(link, _)| link.start < bytes.end && bytes.start < link.end);
        if !is_linked && (text.len() > 3 || text.starts_with('~')) {
            targets.push((bytes, text.to_owned()));
        }
    }
    targets
}

/// Drops what belongs to the sentence around it: a full stop, or a bracket that was opened outside.
fn without_punctuation(mut text: &str) -> &str {
    let surplus = |open: char, close: char| text.matches(close).count().saturating_sub(text.matches(open).count());
    let mut unopened = [(')', surplus('(', ')')), (']', surplus('[', ']')), ('}', surplus('{', '}'))];
    while let Some(last) = text.chars().next_back() {
        match unopened.iter_mut().find(|(close, count)| *close == last && *count > 0) {
            Some((_, count)) => *count -= 1,
            None if ".,;:!?".contains(last) => {}
            None => break,
        }
        text = &text[..text.len() - 1];
    }
    text
}

/// As many single letters as leave enough pairs for the rest.
fn labels(count: usize) -> Vec<String> {
    let doubled = count.saturating_sub(LETTERS.len()).div_ceil(LETTERS.len() - 1);
    let (singles, firsts) = LETTERS.split_at(LETTERS.len() - doubled);
    let pairs = firsts.iter().flat_map(|&first| LETTERS.iter().map(move |&second| vec![first, second]));
    let labels = singles.iter().map(|&letter| vec![letter]).chain(pairs);
    labels.take(count).map(|letters| letters.into_iter().map(char::from).collect()).collect()
}
