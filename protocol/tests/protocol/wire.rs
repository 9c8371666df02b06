//! Requests and replies in both dialects.

use serde_json::{Value, json};
use tau_protocol::wire::{self, Incoming, MAX_REQUEST_BYTES, Rejected, Request};

/// What a server whose every method returns its own name would answer.
fn answer(line: impl AsRef<[u8]>) -> String {
    fn reply(out: &mut Vec<u8>, request: Result<Request, Rejected>) {
        match request {
            Ok(Request { reply_to: Some(to), method, .. }) => wire::write_result(out, &to, &method),
            Ok(_) => {}
            Err(rejected) => wire::write_error(out, &rejected.reply_to, &rejected.error),
        }
    }
    let (mut out, mut replies) = (Vec::new(), Vec::new());
    match wire::parse(line.as_ref()) {
        Incoming::Blank => {}
        Incoming::Single(request) => reply(&mut out, request),
        Incoming::Batch(requests) => {
            requests.into_iter().for_each(|request| reply(&mut replies, request));
            wire::write_batch(&mut out, &replies);
        }
    }
    String::from_utf8(out).unwrap()
}

fn parsed(line: impl AsRef<[u8]>) -> Value {
    serde_json::from_str(&answer(line)).unwrap()
}

#[test]
fn each_dialect_is_answered_in_kind() {
    assert_eq!(answer(r#"{"id":"1","method":"m","__token":"t"}"#), "{\"id\":\"1\",\"result\":\"m\"}\n");
    assert_eq!(answer(r#"{"jsonrpc":"2.0","id":1,"method":"m"}"#), "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":\"m\"}\n");
}

#[test]
fn an_id_comes_back_digit_for_digit() {
    assert!(answer(r#"{"id":123456789012345678901234567890,"method":"m"}"#).contains("123456789012345678901234567890"));
}

#[test]
fn only_json_rpc_has_notifications() {
    assert_eq!(answer(r#"{"jsonrpc":"2.0","method":"m"}"#), "");
    assert_eq!(parsed(r#"{"jsonrpc":"2.0","id":null,"method":"m"}"#), json!({"jsonrpc":"2.0","id":null,"result":"m"}));
    assert_eq!(parsed(r#"{"method":"m"}"#)["id"], 0);
    assert_eq!(parsed(r#"{"id":null,"method":"m"}"#)["id"], 0);
}

#[test]
fn blank_lines_and_carriage_returns_are_skipped() {
    assert_eq!(answer(" \r\n"), "");
    assert_eq!(parsed("{\"id\":1,\"method\":\"m\"}\r\n")["result"], "m");
}

#[test]
fn tau_mux_clients_get_only_ascii() {
    let line = r#"{"id":1,"method":"é界🦀"}"#;
    assert!(answer(line).is_ascii());
    assert_eq!(parsed(line)["result"], "é界🦀");
}

#[test]
fn a_batch_is_answered_in_one_line_without_its_notifications() {
    let replies = parsed(r#"[{"jsonrpc":"2.0","id":1,"method":"a"},{"jsonrpc":"2.0","method":"b"},7]"#);
    assert_eq!(replies.as_array().unwrap().len(), 2);
    assert_eq!(replies[0]["result"], "a");
    assert_eq!(replies[1]["error"]["code"], -32600);
    assert_eq!(answer(r#"[{"jsonrpc":"2.0","method":"b"}]"#), "");
}

#[test]
fn faulty_json_rpc_gets_the_standard_codes() {
    for (line, id, code) in [
        (r#"{"jsonrpc":"2.0","id":1,"#, json!(null), -32700),
        ("[1,", json!(null), -32700),
        ("[]", json!(null), -32600),
        (r#"{"jsonrpc":"2.0","id":4}"#, json!(4), -32600),
        (r#"{"jsonrpc":"2.0","method":1}"#, json!(null), -32600),
        (r#"{"jsonrpc":"1.0","id":5,"method":"m"}"#, json!(5), -32600),
        (r#"{"jsonrpc":"2.0","id":{},"method":"m"}"#, json!(null), -32600),
        (r#"{"jsonrpc":"2.0","id":6,"method":"m","caller":"ws:1"}"#, json!(6), -32600),
    ] {
        let reply = parsed(line);
        assert_eq!((&reply["id"], &reply["error"]["code"]), (&id, &json!(code)), "{line}");
    }
}

#[test]
fn anything_else_that_is_faulty_gets_a_string_under_id_zero() {
    for line in [&b"nonsense"[..], b"42", b"null", b"{}", b"{\"method\":\"\xff\"}", b"\0"] {
        let reply = parsed(line);
        assert!(reply["id"] == 0 && reply["error"].is_string(), "{reply}");
    }
}

#[test]
fn a_line_may_fill_the_limit_but_not_pass_it() {
    let start = r#"{"id":1,"method":"m""#;
    let line = |length: usize| start.to_owned() + &" ".repeat(length - start.len() - 1) + "}";
    assert_eq!(parsed(line(MAX_REQUEST_BYTES))["result"], "m");
    assert!(parsed(line(MAX_REQUEST_BYTES + 1))["error"].as_str().unwrap().contains("1 MiB"));
}
