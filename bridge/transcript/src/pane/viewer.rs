//! The viewer's state, and what it does to the session. It draws into a buffer and needs no terminal.

use std::io;
use std::path::{Path, PathBuf};

use tau_protocol::methods::surface::Spawn;
use tau_protocol::{Client, Direction, Placement};

use super::inspector::Inspector;
use super::list::{self, List, Place};
use super::picker::{Choice, Picker};
use super::search::Search;
use crate::Transcript;
use crate::library::Library;
use crate::live::{Request, Update};
use crate::present::{Row, Tone};
use crate::text::Text;

pub struct Viewer {
    pub(super) transcript: Transcript,
    pub(super) library: Library,
    tau_socket: PathBuf,
    pub(super) list: List,
    /// The sessions whose child is being shown, as they were left.
    pub(super) parents: Vec<(Transcript, List, Option<Inspector>)>,
    pub(super) inspector: Option<Inspector>,
    pub(super) picker: Option<Picker>,
    pub(super) prompt: Option<Prompt>,
    pub(super) search: Option<Search>,
    pub(super) notice: Option<(Tone, String)>,
    /// A reset was asked for, and pi has not answered.
    resetting: bool,
    /// What each line of the list showed when it was last drawn, and the room that it had.
    pub(super) drawn: Vec<Place>,
    pub(super) size: (usize, usize),
}

/// A question on the bottom line.
pub(super) enum Prompt {
    Search(String),
    Reset(String),
}

/// What the viewer needs its surroundings to do.
#[derive(Debug)]
pub enum Effect {
    Copy(Text),
    Ask(Request),
    Quit,
}

impl Viewer {
    pub fn new(transcript: Transcript, library: Library, tau_socket: PathBuf) -> Self {
        Self {
            transcript,
            library,
            tau_socket,
            list: List::default(),
            parents: Vec::new(),
            inspector: None,
            picker: None,
            prompt: None,
            search: None,
            notice: None,
            resetting: false,
            drawn: Vec::new(),
            size: (0, 0),
        }
    }

    pub fn file(&self) -> &Path {
        self.transcript.session().path()
    }

    pub fn catch_up(&mut self, updates: Vec<Update>) {
        for update in &updates {
            match update {
                Update::Answer { error: Some(error) } => self.complain(error),
                Update::Answer { error: None } => {
                    self.notice = Some((Tone::Good, "Reset. What came after is still a branch: b".to_owned()));
                    self.show(Choice::Branch(None));
                }
                Update::State(state) if !state.connected => {}
                _ => continue,
            }
            self.resetting = false;
        }
        self.list.note_keys(self.transcript.entries());
        if let Err(error) = self.transcript.catch_up(updates) {
            self.complain(error);
        }
        let entries = self.transcript.entries();
        self.list.reconcile(entries);
        let Some(inspector) = &mut self.inspector else { return };
        let Some((was_at, revision)) = inspector.entry else { return };
        match list::find(entries, &inspector.row.key, was_at) {
            Some(index) if (index, entries[index].revision) == (was_at, revision) => {}
            Some(index) => inspector.replace(Row::of(entries, index), (index, entries[index].revision)),
            None => self.inspector = None,
        }
    }

    pub fn complain(&mut self, why: impl ToString) {
        self.notice = Some((Tone::Bad, why.to_string()));
    }

    pub(super) fn inspect(&mut self, index: usize) {
        let entries = self.transcript.entries();
        // An Activity has nothing to show but its calls.
        let index = index + entries.get(index).map_or(0, |entry| entry.calls());
        self.inspector =
            entries.get(index).map(|it| Inspector::new(Row::of(entries, index), Some((index, it.revision))));
    }

    pub(super) fn show(&mut self, choice: Choice) {
        let shown = match choice {
            Choice::Branch(leaf) => self.transcript.show_branch(leaf.as_deref()),
            Choice::Session(path) if path == self.file() => return,
            Choice::Session(path) => Transcript::open(&path, None, self.library.catalog()).map(|transcript| {
                (self.transcript, self.resetting) = (transcript, false);
                self.parents.clear();
            }),
        };
        match shown {
            Ok(()) => (self.list, self.inspector) = Default::default(),
            Err(error) => self.complain(error),
        }
    }

    pub(super) fn open_child(&mut self) {
        let Some(child) = self.inspector.as_ref().and_then(|inspector| inspector.tab()?.child.as_ref()) else { return };
        let path = Path::new(&self.transcript.session().header().cwd).join(&*child.path);
        match Transcript::open(&path, None, self.library.catalog()) {
            Ok(child) => {
                let parent = std::mem::replace(&mut self.transcript, child);
                self.parents.push((parent, std::mem::take(&mut self.list), self.inspector.take()));
            }
            Err(error) => self.complain(error),
        }
    }

    pub(super) fn back_to_parent(&mut self) -> bool {
        let Some(parent) = self.parents.pop() else { return false };
        (self.transcript, self.list, self.inspector) = parent;
        // Its stream was not heard meanwhile, and starts again with the next connection.
        self.catch_up(vec![Update::State(Default::default())]);
        true
    }

    /// The branch up to the row in question, if it may be forked or reset to now.
    fn turning_point(&self) -> io::Result<Vec<&crate::session::Record>> {
        if self.resetting || self.transcript.agent().rearranging {
            return Err(io::Error::other("Not while the session is being compacted or reset."));
        }
        let index = self.inspector.as_ref().and_then(|it| it.entry).map_or(self.list.selected, |entry| entry.0);
        let entries = self.transcript.entries();
        let entry = entries.get(index).map(|entry| &entries[index + entry.calls()]);
        let records = entry.and_then(|entry| self.transcript.records_through(entry));
        records.ok_or_else(|| io::Error::other("This row is not saved yet."))
    }

    pub(super) fn fork(&mut self) -> io::Result<()> {
        let (records, session) = (self.turning_point()?, self.transcript.session());
        let mut client = Client::connect(&self.tau_socket).map_err(io::Error::other)?;
        let options = [("--agent-dir", &self.library.agent_dir), ("--session-dir", &self.library.session_dir)];
        let mut argv = vec!["pi".to_owned()];
        for (option, folder) in options {
            let Some(folder) = folder else { continue };
            argv.extend([option.to_owned(), std::path::absolute(folder)?.to_string_lossy().into_owned()]);
        }
        let path = self.library.fork(session, &records)?;
        argv.extend(["--session".to_owned(), path.to_string_lossy().into_owned()]);
        let spawn = Spawn {
            argv,
            cwd: Some(session.header().cwd.clone()),
            env: Some(tau_protocol::process::environment()),
            placement: Placement::Split(Direction::Down),
            focus: true,
            ..Spawn::default()
        };
        if let Err(error) = client.call(&spawn) {
            std::fs::remove_file(path)?;
            return Err(io::Error::other(format!("Cannot start pi: {error}")));
        }
        self.notice = Some((Tone::Good, "Forked.".to_owned()));
        Ok(())
    }

    pub(super) fn offer_reset(&mut self) -> io::Result<()> {
        let target = self.turning_point()?.last().map(|record| record.id.clone());
        match self.transcript.agent() {
            agent if agent.running => Err(io::Error::other("Not while pi is running.")),
            agent if !agent.connected => {
                Err(io::Error::other("A reset needs the session open in pi, after `ht setup pi`. F forks it."))
            }
            _ => {
                self.prompt = target.map(Prompt::Reset);
                Ok(())
            }
        }
    }

    pub(super) fn reset(&mut self, entry_id: String) -> Effect {
        self.resetting = true;
        Effect::Ask(Request::Reset { entry_id })
    }
}
