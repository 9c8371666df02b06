//! A page's console: its messages, its exceptions, and what the browser says about it.

use std::collections::VecDeque;

use serde_json::Value;
use tau_protocol::methods::browser::ConsoleEntry;
use tau_protocol::now_ms;

use crate::{list, string};

/// Of errors, and of other messages, so that chatter cannot push an error out.
const MAX_ENTRIES: usize = 1000;
const MAX_TEXT_BYTES: usize = 4096;

#[derive(Default)]
pub struct Console {
    pub entries: VecDeque<ConsoleEntry>,
    pub errors: usize,
}

pub fn is_error(entry: &ConsoleEntry) -> bool {
    entry.level == "error"
}

impl Console {
    pub fn add(&mut self, level: &str, text: &str, source: &str) {
        let cut = |text: &str, limit| text[..text.floor_char_boundary(limit)].to_owned();
        let (text, source) = (cut(text, MAX_TEXT_BYTES), cut(source, MAX_TEXT_BYTES / 8));
        let entry = ConsoleEntry { level: level.to_owned(), text, source, time: now_ms() };
        let error = is_error(&entry);
        if MAX_ENTRIES == if error { self.errors } else { self.entries.len() - self.errors } {
            self.entries.iter().position(|old| is_error(old) == error).and_then(|oldest| self.entries.remove(oldest));
        } else {
            self.errors += usize::from(error);
        }
        self.entries.push_back(entry);
    }

    pub fn clear_errors(&mut self) {
        self.entries.retain(|entry| !is_error(entry));
        self.errors = 0;
    }

    pub fn hear_call(&mut self, call: &Value) {
        let text = format(list(&call["args"]));
        self.add(level(string(&call["type"])), &text, &place(&call["stackTrace"]["callFrames"][0]));
    }

    pub fn hear_exception(&mut self, details: &Value) {
        self.add("error", &exception(details), &place(details));
    }

    pub fn hear_log(&mut self, entry: &Value) {
        // The browser asks for this by itself, so its absence is no fault of the page.
        if !string(&entry["url"]).ends_with("/favicon.ico") {
            self.add(level(string(&entry["level"])), string(&entry["text"]), &place(entry));
        }
    }
}

fn level(name: &str) -> &str {
    match name {
        "error" | "assert" => "error",
        "warning" => "warn",
        "verbose" | "debug" => "debug",
        "info" => name,
        _ => "log",
    }
}

fn place(frame: &Value) -> String {
    match (string(&frame["url"]), frame["lineNumber"].as_u64()) {
        (url, Some(line)) if !url.is_empty() => format!("{url}:{}", line + 1),
        (url, _) => url.to_owned(),
    }
}

pub fn exception(details: &Value) -> String {
    let (opening, thrown) = (string(&details["text"]), describe(&details["exception"]));
    // For a rejected promise, the opening repeats the error's first line.
    let opening = opening.strip_suffix(thrown.lines().next().unwrap_or_default()).unwrap_or(opening);
    format!("{} {thrown}", opening.trim_end()).trim().to_owned()
}

/// Joins the arguments of `console.log`, after filling in `%s` and its kin.
fn format(arguments: &[Value]) -> String {
    let mut rest = arguments.iter().map(describe);
    let first = rest.next().unwrap_or_default();
    let mut pieces = first.split('%');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.starts_with(['s', 'd', 'i', 'f', 'o', 'O', 'c']).then(|| rest.next()).flatten() {
            Some(_) if piece.starts_with('c') => text += &piece[1..],
            Some(argument) => text.extend([&*argument, &piece[1..]]),
            None => text.extend(["%", piece]),
        }
    }
    rest.fold(text, |text, argument| text + " " + &argument)
}

fn describe(object: &Value) -> String {
    let members = |show: fn(&Value) -> String| {
        let more = (object["preview"]["overflow"] == true).then(|| "…".to_owned());
        list(&object["preview"]["properties"]).iter().map(show).chain(more).collect::<Vec<_>>().join(", ")
    };
    match (object.get("value"), object["preview"].is_object(), string(&object["subtype"])) {
        (Some(Value::String(text)), ..) => text.clone(),
        (Some(value), ..) => value.to_string(),
        (None, true, "array") => format!("[{}]", members(|member| string(&member["value"]).to_owned())),
        (None, true, "") => {
            format!("{{{}}}", members(|member| format!("{}: {}", string(&member["name"]), string(&member["value"]))))
        }
        _ => object["description"].as_str().unwrap_or(string(&object["type"])).to_owned(),
    }
}

#[test]
fn chatter_does_not_push_an_error_out() {
    let mut console = Console::default();
    console.add("error", "first", "");
    (0..3 * MAX_ENTRIES).for_each(|_| console.add("log", "more", ""));
    assert_eq!((console.entries.len(), console.errors, &*console.entries[0].text), (MAX_ENTRIES + 1, 1, "first"));
}
