//! Supervised shells, mostly through `ht shell`.

mod driving;
mod launching;
mod monitors;
mod real;
mod surviving;

use crate::support::*;

fn call_line(arguments: Value) -> String {
    format!("ht shell --json call {}", shlex::try_quote(&arguments.to_string()).unwrap())
}

impl Sandbox {
    /// Calls the tool as a model would.
    fn shell_tool(&self, arguments: Value) -> Outcome {
        self.run(&call_line(arguments))
    }

    /// The details of an `ht shell` command.
    #[track_caller]
    fn shell_json(&self, line: &str) -> Value {
        self.run(&format!("ht shell --json {line}")).json()
    }

    fn shell_ids(&self) -> Vec<String> {
        column(&self.shell_json("list")["sessions"], "sessionId")
    }

    #[track_caller]
    fn shell_shows(&self, id: &str, text: &str) -> String {
        until(|| self.ht(&format!("shell query {id}")), |output| output.contains(text))
    }

    /// The next notices, or with `--end` all of them.
    #[track_caller]
    fn shell_notices(&self, arguments: &str) -> Vec<Value> {
        let lines = self.ht(&format!("shell --json wait {arguments}"));
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The details of its last notice.
    #[track_caller]
    fn shell_end(&self, id: &str) -> Value {
        self.shell_notices(&format!("{id} --end")).pop().unwrap()["details"].take()
    }

    /// Runs the command, which must ask about `body`, and answers.
    #[track_caller]
    fn shell_asks(&self, line: &str, body: &str, approve: bool) -> Outcome {
        let (running, question) = (self.launch(line), self.question());
        assert_eq!(question["body"], body);
        let answer = json!({"request_id": question["request_id"], "value": "run"});
        self.call(if approve { "agent.ask_answer" } else { "agent.ask_cancel" }, answer);
        running.finish()
    }
}
