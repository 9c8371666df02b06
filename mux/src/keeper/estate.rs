//! What one process of tau leaves to the next: open files by name, and the facts that go with them.
//!
//! The files are inherited across `exec`, and the list of them arrives on standard input. Releases read each
//! other's lists during an upgrade, so fields are only ever added, with defaults.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rustix::io::{FdFlags, fcntl_setfd};
use serde::{Deserialize, Serialize};
use tau_panes::Size;
use tau_protocol::SurfaceId;
use tau_protocol::methods::surface::Exit;

use crate::platform;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FileName {
    Listener,
    Lock,
    /// The socket between the keeper and the server.
    Link,
    Journal(u8),
    Pty(SurfaceId),
    PaneMemory(SurfaceId),
    PaneInput(SurfaceId),
    /// The server's passing state, which only an upgrade carries.
    Handover,
    /// A descriptor that the handover mentions by this number.
    Carried(RawFd),
    /// The watch on the configuration.
    Watch,
}

pub type Files = BTreeMap<FileName, OwnedFd>;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Child {
    pub pid: u32,
    pub exit: Option<Exit>,
    /// Started by an earlier keeper, so nobody will learn how it ended.
    pub orphaned: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Estate {
    pub socket: PathBuf,
    /// The terminal that the first workspace is made for.
    pub first_size: Option<Size>,
    /// The user's own limit on open files, which panes get back.
    pub file_limit: Option<u64>,
    pub last_surface: u64,
    pub children: BTreeMap<SurfaceId, Child>,
    pub keeper_pid: u32,
    pub server_pid: u32,
    /// Servers that have run before this one.
    pub generation: u32,
    /// Servers in a row that died on what they were given.
    pub failures: u32,
}

#[derive(Serialize, Deserialize)]
struct Will {
    estate: Estate,
    files: Vec<(FileName, RawFd)>,
}

impl Estate {
    /// The command that runs `program` in `role` as heir to this estate and these files.
    pub fn bequeath<'a>(
        &self,
        program: &Path,
        role: &str,
        files: impl IntoIterator<Item = (FileName, BorrowedFd<'a>)>,
    ) -> io::Result<Command> {
        let will =
            Will { estate: self.clone(), files: files.into_iter().map(|(name, fd)| (name, fd.as_raw_fd())).collect() };
        let mut paper = platform::memory_file("tau-estate")?;
        paper.write_all(&serde_json::to_vec(&will)?)?;
        paper.rewind()?;

        let mut command = Command::new(program);
        command.arg0("tau").arg(role).stdin(paper).stdout(Stdio::null()).stderr(Stdio::null());
        let keep_open = move || {
            // Fails only for a process that leads a session already, which is just as good.
            let _ = rustix::process::setsid();
            for &(_, raw) in &will.files {
                // SAFETY: callers run the command at once, while the files that they lent are still open.
                fcntl_setfd(unsafe { BorrowedFd::borrow_raw(raw) }, FdFlags::empty())?;
            }
            Ok(())
        };
        // SAFETY: the closure makes system calls only, and allocates nothing.
        unsafe { command.pre_exec(keep_open) };
        Ok(command)
    }

    /// Takes over what the parent left, and closes whatever else it leaked. Call it before opening any file.
    pub fn inherit() -> io::Result<(Self, Files)> {
        let will: Will = serde_json::from_str(&io::read_to_string(io::stdin())?)?;
        rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
        let listed = fs::read_dir("/dev/fd")?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        let mut open: BTreeMap<RawFd, OwnedFd> = BTreeMap::new();
        for raw in listed.collect::<Vec<RawFd>>().into_iter().filter(|&raw| raw > 2) {
            // SAFETY: this process has opened nothing, so no other owner exists. The listing's own descriptor is
            // closed by now, and `fcntl` fails on it.
            unsafe {
                if libc::fcntl(raw, libc::F_SETFD, libc::FD_CLOEXEC) == 0 {
                    open.insert(raw, OwnedFd::from_raw_fd(raw));
                }
            }
        }
        let files = will.files.iter().filter_map(|(name, raw)| Some((*name, open.remove(raw)?))).collect();
        Ok((will.estate, files))
    }
}

pub fn lend(files: &Files) -> impl Iterator<Item = (FileName, BorrowedFd<'_>)> {
    files.iter().map(|(name, file)| (*name, file.as_fd()))
}
