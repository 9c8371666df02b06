//! Linux: memfd, inotify, pidfd and `/proc`.

use std::ffi::{CStr, OsString};
use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustix::fs::{FallocateFlags, MemfdFlags, inotify};

use super::{Peer, Process};

/// A file that lives in memory for as long as some process holds it.
pub fn memory_file(name: &str) -> io::Result<File> {
    Ok(rustix::fs::memfd_create(name, MemfdFlags::CLOEXEC)?.into())
}

/// Zeroes a range and returns its whole pages to the system.
pub fn punch_hole(file: &File, range: Range<u64>) -> io::Result<()> {
    let flags = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
    Ok(rustix::fs::fallocate(file, flags, range.start, range.end - range.start)?)
}

/// Makes this process the parent of every orphan below it.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?)
}

/// Sets the name that `ps` and `top` show.
pub fn name_process(name: &CStr) {
    let _ = rustix::thread::set_name(name);
}

/// Hands the allocator's free pages back to the system.
pub fn trim_heap() {
    #[cfg(target_env = "gnu")]
    // SAFETY: `malloc_trim` has no preconditions.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// A path that starts the very program that `pid` runs, even after the file on disk was replaced.
pub fn executable(pid: u32) -> io::Result<PathBuf> {
    Ok(format!("/proc/{pid}/exe").into())
}

pub fn peer(socket: impl AsFd) -> io::Result<Peer> {
    // Not rustix: a peer in another pid namespace has pid 0, which its type cannot hold.
    let mut peer = libc::ucred { pid: 0, uid: 0, gid: 0 };
    let mut length = size_of::<libc::ucred>() as libc::socklen_t;
    let socket = std::os::fd::AsRawFd::as_raw_fd(&socket.as_fd());
    // SAFETY: the pointer and the length describe `peer`.
    let status =
        unsafe { libc::getsockopt(socket, libc::SOL_SOCKET, libc::SO_PEERCRED, (&raw mut peer).cast(), &mut length) };
    if status == 0 { Ok(Peer { uid: peer.uid, pid: peer.pid as u32 }) } else { Err(io::Error::last_os_error()) }
}

/// A descriptor that turns readable when the file is deleted, renamed or has its mode changed.
pub fn watch_file(path: &Path) -> io::Result<OwnedFd> {
    let watch = inotify::init(inotify::CreateFlags::CLOEXEC | inotify::CreateFlags::NONBLOCK)?;
    inotify::add_watch(&watch, path, inotify::WatchFlags::ATTRIB | inotify::WatchFlags::MOVE_SELF)?;
    Ok(watch)
}

/// A descriptor that turns readable when a process, which need not be our child, ends.
pub fn watch_exit(pid: u32) -> io::Result<OwnedFd> {
    let pid = super::pid(pid).ok_or(io::ErrorKind::NotFound)?;
    Ok(rustix::process::pidfd_open(pid, rustix::process::PidfdFlags::empty())?)
}

pub fn process(pid: u32) -> Option<Process> {
    ProcessProbe::open(pid)?.read()
}

/// Reads one process's state again and again, cheaply enough for every key press.
pub struct ProcessProbe(File);

impl ProcessProbe {
    pub fn open(pid: u32) -> Option<Self> {
        File::open(format!("/proc/{pid}/stat")).ok().map(Self)
    }

    pub fn read(&self) -> Option<Process> {
        let mut buffer = [0; 256];
        let length = self.0.read_at(&mut buffer, 0).ok()?;
        let stat = String::from_utf8_lossy(&buffer[..length]);
        let (name, fields) = stat.split_once('(')?.1.rsplit_once(") ")?;
        let number = |index: usize| fields.split(' ').nth(index)?.parse::<u32>().ok();
        Some(Process { name: name.to_owned(), parent: number(1)?, group: number(2)?, foreground_group: number(5) })
    }
}

pub fn directory_of(pid: u32) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/cwd")).ok()
}

pub fn arguments_of(pid: u32) -> Option<Vec<OsString>> {
    let line = fs::read(format!("/proc/{pid}/cmdline")).ok()?;
    let words = line.strip_suffix(b"\0").unwrap_or(&line).split(|&byte| byte == 0);
    (!line.is_empty()).then(|| words.map(|word| OsString::from_vec(word.to_vec())).collect())
}

/// A descriptor that turns readable when chosen names in chosen folders are made, written, replaced or removed.
pub struct EntryWatch {
    queue: OwnedFd,
    names: Vec<(i32, OsString)>,
}

impl EntryWatch {
    pub fn new(inherited: Option<OwnedFd>) -> io::Result<Self> {
        let fresh = || inotify::init(inotify::CreateFlags::CLOEXEC | inotify::CreateFlags::NONBLOCK);
        Ok(Self { queue: inherited.map_or_else(fresh, Ok)?, names: Vec::new() })
    }

    /// For a process that outlives this one to hold. The last close takes about 10 ms, which would delay a recovery.
    pub fn heirloom(&self) -> Option<OwnedFd> {
        self.queue.try_clone().ok()
    }

    pub fn set(&mut self, entries: &[(PathBuf, OsString)]) -> io::Result<()> {
        use inotify::WatchFlags as On;
        let mut names = Vec::new();
        for (folder, name) in entries {
            let mut flags = On::CREATE | On::DELETE | On::MOVE | On::MOVE_SELF | On::DELETE_SELF | On::MASK_ADD;
            // The folder may be the home directory, where files are written all day.
            flags.set(On::CLOSE_WRITE | On::ATTRIB, Path::new(name).extension().is_some());
            names.push((inotify::add_watch(&self.queue, folder, flags)?, name.clone()));
        }
        for (stale, _) in self.names.iter().filter(|(old, _)| names.iter().all(|(new, _)| new != old)) {
            let _ = inotify::remove_watch(&self.queue, *stale);
        }
        self.names = names;
        Ok(())
    }

    pub fn take_changes(&mut self) -> bool {
        let mut buffer = [std::mem::MaybeUninit::uninit(); 4096];
        let (mut events, mut changed) = (inotify::Reader::new(&self.queue, &mut buffer), false);
        while let Ok(event) = events.next() {
            // An earlier server set it.
            if self.names.iter().all(|(watch, _)| *watch != event.wd()) {
                let _ = inotify::remove_watch(&self.queue, event.wd());
            }
            // An event with no name is about the folder itself.
            let concerns = |(watch, name): &(i32, OsString)| {
                *watch == event.wd() && event.file_name().is_none_or(|own| own.to_bytes() == name.as_encoded_bytes())
            };
            changed |= event.events().contains(inotify::ReadFlags::QUEUE_OVERFLOW) || self.names.iter().any(concerns);
        }
        changed
    }

    pub fn as_raw_fd(&self) -> std::os::fd::RawFd {
        std::os::fd::AsRawFd::as_raw_fd(&self.queue)
    }
}
