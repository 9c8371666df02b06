//! OpenAI's chat completions, as pi calls them.

use super::{Answer, Api, Turn, content};
use crate::support::{Value, json};

pub const API: Api = Api { read, write, shell: ("bash", "command") };

fn read(body: &Value) -> Turn {
    let mut turn = Turn::new(body);
    for message in body["messages"].as_array().unwrap() {
        if message["role"] == "user" {
            turn.add_prompt(content(&message["content"]));
        } else if message["role"] == "tool" {
            turn.tool_results.push(content(&message["content"]));
        }
    }
    turn
}

fn write(turn: &Turn, answer: Answer) -> String {
    let (delta, finish_reason) = match answer {
        Answer::Text(text) => (json!({"content": text}), "stop"),
        Answer::Call(name, arguments) => {
            let id = turn.call_id();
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
