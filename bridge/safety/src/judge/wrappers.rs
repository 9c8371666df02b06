//! Programs that run other commands.

use super::programs::Call;
use super::variables::scalar;
use super::{Input, Judge};
use crate::limits::Result;
use crate::rules::{Arguments, Pattern};
use crate::{syntax, text};

/// How a wrapper takes the words after its own.
#[derive(Clone, Copy)]
pub enum Wrapping {
    Argv,
    /// Joined and given to a shell.
    Line,
}

impl Judge<'_> {
    /// Where among the words the wrapped command starts.
    pub fn wrapped(&self, call: &Call) -> Option<(usize, Wrapping)> {
        let operands = &call.arguments.operands;
        let start_after = |pattern: Pattern, back: usize| {
            let taken = pattern.operands_matched(operands)? - back;
            let start = operands.get(taken).map_or(call.words.len(), |operand| operand.index);
            pattern.conditions_hold(&Arguments::parse(&call.words[..start], call.rules)).then_some(start)
        };
        let find = |directive, back| call.rules.all(directive).find_map(|rule| start_after(Pattern(rule), back));
        let marked = || call.words.iter().position(|word| call.rules.lists("runs-after", word)).map(|at| at + 1);
        let argv = marked().or_else(|| find("runs", 0)).or_else(|| find("runs-named", 1));
        argv.map(|start| (start, Wrapping::Argv)).or_else(|| Some((find("line", 0)?, Wrapping::Line)))
    }

    pub fn run_wrapped(&mut self, mut words: &[String], how: Wrapping, input: Input) -> Result<String> {
        while let [first, rest @ ..] = words {
            match syntax::split_assignment(first) {
                Some(_) if matches!(how, Wrapping::Line) => break,
                Some((name, value)) => self.variables.add(name, scalar(value)),
                // `env - cmd`, and the `--` of `docker exec box -- cmd`.
                None if first == "-" || first == "--" => {}
                None => break,
            }
            words = rest;
        }
        match (how, words) {
            (Wrapping::Argv, []) => Ok(text::unknown()),
            (Wrapping::Line, []) => self.shell_input(input),
            (_, [first, ..]) if first.contains(' ') && !first.contains('/') => self.shell_text(&words.join(" "), input),
            (Wrapping::Argv, _) => self.run(words, input),
            (Wrapping::Line, [line]) => self.shell_text(line, input),
            (Wrapping::Line, [first, ..]) => {
                // `ssh host sh -c 'a b'` is judged both as it runs and as it was meant.
                if !first.contains(' ') {
                    self.run(words, input)?;
                }
                self.uncertainly(true, |judge| judge.line(&words.join(" "), input))
            }
        }
    }

    /// Commands in the values of options, in the input, and after `find -exec`.
    pub fn embedded_commands(&mut self, call: &Call) -> Result<()> {
        for rule in call.rules.all("script") {
            let (options, pattern) = rule.split_once(' ').unwrap_or((rule, ""));
            if Pattern(pattern).matches(call.arguments) {
                for code in call.arguments.values(options) {
                    self.shell_text(code, call.input)?;
                }
            }
        }
        if call.rules.has("lines") {
            for operand in &call.arguments.operands {
                self.shell_text(operand.text, None)?;
            }
        }
        if call.rules.all("input").any(|pattern| Pattern(pattern).matches(call.arguments)) {
            self.shell_input(call.input)?;
        }
        for code_options in call.rules.all("interpreter") {
            self.interpreter(call, code_options)?;
        }
        if call.rules.has("for-each") {
            self.for_each_found(call)?;
        }
        Ok(())
    }

    fn for_each_found(&mut self, call: &Call) -> Result<()> {
        let mut words = call.words.iter();
        while words.any(|word| call.rules.lists("for-each", word)) {
            let mut argv: Vec<String> = Vec::new();
            for word in words.by_ref() {
                if word == ";" || word == "+" && argv.last().is_some_and(|last| last.contains(text::FOUND)) {
                    break;
                }
                argv.push(if word == "{}" { text::FOUND.to_string() } else { word.clone() });
            }
            // fd appends the path when there is no placeholder.
            argv.push(text::FOUND.to_string());
            self.run(&argv, None)?;
        }
        Ok(())
    }

    pub fn xargs(&mut self, call: &Call) -> Result<String> {
        let start = call.arguments.operands.first().map_or(call.words.len(), |first| first.index);
        let (own, command) = (Arguments::parse(&call.words[..start], call.rules), &call.words[start..]);
        let items = call.input.map_or_else(text::unknown, str::to_owned);
        if command.is_empty() {
            return Ok(items);
        }
        let Some(placeholder) = own.named("-I|-J|-i|--replace").last().map(|option| option.value.unwrap_or("{}"))
        else {
            let items = items.split_whitespace().map(|item| item.replace(['\'', '"'], ""));
            let mut argv: Vec<String> = command.iter().cloned().chain(items).collect();
            if own.has("-0|--null|-d|--delimiter") && argv.len() > command.len() + 1 {
                self.run(&argv, None)?;
                argv.truncate(command.len());
                argv.extend(call.input.map(str::to_owned));
            }
            return self.run(&argv, None);
        };
        let mut output = String::new();
        for item in items.lines() {
            // An unknown item inside a longer word is left as the placeholder: a path in `sh -c 'wc {}'`.
            let inside = if text::has_unknown(item) { "{}" } else { item };
            let mut argv = Vec::new();
            for word in command {
                self.budget.spend(word.matches(placeholder).count() * item.len())?;
                argv.push(if word == placeholder { item.to_owned() } else { word.replace(placeholder, inside) });
            }
            output += &self.run(&argv, None)?;
        }
        Ok(output)
    }
}
