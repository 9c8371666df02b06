//! What a running pi tells its viewers before it saves, and the socket on which it does.
//!
//! `ht bridge` listens at [`socket_path`] and writes [`Update`]s as JSON lines. A viewer writes [`Request`]s.

use std::collections::HashMap;
use std::fs::DirBuilder;
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::project::record::{Block, BlockType, Message};
use crate::text::Text;

/// No reply has this many blocks.
const MAX_BLOCKS: usize = 4096;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    /// A pi with tau's extension has the session open.
    pub connected: bool,
    pub running: bool,
    /// It is compacting, or moving to another entry.
    pub rearranging: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Update {
    State(State),
    /// A message begins.
    Start(Value),
    /// More of a block of the reply that began last.
    Delta {
        block: usize,
        thinking: bool,
        text: String,
    },
    /// One of its calls is complete.
    Call {
        block: usize,
        call: Value,
    },
    /// The whole of the message that began last.
    End(Value),
    /// A call's result, or its output so far.
    Result {
        call_id: String,
        result: Value,
        ended: bool,
    },
    /// Answers a [`Request`].
    Answer {
        error: Option<String>,
    },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Reset { entry_id: String },
}

/// In a folder beside the server's socket that only this user can enter. The folder is made if need be.
pub fn socket_path(server: &Path, session_file: &Path) -> io::Result<PathBuf> {
    let folder = server.with_file_name(".transcripts");
    match DirBuilder::new().mode(0o700).create(&folder) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
        _ => {}
    }
    let metadata = folder.symlink_metadata()?;
    if metadata.uid() != rustix::process::getuid().as_raw() || metadata.mode() & 0o077 != 0 {
        return Err(io::Error::other(format!("{} is not private to this user", folder.display())));
    }
    // pi names the file before it creates it.
    let in_real_folder = || Some(session_file.parent()?.canonicalize().ok()?.join(session_file.file_name()?));
    let file = session_file.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| session_file.to_owned());
    let hash = Sha256::digest(file.as_os_str().as_encoded_bytes());
    Ok(folder.join(hash[..8].iter().map(|byte| format!("{byte:02x}")).collect::<String>()))
}

/// Outlasts a shortage of descriptors, and a caller that gave up in the queue.
pub fn accept_patiently<T>(accept: impl Fn() -> io::Result<T>) -> T {
    const PAUSE: std::time::Duration = std::time::Duration::from_millis(100);
    loop {
        match accept() {
            Ok(connection) => return connection,
            Err(_) => std::thread::sleep(PAUSE),
        }
    }
}

/// The updates so far, as messages that the projection can take.
#[derive(Default)]
pub(crate) struct Stream {
    pub state: State,
    pub messages: Vec<Message>,
    /// The last of `messages` is the one that began last, and has not ended.
    open: bool,
    /// By call id, with whether the call has ended.
    pub results: HashMap<Text, (Message, bool)>,
}

impl Stream {
    /// A block's text is copied to add to it, so deltas that follow each other are joined first.
    pub fn apply_all(&mut self, updates: impl IntoIterator<Item = Update>) {
        let mut updates = updates.into_iter().peekable();
        while let Some(mut update) = updates.next() {
            if let Update::Delta { block, thinking, text } = &mut update {
                let goes_on = |next: &Update| matches!(next, Update::Delta { block: its, thinking: too, .. } if its == block && too == thinking);
                while let Some(Update::Delta { text: more, .. }) = updates.next_if(goes_on) {
                    text.push_str(&more);
                }
            }
            self.apply(update);
        }
    }

    fn apply(&mut self, update: Update) {
        match update {
            Update::State(state) if state.running => self.state = state,
            Update::State(state) => *self = Self { state, ..Self::default() },
            Update::Start(message) => {
                let Ok(mut message) = serde_json::from_value::<Message>(message) else { return };
                if &*message.role == "assistant" {
                    // pi goes on writing into the object that it announces, and the deltas repeat all of that.
                    message.content.0.clear();
                    self.results.clear();
                }
                self.open = true;
                self.messages.push(message);
            }
            Update::End(message) => {
                if std::mem::take(&mut self.open) {
                    self.messages.pop();
                }
                self.messages.extend(serde_json::from_value(message).ok());
            }
            Update::Delta { block, thinking, text } => {
                if let Some(block) = self.block(block) {
                    block.r#type = if thinking { BlockType::Thinking } else { BlockType::Text };
                    block.text = format!("{}{text}", block.text).into();
                }
            }
            Update::Call { block, call } => {
                if let Some(block) = self.block(block) {
                    *block = serde_json::from_value(call).unwrap_or_default();
                }
            }
            Update::Result { call_id, result, ended } => {
                self.results.insert(call_id.into(), (serde_json::from_value(result).unwrap_or_default(), ended));
            }
            Update::Answer { .. } => {}
        }
    }

    fn block(&mut self, index: usize) -> Option<&mut Block> {
        let blocks = &mut self.messages.last_mut().filter(|_| self.open && index < MAX_BLOCKS)?.content.0;
        blocks.resize_with(blocks.len().max(index + 1), Block::default);
        blocks.get_mut(index)
    }

    /// pi saves in order, so a message that is older than a saved one has been saved too, or never will be.
    pub fn drop_saved(&mut self, is_saved: impl Fn(&Message) -> bool) {
        self.messages.drain(..self.messages.iter().rposition(is_saved).map_or(0, |last| last + 1));
        self.open &= !self.messages.is_empty();
    }
}

#[test]
fn a_backlog_of_deltas_gives_each_block_its_own_text() {
    let deltas = |block, text: &str| vec![Update::Delta { block, thinking: block == 0, text: text.into() }; 20_000];
    let start = vec![Update::Start(serde_json::json!({"role": "assistant", "content": []}))];
    let mut stream = Stream::default();
    stream.apply_all([start, deltas(0, "a"), deltas(1, "b"), deltas(2, "c"), deltas(1, "d")].into_iter().flatten());
    let texts = Vec::from_iter(stream.messages[0].content.0.iter().map(|block| block.text.to_string()));
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|text| text.repeat(20_000));
    assert!(texts == [a, b + &d, c]);
}
