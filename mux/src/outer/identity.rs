//! Which terminal this is, from its environment or its own word, and what it is known to do that cannot be asked.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tau_themes::Depth;

use super::NotificationSequence::{self, Osc9, Osc99, Osc777};
use super::{Capabilities, Drawing, text::plain};

/// Longer than any real terminal's name and version.
const MAX_NAME_CHARS: usize = 64;
/// The first VTE with undercurls; links came earlier.
const RICH_VTE: u32 = 5200;

/// How much a terminal can be sent without printing some of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Tolerance {
    /// Kernel consoles and real VTs: no strings, and no private markers but `?`.
    Console,
    /// Apple's Terminal: OSC too.
    Basic,
    /// Probably private markers too, but maybe no intermediate bytes or DCS.
    Unproven,
    /// Skips whatever it does not know.
    Full,
}

struct Known {
    /// Lower case, as found in `TERM`, `TERM_PROGRAM` or the answer to XTVERSION.
    name: &'static str,
    clipboard: bool,
    repeats: bool,
    notifications: Option<NotificationSequence>,
}

const fn known(
    name: &'static str,
    clipboard: bool,
    repeats: bool,
    notifications: Option<NotificationSequence>,
) -> Known {
    Known { name, clipboard, repeats, notifications }
}

/// Each of these takes true colour, styled underlines and links, and always speaks UTF-8.
const RICH_TERMINALS: [Known; 14] = [
    known("kitty", true, true, Some(Osc99)),
    known("ghostty", true, true, Some(Osc777)),
    known("wezterm", true, true, Some(Osc777)),
    known("foot", true, true, Some(Osc777)),
    known("iterm", true, false, Some(Osc9)),
    known("alacritty", true, true, None),
    known("contour", true, true, Some(Osc777)),
    known("mintty", true, true, None),
    known("vscode", true, false, None),
    known("windows terminal", true, false, None),
    known("vte", false, false, None),
    known("zellij", true, false, None),
    known("tmux", false, false, None),
    known("tau", true, true, Some(Osc777)),
];

/// First guesses. Anything that can be asked starts out as missing.
pub(super) fn guess(env: &BTreeMap<String, String>) -> (Capabilities, Tolerance) {
    let var = |name: &str| env.get(name).map(String::as_str).filter(|value| !value.is_empty());
    let term = var("TERM").unwrap_or("xterm");
    let term_is = |prefixes: &[&str]| prefixes.iter().any(|prefix| term.starts_with(prefix));
    let console = term_is(&["linux", "cons25", "wsvt", "ansi", "dumb", "vt1", "vt2", "vt3", "vt4", "vt5"]);
    // What a multiplexer inherited describes the terminal outside it.
    let gnu_screen = term_is(&["screen"]) && var("TMUX").is_none();
    let program = var("TERM_PROGRAM").filter(|_| !console && !gnu_screen);
    let name = match program {
        _ if console || gnu_screen => term,
        _ if term_is(&["tmux", "screen"]) => "tmux",
        Some(program) => program,
        None if var("VTE_VERSION").and_then(|version| version.parse().ok()) >= Some(RICH_VTE) => "VTE",
        None if var("WT_SESSION").is_some() => "Windows Terminal",
        None => term,
    };
    let announced = matches!(var("COLORTERM"), Some("truecolor" | "24bit")) && !console && !gnu_screen;
    let depth = match () {
        _ if announced || term.ends_with("-direct") => Depth::TrueColor,
        _ if term.contains("256") => Depth::Ansi256,
        _ if term_is(&["dumb", "vt"]) && console || term.ends_with("-m") || term.ends_with("-mono") => Depth::Mono,
        _ => Depth::Ansi16,
    };
    // With no locale at all, as in most containers, the terminal is still a modern one.
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(var);
    let utf8 = locale.is_none_or(|locale| locale.to_ascii_lowercase().replace('-', "").contains("utf8"));
    let mut tolerance = match () {
        _ if console => Tolerance::Console,
        _ if name == "Apple_Terminal" => Tolerance::Basic,
        // Over SSH, Apple's Terminal may announce true colour without its name.
        _ if announced && var("SSH_TTY").or(var("SSH_CONNECTION")).is_none() => Tolerance::Full,
        _ => Tolerance::Unproven,
    };
    let mut capabilities = Capabilities {
        drawing: Drawing {
            depth,
            utf8,
            italics: !console && !gnu_screen,
            erases_in_color: term_is(&["xterm", "linux", "rxvt", "st-", "putty"]) && tolerance != Tolerance::Basic,
            cursor_shapes: tolerance == Tolerance::Full,
            ..Drawing::PLAIN
        },
        no_color: var("NO_COLOR").is_some(),
        version: plain(program.and(var("TERM_PROGRAM_VERSION")).unwrap_or_default(), MAX_NAME_CHARS),
        ..Capabilities::default()
    };
    if recognise(name, &mut capabilities) {
        tolerance = Tolerance::Full;
    }
    (capabilities, tolerance)
}

/// Takes the answer to XTVERSION, `name(version)` or `name version`, which outranks the environment.
pub(super) fn introduce(answer: &str, capabilities: &mut Capabilities) {
    let (name, version) = answer.split_once(['(', ' ']).unwrap_or((answer, ""));
    capabilities.version = plain(version.trim_end_matches(')'), MAX_NAME_CHARS);
    if !recognise(name, capabilities) && name == "XTerm" {
        // It may have been started from a richer terminal, whose variables it passes on.
        let drawing = &mut capabilities.drawing;
        (drawing.styled_underlines, drawing.hyperlinks, drawing.repeats) = (false, false, true);
        (capabilities.clipboard, capabilities.notifications) = (false, None);
        drawing.depth = drawing.depth.max(Depth::Ansi256);
    }
}

fn recognise(name: &str, capabilities: &mut Capabilities) -> bool {
    capabilities.name = plain(name, MAX_NAME_CHARS);
    let name = name.to_ascii_lowercase();
    let name = name.strip_prefix("xterm-").unwrap_or(&name);
    let Some(known) = RICH_TERMINALS.iter().find(|known| name.starts_with(known.name)) else { return false };
    (capabilities.clipboard, capabilities.notifications) = (known.clipboard, known.notifications);
    capabilities.drawing = Drawing {
        depth: Depth::TrueColor,
        utf8: true,
        italics: true,
        styled_underlines: true,
        hyperlinks: true,
        erases_in_color: true,
        repeats: known.repeats,
        cursor_shapes: true,
        ..capabilities.drawing
    };
    true
}

/// Whether the terminal can be asked about kitty graphics. tmux and Screen would take the question for a title.
pub(super) fn skips_apc(capabilities: &Capabilities) -> bool {
    !["tmux", "screen"].iter().any(|name| capabilities.name.starts_with(name))
}
