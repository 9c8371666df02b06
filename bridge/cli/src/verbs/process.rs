//! Verbs about the processes in a pane.

use clap::Args;
use tau_protocol::methods::process::{self, Git, Metadata, Signal};

use super::args::{OwnSurface, absolute_path};
use crate::failure::{Failure, Outcome};
use crate::output::{self, Printable, rows};
use crate::session::Session;
use crate::verb::{Group, verb};

pub const GROUP: Group = Group {
    title: "Processes",
    verbs: &[
        verb!("metadata", metadata, "Sum up a pane's processes, ports and repository")
            .examples(&["ht metadata --surface surface:2 --json"]),
        verb!("cwd", cwd, "Print a pane's directory").examples(&["ht cwd --surface surface:2"]),
        verb!("ps", ps, "List a pane's processes").examples(&["ht ps --surface surface:2"]),
        verb!("ports", ports, "List the ports that a pane listens on").examples(&["ht ports --surface surface:2"]),
        verb!("git", git, "Show the state of a pane's repository").examples(&["ht git --surface surface:2"]),
        verb!("open", open, "Open a pane's port in the browser").examples(&["ht open", "ht open 3000"]),
        verb!("kill", kill, "Signal what listens on a port in a pane").examples(&["ht kill 3000 --signal INT"]),
        verb!("wait-ready", wait_ready, "Wait for a new pane's shell, and print its metadata")
            .examples(&["ht wait-ready --surface surface:2 --timeout-ms 5000"])
            .aliases(&["wait_ready"]),
        verb!("run-script", run_script, "Run a command line in a new pane")
            .examples(&["ht run-script --cwd web --command 'npm run dev'"]),
    ],
};

fn look(session: &mut Session, at: OwnSurface, project: bool) -> Result<Metadata, Failure> {
    let metadata = session.call(&process::GetMetadata { surface_id: at.surface, project })?;
    metadata.ok_or_else(|| Failure::error("there is no metadata: the pane's program has ended"))
}

