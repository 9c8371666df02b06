//! The parser's place in the text, and the tokens that need no context.

use super::redirects::PendingDocument;
use crate::limits::{Budget, Result, Stop};

pub struct Parser<'a> {
    /// The text that is still to be read.
    pub rest: &'a str,
    pub budget: &'a mut Budget,
    pub documents: Vec<PendingDocument>,
}

pub fn ends_word(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>')
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, budget: &'a mut Budget) -> Self {
        Self { rest: text, budget, documents: Vec::new() }
    }

    pub fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        taken
    }

    pub fn take_char(&mut self) -> &'a str {
        self.take(self.peek().map_or(0, char::len_utf8))
    }

    pub fn take_until(&mut self, stop: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(stop).unwrap_or(self.rest.len()))
    }

    /// What has been read since `rest` was `start`.
    pub fn since(&self, start: &'a str) -> &'a str {
        &start[..start.len() - self.rest.len()]
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.missing(token)) }
    }

    pub fn at_keyword(&self, keyword: &str) -> bool {
        self.rest.strip_prefix(keyword).is_some_and(|rest| rest.chars().next().is_none_or(ends_word))
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.at_keyword(keyword) && self.eat(keyword)
    }

    pub fn expect_keyword(&mut self, keyword: &str) -> Result<()> {
        if self.eat_keyword(keyword) { Ok(()) } else { Err(self.missing(keyword)) }
    }

    /// Skips spaces, continued lines and a comment.
    pub fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.peek() == Some('#') {
            self.take_until(|c| c == '\n');
        }
    }

    /// Skips blanks and line ends, reading the here-documents that follow them.
    pub fn skip_lines(&mut self) -> Result<()> {
        self.skip_blanks();
        while self.eat("\n") {
            self.read_documents()?;
            self.skip_blanks();
        }
        Ok(())
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.budget.descend()?;
        let result = read(self);
        self.budget.ascend();
        result
    }

    pub fn missing(&self, token: &str) -> Stop {
        Stop::Syntax(format!("`{token}` is missing"))
    }

    pub fn unexpected(&self) -> Stop {
        Stop::Syntax(match self.rest.lines().next() {
            None | Some("") => "a line ends too early".to_owned(),
            Some(line) => format!("`{}` is unexpected", &line[..line.floor_char_boundary(20)]),
        })
    }
}
