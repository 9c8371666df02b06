//! What tau knows of each agent, which is all data: its names, its command and the look of its screen.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use regex::{Regex, RegexBuilder};
use tau_panes::{Attributes, Terminal};
use tau_protocol::config::{Agent as Definition, AgentRule, FileError, TomlFile};
use tau_protocol::methods::agent::{AgentState, BlockedOn, RuleResult};

const BUILT_IN: &str = include_str!("agents.toml");
const MAX_PATTERN_BYTES: usize = 1 << 20;
/// The order in which rules are tried, so that no added rule can hide a dialog.
const PRECEDENCE: [AgentState; 4] = [AgentState::Blocked, AgentState::Working, AgentState::Failed, AgentState::Idle];

pub struct Kinds(BTreeMap<String, Kind>);

pub struct Kind {
    definition: Definition,
    /// Built when such an agent first runs.
    patterns: OnceCell<Patterns>,
}

struct Patterns {
    input: Vec<Regex>,
    /// For the screen and for the title, in the order of the definition's rules.
    rules: Vec<[Option<Regex>; 2]>,
}

/// What a screen says that its agent is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reading {
    pub state: AgentState,
    pub blocked_on: BlockedOn,
}

/// A screen as the rules see it: rows without their trailing blanks, and no blank rows at the end.
pub struct Picture<'a> {
    pub text: String,
    /// Whether each byte of the text is dim, as a hint in an input box is.
    dim: Vec<bool>,
    title: &'a str,
}

impl<'a> Picture<'a> {
    pub fn of(terminal: &'a Terminal) -> Self {
        let (tables, mut text, mut dim) = (terminal.tables(), String::new(), Vec::new());
        for row in (0..terminal.size().rows).map(|y| terminal.row(y).cells()) {
            let has = |col: usize, wanted| {
                row.get(col).is_some_and(|cell| tables.style(cell.style()).attributes.contains(wanted))
            };
            for (col, cell) in row.iter().enumerate() {
                match tables.text(cell, &mut [0; 4]) {
                    "\u{a0}" => text.push(' '),
                    glyph => text.push_str(glyph),
                }
                // An agent that draws its own cursor puts it on the hint's first letter.
                let is_cursor_on_hint = has(col, Attributes::REVERSE) && has(col + 1, Attributes::DIM);
                dim.resize(text.len(), has(col, Attributes::DIM) || is_cursor_on_hint);
            }
            text.truncate(text.trim_end_matches(' ').len());
            dim.truncate(text.len());
            text.push('\n');
            dim.push(false);
        }
        text.truncate(text.trim_end().len());
        Self { text, dim, title: terminal.title() }
    }
}

fn compile(pattern: &str) -> Result<Regex, String> {
    let built = RegexBuilder::new(pattern).multi_line(true).size_limit(MAX_PATTERN_BYTES).build();
    built.map_err(|error| {
        let report = error.to_string();
        let cause = report.lines().next_back().unwrap_or_default().trim_start_matches("error: ");
        format!("'{pattern}' is not a regular expression: {cause}")
    })
}

fn compile_input(pattern: &str) -> Result<Regex, String> {
    match compile(pattern)? {
        regex if regex.captures_len() > 1 => Ok(regex),
        _ => Err(format!("the input pattern '{pattern}' needs a group around the typed text")),
    }
}

fn compile_rule(rule: &AgentRule) -> Result<[Option<Regex>; 2], String> {
    if !PRECEDENCE.contains(&rule.state) {
        return Err("a rule's state is blocked, working, failed or idle; done follows from those".to_owned());
    }
    let patterns = [&rule.screen, &rule.title].map(|pattern| pattern.as_deref());
    if patterns == [None, None] || patterns.contains(&Some("")) {
        return Err(format!("a rule for {} needs a screen or title pattern that is not empty", rule.state));
    }
    let [screen, title] = patterns.map(|pattern| pattern.map(compile).transpose());
    Ok([screen?, title?])
}

impl Default for Kinds {
    fn default() -> Self {
        Self::with(&BTreeMap::new())
    }
}

impl Kinds {
    /// The built-in agents with the user's additions.
    pub fn new(added: &BTreeMap<String, Definition>, file: &TomlFile) -> Result<Self, FileError> {
        for (name, more) in added {
            let inputs = more.input.iter().map(|pattern| compile_input(pattern).err()).enumerate();
            let rules = more.rules.iter().map(|rule| compile_rule(rule).err()).enumerate();
            let mut all = inputs.map(|entry| ("input", entry)).chain(rules.map(|entry| ("rules", entry)));
            if let Some((list, index, cause)) = all.find_map(|(list, (index, cause))| Some((list, index, cause?))) {
                return Err(file.error_at(&["agents", name, list, &index.to_string()], cause));
            }
        }
        Ok(Self::with(added))
    }

