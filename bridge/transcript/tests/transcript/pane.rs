//! The viewer in a terminal.

use ratatui::style::Color;

use crate::support::*;

#[test]
fn markdown_is_rendered_and_wrapped() {
    let mut log = Log::new();
    log.say("# Title\n\n1. a *long* item that has to wrap somewhere\n   - inner\n\n> quote\n\n| A | Bee |\n|---|--:|\n| x | 1 |");
    let expected =
        "Title\n\n1. a long item that has to\n   wrap somewhere\n   • inner\n\n▏ quote\n\nA │ Bee\n──┼────\nx │   1";
    let screen = log.pane(32, 20).screen();
    let lines: Vec<_> = screen.lines().filter_map(|line| line.strip_prefix('▌')).skip(1).collect();
    assert_eq!(lines.iter().map(|line| line.get(1..).unwrap_or("")).collect::<Vec<_>>().join("\n"), expected);
}

#[test]
fn code_is_coloured_by_its_fence_its_path_or_its_look() {
    let mut log = Log::new();
    log.say("```py\nlambda\n```\n```\nfunc main() { x := nil }\n```\n```text\nwhile\n```\n```diff\n-old\n+new\n```");
    log.tool("read", json!({"path": "a.rs"}), "unsafe é \"é\"", json!({}));
    let mut pane = log.pane(60, 40);
    pane.press("\nj\n");
    let colours = ["lambda", "nil", "while", "-old", "+new", "unsafe"].map(|text| pane.colour_of(text));
    assert_eq!(colours, [Color::Magenta, Color::Magenta, Color::Reset, Color::Red, Color::Green, Color::Magenta]);
    for language in "js go c sh rb json toml sql html css md".split(' ') {
        tau_transcript::present::Language::named(language).unwrap().tokens("'é' \\é");
    }
}

#[test]
fn a_folded_activity_shows_its_newest_call_and_its_counts() {
    let mut pane = Log::varied().pane(100, 80);
    pane.press("gjjj");
    assert!(
        pane.selection().starts_with("▸ 4 calls  Bash pytest -q") && pane.selection().ends_with("3 done  1 failed")
    );
    pane.lacks("Edit");
    pane.press("\njjj\n");
    pane.shows(&["Edit  greet.py", "+hello"]);
    pane.press("hh");
    assert!(pane.selection().starts_with("▸ 4 calls"));
}

#[test]
fn a_long_file_is_cut_in_the_list_and_whole_in_the_inspector() {
    let mut log = Log::new();
    log.tool("read", json!({"path": "a.md"}), &("**line**\n\n".repeat(225) + "the end"), json!({}));
    let mut pane = log.pane(60, 20);
    pane.press("\nj\nG");
    pane.shows(&["400 │", "51 more lines"]);
    pane.press("oG");
    pane.shows(&["  line\n", "the end"]);
    pane.press("\tG");
    pane.shows(&["451 │ the end", "**line**"]);
}

#[test]
fn a_lone_subagent_opens_its_inspector_and_from_there_its_child() {
    let (log, mut child) = (Log::varied(), Log::new());
    child.user("the child's prompt");
    std::fs::copy(&child.path, log.home.path().join("child.jsonl")).unwrap();
    let mut pane = log.pane(100, 30);
    pane.press("g]]j\n");
    pane.shows(&["✓  count them", "✗  test them", "Found two"]);
    assert_eq!([pane.copies("y"), pane.copies("Y")], ["Found **two**: [one](one.txt)", "1/2 succeeded"]);
    pane.press("c");
    pane.shows(&["the child's prompt"]);
    pane.press("q\t");
    pane.shows(&["out of time"]);
}

#[test]
fn search_opens_what_is_folded_and_goes_round() {
    let mut log = Log::new();
    log.tool("bash", json!({"command": "x"}), &format!("Needle 1{}needle 2", "\n.".repeat(50)), json!({}));
    (0..20).for_each(|_| drop(log.user("hay")));
    log.say("needle 3");
    let mut pane = log.pane(60, 14);
    for (keys, found) in [("g/needle\n", "Needle 1"), ("n", "needle 2"), ("n", "needle 3"), ("n", "Needle 1")] {
        pane.press(keys);
        assert_eq!(pane.colour_of(found), Color::Black);
    }
    pane.press("/Hay\n");
    pane.shows(&["No match for Hay"]);
}

#[test]
fn the_pickers_show_another_branch_and_another_session() {
    let (mut log, mut other) = (Log::new(), Log::new());
    let root = log.user("root");
    log.user("first try");
    log.leaf = Some(root);
    log.user("second try");
    other.user("another day");
    std::fs::copy(&other.path, log.home.path().join("other.jsonl")).unwrap();
    let mut pane = log.pane(80, 20);
    pane.press("b↓\n");
    pane.shows(&["first try", "earlier branch"]);
    pane.press("sday\n");
    assert!(pane.viewer.file().ends_with("other.jsonl"));
}

#[test]
fn markup_and_escapes_are_shown_as_text() {
    let mut pane = Log::hostile().pane(160, 80);
    pane.press("k\nj\n");
    pane.shows(&["␛]0;owned␇\u{fffd}2J", "<script>window.ran=1</script>"]);
    for keys in ["", "r", "\x1bp", "\x1bb"] {
        pane.press(keys);
        assert!(!pane.screen().replace('\n', "").contains(char::is_control));
    }
}

#[test]
fn every_key_works_at_any_size_and_on_an_empty_session() {
    for log in [Log::varied(), Log::hostile(), Log::new()] {
        for (width, height) in [(1, 1), (4, 5), (12, 6), (40, 9)] {
            let mut pane = log.pane(width, height);
            pane.press("kk\n\x1bg jjj\njj\njo\trG\x1b/e\nnN[]hlp\t\x1bS\x1b?\x1bb↓\nG");
            assert_eq!(pane.screen().lines().count(), usize::from(height));
        }
    }
}
