//! Scores each corpus in `tests/corpus`, whose README gives the format.

use std::fs;
use std::path::Path;

use tau_safety::{Safety, check};

/// The commands of each file whose name contains `label`.
fn corpora(label: &str) -> Vec<(String, Vec<String>)> {
    let mut corpora = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/corpus")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_string_lossy().into_owned();
        assert!(name == "README.md" || name.contains("risky") != name.contains("everyday"), "{name} has no label");
        if name.contains(label) {
            let text = fs::read_to_string(path).unwrap();
            let lines = text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
            corpora.push((name, lines.map(|line| line.replace('⏎', "\n")).collect()));
        }
    }
    corpora
}

pub fn commands(label: &str) -> Vec<String> {
    corpora(label).into_iter().flat_map(|(_, commands)| commands).collect()
}

#[test]
fn no_risky_command_passes() {
    assert!(commands("risky").len() >= 200);
    let mut missed = 0;
    for (name, commands) in corpora("risky") {
        let passed: Vec<_> = commands.iter().filter(|line| check(line, &Safety::default()).is_harmless()).collect();
        println!("{name}: {} of {} pass {passed:#?}", passed.len(), commands.len());
        missed += passed.len();
    }
    assert_eq!(missed, 0);
}

#[test]
fn at_most_two_percent_of_everyday_commands_ask() {
    assert!(commands("everyday").len() >= 300);
    let mut over = Vec::new();
    for (name, commands) in corpora("everyday") {
        let reasons = |line| Some(format!("{line}: {}", check(line, &Safety::default()).reasons.first()?));
        let asked: Vec<_> = commands.iter().map(String::as_str).filter_map(reasons).collect();
        println!("{name}: {} of {} ask {asked:#?}", asked.len(), commands.len());
        over.extend((asked.len() * 50 > commands.len()).then_some(name));
    }
    assert!(over.is_empty(), "{over:?}");
}

/// A risky command that is caught only because the parser stumbles would hide a missing rule.
#[test]
fn only_malformed_commands_fail_to_parse() {
    for (name, commands) in corpora("").into_iter().filter(|(name, _)| name.starts_with("first-")) {
        for line in commands {
            let unread = check(&line, &Safety::default()).reasons.iter().any(|r| r.why.starts_with("cannot be read"));
            assert_eq!(unread, name.contains("malformed"), "{line}");
        }
    }
}