    fn with(added: &BTreeMap<String, Definition>) -> Self {
        let mut all: BTreeMap<String, Definition> = toml::from_str(BUILT_IN).expect("the built-in agents are tested");
        for (name, more) in added {
            let known = all.entry(name.clone()).or_default();
            known.command.clone_from(&more.command);
            known.names.extend_from_slice(&more.names);
            known.input.splice(..0, more.input.iter().cloned());
            known.rules.splice(..0, more.rules.iter().cloned());
        }
        let kinds = all.into_iter().map(|(name, mut definition)| {
            definition.rules.sort_by_key(|rule| PRECEDENCE.iter().position(|&state| state == rule.state));
            (name, Kind { definition, patterns: OnceCell::new() })
        });
        Self(kinds.collect())
    }

    pub fn get(&self, name: &str) -> Option<&Kind> {
        self.0.get(name)
    }

    pub fn names(&self) -> Vec<&str> {
        self.0.keys().map(String::as_str).collect()
    }

    /// Every name that [`Kinds::recognise`] knows.
    pub fn aliases(&self) -> Vec<String> {
        self.0.iter().flat_map(|(name, kind)| kind.definition.names.iter().chain([name])).cloned().collect()
    }

    /// The agent that a process or a report of this name is.
    pub fn recognise(&self, alias: &str) -> Option<&str> {
        let goes_by = |(_, kind): &(&String, &Kind)| kind.definition.names.iter().any(|name| name == alias);
        self.0.get_key_value(alias).or_else(|| self.0.iter().find(goes_by)).map(|(name, _)| name.as_str())
    }

    pub fn command(&self, name: &str) -> Vec<String> {
        let configured = self.get(name).map(|kind| kind.definition.command.clone());
        configured.filter(|command| !command.is_empty()).unwrap_or_else(|| vec![name.to_owned()])
    }
}

impl Kind {
    fn patterns(&self) -> &Patterns {
        const CHECKED: &str = "the user's patterns were checked, and ours are tested";
        self.patterns.get_or_init(|| Patterns {
            input: self.definition.input.iter().map(|pattern| compile_input(pattern).expect(CHECKED)).collect(),
            rules: self.definition.rules.iter().map(|rule| compile_rule(rule).expect(CHECKED)).collect(),
        })
    }

    fn results(&self, picture: &Picture) -> impl Iterator<Item = (&AgentRule, bool)> {
        let holds = |pattern: &Option<Regex>, text| pattern.as_ref().is_none_or(|pattern| pattern.is_match(text));
        let rules = self.definition.rules.iter().zip(&self.patterns().rules);
        rules.map(move |(rule, [screen, title])| (rule, holds(title, picture.title) && holds(screen, &picture.text)))
    }

    pub fn explain(&self, picture: &Picture) -> Vec<RuleResult> {
        let describe = |(rule, matches): (&AgentRule, bool)| RuleResult {
            state: rule.state,
            screen: rule.screen.clone(),
            title: rule.title.clone(),
            matches,
        };
        self.results(picture).map(describe).collect()
    }

    /// With no rule that holds, an input box means idle. So does any screen, if the rules describe only other states.
    pub fn read(&self, picture: &Picture) -> Option<Reading> {
        if let Some((rule, _)) = self.results(picture).find(|&(_, holds)| holds) {
            return Some(Reading { state: rule.state, blocked_on: rule.blocked_on });
        }
        let describes = |state| self.definition.rules.iter().any(|rule| rule.state == state);
        let idle_by_default = !self.has_input_box() && describes(AgentState::Working) && !describes(AgentState::Idle);
        let is_idle = idle_by_default || self.patterns().input.iter().any(|input| input.is_match(&picture.text));
        is_idle.then_some(Reading { state: AgentState::Idle, blocked_on: BlockedOn::default() })
    }

    /// Whatever other rules hold too.
    pub fn asks_permission(&self, picture: &Picture) -> bool {
        let is_permission =
            |rule: &AgentRule| (rule.state, rule.blocked_on) == (AgentState::Blocked, BlockedOn::Permission);
        self.results(picture).any(|(rule, holds)| holds && is_permission(rule))
    }

    pub fn has_input_box(&self) -> bool {
        !self.definition.input.is_empty()
    }

    /// What is typed in the input box, if that shows, as words with one space between them.
    pub fn draft(&self, picture: &Picture) -> Option<String> {
        let found = self.patterns().input.iter().find_map(|input| input.captures(&picture.text))?;
        let Some(typed) = found.get(1) else { return Some(String::new()) };
        let bright = typed.as_str().char_indices().filter(|(at, _)| !picture.dim[typed.start() + at]);
        let text: String = bright.map(|(_, character)| character).collect();
        Some(words(&text).collect::<Vec<_>>().join(" "))
    }
}

/// The parts of a text that an input box shows unchanged, however it wraps and frames them.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| character.is_whitespace() || "│┃".contains(character)).filter(|word| !word.is_empty())
}
