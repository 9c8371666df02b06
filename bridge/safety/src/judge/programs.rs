//! One program with its arguments, held against the user's lists and the rules.

use super::{Input, Judge};
use crate::limits::Result;
use crate::rules::{Arguments, Pattern, Rules, user};
use crate::text;

/// A program about to be judged.
pub struct Call<'a> {
    pub rules: &'a Rules,
    /// Every word after the program's name.
    pub words: &'a [String],
    pub arguments: &'a Arguments<'a>,
    pub input: Input<'a>,
}

fn is_knowable(name: &str) -> bool {
    matches!(name, "[" | "[[") || !(text::has_unknown(name) || name.contains(['*', '?', '[', '{']))
}

impl Judge<'_> {
    pub fn run(&mut self, argv: &[String], input: Input) -> Result<String> {
        let Some((program, words)) = argv.split_first() else { return Ok(String::new()) };
        self.budget.spend(argv.iter().map(|word| word.len() + 1).sum::<usize>() + input.map_or(0, str::len))?;
        self.nested(|judge| {
            let defined = judge.call(program, words, input)?.or(judge.alias(program, words, input)?);
            let output = judge.program(argv, input)?;
            Ok(defined.unwrap_or(output))
        })
    }

    fn program(&mut self, argv: &[String], input: Input) -> Result<String> {
        let (program, words) = (&argv[0], &argv[1..]);
        // macOS finds `RM` as `rm`, and zsh expands `=rm` to its path.
        let name = text::basename(program).trim_start_matches('=').to_ascii_lowercase();
        let rules = Rules::of(&name);
        let call = Call { rules: &rules, words, arguments: &Arguments::parse(words, &rules), input };
        let settings = self.settings;
        if let Some(entry) = settings.deny.iter().find(|entry| user::denies(entry, &name, call.arguments)) {
            self.deny(entry);
        }
        let allowed = settings.allow.iter().any(|entry| user::allows(entry, argv));
        self.all_allowed = Some(allowed && self.all_allowed != Some(false));

        let wrapped = self.wrapped(&call);
        if !allowed {
            if program.contains(text::DOWNLOADED) {
                self.ask(super::shells::RUNS_DOWNLOAD);
            } else if !is_knowable(&name) {
                self.ask("runs a command that cannot be known in advance");
            }
            match wrapped {
                Some((start, _)) => self.apply_rules(&rules, &Arguments::parse(&words[..start], &rules)),
                None => self.apply_rules(&rules, call.arguments),
            }
            self.statements(&call)?;
            if rules.has("powershell") {
                self.powershell(&call)?;
            }
        }
        if program.contains('/') {
            self.written_program(program, words, input)?;
        }
        self.embedded_commands(&call)?;
        let output = match wrapped {
            Some((start, how)) => Some(self.run_wrapped(&words[start..], how, input)?),
            None => self.builtin(&name, &call)?,
        };
        self.output(&call, output)
    }

    fn apply_rules(&mut self, rules: &Rules, arguments: &Arguments) {
        if arguments.only_ask_for_help() {
            return;
        }
        if let Some(why) = rules.objection(arguments) {
            self.ask(why);
        } else if rules.has("subcommands")
            && arguments.operands.first().is_some_and(|first| first.text.starts_with(text::is_unknown))
        {
            self.ask("runs a subcommand that cannot be known in advance");
        }
    }

    /// Judges what a database client is told, in its arguments or its input.
    fn statements(&mut self, call: &Call) -> Result<()> {
        for language in call.rules.all("speaks") {
            let rules = Rules::of(language);
            let values = call.arguments.options.iter().filter_map(|option| option.value);
            let operands = call.arguments.operands.iter().map(|operand| operand.text);
            for text in values.chain(operands).chain(call.input) {
                self.budget.spend(text.len())?;
                if let Some(why) = super::sql::objection(&rules, text) {
                    self.ask(why);
                }
            }
        }
        Ok(())
    }

    fn output(&mut self, call: &Call, known: Option<String>) -> Result<String> {
        let origin = call.rules.all("prints").find_map(|rule| {
            let (origin, pattern) = rule.split_once(' ').unwrap_or((rule, ""));
            Pattern(pattern).matches(call.arguments).then_some(origin)
        });
        Ok(match origin {
            Some("nothing") => String::new(),
            Some("found") => text::FOUND.to_string(),
            Some("processes") => text::PROCESSES.to_string(),
            Some(_) => self.download(call)?,
            None => known.unwrap_or_else(|| {
                let files = call.words.iter().filter_map(|word| self.files.get(text::basename(word)));
                // A file's origins are among its first bytes; reading it all for each mention would not be linear.
                let files = files.map(|contents| &contents[..contents.floor_char_boundary(16)]);
                text::derived_from(call.words.iter().map(String::as_str).chain(call.input).chain(files))
            }),
        })
    }

    /// Any file that a downloader names, or a URL ends in, may hold the download afterwards.
    fn download(&mut self, call: &Call) -> Result<String> {
        let download = text::DOWNLOADED.to_string();
        let values = call.arguments.options.iter().filter_map(|option| option.value);
        let urls = call.arguments.operands.iter().map(|operand| operand.text);
        let saves_by_url = call.rules.all("saves").any(|pattern| Pattern(pattern).matches(call.arguments));
        for path in values.chain(urls.filter(|_| saves_by_url)).filter(|path| !path.starts_with('@')) {
            self.write(path.split('?').next().unwrap_or(path), &download)?;
        }
        Ok(download)
    }
}
