//! Text that is run as code: by a shell, by `eval`, or by an interpreter.

use super::programs::Call;
use super::variables::scalar;
use super::{Input, Judge};
use crate::limits::Result;
use crate::rules::Arguments;
use crate::text;

pub const RUNS_DOWNLOAD: &str = "runs a download as code";

impl Judge<'_> {
    /// What is known of the text is judged even when the rest is not.
    pub fn shell_text(&mut self, code: &str, input: Input) -> Result<String> {
        if code.contains(text::DOWNLOADED) {
            self.ask(RUNS_DOWNLOAD);
        } else if code == text::TYPED {
            self.ask("starts a shell, and what the agent types into it would not be judged");
        } else if text::has_unknown(code) {
            self.ask("gives a shell text that cannot be known in advance");
        }
        if code.chars().all(|c| text::is_unknown(c) || c.is_whitespace()) {
            return Ok(text::unknown());
        }
        self.uncertainly(true, |judge| judge.line(code, input))
    }

    pub fn shell_input(&mut self, input: Input) -> Result<String> {
        input.map_or_else(|| Ok(text::unknown()), |code| self.shell_text(code, None))
    }

    pub fn shell(&mut self, call: &Call) -> Result<String> {
        // Options end at the first operand, and `+x` is one too.
        let words: Vec<String> = call.words.iter().map(|word| plus_as_dash(word)).collect();
        let all = Arguments::parse(&words, call.rules);
        let start = all.operands.iter().find(|operand| operand.text != "-").map_or(words.len(), |first| first.index);
        let (own, operands) = (Arguments::parse(&words[..start], call.rules), &call.words[start..]);
        if call.words.first().is_some_and(|first| first == "-n") || own.only_ask_for_help() {
            return Ok(String::new());
        }
        match operands {
            [code, rest @ ..] if own.has("-c|--command") => {
                let outer = self.variables.replace("0", rest.first().map(scalar).into_iter().collect());
                let arguments = rest.get(1..).unwrap_or_default();
                let output = self.with_arguments(arguments, |judge| judge.shell_text(code, call.input));
                self.variables.replace("0", outer);
                output
            }
            [path, rest @ ..] if !own.has("-s") => self.script_file(path, rest, call.input),
            _ => self.with_arguments(operands, |judge| judge.shell_input(call.input)),
        }
    }

    pub fn script_file(&mut self, path: &str, arguments: &[String], input: Input) -> Result<String> {
        match self.contents(path, input)? {
            Some(code) => self.with_arguments(arguments, |judge| judge.shell_text(&code, None)),
            None if path.contains(text::DOWNLOADED) => self.shell_text(path, None),
            None => Ok(text::derived_from(input)),
        }
    }

    /// A file that this line has written or downloaded, and now runs by its path.
    pub fn written_program(&mut self, path: &str, arguments: &[String], input: Input) -> Result<()> {
        let Some(contents) = self.contents(path, input)? else { return Ok(()) };
        let interpreter = contents.strip_prefix("#!").and_then(|rest| rest.lines().next());
        if interpreter.is_none_or(|line| line.split(' ').any(|word| word.ends_with("sh"))) {
            self.script_file(path, arguments, input)?;
        }
        Ok(())
    }

    /// An interpreter's code is not judged, but it must not come from a download.
    pub fn interpreter(&mut self, call: &Call, code_options: &str) -> Result<()> {
        let first = call.arguments.operands.iter().find(|operand| operand.text != "run");
        let own = Arguments::parse(&call.words[..first.map_or(call.words.len(), |first| first.index)], call.rules);
        let code = match own.values(code_options).next() {
            // Downloaded data is often pasted into code that the agent wrote.
            Some(code) => Some(code.to_owned()).filter(|code| code.trim_start().starts_with(text::is_unknown)),
            None => self.contents(first.map_or("-", |first| first.text), call.input)?,
        };
        if code.is_some_and(|code| code.contains(text::DOWNLOADED)) {
            self.ask(RUNS_DOWNLOAD);
        }
        Ok(())
    }
}

fn plus_as_dash(word: &str) -> String {
    word.strip_prefix('+').map_or_else(|| word.to_owned(), |letters| format!("-{letters}"))
}
