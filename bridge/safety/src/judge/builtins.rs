//! The few commands whose effect on variables, or whose output, is followed.

use super::programs::Call;
use super::variables::scalar;
use super::{Input, Judge};
use crate::limits::Result;
use crate::{syntax, text};

impl Judge<'_> {
    /// The command's output, if it is known.
    pub fn builtin(&mut self, name: &str, call: &Call) -> Result<Option<String>> {
        let words = call.words.strip_prefix(&["--".to_owned()]).unwrap_or(call.words);
        let mut operands = call.arguments.operands.iter().map(|operand| operand.text);
        Ok(Some(match name {
            _ if call.rules.has("shell") => self.shell(call)?,
            "xargs" | "gxargs" => self.xargs(call)?,
            "eval" => self.shell_text(&words.join(" "), call.input)?,
            "source" | "." if !words.is_empty() => self.script_file(&words[0], &words[1..], call.input)?,
            "trap" if words.len() > 1 && !words[0].starts_with('-') => self.trap(&words[0])?,
            "echo" => {
                let options =
                    words.iter().take_while(|word| matches!(word.as_str(), "-n" | "-e" | "-E" | "-ne" | "-en"));
                text::unescape(&words[options.count()..].join(" ")) + "\n"
            }
            "printf" => self.printf(words)?,
            "cat" => {
                let paths: Vec<&str> = if call.arguments.operands.is_empty() { vec!["-"] } else { operands.collect() };
                let read = |path| Ok(self.contents(path, call.input)?.unwrap_or_else(text::unknown));
                paths.into_iter().map(read).collect::<Result<_>>()?
            }
            "tee" => {
                let copied = call.input.map_or_else(text::unknown, str::to_owned);
                operands.try_for_each(|path| self.write(path, &copied))?;
                copied
            }
            "pwd" => "./here\n".to_owned(),
            "which" | "command" if operands.len() == 1 => operands.collect(),
            _ => return self.change_state(name, call).map(|changed| changed.then(String::new)),
        }))
    }

    /// Says whether `name` is one of the silent commands that change the shell.
    fn change_state(&mut self, name: &str, call: &Call) -> Result<bool> {
        let operands = call.arguments.operands.iter().map(|operand| operand.text);
        match name {
            "sleep" | "wait" | "break" | "exit" | "return" => self.pauses += 1,
            "export" | "declare" | "local" | "typeset" | "readonly" => {
                for (name, value) in operands.filter_map(syntax::split_assignment) {
                    self.variables.add(name, scalar(value));
                }
            }
            "read" | "mapfile" | "readarray" => {
                self.pauses += 1;
                for name in operands.chain(call.arguments.values("-a")).chain(["REPLY"]) {
                    self.read_into(name, call.input)?;
                }
            }
            "unset" => operands.for_each(|name| self.assign(name, scalar(""))),
            "set" if call.arguments.has("--") || call.arguments.options.is_empty() => {
                self.assign("@", operands.map(str::to_owned).collect());
            }
            "shift" => self.shift(call.words.first().map_or(Some(1), |count| count.parse().ok()))?,
            "alias" => {
                for (name, value) in operands.filter_map(|word| word.split_once('=')) {
                    self.shell_text(value, None)?;
                    self.aliases.insert(name.to_owned(), value.to_owned());
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The variable may get any line, or a part of one.
    fn read_into(&mut self, name: &str, input: Input) -> Result<()> {
        self.budget.spend(input.map_or(0, str::len))?;
        self.assign(name, scalar(text::derived_from(input)));
        input.into_iter().flat_map(str::lines).for_each(|line| self.variables.add(name, scalar(line)));
        Ok(())
    }

    /// In a function or a loop, `shift` may run once, many times or never.
    fn shift(&mut self, count: Option<usize>) -> Result<()> {
        let Some(before) = self.variables.read("@")? else { return Ok(()) };
        self.budget.spend(before.iter().map(|text| text.len() + 1).sum())?;
        let after = match count {
            Some(count) if !before.last().is_some_and(|last| count >= before.len() && text::has_unknown(last)) => {
                before.get(count..).unwrap_or_default().into()
            }
            _ => scalar(text::unknown()),
        };
        self.assign("@", after);
        Ok(())
    }

    /// `trap "kill $pid" EXIT` names an operand early; it does not take code from a variable.
    fn trap(&mut self, code: &str) -> Result<String> {
        self.uncertainly(true, |judge| judge.line(code, None)).map(|_| String::new())
    }

    pub fn alias(&mut self, name: &str, words: &[String], input: Input) -> Result<Option<String>> {
        // An alias is not expanded inside itself.
        let Some((name, value)) = self.aliases.remove_entry(name) else { return Ok(None) };
        let output = self.with_arguments(words, |judge| judge.line(&format!("{value} \"$@\""), input))?;
        self.aliases.insert(name, value);
        Ok(Some(output))
    }

    fn printf(&mut self, words: &[String]) -> Result<String> {
        if let [option, name, rest @ ..] = words
            && option == "-v"
        {
            let value = self.formatted(rest)?;
            self.assign(name, scalar(value));
            return Ok(String::new());
        }
        self.formatted(words)
    }

    fn formatted(&mut self, words: &[String]) -> Result<String> {
        let Some((format, arguments)) = words.split_first() else { return Ok(String::new()) };
        let (format, mut arguments, mut output) = (text::unescape(format), arguments.iter(), String::new());
        loop {
            self.budget.spend(format.len())?;
            let (mut rest, unused) = (format.as_str(), arguments.len());
            while let Some((before, after)) = rest.split_once('%') {
                output.push_str(before);
                let mut after = after.chars();
                match after.next() {
                    Some('%') => output.push('%'),
                    Some('s' | 'd') => output.extend(arguments.next().map(String::as_str)),
                    Some('b') => output.extend(arguments.next().map(|argument| text::unescape(argument))),
                    _ => output += &text::derived_from(arguments.next().map(String::as_str)),
                }
                rest = after.as_str();
            }
            output.push_str(rest);
            if arguments.len() == 0 || arguments.len() == unused {
                return Ok(output);
            }
        }
    }
}
