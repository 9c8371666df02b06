//! Syntax colours as a table of regular expressions, written so that the pane and the page's script can both run them.
//! Nothing is compiled until code in that language is on the screen.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Token {
    Comment,
    String,
    Keyword,
    Number,
    Name,
    Added,
    Removed,
    Hunk,
    Header,
}

#[derive(Debug)]
pub struct Language {
    /// Its name, then its aliases, extensions and file names.
    names: &'static str,
    /// Telltale fragments, separated by `|`, for a fence that names no language.
    hints: &'static str,
    keywords: &'static str,
    /// Patterns without capturing groups. Of those that match at one place, the first wins.
    rules: &'static [(Token, &'static str)],
}

const SLASHES: (Token, &str) = (Token::Comment, r"//.*|/\*[\s\S]*?\*/");
const HASH: (Token, &str) = (Token::Comment, r"(?:^|[ \t])#.*");
const DOUBLE: (Token, &str) = (Token::String, r#""(?:[^"\\\n]|\\[\s\S])*""#);
const SINGLE: (Token, &str) = (Token::String, r"'(?:[^'\\\n]|\\[\s\S])*'");
const CHARACTER: (Token, &str) = (Token::String, r"'(?:[^'\\\n]|\\[^'\n]+|\\')'");
const BACKTICK: (Token, &str) = (Token::String, r"`(?:[^`\\]|\\[\s\S])*`");
const NUMBER: (Token, &str) = (Token::Number, r"\b\d\w*(?:\.\d\w*)?");
const TYPE: (Token, &str) = (Token::Name, r"\b[A-Z]\w*");

#[rustfmt::skip]
pub const LANGUAGES: &[Language] = &[
    Language {
        names: "diff patch",
        hints: "diff --git |\n+++ |@@ -",
        keywords: "",
        rules: &[
            (Token::Header, r"^--- .*\r?\n\+\+\+ .*|^(?:diff|index) .*"),
            (Token::Hunk, r"^@@.*"), (Token::Added, r"^\+.*"), (Token::Removed, r"^-.*"),
        ],
    },
    Language {
        names: "rust rs",
        hints: "fn |let mut |impl |#[derive|::new(|use std",
        keywords: "as async await break const continue crate dyn else enum extern false fn for if impl in let loop \
            match mod move mut pub ref return self static struct super trait true type unsafe use where while",
        rules: &[SLASHES, DOUBLE, CHARACTER, NUMBER, TYPE, (Token::Name, r"\b[a-z_]+!\B")],
    },
    Language {
        names: "python py pyi",
        hints: "def |self.|elif |print(|__name__| is None",
        keywords: "False None True and as assert async await break class continue def del elif else except finally \
            for from global if import in is lambda nonlocal not or pass raise return try while with yield",
        rules: &[HASH, (Token::String, r#""""[\s\S]*?"""|'''[\s\S]*?'''"#), DOUBLE, SINGLE, NUMBER, TYPE],
    },
    Language {
        names: "javascript js jsx mjs cjs typescript ts tsx mts cts vue svelte",
        hints: "const |function |console.log| === |) => |require(",
        keywords: "as async await break case catch class const continue default delete do else enum export extends \
            false finally for from function if implements import in instanceof interface let new null of private \
            readonly return static switch this throw true try type typeof undefined var void while yield",
        rules: &[SLASHES, DOUBLE, SINGLE, BACKTICK, NUMBER, TYPE],
    },
    Language {
        names: "go golang",
        hints: "func | := |package |err != nil",
        keywords: "break case chan const continue default defer else false for func go if import interface map nil \
            package range return select struct switch true type var",
        rules: &[SLASHES, DOUBLE, CHARACTER, BACKTICK, NUMBER, TYPE],
    },
    Language {
        names: "c h cpp c++ cc cxx hpp java kotlin kt csharp cs swift scala dart zig php proto",
        hints: "#include |public class |int main(|std::|printf(",
        keywords: "auto bool break case catch char class const continue default do double else enum extends extern \
            false final float fn for fun func function if implements import int interface let long namespace new null \
            nullptr override package private protected pub public return sizeof static struct switch template this \
            throw true try typedef union unsigned using val var virtual void while",
        rules: &[SLASHES, DOUBLE, SINGLE, NUMBER, TYPE, (Token::Keyword, r"^#\w+")],
    },
    Language {
        names: "shell sh bash zsh fish console powershell dockerfile makefile mk",
        hints: "#!/bin/|#!/usr/bin/env |sudo |echo |cargo |npm |git | && ",
        keywords: "case cd do done elif else esac exit export fi for function if in local return set then until while",
        rules: &[HASH, DOUBLE, SINGLE, (Token::Name, r"\$\w+|\$\{[^}\n]*\}"), (Token::Number, r"[ \t]--?[a-zA-Z][\w-]*")],
    },
    Language {
        names: "ruby rb elixir ex exs perl pl",
        hints: "puts |do |\nend\n",
        keywords: "begin case class def defmodule do else elsif end ensure false if module my nil require rescue \
            return self sub true unless use when while yield",
        rules: &[HASH, DOUBLE, SINGLE, NUMBER, TYPE],
    },
    Language {
        names: "json jsonl jsonc",
        hints: "{\"|\": |\":\"",
        keywords: "true false null",
        rules: &[(Token::Name, r#""(?:[^"\\\n]|\\.)*":"#), DOUBLE, NUMBER],
    },
    Language {
        names: "toml yaml yml ini conf cfg env",
        hints: "[dependencies]|[package]|apiVersion:",
        keywords: "true false null",
        rules: &[HASH, DOUBLE, SINGLE, (Token::Keyword, r"^\[.*\]"), (Token::Name, r"^[ \t-]*[\w.-]+ ?[:=]"), NUMBER],
    },
    Language {
        names: "sql",
        hints: "SELECT |INSERT INTO |CREATE TABLE | WHERE ",
        keywords: "ALTER AND AS BY CREATE DELETE DROP FROM GROUP INSERT INTO JOIN LEFT LIMIT NOT NULL ON OR ORDER \
            SELECT SET TABLE UPDATE VALUES WHERE WITH alter and as by create delete drop from group insert into join \
            left limit not null on or order select set table update values where with",
        rules: &[(Token::Comment, r"--.*"), SINGLE, DOUBLE, NUMBER],
    },
    Language {
        names: "html xml svg htm",
        hints: "</|<!DOCTYPE|<?xml",
        keywords: "",
        rules: &[(Token::Comment, r"<!--[\s\S]*?-->"), (Token::Keyword, r"</?[\w:-]+|/?>"), DOUBLE],
    },
    Language {
        names: "css scss less",
        hints: "px;|color: #",
        keywords: "",
        rules: &[(Token::Comment, r"/\*[\s\S]*?\*/"), DOUBLE, SINGLE, (Token::Name, r"[\w-]+: "), NUMBER],
    },
    Language {
        names: "markdown md mdx",
        hints: "",
        keywords: "",
        rules: &[(Token::Keyword, r"^#+ .*"), (Token::String, r"`[^`\n]+`"), (Token::Name, r"\*\*[^*\n]+\*\*")],
    },
];

impl Language {
    pub fn name(&self) -> &'static str {
        self.names.split(' ').next().unwrap_or_default()
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        LANGUAGES.iter().find(|language| language.names.split(' ').any(|alias| alias.eq_ignore_ascii_case(name)))
    }

    pub fn of_path(path: &str) -> Option<&'static Self> {
        Self::named(path.rsplit(['.', '/']).next()?)
    }

    pub fn detect(code: &str) -> Option<&'static Self> {
        let start = &code[..code.floor_char_boundary(1024)];
        let score = |it: &Self| it.hints.split('|').filter(|hint| !hint.is_empty() && start.contains(hint)).count();
        LANGUAGES.iter().rev().max_by_key(|language| score(language)).filter(|best| score(best) > 0)
    }

    /// One multi-line pattern, and the token of each of its groups.
    pub fn grammar(&self) -> (String, Vec<Token>) {
        let keywords = format!(r"\b(?:{})\b", self.keywords.replace(' ', "|"));
        let keywords = (!self.keywords.is_empty()).then_some((Token::Keyword, keywords.as_str()));
        let rules = keywords.into_iter().chain(self.rules.iter().copied());
        let (tokens, groups): (_, Vec<_>) = rules.map(|(token, pattern)| (token, format!("({pattern})"))).unzip();
        (groups.join("|"), tokens)
    }

    pub fn tokens(&self, code: &str) -> Vec<(Token, Range<usize>)> {
        static COMPILED: [OnceLock<(Regex, Vec<Token>)>; LANGUAGES.len()] = [const { OnceLock::new() }; _];
        let place = LANGUAGES.iter().position(|language| language.names == self.names).unwrap_or_default();
        let (regex, tokens) = COMPILED[place].get_or_init(|| {
            let (pattern, tokens) = self.grammar();
            (RegexBuilder::new(&pattern).unicode(false).multi_line(true).build().expect("a valid grammar"), tokens)
        });
        let found = regex.captures_iter(code.as_bytes()).filter_map(|groups| {
            groups.iter().skip(1).zip(tokens).find_map(|(group, token)| Some((*token, group?.range())))
        });
        found.filter(|(_, range)| code.get(range.clone()).is_some()).collect()
    }
}

impl Serialize for Language {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
