//! The line that a shell is running, as it was typed. A job's arguments lack its variables, pipes and redirections.
//!
//! Our start-up scripts report each line as `TOKEN DIRECTORY TOKEN LINE`. Without the pane's token, a printed file or
//! a shell behind `ssh` could pass a line off as this shell's.

use regex::Regex;
use serde::{Deserialize, Serialize};
use tau_panes::{MarkKind, Terminal};
use tau_protocol::SurfaceId;

use super::dialect::Dialect;
use crate::server::Server;
use crate::server::pane::resume::TOKEN_VARIABLE;

pub const TYPED_OSC: u32 = 7578;
/// Parts of the names of variables and options whose values are secrets.
const SECRET_NAMES: [&str; 6] = ["token", "secret", "pass", "key", "auth", "credential"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Typed {
    #[default]
    Unknown,
    /// It is not for the disk, and neither are the job's arguments.
    Private,
    /// With the directory that it was typed in.
    Line { text: String, cwd: String },
}

impl Typed {
    fn new(text: &str, cwd: &str) -> Self {
        // These go on with a job that another line began.
        let is_resuming = text.starts_with('%') || text.split(' ').next() == Some("fg");
        if text.starts_with(' ') || spells_out_secret(text) {
            Self::Private
        } else if text.is_empty() || is_resuming || [text, cwd].concat().contains(char::REPLACEMENT_CHARACTER) {
            Self::Unknown
        } else {
            Self::Line { text: text.to_owned(), cwd: cwd.to_owned() }
        }
    }

    /// The `A=1 B="$C" ` before the line's one command, which may follow a `cd`. None of it can run anything.
    pub fn assignments(&self) -> Option<&str> {
        const PIECE: &str = r#"(?:[^\s'"`;&|<>(){\\]|\{[^\s'"`;&|<>(){\\]*\}|'[^'\\]*'|"[^"`(\\]*")"#;
        let Self::Line { text, .. } = self else { return None };
        let assignment = format!("[A-Za-z_][A-Za-z0-9_]*={PIECE}* +");
        let line = format!("^(?:cd +{PIECE}+ *(?:&&|;) *)?(?:env +)?((?:{assignment})+)(?:{PIECE}+ *)+$");
        Some(Regex::new(&line).ok()?.captures(text)?.get(1)?.as_str())
    }
}

/// What a restored pane prints as it starts the user's shell, in which no line is known yet.
pub fn forget_typed_line() -> String {
    let token = std::env::var(TOKEN_VARIABLE).unwrap_or_default();
    format!("\x1b]{TYPED_OSC};{token}{token}\x07")
}

/// `API_KEY=abc`, `--password abc`, `Bearer abc` or `https://me:abc@host`, but not `API_KEY=$KEY`.
fn spells_out_secret(line: &str) -> bool {
    let line = line.to_lowercase().replace(['"', '\''], "");
    let words = Vec::from_iter(line.split_whitespace());
    let is_secret = |name: &str| SECRET_NAMES.iter().any(|part| name.contains(part));
    let is_literal = |value: &str| !value.is_empty() && !value.starts_with(['$', '`', '(', '-']);
    words.iter().enumerate().any(|(index, word)| {
        let login = word.split_once("://").and_then(|(_, rest)| rest.split_once('@')?.0.split_once(':'));
        let assigned =
            word.split('=').zip(word.split('=').skip(1)).any(|(name, value)| is_secret(name) && is_literal(value));
        let is_label = (word.starts_with("--") && !word.contains('=') && is_secret(word)) || *word == "bearer";
        assigned
            || login.is_some_and(|(_, password)| is_literal(password))
            || (is_label && words.get(index + 1).is_some_and(|value| is_literal(value)))
    })
}

/// What the screen shows between the last prompt and its output.
fn line_on_screen(terminal: &Terminal) -> Option<String> {
    let mark_on = |y: u16, kind: MarkKind| terminal.row(y).marks().iter().rfind(|mark| mark.kind == kind).copied();
    let last = terminal.cursor().row;
    let (first, start) = (0..=last).rev().find_map(|y| Some((y, mark_on(y, MarkKind::CommandStart)?)))?;
    let end = (first + 1..=last).find(|&y| mark_on(y, MarkKind::OutputStart).is_some()).unwrap_or(last);
    let cells = (first..end).flat_map(|y| terminal.row(y).cells()).skip(start.col as usize);
    Some(cells.filter_map(|cell| cell.character()).collect())
}

/// bash can report only its history's last entry, which is an older line if it kept this one out.
fn confirmed<'a>(entry: &'a str, shown: Option<&str>) -> &'a str {
    let ink = |text: &str| String::from_iter(text.chars().filter(char::is_ascii_graphic));
    match shown {
        Some(shown) if shown.starts_with(' ') => " ",
        Some(shown) if ink(shown) == ink(entry) => entry,
        _ => "",
    }
}

