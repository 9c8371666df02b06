//! Splits a database client's text into statements and words, leaving out strings and comments.

use crate::rules::{Arguments, Rules};

pub fn objection(rules: &Rules, text: &str) -> Option<&'static str> {
    // Whether a backslash escapes a quote, and whether a line ends a statement, depend on the database.
    [false, true].into_iter().find_map(|other_dialect| {
        let code = code_of(text, other_dialect);
        let mut statements = code.split(|c| c == ';' || c == '\n' && other_dialect && rules.has("by-line"));
        statements.find_map(|statement| {
            let words = statement.split(|c: char| c.is_whitespace() || "(),.".contains(c));
            rules.objection(&Arguments::of_operands(words.filter(|word| !word.is_empty())))
        })
    })
}

fn code_of(text: &str, backslash_escapes: bool) -> String {
    let mut code = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        let after = |end: &str| rest[2..].split_once(end).map_or("", |(_, after)| after);
        let (kept, next) = if rest.starts_with("--") {
            ('\n', after("\n"))
        } else if rest.starts_with("/*") {
            (' ', after("*/"))
        } else if c == '\'' {
            let mut escaped = false;
            let close = rest[1..].find(|c| {
                let closes = c == '\'' && !escaped;
                escaped = backslash_escapes && c == '\\' && !escaped;
                closes
            });
            (c, close.map_or(&rest[1..], |close| &rest[close + 2..]))
        } else {
            (c, &rest[c.len_utf8()..])
        };
        if c == '\'' {
            code.push_str(" _ ");
        } else {
            code.push(kept);
        }
        rest = next;
    }
    code
}
