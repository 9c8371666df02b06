//! The mode, and the allow and deny lists.

use tau_safety::Decision::{Ask, Deny, Harmless};
use tau_safety::{Mode, Safety, check, check_argv};

fn lists(allow: &[&str], deny: &[&str]) -> Safety {
    let owned = |entries: &[&str]| entries.iter().map(ToString::to_string).collect();
    Safety { allow: owned(allow), deny: owned(deny), ..Safety::default() }
}

#[test]
fn an_allow_entry_covers_only_the_command_that_it_spells() {
    let settings = lists(&["rm -rf node_modules", "rm -rf /tmp/build-*", "sudo ...", "eval \"$(ssh-agent -s)\""], &[]);
    for (line, decision) in [
        ("cd web && rm -rf 'node_modules' && npm ci", Harmless),
        ("rm -rf /tmp/build-7", Harmless),
        ("sudo apt-get install jq", Harmless),
        ("eval \"$(ssh-agent -s)\"", Harmless),
        ("rm -rf node_modules src", Ask),
        ("rm -rf node_modules; rm -rf src", Ask),
        ("rm -rf /tmp/build-7/../../home", Ask),
        ("rm -rf /tmp/build-$x", Ask),
        ("sudo rm -rf src", Ask),
    ] {
        assert_eq!(check(line, &settings).decision, decision, "{line}");
    }
}

#[test]
fn a_deny_entry_is_found_in_any_spelling_and_mode() {
    for mode in [Mode::Off, Mode::ConfirmRisky] {
        let settings = Safety { mode, ..lists(&["git ..."], &["git push", "npm publish --tag latest", "ls -la"]) };
        for line in ["/usr/bin/git -C x push origin", "sh -c 'env git push'", "npm --tag=latest publish", "ls x -a -l"]
        {
            assert_eq!(check(line, &settings).decision, Deny, "{line}");
        }
        for line in ["git commit -m push", "npm publish --tag next", "ls -l", "echo git push"] {
            assert_eq!(check(line, &settings).decision, Harmless, "{line}");
        }
    }
}

#[test]
fn a_deny_entry_holds_however_it_was_typed() {
    for (entry, line) in [("git\u{a0}push", "git push"), (" git\tpush ", "git push"), ("rm bob's", "rm \"bob's\"")] {
        assert_eq!(check(line, &lists(&[], &[entry])).decision, Deny, "{entry}");
    }
}

#[test]
fn the_mode_decides_what_is_asked() {
    assert_eq!(check("rm -rf x", &Safety { mode: Mode::Off, ..Safety::default() }).decision, Harmless);
    let all = Safety { mode: Mode::ConfirmAll, ..lists(&["ls ..."], &[]) };
    assert_eq!(check("ls -l", &all).decision, Harmless);
    assert_eq!(check("ls -l | wc", &all).decision, Ask);
    assert_eq!(check("> file", &all).decision, Ask);
}

#[test]
fn an_argv_is_not_read_as_shell() {
    assert!(check_argv(&["echo", "$(rm -rf x)", ";", "reboot"], &Safety::default()).is_harmless());
    assert!(!check_argv(&["sh", "-c", "rm -rf x"], &Safety::default()).is_harmless());
}

#[test]
fn reasons_name_each_command_at_fault_as_plain_text() {
    let verdict = check("make && rm -r '\x1b[2J' | sudo ls", &Safety::default());
    let reasons: Vec<_> = verdict.reasons.iter().map(ToString::to_string).collect();
    assert_eq!(reasons, ["`rm -r '\\u{1b}[2J'` deletes recursively", "`sudo ls` runs with another user's privileges"]);
}

#[test]
fn what_a_supervised_shell_would_run_is_judged() {
    for (arguments, decision) in [
        ("start --mode hands-free --name repl -- python3 -q", Harmless),
        ("start --literal 'rm -rf' --poll 500 -- 'git status'", Harmless),
        ("start --watch src --regex .", Harmless),
        ("spawn pi 'Explain rm -rf'", Harmless),
        ("dismiss calm-reef", Harmless),
        ("start --mode dispatch 'cd /tmp; rm -rf x'", Ask),
        ("start --background -- sh -c 'rm -rf x'", Ask),
        ("start --literal x --detector 'rm -rf x' -- ls", Ask),
        ("start --watch src --regex . --detector 'rm -rf x'", Ask),
        ("send calm-reef ls", Ask),
        ("call {}", Ask),
        ("dismiss --all", Ask),
    ] {
        assert_eq!(check(&format!("ht shell {arguments}"), &Safety::default()).decision, decision, "{arguments}");
    }
}
