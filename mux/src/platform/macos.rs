//! macOS: unlinked files, kqueue and libproc. It compiles, and has not been run.

use std::ffi::{CStr, OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use super::{Peer, Process};

fn check(status: libc::c_int) -> io::Result<libc::c_int> {
    if status < 0 { Err(io::Error::last_os_error()) } else { Ok(status) }
}

/// An unlinked file, since shared memory here can be neither resized nor written with `pwrite`.
pub fn memory_file(name: &str) -> io::Result<File> {
    let path = std::env::temp_dir().join(format!("{name}-{}", std::process::id()));
    let file = File::options().read(true).write(true).create_new(true).mode(0o600).open(&path)?;
    fs::remove_file(path)?;
    Ok(file)
}

/// Zeroes a range. Only its whole blocks can be given back.
pub fn punch_hole(file: &File, range: Range<u64>) -> io::Result<()> {
    const BLOCK: u64 = 4096;
    let start = range.start.next_multiple_of(BLOCK).min(range.end);
    let end = (range.end / BLOCK * BLOCK).max(start);
    for edge in [range.start..start, end..range.end] {
        file.write_all_at(&[0; BLOCK as usize][..(edge.end - edge.start) as usize], edge.start)?;
    }
    if start == end {
        return Ok(());
    }
    let hole = libc::fpunchhole_t { fp_flags: 0, reserved: 0, fp_offset: start as _, fp_length: (end - start) as _ };
    // SAFETY: F_PUNCHHOLE reads one `fpunchhole_t`.
    check(unsafe { libc::fcntl(file.as_raw_fd(), libc::F_PUNCHHOLE, &hole) }).map(drop)
}

/// macOS has no subreapers: orphans go to launchd.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(())
}

pub fn name_process(_name: &CStr) {}

pub fn trim_heap() {}

pub fn executable(pid: u32) -> io::Result<PathBuf> {
    let mut path = [0u8; libc::PROC_PIDPATHINFO_MAXSIZE as usize];
    // SAFETY: the pointer and the length describe `path`.
    match unsafe { libc::proc_pidpath(pid as _, path.as_mut_ptr().cast(), path.len() as _) } {
        length @ 1.. => Ok(OsStr::from_bytes(&path[..length as usize]).into()),
        _ => Err(io::Error::last_os_error()),
    }
}

pub fn peer(socket: impl AsFd) -> io::Result<Peer> {
    let (socket, mut uid, mut gid, mut pid, mut length) = (socket.as_fd().as_raw_fd(), 0, 0, 0u32, 4);
    // SAFETY: each pointer is to a local of the size that the call writes.
    unsafe {
        check(libc::getpeereid(socket, &mut uid, &mut gid))?;
        check(libc::getsockopt(socket, libc::SOL_LOCAL, libc::LOCAL_PEERPID, (&raw mut pid).cast(), &mut length))?;
    }
    Ok(Peer { uid, pid })
}

/// kqueue cannot watch a socket's file; `tau` signals the keeper when it finds the socket gone.
pub fn watch_file(_path: &Path) -> io::Result<OwnedFd> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn watch_exit(pid: u32) -> io::Result<OwnedFd> {
    let (filter, flags, fflags) = (libc::EVFILT_PROC, libc::EV_ADD, libc::NOTE_EXIT);
    let change = libc::kevent { ident: pid as _, filter, flags, fflags, data: 0, udata: std::ptr::null_mut() };
    // SAFETY: the queue is new and ours; one change is read and no event is written.
    unsafe {
        let queue = OwnedFd::from_raw_fd(check(libc::kqueue())?);
        check(libc::kevent(queue.as_raw_fd(), &change, 1, std::ptr::null_mut(), 0, std::ptr::null()))?;
        Ok(queue)
    }
}

/// `T` is the plain C struct that `flavour` fills.
fn info<T>(pid: u32, flavour: libc::c_int) -> Option<T> {
    let (mut info, size) = (std::mem::MaybeUninit::<T>::zeroed(), size_of::<T>() as libc::c_int);
    // SAFETY: the pointer and the size describe `info`, which is used only if it was filled whole.
    unsafe {
        (libc::proc_pidinfo(pid as _, flavour, 0, info.as_mut_ptr().cast(), size) == size).then(|| info.assume_init())
    }
}

fn c_string(characters: &[libc::c_char]) -> Vec<u8> {
    characters.iter().map(|&character| character as u8).take_while(|&byte| byte != 0).collect()
}

