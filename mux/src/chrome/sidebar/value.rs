//! The status-key renderers: from a pill's value to what stands for it in cells.

use std::time::{Duration, SystemTime};

use serde_json::Value;

use super::row::{Meter, PARTS};
use crate::chrome::Tone;

/// The most points of a series that are read, from its end.
const MAX_POINTS: usize = 256;
/// Keeps dates within four-digit years.
const LAST_SECOND: f64 = 253_402_000_000.0;

#[derive(Clone, Copy)]
pub struct Clock {
    /// Since 1970.
    pub now_ms: u64,
    /// The seconds by which local time is ahead at a moment.
    pub utc_offset: fn(i64) -> i64,
}

impl Clock {
    /// `2027-01-04T11:10:10Z`, but in local time.
    fn local(self, seconds: u64) -> String {
        let shifted = seconds.saturating_add_signed((self.utc_offset)(seconds as i64));
        humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + Duration::from_secs(shifted)).to_string()
    }

    /// `11:10:10`.
    pub fn time_of_day(self, ms: u64) -> String {
        self.local(ms / 1000)[11..19].to_owned()
    }
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Shown {
    pub text: String,
    /// What the value itself suggests.
    pub tone: Option<Tone>,
    pub meter: Option<Meter>,
    /// It changes with the time.
    pub counts: bool,
}

/// Gives `None` for a value that it cannot read.
pub(super) type Renderer = fn(&str, Clock) -> Option<Shown>;

pub(super) fn renderer(name: &str) -> Option<Renderer> {
    Some(match name {
        "text" | "longtext" | "code" | "badge" | "md" | "color" => |value, _| plain(value),
        "file" => |value, _| plain(value.trim_end_matches('/').rsplit('/').next()?),
        "kbd" => |value, _| plain(format!("[{value}]")),
        "dot" => |value, _| toned(format!("● {value}"), tone_of_word(value)),
        "num" | "count" => |value, _| plain(grouped(number(value)?)),
        "bytes" => |value, _| plain(bytes(number(value)?)),
        "ms" => |value, _| plain(short_duration(positive(value)? / 1000.0)),
        "duration" => |value, _| plain(short_duration(positive(value)?)),
        "pct" => |value, _| percentage(number(value.trim().trim_end_matches('%'))?),
        "bar" | "gauge" => |value, _| bar(value),
        "rating" => |value, _| rating(value),
        "currency" => |value, _| currency(value),
        "time" => |value, clock| plain(&clock.local(moment(value)?)[11..16]),
        "clock" => |value, clock| plain(&clock.local(moment(value)?)[11..19]),
        "date" => |value, clock| plain(&clock.local(moment(value)?)[..10]),
        "eta" => |value, clock| eta(moment(value)?, clock),
        "bool" => |value, _| boolean(value),
        "status" => |value, _| status(value),
        "sparkline" | "dotGraph" | "lineGraph" | "area" | "heatmap" => |value, _| series(value, false),
        "vbar" | "histogram" => |value, _| series(value, true),
        "pie" | "donut" => |value, _| parts(value),
        "array" | "kv" | "json" => |value, _| plain(flatten(&serde_json::from_str(value).ok()?)),
        "list" => |value, _| plain(words(value, &[',', '\n']).collect::<Vec<_>>().join(" · ")),
        "tags" => |value, _| plain(Vec::from_iter(words(value, &[',', ' ']).map(|tag| format!("#{tag}"))).join(" ")),
        "link" | "image" => |value, _| plain(value.split('|').find(|part| !part.is_empty())?),
        _ => return None,
    })
}

pub(super) fn plain(text: impl Into<String>) -> Option<Shown> {
    toned(text.into(), None)
}

fn toned(text: String, tone: Option<Tone>) -> Option<Shown> {
    Some(Shown { text, tone, ..Shown::default() })
}

fn metered(text: String, meter: Meter) -> Option<Shown> {
    Some(Shown { text, meter: Some(meter), ..Shown::default() })
}

fn words<'a>(text: &'a str, separators: &'a [char]) -> impl DoubleEndedIterator<Item = &'a str> {
    text.split(separators).map(str::trim).filter(|word| !word.is_empty())
}

