//! The agent bridge, mostly through real pi on an attached screen.

mod browser;
mod gate;
mod observe;
mod plans;
mod protocol;
mod telegram;
mod tools;

use std::cell::Cell;

use crate::support::model::{Model, Reply, Turn};
use crate::support::*;

/// A prompt is the name of a file in `prompts`, which holds `[TOOL, ARGUMENTS]`, or a text to answer with.
fn obedient(home: std::path::PathBuf) -> impl Fn(&Turn) -> Reply {
    move |turn| {
        let script = std::fs::read(home.join("prompts").join(turn.prompt().replace(['/', '\0'], "")));
        match script.map_or(Value::Null, |script| serde_json::from_slice(&script).unwrap()) {
            _ if turn.is_aside() => Reply::Text(format!("\"Label by {}\"", text(&turn.body["model"]))),
            _ if turn.prompt() == "fail" => Reply::Error(400, "no such luck"),
            Value::Array(call) if turn.tool_results.is_empty() => Reply::Call(text(&call[0]).leak(), call[1].clone()),
            Value::String(answer) => Reply::Text(answer),
            _ => Reply::Text("Understood.".into()),
        }
    }
}

/// pi, with a model that does what the test says.
struct Rig {
    terminal: Terminal,
    tau: Sandbox,
    model: Model,
    prompts: Cell<usize>,
}

impl Rig {
    fn start(prepare: impl FnOnce(&mut Sandbox)) -> Self {
        Self::start_with(prepare, |tau| tau.open_pi(""))
    }

    fn start_with(prepare: impl FnOnce(&mut Sandbox), open: impl FnOnce(&mut Sandbox) -> Terminal) -> Self {
        let mut tau = Sandbox::new();
        let model = Model::start(obedient(tau.home.clone()));
        tau.use_bridged_pi(&model);
        tau.write(".config/tau/config.toml", "[sidebar]\nwidth = 44\n");
        prepare(&mut tau);
        tau.start();
        Self { terminal: open(&mut tau), tau, model, prompts: Cell::new(0) }
    }

    fn prompt(&self) -> String {
        format!("job {}.", self.prompts.get())
    }

    fn submit(&self, script: Value) {
        self.prompts.set(self.prompts.get() + 1);
        self.tau.write(&format!("prompts/{}", self.prompt()), script.to_string());
        self.terminal.enter(&self.prompt());
    }

    fn begin(&self, tool: &str, arguments: Value) {
        self.submit(json!([tool, arguments]));
    }

    fn bash(&self, command: &str) {
        self.begin("bash", json!({"command": command}));
    }

    /// What the model was told of the last call.
    #[track_caller]
    fn result(&self) -> String {
        let told = |turn: Turn| turn.tool_results.first().cloned().filter(|_| turn.prompt() == self.prompt());
        let look = || (self.model.turns().into_iter().find_map(told), self.terminal.screen());
        until(look, |(told, _)| told.is_some()).0.unwrap()
    }

    #[track_caller]
    fn call(&self, tool: &str, arguments: Value) -> String {
        self.begin(tool, arguments);
        self.result()
    }

    /// Opens the waiting question, checks that it shows these texts, and presses keys.
    #[track_caller]
    fn answer(&self, shown: &[&str], keys: &str) {
        let asked = self.questions(1);
        self.terminal.wait_for("1 question");
        self.terminal.prefix("a");
        self.terminal.wait_for("Esc refuse");
        self.terminal.wait_until(|screen| shown.iter().all(|text| screen.contains(text)));
        self.terminal.send(keys);
        until(|| self.pending(), |pending| *pending != asked);
    }

    fn pending(&self) -> Vec<String> {
        column(&self.tau.pending(), "request_id")
    }

    #[track_caller]
    fn questions(&self, count: usize) -> Vec<String> {
        until(|| (self.pending(), self.terminal.screen()), |(ids, _)| ids.len() == count).0
    }

    /// The first workspace's part of the sidebar.
    fn card(&self) -> Value {
        self.tau.get("sidebar.get")["workspaces"][0].take()
    }

    /// Waits until pi's run is over.
    #[track_caller]
    fn settle(&self) {
        until(|| column(&self.card()["pills"], "key"), |keys| !keys.contains(&"Pi".into()));
    }

    /// The one child of the pane's shell.
    fn pi_pid(&self) -> u32 {
        process::children(self.tau.pane("surface:1").pid())[0]
    }

    fn bridge_pid(&self) -> u32 {
        process::bridge_of(self.pi_pid())
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}