pub fn process(pid: u32) -> Option<Process> {
    let info: libc::proc_bsdinfo = info(pid, libc::PROC_PIDTBSDINFO)?;
    Some(Process {
        name: String::from_utf8_lossy(&c_string(&info.pbi_comm)).into_owned(),
        parent: info.pbi_ppid,
        group: info.pbi_pgid,
        foreground_group: Some(info.e_tpgid).filter(|&group| group != 0),
    })
}

pub struct ProcessProbe(u32);

impl ProcessProbe {
    pub fn open(pid: u32) -> Option<Self> {
        Some(Self(pid))
    }

    pub fn read(&self) -> Option<Process> {
        process(self.0)
    }
}

pub fn directory_of(pid: u32) -> Option<PathBuf> {
    let info: libc::proc_vnodepathinfo = info(pid, libc::PROC_PIDVNODEPATHINFO)?;
    Some(OsStr::from_bytes(&c_string(info.pvi_cdir.vip_path.as_flattened())).into())
}

pub fn arguments_of(pid: u32) -> Option<Vec<OsString>> {
    let (mut name, mut buffer) = ([libc::CTL_KERN, libc::KERN_PROCARGS2, pid as _], vec![0u8; 1 << 20]);
    let mut length = buffer.len();
    // SAFETY: the pointers and the lengths describe `name` and `buffer`.
    check(unsafe {
        libc::sysctl(name.as_mut_ptr(), 3, buffer.as_mut_ptr().cast(), &mut length, std::ptr::null_mut(), 0)
    })
    .ok()?;
    // The count, the program's path, padding, then the arguments.
    let (count, rest) = buffer[..length].split_first_chunk::<4>()?;
    let words = rest.split(|&byte| byte == 0).skip(1).skip_while(|word| word.is_empty());
    Some(words.take(u32::from_ne_bytes(*count) as usize).map(|word| OsStr::from_bytes(word).to_owned()).collect())
}

/// A descriptor that turns readable when chosen names in chosen folders change. kqueue does not say which name did.
pub struct EntryWatch {
    queue: OwnedFd,
    /// Closing one ends its watch.
    watched: Vec<File>,
}

impl EntryWatch {
    /// A kqueue cannot be passed to another process.
    pub fn heirloom(&self) -> Option<OwnedFd> {
        None
    }

    pub fn new(_inherited: Option<OwnedFd>) -> io::Result<Self> {
        // SAFETY: the queue is new and ours.
        Ok(Self { queue: unsafe { OwnedFd::from_raw_fd(check(libc::kqueue())?) }, watched: Vec::new() })
    }

    pub fn set(&mut self, entries: &[(PathBuf, OsString)]) -> io::Result<()> {
        let paths = entries.iter().flat_map(|(folder, name)| [folder.clone(), folder.join(name)]);
        let open = |path| File::options().read(true).custom_flags(libc::O_EVTONLY | libc::O_NONBLOCK).open(path).ok();
        let watched: Vec<File> = paths.filter_map(open).collect();
        for file in &watched {
            let (ident, filter, flags) = (file.as_raw_fd() as _, libc::EVFILT_VNODE, libc::EV_ADD | libc::EV_CLEAR);
            let fflags = libc::NOTE_WRITE | libc::NOTE_DELETE | libc::NOTE_RENAME;
            let change = libc::kevent { ident, filter, flags, fflags, data: 0, udata: std::ptr::null_mut() };
            // SAFETY: one change is read and no event is written.
            check(unsafe { libc::kevent(self.as_raw_fd(), &change, 1, std::ptr::null_mut(), 0, std::ptr::null()) })?;
        }
        self.watched = watched;
        Ok(())
    }

    pub fn take_changes(&mut self) -> bool {
        let (mut event, at_once) = (std::mem::MaybeUninit::uninit(), libc::timespec { tv_sec: 0, tv_nsec: 0 });
        // SAFETY: there is room for the one event that is asked for.
        let take = || unsafe { libc::kevent(self.as_raw_fd(), std::ptr::null(), 0, event.as_mut_ptr(), 1, &at_once) };
        std::iter::repeat_with(take).take_while(|&count| count > 0).count() > 0
    }

    pub fn as_raw_fd(&self) -> std::os::fd::RawFd {
        self.queue.as_raw_fd()
    }
}