fn number(text: &str) -> Option<f64> {
    // Larger ones read better as they were written.
    text.trim().parse().ok().filter(|number: &f64| number.abs() < 1e18)
}

fn positive(text: &str) -> Option<f64> {
    number(text).filter(|&number| number >= 0.0)
}

/// With at most two decimals, unless that would leave nothing.
fn trimmed(number: f64) -> String {
    let rounded = (number * 100.0).round() / 100.0;
    if rounded == 0.0 { number } else { rounded }.to_string()
}

fn grouped(number: f64) -> String {
    let mut text = trimmed(number);
    let (sign, point) = (usize::from(text.starts_with('-')), text.find('.').unwrap_or(text.len()));
    (sign + 1..point).rev().skip(2).step_by(3).for_each(|at| text.insert(at, ','));
    text
}

fn bytes(count: f64) -> String {
    const UNITS: [&str; 6] = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
    let power = ((count.abs().log2() / 10.0) as usize).min(UNITS.len() - 1);
    format!("{:.*} {}", usize::from(power > 0), count / 1024f64.powi(power as i32), UNITS[power])
}

/// The two largest units of a length of time.
pub(super) fn duration(seconds: u64) -> String {
    match seconds {
        0..60 => format!("{seconds}s"),
        60..3600 => format!("{}m {:02}s", seconds / 60, seconds % 60),
        3600..86400 => format!("{}h {:02}m", seconds / 3600, seconds / 60 % 60),
        _ => format!("{}d {}h", seconds / 86400, seconds / 3600 % 24),
    }
}

fn short_duration(seconds: f64) -> String {
    match seconds {
        ..1.0 => format!("{}ms", trimmed(seconds * 1000.0)),
        1.0..10.0 => format!("{}s", (seconds * 10.0).round() / 10.0),
        _ => duration(seconds as u64),
    }
}

fn percentage(number: f64) -> Option<Shown> {
    let percent = if number > 0.0 && number < 1.0 { number * 100.0 } else { number };
    metered(format!("{percent:.0}%"), Meter::fill(percent / 100.0))
}

/// `value|max|unit`.
fn out_of(text: &str, default_max: f64) -> Option<(f64, f64, &str)> {
    let mut fields = text.split('|').map(str::trim);
    let value = number(fields.next()?)?;
    let max = fields.next().filter(|max| !max.is_empty()).map_or(Some(default_max), number)?;
    (max > 0.0).then(|| (value, max, fields.next().unwrap_or_default()))
}

fn bar(text: &str) -> Option<Shown> {
    let (value, max, unit) = out_of(text, 100.0)?;
    let whole = if max == 100.0 { String::new() } else { format!("/{}", trimmed(max)) };
    metered(format!("{}{whole}{unit}", trimmed(value)), Meter::fill(value / max))
}

fn rating(text: &str) -> Option<Shown> {
    match out_of(text, 5.0)? {
        (value, max @ ..=10.0, _) => {
            let full = value.clamp(0.0, max).round() as usize;
            plain("★".repeat(full) + &"☆".repeat(max.round() as usize - full))
        }
        _ => bar(text),
    }
}

fn currency(text: &str) -> Option<Shown> {
    let (amount, unit) = text.split_once('|').unwrap_or((text, "USD"));
    let amount = number(amount)?;
    // An agent's turn often costs less than a cent.
    let digits = format!("{:.*}", if amount != 0.0 && amount.abs() < 0.1 { 3 } else { 2 }, amount.abs());
    let sign = if amount < 0.0 { "-" } else { "" };
    plain(match unit.trim() {
        "USD" | "" => format!("{sign}${digits}"),
        "EUR" => format!("{sign}€{digits}"),
        "GBP" => format!("{sign}£{digits}"),
        unit => format!("{sign}{digits} {unit}"),
    })
}

/// Seconds since 1970, from that, from milliseconds or from a time in UTC. Other dates show as they are.
fn moment(text: &str) -> Option<u64> {
    let seconds = match positive(text) {
        Some(number) if number > 1e12 => number / 1000.0,
        Some(number) => number,
        None => humantime::parse_rfc3339(text.trim()).ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_secs_f64(),
    };
    (seconds < LAST_SECOND).then_some(seconds as u64)
}

