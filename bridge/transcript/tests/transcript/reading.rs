//! Reading session files, whole or damaged.

use std::io::Write;

use tau_transcript::session::{Change, Session};
use tempfile::NamedTempFile;

const HEADER: &str = r#"{"type":"session","version":3,"id":"s","cwd":"/p"}"#;

fn line(id: &str, parent: Option<&str>) -> String {
    serde_json::json!({"type": "custom", "customType": "x", "id": id, "parentId": parent}).to_string() + "\n"
}

fn file(text: &str) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(text.as_bytes()).unwrap();
    file
}

fn open(lines: &[String]) -> Session {
    Session::open(file(&format!("{HEADER}\n{}", lines.concat())).path()).unwrap()
}

fn active(session: &Session) -> Vec<&str> {
    session.active_branch().iter().map(|record| record.id.as_str()).collect()
}

#[test]
fn the_active_branch_is_the_chain_from_the_last_record() {
    let session = open(&[line("a", None), line("b", Some("a")), line("c", Some("a"))]);
    assert_eq!(active(&session), ["a", "c"]);
    assert_eq!(session.branch("b").len(), 2);
}

#[test]
fn a_line_written_in_pieces_is_read_once_it_is_whole() {
    let mut file = file(&format!("{HEADER}\n{}", line("a", None)));
    let mut session = Session::open(&file).unwrap();
    let next = line("é", Some("a"));
    let mut changes = Vec::new();
    for byte in next.bytes() {
        file.write_all(&[byte]).unwrap();
        changes.push(session.follow().unwrap());
    }
    changes.retain(|change| *change != Change::Unchanged);
    assert_eq!(changes, [Change::Appended(1)]);
    assert_eq!((active(&session), session.torn_lines()), (vec!["a", "é"], 0));
}

#[test]
fn a_rewritten_file_is_read_again() {
    let file = file(&format!("{HEADER}\n{}", line("a", None)));
    let mut session = Session::open(&file).unwrap();
    std::fs::write(&file, format!("{HEADER}\n{}{}", line("x", None), line("y", Some("x")))).unwrap();
    assert_eq!(session.follow().unwrap(), Change::Replaced);
    assert_eq!(active(&session), ["x", "y"]);
}

#[test]
fn a_torn_line_is_counted_and_does_not_cut_off_the_history_before_it() {
    let session = open(&[line("a", None), "{\"type\":\"message\",\"id\":\"b\n".into(), line("c", Some("b"))]);
    assert_eq!((active(&session), session.torn_lines()), (vec!["a", "c"], 1));
    assert_eq!(session.lineage(session.leaf()).missing_parents, 1);
}

#[test]
fn a_parent_cycle_ends_the_walk() {
    let session = open(&[line("a", Some("b")), line("b", Some("a"))]);
    assert_eq!(active(&session), ["a", "b"]);
    assert!(session.lineage(session.leaf()).cycle);
}

#[test]
fn crlf_a_byte_order_mark_and_blank_lines_change_nothing() {
    let text = format!("\u{feff}{HEADER}\n\n{}{}", line("a", None), line("b", Some("a"))).replace('\n', "\r\n");
    let session = Session::open(file(&text).path()).unwrap();
    assert_eq!((active(&session), session.torn_lines()), (vec!["a", "b"], 0));
    assert_eq!(session.records()[0].line(), line("a", None).trim_end());
}

#[test]
fn version_one_is_a_single_chain() {
    let session = open(&["{\"type\":\"message\"}\n".repeat(3)]);
    assert_eq!(active(&session).len(), 3);
}

#[test]
fn half_a_surrogate_pair_becomes_a_replacement_character() {
    let session = open(&[r#"{"type":"custom","id":"a","data":"\ud83d\ude00 \\ud83d \ud83d"}"#.into()]);
    assert_eq!(session.records()[0].value()["data"], "😀 \\ud83d \u{fffd}");
}

#[test]
fn other_files_are_refused_by_name() {
    for (text, why) in [("", "it is empty"), ("# Notes\n", "not a session header"), ("{}\n", "not a session header")] {
        let error = Session::open(file(text).path()).unwrap_err().to_string();
        assert!(error.contains("is not a pi session") && error.ends_with(why), "{error}");
    }
}
