//! Calls into pi. [`Pi::run`] reaches all of its API; the rest are the common cases.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::link::{Call, Link};
use crate::text::printable;
use crate::{Cancel, Result, bail};

/// Calls reach pi in the order that they are made. Those with a result block until it comes or the context is
/// cancelled, which also closes a dialog.
#[derive(Clone)]
pub struct Pi {
    pub(super) link: Arc<Link>,
    /// The request whose `ctx` and `event` the calls see.
    pub(super) scope: Option<u64>,
    pub(super) cancel: Cancel,
}

impl Pi {
    pub(crate) fn scoped(&self, scope: Option<u64>, cancel: &Cancel) -> Self {
        Self { link: self.link.clone(), scope, cancel: cancel.clone() }
    }

    pub fn run(&self, call: &Call) -> Result<Value> {
        self.link.call(call, self.scope, &self.cancel)
    }

    /// Like [`Self::run`], without waiting for the result.
    pub fn start(&self, call: &Call) {
        self.link.send(&json!({"kind": "call", "scope": self.scope, "call": call}));
    }

    /// `get("ctx.sessionManager.getLeafId()")`
    pub fn get(&self, path: &str) -> Result<Value> {
        self.run(&Call::get(path))
    }

    /// `call("pi.setSessionName", json!(["Tidy up"]))`
    pub fn call(&self, path: &str, args: Value) -> Result<Value> {
        self.run(&Call::new(path, args))
    }

    /// Like [`Self::call`], without waiting for the result.
    pub fn post(&self, path: &str, args: Value) {
        self.start(&Call::new(path, args));
    }

    /// Assigns to a member of the object at `path`.
    pub fn set(&self, path: &str, member: &str, value: impl Serialize) {
        self.start(&Call::new("set", json!([null, member, value])).link(json!([0]), Call::get(path)));
    }

    pub fn is_idle(&self) -> Result<bool> {
        Ok(self.get("ctx.isIdle()")? == true)
    }

    /// Whether dialogs can be answered: false under `pi -p`.
    pub fn has_ui(&self) -> bool {
        self.get("ctx.hasUI").is_ok_and(|has| has == true)
    }

    /// The data of the active branch's `custom` entries of one type, oldest first.
    pub fn entries(&self, custom_type: &str) -> Result<Vec<Value>> {
        let branch = Call::get("ctx.sessionManager.getBranch()");
        let call = Call::new("where", json!([null, "customType", custom_type])).link(json!([0]), branch);
        let entries: Vec<Value> = serde_json::from_value(self.run(&call)?)?;
        Ok(entries
            .into_iter()
            .filter(|entry| entry["type"] == "custom")
            .map(|mut entry| entry["data"].take())
            .collect())
    }

    /// The values at `paths` of each entry whose `member` is `value`, on every branch, oldest first.
    pub fn pluck<Row: DeserializeOwned>(&self, member: &str, value: &str, paths: &[&str]) -> Result<Vec<Row>> {
        let all = Call::get("ctx.sessionManager.getEntries()");
        let chosen = Call::new("where", json!([null, member, value])).link(json!([0]), all);
        Ok(serde_json::from_value(self.run(&Call::new("pluck", json!([null, paths, 0])).link(json!([0]), chosen))?)?)
    }

    /// Saves a `custom` entry, which the model never sees.
    pub fn append_entry(&self, custom_type: &str, data: impl Serialize) -> Result<()> {
        self.call("pi.appendEntry", json!([custom_type, data])).map(drop)
    }

    /// Adds a displayed message that the model sees, without starting a turn.
    pub fn send_message(&self, custom_type: &str, content: &str, details: impl Serialize) -> Result<()> {
        self.message(custom_type, content, json!(details), json!({"triggerTurn": false}))
    }

    /// Adds a displayed message and starts a turn on it: now, or after the current run.
    pub fn wake(&self, custom_type: &str, content: &str, details: impl Serialize) -> Result<()> {
        self.message(custom_type, content, json!(details), json!({"triggerTurn": true, "deliverAs": "followUp"}))
    }

    fn message(&self, custom_type: &str, content: &str, details: Value, options: Value) -> Result<()> {
        let message = json!({"customType": custom_type, "content": content, "display": true, "details": details});
        self.call("pi.sendMessage", json!([message, options])).map(drop)
    }