impl Server {
    pub fn note_typed_line(&mut self, id: SurfaceId, payload: &str) {
        let (Ok(surface), Ok(pane)) = (self.model.surface(id), self.pane(id)) else { return };
        let token = surface.resume_token.as_str();
        let report = payload.strip_prefix(token).filter(|_| !token.is_empty());
        let Some((cwd, mut text)) = report.and_then(|report| report.split_once(token)) else { return };
        if !surface.shell {
            // Its command was skipped, so it is a shell from now on.
            let argv = vec![self.settings.shell.to_string_lossy().into_owned()];
            let _ = self.model.surface_mut(id).map(|it| (it.shell, it.argv, it.started_in) = (true, argv, None));
            return;
        }
        if Dialect::of(&surface.argv[0]) == Some(Dialect::Bash) && !cwd.is_empty() {
            text = confirmed(text, line_on_screen(&pane.terminal).as_deref());
        }
        let typed = Typed::new(text, cwd);
        if typed != surface.typed {
            let _ = self.model.surface_mut(id).map(|surface| surface.typed = typed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_with_a_secret_in_it_is_private() {
        let private = [
            " make",
            "API_KEY=abc make",
            "env PGPASSWORD='a b' psql",
            "deploy --token abc",
            "deploy --api-key=abc",
            "docker run --env=GH_TOKEN=abc x",
            "curl -H 'Authorization: Bearer abc' x",
            "psql postgres://me:abc@db/x",
        ];
        private.iter().for_each(|line| assert_eq!(Typed::new(line, "/"), Typed::Private, "{line}"));
        for line in
            ["DRY_RUN=1 x | tee log", "API_KEY=\"$KEY\" make", "TOKEN=$(pass x) y", "git pull ssh://git@host:22/x"]
        {
            assert_eq!(Typed::new(line, "/"), Typed::Line { text: line.into(), cwd: "/".into() });
        }
        assert_eq!(Typed::new("fg %2", "/"), Typed::Unknown);
    }

    #[test]
    fn only_plain_assignments_for_the_lines_one_command_are_kept() {
        for (line, kept) in [
            ("X=1 pi", Some("X=1 ")),
            (r#"cd 'a b' && env X= KEY="$MINE" Y='; z' pi 'a & b' W=2"#, Some(r#"X= KEY="$MINE" Y='; z' "#)),
            ("X=${A:-b} pi {c,d}", Some("X=${A:-b} ")),
            ("X=${A:-b c} pi", None),
            ("X=1\tmake pi", None),
            ("pi X=1", None),
            ("X=1 make && pi", None),
            ("X=1 claude; Y=2 pi", None),
            ("X=$(date) pi", None),
            ("X=\"`date`\" pi", None),
            ("API_KEY=abc pi", None),
        ] {
            assert_eq!(Typed::new(line, "/").assignments(), kept, "{line}");
        }
    }
}
