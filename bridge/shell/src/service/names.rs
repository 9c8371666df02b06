//! Session ids that a person can read and say.

use std::hash::{BuildHasher, RandomState};

const MOODS: &str = "amber bold brave brisk calm clear crisp deep eager fair fond glad grand keen kind lucky mild neat \
    noble proud quick rapid shy sleek still sunny swift tidy vivid warm wild wise";
const PLACES: &str = "bay brook cape cliff cloud coast cove creek dale delta dune fern field fjord glade glen grove hill \
    isle lake marsh mesa moor oak peak pine pond reef ridge shore trail vale";
const MAX_NAME_CHARS: usize = 40;

/// The name in lower case with hyphens, or else two words; with a number if that is taken.
pub fn choose(name: Option<&str>, is_taken: impl Fn(&str) -> bool) -> String {
    let name: String = name.unwrap_or_default().to_lowercase().chars().take(MAX_NAME_CHARS).collect();
    let mut words = Vec::from_iter(name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()));
    if words.is_empty() {
        words.extend([MOODS, PLACES].map(|list| {
            let list = Vec::from_iter(list.split(' '));
            list[RandomState::new().hash_one(0) as usize % list.len()]
        }));
    }
    let stem = words.join("-");
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    std::iter::once(stem.clone()).chain(numbered).find(|id| !is_taken(id)).expect("the numbers never run out")
}
