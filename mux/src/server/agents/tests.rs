//! The built-in rules, on screens laid out as the real programs draw them.

use tau_panes::history::History;
use tau_panes::{Size, Terminal};
use tau_protocol::methods::agent::AgentState::{self, Blocked, Failed, Idle, Working};

use super::Kinds;
use super::prompt::shows;
use super::rules::Picture;

fn read(agent: &str, screen: &str) -> (Option<AgentState>, Option<String>) {
    let mut terminal = Terminal::new(Size::new(70, 30), History::default());
    terminal.feed(screen.replace('\n', "\r\n").as_bytes());
    let (kinds, picture) = (Kinds::default(), Picture::of(&terminal));
    let kind = kinds.get(agent).unwrap();
    (kind.read(&picture).map(|reading| reading.state), kind.draft(&picture))
}

/// Each agent's input box and footer, with `{}` for what is typed, and the hint that stands there when nothing is.
const BOXES: [(&str, &str, &str); 5] = [
    ("pi", "──────\n{}\n──────\n~/work\n1.0%/128k    (mock) m1", ""),
    ("claude", "──────\n❯\u{a0}{}\n──────\n  ⏸ manual mode on", "\x1b[7mT\x1b[27;2mry \"fix it\"\x1b[m"),
    ("codex", "› {}\n\n  m1 default · ~/work\n  ? for shortcuts", "\x1b[2mAsk Codex to do anything\x1b[m"),
    ("gemini", "──────\n▄▄▄▄▄▄\n > {}\n▀▀▀▀▀▀\n workspace\n ~/work", "  Type your message or @path/to/file"),
    ("opencode", "  ┃\n  ┃  {}\n  ┃\n  ┃  Build · m1 mock\n  ╹▀▀▀▀▀\n   ~/work    ctrl+p commands", "Ask anything…"),
];

const DIALOGS: [(&str, &str); 7] = [
    ("claude", " Do you want to proceed?\n ❯ 1. Yes\n   2. No\n\n tab to amend · esc to cancel"),
    ("claude", "  Which?\n  ❯ 1. A\n    2. B\n\n  ↑/↓ to navigate · enter to select · esc to cancel"),
    ("codex", "  $ touch x\n\n› 1. Yes, proceed (y)\n  2. No (esc)\n\n  Press enter to confirm or esc to cancel"),
    ("codex", "  Hooks need review\n\n› 1. Review hooks\n  2. Trust all and continue\n\n  enter confirm · esc skip"),
    ("gemini", "╭────╮\n│ Allow execution? │\n│ ● 1. Allow once │\n│   2. No │\n╰────╯"),
    ("gemini", " ╭────╮\n │ ● 1. Trust folder (work) │\n │   2. Don't trust │\n ╰────╯"),
    ("opencode", "  ┃  △ Permission required\n  ┃  $ touch x\n  ┃   Allow once   Allow always   Reject\n  ┃"),
];

fn above_box(agent: &str, text: &str) -> String {
    let (_, frame, hint) = BOXES.iter().find(|(name, ..)| *name == agent).unwrap();
    format!("{text}\n\n{}", frame.replace("{}", hint))
}

#[test]
fn a_hint_is_no_draft() {
    for (agent, frame, _) in BOXES {
        assert_eq!(read(agent, &above_box(agent, "hello")), (Some(Idle), Some(String::new())), "{agent}");
        assert_eq!(read(agent, &frame.replace("{}", "half a")), (Some(Idle), Some("half a".into())), "{agent}");
        assert_eq!(read(agent, "Loading"), (None, None), "{agent}");
    }
}

#[test]
fn a_dialog_blocks_and_the_same_words_in_an_answer_do_not() {
    for (agent, dialog) in DIALOGS {
        assert_eq!(read(agent, dialog).0, Some(Blocked), "{dialog}");
        assert_eq!(read(agent, &above_box(agent, dialog)).0, Some(Idle), "{dialog}");
    }
}

#[test]
fn status_lines_and_errors_are_read() {
    let cases = [
        ("claude", "✻ Pouncing…\n  ⎿  Tip: Start small", Working),
        ("claude", "∷ API Error: 400 no", Failed),
        ("claude", "∷ API Error: 400 no\n\n❯ again\n\n● Fine", Idle),
        ("codex", "• Working (2s • esc to interrupt)", Working),
        ("codex", "■ {\"type\": \"error\"}", Failed),
        ("codex", "■ Conversation interrupted - use /feedback", Idle),
        ("gemini", " ⠹ Thinking... (esc to cancel, 1s)", Working),
        ("gemini", "✕ [API Error: no]\nℹ This request failed.", Failed),
        ("gemini", "✕ [API Error: no]\n▄▄▄▄\n > again\n▀▀▀▀\n✦ Fine", Idle),
        ("opencode", "  ┃\n  ┃  no\n  ┃\n\n     ▣  Build · m1", Failed),
        ("opencode", "  ┃\n  ┃  go\n  ┃\n\n     ▣  Build · m1 · interrupted", Idle),
        ("pi", " Error: 400: no\n\n If this looks like a pi bug, use /bug", Failed),
    ];
    for (agent, text, state) in cases {
        assert_eq!(read(agent, &above_box(agent, text)).0, Some(state), "{agent}: {text}");
    }
    assert_eq!(read("pi", "── ⠴ Working ───\n\n──────\n~/work").0, Some(Working));
    assert_eq!(read("opencode", &above_box("opencode", "").replace("~/work", "■■⬝⬝  esc interrupt")).0, Some(Working));
}

#[test]
fn a_box_shows_a_prompt_wrapped_scrolled_or_as_a_label() {
    for draft in ["one two three", "one tw o three", "two three", "[Pasted text #1 +2 lines]"] {
        assert!(shows(draft, "one\ntwo  three"), "{draft}");
    }
    for draft in ["", "one two", "x one two three", "x [paste #1]", "[paste #1] [paste #2]"] {
        assert!(!shows(draft, "one\ntwo  three"), "{draft}");
    }
}
