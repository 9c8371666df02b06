//! OpenAI's chat completions, as pi calls them.

use super::{Reply, Turn};
use crate::support::{Value, json, text};

fn content(message: &Value) -> String {
    match &message["content"] {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        plain => text(plain),
    }
}

pub fn turn(body: Value) -> Turn {
    let (mut prompts, mut tool_results) = (Vec::new(), Vec::new());
    for message in body["messages"].as_array().unwrap() {
        if message["role"] == "user" {
            prompts.push(content(message));
            tool_results.clear();
        } else if message["role"] == "tool" {
            tool_results.push(content(message));
        }
    }
    Turn { prompts, tool_results, body }
}

pub fn events(turn: &Turn, reply: Reply) -> String {
    let (delta, finish_reason) = match reply {
        Reply::Text(text) => (json!({"content": text}), "stop"),
        Reply::Call(name, arguments) => {
            let id = format!("call_{}_{}", turn.prompts.len(), turn.tool_results.len());
            let function = json!({"name": name, "arguments": arguments.to_string()});
            (json!({"tool_calls": [{"index": 0, "id": id, "type": "function", "function": function}]}), "tool_calls")
        }
    };
    let first = json!({"id": "reply", "choices": [{"index": 0, "delta": delta}]});
    let last = json!({
        "id": "reply",
        "choices": [{"index": 0, "delta": {}, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10},
    });
    format!("data: {first}\n\ndata: {last}\n\ndata: [DONE]\n\n")
}
