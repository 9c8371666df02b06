//! The gate for typing: it follows the line that an agent builds in a pane, and checks it when it is submitted.

use tau_panes::InputModes;
use tau_panes::input::{Key, KeyCode, encode_key};

use super::{Refusal, Request, check};
use crate::Context;

/// What has been typed into one pane and not yet submitted.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Typing {
    line: String,
    /// A key has changed the line in a way that only the program knows.
    edited: bool,
}

/// The lines that one piece of input submits.
#[derive(Debug, Default, PartialEq)]
struct Submitted {
    script: String,
    edited: bool,
}

impl Submitted {
    /// Adds the first `length` bytes of what has been typed.
    fn add(&mut self, typing: &Typing, length: usize) {
        let line = &typing.line[..length];
        self.script.extend([line, "\n"]);
        self.edited |= typing.edited || recalls_history(line);
    }
}

impl Typing {
    /// For a pane whose earlier input is unknown.
    pub fn unknown() -> Self {
        Self { line: String::new(), edited: true }
    }

    /// Gates `text` followed by these keys. Send them only if it passes, and only then keep the state that it returns.
    pub fn check(&self, context: &Context, request: Request, text: &str, keys: &[String]) -> Result<Self, Refusal> {
        let (after, Submitted { script, edited }) = self.after(text, keys);
        if edited && super::is_on(context) {
            let command = if script.trim().is_empty() { "(the line that the pane shows)".into() } else { script };
            let reason = "editing keys or the shell's history may have changed the line, so look at the pane";
            check(context, Request { command, rememberable: false, ..request }.ask_because(reason))?;
        } else if !script.trim().is_empty() {
            check(context, Request { command: script, ..request })?;
        }
        Ok(after)
    }

    fn after(&self, text: &str, keys: &[String]) -> (Self, Submitted) {
        let (mut typing, mut submitted) = (self.clone(), Submitted::default());
        // Whether a backslash continues a line depends on quoting, so the line is judged now and again when whole.
        // Only the longest such start is, as it holds the others.
        let mut continued = None;
        for character in text.chars().chain(keys.iter().map(|key| character_of(key))) {
            match character {
                '\r' | '\n' if typing.line.ends_with('\\') => {
                    continued = Some(typing.line.trim_end_matches('\\').len());
                    typing.line.push('\n');
                }
                '\x04' if typing == Self::default() => {}
                // Besides Enter, Ctrl+D, Ctrl+O and Ctrl+X Ctrl+E can each run a line.
                '\r' | '\n' | '\x04' | '\x0f' | '\x18' => {
                    submitted.add(&typing, typing.line.len());
                    submitted.edited |= character == '\x18';
                    (typing, continued) =
                        (Self { line: String::new(), edited: !matches!(character, '\r' | '\n') }, None);
                }
                '\x03' => {
                    continued.take().inspect(|&length| submitted.add(&typing, length));
                    typing = Self::default();
                }
                _ if character.is_control() => typing.edited = true,
                _ => typing.line.push(character),
            }
        }
        continued.inspect(|&length| submitted.add(&typing, length));
        submitted.script.pop();
        (typing, submitted)
    }
}

/// Whether an interactive shell may put an earlier command in its place, as for `!rm`, `^old^new` and `fc -s`.
fn recalls_history(line: &str) -> bool {
    let mut words = line.split(|c: char| c.is_whitespace() || ";&|".contains(c));
    let is_event =
        |word: &str| word.strip_prefix('!').is_some_and(|rest| rest.starts_with(|c: char| !"=(".contains(c)));
    line.starts_with('^') || words.any(|word| word == "fc" || is_event(word))
}

/// What a named key types. Escape stands for all that type no one character.
fn character_of(key: &str) -> char {
    let Ok(key) = key.parse::<Key>() else { return '\x1b' };
    let mut bytes = Vec::new();
    encode_key(&key.into(), &InputModes::default(), &mut bytes);
    match (key.typed(), &bytes[..]) {
        (Some(character), _) => character,
        (None, &[byte]) => byte.into(),
        // With a modifier, Enter may break the line or submit it.
        (None, [0x1b, b'\r' | b'\n']) => '\x18',
        _ if key.code == KeyCode::Enter => '\x18',
        _ => '\x1b',
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What the last of these inputs submits.
    fn submits(inputs: &[(&str, &str)]) -> (String, bool) {
        let (_, submitted) = inputs.iter().fold(<(Typing, Submitted)>::default(), |(typing, _), (text, keys)| {
            typing.after(text, &keys.split_whitespace().map(String::from).collect::<Vec<_>>())
        });
        (submitted.script, submitted.edited)
    }

    #[test]
    fn a_line_is_judged_whole_however_it_was_typed() {
        for enter in ["enter", "Return", "ctrl+j", "C-m", "kpenter", "ctrl+o", "ctrl+d"] {
            assert_eq!(submits(&[("r", "m space"), ("-rf x", ""), ("", enter)]), ("rm -rf x".into(), false), "{enter}");
        }
        assert_eq!(submits(&[("ls\nrm -r x\rpw", "")]), ("ls\nrm -r x".into(), false));
        assert_eq!(submits(&[("rm \\", "enter"), ("-r x", "enter")]), ("rm \\\n-r x".into(), false));
    }

    #[test]
    fn a_line_that_is_continued_many_times_is_judged_once() {
        let line = "word \\\n".repeat(1000);
        assert_eq!(submits(&[(&line, "x enter")]).0, format!("{line}x"));
        for unfinished in ["", "ctrl+c"] {
            assert_eq!(submits(&[(&line, unfinished)]).0, line.strip_suffix("\\\n").unwrap());
        }
    }

    #[test]
    fn a_line_from_the_shells_history_is_unknown() {
        for line in ["!rm", "!!", "cd a;!-2", "time !42", "^echo^rm", "fc -s rm"] {
            assert!(submits(&[(line, "enter")]).1, "{line}");
        }
        for line in ["echo hi!", "! grep a b", "[ a != b ]", "wait $!", "grep ^a b"] {
            assert!(!submits(&[(line, "enter")]).1, "{line}");
        }
    }

    #[test]
    fn editing_keys_make_a_line_unknown_until_it_is_dropped() {
        assert_eq!(submits(&[("", "up"), ("", "enter")]), (String::new(), true));
        assert_eq!(submits(&[("rm -\tx\n", "")]), ("rm -x".into(), true));
        assert_eq!(submits(&[("rm -r", "up ctrl+c"), ("ls", "enter")]), ("ls".into(), false));
        assert_eq!(submits(&[("", "ctrl+d")]), (String::new(), false));
    }
}