fn labelled(lines: impl IntoIterator<Item = (&'static str, String)>) -> String {
    rows(lines.into_iter().map(|(label, text)| format!("{:10} {}", format!("{label}:"), Printable(&text))))
}

fn command_of(metadata: &Metadata, pid: u32) -> &str {
    metadata.tree.iter().find(|process| process.pid == pid).map_or("", |process| &process.command)
}

fn metadata(session: &mut Session, at: OwnSurface) -> Outcome {
    let metadata = look(session, at, true)?;
    session.print(&metadata, |found| {
        let git = found.git.as_ref().map(|git| format!("{} @ {}", git.branch, git.head)).or(found.git_error.clone());
        let ports = Vec::from_iter(found.listening_ports.iter().map(|found| format!(":{}", found.port))).join(" ");
        labelled([
            ("pid", found.pid.to_string()),
            ("fg pid", found.foreground_pid.to_string()),
            ("fg command", command_of(found, found.foreground_pid).to_owned()),
            ("cwd", found.cwd.clone()),
            ("git", git.unwrap_or("(not a git repo)".into())),
            ("tree", format!("{} process(es)", found.tree.len())),
            ("ports", if ports.is_empty() { "(none)".into() } else { ports }),
        ])
    })
}

fn cwd(session: &mut Session, at: OwnSurface) -> Outcome {
    let cwd = look(session, at, false)?.cwd;
    session.print(&cwd, |cwd| Printable(cwd).to_string())
}

fn ps(session: &mut Session, at: OwnSurface) -> Outcome {
    let found = look(session, at, false)?;
    session.print(&found.tree, |tree| {
        let lines = tree.iter().map(|process| {
            let mark = if process.pid == found.foreground_pid { "* " } else { "" };
            format!("{:5} {:5}  {mark}{}", process.pid, process.ppid, Printable(&process.command))
        });
        rows(["  PID  PPID  COMMAND".to_owned()].into_iter().chain(lines))
    })
}

fn ports(session: &mut Session, at: OwnSurface) -> Outcome {
    let found = look(session, at, false)?;
    session.print(&found.listening_ports, |ports| {
        if ports.is_empty() {
            return "(no listening ports)".into();
        }
        let line = |[port, proto, address, pid, command]: [&str; 5]| {
            format!("{port:6} {proto:6} {address:16} {pid:6} {}", Printable(command))
        };
        let lines = ports.iter().map(|it| {
            line([&it.port.to_string(), &it.proto, &it.address, &it.pid.to_string(), command_of(&found, it.pid)])
        });
        rows([line(["PORT", "PROTO", "ADDRESS", "PID", "COMMAND"])].into_iter().chain(lines))
    })
}

fn git(session: &mut Session, at: OwnSurface) -> Outcome {
    let found = look(session, at, true)?;
    found.git_error.map_or(Ok(()), |error| Err(Failure::error(error)))?;
    session.print(&found.git, |git| git.as_ref().map_or("(not a git repo)".into(), describe_git))
}

fn describe_git(git: &Git) -> String {
    let Git { branch, head, upstream, ahead, behind, staged, unstaged, untracked, insertions, deletions, .. } = git;
    let conflicts = if git.conflicts > 0 { format!(", {} in conflict", git.conflicts) } else { String::new() };
    let upstream =
        if upstream.is_empty() { "(none)".into() } else { format!("{upstream} (ahead {ahead}, behind {behind})") };
    labelled([
        ("branch", format!("{branch} @ {}", if head.is_empty() { "(no commit)" } else { head })),
        ("upstream", upstream),
        ("files", format!("{staged} staged, {unstaged} unstaged, {untracked} untracked{conflicts}")),
        ("diff HEAD", format!("+{insertions} -{deletions}")),
    ])
}

#[derive(Args)]
struct Open {
    #[command(flatten)]
    at: OwnSurface,
    /// By default the one port that the pane listens on
    port: Option<u16>,
}

fn open(session: &mut Session, Open { at, port }: Open) -> Outcome {
    session.show_as(&process::OpenPort { surface_id: at.surface, port }, |opened| format!("Opening {}", opened.url))
}

#[derive(Args)]
struct Kill {
    #[command(flatten)]
    at: OwnSurface,
    port: u16,
    /// TERM, INT, KILL, HUP or QUIT
    #[arg(long, default_value = "TERM")]
    signal: Signal,
}

fn kill(session: &mut Session, Kill { at, port, signal }: Kill) -> Outcome {
    session.show_as(&process::KillPort { surface_id: at.surface, port, signal }, |sent| {
        format!("Sent {} to pid {} (port :{port})", String::from(sent.signal), sent.pid)
    })
}

#[derive(Args)]
struct WaitReady {
    #[command(flatten)]
    at: OwnSurface,
    /// From 1 to 30000; by default 2000
    #[arg(long, value_name = "N")]
    timeout_ms: Option<u64>,
}

fn wait_ready(session: &mut Session, WaitReady { at, timeout_ms }: WaitReady) -> Outcome {
    session.show_as(&process::WaitReady { surface_id: at.surface, timeout_ms }, output::json)
}

#[derive(Args)]
struct RunScript {
    /// Where to run it
    #[arg(long, value_name = "DIR", value_parser = absolute_path, default_value = ".")]
    cwd: String,
    /// The command line, for your shell
    #[arg(long, allow_hyphen_values = true)]
    command: String,
    /// The workspace; by default the one that ht runs in, else the active one
    #[arg(long, value_name = "W")]
    workspace: Option<String>,
    /// The pane's name
    #[arg(long, value_name = "KEY")]
    script_key: Option<String>,
}

fn run_script(session: &mut Session, RunScript { cwd, command, workspace, script_key }: RunScript) -> Outcome {
    let workspace_id = session.workspace(workspace.as_deref())?;
    session.show(&process::RunScript { cwd, command, workspace_id, script_key })
}
