//! Commands that are too long, too deep or that multiply.

use std::thread;

use tau_safety::{MAX_BYTES, Safety, check};

/// On a quarter of the stack that a thread gets by default.
fn reasons(line: String) -> String {
    let judge = move || check(&line, &Safety::default()).reasons.iter().map(ToString::to_string).collect();
    thread::Builder::new().stack_size(512 << 10).spawn(judge).unwrap().join().unwrap()
}

#[test]
fn a_command_past_the_size_limit_is_asked_about() {
    assert_eq!(reasons("x".repeat(MAX_BYTES)), "");
    assert!(reasons("x".repeat(MAX_BYTES + 1)).contains("longer than 1 MiB"));
}

#[test]
fn every_kind_of_nesting_stops_at_the_limit() {
    for opener in
        ["( ", "{ ", "$(", "\"$(", "${a:-", "<(", "if ", "f() ", "env ", "eval ", "a=($(", "cat <<E\n$(", "xargs "]
    {
        let why = reasons(opener.repeat(1000) + "ls");
        assert!(why.contains("levels deep"), "{opener}: {why}");
    }
    assert!(reasons("a='eval $a'; eval $a".to_owned()).contains("levels deep"));
    assert_eq!(reasons("echo $(".repeat(20) + &")".repeat(20)), "");
}

#[test]
fn a_short_line_that_multiplies_is_cut_off() {
    let calls: String = (0..20).map(|n| format!("f{n}() {{ f{0}; f{0}; f{0}; }}; ", n + 1)).collect();
    for line in ["echo ".to_owned() + &"{a,b}".repeat(60), "a=xx;".to_owned() + &"a=$a$a;".repeat(60), calls + "f8"] {
        assert!(reasons(line).contains("too much"));
    }
}

#[test]
fn a_long_flat_line_is_judged_to_its_end() {
    for unit in ["ls -l; ", "a | ", "a && ", "x=1 ", "git add a\n", "cat <<E\n$x\nE\n"] {
        assert_eq!(reasons(unit.repeat(5000) + "ls"), "", "{unit}");
        assert!(reasons(unit.repeat(5000) + "rm -r x").contains("deletes recursively"), "{unit}");
    }
}

#[test]
fn cut_and_spliced_commands_never_panic() {
    let commands = super::corpus::commands("risky");
    for (line, other) in commands.iter().zip(commands.iter().rev()) {
        for (cut, _) in line.char_indices() {
            for spliced in [&line[..cut], &format!("{}é{other}", &line[..cut])] {
                let verdict = check(spliced, &Safety::default());
                assert_eq!(verdict.is_harmless(), verdict.reasons.is_empty());
            }
        }
    }
}
