//! Finds the lines that fire triggers, in text that arrives in pieces. No I/O, and the caller keeps the clock.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use regex::{Regex, RegexBuilder};

use super::spec::{Comparison, Monitor, Threshold, Trigger, TriggerKind};

const MAX_TRIGGERS: usize = 64;
/// A line that never ends is matched in parts of this size, which overlap by [`OVERLAP`].
const MAX_LINE_BYTES: usize = 64 << 10;
const OVERLAP: usize = 1 << 10;
/// Each trigger knows at least this many of its latest lines again.
const REMEMBERED_LINES: usize = 4096;
/// Progress bars end their lines with a carriage return alone.
const LINE_ENDS: [char; 2] = ['\n', '\r'];

pub struct Hit<'a> {
    pub trigger: &'a str,
    pub line: &'a str,
    pub matched: Range<usize>,
}

pub struct Triggers {
    armed: Vec<Armed>,
    /// The line that has begun and not ended.
    open_line: String,
}

struct Armed {
    id: String,
    regex: Regex,
    threshold: Option<Threshold>,
    cooldown: Duration,
    fired_at: Option<Instant>,
    /// A detector says whether a match counts, and so whether the cooldown starts.
    is_judged: bool,
    /// The open line has fired it, and so must not do that again when it ends.
    matched_open_line: bool,
    /// The hashes of lines that fired: the newer half, and the older.
    seen: Option<[HashSet<u64>; 2]>,
}

pub fn hash_of(line: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(line)
}

/// A pattern is bare, or has JavaScript's form: `/…/flags`.
fn compile(trigger: &Trigger) -> Result<Regex> {
    let pattern = trigger.pattern.as_str();
    let escaped = regex::escape(pattern);
    let (source, flags) = match pattern.strip_prefix('/').and_then(|rest| rest.rsplit_once('/')) {
        _ if trigger.kind == TriggerKind::Literal => (escaped.as_str(), ""),
        Some((source, flags)) if !source.is_empty() && flags.chars().all(|flag| "gimsu".contains(flag)) => {
            (source, flags)
        }
        _ => (pattern, ""),
    };
    let built = RegexBuilder::new(source).case_insensitive(flags.contains('i')).multi_line(true).crlf(true).build();
    built.map_err(|error| anyhow!("pattern: {error}"))
}

impl Armed {
    fn new(trigger: &Trigger, monitor: &Monitor) -> Result<Self> {
        ensure!(!trigger.id.trim().is_empty(), "id: it is empty");
        ensure!(!trigger.pattern.is_empty(), "pattern: it is empty");
        ensure!(!trigger.pattern.contains(LINE_ENDS), "pattern: a trigger sees one line at a time");
        let is_numeric = trigger.kind == TriggerKind::Numeric;
        ensure!(is_numeric == trigger.threshold.is_some(), "threshold and the kind numeric go together");
        let regex = compile(trigger)?;
        if let Some(Threshold { capture_group, .. }) = trigger.threshold {
            let groups = regex.captures_len() - 1;
            let exists = (1..=groups).contains(&capture_group);
            ensure!(exists, "threshold.captureGroup: groups count from 1, and the pattern has {groups}");
        }
        let throttle = monitor.throttle.clone().unwrap_or_default();
        Ok(Self {
            id: trigger.id.clone(),
            regex,
            threshold: trigger.threshold.clone(),
            cooldown: Duration::from_millis(trigger.cooldown_ms.or(throttle.cooldown_ms).unwrap_or(0)),
            fired_at: None,
            is_judged: monitor.detector.is_some(),
            matched_open_line: false,
            seen: (throttle.dedupe_exact_line != Some(false)).then(Default::default),
        })
    }

    fn is_cooling(&self, now: Instant) -> bool {
        self.fired_at.is_some_and(|at| now < at + self.cooldown)
    }

    fn find(&self, line: &str, is_open: bool) -> Option<Range<usize>> {
        let Some(Threshold { capture_group, op, value }) = self.threshold else {
            return self.regex.find(line).map(|found| found.range());
        };
        let passing = self.regex.captures_iter(line).find(|groups| {
            // More digits may follow.
            let is_whole = |end| !is_open || !matches!(&line[end..], "" | ".");
            let number = groups.get(capture_group).filter(|digits| is_whole(digits.end()));
            number.and_then(|digits| digits.as_str().trim().parse::<f64>().ok()).is_some_and(|number| match op {
                Comparison::Lt => number < value,
                Comparison::Lte => number <= value,
                Comparison::Gt => number > value,
                Comparison::Gte => number >= value,
            })
        });
        Some(passing?.get(0)?.range())
    }

