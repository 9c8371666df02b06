//! Verbs about the server itself.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::os::unix::fs::MetadataExt;
use std::time::Duration;
use std::{env, thread};

use clap::Args;
use serde_json::{Map, Value, json};
use tau_protocol::methods::system::{self, Severity};
use tau_protocol::paths::SOCKET_VARIABLE;

use super::args::NoArgs;
use crate::failure::{Failure, Outcome};
use crate::output::{self, Printable, rows};
use crate::session::Session;
use crate::verb::{Group, verb};

pub const GROUP: Group = Group {
    title: "The server",
    verbs: &[
        verb!("ping", ping, "Check that the server answers").examples(&["ht ping", "ht -L work ping --verbose"]),
        verb!("version", version, "Print the server's release").examples(&["ht version"]),
        verb!("identify", identify, "Say where ht runs and what has the focus").examples(&["ht identify --json"]),
        verb!("capabilities", capabilities, "List the server's methods").examples(&["ht capabilities"]),
        verb!("health", health, "Report on each part of the server").examples(&["ht health"]),
        verb!("doctor", doctor, "Show how ht reaches the server, or why it cannot").examples(&["ht doctor"]),
        verb!("logs", logs, "Print the server's log").examples(&["ht logs --tail"]),
        verb!("shutdown", shutdown, "End every pane and the server").examples(&["ht -L work shutdown"]),
    ],
};

/// How often `logs --tail` looks for new lines: prompt to a reader, and too rare to cost anything.
const TAIL_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Args)]
struct Ping {
    /// Print the server's pid and uptime
    #[arg(long)]
    verbose: bool,
}

fn ping(session: &mut Session, Ping { verbose }: Ping) -> Outcome {
    session.show(&system::Ping { verbose })
}

fn version(session: &mut Session, _: NoArgs) -> Outcome {
    session.show(&system::Version {})
}

fn identify(session: &mut Session, _: NoArgs) -> Outcome {
    session.show(&system::Identify {})
}

fn capabilities(session: &mut Session, _: NoArgs) -> Outcome {
    session.show(&system::Capabilities {})
}

fn shutdown(session: &mut Session, _: NoArgs) -> Outcome {
    session.show(&system::Shutdown {})
}

fn health(session: &mut Session, _: NoArgs) -> Outcome {
    session.show_as(&system::Health {}, |report| {
        let verdict = if report.ok { "✓ OK" } else { "✗ DEGRADED" };
        let width = report.entries.iter().map(|entry| entry.id.len()).max().unwrap_or(0);
        let entries = report.entries.iter().map(|entry| {
            let severity = match entry.severity {
                Severity::Ok => "✓ ok",
                Severity::Degraded => "! degraded",
                Severity::Error => "✗ error",
                Severity::Disabled => "· disabled",
            };
            format!("  {severity:10}  {:width$}  {}", entry.id, Printable(&entry.message))
        });
        rows([format!("{verdict} · {} subsystem(s)", report.entries.len())].into_iter().chain(entries))
    })
}

fn doctor(session: &mut Session, _: NoArgs) -> Outcome {
    let mut facts = vec![
        ("socket_path", json!(session.socket.to_string_lossy())),
        (SOCKET_VARIABLE, json!(env::var(SOCKET_VARIABLE).ok())),
        ("ht_version", json!(tau_protocol::VERSION)),
    ];
    let answers = tau_protocol::Client::connect(&session.socket)
        .and_then(|mut client| Ok((client.call(&system::Identify {})?, client.call(&system::Version {})?)));
    facts.push(("socket_reachable", json!(answers.is_ok())));
    match answers {
        Ok((identity, version)) => facts.extend([
            ("socket_path_bound", json!(identity.socket_path)),
            ("log_path", json!(identity.log_path)),
            ("focused_surface", json!(identity.focused_surface)),
            ("active_workspace", json!(identity.active_workspace)),
            ("app_version", json!(version)),
        ]),
        Err(error) => facts.push(("error", json!(error.to_string()))),
    }
    let object: Map<String, Value> = facts.iter().map(|(key, value)| (key.to_string(), value.clone())).collect();
    session.print(&object, |_| {
        rows(facts.iter().map(|(key, value)| {
            let value = if value.is_null() { "(none)".to_owned() } else { output::default_format(value) };
            format!("{:19}{}", format!("{key}:"), Printable(&value))
        }))
    })
}

#[derive(Args)]
struct Logs {
    /// Go on printing lines as they are logged
    #[arg(long, short = 'f')]
    tail: bool,
}

fn logs(session: &mut Session, Logs { tail }: Logs) -> Outcome {
    let path = session.call(&system::Identify {})?.log_path;
    let unreadable = |error| Failure::error(format_args!("cannot read the log {path}: {error}"));
    let mut log = File::open(&path).map_err(unreadable)?;
    let mut text = read_rest(&mut log).map_err(unreadable)?;
    if !tail {
        let lines: Vec<&str> = text.lines().collect();
        return session.print(&lines, |lines| rows(lines.iter().map(|line| Printable(line).to_string())));
    }
    output::exit_when_unread();
    loop {
        let whole_lines = text.rfind('\n').map_or(0, |end| end + 1);
        for line in text.drain(..whole_lines).as_str().lines() {
            session.print(&line, |line| Printable(line).to_string())?;
        }
        thread::sleep(TAIL_INTERVAL);
        text += &read_rest(&mut log).map_err(unreadable)?;
        if was_rotated(&mut log, &path).unwrap_or(false) {
            log = File::open(&path).map_err(unreadable)?;
        }
    }
}

fn read_rest(log: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    log.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn was_rotated(log: &mut File, path: &str) -> io::Result<bool> {
    let current = fs::metadata(path)?;
    Ok(current.ino() != log.metadata()?.ino() || current.len() < log.stream_position()?)
}
