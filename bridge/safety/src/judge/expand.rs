//! Turns words into the arguments that a program would get.

use super::variables::{NUMBER, Value, scalar};
use super::{Input, Judge};
use crate::limits::Result;
use crate::syntax::{Operator, Part, Script, Word};
use crate::text;

/// Stand for an unquoted `{`, `,` and `}` until braces are expanded.
const BRACE_MARKS: [char; 3] = ['\u{FDE0}', '\u{FDE1}', '\u{FDE2}'];
const BRACES: [char; 3] = ['{', ',', '}'];

/// The arguments that one word has yielded so far.
#[derive(Default)]
struct Fields {
    done: Vec<String>,
    open: Option<String>,
    /// An assignment's value and a here-document are never split.
    splits: bool,
    marks_braces: bool,
}

impl Fields {
    fn push(&mut self, text: &str) {
        self.open.get_or_insert_default().push_str(text);
    }

    fn close(&mut self) {
        self.done.extend(self.open.take());
    }
}

fn translate(text: &str, from: [char; 3], to: [char; 3]) -> String {
    text.chars().map(|c| from.iter().position(|other| *other == c).map_or(c, |at| to[at])).collect()
}

impl Judge<'_> {
    pub fn fields(&mut self, words: &[Word], input: Input) -> Result<Vec<String>> {
        let mut all = Vec::new();
        for word in words {
            let has = |c| word.iter().any(|part| matches!(part, Part::Bare(text) if text.contains(c)));
            let mut fields = Fields { splits: true, marks_braces: BRACES.into_iter().all(has), ..Fields::default() };
            self.expand(word, input, &mut fields)?;
            fields.close();
            all.extend(if fields.marks_braces { self.expand_braces(fields.done)? } else { fields.done });
        }
        Ok(all)
    }

    pub fn unsplit(&mut self, word: &Word, input: Input) -> Result<String> {
        let mut fields = Fields::default();
        self.expand(word, input, &mut fields)?;
        Ok(fields.open.unwrap_or_default())
    }

    fn expand(&mut self, word: &Word, input: Input, fields: &mut Fields) -> Result<()> {
        for part in word {
            match part {
                Part::Bare(text) if fields.marks_braces => {
                    self.insert(&translate(text, BRACES, BRACE_MARKS), true, fields)?;
                }
                Part::Bare(text) | Part::Quoted(text) => self.insert(text, true, fields)?,
                Part::Parameter { name, operator, operand, quoted } => {
                    let value = self.nested(|judge| judge.parameter(name, *operator, operand, input))?;
                    if *operator == Operator::Elements && fields.splits {
                        for (index, element) in value.iter().enumerate() {
                            if index > 0 {
                                fields.close();
                            }
                            self.insert(element, *quoted, fields)?;
                        }
                    } else {
                        self.insert(&value.join(" "), *quoted, fields)?;
                    }
                }
                Part::Substitution { script, quoted } => {
                    let output = self.subshell(script, input)?;
                    self.insert(output.trim_end_matches('\n'), *quoted, fields)?;
                }
                Part::ReadFrom(script) => fields.push(&self.process_file(script, input)?),
                Part::WriteTo(script) => fields.push(&self.process_file(script, Some(&text::unknown()))?),
                Part::Arithmetic(word) => {
                    self.nested(|judge| judge.unsplit(word, input))?;
                    fields.push(NUMBER);
                }
            }
        }
        Ok(())
    }

    fn insert(&mut self, text: &str, quoted: bool, fields: &mut Fields) -> Result<()> {
        self.budget.spend(text.len())?;
        if quoted || !fields.splits {
            fields.push(text);
            return Ok(());
        }
        let mut separators = String::from(" \t\n");
        separators.extend(self.variables.possible("IFS").iter().flat_map(|value| value.iter()).map(String::as_str));
        self.budget.spend(separators.len() * (1 + text.len() / 8))?;
        for (index, piece) in text.split(|c| !text::is_unknown(c) && separators.contains(c)).enumerate() {
            if index > 0 {
                fields.close();
            }
            if !piece.is_empty() {
                fields.push(piece);
            }
        }
        Ok(())
    }

    fn parameter(&mut self, name: &str, operator: Operator, operand: &Word, input: Input) -> Result<Value> {
        let operand = self.unsplit(operand, input)?;
        let known = match name.parse::<usize>() {
            Ok(position @ 1..) => self.variables.read("@")?.map(|all| element(&all, position - 1)),
            _ => self.variables.read(if name == "*" { "@" } else { name })?,
        };
        self.budget.spend(known.iter().flat_map(|value| value.iter()).map(|text| text.len() + 1).sum())?;
        Ok(match (operator, known) {
            (Operator::Default, Some(value)) if value.iter().all(String::is_empty) => scalar(operand),
            // Only a default that is an option or a device makes a command worse than its unknown value does.
            (Operator::Default, None) if operand.starts_with('-') || operand.starts_with("/dev/") => {
                self.variables.choose(&format!("{name}:-"), vec![scalar(text::unknown()), scalar(operand)])?
            }
            (Operator::Alternative, _) => {
                self.variables.choose(&format!("{name}:+"), vec![scalar(operand), scalar("")])?
            }
            (_, None) => scalar(text::unknown()),
            (Operator::Other, Some(value)) => scalar(text::derived_from(value.iter().map(String::as_str))),
            (Operator::Element(index), Some(value)) => element(&value, index),
            (Operator::Value | Operator::Default | Operator::Elements, Some(value)) => value,
        })
    }

    /// The path that a process substitution turns into.
    fn process_file(&mut self, script: &Script, input: Input) -> Result<String> {
        let output = self.subshell(script, input)?;
        let name = format!("pipe{}", self.files.len());
        self.files.insert(name.clone(), output);
        Ok(format!("/dev/fd/{name}"))
    }

    fn expand_braces(&mut self, mut pending: Vec<String>) -> Result<Vec<String>> {
        let [open, comma, close] = BRACE_MARKS;
        let mut done = Vec::new();
        pending.reverse();
        while let Some(word) = pending.pop() {
            let innermost = word.split_once(close).and_then(|(head, after)| Some((head.rsplit_once(open)?, after)));
            let Some(((before, inside), after)) = innermost else {
                done.extend(Some(translate(&word, BRACE_MARKS, BRACES)).filter(|word| !word.is_empty()));
                continue;
            };
            let (left, right) = if inside.contains(comma) { ("", "") } else { ("{", "}") };
            for alternative in inside.rsplit(comma) {
                self.budget.spend(before.len() + alternative.len() + after.len())?;
                pending.push([before, left, alternative, right, after].concat());
            }
        }
        Ok(done)
    }
}

/// An unknown element may stand for any number of them.
fn element(array: &[String], index: usize) -> Value {
    match array.get(index) {
        Some(element) => scalar(element),
        None => scalar(array.last().filter(|last| text::has_unknown(last)).map_or("", String::as_str)),
    }
}
