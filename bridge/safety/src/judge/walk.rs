//! Control flow, redirections and functions.

use std::mem;
use std::rc::Rc;

use super::variables::{Value, scalar};
use super::{Input, Judge};
use crate::limits::Result;
use crate::rules::{Arguments, Rules};
use crate::syntax::{self, Assigned, Assignment, Command, Kind, Pipeline, Redirect, Script, Word};
use crate::text;

const FORK_BOMB: &str = "starts processes without end (a fork bomb)";

/// Output that may or may not be written is no longer known.
fn perhaps(output: String) -> String {
    if output.is_empty() { output } else { text::derived_from([output.as_str()]) }
}

impl Judge<'_> {
    pub fn line(&mut self, line: &str, input: Input) -> Result<String> {
        let script = syntax::parse(line, &mut self.budget)?;
        self.script(&script, input)
    }

    fn script(&mut self, script: &Script, input: Input) -> Result<String> {
        let mut output = String::new();
        for pipeline in script {
            let written = self.pipeline(pipeline, input)?;
            output += &if pipeline.conditional { perhaps(written) } else { written };
        }
        Ok(output)
    }

    pub fn subshell(&mut self, script: &Script, input: Input) -> Result<String> {
        self.uncertainly(true, |judge| judge.script(script, input))
    }

    fn pipeline(&mut self, pipeline: &Pipeline, input: Input) -> Result<String> {
        let forks = pipeline.background || pipeline.commands.len() > 1;
        self.jobs_started += usize::from(pipeline.background);
        self.forks += usize::from(forks);
        let mut piped: Option<String> = None;
        for command in &pipeline.commands {
            let input = piped.as_deref().or(input);
            piped = Some(self.uncertainly(forks || pipeline.conditional, |judge| judge.command(command, input))?);
        }
        self.forks -= usize::from(forks);
        Ok(piped.unwrap_or_default())
    }

    fn command(&mut self, command: &Command, input: Input) -> Result<String> {
        let outer = mem::replace(&mut self.source, command.source.clone());
        let output = self.nested(|judge| judge.for_each_combination(|judge| judge.redirected(command, input)))?;
        self.budget.spend(output.len())?;
        self.source = outer;
        Ok(output)
    }

    fn redirected(&mut self, command: &Command, input: Input) -> Result<String> {
        let (mut read, mut written) = (None, None);
        for redirect in &command.redirects {
            match redirect {
                Redirect::Read(word) => {
                    let path = self.unsplit(word, input)?;
                    read = self.contents(&path, input)?.or(read);
                }
                Redirect::Text(body) => read = body.get().map(|word| self.unsplit(word, input)).transpose()?,
                Redirect::Descriptor(word) => read = self.unsplit(word, input).map(|_| Some(text::unknown()))?,
                Redirect::Write { target, stdout } => {
                    let path = self.unsplit(target, input)?;
                    if let Some(why) = Rules::of(">").objection(&Arguments::of_operands([path.as_str()])) {
                        self.ask(why);
                    }
                    written = Some(path).filter(|_| *stdout).or(written);
                }
            }
        }
        let reads_file = || command.redirects.iter().any(|redirect| matches!(redirect, Redirect::Read(_)));
        let input = input.filter(|&input| input != text::TYPED || !reads_file());
        let output = self.kind(&command.kind, read.as_deref().or(input))?;
        let Some(path) = written else { return Ok(output) };
        self.write(&path, &output)?;
        Ok(if path == "/dev/stdout" { output } else { String::new() })
    }

    fn kind(&mut self, kind: &Kind, input: Input) -> Result<String> {
        match kind {
            Kind::Simple { assignments, words } => self.simple(assignments, words, input),
            Kind::Group(script) => self.script(script, input),
            Kind::Subshell(script) => self.subshell(script, input),
            Kind::Branches { words, branches } => {
                self.fields(words, input)?;
                branches.iter().map(|branch| self.subshell(branch, input).map(perhaps)).collect()
            }
            Kind::Loop { endless, head, body } => {
                let (jobs_started, pauses) = (self.jobs_started, self.pauses);
                let output = self.subshell(head, input)? + &self.subshell(body, input)?;
                if *endless && self.jobs_started > jobs_started && self.pauses == pauses {
                    self.ask(FORK_BOMB);
                }
                Ok(perhaps(output))
            }
            Kind::Each { name, words, body } => {
                let values = self.fields(words, input)?;
                self.variables.replace(name, Vec::new());
                values.into_iter().for_each(|value| self.variables.add(name, scalar(value)));
                self.subshell(body, input).map(perhaps)
            }
            Kind::Function { name, body } => {
                let bodies = self.functions.entry(name.clone()).or_default();
                self.budget.spend(bodies.len())?;
                if !bodies.iter().any(|(known, _)| Rc::ptr_eq(known, body)) {
                    bodies.push((body.clone(), false));
                }
                Ok(String::new())
            }
        }
    }

    fn simple(&mut self, assignments: &[Assignment], words: &[Word], input: Input) -> Result<String> {
        let argv = self.fields(words, input)?;
        for assignment in assignments {
            let value = self.assigned_value(assignment, input)?;
            self.uncertainly(!argv.is_empty(), |judge| judge.assign(&assignment.name, value));
        }
        self.run(&argv, input)
    }

    fn assigned_value(&mut self, Assignment { name, append, value }: &Assignment, input: Input) -> Result<Value> {
        let before = if *append { self.variables.read(name)? } else { None };
        let before = before.as_deref().unwrap_or_default();
        self.budget.spend(before.iter().map(|text| text.len() + 1).sum())?;
        Ok(match value {
            Assigned::Scalar(word) => scalar(before.concat() + &self.unsplit(word, input)?),
            Assigned::Array(words) => before.iter().cloned().chain(self.fields(words, input)?).collect(),
        })
    }

    /// Judges the function that `name` may be. The program of that name is judged besides.
    pub fn call(&mut self, name: &str, arguments: &[String], input: Input) -> Result<Option<String>> {
        let Some(bodies) = self.functions.get_mut(name) else { return Ok(None) };
        if let Some(&(_, forks)) = self.calls.iter().find(|(running, _)| running == name) {
            if self.forks > forks {
                self.ask(FORK_BOMB);
            }
            return Ok(None);
        }
        bodies.iter_mut().for_each(|(_, judged)| *judged = true);
        let mut output = String::new();
        let bodies = bodies.clone();
        self.calls.push((name.to_owned(), self.forks));
        for (body, _) in bodies {
            let run = |judge: &mut Self| judge.uncertainly(true, |judge| judge.command(&body, input));
            output += &self.with_arguments(arguments, run)?;
        }
        self.calls.pop();
        Ok(Some(output))
    }

    /// A live shell keeps a function for a later line, where its body would not be seen.
    pub fn uncalled_functions(&mut self) -> Result<()> {
        loop {
            self.budget.spend(self.functions.len())?;
            let uncalled = self.functions.iter().filter(|(_, bodies)| bodies.iter().any(|(_, judged)| !judged));
            let names: Vec<String> = uncalled.map(|(name, _)| name.clone()).collect();
            if names.is_empty() {
                return Ok(());
            }
            for name in names {
                self.call(&name, &[text::unknown()], None)?;
            }
        }
    }

    pub fn write(&mut self, path: &str, contents: &str) -> Result<()> {
        if path != "/dev/null" {
            self.budget.spend(contents.len())?;
            self.files.entry(text::basename(path).to_owned()).or_default().push_str(contents);
        }
        Ok(())
    }

    /// What reading `path` gives, if it is the input, a process substitution, or a file that this line has written.
    pub fn contents(&mut self, path: &str, input: Input) -> Result<Option<String>> {
        let contents = match path {
            "-" | "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0" => input,
            _ if path.starts_with("/dev/tcp/") => return Ok(Some(text::DOWNLOADED.to_string())),
            _ => self.files.get(text::basename(path)).map(String::as_str).filter(|contents| {
                // A file that some program has generated is a script file like any other.
                path.starts_with("/dev/fd/") || contents.contains(text::DOWNLOADED) || !text::has_unknown(contents)
            }),
        };
        self.budget.spend(contents.map_or(0, str::len))?;
        Ok(contents.map(str::to_owned))
    }
}
