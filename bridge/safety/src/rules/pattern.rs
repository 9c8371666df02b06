//! The patterns in which rules name arguments.

use std::borrow::Cow;

use super::arguments::{Arguments, Operand};
use crate::text;

#[derive(Clone, Copy)]
pub struct Pattern<'a>(pub &'a str);

impl<'a> Pattern<'a> {
    pub fn matches(self, arguments: &Arguments) -> bool {
        self.operands_matched(&arguments.operands).is_some() && self.conditions_hold(arguments)
    }

    fn terms(self) -> impl Iterator<Item = &'a str> {
        self.0.split_ascii_whitespace()
    }

    /// The terms that hold anywhere among the arguments: options and negations.
    pub fn conditions_hold(self, arguments: &Arguments) -> bool {
        self.terms().all(|term| match term.strip_prefix('!') {
            Some(term) if term.starts_with('-') => !has_option(term, arguments, false),
            Some(term) => !arguments.operands.iter().any(|operand| word_matches(term, operand.text)),
            None => !term.starts_with('-') || has_option(term, arguments, true),
        })
    }

    /// How many operands the shortest match takes. All ways to match advance together, so the cost is linear.
    pub fn operands_matched(self, operands: &[Operand]) -> Option<usize> {
        let terms: Vec<&str> = self.terms().filter(|term| !term.starts_with(['-', '!'])).collect();
        // `reached[n]`: the first n terms match the operands so far.
        let mut reached = vec![false; terms.len() + 1];
        reached[0] = true;
        for taken in 0.. {
            let operand = operands.get(taken);
            for (n, &term) in terms.iter().enumerate() {
                reached[n + 1] |= reached[n] && (term == "..." || term == "$" && operand.is_none());
            }
            if reached[terms.len()] {
                return Some(taken);
            }
            let operand = operand.filter(|_| reached.contains(&true))?;
            for (n, &term) in terms.iter().enumerate().rev() {
                reached[n + 1] |= reached[n] && !matches!(term, "..." | "$") && word_matches(term, operand.text);
                reached[n] &= term == "..." || operand.may_be_value;
            }
        }
        None
    }
}

/// An abbreviation counts only towards asking, since it may stand for another option.
fn has_option(term: &str, arguments: &Arguments, abbreviated: bool) -> bool {
    let (spellings, wanted) = term.split_once('=').map_or((term, None), |(names, value)| (names, Some(value)));
    arguments.options.iter().any(|option| {
        spellings.split('|').any(|spelling| option.is(spelling) || abbreviated && option.abbreviates(spelling))
            && match wanted {
                Some(wanted) => option.value.is_some_and(|value| word_matches(wanted, value)),
                None => !matches!(option.value, Some("false" | "none")),
            }
    })
}

/// The mark that a built-in class looks for.
pub fn origin(class: &str) -> Option<char> {
    match class {
        "<found>" => Some(text::FOUND),
        "<processes>" => Some(text::PROCESSES),
        _ => None,
    }
}

fn word_matches(alternatives: &str, word: &str) -> bool {
    let word = normalized(word);
    alternatives.split('|').any(|alternative| match origin(alternative) {
        Some(mark) => word.contains(mark),
        None if alternative.starts_with('<') => super::class(alternative).any(|glob| glob_matches(glob, &word)),
        None => glob_matches(alternative, &word),
    })
}

/// An absolute path without `//`, `.` and `..`.
fn normalized(word: &str) -> Cow<'_, str> {
    if !word.starts_with('/') || !(word.contains("//") || word.contains("/.")) {
        return word.into();
    }
    let mut segments = Vec::new();
    for segment in word.split('/') {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    format!("/{}", segments.join("/")).into()
}

/// `*` is any text, `?` is an unknown part, and `\` quotes. Case is ignored.
pub fn glob_matches(glob: &str, word: &str) -> bool {
    let (mut glob, mut word) = (glob.chars(), word.chars());
    let mut last_star = None;
    loop {
        let matched = match glob.next() {
            Some('*') if glob.as_str().is_empty() => return true,
            Some('*') => {
                last_star = Some((glob.clone(), word.clone()));
                true
            }
            Some('?') => word.next().is_some_and(text::is_unknown),
            Some('\\') => word.next() == glob.next(),
            Some(wanted) => word.next().is_some_and(|c| c.eq_ignore_ascii_case(&wanted)),
            None if word.as_str().is_empty() => return true,
            None => false,
        };
        if !matched {
            let Some((after_star, from)) = &mut last_star else { return false };
            if from.next().is_none() {
                return false;
            }
            (glob, word) = (after_star.clone(), from.clone());
        }
    }
}