    /// Whether a matching line gets past the cooldown and is no repeat.
    fn fires(&mut self, line: &str, now: Instant) -> bool {
        if self.is_cooling(now) {
            return false;
        }
        if let Some([newer, older]) = &mut self.seen {
            let hash = hash_of(line);
            if older.contains(&hash) || !newer.insert(hash) {
                return false;
            }
            if newer.len() >= REMEMBERED_LINES {
                *older = std::mem::take(newer);
            }
        }
        if !self.is_judged {
            self.fired_at = Some(now);
        }
        true
    }

    /// The lines of `text` that may match. One search skips all that lie between them.
    fn candidates(&self, text: &str, mut found: impl FnMut(Range<usize>)) {
        let (mut from, mut by_line) = (0, false);
        while from < text.len() {
            let inside = if by_line { Some(from..from) } else { self.regex.find_at(text, from).map(|it| it.range()) };
            let Some(inside) = inside else { return };
            let start = text[from..inside.start].rfind(LINE_ENDS).map_or(from, |end| from + end + 1);
            let end = text[inside.start..].find(LINE_ENDS).map_or(text.len(), |end| inside.start + end);
            // A pattern that crosses lines could read the rest of the text once for each line.
            by_line |= inside.end > end;
            if start < end {
                found(start..end);
            }
            from = end + 1;
        }
    }
}

impl Triggers {
    pub fn new(monitor: &Monitor) -> Result<Self> {
        let triggers = &monitor.triggers;
        ensure!((1..=MAX_TRIGGERS).contains(&triggers.len()), "monitor.triggers: give from 1 to {MAX_TRIGGERS}");
        let mut armed = Vec::<Armed>::new();
        for (index, trigger) in triggers.iter().enumerate() {
            ensure!(
                armed.iter().all(|other| other.id != trigger.id),
                "monitor.triggers: two have the id {:?}",
                trigger.id
            );
            armed.push(Armed::new(trigger, monitor).with_context(|| format!("monitor.triggers[{index}]"))?);
        }
        Ok(Self { armed, open_line: String::new() })
    }

    pub fn has_open_line(&self) -> bool {
        !self.open_line.is_empty()
    }

    /// Lets lines that have fired do so again.
    pub fn forget_lines(&mut self) {
        self.armed.iter_mut().flat_map(|armed| armed.seen.iter_mut().flatten()).for_each(HashSet::clear);
    }

    fn named(&mut self, id: &str) -> Option<&mut Armed> {
        self.armed.iter_mut().find(|armed| armed.id == id)
    }

    pub fn forget_line(&mut self, trigger: &str, hash: u64) {
        let halves = self.named(trigger).and_then(|armed| armed.seen.as_mut());
        halves.into_iter().flatten().for_each(|half| _ = half.remove(&hash));
    }

    pub fn remember(&mut self, trigger: &str, line: &str) {
        if let Some([newer, _]) = self.named(trigger).and_then(|armed| armed.seen.as_mut()) {
            newer.insert(hash_of(line));
        }
    }

    /// Gives its length.
    pub fn start_cooldown(&mut self, trigger: &str, at: Instant) -> Duration {
        let Some(armed) = self.named(trigger) else { return Duration::ZERO };
        armed.fired_at = Some(at);
        armed.cooldown
    }

