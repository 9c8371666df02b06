//! Redirections and here-documents.

use std::cell::OnceCell;
use std::mem;
use std::rc::Rc;

use super::cursor::Parser;
use super::{Part, Redirect, Word, bare};
use crate::limits::Result;

/// Each comes before its own prefixes.
const OPERATORS: [&str; 12] = ["<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">|", ">&", ">"];

/// A here-document whose body starts after the current line.
pub struct PendingDocument {
    delimiter: String,
    strip_tabs: bool,
    expand: bool,
    body: Rc<OnceCell<Word>>,
}

impl Parser<'_> {
    pub fn redirect(&mut self) -> Result<Option<Redirect>> {
        self.skip_blanks();
        let after_number = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let operator = OPERATORS.into_iter().find(|operator| after_number.starts_with(operator));
        let Some(operator) = operator.filter(|_| !after_number.starts_with("<(") && !after_number.starts_with(">("))
        else {
            return Ok(None);
        };
        let descriptor = self.take(self.rest.len() - after_number.len());
        self.eat(operator);
        self.skip_blanks();
        let start = self.rest;
        let target = self.required_word()?;
        Ok(Some(match operator {
            "<" => Redirect::Read(target),
            "<&" => Redirect::Descriptor(target),
            "<<<" => Redirect::Text(Rc::new(target.into())),
            "<<" | "<<-" => {
                let written = self.since(start);
                let delimiter = match target.as_slice() {
                    [Part::Quoted(text)] => text.clone(),
                    _ => written.replace(['\'', '"', '\\'], ""),
                };
                let (expand, body) = (delimiter == written, Rc::default());
                let strip_tabs = operator == "<<-";
                self.documents.push(PendingDocument { delimiter, strip_tabs, expand, body: Rc::clone(&body) });
                Redirect::Text(body)
            }
            _ => {
                let duplicates = operator == ">&" && bare(&target).is_some_and(|word| word.parse::<u8>().is_ok());
                Redirect::Write { target, stdout: matches!(descriptor, "" | "1") && operator != "<>" && !duplicates }
            }
        }))
    }

    /// As in bash, the end of the text also ends a document.
    pub fn read_documents(&mut self) -> Result<()> {
        for document in mem::take(&mut self.documents) {
            let mut text = String::new();
            while !self.rest.is_empty() {
                let line = self.document_line(document.expand);
                let line = if document.strip_tabs { line.trim_start_matches('\t') } else { &line };
                if line == document.delimiter {
                    break;
                }
                text.extend([line, "\n"]);
            }
            self.budget.spend(text.len())?;
            let body = match document.expand {
                true => Parser::new(&text, self.budget).interpolated(None)?,
                false => vec![Part::Quoted(text)],
            };
            document.body.get_or_init(|| body);
        }
        Ok(())
    }

    fn document_line(&mut self, join_continued: bool) -> String {
        let mut line = String::new();
        loop {
            let piece = self.take_until(|c| c == '\n');
            let backslashes = piece.len() - piece.trim_end_matches('\\').len();
            line.push_str(piece);
            if !(self.eat("\n") && join_continued && backslashes % 2 == 1) {
                return line;
            }
            line.pop();
        }
    }
}
