//! Walks a script as a shell would run it, taking every branch, and collects the reasons to ask.
//!
//! Each step is given its standard input and returns its standard output, as far as they can be known.

mod builtins;
mod expand;
mod powershell;
mod programs;
mod shells;
mod sql;
mod variables;
mod walk;
mod wrappers;

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use variables::Variables;
pub use wrappers::Wrapping;

use crate::limits::{Budget, Result};
use crate::syntax::Command;
use crate::{Decision, Mode, Reason, Safety, Verdict};

/// A dialog has no room for more.
const MAX_REASONS: usize = 12;

/// `None` for a terminal or a file.
type Input<'a> = Option<&'a str>;

pub struct Judge<'a> {
    settings: &'a Safety,
    budget: Budget,
    variables: Variables,
    /// Every body that a name has been given, and whether it has been judged.
    functions: BTreeMap<String, Vec<(Rc<Command>, bool)>>,
    aliases: HashMap<String, String>,
    /// What this line has written, by the file's last name.
    files: HashMap<String, String>,
    /// The functions being run, each with `forks` as it was at the call.
    calls: Vec<(String, usize)>,
    /// How many pipelines and background jobs enclose this point.
    forks: usize,
    /// Whether this point may not be reached, or its assignments may not last.
    uncertain: bool,
    /// Counts that tell whether a loop's body starts jobs, and whether anything holds it back.
    jobs_started: usize,
    pauses: usize,
    /// The command being judged, as written.
    source: Rc<str>,
    reasons: Vec<Reason>,
    denials: Vec<Reason>,
    /// Whether the allow list names every program so far; `None` before the first.
    all_allowed: Option<bool>,
}

impl<'a> Judge<'a> {
    pub fn new(settings: &'a Safety, bytes: usize, source: &str) -> Self {
        Self {
            settings,
            budget: Budget::for_bytes(bytes),
            variables: Variables::default(),
            functions: BTreeMap::new(),
            aliases: HashMap::new(),
            files: HashMap::new(),
            calls: Vec::new(),
            forks: 0,
            uncertain: false,
            jobs_started: 0,
            pauses: 0,
            source: source.into(),
            reasons: Vec::new(),
            denials: Vec::new(),
            all_allowed: None,
        }
    }

    /// Judges what `start` runs. `listed` says that the allow list has the whole line.
    pub fn verdict(mut self, listed: bool, start: impl FnOnce(&mut Self) -> Result<String>) -> Verdict {
        let stopped = start(&mut self).and_then(|_| self.uncalled_functions()).err();
        self.reasons.extend(stopped.as_ref().map(|stop| Reason::new("", &stop.why())));
        if !self.denials.is_empty() {
            return Verdict { decision: Decision::Deny, reasons: self.denials };
        }
        // Part of a command that could not be followed may be on the deny list.
        if listed || self.settings.mode == Mode::Off && stopped.is_none() {
            self.reasons.clear();
        } else if self.settings.mode == Mode::ConfirmAll && self.reasons.is_empty() && self.all_allowed != Some(true) {
            self.reasons.push(Reason::new("", "needs approval, as every command does in the mode confirmAll"));
        }
        Verdict::from_reasons(self.reasons)
    }

    fn ask(&mut self, why: &str) {
        add(&mut self.reasons, &self.source, why);
    }

    fn deny(&mut self, entry: &str) {
        add(&mut self.denials, &self.source, &format!("is on the deny list, as `{entry}`"));
    }

    fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.budget.descend()?;
        let result = run(self);
        self.budget.ascend();
        result
    }

    fn uncertainly<T>(&mut self, uncertain: bool, run: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.uncertain;
        self.uncertain |= uncertain;
        let result = run(self);
        self.uncertain = before;
        result
    }
}

fn add(reasons: &mut Vec<Reason>, source: &str, why: &str) {
    if reasons.len() < MAX_REASONS {
        let reason = Reason::new(source, why);
        if !reasons.contains(&reason) {
            reasons.push(reason);
        }
    }
}
