//! OpenAI's responses, as Codex calls them.

use super::{Answer, Api, Turn, content, named_events};
use crate::support::{Value, json};

pub const API: Api = Api { read, write, shell: ("exec_command", "cmd") };

/// How the user messages begin that Codex writes itself.
const CONTEXT: [&str; 3] = ["<environment_context>", "<turn_aborted>", "# AGENTS.md"];

fn read(body: &Value) -> Turn {
    let mut turn = Turn::new(body);
    for item in body["input"].as_array().unwrap() {
        let text = content(&item["content"]);
        if item["role"] == "user" && !CONTEXT.iter().any(|opening| text.starts_with(opening)) {
            turn.add_prompt(text);
        } else if item["type"] == "function_call_output" {
            turn.tool_results.push(content(&item["output"]));
        }
    }
    turn
}

fn write(turn: &Turn, answer: Answer) -> String {
    let id = turn.call_id();
    let item = match answer {
        Answer::Text(text) => {
            let content = json!([{"type": "output_text", "text": text}]);
            json!({"type": "message", "id": format!("reply_to_{id}"), "role": "assistant", "content": content})
        }
        Answer::Call(name, arguments) => {
            // Codex gives each MCP server a namespace.
            let (namespace, name) = name.rsplit_once("__").map_or((None, name), |(server, tool)| (Some(server), tool));
            let arguments = arguments.to_string();
            json!({"type": "function_call", "call_id": id, "namespace": namespace, "name": name, "arguments": arguments})
        }
    };
    let usage = json!({"input_tokens": 100, "output_tokens": 10, "total_tokens": 110});
    named_events(&[
        json!({"type": "response.created", "response": {"id": id}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": id, "usage": usage}}),
    ])
}
