//! The processes in a session's pane, and ending them.

use std::collections::HashSet;
use std::sync::LazyLock;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};
use tau_protocol::methods::process::{GetMetadata, ProcessInfo};

use super::session::Session;

/// How long a program has between being asked to end and being killed.
const KILL_PATIENCE: Duration = Duration::from_secs(2);

/// Takes process groups and when to kill them. One thread serves all, since the stack of each would stay in memory.
static KILLER: LazyLock<Sender<(HashSet<Pid>, Instant)>> = LazyLock::new(|| {
    let (sender, doomed) = mpsc::channel::<(_, Instant)>();
    thread::spawn(move || {
        for (groups, due) in doomed {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            signal(&groups, Signal::KILL);
        }
    });
    sender
});

fn signal(groups: &HashSet<Pid>, signal: Signal) {
    groups.iter().for_each(|&group| _ = kill_process_group(group, signal));
}

impl Session {
    pub fn processes(&self) -> Vec<ProcessInfo> {
        let found =
            self.surface().and_then(|id| self.link.call(&GetMetadata { surface_id: Some(id), project: false }).ok());
        found.flatten().map(|metadata| metadata.tree).unwrap_or_default()
    }

    /// Asks every process group in the pane to end, and kills those that have not soon after.
    pub fn terminate(&self) {
        if self.record.exit.is_some() {
            return;
        }
        let pids = self.processes().into_iter().filter_map(|process| Pid::from_raw(process.pid as i32));
        let groups = pids.filter_map(tau_protocol::process::group_of).collect();
        [Signal::HUP, Signal::TERM, Signal::CONT].into_iter().for_each(|asking| signal(&groups, asking));
        let _ = KILLER.send((groups, Instant::now() + KILL_PATIENCE));
    }
}
