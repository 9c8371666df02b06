//! The questions that wait for the user, as a script sees them.

use super::{Sandbox, Value, json, until};

impl Sandbox {
    /// The list of those that wait now.
    #[track_caller]
    pub fn pending(&self) -> Value {
        self.get("agent.ask_pending")["pending"].take()
    }

    /// The same list, once it is this long.
    #[track_caller]
    pub fn wait_for_questions(&self, count: usize) -> Value {
        until(|| self.pending(), |all| all.as_array().unwrap().len() == count)
    }

    /// The first, once there is one.
    #[track_caller]
    pub fn question(&self) -> Value {
        until(|| self.pending()[0].clone(), Value::is_object)
    }

    /// Waits for a question, answers it as the user, and returns it.
    #[track_caller]
    pub fn answer(&self, value: &str) -> Value {
        let question = self.question();
        self.call("agent.ask_answer", json!({"request_id": question["request_id"], "value": value}));
        question
    }
}
