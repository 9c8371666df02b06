//! Messages by role, whether saved or still streaming.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::entries::Origin;
use super::record::{BlockType, Message};
use super::{OpenCall, Projection, system, tools};
use crate::entry::{Body, FailureReason, Status};
use crate::live::Stream;
use crate::text::Text;

/// What a streamed message shares with its saved record, since pi gives it an id only on saving: the role, the
/// message's timestamp and, unless that is still growing, the text.
pub fn identity(message: &Message) -> Option<Text> {
    let timestamp = message.timestamp.as_u64();
    if let ("assistant", Some(timestamp)) = (&*message.role, timestamp) {
        return Some(format!("assistant-{timestamp}").into());
    }
    matches!(&*message.role, "user" | "system" | "assistant").then(|| {
        let mut text = DefaultHasher::new();
        (timestamp, message.content.text(), &message.sections.0).hash(&mut text);
        format!("{}-{:x}", message.role, text.finish()).into()
    })
}

impl Projection {
    pub(super) fn message(&mut self, origin: Origin, message: Message) -> Option<()> {
        let usage = message.usage;
        match &*message.role {
            "system" => {
                let system = self.prompt.record(&message);
                self.models.learn_name(&mut self.entries, &system);
                self.entries.push(origin, Body::System(Box::new(system)));
                return Some(());
            }
            "user" => {
                self.give_up_on_calls();
                (self.turn, self.turn_ended) = (Some(self.entries.push(origin, prompt(&message))), false);
            }
            "assistant" => {
                self.give_up_on_calls();
                self.turn_ended = &*message.stop_reason != "toolUse";
                let calls = self.reply(&origin, message, Status::NoResult);
                self.open_calls.extend(calls);
            }
            "toolResult" => self.result(origin, &message),
            "bashExecution" => drop(self.entries.push_tool(origin, tools::shell(&message))),
            "custom" | "hookMessage" => self.custom(origin, message),
            _ => return None,
        }
        self.models.settle();
        self.spend(usage);
        Some(())
    }

    pub(super) fn custom(&mut self, origin: Origin, message: Message) {
        if message.display == Some(false) {
            return;
        }
        let label = Text::from(&message.details["title"]).or(match &*message.custom_type {
            "split-merge-result" => "Side session handoff".to_owned(),
            other => system::title(other),
        });
        let (text, images) = (message.content.text(), message.content.images());
        let index = self.entries.push(origin, Body::Custom { custom_type: message.custom_type, label, text, images });
        if self.turn_ended || self.turn.is_none() {
            self.turn = Some(index);
        }
        self.models.settle();
    }

    /// Gives the calls that now wait for results.
    fn reply(&mut self, origin: &Origin, message: Message, waiting: Status) -> Vec<OpenCall> {
        let failure = match &*message.stop_reason {
            "error" => Some(FailureReason::Error),
            "aborted" => Some(FailureReason::Aborted),
            "length" => Some(FailureReason::Length),
            _ => None,
        };
        // pi runs no call of a reply that failed.
        let runs_calls = matches!(failure, None | Some(FailureReason::Length));
        let mut calls = Vec::new();
        for (part, block) in message.content.0.into_iter().enumerate() {
            let body = match block.r#type {
                BlockType::ToolCall => {
                    let status = if runs_calls { waiting } else { Status::NotStarted };
                    let tool = tools::call(block.id.clone(), block.name, &block.arguments, status);
                    let index = self.entries.push_tool(origin.part(part), tool);
                    calls.extend(runs_calls.then_some(OpenCall { id: block.id, index, arguments: block.arguments }));
                    continue;
                }
                BlockType::Text | BlockType::Thinking if block.text.trim().is_empty() => continue,
                BlockType::Other => continue,
                BlockType::Thinking => Body::Thinking { text: block.text },
                BlockType::Text | BlockType::Image => {
                    let images = block.image().into_iter().collect();
                    Body::Assistant { text: block.text, images, model: message.model.clone(), report: None }
                }
            };
            self.entries.push(origin.part(part), body);
        }
        if let Some(reason) = failure {
            let body = Body::Failure { reason, text: message.error_message, retried: false };
            self.entries.push(origin.part("failure"), body);
        }
        calls
    }

    fn result(&mut self, origin: Origin, result: &Message) {
        let call = self.open_calls.iter().position(|call| call.id == result.tool_call_id);
        let call = call.and_then(|at| self.open_calls.remove(at)).unwrap_or_else(|| {
            self.problems.results_without_calls += 1;
            let (id, arguments) = (result.tool_call_id.clone(), serde_json::Value::Null);
            let mut tool = tools::call(id.clone(), result.tool_name.clone(), &arguments, Status::NoResult);
            tool.target = "(a result without its call)".into();
            OpenCall { id, index: self.entries.push_tool(origin, tool), arguments }
        });
        self.entries.edit_tool(call.index, |tool| tools::answer(tool, &call.arguments, result, true));
    }

    fn give_up_on_calls(&mut self) {
        self.problems.missing_results += self.open_calls.drain(..).count();
    }

    /// Shows what a running agent has not saved yet, in place of what was shown before. Messages that have been saved
    /// meanwhile are dropped from the stream.
    pub(crate) fn show_stream(&mut self, stream: &mut Stream) {
        self.entries.retract_stream();
        let is_saved = |message: &Message| identity(message).is_some_and(|it| self.identities.contains_key(&it));
        stream.drop_saved(is_saved);
        self.entries.begin_stream();
        let mut calls = Vec::new();
        for message in &stream.messages {
            let origin = Origin { key: identity(message).unwrap_or_default(), ..Origin::default() };
            match &*message.role {
                "user" => drop(self.entries.push(origin, prompt(message))),
                "system" => drop(self.entries.push(origin, Body::System(Box::new(system::streamed(message))))),
                _ => calls.extend(self.reply(&origin, message.clone(), Status::Running)),
            }
        }
        for call in self.open_calls.iter().chain(&calls).filter(|_| stream.state.running) {
            let nothing_yet = (Message::default(), false);
            let (result, ended) = stream.results.get(&call.id).unwrap_or(&nothing_yet);
            self.entries.edit_tool(call.index, |tool| tools::answer(tool, &call.arguments, result, *ended));
        }
    }
}

fn prompt(message: &Message) -> Body {
    let (text, images) = (message.content.text(), message.content.images());
    let skill = || {
        let (name, rest) = text.strip_prefix("<skill name=\"")?.split_once("\" location=\"")?;
        let (location, rest) = rest.split_once("\">")?;
        let (instructions, words) = rest.split_once("\n</skill>").or_else(|| rest.split_once("</skill>"))?;
        Some([name, location, instructions.trim(), words.trim()].map(Text::from))
    };
    match skill() {
        Some([name, location, instructions, text]) => Body::Skill { name, location, instructions, text, images },
        None => Body::User { text, images },
    }
}