    /// Has pi run a slash command, such as `/name args`: the way to get a command's `ctx` from elsewhere.
    pub fn run_command(&self, line: &str) -> Result<()> {
        self.call("pi.sendUserMessage", json!([line, {"expandPromptTemplates": true}])).map(drop)
    }

    /// Moves the session's leaf to an entry. Only a slash command can. False if another extension cancelled it.
    pub fn navigate_tree(&self, entry_id: &str) -> Result<bool> {
        Ok(self.call("ctx.navigateTree", json!([entry_id]))?["cancelled"] != true)
    }

    /// Offers a deferred tool to the model.
    pub fn activate_tool(&self, name: &str) -> Result<()> {
        let mut active: Vec<String> = serde_json::from_value(self.get("pi.getActiveTools()")?)?;
        active.retain(|other| other != name);
        active.push(name.to_owned());
        self.call("pi.setActiveTools", json!([active])).map(drop)
    }

    /// Ends pi once it is idle.
    pub fn shutdown(&self) {
        self.post("ctx.shutdown", json!([]));
    }

    pub fn notify(&self, text: &str) {
        self.post("ctx.ui.notify", json!([printable(text), "info"]));
    }

    pub fn warn(&self, text: &str) {
        self.post("ctx.ui.notify", json!([printable(text), "warning"]));
    }

    /// Sets or clears a part of the footer. Escape sequences pass, so clean any text that is not yours.
    pub fn set_status(&self, key: &str, text: Option<&str>) {
        self.post("ctx.ui.setStatus", json!([key, text]));
    }

    /// Sets or clears lines above the editor. Escape sequences pass here too.
    pub fn set_widget(&self, key: &str, lines: Option<&[String]>) {
        self.post("ctx.ui.setWidget", json!([key, lines]));
    }

    /// The index of the option that the user picks. The options must differ from each other.
    pub fn select(&self, title: &str, options: &[impl AsRef<str>]) -> Result<Option<usize>> {
        self.select_within(title, options, None)
    }

    pub fn select_within(
        &self,
        title: &str,
        options: &[impl AsRef<str>],
        timeout: Option<Duration>,
    ) -> Result<Option<usize>> {
        let options: Vec<String> = options.iter().map(|option| printable(option.as_ref())).collect();
        let picked = self.dialog("ctx.ui.select", title, json!(options), timeout)?;
        Ok(options.iter().position(|option| picked == *option))
    }

    pub fn confirm(&self, title: &str, message: &str) -> Result<bool> {
        Ok(self.dialog("ctx.ui.confirm", title, json!(printable(message)), None)? == true)
    }

    fn dialog(&self, path: &str, title: &str, content: Value, timeout: Option<Duration>) -> Result<Value> {
        let options = timeout.map_or(json!({}), |timeout| json!({"timeout": timeout.as_millis() as u64}));
        let call = Call::new(path, json!([printable(title), content, options]));
        self.run(&call.link(json!([2, "signal"]), Call::get("signal")))
    }

    /// Asks a model outside the conversation, and books the cost to the session. `model` is a provider and an id; by
    /// default the session's.
    pub fn complete(&self, model: Option<(&str, &str)>, system: &str, prompt: &str, max_tokens: u32) -> Result<String> {
        let model = model.map_or(Call::get("ctx.model"), |named| Call::new("ctx.modelRegistry.find", json!(named)));
        let context =
            json!({"systemPrompt": system, "messages": [{"role": "user", "content": prompt, "timestamp": 0}]});
        let call = Call::new("ctx.modelRegistry.complete", json!([null, context, {"maxTokens": max_tokens}]));
        let reply = self.run(&call.link(json!([0]), model).link(json!([2, "signal"]), Call::get("signal")))?;
        if reply["stopReason"] == "error" || reply["stopReason"] == "aborted" {
            bail!("the model did not answer: {}", reply["errorMessage"]);
        }
        let (provider, model, usage) = (&reply["provider"], &reply["model"], &reply["usage"]);
        self.post("pi.appendUsage", json!([{"kind": "tau", "provider": provider, "model": model, "usage": usage}]));
        Ok(Self::text_of(&reply["content"]))
    }

    /// The text in a message's `content`, which is a string or a list of parts.
    pub fn text_of(content: &Value) -> String {
        let parts = content.as_array().into_iter().flatten().filter_map(|part| part["text"].as_str());
        parts.chain(content.as_str()).collect::<Vec<_>>().join("\n")
    }
}
