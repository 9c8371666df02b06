//! The user's lists. An allow entry must fit the whole command; a deny entry need only be found in it.

use super::pattern::glob_matches;
use super::{Arguments, Pattern};
use crate::text;

/// Word for word, with `*` inside a word and a last `...` for any further words.
pub fn allows(entry: &str, argv: &[String]) -> bool {
    let Some(globs) = shlex::split(entry) else { return false };
    let (globs, open_ended) = match globs.split_last() {
        Some((last, before)) if last == "..." => (before, true),
        _ => (globs.as_slice(), false),
    };
    let fits = |(glob, word): (&String, &String)| {
        let may_escape = text::has_unknown(word) || word.split('/').any(|segment| segment == "..");
        // `git branch -d` is not `git branch -D`.
        glob == word || glob.contains('*') && !may_escape && !glob.starts_with('-') && glob_matches(glob, word)
    };
    (argv.len() == globs.len() || open_ended && argv.len() > globs.len()) && globs.iter().zip(argv).all(fits)
}

/// The program, the entry's operands in their order, and its options anywhere.
pub fn denies(entry: &str, name: &str, arguments: &Arguments) -> bool {
    // A no-break space from a web page, or a lone apostrophe, must not leave an entry that blocks nothing.
    let entry = entry.replace(char::is_whitespace, " ");
    let words = shlex::split(&entry).unwrap_or_else(|| entry.split_whitespace().map(String::from).collect());
    let Some((program, wanted)) = words.split_first() else { return false };
    let mut operands = arguments.operands.iter();
    let mut previous = "";
    glob_matches(text::basename(program), name)
        && wanted.iter().filter(|word| *word != "...").all(|word| {
            let option = std::mem::replace(&mut previous, word);
            match word.strip_prefix('-') {
                Some(letters) if !letters.starts_with('-') => {
                    letters.chars().all(|letter| arguments.has(&format!("-{letter}"))) || arguments.has(word)
                }
                Some(_) => Pattern(word).conditions_hold(arguments),
                None => {
                    option.starts_with('-') && arguments.values(option).any(|value| glob_matches(word, value))
                        || operands.any(|operand| glob_matches(word, operand.text))
                }
            }
        })
}
