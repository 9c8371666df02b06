//! Words: quoting, parameters and substitutions.

use std::mem;

use super::cursor::{Parser, ends_word};
use super::{Operator, Part, Script, Word, name_length};
use crate::limits::Result;
use crate::text;

fn is_special(c: char) -> bool {
    matches!(c, '\\' | '\'' | '"' | '$' | '`')
}

impl Parser<'_> {
    pub fn word(&mut self) -> Result<Option<Word>> {
        self.skip_blanks();
        Ok(Some(self.adjacent_word()?).filter(|word| !word.is_empty()))
    }

    pub fn required_word(&mut self) -> Result<Word> {
        self.word()?.ok_or_else(|| self.unexpected())
    }

    /// The word that starts exactly here, which may be empty.
    pub fn adjacent_word(&mut self) -> Result<Word> {
        let mut word = Word::new();
        loop {
            if self.eat("<(") {
                word.push(Part::ReadFrom(self.substituted()?));
            } else if self.eat(">(") {
                word.push(Part::WriteTo(self.substituted()?));
            } else if self.peek().is_none_or(ends_word) {
                return Ok(word);
            } else if !self.special(&mut word, false)? {
                let text = self.take_until(|c| ends_word(c) || is_special(c));
                word.push(Part::Bare(text.to_owned()));
                let extended_glob = text.ends_with(['?', '*', '+', '@', '!']) && !self.rest.starts_with("()");
                if extended_glob && self.eat("(") {
                    word.push(Part::Bare("*".to_owned()));
                    word.extend(self.enclosed('(', ')', false)?);
                }
            }
        }
    }

    /// Reads one escape, quotation or expansion, if one starts here.
    fn special(&mut self, word: &mut Word, quoted: bool) -> Result<bool> {
        if self.eat("\\\n") {
        } else if self.eat("\\") {
            word.push(Part::Quoted(self.take_char().to_owned()));
        } else if self.eat("'") {
            let mut text = Parser::new(self.take_until(|c| c == '\''), self.budget);
            // Inside "${a:-'…'}" and arithmetic, single quotes do not stop expansion.
            word.extend(if quoted { text.interpolated(None)? } else { vec![Part::Quoted(text.rest.to_owned())] });
            self.expect("'")?;
        } else if self.eat("$'") {
            word.push(Part::Quoted(text::unescape(&self.escaped_until('\'', &[])?)));
        } else if self.eat("\"") || self.eat("$\"") {
            word.extend(self.interpolated(Some('"'))?);
        } else if matches!(self.peek(), Some('$' | '`')) {
            word.push(self.nested(|parser| parser.expansion(quoted))?);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Text in which only expansions are special: up to a closing quote, or a whole here-document.
    pub fn interpolated(&mut self, close: Option<char>) -> Result<Word> {
        let mut word = Word::new();
        loop {
            match self.peek() {
                next if next == close => break,
                None => return Err(self.missing("\"")),
                Some('$' | '`') => word.push(self.nested(|parser| parser.expansion(true))?),
                Some('\\') if self.eat("\\\n") => {}
                Some('\\') => {
                    let backslash = self.take_char();
                    let escapes = matches!(self.peek(), Some('$' | '`' | '\\')) || self.peek() == close;
                    word.push(Part::Quoted(if escapes { self.take_char() } else { backslash }.to_owned()));
                }
                Some(_) => {
                    let text = self.take_until(|c| matches!(c, '$' | '`' | '\\') || Some(c) == close);
                    word.push(Part::Quoted(text.to_owned()));
                }
            }
        }
        self.take_char();
        if word.is_empty() {
            word.push(Part::Quoted(String::new()));
        }
        Ok(word)
    }

    /// Reads past the first `close` without a backslash. The backslash is dropped from the `unescaped` characters.
    fn escaped_until(&mut self, close: char, unescaped: &[char]) -> Result<String> {
        let mut text = String::new();
        loop {
            text.push_str(self.take_until(|c| c == close || c == '\\'));
            if !self.eat("\\") {
                return self.expect(&close.to_string()).map(|()| text);
            }
            if !self.rest.starts_with(unescaped) {
                text.push('\\');
            }
            text.push_str(self.take_char());
        }
    }

    /// Reads past the `close` that matches an `open` just read. Blanks and operators are text here.
    pub fn enclosed(&mut self, open: char, close: char, quoted: bool) -> Result<Word> {
        let (mut word, mut depth) = (Word::new(), 0);
        loop {
            if self.special(&mut word, quoted)? {
                continue;
            }
            let text = match self.peek() {
                None => return Err(self.missing(&close.to_string())),
                Some(c) if c == close && depth == 0 => {
                    self.take_char();
                    return Ok(word);
                }
                Some(c) if c == close || c == open => {
                    depth += if c == close { -1 } else { 1 };
                    self.take_char()
                }
                Some(_) => self.take_until(|c| c == open || c == close || is_special(c)),
            };
            word.push(Part::Bare(text.to_owned()));
        }
    }

    /// The rest of `$( … )`. The documents of the line around it start after that line, not after a line inside it.
    fn substituted(&mut self) -> Result<Script> {
        let outer = mem::take(&mut self.documents);
        let script = self.parenthesized();
        let inner = mem::replace(&mut self.documents, outer);
        self.documents.extend(inner);
        script
    }

    fn expansion(&mut self, quoted: bool) -> Result<Part> {
        if self.eat("`") {
            let escapable: &[char] = if quoted { &['`', '$', '\\', '"'] } else { &['`', '$', '\\'] };
            let text = self.escaped_until('`', escapable)?;
            return Ok(Part::Substitution { script: super::parse(&text, self.budget)?, quoted });
        }
        self.eat("$");
        while self.eat("\\\n") {}
        if let Some(word) = self.arithmetic()? {
            Ok(Part::Arithmetic(word))
        } else if self.eat("(") {
            Ok(Part::Substitution { script: self.substituted()?, quoted })
        } else if self.eat("{") {
            self.braced_parameter(quoted)
        } else {
            Ok(match self.parameter_name(false) {
                name if name.is_empty() => Part::Quoted("$".to_owned()),
                name => {
                    let operator = if name == "@" { Operator::Elements } else { Operator::Value };
                    Part::Parameter { name, operator, operand: Word::new(), quoted }
                }
            })
        }
    }

    fn parameter_name(&mut self, braced: bool) -> String {
        let length = match self.peek() {
            Some('@' | '*' | '#' | '?' | '$' | '!' | '-') => 1,
            Some('0'..='9') if !braced => 1,
            _ => name_length(self.rest),
        };
        self.take(length).to_owned()
    }

    fn braced_parameter(&mut self, quoted: bool) -> Result<Part> {
        // `${ command; }` runs a command in bash 5.3.
        if self.rest.starts_with([' ', '\t', '\n', '|']) {
            self.take_char();
            let script = self.script()?;
            return self.expect("}").map(|()| Part::Substitution { script, quoted });
        }
        let name = self.parameter_name(true);
        let mut operator = if name == "@" || self.eat("[@]") { Operator::Elements } else { Operator::Value };
        if let [b'[', index @ (b'0'..=b'9' | b'*'), b']', ..] = *self.rest.as_bytes() {
            self.take(3);
            operator = if index == b'*' { operator } else { Operator::Element(usize::from(index - b'0')) };
        }
        if [":-", ":=", "-", "="].iter().any(|token| self.eat(token)) {
            operator = Operator::Default;
        } else if self.eat(":+") || self.eat("+") {
            operator = Operator::Alternative;
        } else if !(self.eat(":?") || self.eat("?") || self.peek() == Some('}')) {
            operator = Operator::Other;
        }
        // Braces do not nest here: the first unquoted one closes.
        Ok(Part::Parameter { name, operator, operand: self.enclosed('}', '}', quoted)?, quoted })
    }

    /// Reads `(( … ))`, unless the parentheses close apart, as those of two subshells do.
    pub fn arithmetic(&mut self) -> Result<Option<Word>> {
        let Some(inside) = self.rest.strip_prefix("((") else { return Ok(None) };
        let mut depth = 1;
        let close = inside.bytes().position(|byte| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            depth == 0
        });
        self.budget.spend(close.unwrap_or(inside.len()))?;
        if close.is_none_or(|close| !inside[close..].starts_with("))")) {
            return Ok(None);
        }
        self.rest = inside;
        let word = self.enclosed('(', ')', true)?;
        self.expect(")").map(|()| Some(word))
    }
}
