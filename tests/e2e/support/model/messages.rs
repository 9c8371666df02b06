//! Anthropic's messages, as Claude Code calls them.

use super::{Answer, Api, Turn, content, named_events};
use crate::support::{Value, json};

pub const API: Api = Api { read, write, shell: ("Bash", "command") };

fn read(body: &Value) -> Turn {
    let mut turn = Turn::new(body);
    for message in body["messages"].as_array().unwrap().iter().filter(|message| message["role"] == "user") {
        let whole = [json!({"text": message["content"]})];
        for part in message["content"].as_array().map_or(&whole[..], Vec::as_slice) {
            match part["text"].as_str() {
                Some(text) if text.starts_with("<system-reminder>") => {}
                Some(text) => turn.add_prompt(text.to_owned()),
                None if part["type"] == "tool_result" => turn.tool_results.push(content(&part["content"])),
                None => {}
            }
        }
    }
    turn
}

fn write(turn: &Turn, answer: Answer) -> String {
    let (block, delta, stop_reason) = match answer {
        Answer::Text(text) => {
            (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": text}), "end_turn")
        }
        Answer::Call(name, arguments) => (
            json!({"type": "tool_use", "id": turn.call_id(), "name": name, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": arguments.to_string()}),
            "tool_use",
        ),
    };
    // Claude Code merges messages that share an id.
    let message = json!({
        "id": format!("reply_to_{}", turn.call_id()),
        "type": "message",
        "role": "assistant",
        "model": turn.body["model"],
        "content": [],
        "usage": {"input_tokens": 100, "output_tokens": 0},
    });
    named_events(&[
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": {"output_tokens": 10}}),
        json!({"type": "message_stop"}),
    ])
}
