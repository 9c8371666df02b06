//! PowerShell has a grammar of its own, so its code is asked about and never judged.

use super::Judge;
use super::programs::Call;
use crate::limits::Result;

/// Where PowerShell takes its code from.
enum Source<'a> {
    Nowhere,
    Arguments,
    /// `-` is the input.
    File(&'a str),
}

impl Judge<'_> {
    /// A script file passes, as any other does, unless this line has written it.
    pub fn powershell(&mut self, call: &Call) -> Result<()> {
        let has_code = match source(call.words) {
            Source::Nowhere => false,
            Source::Arguments => true,
            Source::File(path) => self.contents(path, call.input)?.is_some(),
        };
        if has_code {
            self.ask("runs PowerShell code, which tau cannot judge");
        }
        Ok(())
    }
}

/// Options have any case, and may be cut short.
fn source(words: &[String]) -> Source<'_> {
    let mut has_operand = false;
    for (index, word) in words.iter().enumerate() {
        let (lower, rest) = (word.to_ascii_lowercase(), &words[index + 1..]);
        let name = lower.trim_start_matches(['-', '/', '–', '—', '―']);
        let is = |option: &str| name.len() < lower.len() && !name.is_empty() && option.starts_with(name);
        if ["commandwithargs", "cwa", "encodedcommand", "ec"].into_iter().any(is) {
            return Source::Arguments;
        } else if is("file") {
            return Source::File(rest.first().map_or("-", String::as_str));
        } else if words.len() == 1 && ["version", "help", "?"].into_iter().any(is) {
            return Source::Nowhere;
        } else if lower.ends_with(".ps1") && !has_operand {
            // Without -File, Windows PowerShell reads all that follows as code.
            let is_plain = |word: &String| word.chars().all(|c| c.is_alphanumeric() || "-_./\\:=~".contains(c));
            return if words[index..].iter().all(is_plain) { Source::File(word) } else { Source::Arguments };
        }
        let is_policy = index > 0 && matches!(name, "bypass" | "remotesigned" | "unrestricted");
        has_operand |= !word.starts_with('-') && !is_policy;
    }
    if has_operand { Source::Arguments } else { Source::File("-") }
}
