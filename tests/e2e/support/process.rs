//! Looking at and signalling the processes that a test started. Reads Linux's /proc.

use std::fs;
use std::os::unix::fs::MetadataExt;

use rustix::process::{Pid, Resource, Rlimit, Signal};

use super::{input_gap, until, until_eq};

/// Signalling a process that has ended does nothing.
pub fn signal(pid: u32, signal: Signal) {
    let _ = rustix::process::kill_process(Pid::from_raw(pid as i32).unwrap(), signal);
}

/// Stops a process, and returns once it has stopped.
#[track_caller]
pub fn freeze(pid: u32) {
    signal(pid, Signal::STOP);
    until_eq(|| is_stopped(pid), true);
}

/// Returns once the process is dead.
#[track_caller]
pub fn kill(pid: u32) {
    signal(pid, Signal::KILL);
    wait_for_end(pid);
}

#[track_caller]
pub fn wait_for_end(pid: u32) {
    until_eq(|| is_alive(pid), false);
}

fn status(pid: u32, field: &str) -> Option<String> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let value = status.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':'))?;
    value.split_whitespace().next().map(str::to_owned)
}

fn number(pid: u32, field: &str) -> u64 {
    status(pid, field).unwrap_or_else(|| panic!("process {pid} has no {field}")).parse().unwrap()
}

pub fn is_alive(pid: u32) -> bool {
    status(pid, "State").is_some_and(|state| state != "Z" && state != "X")
}

pub fn is_stopped(pid: u32) -> bool {
    status(pid, "State").is_some_and(|state| state == "T")
}

pub fn is_asleep(pid: u32) -> bool {
    status(pid, "State").is_some_and(|state| state == "S")
}

pub fn parent(pid: u32) -> u32 {
    number(pid, "PPid") as u32
}

pub fn children(pid: u32) -> Vec<u32> {
    let listed = fs::read_to_string(format!("/proc/{pid}/task/{pid}/children")).unwrap_or_default();
    listed.split_whitespace().map(|child| child.parse().unwrap()).collect()
}

/// Resident megabytes that are not the program's own file.
pub fn megabytes(pid: u32) -> u64 {
    kilobytes(pid) / 1024
}

pub fn kilobytes(pid: u32) -> u64 {
    number(pid, "RssAnon") + number(pid, "RssShmem")
}

/// Sets how many files a running process may have open.
pub fn limit_descriptors(pid: u32, count: u64) {
    let limit = Rlimit { current: Some(count), ..rustix::process::getrlimit(Resource::Nofile) };
    rustix::process::prlimit(Pid::from_raw(pid as i32), Resource::Nofile, limit).unwrap();
}

/// How often the process has gone to sleep, and so how often something woke it.
pub fn wake_ups(pid: u32) -> u64 {
    number(pid, "voluntary_ctxt_switches")
}

/// Waits for a stretch in which nothing wakes these processes. Saving follows a change, so it may be slow to begin.
#[track_caller]
pub fn wait_for_silence<const N: usize>(pids: [u32; N], milliseconds: u64) {
    let is_silent = || {
        let before = pids.map(wake_ups);
        input_gap(milliseconds);
        before == pids.map(wake_ups)
    };
    until_eq(is_silent, true);
}

/// The `ht bridge` of this pi, once it runs.
#[track_caller]
pub fn bridge_of(pi: u32) -> u32 {
    let is_bridge = |&pid: &u32| is_alive(pid) && executable(pid).ends_with("/ht");
    until(|| children(pi).into_iter().find(is_bridge), Option::is_some).unwrap()
}

/// What each open descriptor refers to.
pub fn descriptors(pid: u32) -> Vec<String> {
    let entries = fs::read_dir(format!("/proc/{pid}/fd")).unwrap().flatten();
    entries.filter_map(|entry| Some(fs::read_link(entry.path()).ok()?.display().to_string())).collect()
}

/// The file that the process runs.
pub fn executable(pid: u32) -> String {
    fs::read_link(format!("/proc/{pid}/exe")).map(|path| path.display().to_string()).unwrap_or_default()
}

/// Kills a process and all below it.
pub fn kill_tree(pid: u32) {
    signal(pid, Signal::STOP);
    children(pid).into_iter().for_each(kill_tree);
    signal(pid, Signal::KILL);
}

/// The megabytes in the memory files that it has open, mapped or not.
pub fn memory_files(pid: u32) -> u64 {
    memory_file_kilobytes(pid) / 1024
}

pub fn memory_file_kilobytes(pid: u32) -> u64 {
    let entries = fs::read_dir(format!("/proc/{pid}/fd")).unwrap().flatten().map(|entry| entry.path());
    let files =
        entries.filter(|path| fs::read_link(path).is_ok_and(|file| file.to_string_lossy().starts_with("/memfd:")));
    files.filter_map(|path| Some(fs::metadata(path).ok()?.blocks() * 512)).sum::<u64>() / 1024
}
