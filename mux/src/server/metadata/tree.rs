//! The processes that belong to a pane.

use std::collections::{BTreeMap, BTreeSet};

use tau_protocol::methods::process::ProcessInfo;

use crate::platform::{self, Usage};

const MAX_PROCESSES: usize = 4096;
const MAX_COMMAND_BYTES: usize = 4096;

/// For each pane's first process: itself, what descends from it and the orphans of its session, parents first.
pub fn trees(roots: &[u32]) -> Vec<Vec<Usage>> {
    let all = platform::all_processes();
    let (mut children, mut sessions) = (BTreeMap::<u32, Vec<_>>::new(), BTreeMap::<u32, Vec<_>>::new());
    for process in &all {
        children.entry(process.parent).or_default().push(process);
        sessions.entry(process.session).or_default().push(process);
    }
    let tree = |root: &u32| {
        let mut stack: Vec<_> = sessions.get(root).into_iter().flatten().copied().rev().collect();
        stack.sort_by_key(|process| process.pid == *root);
        let (mut tree, mut seen) = (Vec::new(), BTreeSet::new());
        while let Some(process) = stack.pop().filter(|_| tree.len() < MAX_PROCESSES) {
            if seen.insert(process.pid) {
                tree.push(*process);
                stack.extend(children.get(&process.pid).into_iter().flatten().rev());
            }
        }
        tree
    };
    roots.iter().map(tree).collect()
}

pub fn describe(&Usage { pid, parent, cpu, rss_kb, .. }: &Usage) -> ProcessInfo {
    let words = platform::arguments_of(pid).map(|words| words.join(" ".as_ref()).to_string_lossy().into_owned());
    let mut command = words.or_else(|| platform::process(pid).map(|found| found.name)).unwrap_or_default();
    command.truncate(command.floor_char_boundary(MAX_COMMAND_BYTES));
    ProcessInfo { pid, ppid: parent, command, cpu: (cpu * 10.0).round() / 10.0, rss_kb }
}
