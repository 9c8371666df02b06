//! What listed users wrote and what `telegram.send` sent, in a file of one JSON object a line.

use std::collections::{BTreeMap, VecDeque};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tau_protocol::methods::telegram::{Chat, ChatDirection, ChatMessage};

use crate::files;
use crate::update::Message;

const KEPT_PER_CHAT: usize = 10_000;
/// The file is written afresh once it holds this many that are no longer kept.
const SLACK: usize = 1000;

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    message: ChatMessage,
    #[serde(default, rename = "chatName")]
    chat_name: Option<String>,
}

impl Entry {
    fn line(&self) -> String {
        serde_json::to_string(self).unwrap_or_default() + "\n"
    }
}

#[derive(Default)]
pub struct History {
    path: PathBuf,
    chats: BTreeMap<String, VecDeque<Entry>>,
    last_id: u64,
    forgotten: usize,
    /// The file may end in half a line.
    is_torn: bool,
}

impl History {
    pub fn open(bot_id: u64) -> Self {
        Self::at(files::own(&format!("{bot_id}.history.jsonl")))
    }

    fn at(path: PathBuf) -> Self {
        let bytes = fs::read(&path).unwrap_or_default();
        let mut history = Self { path, is_torn: bytes.last().is_some_and(|&last| last != b'\n'), ..Self::default() };
        let entries = bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
        entries.for_each(|entry| history.keep(entry));
        history
    }

    fn keep(&mut self, entry: Entry) {
        self.last_id = self.last_id.max(entry.message.id);
        let entries = self.chats.entry(entry.message.chat_id.clone()).or_default();
        entries.push_back(entry);
        if entries.len() > KEPT_PER_CHAT {
            entries.pop_front();
            self.forgotten += 1;
        }
    }

    fn entries(&self, chat: i64) -> impl DoubleEndedIterator<Item = &Entry> {
        self.chats.get(&chat.to_string()).into_iter().flatten()
    }

    /// Telegram gives a message again if the service ended before its next poll.
    pub fn has(&self, message: &Message) -> bool {
        let is_same = |it: &ChatMessage| (it.tg_message_id, it.ts / 1000) == (message.message_id, message.date);
        self.entries(message.chat.id).any(|entry| is_same(&entry.message))
    }

    pub fn add(&mut self, direction: ChatDirection, message: &Message) -> ChatMessage {
        let stored = ChatMessage {
            id: self.last_id + 1,
            chat_id: message.chat.id.to_string(),
            direction,
            text: message.text.clone().unwrap_or_default(),
            ts: message.date.saturating_mul(1000),
            from_name: message.from.as_ref().filter(|_| direction == ChatDirection::In).map(|from| from.name()),
            tg_message_id: message.message_id,
        };
        let entry = Entry { message: stored.clone(), chat_name: message.chat.name() };
        let line = entry.line();
        self.keep(entry);
        let written = self.write(&line).inspect_err(|error| eprintln!("cannot write {}: {error}", self.path.display()));
        self.is_torn = written.is_err();
        stored
    }

    fn write(&mut self, line: &str) -> io::Result<()> {
        if self.forgotten >= SLACK {
            let lines: String = self.chats.values().flatten().map(Entry::line).collect();
            return files::replace(&self.path, lines.as_bytes()).map(|()| self.forgotten = 0);
        }
        files::folder_for(&self.path)?;
        let mut file = File::options().append(true).create(true).mode(0o600).open(&self.path)?;
        file.write_all([if self.is_torn { "\n" } else { "" }, line].concat().as_bytes())
    }

    pub fn describe(&self, chat: i64) -> Chat {
        let last = self.entries(chat).next_back();
        let name = last.and_then(|entry| entry.chat_name.clone()).unwrap_or_else(|| chat.to_string());
        Chat { id: chat.to_string(), name, last_seen: last.map_or(0, |entry| entry.message.ts) }
    }

    pub fn page(&self, chat: i64, limit: usize, before: Option<u64>) -> Vec<ChatMessage> {
        let latest = self.entries(chat).rev().map(|entry| &entry.message);
        let mut page = Vec::from_iter(latest.filter(|it| before.is_none_or(|id| it.id < id)).take(limit).cloned());
        page.reverse();
        page
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_torn_line_costs_only_itself_and_the_file_stays_bounded() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("history");
        let message = |id: usize| serde_json::from_value(json!({"message_id": id, "chat": {"id": 7}})).unwrap();
        let stored = r#"{"id":4,"chatId":"7","direction":"in","text":"a","ts":0,"fromName":"A","tgMessageId":1}"#;
        fs::write(&path, format!("{stored}\n{{\"id\":5,")).unwrap();
        History::at(path.clone()).add(ChatDirection::Out, &message(2));

        let mut history = History::at(path.clone());
        assert_eq!(Vec::from_iter(history.page(7, 9, None).iter().map(|it| it.id)), [4, 5]);
        assert!(history.has(&message(2)) && !history.has(&message(3)));
        (3..=KEPT_PER_CHAT + SLACK).for_each(|id| drop(history.add(ChatDirection::In, &message(id))));
        assert_eq!(fs::read_to_string(path).unwrap().lines().count(), KEPT_PER_CHAT);
    }
}
