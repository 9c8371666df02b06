//! The values that variables may have. Branches and loops leave a variable several, and a command is judged once for
//! each combination of those that it reads.

use std::collections::HashMap;
use std::mem;
use std::rc::Rc;

use super::Judge;
use crate::limits::{Result, Stop};
use crate::text;

/// An array's elements; a scalar has one.
pub type Value = Rc<[String]>;

/// Further values of one variable are merged into one unknown value.
const MAX_VALUES: usize = 64;
/// More variables with several values than this, in one command, are too many combinations anyway.
const MAX_CHOICES: usize = 16;
/// Stands for any number.
pub const NUMBER: &str = "99";

#[derive(Default)]
pub struct Variables {
    values: HashMap<String, Vec<Value>>,
    /// What the current command has read, and which value it takes in this pass.
    choices: Vec<Choice>,
}

struct Choice {
    name: String,
    values: Vec<Value>,
    taken: usize,
}

pub fn scalar(text: impl Into<String>) -> Value {
    Rc::new([text.into()])
}

/// Stand-ins for the variables that hold a path, a name or a number, and never code.
fn well_known(name: &str) -> Option<&'static str> {
    Some(match name {
        "HOME" => "~",
        "PWD" => "./here",
        "USER" | "LOGNAME" => "user",
        "TMPDIR" => "/tmp",
        "SHELL" | "BASH" => "/bin/bash",
        "IFS" => " ",
        "$" | "!" | "?" | "#" | "RANDOM" | "UID" => NUMBER,
        _ => return None,
    })
}

impl Variables {
    pub fn possible(&self, name: &str) -> &[Value] {
        self.values.get(name).map_or(&[], Vec::as_slice)
    }

    /// Gives a variable these values and returns those that it had.
    pub fn replace(&mut self, name: &str, values: Vec<Value>) -> Vec<Value> {
        self.values.insert(name.to_owned(), values).unwrap_or_default()
    }

    pub fn add(&mut self, name: &str, value: Value) {
        let values = self.values.entry(name.to_owned()).or_default();
        if values.len() > MAX_VALUES {
            let merged = values[MAX_VALUES].iter().chain(value.iter()).map(String::as_str);
            values[MAX_VALUES] = scalar(text::derived_from(merged));
        } else if !values.contains(&value) {
            values.push(value);
        }
    }

    /// The value that `name` has in this pass, or `None` if the line does not say.
    pub fn read(&mut self, name: &str) -> Result<Option<Value>> {
        match self.possible(name) {
            [] => Ok(well_known(name).map(scalar)),
            [only] if self.choices.iter().all(|choice| choice.name != name) => Ok(Some(only.clone())),
            several => self.choose(name, several.to_vec()).map(Some),
        }
    }

    pub fn choose(&mut self, name: &str, values: Vec<Value>) -> Result<Value> {
        if let Some(choice) = self.choices.iter().find(|choice| choice.name == name) {
            return Ok(choice.values[choice.taken].clone());
        }
        if self.choices.len() == MAX_CHOICES {
            return Err(Stop::TooMuchWork);
        }
        let first = values[0].clone();
        self.choices.push(Choice { name: name.to_owned(), values, taken: 0 });
        Ok(first)
    }

    fn next_combination(&mut self) -> bool {
        while let Some(last) = self.choices.last_mut() {
            last.taken += 1;
            if last.taken < last.values.len() {
                return true;
            }
            self.choices.pop();
        }
        false
    }
}

impl Judge<'_> {
    pub fn assign(&mut self, name: &str, value: Value) {
        if self.uncertain {
            self.variables.add(name, value);
        } else {
            self.variables.replace(name, vec![value]);
        }
    }

    /// Runs `pass` for each combination of the values that it reads.
    pub fn for_each_combination(&mut self, mut pass: impl FnMut(&mut Self) -> Result<String>) -> Result<String> {
        let outer = mem::take(&mut self.variables.choices);
        let mut output = pass(self)?;
        while self.variables.next_combination() {
            let other = self.uncertainly(true, &mut pass)?;
            if other != output {
                output = text::derived_from([output.as_str(), other.as_str()]);
            }
        }
        self.variables.choices = outer;
        Ok(output)
    }

    /// Runs `body` with these positional parameters.
    pub fn with_arguments<T>(&mut self, arguments: &[String], body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.variables.replace("@", vec![arguments.into()]);
        let result = body(self);
        self.variables.replace("@", outer);
        result
    }
}
