//! A process's session, group and environment.
//!
//! The kernel reports 0 for a leader outside our pid namespace, as in a container, and for processes that init started
//! without one. rustix's `Pid` cannot hold that, so those calls go through libc.

use std::collections::BTreeMap;

use rustix::process::Pid;

/// Our own, for a program that the server starts. JSON cannot carry a variable that is not UTF-8.
pub fn environment() -> BTreeMap<String, String> {
    std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok())).collect()
}

pub fn session_of(pid: Pid) -> Option<Pid> {
    // SAFETY: the call takes and returns plain numbers.
    leader(unsafe { libc::getsid(pid.as_raw_pid()) })
}

pub fn group_of(pid: Pid) -> Option<Pid> {
    // SAFETY: the call takes and returns plain numbers.
    leader(unsafe { libc::getpgid(pid.as_raw_pid()) })
}

fn leader(reported: libc::pid_t) -> Option<Pid> {
    Pid::from_raw(reported.max(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_leader_that_is_out_of_sight_or_an_error_is_none() {
        assert_eq!([0, -1, 7].map(leader), [None, None, Pid::from_raw(7)]);
    }

    /// Init and the kernel's threads are where a leader of 0 shows up outside a container.
    #[cfg(target_os = "linux")]
    #[test]
    fn the_first_processes_have_the_leaders_that_proc_shows() {
        for pid in [1, 2, std::process::id() as i32] {
            let Ok(stat) = std::fs::read_to_string(format!("/proc/{pid}/stat")) else { continue };
            let fields: Vec<_> = stat.rsplit_once(") ").unwrap().1.split(' ').collect();
            let shown = [fields[2], fields[3]].map(|field| Pid::from_raw(field.parse().unwrap()));
            let pid = Pid::from_raw(pid).unwrap();
            assert_eq!([group_of(pid), session_of(pid)], shown);
        }
    }
}
