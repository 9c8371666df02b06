//! Waiting for conditions.

use std::fmt::Debug;
use std::time::{Duration, Instant};

/// Long enough for a loaded machine. Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(30);

/// Looks again and again until what it sees is right, and returns that. Fails with the last thing seen.
#[track_caller]
pub fn until<T: Debug>(mut look: impl FnMut() -> T, is_right: impl Fn(&T) -> bool) -> T {
    let began = Instant::now();
    loop {
        let seen = look();
        if is_right(&seen) {
            return seen;
        }
        assert!(began.elapsed() < PATIENCE, "after {PATIENCE:?}, still: {seen:?}");
        std::thread::sleep((began.elapsed() / 4).clamp(Duration::from_micros(500), Duration::from_millis(50)));
    }
}

#[track_caller]
pub fn until_eq<T: Debug + PartialEq<E>, E>(look: impl FnMut() -> T, expected: E) {
    until(look, |seen| *seen == expected);
}

/// A pause that is part of a test's input, such as the time between two halves of a key. Never a way to wait.
pub fn input_gap(milliseconds: u64) {
    std::thread::sleep(Duration::from_millis(milliseconds));
}
