//! Sessions that the tests write, and the viewer on a screen in memory.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use ratatui::buffer::Buffer;
use ratatui::crossterm::event::{Event, KeyCode};
use ratatui::layout::Rect;
pub use serde_json::{Value, json};
use tau_transcript::Transcript;
use tau_transcript::library::Library;
use tau_transcript::pane::{Effect, Viewer};
use tempfile::TempDir;

pub const PIXEL: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

/// Each record is the child of the one before, unless `leaf` is moved. Ids count from `r1`.
pub struct Log {
    pub home: TempDir,
    pub path: PathBuf,
    pub leaf: Option<String>,
    count: u64,
}

pub fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

pub fn call(id: &str, name: &str, arguments: Value) -> Value {
    json!({"type": "toolCall", "id": id, "name": name, "arguments": arguments})
}

/// One member of each item.
pub fn each(items: &Value, member: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[member].clone()).collect()
}

impl Log {
    pub fn new() -> Self {
        let home = TempDir::new().unwrap();
        let (path, cwd) = (home.path().join("session.jsonl"), home.path().join("project"));
        std::fs::create_dir(&cwd).unwrap();
        let header = json!({"type": "session", "version": 3, "id": "this", "cwd": cwd});
        std::fs::write(&path, format!("{header}\n")).unwrap();
        Self { home, path, leaf: None, count: 0 }
    }

    pub fn raw(&self, line: &str) {
        File::options().append(true).open(&self.path).unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    pub fn record(&mut self, mut record: Value) -> String {
        self.count += 1;
        let id = format!("r{}", self.count);
        (record["id"], record["parentId"]) = (json!(id), json!(self.leaf.replace(id.clone())));
        record["timestamp"] = json!("2027-01-02T16:55:00.000Z");
        self.raw(&record.to_string());
        id
    }

    pub fn message(&mut self, mut message: Value) -> String {
        message.as_object_mut().unwrap().entry("timestamp").or_insert(json!(self.count));
        self.record(json!({"type": "message", "message": message}))
    }

    pub fn user(&mut self, words: &str) -> String {
        self.message(json!({"role": "user", "content": words}))
    }

    /// Each costs a cent, and 100 tokens.
    pub fn reply(&mut self, content: Value) -> String {
        let usage = json!({"totalTokens": 100, "cost": {"total": 0.01}});
        self.message(json!({"role": "assistant", "model": "m1", "content": content, "usage": usage}))
    }

    pub fn say(&mut self, words: &str) -> String {
        self.reply(json!([text(words)]))
    }

    pub fn result(&mut self, id: &str, output: &str, more: Value) -> String {
        let mut message = json!({"role": "toolResult", "toolCallId": id, "content": [text(output)]});
        message.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        self.message(message)
    }

    pub fn tool(&mut self, name: &str, arguments: Value, output: &str, more: Value) -> String {
        self.reply(json!([call("call", name, arguments)]));
        self.result("call", output, more)
    }

    pub fn system(&mut self, sections: Value) -> String {
        self.message(json!({"role": "system", "content": "", "sections": sections}))
    }

    pub fn model(&mut self, provider: &str, id: &str) -> String {
        self.record(json!({"type": "model_change", "provider": provider, "modelId": id}))
    }

    pub fn research(&mut self, mut data: Value) {
        data["version"] = json!(1);
        data.as_object_mut().unwrap().entry("sessionId").or_insert(json!("this"));
        self.record(json!({"type": "custom", "customType": "leyline-research", "data": data}));
    }

    pub fn library(&self) -> Library {
        Library { agent_dir: Some(self.home.path().into()), session_dir: Some(self.home.path().into()) }
    }

    pub fn open(&self) -> Transcript {
        Transcript::open(&self.path, None, self.library().catalog()).unwrap()
    }

    pub fn json(&self) -> Value {
        json_of(&self.open())
    }

    pub fn entries(&self) -> Value {
        self.json()["entries"].take()
    }

    /// The calls of the last entry.
    pub fn tools(&self) -> Value {
        self.entries().as_array().unwrap().last().unwrap()["tools"].clone()
    }

    pub fn pane(&self, width: u16, height: u16) -> Pane {
        let viewer = Viewer::new(self.open(), self.library(), self.home.path().join("no-server"));
        let mut pane = Pane { viewer, buffer: Buffer::empty(Rect::new(0, 0, width, height)) };
        pane.screen();
        pane
    }

    /// Something of every kind.
    pub fn varied() -> Self {
        let mut log = Self::new();
        let context = |rule: &str| crate::system::context(&[("AGENTS.md", rule)]);
        log.model("mock", "m1");
        log.system(json!({"preamble": "You are terse.", "project_context": context("Use spaces.\n")}));
        let image = json!({"type": "image", "mimeType": "image/png", "data": PIXEL});
        log.message(json!({"role": "user", "content": [text("Fix the **greeting**."), image]}));
        log.reply(json!([{"type": "thinking", "thinking": "Read it first."}]));
        log.tool("read", json!({"path": "greet.py"}), "def greet():\n    return \"hi\"  # short\n", json!({}));
        log.tool("read", json!({"path": "long.md"}), &"# A heading\n".repeat(450), json!({}));
        let edit = json!({"path": "greet.py", "edits": [{"oldText": "hi", "newText": "hello"}]});
        log.tool("edit", edit, "Replaced.", json!({}));
        log.tool("bash", json!({"command": "pytest -q"}), "1 failed", json!({"isError": true}));
        log.say(
            "## Done\n\nSee [the file](greet.py):\n\n```rust\nfn main() {}\n```\n\n| A | B |\n|---|--:|\n| x | 1 |",
        );
        log.model("mock", "m2");
        log.system(json!({"project_context": context("Use tabs.\n")}));
        log.user("Ask two scouts.");
        let messages = json!([{"role": "assistant", "content": "Found **two**: [one](one.txt)"}]);
        let child = json!({"path": log.home.path().join("child.jsonl"), "cwd": log.home.path().join("project/sub")});
        let results = json!([
            {"agent": "scout", "task": "count them", "status": "done", "messages": messages, "childSession": child},
            {"agent": "scout", "task": "test them", "status": "error", "error": "out of time"},
        ]);
        log.tool("subagent", json!({}), "1/2 succeeded", json!({"details": {"results": results}}));
        log.research(json!({"kind": "source", "source": {"id": 1, "url": "https://a.invalid", "title": "Paper"}}));
        let report = log.say("It holds [1](https://a.invalid) [2](https://b.invalid).");
        log.research(json!({"kind": "report", "reportEntryId": report, "title": "Findings"}));
        log.record(json!({"type": "compaction", "summary": "We greeted.", "tokensBefore": 30040}));
        log.record(json!({"type": "custom_message", "customType": "split-merge-result", "content": "It is stale."}));
        log.message(json!({"role": "assistant", "content": [], "stopReason": "error", "errorMessage": "overloaded"}));
        log
    }

    /// Markup and escapes wherever a session has text.
    pub fn hostile() -> Self {
        let bad = "</script><script>window.ran=1</script><img src=x onerror=window.ran=1><!-- \x1b]0;owned\x07\u{9b}2J";
        let mut log = Self::new();
        log.system(json!({"preamble": bad, bad: bad}));
        log.user(bad);
        log.say(&format!(
            "{bad}\n\n[a](javascript:window.ran=1) [b](JaVa&#9;Script:x) ![c](https://a.invalid/c.png) \
             [d](<https://a.invalid/\" onclick=\"x>) <b>inline</b>\n\n```\"><b>\n{bad}\n```"
        ));
        log.tool(bad, json!({"path": bad}), bad, json!({}));
        let image = json!({"type": "image", "mimeType": "image/svg+xml\" onerror=\"x", "data": bad});
        log.message(json!({"role": "user", "content": [image]}));
        log
    }
}

pub fn json_of(transcript: &Transcript) -> Value {
    let mut output = Vec::new();
    tau_transcript::json::write(transcript, &mut output).unwrap();
    serde_json::from_slice(&output).unwrap()
}

pub struct Pane {
    pub viewer: Viewer,
    pub buffer: Buffer,
}

impl Pane {
    pub fn screen(&mut self) -> String {
        self.buffer.reset();
        self.viewer.draw(&mut self.buffer);
        let rows = self.buffer.content.chunks(self.buffer.area.width.into());
        rows.map(|row| row.iter().map(|cell| cell.symbol()).collect::<String>().trim_end().to_owned() + "\n").collect()
    }