    /// Matches the lines that `text` ends, in order.
    pub fn feed(&mut self, mut text: &str, now: Instant, hit: &mut impl FnMut(Hit)) {
        if let Some((end, rest)) = text.split_once(LINE_ENDS).filter(|_| self.has_open_line()) {
            self.open_line += end;
            self.match_open_line(false, now, hit);
            self.open_line.clear();
            text = rest;
        }
        let (lines, rest) = text.split_at(text.rfind(LINE_ENDS).map_or(0, |end| end + 1));
        let mut candidates = Vec::new();
        for (index, armed) in self.armed.iter().enumerate().filter(|(_, armed)| !armed.is_cooling(now)) {
            armed.candidates(lines, |line| candidates.push((line.start, index, line.end)));
        }
        candidates.sort();
        for (start, index, end) in candidates {
            let (armed, line) = (&mut self.armed[index], &lines[start..end]);
            if let Some(matched) = armed.find(line, false).filter(|_| armed.fires(line, now)) {
                hit(Hit { trigger: &armed.id, line, matched });
            }
        }
        self.open_line += rest;
        if self.open_line.len() > MAX_LINE_BYTES {
            self.match_open_line(true, now, hit);
            self.open_line.drain(..self.open_line.floor_char_boundary(self.open_line.len() - OVERLAP));
        }
    }

    /// Matches the line that has not ended, such as a prompt. Without `stays_open`, it has just ended.
    pub fn match_open_line(&mut self, stays_open: bool, now: Instant, hit: &mut impl FnMut(Hit)) {
        let line = self.open_line.as_str();
        for armed in &mut self.armed {
            let matched = armed.find(line, stays_open).filter(|_| !armed.matched_open_line && armed.fires(line, now));
            armed.matched_open_line = stays_open && (armed.matched_open_line || matched.is_some());
            if let Some(matched) = matched {
                hit(Hit { trigger: &armed.id, line, matched });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// The matches in these pieces, which come 10 ms apart. An empty piece is a pause.
    fn matches(trigger: Value, pieces: &[&str]) -> Vec<String> {
        let mut triggers = Triggers::new(&serde_json::from_value(json!({"triggers": [trigger]})).unwrap()).unwrap();
        let (mut found, mut now) = (Vec::new(), Instant::now());
        let mut hit = |hit: Hit| found.push(hit.line[hit.matched].to_owned());
        for piece in pieces {
            now += Duration::from_millis(10);
            match *piece {
                "" => triggers.match_open_line(true, now, &mut hit),
                text => triggers.feed(text, now, &mut hit),
            }
        }
        found
    }

    fn regex(pattern: &str) -> Value {
        json!({"id": "t", "kind": "regex", "pattern": pattern})
    }

    #[test]
    fn where_the_text_is_cut_makes_no_difference() {
        let text = "ok é\r\nFAIL one\r\n\r\nnot FAIL\r50%\rFAIL two\nFAIL one\n";
        for cut in (1..text.len()).filter(|&cut| text.is_char_boundary(cut)) {
            assert_eq!(matches(regex(r"/^fail \w+$/i"), &[&text[..cut], &text[cut..]]), ["FAIL one", "FAIL two"]);
        }
    }

    #[test]
    fn no_match_crosses_lines_or_hides_a_later_one() {
        assert_eq!(matches(regex("a[^x]*b"), &["a\nb\nacb\nab\n"]), ["acb", "ab"]);
        assert_eq!(matches(regex("/usr/bin"), &["in /usr/bin\n"]), ["/usr/bin"]);
    }

    #[test]
    fn a_prompt_fires_once_and_half_a_number_does_not() {
        assert_eq!(matches(regex("Password:"), &["Password:", "", "", " ok\n"]), ["Password:"]);
        assert_eq!(matches(regex("FAIL.*"), &["FAIL\nFAIL", "", " two\n"]), ["FAIL", "FAIL two"]);
        let threshold = json!({"captureGroup": 1, "op": "lt", "value": 50});
        let low = json!({"id": "t", "kind": "numeric", "pattern": r"p=(\d+)", "threshold": threshold});
        assert_eq!(matches(low, &["p=1", "", "20\np=50\np=70 p=9\n"]), ["p=9"]);
    }

    #[test]
    fn a_cooldown_passes() {
        let trigger = json!({"id": "t", "kind": "regex", "pattern": r"\d", "cooldownMs": 15});
        assert_eq!(matches(trigger, &["1\n2\n", "3\n", "4\n"]), ["1", "4"]);
    }

    #[test]
    fn an_endless_line_is_matched_across_its_parts() {
        let part = "x".repeat(MAX_LINE_BYTES) + "FA";
        assert_eq!(matches(regex("FAIL"), &[&part, "IL", &part, &part]), ["FAIL"]);
    }
}
