//! Lists, pipelines, and simple and compound commands.

use std::rc::Rc;

use super::cursor::{Parser, ends_word};
use super::{Assigned, Assignment, Command, Kind, Operator, Part, Pipeline, Redirect, Script, Word, bare, name_length};
use crate::limits::Result;
use crate::verdict::SHOWN_BYTES;

const CLOSING_KEYWORDS: [&str; 8] = ["}", "then", "elif", "else", "fi", "do", "done", "esac"];
const DECLARATIONS: [&str; 5] = ["export", "local", "declare", "typeset", "readonly"];

impl Parser<'_> {
    pub fn whole_script(&mut self) -> Result<Script> {
        let script = self.script()?;
        if self.rest.is_empty() { Ok(script) } else { Err(self.unexpected()) }
    }

    /// Reads up to whatever closes the enclosing construct.
    pub fn script(&mut self) -> Result<Script> {
        let mut script = Script::new();
        loop {
            self.skip_lines()?;
            if self.at_script_end() {
                return Ok(script);
            }
            let first = script.len();
            script.push(self.pipeline(false)?);
            while self.eat("&&") || self.eat("||") {
                self.skip_lines()?;
                script.push(self.pipeline(true)?);
            }
            if self.eat("&") {
                script[first..].iter_mut().for_each(|pipeline| pipeline.background = true);
            } else if !(self.at_script_end() || self.eat(";") || self.peek() == Some('\n')) {
                return Err(self.unexpected());
            }
        }
    }

    fn at_script_end(&self) -> bool {
        self.rest.is_empty()
            || [")", ";;", ";&"].iter().any(|token| self.rest.starts_with(token))
            || CLOSING_KEYWORDS.iter().any(|keyword| self.at_keyword(keyword))
    }

    fn script_until(&mut self, keyword: &str) -> Result<Script> {
        let script = self.script()?;
        self.expect_keyword(keyword)?;
        Ok(script)
    }

    /// The rest of `( … )`.
    pub fn parenthesized(&mut self) -> Result<Script> {
        let script = self.script()?;
        self.expect(")")?;
        Ok(script)
    }

    fn pipeline(&mut self, conditional: bool) -> Result<Pipeline> {
        while self.eat_keyword("!") || self.eat_time() {}
        let mut commands = vec![self.command()?];
        while !self.rest.starts_with("||") && (self.eat("|&") || self.eat("|")) {
            self.skip_lines()?;
            commands.push(self.command()?);
        }
        Ok(Pipeline { commands, conditional, background: false })
    }

    /// With options other than `-p`, `time` is left to be read as the program of that name.
    fn eat_time(&mut self) -> bool {
        let start = self.rest;
        if self.eat_keyword("time") && (self.eat_keyword("-p") || self.peek() != Some('-')) {
            return true;
        }
        self.rest = start;
        false
    }

    fn command(&mut self) -> Result<Command> {
        self.nested(|parser| {
            parser.eat_keyword("coproc");
            parser.skip_blanks();
            let start = parser.rest;
            let mut redirects = Vec::new();
            let kind = match parser.compound()? {
                Some(kind) => kind,
                None => parser.simple(&mut redirects)?,
            };
            while let Some(redirect) = parser.redirect()? {
                redirects.push(redirect);
            }
            let source = parser.since(start).trim_end();
            let source = source[..source.ceil_char_boundary(SHOWN_BYTES + 1)].into();
            Ok(Command { source, kind, redirects })
        })
    }

    fn compound(&mut self) -> Result<Option<Kind>> {
        Ok(Some(if let Some(word) = self.arithmetic()? {
            Kind::Branches { words: vec![word], branches: Vec::new() }
        } else if self.eat("(") {
            Kind::Subshell(self.parenthesized()?)
        } else if self.eat_keyword("{") {
            Kind::Group(self.script_until("}")?)
        } else if self.eat_keyword("[[") {
            self.test()?
        } else if self.eat_keyword("if") {
            self.if_clause()?
        } else if self.eat_keyword("case") {
            self.case_clause()?
        } else if self.eat_keyword("while") {
            self.while_clause(&["true", ":", "[ 1 ]", "((1))"])?
        } else if self.eat_keyword("until") {
            self.while_clause(&["false"])?
        } else if self.eat_keyword("for") || self.eat_keyword("select") {
            self.for_clause()?
        } else if self.eat_keyword("function") {
            self.skip_blanks();
            let name = self.take_until(ends_word);
            self.eat_empty_parentheses();
            self.function(name)?
        } else if self.at_script_end() {
            return Err(self.unexpected());
        } else {
            return Ok(None);
        }))
    }

    fn test(&mut self) -> Result<Kind> {
        let mut words = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_keyword("]]") {
                return Ok(Kind::Branches { words, branches: Vec::new() });
            }
            match self.word()? {
                Some(word) => words.push(word),
                None if self.take_char().is_empty() => return Err(self.missing("]]")),
                None => {}
            }
        }
    }

    fn if_clause(&mut self) -> Result<Kind> {
        let mut branches = vec![self.script_until("then")?, self.script()?];
        while self.eat_keyword("elif") {
            branches.extend([self.script_until("then")?, self.script()?]);
        }
        if self.eat_keyword("else") {
            branches.push(self.script()?);
        }
        self.expect_keyword("fi")?;
        Ok(Kind::Branches { words: Vec::new(), branches })
    }

    fn case_clause(&mut self) -> Result<Kind> {
        let (mut words, mut branches) = (vec![self.required_word()?], Vec::new());
        self.skip_lines()?;
        self.expect_keyword("in")?;
        loop {
            self.skip_lines()?;
            if self.eat_keyword("esac") {
                return Ok(Kind::Branches { words, branches });
            }
            self.eat("(");
            loop {
                words.push(self.required_word()?);
                self.skip_blanks();
                if !self.eat("|") {
                    break;
                }
            }
            self.expect(")")?;
            branches.push(self.script()?);
            if !(self.eat(";;&") || self.eat(";;") || self.eat(";&") || self.at_keyword("esac")) {
                return Err(self.missing("esac"));
            }
        }
    }

    fn while_clause(&mut self, endless_heads: &[&str]) -> Result<Kind> {
        let start = self.rest;
        let head = self.script()?;
        let endless = endless_heads.contains(&self.since(start).trim_matches([' ', ';', '\n']));
        Ok(Kind::Loop { endless, head, body: self.loop_body()? })
    }

    fn for_clause(&mut self) -> Result<Kind> {
        self.skip_blanks();
        if self.rest.starts_with("((") {
            let head = self.command()?;
            let endless = head.source.replace(' ', "").contains(";;");
            let head = vec![Pipeline { commands: vec![head], conditional: false, background: false }];
            return Ok(Kind::Loop { endless, head, body: self.loop_body()? });
        }
        let name = self.take_until(ends_word).to_owned();
        self.skip_lines()?;
        let mut words = Vec::new();
        if self.eat_keyword("in") {
            while let Some(word) = self.word()? {
                words.push(word);
            }
        } else {
            let operator = Operator::Elements;
            words.push(vec![Part::Parameter { name: "@".to_owned(), operator, operand: Word::new(), quoted: true }]);
        }
        Ok(Kind::Each { name, words, body: self.loop_body()? })
    }

    fn loop_body(&mut self) -> Result<Script> {
        self.eat(";");
        self.skip_lines()?;
        if self.eat_keyword("{") {
            return self.script_until("}");
        }
        self.expect_keyword("do")?;
        self.script_until("done")
    }

    fn eat_empty_parentheses(&mut self) -> bool {
        let after = self.rest.trim_start_matches(' ').strip_prefix('(');
        after.and_then(|rest| rest.trim_start_matches(' ').strip_prefix(')')).map(|rest| self.rest = rest).is_some()
    }

    fn function(&mut self, name: &str) -> Result<Kind> {
        self.skip_lines()?;
        Ok(Kind::Function { name: name.to_owned(), body: Rc::new(self.command()?) })
    }

    fn simple(&mut self, redirects: &mut Vec<Redirect>) -> Result<Kind> {
        let (mut assignments, mut words) = (Vec::new(), Vec::<Word>::new());
        loop {
            let may_assign = words.first().is_none_or(|word| bare(word).is_some_and(|w| DECLARATIONS.contains(&w)));
            if let Some(redirect) = self.redirect()? {
                redirects.push(redirect);
            } else if may_assign && let Some(assignment) = self.assignment()? {
                assignments.push(assignment);
            } else if let Some(word) = self.word()? {
                if words.is_empty()
                    && let Some(name) = bare(&word)
                    && self.eat_empty_parentheses()
                {
                    return self.function(name);
                }
                words.push(word);
            } else if words.is_empty() && assignments.is_empty() && redirects.is_empty() {
                return Err(self.unexpected());
            } else {
                return Ok(Kind::Simple { assignments, words });
            }
        }
    }

    fn assignment(&mut self) -> Result<Option<Assignment>> {
        let start = self.rest;
        let name = self.take(name_length(start)).to_owned();
        let mut subscript = None;
        if !name.is_empty() && self.at_assigned_subscript() {
            self.eat("[");
            subscript = Some(self.enclosed('[', ']', false)?);
        }
        let append = self.eat("+=");
        if name.is_empty() || name.starts_with(|c: char| c.is_ascii_digit()) || !(append || self.eat("=")) {
            self.rest = start;
            return Ok(None);
        }
        if self.eat("(") {
            let mut elements = Vec::new();
            self.skip_lines()?;
            while !self.eat(")") {
                elements.push(self.required_word()?);
                self.skip_lines()?;
            }
            return Ok(Some(Assignment { name, append, value: Assigned::Array(elements) }));
        }
        let value = self.adjacent_word()?;
        Ok(Some(match subscript {
            // Which element changes is not followed, so the array becomes unknown.
            Some(mut operand) => {
                operand.extend(value);
                let changed = Part::Parameter { name: name.clone(), operator: Operator::Other, operand, quoted: true };
                Assignment { name, append: false, value: Assigned::Scalar(vec![changed]) }
            }
            None => Assignment { name, append, value: Assigned::Scalar(value) },
        }))
    }

    fn at_assigned_subscript(&self) -> bool {
        let near = &self.rest[..self.rest.floor_char_boundary(SHOWN_BYTES)];
        let line = near.strip_prefix('[').and_then(|near| near.lines().next()).unwrap_or_default();
        line.contains("]=") || line.contains("]+=")
    }
}
