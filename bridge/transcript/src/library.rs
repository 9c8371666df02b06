//! Where pi keeps sessions: finding one, listing a project's, and adding a fork.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use tau_protocol::paths::expand_home;

use crate::fork::{Fork, new_id};
use crate::project::Catalog;
use crate::project::record::Fields;
use crate::session::{Header, Record, Session};
use crate::text::{Text, headline};

/// pi's options of the same names.
#[derive(Clone, Debug, Default)]
pub struct Library {
    pub agent_dir: Option<PathBuf>,
    pub session_dir: Option<PathBuf>,
}

#[derive(Debug)]
pub struct Listed {
    pub path: PathBuf,
    pub modified: SystemTime,
    pub bytes: u64,
}

impl Library {
    fn agent_dir(&self) -> PathBuf {
        self.agent_dir.clone().unwrap_or_else(tau_protocol::paths::pi_dir)
    }

    pub fn catalog(&self) -> Catalog {
        Catalog::load(&self.agent_dir())
    }

    /// A folder that the user has chosen, which holds the sessions of every directory.
    fn shared_folder(&self) -> Option<PathBuf> {
        let named = || std::env::var("PI_CODING_AGENT_SESSION_DIR").ok().filter(|path| !path.is_empty());
        self.session_dir.clone().or_else(|| named().map(|path| expand_home(&path)))
    }

    /// The folder of the sessions that were started in `cwd`.
    pub fn folder(&self, cwd: &Path) -> PathBuf {
        self.shared_folder().unwrap_or_else(|| {
            let name = cwd.to_string_lossy().trim_start_matches('/').replace(['/', '\\', ':'], "-");
            self.agent_dir().join("sessions").join(format!("--{name}--"))
        })
    }

    /// A file, or the id of one of the current directory's sessions, or without either the latest of those.
    pub fn find(&self, wanted: Option<&Path>) -> io::Result<PathBuf> {
        let id = wanted.map(Path::to_string_lossy);
        if let Some(path) = wanted.filter(|path| path.exists() || path.extension().is_some()) {
            return std::path::absolute(path);
        }
        let cwd = std::env::current_dir()?;
        let folder = self.folder(&cwd);
        let fits = |header: &Header| match &id {
            Some(id) => header.id == **id,
            None => self.shared_folder().is_none() || Path::new(&header.cwd).canonicalize().is_ok_and(|it| it == cwd),
        };
        let is_wanted = |path: &PathBuf| Session::open_header(path).is_ok_and(|it| fits(it.header()));
        list(&folder).into_iter().map(|listed| listed.path).find(is_wanted).ok_or_else(|| {
            io::Error::other(match &id {
                Some(id) => format!("{id} is neither a file nor the id of a session in {}", folder.display()),
                None => format!("pi has no session for {}; name a session file", cwd.display()),
            })
        })
    }

    /// Adds a session that has these records of `parent`, and gives its absolute path.
    pub fn fork(&self, parent: &Session, records: &[&Record]) -> io::Result<PathBuf> {
        let cwd = Path::new(&parent.header().cwd);
        Fork { parent, id: &new_id(), cwd, records, added: Vec::new() }.write(&self.folder(cwd))
    }
}

/// 128 bits.
pub(crate) fn random_hex() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_be_bytes(bytes)))
}

/// The session files in a folder, the latest first.
pub fn list(folder: &Path) -> Vec<Listed> {
    let listed = |file: fs::DirEntry| {
        let path = Some(file.path()).filter(|path| path.extension().is_some_and(|it| it == "jsonl"))?;
        let metadata = path.metadata().ok()?;
        Some(Listed { path, modified: metadata.modified().ok()?, bytes: metadata.len() })
    };
    let mut files: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(listed).collect();
    files.sort_by_key(|file| std::cmp::Reverse(file.modified));
    files
}

/// A session's name or first prompt, as far as the start of its file tells. `None` if it is no session.
pub fn title(path: &Path) -> Option<String> {
    let session = Session::open_start(path, 256 << 10).ok()?;
    let name = session.records().iter().rfind(|record| record.kind == "session_info");
    let name = name.map(|info| headline(&Text::from(&info.value()["name"])));
    let prompt = || session.records().iter().find(|record| record.role == "user").map(prompt_line);
    Some(name.filter(|name| !name.is_empty()).or_else(prompt).unwrap_or_else(|| session.header().id.clone()))
}

pub(crate) fn prompt_line(record: &Record) -> String {
    let message = record.parse::<Fields>().ok().and_then(|fields| fields.message).unwrap_or_default();
    let text = message.content.text();
    headline(text.rsplit_once("</skill>").filter(|(_, words)| !words.trim().is_empty()).map_or(&text, |it| it.1))
}
