//! Times the judge: its first call in a process, then long lines of several shapes at two sizes.

use std::time::Instant;

use tau_safety::{Safety, check};

fn main() {
    let time = |name: &str, line: &str| {
        let start = Instant::now();
        let verdict = check(line, &Safety::default());
        let (elapsed, reason) = (start.elapsed(), verdict.reasons.first().map_or("harmless", |reason| &reason.why));
        println!("{name:32} {:8} bytes {elapsed:10.1?}  {reason}", line.len());
    };
    let everyday = "cd web && git diff --stat | tail -5 && npm test 2>&1";
    time("first call", everyday);
    time("second call", everyday);
    if std::env::args().len() > 1 {
        return;
    }
    let shapes = [
        ("cat > a <<'E'\n", "let x = 1;\n"),
        ("", "git add a; "),
        ("", "a|"),
        ("git log ", "-ab x "),
        ("psql <<E\n", "select 'a';\n"),
        ("", "$("),
        ("echo ", "{a,b}"),
    ];
    for (start, unit) in shapes {
        for bytes in [100_000, 1_000_000] {
            time(&format!("{start:?} {unit:?}"), &format!("{start}{}x", unit.repeat(bytes / unit.len())));
        }
    }
}
