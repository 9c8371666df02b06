//! macOS: every process, and the ports that some listen on, from the system's `ps` and `lsof`. It has not been run.

use std::process::Command;

use tau_protocol::methods::process::ListeningPort;

use super::Usage;

pub const URL_OPENER: &str = "open";

fn output_of(program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).env("LC_ALL", "C").output();
    output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default()
}

/// All but the zombies, which have no session.
pub fn all_processes() -> Vec<Usage> {
    let usage = |line: &str| {
        let [pid, parent, cpu, rss_kb] = *line.split_whitespace().collect::<Vec<_>>() else { return None };
        let pid = pid.parse().ok()?;
        let session = tau_protocol::process::session_of(super::pid(pid)?)?.as_raw_pid() as u32;
        Some(Usage { pid, parent: parent.parse().ok()?, session, cpu: cpu.parse().ok()?, rss_kb: rss_kb.parse().ok()? })
    };
    output_of("/bin/ps", &["-axo", "pid=,ppid=,%cpu=,rss="]).lines().filter_map(usage).collect()
}

/// Sorted.
pub fn listening_ports(pids: &[u32]) -> Vec<ListeningPort> {
    if pids.is_empty() {
        return Vec::new();
    }
    let pids = Vec::from_iter(pids.iter().map(u32::to_string)).join(",");
    let fields = output_of("/usr/sbin/lsof", &["-nP", "-a", "-iTCP", "-sTCP:LISTEN", "-p", &pids, "-Fptn"]);
    let (mut ports, mut pid, mut proto) = (Vec::new(), 0, "tcp");
    for field in fields.lines().filter_map(|line| line.split_at_checked(1)) {
        match field {
            ("p", number) => pid = number.parse().unwrap_or(0),
            ("t", family) => proto = if family == "IPv6" { "tcp6" } else { "tcp" },
            ("n", name) => ports.extend(name.rsplit_once(':').and_then(|(address, port)| {
                let address = address.trim_matches(['[', ']']).to_owned();
                Some(ListeningPort { port: port.parse().ok()?, pid, proto: proto.into(), address })
            })),
            _ => {}
        }
    }
    ports.sort();
    ports.dedup();
    ports
}
