//! Bash's grammar, by recursive descent, and the tree that it yields. The tree keeps only what decides which programs
//! run with which words.
//!
//! tree-sitter-bash would not do here: it overlooks backquotes in here-documents, splits a word at a continued line,
//! and takes more than linear time on long pipelines.

mod commands;
mod cursor;
mod redirects;
mod words;

use std::cell::OnceCell;
use std::rc::Rc;

use cursor::Parser;

use crate::limits::{Budget, Result};

pub type Script = Vec<Pipeline>;
pub type Word = Vec<Part>;

pub struct Pipeline {
    pub commands: Vec<Command>,
    /// Follows `&&` or `||`.
    pub conditional: bool,
    pub background: bool,
}

pub struct Command {
    /// The start of the command as it was written.
    pub source: Rc<str>,
    pub kind: Kind,
    pub redirects: Vec<Redirect>,
}

pub enum Kind {
    /// The assignments include those that follow `export` and its like.
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    Group(Script),
    Subshell(Script),
    /// `if`, `case`, `[[ ]]` and `(( ))`: words that are expanded, and scripts that may or may not run.
    Branches {
        words: Vec<Word>,
        branches: Vec<Script>,
    },
    /// `while`, `until` and `for (( ))`.
    Loop {
        endless: bool,
        head: Script,
        body: Script,
    },
    /// `for` and `select`.
    Each {
        name: String,
        words: Vec<Word>,
        body: Script,
    },
    Function {
        name: String,
        body: Rc<Command>,
    },
}

pub struct Assignment {
    pub name: String,
    pub append: bool,
    pub value: Assigned,
}

pub enum Assigned {
    Scalar(Word),
    Array(Vec<Word>),
}

pub enum Redirect {
    Read(Word),
    Write {
        target: Word,
        stdout: bool,
    },
    /// A here-string or here-document. A document's body comes after its line, so it is filled in later.
    Text(Rc<OnceCell<Word>>),
    /// `<&3`.
    Descriptor(Word),
}

pub enum Part {
    Bare(String),
    Quoted(String),
    Parameter {
        name: String,
        operator: Operator,
        operand: Word,
        quoted: bool,
    },
    Substitution {
        script: Script,
        quoted: bool,
    },
    /// `<(…)`.
    ReadFrom(Script),
    /// `>(…)`.
    WriteTo(Script),
    Arithmetic(Word),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    /// `$a`, `${a}` and `${a:?…}`.
    Value,
    /// `$@` and `${a[@]}`.
    Elements,
    Element(usize),
    /// `${a:-…}` and `${a:=…}`.
    Default,
    /// `${a:+…}`.
    Alternative,
    /// Anything that computes a new value.
    Other,
}

pub fn parse(text: &str, budget: &mut Budget) -> Result<Script> {
    budget.spend(text.len())?;
    Parser::new(text, budget).whole_script()
}

/// The word, if it has no quoting or expansion.
fn bare(word: &Word) -> Option<&str> {
    match word.as_slice() {
        [Part::Bare(text)] => Some(text),
        _ => None,
    }
}

fn name_length(text: &str) -> usize {
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}

/// The name and the value of `NAME=value`.
pub fn split_assignment(word: &str) -> Option<(&str, &str)> {
    let (name, rest) = word.split_at(name_length(word));
    rest.strip_prefix('=').filter(|_| !name.is_empty()).map(|value| (name, value))
}
