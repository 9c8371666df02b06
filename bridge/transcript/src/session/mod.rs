//! The reader of pi's session files: a tree of records that can follow a growing file. It never writes.
//!
//! ```no_run
//! # use tau_transcript::session::{Change, Session};
//! let mut session = Session::open("session.jsonl")?;
//! let answers = session.active_branch().into_iter().filter(|record| record.role == "assistant").count();
//! if let Change::Appended(from) = session.follow()? {
//!     for record in &session.records()[from..] {
//!         println!("{}", record.value()["message"]);
//!     }
//! }
//! # Ok::<(), tau_transcript::session::Error>(())
//! ```

mod record;

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, mem};

pub use record::{Header, Record};

use crate::parallel;

/// A file whose header does not end within this many bytes is refused without reading the rest.
const HEADER_LIMIT: u64 = 64 << 10;
/// How many of the last bytes read are compared, to notice a file that was rewritten in place.
const SEAM: usize = 256;

#[derive(Debug)]
pub enum Error {
    Unreadable(PathBuf, io::Error),
    NotASession(PathBuf, &'static str),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unreadable(path, error) => write!(f, "cannot read {}: {error}", path.display()),
            Self::NotASession(path, why) => write!(f, "{} is not a pi session: {why}", path.display()),
        }
    }
}

impl std::error::Error for Error {}

/// What [`Session::follow`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Unchanged,
    /// The records from this index on are new.
    Appended(usize),
    /// The file was rewritten, and has been read again from its start.
    Replaced,
}

/// The records from a root to a leaf, as indices into [`Session::records`].
#[derive(Debug, Default)]
pub struct Lineage {
    pub indices: Vec<usize>,
    /// The parents led in a circle, and the walk stopped there.
    pub cycle: bool,
    /// How many records name a parent that the file lacks.
    pub missing_parents: usize,
}

#[derive(Debug, Default)]
pub struct Session {
    path: PathBuf,
    header: Header,
    records: Vec<Record>,
    parents: Vec<Parent>,
    by_id: HashMap<String, usize>,
    /// The ids that were named as a parent before they were seen.
    awaited: HashSet<String>,
    torn: usize,
    /// The last record before the latest torn line.
    before_tear: Option<usize>,
    /// The file ends inside a line, which may yet be completed.
    unfinished: bool,
    inode: u64,
    offset: u64,
    seam: Vec<u8>,
}

#[derive(Clone, Copy, Debug)]
enum Parent {
    None,
    At(usize),
    /// Not seen when its child was read. If it was torn, the record before the tear stands in for it.
    Unseen(Option<usize>),
}

