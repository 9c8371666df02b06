//! The outer terminal's answers to tau's own queries.

use super::params::Params;
use crate::Rgb;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    /// DA1: the conformance level, then the features.
    PrimaryAttributes(Vec<u16>),
    /// DECRPM for a private mode.
    Mode {
        mode: u16,
        state: ModeState,
    },
    KittyKeyboard(u8),
    /// XTVERSION.
    Version(String),
    Foreground(Rgb),
    Background(Rgb),
    Palette {
        index: u8,
        color: Rgb,
    },
    CellPixels {
        width: u16,
        height: u16,
    },
    ColorScheme {
        dark: bool,
    },
    /// XTGETTCAP. A known capability without a value has an empty one.
    Capability {
        name: String,
        value: Option<String>,
    },
    /// The kitty graphics protocol. The message is `OK` or an error.
    Graphics {
        id: Option<u32>,
        message: String,
    },
    /// Any other sequence that is no key, whole.
    Other(Vec<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModeState {
    Unknown,
    Set,
    Reset,
    AlwaysSet,
    AlwaysReset,
}

impl ModeState {
    /// Whether the mode is on or can be turned on.
    pub fn is_supported(self) -> bool {
        matches!(self, Self::Set | Self::Reset | Self::AlwaysSet)
    }
}

impl Reply {
    pub(super) fn from_csi(params: Params, last: u8, raw: &[u8]) -> Self {
        csi(params.0, last).unwrap_or_else(|| Self::Other(raw.to_vec()))
    }

    pub(super) fn from_string(raw: &[u8]) -> Self {
        let terminator = if raw.ends_with(b"\x07") { 1 } else { 2 };
        let body = String::from_utf8_lossy(&raw[2..raw.len() - terminator]);
        let reply = match raw[1] {
            b']' => osc(&body),
            b'P' => dcs(&body),
            _ => apc(&body),
        };
        reply.unwrap_or_else(|| Self::Other(raw.to_vec()))
    }
}

fn csi(body: &str, last: u8) -> Option<Reply> {
    let params = Params(body.trim_start_matches('?').trim_end_matches('$'));
    Some(match (body.as_bytes(), last) {
        ([b'?', ..], b'c') => Reply::PrimaryAttributes(params.list()),
        ([b'?', .., b'$'], b'y') => {
            let state = match params.get(1)? {
                1 => ModeState::Set,
                2 => ModeState::Reset,
                3 => ModeState::AlwaysSet,
                4 => ModeState::AlwaysReset,
                _ => ModeState::Unknown,
            };
            Reply::Mode { mode: params.short(0)?, state }
        }
        ([b'?', ..], b'u') => Reply::KittyKeyboard(params.get(0)?.try_into().ok()?),
        (b"?997;1", b'n') => Reply::ColorScheme { dark: true },
        (b"?997;2", b'n') => Reply::ColorScheme { dark: false },
        ([b'6', b';', ..], b't') => Reply::CellPixels { width: params.short(2)?, height: params.short(1)? },
        _ => return None,
    })
}

fn osc(body: &str) -> Option<Reply> {
    Some(match body.split_once(';')? {
        ("10", spec) => Reply::Foreground(color(spec)?),
        ("11", spec) => Reply::Background(color(spec)?),
        ("4", rest) => {
            let (index, spec) = rest.split_once(';')?;
            Reply::Palette { index: index.parse().ok()?, color: color(spec)? }
        }
        _ => return None,
    })
}

/// Reads `rgb:R/G/B` with one to four hexadecimal digits a channel, rxvt's `rgba:` and `#RRGGBB`.
fn color(spec: &str) -> Option<Rgb> {
    if let Some(digits) = spec.strip_prefix('#') {
        return <[u8; 3]>::try_from(unhex(digits)?).ok().map(|[red, green, blue]| Rgb(red, green, blue));
    }
    let mut channels = spec.strip_prefix("rgb:").or_else(|| spec.strip_prefix("rgba:"))?.split('/').map(|digits| {
        let value = u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() <= 4)?;
        // Four digits are the eight-bit value twice, or that value and zeroes.
        Some(if digits.len() == 1 { value * 0x11 } else { value >> (4 * (digits.len() - 2)) } as u8)
    });
    Some(Rgb(channels.next()??, channels.next()??, channels.next()??))
}

fn dcs(body: &str) -> Option<Reply> {
    if let Some(version) = body.strip_prefix(">|") {
        return Some(Reply::Version(version.to_owned()));
    }
    let (kind, rest) = body.split_at_checked(3)?;
    let text = |digits| String::from_utf8(unhex(digits)?).ok();
    Some(match kind {
        "0+r" => Reply::Capability { name: text(rest)?, value: None },
        "1+r" => {
            let (name, value) = rest.split_once('=').unwrap_or((rest, ""));
            Reply::Capability { name: text(name)?, value: Some(text(value)?) }
        }
        _ => return None,
    })
}

fn apc(body: &str) -> Option<Reply> {
    let (keys, message) = body.strip_prefix('G')?.split_once(';')?;
    let id = keys.split(',').find_map(|pair| pair.strip_prefix("i=")?.parse().ok());
    Some(Reply::Graphics { id, message: message.to_owned() })
}

fn unhex(digits: &str) -> Option<Vec<u8>> {
    (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok()).collect()
}
