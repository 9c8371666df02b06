//! How soon Telegram may be called again.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// Telegram allows one message a second in a chat, and short bursts.
const BURST: u32 = 3;
const PRIVATE_INTERVAL: Duration = Duration::from_secs(1);
/// With the burst, this keeps to a group's 20 messages a minute.
const GROUP_INTERVAL: Duration = Duration::from_millis(3600);
const MAX_BACKOFF: Duration = Duration::from_secs(60);

/// The pause after this many failures in a row.
pub fn backoff(failures: u32) -> Duration {
    Duration::from_millis(250 << failures.min(8)).min(MAX_BACKOFF)
}

fn interval(chat: i64) -> Duration {
    if chat < 0 { GROUP_INTERVAL } else { PRIVATE_INTERVAL }
}

#[derive(Default)]
pub struct Pace {
    /// When each chat would have its whole burst again.
    rested: BTreeMap<i64, Instant>,
}

impl Pace {
    /// When the chat takes another message, if it has had one.
    pub fn ready_at(&self, chat: i64) -> Option<Instant> {
        self.rested.get(&chat)?.checked_sub(interval(chat) * (BURST - 1))
    }

    pub fn count(&mut self, chat: i64, now: Instant) {
        let rested = self.rested.entry(chat).or_insert(now);
        *rested = now.max(*rested) + interval(chat);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_minute_holds_no_more_than_telegram_allows() {
        for (chat, allowed) in [(7, 62), (-7, 19)] {
            let (mut pace, start) = (Pace::default(), Instant::now());
            let times = std::iter::repeat_with(|| {
                let now = pace.ready_at(chat).map_or(start, |ready| ready.max(start));
                pace.count(chat, now);
                now - start
            });
            assert_eq!(times.take_while(|time| time.as_secs() < 60).count(), allowed);
        }
    }

    #[test]
    fn pauses_double_up_to_a_minute() {
        assert_eq!([1, 2, 7, 8, 99].map(|failures| backoff(failures).as_millis()), [500, 1000, 32_000, 60_000, 60_000]);
    }
}