impl Session {
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let mut session = Self::open_header(path)?;
        session.follow()?;
        Ok(session)
    }

    /// Reads only the records within so many bytes, for a glance at a file that may be long.
    pub fn open_start(path: impl AsRef<Path>, bytes: u64) -> Result<Self, Error> {
        let mut session = Self::open_header(path)?;
        let start = session.read_appended(bytes)?;
        session.take_in(start.unwrap_or_default());
        Ok(session)
    }

    /// Reads the header alone. [`Session::follow`] reads the records.
    pub fn open_header(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref().to_owned();
        let unreadable = |error| Error::Unreadable(path.clone(), error);
        let refuse = |why| Error::NotASession(path.clone(), why);
        let metadata = path.metadata().map_err(unreadable)?;
        if !metadata.is_file() {
            return Err(refuse("it is not a regular file"));
        }
        let mut start = Vec::new();
        File::open(&path).and_then(|file| file.take(HEADER_LIMIT).read_to_end(&mut start)).map_err(unreadable)?;
        let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start).trim_ascii_start();
        if text.is_empty() {
            return Err(refuse("it is empty"));
        }
        let line = text.split(|&byte| byte == b'\n').next().unwrap_or_default();
        if line.len() == text.len() && start.len() as u64 == HEADER_LIMIT {
            return Err(refuse("its first line is over a header's limit of 64 KiB"));
        }
        let header = serde_json::from_slice::<serde_json::Value>(line)
            .ok()
            .filter(|value| value["type"] == "session")
            .and_then(|value| serde_json::from_value(value).ok())
            .ok_or_else(|| refuse("its first line is not a session header"))?;
        let end = start.len() - text.len() + line.len();
        let seam = start[end.saturating_sub(SEAM)..end].to_vec();
        Ok(Self { path, header, inode: metadata.ino(), offset: end as u64, seam, ..Self::default() })
    }

    /// Reads what was appended since the last call, at the cost of that alone.
    pub fn follow(&mut self) -> Result<Change, Error> {
        let Some(bytes) = self.read_appended(u64::MAX)? else {
            *self = Self::open(&self.path)?;
            return Ok(Change::Replaced);
        };
        let known = self.records.len();
        self.take_in(bytes);
        Ok(if self.records.len() > known { Change::Appended(known) } else { Change::Unchanged })
    }

    /// `None` if the file no longer starts with what was read from it.
    fn read_appended(&self, limit: u64) -> Result<Option<Vec<u8>>, Error> {
        let read = || {
            let file = File::open(&self.path)?;
            let (metadata, mut seam) = (file.metadata()?, vec![0; self.seam.len()]);
            let has_seam = file.read_exact_at(&mut seam, self.offset - self.seam.len() as u64).is_ok();
            if !has_seam || seam != self.seam || metadata.ino() != self.inode {
                return Ok(None);
            }
            let length = metadata.len().saturating_sub(self.offset).min(limit) as usize;
            match parallel::read(&file, self.offset, length) {
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(None),
                bytes => bytes.map(Some),
            }
        };
        read().map_err(|error| Error::Unreadable(self.path.clone(), error))
    }

    fn take_in(&mut self, mut bytes: Vec<u8>) {
        let ended = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
        let rest = bytes[ended..].trim_ascii();
        self.unfinished = !rest.is_empty() && serde_json::from_slice::<serde::de::IgnoredAny>(rest).is_err();
        if self.unfinished {
            bytes.truncate(ended);
        }
        self.offset += bytes.len() as u64;
        self.seam.extend(&bytes[bytes.len().saturating_sub(SEAM)..]);
        self.seam.drain(..self.seam.len().saturating_sub(SEAM));

        let text = String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into());
        let chunk = Arc::new(text);
        let (mut lines, mut start) = (Vec::new(), 0);
        for end in memchr::memchr_iter(b'\n', chunk.as_bytes()).chain([chunk.len()]) {
            let line = chunk[start..end].trim_ascii_start();
            lines.extend((!line.is_empty()).then(|| end - line.len()..end - line.len() + line.trim_ascii_end().len()));
            start = end + 1;
        }
        parallel::for_each(&lines, |line| Record::decode(&chunk, line.clone()), |record| self.add(record));
    }

    fn add(&mut self, record: Option<Record>) {
        let Some(mut record) = record else {
            self.torn += 1;
            self.before_tear = self.leaf();
            return;
        };
        if record.id.is_empty() {
            record.id = format!("entry-{}", self.records.len() + 1);
            record.parent_id = self.records.last().map(|last| last.id.clone());
        }
        self.parents.push(match &record.parent_id {
            None => Parent::None,
            Some(id) => self.index_of(id).map_or(Parent::Unseen(self.before_tear), Parent::At),
        });
        if let Some(Parent::Unseen(_)) = self.parents.last() {
            self.awaited.extend(record.parent_id.clone());
        }
        self.by_id.insert(record.id.clone(), self.records.len());
        self.records.push(record);
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Every record of every branch, in the order of the file.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    pub fn index_of(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).copied()
    }

    /// How many lines were skipped because they are not whole entries.
    pub fn torn_lines(&self) -> usize {
        self.torn + usize::from(self.unfinished)
    }

    /// The last record, where the active branch ends.
    pub fn leaf(&self) -> Option<usize> {
        self.records.len().checked_sub(1)
    }

    pub fn parent(&self, index: usize) -> Option<usize> {
        match self.parents[index] {
            Parent::None => None,
            Parent::At(parent) => Some(parent),
            Parent::Unseen(stand_in) => self.index_of(self.records[index].parent_id.as_ref()?).or(stand_in),
        }
    }

    pub fn lineage(&self, leaf: Option<usize>) -> Lineage {
        let mut lineage = Lineage::default();
        let mut seen = vec![false; self.records.len()];
        let mut next = leaf;
        while let Some(index) = next {
            if mem::replace(&mut seen[index], true) {
                lineage.cycle = true;
                break;
            }
            lineage.indices.push(index);
            lineage.missing_parents += usize::from(self.lacks_parent(index));
            next = self.parent(index);
        }
        lineage.indices.reverse();
        lineage
    }

    pub fn lacks_parent(&self, index: usize) -> bool {
        matches!(self.parents[index], Parent::Unseen(_))
            && self.records[index].parent_id.as_ref().is_some_and(|id| !self.by_id.contains_key(id))
    }

    /// Whether this is the parent of a record that came before it, whose lineage it changes.
    pub fn is_late_parent(&self, index: usize) -> bool {
        self.awaited.contains(&self.records[index].id)
    }

    /// The records from the root to the last one.
    pub fn active_branch(&self) -> Vec<&Record> {
        self.records_to(self.leaf())
    }

    /// The records from the root to the one with this id; empty if there is none.
    pub fn branch(&self, leaf_id: &str) -> Vec<&Record> {
        self.records_to(self.index_of(leaf_id))
    }

    fn records_to(&self, leaf: Option<usize>) -> Vec<&Record> {
        self.lineage(leaf).indices.into_iter().map(|index| &self.records[index]).collect()
    }
}
