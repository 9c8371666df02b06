//! Linux: every process, and the ports that some listen on, from `/proc`. Too slow for the loop.

use std::fs;
use std::net::IpAddr;

use tau_protocol::methods::process::ListeningPort;

use super::Usage;

pub const URL_OPENER: &str = "xdg-open";
/// The state of a listening socket in `/proc/net/tcp`.
const LISTENING: &str = "0A";

/// All but the zombies.
pub fn all_processes() -> Vec<Usage> {
    let uptime = fs::read_to_string("/proc/uptime").ok().and_then(|text| text.split(' ').next()?.parse::<f64>().ok());
    let now = uptime.unwrap_or_default() * rustix::param::clock_ticks_per_second() as f64;
    let usage = |pid: u32| {
        let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let fields: Vec<&str> =
            stat.rsplit_once(") ").filter(|(_, rest)| !rest.starts_with('Z'))?.1.split(' ').collect();
        let number = |index: usize| fields.get(index)?.parse::<u64>().ok();
        Some(Usage {
            pid,
            parent: number(1)? as u32,
            session: number(3)? as u32,
            cpu: 100.0 * (number(11)? + number(12)?) as f64 / (now - number(19)? as f64).max(1.0),
            rss_kb: number(21)? * rustix::param::page_size() as u64 / 1024,
        })
    };
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| usage(entry.file_name().to_str()?.parse().ok()?)).collect()
}

/// Sorted.
pub fn listening_ports(pids: &[u32]) -> Vec<ListeningPort> {
    let sockets: Vec<(u64, u32)> =
        pids.iter().flat_map(|&pid| socket_inodes(pid).map(move |inode| (inode, pid))).collect();
    let mut ports = Vec::new();
    for proto in ["tcp", "tcp6"].into_iter().filter(|_| !sockets.is_empty()) {
        let table = fs::read_to_string(format!("/proc/net/{proto}")).unwrap_or_default();
        for (inode, address, port) in table.lines().filter_map(listener) {
            let owners = sockets.iter().filter(|(own, _)| *own == inode);
            ports.extend(owners.map(|&(_, pid)| ListeningPort {
                port,
                pid,
                proto: proto.into(),
                address: address.to_string(),
            }));
        }
    }
    ports.sort();
    ports.dedup();
    ports
}

fn socket_inodes(pid: u32) -> impl Iterator<Item = u64> {
    fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten().filter_map(|descriptor| {
        fs::read_link(descriptor.path()).ok()?.to_str()?.strip_prefix("socket:[")?.strip_suffix(']')?.parse().ok()
    })
}

/// The inode, address and port in a line of the kernel's table, if that socket listens.
fn listener(line: &str) -> Option<(u64, IpAddr, u16)> {
    let [_, local, _, LISTENING, _, _, _, _, _, inode, ..] = *line.split_whitespace().collect::<Vec<_>>() else {
        return None;
    };
    let (address, port) = local.split_once(':')?;
    // Each four bytes are printed as one number of the machine's own order.
    let word = |index: usize| u32::from_str_radix(address.get(index * 8..index * 8 + 8)?, 16).ok();
    let bytes: Vec<u8> = (0..4).map_while(word).flat_map(u32::to_ne_bytes).collect();
    let address = <[u8; 4]>::try_from(&*bytes).map(IpAddr::from).or(<[u8; 16]>::try_from(&*bytes).map(IpAddr::from));
    Some((inode.parse().ok()?, address.ok()?, u16::from_str_radix(port, 16).ok()?))
}
