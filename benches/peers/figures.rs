//! What one run of a scenario measured.

use std::time::Duration;

/// A median is of this many.
const SAMPLES: usize = 9;

#[derive(Default)]
pub struct Figures(Vec<(String, f64)>);

impl Figures {
    pub fn number(&mut self, name: &str, value: f64) {
        self.0.push((name.into(), value));
    }

    pub fn once(&mut self, name: &str, time: Duration) {
        self.number(name, time.as_secs_f64() * 1000.0);
    }

    /// `sample` gets the number of each sample.
    pub fn median(&mut self, name: &str, sample: impl FnMut(usize) -> Duration) {
        self.once(name, percentile((0..SAMPLES).map(sample), 50));
    }

    pub fn spread(&mut self, name: &str, samples: &[Duration]) {
        for (label, percent) in [("p50", 50), ("p95", 95), ("worst", 100)] {
            self.once(&format!("{name}, {label}"), percentile(samples.iter().copied(), percent));
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str())
    }

    /// Blank if it was not measured.
    pub fn show(&self, name: &str) -> String {
        let decimals = |value: f64| usize::from(value < 100.0) + usize::from(value < 1.0);
        let found = self.0.iter().find(|(known, _)| known == name);
        found.map(|&(_, value)| format!("{value:.*}", decimals(value))).unwrap_or_default()
    }
}

pub fn percentile(samples: impl IntoIterator<Item = Duration>, percent: usize) -> Duration {
    let mut samples: Vec<Duration> = samples.into_iter().collect();
    samples.sort();
    samples[(samples.len() * percent / 100).min(samples.len() - 1)]
}

pub fn timed(work: impl FnOnce()) -> Duration {
    let began = std::time::Instant::now();
    work();
    began.elapsed()
}
