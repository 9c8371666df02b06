//! The built-in rules. They are searched as the text that they are, so a cold process pays only for an index of the
//! program names. `data/README.md` describes the format.

mod arguments;
mod pattern;
pub mod user;

use std::sync::LazyLock;

pub use arguments::Arguments;
pub use pattern::Pattern;

const FILES: [&str; 8] = [
    include_str!("../../data/files.rules"),
    include_str!("../../data/system.rules"),
    include_str!("../../data/git.rules"),
    include_str!("../../data/databases.rules"),
    include_str!("../../data/containers.rules"),
    include_str!("../../data/cloud.rules"),
    include_str!("../../data/terminals.rules"),
    include_str!("../../data/wrappers.rules"),
];

/// Each name of each `[name …]` heading with the lines under it, sorted by name.
static SECTIONS: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
    let sections = FILES.iter().flat_map(|file| file.split("\n[").skip(1));
    let mut index: Vec<_> = sections
        .filter_map(|section| section.split_once("]\n"))
        .flat_map(|(names, body)| names.split_ascii_whitespace().map(move |name| (name, body)))
        .collect();
    index.sort_by_key(|(name, _)| *name);
    index
});

fn sections(name: &str) -> &'static [(&'static str, &'static str)] {
    let from = &SECTIONS[SECTIONS.partition_point(|(other, _)| *other < name)..];
    &from[..from.partition_point(|(other, _)| *other == name)]
}

fn lines(sections: &'static [(&'static str, &'static str)]) -> impl Iterator<Item = &'static str> {
    sections.iter().flat_map(|(_, body)| body.lines()).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// The globs of a class such as `<disk>`.
fn class(name: &str) -> impl Iterator<Item = &'static str> {
    lines(sections(name)).flat_map(str::split_ascii_whitespace)
}

/// What is known of one program: its directives, each with the rest of its line.
pub struct Rules(Vec<(&'static str, &'static str)>);

impl Rules {
    /// `name` is in lower case. `mkfs.ext4`, `python3.12` and `prisma@6` fall back on their stems.
    pub fn of(name: &str) -> Self {
        let stem = name.split(['.', '@']).next().unwrap_or(name).trim_end_matches(|c: char| c.is_ascii_digit());
        let is_script = [".sh", ".bash", ".py", ".js", ".ts", ".rb", ".pl"].iter().any(|end| name.ends_with(end));
        let found = match sections(name) {
            [] if !is_script => sections(stem),
            found => found,
        };
        Self(lines(found).map(|line| line.split_once(' ').unwrap_or((line, ""))).collect())
    }

    pub fn all(&self, directive: &'static str) -> impl Iterator<Item = &'static str> {
        self.0.iter().filter(move |(name, _)| *name == directive).map(|(_, rest)| *rest)
    }

    pub fn has(&self, directive: &'static str) -> bool {
        self.all(directive).next().is_some()
    }

    /// Whether `word` is among those that a directive lists.
    pub fn lists(&self, directive: &'static str, word: &str) -> bool {
        self.all(directive).flat_map(str::split_ascii_whitespace).any(|listed| listed == word)
    }

    /// Why these arguments need approval: the first `ask` or `pass` that matches decides.
    pub fn objection(&self, arguments: &Arguments) -> Option<&'static str> {
        let mut why = "";
        for &(directive, rest) in &self.0 {
            match directive {
                "why" => why = rest,
                "ask" if Pattern(rest).matches(arguments) => return Some(why),
                "pass" if Pattern(rest).matches(arguments) => return None,
                _ => {}
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_of_the_data_is_well_formed() {
        let format = include_str!("../../data/README.md");
        for (name, body) in SECTIONS.iter().filter(|(name, _)| !name.starts_with('<')) {
            let mut has_reason = false;
            for line in body.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
                let directive = line.split(' ').next().unwrap();
                assert!(format.contains(&format!("| `{directive}")), "[{name}] has no such directive: {line}");
                has_reason |= directive == "why";
                assert!(has_reason || directive != "ask", "[{name}] asks without a reason: {line}");
                for used in line.split([' ', '|', '=', '!']).filter(|word| word.starts_with('<')) {
                    assert!(class(used).next().is_some() || pattern::origin(used).is_some(), "no class {used}");
                }
            }
        }
    }
}
