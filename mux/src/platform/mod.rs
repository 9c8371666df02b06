//! All that differs between operating systems. Linux is tested; macOS is only compiled.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod linux_survey;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(target_os = "macos")]
mod macos_survey;

#[cfg(target_os = "linux")]
pub use {linux::*, linux_survey::*};
#[cfg(target_os = "macos")]
pub use {macos::*, macos_survey::*};

/// The process at the other end of a socket.
#[derive(Clone, Copy, Debug)]
pub struct Peer {
    pub uid: u32,
    pub pid: u32,
}

/// A process's place among the others.
#[derive(Clone, Debug)]
pub struct Process {
    pub name: String,
    pub parent: u32,
    pub group: u32,
    /// The process group that has its terminal, if it has a terminal.
    pub foreground_group: Option<u32>,
}

pub fn pid(raw: u32) -> Option<rustix::process::Pid> {
    rustix::process::Pid::from_raw(i32::try_from(raw).ok()?)
}

/// The process itself, then its parent, and so on up to init.
pub fn ancestry(pid: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(pid), |&pid| process(pid).map(|found| found.parent).filter(|&parent| parent > 0))
}

/// A process as `ps` lists it.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub pid: u32,
    pub parent: u32,
    pub session: u32,
    /// Percent of one core.
    pub cpu: f64,
    pub rss_kb: u64,
}