fn eta(due: u64, clock: Clock) -> Option<Shown> {
    match due.saturating_sub(clock.now_ms / 1000) {
        0 => plain("due"),
        left => Some(Shown { counts: true, ..plain(format!("in {}", duration(left)))? }),
    }
}

fn boolean(text: &str) -> Option<Shown> {
    match &*text.trim().to_ascii_lowercase() {
        "true" | "yes" | "y" | "1" | "on" | "ok" => toned("✓ yes".into(), Some(Tone::Ok)),
        "false" | "no" | "n" | "0" | "off" => toned("✗ no".into(), Some(Tone::Error)),
        _ => None,
    }
}

pub(super) fn tone_of_word(word: &str) -> Option<Tone> {
    Some(match &*word.trim().to_ascii_lowercase() {
        "ok" | "success" | "done" | "pass" | "passed" | "passing" | "up" | "online" | "green" => Tone::Ok,
        "warn" | "warning" | "degraded" | "pending" | "yellow" | "orange" => Tone::Warn,
        "err" | "error" | "fail" | "failed" | "failing" | "down" | "offline" | "red" => Tone::Error,
        "info" | "running" | "active" | "blue" | "cyan" => Tone::Info,
        "accent" | "magenta" | "purple" | "pink" => Tone::Accent,
        _ => return None,
    })
}

fn status(text: &str) -> Option<Shown> {
    let (state, message) = text.split_once(':').unwrap_or((text, text));
    let tone = tone_of_word(state)?;
    toned(format!("{} {}", tone.glyph().unwrap_or("●"), message.trim()), Some(tone))
}

/// Bars stand on zero; a line uses all its height.
fn series(text: &str, from_zero: bool) -> Option<Shown> {
    let newest_first: Vec<f64> = words(text, &[',', ' ']).rev().take(MAX_POINTS).map(number).collect::<Option<_>>()?;
    let latest = *newest_first.first()?;
    let low = newest_first.iter().copied().fold(if from_zero { 0.0 } else { latest }, f64::min);
    let span = newest_first.iter().copied().fold(latest, f64::max) - low;
    let level = |point: &f64| if span > 0.0 { ((point - low) / span * 7.0).round() as u8 } else { 0 };
    metered(trimmed(latest), Meter::Levels(newest_first.iter().rev().map(level).collect()))
}

/// `a:1,b:2`, a JSON object, or a JSON array of `{label, value}`. The largest part is named.
fn parts(text: &str) -> Option<Shown> {
    let json = serde_json::from_str(text).unwrap_or(Value::Null);
    let mut parts: Vec<(&str, f64)> = match &json {
        Value::Object(members) => members.iter().map(|(name, size)| Some((&**name, size.as_f64()?))).collect(),
        Value::Array(items) => items.iter().map(|item| item["label"].as_str().zip(item["value"].as_f64())).collect(),
        _ => (words(text, &[',']).map(|part| part.rsplit_once(':')))
            .map(|part| part.and_then(|(name, size)| Some((name, number(size)?))))
            .collect::<Option<_>>(),
    }?;
    parts.retain(|&(_, size)| size > 0.0);
    parts.sort_by(|one, other| other.1.total_cmp(&one.1));
    let (&(name, largest), total) = (parts.first()?, parts.iter().map(|part| part.1).sum::<f64>());
    let sums = parts.iter().take(PARTS.len() - 1).scan(0.0, |sum, part| {
        *sum += part.1;
        Some((*sum / total * 1000.0).round() as u16)
    });
    metered(format!("{name} {:.0}%", largest / total * 100.0), Meter::Parts(sums.chain([1000]).collect()))
}

fn flatten(json: &Value) -> String {
    match json {
        Value::String(text) => text.clone(),
        Value::Array(items) => {
            let separator = if items.iter().any(|item| item.is_array() || item.is_object()) { " · " } else { " " };
            items.iter().map(flatten).collect::<Vec<_>>().join(separator)
        }
        Value::Object(members) => {
            Vec::from_iter(members.iter().map(|(name, value)| format!("{name}={}", flatten(value)))).join(" ")
        }
        other => other.to_string(),
    }
}
