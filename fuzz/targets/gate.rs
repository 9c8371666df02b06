//! A command for the safety gate. Reasons are safe to show, and nothing that follows a risky command excuses it.

#![no_main]

use tau_safety::{Safety, Verdict, check, check_argv};

fn examine(verdict: Verdict) {
    assert_eq!(verdict.is_harmless(), verdict.reasons.is_empty());
    assert!(verdict.reasons.iter().all(|reason| !reason.to_string().contains(char::is_control)));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (line, usual) = (String::from_utf8_lossy(bytes), Safety::default());
    examine(check(&line, &usual));
    assert!(!check(&format!("rm -rf /srv\n{line}"), &usual).is_harmless());
    examine(check_argv(&line.split(' ').collect::<Vec<_>>(), &usual));
    if let Some((entry, line)) = line.split_once('\n') {
        examine(check(line, &Safety { deny: vec![entry.into()], ..Safety::default() }));
        examine(check(line, &Safety { allow: vec![entry.into()], ..Safety::default() }));
    }
});