    /// Gives the last key's effect.
    pub fn press(&mut self, keys: &str) -> Option<Effect> {
        let mut effect = None;
        for key in keys.chars() {
            let code = match key {
                '\n' => KeyCode::Enter,
                '\t' => KeyCode::Tab,
                '\x1b' => KeyCode::Esc,
                '↓' => KeyCode::Down,
                letter => KeyCode::Char(letter),
            };
            effect = self.viewer.handle(&Event::Key(code.into()));
            self.screen();
        }
        effect
    }

    #[track_caller]
    pub fn copies(&mut self, keys: &str) -> String {
        let Some(Effect::Copy(text)) = self.press(keys) else { panic!("nothing was copied") };
        text.to_string()
    }

    #[track_caller]
    pub fn shows(&mut self, texts: &[&str]) {
        let screen = self.screen();
        texts.iter().for_each(|text| assert!(screen.contains(text), "no {text:?} in\n{screen}"));
    }

    #[track_caller]
    pub fn lacks(&mut self, text: &str) {
        let screen = self.screen();
        assert!(!screen.contains(text), "{text:?} in\n{screen}");
    }

    /// The first line of the selected row.
    pub fn selection(&mut self) -> String {
        self.screen().lines().find_map(|line| line.strip_prefix("▌ ")).unwrap().to_owned()
    }

    pub fn colour_of(&mut self, text: &str) -> ratatui::style::Color {
        let screen = self.screen();
        let (y, line) = screen.lines().enumerate().find(|(_, line)| line.contains(text)).unwrap();
        self.buffer[(line[..line.find(text).unwrap()].chars().count() as u16, y as u16)].fg
    }
}
